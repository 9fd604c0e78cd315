/* The rows are gone over twice: once to learn about the columns, and once to store their values. */
#include "bench/worker/table/build.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/worker/table/columns.h"
#include "bench/worker/table/doubts.h"
#include "bench/worker/table/select.h"
#include "bench/worker/table/target.h"

#include <math.h>
#include <md5.h>
#include <stdlib.h>

enum { HOLD_OUT_EVERY = 5, HASH_DIGITS = 12 };

struct reader {
    struct columns columns;
    struct selection selection;
    struct target target;
    struct buffer remarks;
    struct dataset *dataset;
    size_t stored_rows;
};

/* Adding zero turns -0 into 0, so that both give the same hash. */
static bool store_row(void *context, const struct text_row *row, struct error *error)
{
    (void)error;
    struct reader *reader = context;
    const struct layout *layout = &reader->columns.layout;
    const struct selection *selection = &reader->selection;
    if (!layout_is_data(layout, row->line))
        return true;
    float target = target_value(&reader->target, row, selection->target);
    if (isnan(target))
        return true;
    size_t held_out = reader->stored_rows / HOLD_OUT_EVERY;
    struct table *table = &reader->dataset->training;
    size_t at = reader->stored_rows - held_out;
    if (++reader->stored_rows % HOLD_OUT_EVERY == 0) {
        table = &reader->dataset->held_out;
        at = held_out;
    }
    table->targets[at] = target + 0.0F;
    float *value = table->values + at * table->columns;
    for (size_t i = 0; i < layout->columns; i++)
        if (i != selection->target && selection->uses[i] <= USE_WORDS)
            *value++ = (float)column_value(&reader->columns.items[i], row, i) + 0.0F;
    return true;
}

static bool store_rows(struct row_source source, struct reader *reader, struct error *error)
{
    size_t rows = reader->target.rows;
    if (rows < HOLD_OUT_EVERY)
        return FAIL(error, ERROR_USAGE, "it has %s with a target, and needs at least %d",
                    show_plural((double)rows, "row"), HOLD_OUT_EVERY);
    size_t held_out = rows / HOLD_OUT_EVERY;
    size_t features = reader->selection.features;
    return table_allocate(&reader->dataset->training, rows - held_out, features, error) &&
           table_allocate(&reader->dataset->held_out, held_out, features, error) &&
           source.walk(source.table, store_row, reader, error);
}

/* The hash only tells tables apart. It is part of each case's id, so it must not change. */
static const char *hash_of(const struct dataset *dataset)
{
    MD5_CTX context;
    MD5Init(&context);
    const struct table *tables[] = {&dataset->training, &dataset->held_out};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        MD5Update(&context, (const void *)tables[i]->values,
                  tables[i]->rows * tables[i]->columns * sizeof(float));
        MD5Update(&context, (const void *)tables[i]->targets, tables[i]->rows * sizeof(float));
    }
    char hash[MD5_DIGEST_STRING_LENGTH];
    return text_part(MD5End(&context, hash), HASH_DIGITS);
}

static const char *list_categories(const struct reader *reader)
{
    const struct selection *selection = &reader->selection;
    struct buffer list = {0};
    size_t feature = 0;
    for (size_t i = 0; i < reader->columns.layout.columns; i++) {
        if (i == selection->target || selection->uses[i] > USE_WORDS)
            continue;
        if (selection->uses[i] == USE_WORDS)
            buffer_join(&list, ",", text_format("%zu", feature));
        feature++;
    }
    return text_or(buffer_finish(&list), NULL);
}

static void summarise(struct reader *reader, struct data_summary *summary)
{
    const struct columns *columns = &reader->columns;
    struct buffer *remarks = &reader->remarks;
    if (columns->layout.has_title)
        buffer_join(
            remarks, "\n",
            text_format("left out as a title: all above line %zu", columns->layout.first_line));
    size_t infinite = reader->target.infinite_rows;
    if (infinite > 0)
        buffer_join(remarks, "\n",
                    text_format("left out for an infinite target: %s",
                                show_plural((double)infinite, "row")));
    size_t dropped = columns->rows - reader->stored_rows - infinite;
    if (dropped > 0)
        buffer_join(
            remarks, "\n",
            text_format("left out for a missing target: %s", show_plural((double)dropped, "row")));
    *summary = (struct data_summary){
        .file = summary->file,
        .hash = hash_of(reader->dataset),
        .target = columns_label(columns, reader->selection.target),
        .objective = reader->target.objective,
        .classes = reader->target.classes,
        .training_rows = reader->dataset->training.rows,
        .held_out_rows = reader->dataset->held_out.rows,
        .columns = reader->selection.features,
        .categories = list_categories(reader),
        .remarks = text_copy(remarks->bytes),
    };
}

static bool read_rows(struct row_source source, const struct table_options *options,
                      struct reader *reader, struct error *error)
{
    struct columns *columns = &reader->columns;
    struct selection *selection = &reader->selection;
    return columns_read(source, columns, error) &&
           select_columns(columns, options, selection, &reader->remarks, error) &&
           (columns->layout.is_typed ||
            (doubts_check_decimal_marks(columns, selection->uses, options->decimal, error) &&
             doubts_check_totals(columns, selection->uses, error))) &&
           target_judge(columns, selection->target, options->objective, &reader->target,
                        &reader->remarks, error) &&
           store_rows(source, reader, error);
}

bool table_build(struct row_source source, const struct layout *layout,
                 const struct table_options *options, struct dataset *dataset,
                 struct data_summary *summary, struct error *error)
{
    struct reader reader = {.columns = {.layout = *layout}, .dataset = dataset};
    bool ok = read_rows(source, options, &reader, error);
    if (ok)
        summarise(&reader, summary);
    buffer_free(&reader.remarks);
    free(reader.selection.uses);
    columns_free(&reader.columns);
    return ok;
}
