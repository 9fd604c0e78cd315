/* What an answer says of where a leak is. */
#include "reports/analysis/origins.h"
#include "reports/render/answer.h"

static void add_row(struct answer *answer, const struct result *result, const struct leak *leak,
                    enum loop_id loop, struct error *error)
{
    const char *text = origins_say_where(leak, loop);
    if (!text)
        return;
    if (loop != leak->loop)
        text = text_format("In the loop \"%s\", %s", loop_name(loop), text);
    if (result->leaks.count > 1)
        text = text_format("%s: %s", case_backend(&leak->spec), text);
    if (loop == leak->loop)
        answer_add_essential(answer, "Where", text, error);
    else
        answer_add(answer, "Where", text, error);
}

/* A leak in a set-up step gets a row only if training itself does not leak. */
void answer_origins(struct answer *answer, const struct result *result, struct error *error)
{
    LIST_EACH (leak, &result->leaks)
        if (leak->verdict == GROWTH_LEAK)
            add_row(answer, result, leak, leak->loop, error);
        else if (leak->recordings.count)
            add_row(answer, result, leak, leak->recordings.items->loop, error);
}
