/* Grows trees level by level. */
#include "kernels/gbt/cpu/state.h"

static struct pair fresh_pair(unsigned path, unsigned split, bool left_can, bool right_can)
{
    return (struct pair){.path = path,
                         .split = split,
                         .can_split = {left_can, right_can},
                         .best = {{.merit = -1}, {.merit = -1}}};
}

/* Writes a searched node into the tree. Returns whether its children go on, as `next`. */
static bool settle_node(struct gbt_cpu *trainer, unsigned path, struct gbt_candidate best,
                        struct pair *next)
{
    struct gbt_model *model = trainer->model;
    struct gbt_rules rules = model->rules;
    size_t level_start = (size_t)1 << trainer->level;
    float *leaf = &model->leaves[model->grown * model->paths + path];
    if (!gbt_is_worthwhile(rules, best)) {
        if (trainer->level == 0)
            *leaf = gbt_leaf_value(rules, best.total, trainer->scale);
        trainer->endings[trainer->ending_count++] = (struct ending){path, 0, {*leaf, 0}};
        return false;
    }
    struct gbt_sums right = gbt_minus(best.total, best.left);
    model->splits[model->grown * model->paths + level_start + path] = best.split;
    leaf[0] = gbt_leaf_value(rules, best.left, trainer->scale);
    leaf[level_start] = gbt_leaf_value(rules, right, trainer->scale);
    struct pair pair =
        fresh_pair(path, best.split, gbt_can_split(rules, best.left), gbt_can_split(rules, right));
    if (trainer->level + 1 < model->training.depth && (pair.can_split[0] || pair.can_split[1])) {
        *next = pair;
        return true;
    }
    trainer->endings[trainer->ending_count++] =
        (struct ending){path, best.split, {leaf[0], leaf[level_start]}};
    return false;
}

static void settle_level(struct gbt_cpu *trainer)
{
    struct pair *settled = trainer->pairs;
    unsigned sides = trainer->level ? 2 : 1;
    size_t count = 0;
    for (const struct pair *pair = settled; pair < settled + trainer->pair_count; pair++)
        for (unsigned side = 0; side < sides; side++)
            count += settle_node(trainer, gbt_cpu_child(trainer, pair, side), pair->best[side],
                                 &trainer->next_pairs[count]);
    trainer->pairs = trainer->next_pairs;
    trainer->next_pairs = settled;
    trainer->pair_count = count;
    trainer->level++;
}

static void grow_tree(struct gbt_cpu *trainer)
{
    trainer->level = 0;
    trainer->ending_count = 0;
    trainer->pair_count = 1;
    trainer->pairs[0] = fresh_pair(0, 0, true, false);
    trainer->pairs[0].counted_rows = trainer->bins.rows;
    for (;;) {
        gbt_cpu_search_level(trainer);
        settle_level(trainer);
        if (trainer->pair_count == 0)
            break;
        gbt_cpu_partition(trainer);
    }
    trainer->model->grown++;
}

void gbt_cpu_boost(struct gbt_cpu *trainer, unsigned trees)
{
    for (unsigned i = 0; i < trees; i++) {
        gbt_cpu_advance(trainer);
        grow_tree(trainer);
    }
}
