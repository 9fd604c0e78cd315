/* A fleet's machines, worst first. */
#include "base/units.h"
#include "reports/fleet/fleet.h"
#include "reports/render/fleet.h"
#include "reports/render/formats.h"
#include "reports/result/schema.h"

#include <math.h>

enum { MOST_ROWS_IN_SHORT = 24, MOST_NAMED_TILES = 60 };

static const char *show_change(double ratio)
{
    if (isnan(ratio))
        return "-";
    double percent = round(100 * (ratio - 1));
    return percent == 0 ? "0%" : text_format("%+.0f%%", percent);
}

static struct sheet *begin(sheet_list *sheets, const char *title, const char *alignment,
                           struct error *error)
{
    struct sheet *sheet = sheet_add(sheets, title, alignment, error);
    if (sheet)
        sheet->has_headings = true;
    SHEET_ROW(sheet, "machine", "status", "CPU", "GPU", "what happened", "what changed on it");
    return sheet;
}

static void add_machine(struct sheet *sheet, const struct machine_row *row, struct error *error)
{
    size_t index = sheet ? sheet->rows.count : 0;
    SHEET_ROW(sheet, row->name, machine_status_names[row->status], show_change(row->cpu_ratio),
              show_change(row->gpu_ratio), row->detail, row->changes);
    if (sheet && index < sheet->rows.count)
        sheet->rows.items[index].is_marked = row->status <= MACHINE_SLOWER;
}

void sheets_for_fleet(const struct result *summary, sheet_list *sheets, struct error *error)
{
    bool folds_good = fleet_count(summary, MACHINE_OK) > MOST_ROWS_IN_SHORT;
    struct sheet *sheet = NULL;
    LIST_EACH (row, &summary->machines) {
        bool is_folded = folds_good && row->status == MACHINE_OK;
        if (!sheet || sheet->is_detail != is_folded)
            sheet = begin(sheets, is_folded ? "The machines that are ok" : "Machines, worst first",
                          "llrrll", error);
        if (!sheet)
            return;
        sheet->is_detail = is_folded;
        sheet->note = "CPU and GPU are the mean change in the time of training there.";
        add_machine(sheet, row, error);
    }
}

/* Of a large fleet, only those that are not ok. */
void sheets_for_fleet_in_short(const struct result *summary, sheet_list *sheets,
                               struct error *error)
{
    size_t all = summary->machines.count;
    size_t shown = all;
    const char *title = "The change in training time on each machine, worst first";
    if (all > MOST_ROWS_IN_SHORT) {
        shown = MIN_OF(all - fleet_count(summary, MACHINE_OK), MOST_ROWS_IN_SHORT);
        title = text_format("The change in training time on the worst %zu of %zu", shown, all);
    }
    struct sheet *sheet = shown ? begin(sheets, title, "llrrl", error) : NULL;
    for (size_t i = 0; i < shown; i++)
        add_machine(sheet, &summary->machines.items[i], error);
}

/* Each status has a line of its own, so nothing depends on colour. */
void fleet_chart_write(FILE *out, const struct result *summary)
{
    static const char *const classes[] = {
        [MACHINE_WRONG] = "fault",   [MACHINE_MISSING] = "fault",        [MACHINE_SLOWER] = "fault",
        [MACHINE_STALE] = "warning", [MACHINE_INCONCLUSIVE] = "warning", [MACHINE_NEW] = "new",
        [MACHINE_OK] = "ok"};
    fputs("<figure><h2>Each machine against itself</h2>\n<dl class=\"tiles\">\n", out);
    for (enum machine_status status = 0; status < MACHINE_STATUSES; status++) {
        size_t count = fleet_count(summary, status);
        if (count == 0)
            continue;
        fprintf(out, "<dt>%zu %s</dt><dd>", count, machine_status_names[status]);
        LIST_EACH (row, &summary->machines) {
            if (row->status != status)
                continue;
            markup_write(out, text_format("<span class=\"%s\" title=\"", classes[status]),
                         text_or(row->detail, row->name), "\">");
            markup_write(out, "", count <= MOST_NAMED_TILES ? row->name : "", "</span>\n");
        }
        fputs("</dd>\n", out);
    }
    fputs("</dl></figure>\n", out);
}
