/* What an answer says of the user's table, so that a wrong target or a lost column is noticed. */
#include "base/buffer.h"
#include "reports/render/answer.h"

void answer_table(struct answer *answer, const struct result *result, struct error *error)
{
    const struct data_summary *data = &result->data;
    if (!data->hash)
        return;
    struct buffer remarks = {0};
    for (const char *rest = data->remarks; !text_is_empty(rest);)
        buffer_join(&remarks, "; ", text_split(&rest, '\n'));
    answer_add_essential(answer, "Table", data_summary_line(data), error);
    answer_add(answer, "", text_or(buffer_finish(&remarks), NULL), error);
}
