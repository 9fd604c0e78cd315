/* Linked into a copy of treeprobe, this makes every instruction set but the portable one overlook
 * the first column, as a bad compiler or a bad CPU might. */
#include "base/text.h"
#include "kernels/gbt/cpu/loops.h"

const struct gbt_loops *find_sound_loops(const char *name) __asm__("__real_gbt_find_loops");
const struct gbt_loops *find_wrong_loops(const char *name) __asm__("__wrap_gbt_find_loops");

static void search_wrongly(const struct gbt_rules *rules, struct gbt_column column,
                           struct gbt_candidate *best)
{
    if (column.number > 0)
        find_sound_loops("portable")->search(rules, column, best);
}

const struct gbt_loops *find_wrong_loops(const char *name)
{
    static struct gbt_loops wrong;
    if (text_equal(name, "portable"))
        return find_sound_loops(name);
    wrong = *find_sound_loops(name);
    wrong.search = search_wrongly;
    return &wrong;
}
