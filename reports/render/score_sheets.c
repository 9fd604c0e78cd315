/* The scores of a few results as tables, with a column for each result. */
#include "base/units.h"
#include "reports/compare/result_set.h"
#include "reports/render/scores.h"

#include <math.h>
#include <stdlib.h>

const char *const score_device_words[] = {
    [SCORE_GPU] = "GPU", [SCORE_CPU] = "CPU", [SCORE_FASTEST] = "Best device"};
const char *const table_class_words[] = {[TABLES_LARGE] = "large", [TABLES_SMALL] = "small"};

const char *show_category(const struct category *category)
{
    const struct case_spec *spec = category->engine;
    const char *place = text_format("%s, %s tables", score_device_words[category->device],
                                    table_class_words[category->tables]);
    if (case_is_reference(spec))
        return place;
    const char *engine = text_or(spec->engine, "?");
    if (spec->library_number > 1)
        engine = text_format("%s %u", engine, spec->library_number);
    if (!text_is_empty(spec->engine_parameters))
        engine = text_format("%s (%s)", engine, spec->engine_parameters);
    return text_format("%s: %s", engine, place);
}

const char *show_speed(struct speed speed)
{
    if (isnan(speed.value))
        return "-";
    int decimals = speed.value < 0.1 ? 3 : 2;
    if (speed.value >= 10)
        decimals = 1;
    if (speed.low == speed.high)
        return text_format("%.*f", decimals, speed.value);
    return text_format("%.*f (%.*f to %.*f)", decimals, speed.value, decimals, speed.low, decimals,
                       speed.high);
}

bool scores_are_shown(const struct result *summary)
{
    return summary->scores.count > 0 && summary->inputs.count > 0 &&
           summary->inputs.count <= FEW_RESULTS;
}

struct sheet *sheet_add_for_inputs(sheet_list *sheets, const char *title,
                                   const struct result *summary, char alignment,
                                   struct error *error)
{
    const char *alignments = "l";
    struct sheet_row row = {.cells = {""}};
    for (size_t i = 0; i < summary->inputs.count; i++) {
        alignments = text_format("%s%c", alignments, alignment);
        row.cells[1 + i] = summary->inputs.items[i].name;
    }
    struct sheet *sheet = sheet_add(sheets, title, alignments, error);
    if (sheet)
        sheet->has_headings = true;
    sheet_add_row(sheet, row, error);
    return sheet;
}

static void add_rows(const struct result *summary, const struct category *category, bool has_parts,
                     struct sheet *sheet, struct error *error)
{
    const char *name = show_category(category);
    struct sheet_row own = {.cells = {has_parts ? text_format("%s: boosting", name) : name}};
    struct sheet_row prepare = {.cells = {text_format("%s: preparing", name)}};
    struct sheet_row total = {.cells = {text_format("%s: both", name)}};
    for (size_t i = 0; i < summary->inputs.count; i++) {
        struct speed_score score =
            score_against_first(summary, category, &summary->inputs.items[i]).score;
        own.cells[1 + i] = show_speed(score.own);
        prepare.cells[1 + i] = show_speed(score.prepare);
        total.cells[1 + i] = show_speed(score.total);
    }
    sheet_add_row(sheet, own, error);
    if (has_parts) {
        sheet_add_row(sheet, prepare, error);
        sheet_add_row(sheet, total, error);
    }
}

static struct sheet *add_sheet(const struct result *summary, bool shows_host, sheet_list *sheets,
                               struct error *error)
{
    struct sheet *sheet = sheet_add_for_inputs(
        sheets, "Speed against the first result; more is faster", summary, 'r', error);
    category_list categories = score_categories(summary, error);
    LIST_EACH (category, &categories)
        add_rows(summary, category, shows_host && category->device == SCORE_GPU, sheet, error);
    free(categories.items);
    return sheet;
}

void sheets_for_scores(const struct result *summary, sheet_list *sheets, struct error *error)
{
    struct sheet *sheet = add_sheet(summary, true, sheets, error);
    if (sheet)
        sheet->note =
            text_format("Each is a geometric mean over the shared cases, with its 95%% interval. A "
                        "table with %s cells or more is large, and the largest tables have the "
                        "most weight. Rows that name no library are of treeprobe's own trainer.",
                        show_count(LARGE_TABLE_CELLS));
}

void sheets_for_own_scores(const struct result *summary, sheet_list *sheets, struct error *error)
{
    add_sheet(summary, false, sheets, error);
}
