#include "bench/worker/table/read.h"

#include "base/text.h"
#include "bench/worker/table/format.h"
#include "bench/worker/table/rows.h"

struct delimited_text {
    const char *text;
    struct layout layout;
};

static bool walk_text(void *table, row_visitor *visit, void *context, struct error *error)
{
    const struct delimited_text *delimited = table;
    return rows_walk(delimited->text, delimited->layout.delimiter, visit, context, error);
}

bool table_read(int descriptor, const struct table_options *options, struct handover *handover,
                struct dataset *dataset, struct data_summary *summary, struct error *error)
{
    struct buffer text = {0};
    bool ok = input_read(descriptor, &text, handover, error);
    if (ok && handover->format == FORMAT_DELIMITED) {
        struct delimited_text delimited = {.text = after_byte_order_mark(text.bytes)};
        struct row_source source = {.walk = walk_text, .table = &delimited};
        ok = layout_find(delimited.text, options, &delimited.layout, error) &&
             table_build(source, &delimited.layout, options, dataset, summary, error);
    }
    buffer_free(&text);
    return ok;
}
