#include "reports/render/terminal_table.h"

#include "base/buffer.h"
#include "base/text.h"
#include "reports/render/wrap.h"

#include <string.h>

/* Each column has a gap before it, which for the first is the table's indent. */
enum { GAP = 2, NARROWEST_WRAPPED = 16, NARROWEST_FIGURE = 20, NARROWEST_HEADING = 10 };

/* The columns that are written side by side. */
struct block {
    size_t count;
    size_t columns[SHEET_MAX_COLUMNS], widths[SHEET_MAX_COLUMNS];
    size_t total_width;
};

static void add_column(struct block *block, size_t column, size_t width)
{
    block->columns[block->count] = column;
    block->widths[block->count++] = width;
    block->total_width += GAP + width;
}

/* Spare room goes evenly to the columns that would wrap. */
static void widen(struct block *block, const size_t *full_widths)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < block->count && block->total_width < SCREEN_WIDTH; i++)
            if (block->widths[i] < full_widths[block->columns[i]]) {
                block->widths[i]++;
                block->total_width++;
                has_grown = true;
            }
    }
}

/* Headings wrap soonest, then words, and figures last. */
static size_t least_width(const struct sheet *sheet, size_t column)
{
    size_t width = 0;
    LIST_EACH (row, &sheet->rows) {
        size_t limit = sheet->alignment[column] == 'r' ? NARROWEST_FIGURE : NARROWEST_WRAPPED;
        if (sheet->has_headings && row == sheet->rows.items)
            limit = NARROWEST_HEADING;
        width = MAX_OF(width, MIN_OF(wrap_columns(row->cells[column]), limit));
    }
    return width;
}

/* Takes the key columns, and as many as fit from `*next` on. */
static struct block next_block(const struct sheet *sheet, const size_t *full_widths, size_t *next)
{
    struct block block = {0};
    size_t keys = MAX_OF(sheet->key_columns, 1);
    for (size_t column = 0; sheet->alignment[column]; column++) {
        if (column >= keys && column < *next)
            continue;
        size_t width = least_width(sheet, column);
        if (block.count > keys && block.total_width + GAP + width > SCREEN_WIDTH)
            break;
        add_column(&block, column, width);
    }
    *next = block.columns[block.count - 1] + 1;
    widen(&block, full_widths);
    return block;
}

/* Writes the next line of each cell, and says whether any has more. */
static bool write_line(const struct sheet *sheet, const struct block *block, const char **cells,
                       FILE *out)
{
    struct buffer line = {0};
    bool has_more = false;
    for (size_t i = 0; i < block->count; i++) {
        const char *piece = text_or(text_split(&cells[i], '\n'), "");
        int padding = (int)(block->widths[i] - MIN_OF(block->widths[i], wrap_columns(piece)));
        if (sheet->alignment[block->columns[i]] == 'r')
            buffer_format(&line, "%*s%s", GAP + padding, "", piece);
        else
            buffer_format(&line, "%*s%s%*s", GAP, "", piece, padding, "");
        has_more |= cells[i] != NULL;
    }
    const char *text = buffer_finish(&line);
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    fprintf(out, "%.*s\n", (int)length, text);
    return has_more;
}

static void write_row(const struct sheet *sheet, const struct block *block,
                      const struct sheet_row *row, FILE *out)
{
    struct text_scope scope = text_scope_open();
    const char *cells[SHEET_MAX_COLUMNS];
    for (size_t i = 0; i < block->count; i++)
        cells[i] =
            wrap_text(row->cells[block->columns[i]], (struct wrap){.width = block->widths[i]});
    for (bool has_more = true; has_more;)
        has_more = write_line(sheet, block, cells, out);
    text_scope_close(scope);
}

void terminal_write_table(const struct sheet *sheet, FILE *out)
{
    size_t full_widths[SHEET_MAX_COLUMNS] = {0};
    LIST_EACH (row, &sheet->rows)
        for (size_t i = 0; i < SHEET_MAX_COLUMNS; i++)
            full_widths[i] = MAX_OF(full_widths[i], wrap_columns(row->cells[i]));
    for (size_t next = 0; sheet->rows.count && sheet->alignment[next];) {
        if (next > 0)
            fputc('\n', out);
        struct block block = next_block(sheet, full_widths, &next);
        LIST_EACH (row, &sheet->rows)
            write_row(sheet, &block, row, out);
    }
}
