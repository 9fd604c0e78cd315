#include "reports/render/sheet.h"

#include "base/os/escape.h"
#include "base/text.h"
#include "base/units.h"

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

const char *result_headline(const struct result *result, enum severity *severity)
{
    double faults = (double)finding_count(&result->findings, SEVERITY_FAULT);
    double warnings = (double)finding_count(&result->findings, SEVERITY_WARNING);
    double failed = 0;
    LIST_EACH (item, &result->cases)
        failed += status_failed(&item->status);
    *severity =
        warnings > 0 || result->partial || result->unanswered ? SEVERITY_WARNING : SEVERITY_NOTE;
    if (faults > 0 || failed > 0)
        *severity = SEVERITY_FAULT;
    if (result->partial)
        return text_format("This result is partial: the run did not finish. %s so far.",
                           *severity == SEVERITY_FAULT ? "It had found a fault"
                                                       : "It had found no fault");
    const char *also =
        warnings > 0 ? text_format(", with %s", show_plural(warnings, "warning")) : "";
    if (faults > 0)
        return text_format("%s found%s.%s", show_plural(faults, "fault"), also,
                           comparison_tally(result));
    if (result->unanswered)
        return text_format("No fault found, but %s.%s",
                           result_is_comparison(result)
                               ? "the question is still open"
                               : "not all that was asked for could be measured",
                           comparison_tally(result));
    return text_format("No fault found%s%s.%s",
                       result->inputs.count && !result_is_comparison(result)
                           ? text_format(" in %zu results", result->inputs.count)
                           : "",
                       also, comparison_tally(result));
}
