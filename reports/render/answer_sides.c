/* What each side of `ab` really ran with. */
#include "reports/render/answer.h"

static const char *describe_side(const struct result *side, struct error *error)
{
    text_list libraries = {0};
    LIST_EACH (item, &side->cases)
        if (item->used.library)
            text_list_add_once(&libraries,
                               text_format("%s %s, from %s", text_or(item->spec.engine, "?"),
                                           text_or(item->used.version, "of unknown version"),
                                           item->used.library),
                               error);
    const char *names = answer_list(&libraries);
    const char *python = answer_describe_python(side);
    return names || !python ? names : text_format("Python %s", python);
}

void answer_sides(struct answer *answer, const struct result *result, struct error *error)
{
    if (result->kind != RESULT_AB)
        return;
    const char *a = describe_side(result_newest(result) - 1, error);
    const char *b = describe_side(result_newest(result), error);
    if (text_equal(a, b)) {
        answer_add_essential(answer, "Both sides", a, error);
        return;
    }
    answer_add_essential(answer, "Side A", a, error);
    answer_add_essential(answer, "Side B", b, error);
}
