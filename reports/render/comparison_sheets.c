/* Before against after. */
#include "base/text.h"
#include "base/units.h"
#include "reports/render/sheet.h"
#include "reports/result/schema.h"

#include <math.h>

enum { CHANGES_SHOWN = 16 };

static struct sheet *begin(const struct result *result, sheet_list *sheets, const char *title,
                           const char *first_heading, struct error *error)
{
    bool is_ab = result_is_interleaved(result);
    struct sheet *sheet = sheet_add(sheets, title, "lrrrrl", error);
    if (sheet)
        sheet->has_headings = true;
    SHEET_ROW(sheet, first_heading, is_ab ? "A" : "before", is_ab ? "B" : "after", "ratio",
              "interval", "verdict");
    return sheet;
}

static void add_comparison(struct sheet *sheet, const char *label, const struct comparison *row,
                           struct error *error)
{
    bool has_interval = row->ratio_low < row->ratio_high;
    const char *verdict = comparison_names[row->verdict];
    SHEET_ROW(sheet, label, show_quantity(row->before, row->unit),
              show_quantity(row->after, row->unit),
              isnan(row->ratio) ? "-" : text_format("%.2f", row->ratio),
              has_interval ? text_format("%.2f to %.2f", row->ratio_low, row->ratio_high) : "-",
              row->note ? text_format("%s: %s", verdict, row->note) : verdict);
    if (sheet && (row->verdict == COMPARISON_SLOWER || row->verdict == COMPARISON_WRONG))
        sheet->rows.items[sheet->rows.count - 1].is_marked = true;
}

static void add_times(const struct result *result, sheet_list *sheets, struct error *error)
{
    struct sheet *sheet = NULL;
    const char *group = NULL;
    LIST_EACH (row, &result->comparisons) {
        if (row->kind != OF_TIME)
            continue;
        if (!sheet || !text_equal(row->group, group))
            sheet = begin(result, sheets, text_format("Times: %s", text_or(row->group, "?")),
                          "case", error);
        group = row->group;
        add_comparison(sheet, row->label, row, error);
    }
}

static bool has_changed(const struct comparison *row)
{
    return row->verdict > COMPARISON_SAME && row->verdict < COMPARISON_INCONCLUSIVE;
}

static void add_others(const struct result *result, sheet_list *sheets, bool changed,
                       struct error *error)
{
    struct sheet *sheet = NULL;
    LIST_EACH (row, &result->comparisons) {
        if (row->kind == OF_TIME || has_changed(row) != changed)
            continue;
        if (!sheet)
            sheet = begin(result, sheets,
                          changed ? "Peaks, limits, answers and leaks that changed"
                                  : "Other peaks, limits, answers and leaks",
                          "what", error);
        if (sheet)
            sheet->is_detail = !changed;
        add_comparison(sheet,
                       text_format("%s: %s", text_or(row->group, "?"), text_or(row->label, "?")),
                       row, error);
    }
}

static void add_changes(const struct result *result, sheet_list *sheets, size_t first, size_t end,
                        struct error *error)
{
    const char *title = result_is_comparison(result) ? "What changed"
                                                     : "How this machine differs from the bundle's";
    if (first > 0)
        title = "Further changes";
    struct sheet *sheet = first < end ? sheet_add(sheets, title, "ll", error) : NULL;
    if (!sheet)
        return;
    sheet->is_detail = first > 0;
    if (end < result->changes.count)
        sheet->note =
            text_format("The first %zu of %zu; --json has all.", end, result->changes.count);
    for (const struct change *change = result->changes.items + first;
         change < result->changes.items + end; change++)
        SHEET_ROW(sheet, change->key,
                  text_format("%s -> %s", text_or(change->before, ""), text_or(change->after, "")));
}

void sheets_for_comparison(const struct result *result, sheet_list *sheets, struct error *error)
{
    size_t shown = MIN_OF(result->changes.count, CHANGES_SHOWN);
    add_times(result, sheets, error);
    add_others(result, sheets, true, error);
    add_changes(result, sheets, 0, shown, error);
    add_others(result, sheets, false, error);
    add_changes(result, sheets, shown, result->changes.count, error);
}

const char *comparison_tally(const struct result *result)
{
    const char *list = NULL;
    for (size_t verdict = 0; comparison_names[verdict]; verdict++) {
        size_t count = 0;
        LIST_EACH (row, &result->comparisons)
            count += row->kind == OF_TIME && row->verdict == verdict;
        if (count)
            list = text_join(list, ", ", text_format("%zu %s", count, comparison_names[verdict]));
    }
    return list ? text_format(" Timed cases, at a threshold of %g%%: %s.", 100 * result->threshold,
                              list)
                : "";
}
