#include "bench/worker/table/frame.h"

#include "base/os/escape.h"
#include "base/text.h"
#include "bench/engines/python.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_CELLS = 1 << 18 };

struct frame_column {
    char *name;
    const json_t *texts; /* none in a column of numbers */
};

struct frame {
    struct layout layout;
    size_t rows, block_rows;
    struct frame_column *columns;
    enum column_role *roles;
    double *block;

    /* Of the row that is being visited. */
    const char **cell_texts;
    struct cell *cells;
};

static char *trimmed_copy(const json_t *string, struct error *error)
{
    const char *text = text_or(json_string_value(string), "");
    char *copy = allocate(strlen(text) + 1, 1, error);
    if (copy)
        cell_copy_trimmed(copy, text, strlen(text));
    return copy;
}

static enum column_role role_of(const json_t *column)
{
    static const char *const names[] = {[COLUMN_DATES] = "dates",
                                        [COLUMN_INDEX] = "index",
                                        [COLUMN_NESTED] = "nested",
                                        [COLUMN_WEIGHTS] = "weights"};
    for (enum column_role role = COLUMN_DATES; role < COUNT_OF(names); role++)
        if (text_equal(json_string_value(json_object_get(column, "role")), names[role]))
            return role;
    return COLUMN_VALUES;
}

static bool take_frame(const json_t *described, struct frame *frame, struct error *error)
{
    const json_t *columns = json_object_get(described, "columns");
    size_t width = json_array_size(columns);
    frame->rows = (size_t)json_integer_value(json_object_get(described, "rows"));
    if (width == 0 || frame->rows == 0)
        return FAIL(error, ERROR_USAGE, "it has no %s", width ? "rows" : "columns");
    frame->roles = allocate(width, sizeof *frame->roles, error);
    frame->layout = (struct layout){
        .columns = width,
        .has_header = json_is_true(json_object_get(described, "has_names")),
        .is_typed = true,
        .roles = frame->roles,
    };
    frame->block_rows = CEIL_DIV(BLOCK_CELLS, width);
    frame->columns = allocate(width, sizeof *frame->columns, error);
    frame->block = allocate(frame->block_rows * width, sizeof *frame->block, error);
    frame->cell_texts = allocate(width, sizeof *frame->cell_texts, error);
    frame->cells = allocate(width, sizeof *frame->cells, error);
    bool ok = frame->columns && frame->block && frame->cell_texts && frame->cells && frame->roles;
    for (size_t i = 0; ok && i < width; i++) {
        const json_t *column = json_array_get(columns, i);
        frame->roles[i] = role_of(column);
        frame->columns[i].texts = json_object_get(column, "texts");
        frame->columns[i].name = trimmed_copy(json_object_get(column, "name"), error);
        ok = frame->columns[i].name != NULL;
    }
    return ok;
}

static void free_frame(struct frame *frame)
{
    for (size_t i = 0; frame->columns && i < frame->layout.columns; i++)
        free(frame->columns[i].name);
    free(frame->roles);
    free(frame->columns);
    free(frame->block);
    free(frame->cell_texts);
    free(frame->cells);
}

static void set_cells(struct frame *frame, const double *numbers)
{
    for (size_t i = 0; i < frame->layout.columns; i++) {
        const json_t *texts = frame->columns[i].texts;
        if (numbers[i] >= 0 && numbers[i] < (double)json_array_size(texts)) {
            frame->cell_texts[i] = json_string_value(json_array_get(texts, (size_t)numbers[i]));
            frame->cells[i] = (struct cell){.kind = CELL_TEXT, .number = NAN};
        } else {
            enum cell_kind kind = isnan(numbers[i]) ? CELL_MISSING : CELL_NUMBER;
            frame->cell_texts[i] = "";
            frame->cells[i] = (struct cell){.kind = kind, .number = numbers[i]};
        }
    }
}

static bool fetch_block(struct frame *frame, size_t first, struct error *error)
{
    size_t rows = MIN_OF(frame->block_rows, frame->rows - first);
    return python_do(
        "table.fill",
        json_pack("[oII]", python_address(frame->block), (json_int_t)first, (json_int_t)rows),
        error);
}

/* The names come first, as row 0. */
static bool walk_frame(void *table, row_visitor *visit, void *context, struct error *error)
{
    struct frame *frame = table;
    size_t width = frame->layout.columns;
    struct text_row row = {.cells = frame->cell_texts, .count = width, .filled = width};
    for (size_t i = 0; i < width; i++)
        row.cells[i] = frame->columns[i].name;
    bool goes_on = !frame->layout.has_header || visit(context, &row, error);
    row.known = frame->cells;
    for (size_t i = 0; goes_on && i < frame->rows; i++) {
        size_t in_block = i % frame->block_rows;
        if (in_block == 0 && !fetch_block(frame, i, error))
            return false;
        row.line = i + 1;
        set_cells(frame, frame->block + in_block * width);
        goes_on = visit(context, &row, error);
    }
    return error->kind == ERROR_NONE;
}

static bool build_frame(const json_t *described, const struct table_options *options,
                        struct dataset *dataset, struct data_summary *summary, struct error *error)
{
    if (options->delimiter || options->header)
        return FAIL(error, ERROR_USAGE,
                    "it is not delimited text, so --delimiter and --header do not apply");
    struct frame frame = {0};
    struct row_source source = {.walk = walk_frame, .table = &frame};
    bool ok = take_frame(described, &frame, error) &&
              table_build(source, &frame.layout, options, dataset, summary, error);
    free_frame(&frame);
    return ok;
}

bool frame_read(int descriptor, struct handover handover, const struct table_options *options,
                struct dataset *dataset, struct data_summary *summary, struct error *error)
{
    json_t *described =
        python_ask("table.load",
                   json_pack("[isii]", descriptor, table_format_names[handover.format],
                             handover.descriptor, MAX_COLUMNS + 1),
                   error);
    bool ok = described && (!json_object_get(described, "columns") ||
                            build_frame(described, options, dataset, summary, error));
    const json_t *remarks = json_object_get(described, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        summary->remarks =
            text_join(summary->remarks, "\n",
                      text_clean(json_string_value(json_array_get(remarks, i)), false));
    json_decref(described);
    return ok;
}
