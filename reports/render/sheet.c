#include "reports/render/sheet.h"

#include "base/os/escape.h"
#include "base/text.h"

#include <stdlib.h>

struct sheet *sheet_add(sheet_list *sheets, const char *title, const char *alignment,
                        struct error *error)
{
    struct sheet *sheet = LIST_ADD(sheets, error);
    if (sheet)
        *sheet = (struct sheet){.title = text_clean(title, false), .alignment = alignment};
    return sheet;
}

void sheet_add_row(struct sheet *sheet, struct sheet_row row, struct error *error)
{
    struct sheet_row *added = sheet ? LIST_ADD(&sheet->rows, error) : NULL;
    for (size_t i = 0; added && i < SHEET_MAX_COLUMNS; i++)
        added->cells[i] = text_clean(row.cells[i], false);
}

void sheet_add_lines(struct sheet *sheet, const char *heading, const char *lines,
                     struct error *error)
{
    for (const char *rest = lines; !text_is_empty(rest); heading = "")
        SHEET_ROW(sheet, heading, text_split(&rest, '\n'));
}

void sheets_free(sheet_list *sheets)
{
    LIST_EACH (sheet, sheets)
        free(sheet->rows.items);
    free(sheets->items);
    *sheets = (sheet_list){0};
}
