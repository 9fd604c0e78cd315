#include "bench/worker/table/frame.h"

#include "base/text.h"
#include "bench/engines/python.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_CELLS = 1 << 18 };

/* A text is judged once, however many cells hold it. */
struct known_text {
    char *text;
    struct cell cell;
};

struct frame_column {
    char *name;
    LIST(struct known_text) texts; /* none in a column of numbers */
};

struct frame {
    struct layout layout;
    size_t rows, block_rows;
    struct frame_column *columns;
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

static bool take_column(const json_t *described, struct frame_column *column, struct error *error)
{
    column->name = trimmed_copy(json_object_get(described, "name"), error);
    const json_t *texts = json_object_get(described, "texts");
    for (size_t i = 0; i < json_array_size(texts); i++) {
        struct known_text *known = LIST_ADD(&column->texts, error);
        if (!known)
            return false;
        known->text = trimmed_copy(json_array_get(texts, i), error);
        if (!known->text)
            return false;
        known->cell = cell_read(known->text);
    }
    return column->name != NULL;
}

static bool take_frame(const json_t *described, struct frame *frame, struct error *error)
{
    const json_t *columns = json_object_get(described, "columns");
    size_t width = json_array_size(columns);
    frame->rows = (size_t)json_integer_value(json_object_get(described, "rows"));
    if (width == 0 || frame->rows == 0)
        return FAIL(error, ERROR_USAGE, "it has no %s", width ? "rows" : "columns");
    /* Text that holds numbers is judged as it is between commas. */
    frame->layout = (struct layout){
        .delimiter = ',',
        .columns = width,
        .has_header = json_is_true(json_object_get(described, "has_names")),
        .counts_rows = true,
    };
    frame->block_rows = CEIL_DIV(BLOCK_CELLS, width);
    frame->columns = allocate(width, sizeof *frame->columns, error);
    frame->block = allocate(frame->block_rows * width, sizeof *frame->block, error);
    frame->cell_texts = allocate(width, sizeof *frame->cell_texts, error);
    frame->cells = allocate(width, sizeof *frame->cells, error);
    bool ok = frame->columns && frame->block && frame->cell_texts && frame->cells;
    for (size_t i = 0; ok && i < width; i++)
        ok = take_column(json_array_get(columns, i), &frame->columns[i], error);
    return ok;
}

static void free_frame(struct frame *frame)
{
    for (size_t i = 0; frame->columns && i < frame->layout.columns; i++) {
        LIST_EACH (known, &frame->columns[i].texts)
            free(known->text);
        free(frame->columns[i].texts.items);
        free(frame->columns[i].name);
    }
    free(frame->columns);
    free(frame->block);
    free(frame->cell_texts);
    free(frame->cells);
}

/* Gives how many of the cells are not empty. */
static size_t set_cells(struct frame *frame, const double *numbers)
{
    size_t filled = 0;
    for (size_t i = 0; i < frame->layout.columns; i++) {
        const struct frame_column *column = &frame->columns[i];
        if (numbers[i] >= 0 && numbers[i] < (double)column->texts.count) {
            const struct known_text *known = &column->texts.items[(size_t)numbers[i]];
            frame->cell_texts[i] = known->text;
            frame->cells[i] = known->cell;
            filled += *known->text != '\0';
        } else {
            enum cell_kind kind = isnan(numbers[i]) ? CELL_MISSING : CELL_NUMBER;
            frame->cell_texts[i] = "";
            frame->cells[i] = (struct cell){.kind = kind, .number = numbers[i]};
            filled += kind == CELL_NUMBER;
        }
    }
    return filled;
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
        row.filled = set_cells(frame, frame->block + in_block * width);
        goes_on = row.filled == 0 || visit(context, &row, error);
    }
    return error->kind == ERROR_NONE;
}

bool frame_read(int descriptor, enum table_format format, const struct table_options *options,
                struct dataset *dataset, struct data_summary *summary, struct error *error)
{
    struct frame frame = {0};
    json_t *described = python_ask(
        "table.load", json_pack("[isi]", descriptor, table_format_names[format], MAX_COLUMNS + 1),
        error);
    bool ok = described && take_frame(described, &frame, error);
    json_decref(described);
    struct row_source source = {.walk = walk_frame, .table = &frame};
    ok = ok && table_build(source, &frame.layout, options, dataset, summary, error);
    free_frame(&frame);
    return ok;
}
