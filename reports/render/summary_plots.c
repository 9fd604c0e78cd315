/* The plots that set results against each other. */
#include "base/text.h"
#include "reports/compare/result_set.h"
#include "reports/render/plot.h"

#include <math.h>

enum { MOST_ROWS = 24, MOST_PLOTS = 6 };

static bool has_slower_case(const struct result *summary, const char *group)
{
    LIST_EACH (row, &summary->comparisons)
        if (row->kind == OF_TIME && row->verdict == COMPARISON_SLOWER &&
            text_equal(row->group, group))
            return true;
    return false;
}

static void plot_ratios(const struct result *summary, const struct comparison *first,
                        plot_list *plots, struct error *error)
{
    struct plot plot = {.title = text_format("Change in time: %s", text_or(first->group, "?")),
                        .caption = "Each time after, divided by the time before, with its "
                                   "interval. To the right of 1 is slower.",
                        .x_label = "ratio of times",
                        .is_about_one = true,
                        .shows_fault = has_slower_case(summary, first->group)};
    struct plot_line *line = plot_add_line(&plot, NULL, PLOT_INTERVALS, error);
    LIST_EACH (row, &summary->comparisons)
        if (row->kind == OF_TIME && text_equal(row->group, first->group) && row->ratio > 0 &&
            plot.rows.count < MOST_ROWS)
            plot_add_span(line, plot_add_row(&plot, row->label, error), row->ratio,
                          fmax(row->ratio_low, row->ratio / 10),
                          fmin(row->ratio_high, row->ratio * 10), error);
    plots_keep(plots, &plot, error);
}

static void plot_speeds(const struct result_set *set, const struct track *track, plot_list *plots,
                        struct error *error)
{
    bool is_named = set->count <= MOST_ROWS;
    struct plot plot = {
        .title = text_format("Relative speed: %s", track->name),
        .caption = text_format("Against the %s, with two standard errors. To the right is faster.",
                               set->count <= FEW_RESULTS ? "first" : "median"),
        .x_label = "relative speed",
        .y_label = is_named ? NULL : "result, in the order given",
        .is_about_one = true};
    struct plot_line *line = plot_add_line(&plot, NULL, PLOT_INTERVALS, error);
    for (size_t i = 0; i < set->count; i++) {
        struct score score = track->scores[i];
        if (!isnan(score.value))
            plot_add_span(
                line, is_named ? plot_add_row(&plot, set->results[i].name, error) : (double)i + 1,
                exp(-score.value), exp(-score.value - 2 * score.error),
                exp(-score.value + 2 * score.error), error);
    }
    plots_keep(plots, &plot, error);
}

static void mark_step(struct plot *plot, const struct result_set *set, const struct trend *trend,
                      size_t step, struct error *error)
{
    const struct result *after = &set->results[trend->results[step]];
    double at =
        (result_start_time(after) + result_start_time(&set->results[trend->results[step - 1]])) / 2;
    struct plot_line *line = plot_add_line(
        plot, text_format("step at %s", text_or(after->name, "?")), PLOT_GUIDE, error);
    plot_add_point(line, at, 0, error);
    plot_add_point(line, at,
                   1.1 * exp(fmax(trend->levels[step], trend->levels[step - 1]) - trend->levels[0]),
                   error);
}

static void add_history(struct plot *plot, const struct result_set *set, const struct trend *trend,
                        const char *name, struct error *error)
{
    struct plot_line *line =
        plot_add_line(plot, name, trend->count > 60 ? PLOT_CURVE : PLOT_POINTS, error);
    for (size_t i = 0; i < trend->count; i++)
        plot_add_point(line, result_start_time(&set->results[trend->results[i]]),
                       exp(trend->scores[i].value - trend->levels[0]), error);
    for (size_t i = 1; i < trend->count; i++)
        if (trend->steps[i])
            mark_step(plot, set, trend, i, error);
}

static void plot_history(const struct result_set *set, const char *kind, plot_list *plots,
                         struct error *error)
{
    double days =
        (result_start_time(set->in_time[set->count - 1]) - result_start_time(set->in_time[0])) /
        86400;
    struct plot plot = {
        .title = "History",
        .caption = text_format("%s. A dashed line marks a lasting step.", kind),
        .is_history = true,
        .x_label = "started (UTC)",
        .y_label = "time, against the first level",
        .axes = days > 4 ? "set yrange [0:*]\nset xtics time rotate by -30 format '%d %b'"
                         : "set yrange [0:*]\nset xtics time rotate by -30 format '%H:%M'"};
    for (size_t track = 0; track < set->tracks.count; track++) {
        struct trend trend;
        if (trend_open(&trend, set, kind, track, error) && trend.is_history && trend.count >= 3)
            add_history(&plot, set, &trend, set->tracks.items[track].name, error);
        trend_close(&trend);
    }
    plots_keep(plots, &plot, error);
}

/* All of a few; otherwise one of each kind. */
static size_t choose_examples(const struct result_set *set,
                              const struct result *examples[MOST_EXAMPLES])
{
    size_t count = 0;
    for (size_t i = 0; i < set->count && count < MOST_EXAMPLES; i++)
        if (set->count <= MOST_EXAMPLES || result_set_begins_kind(set, i))
            examples[count++] = &set->results[i];
    return count;
}

void plots_for_summary(const struct result *summary, plot_list *plots, struct error *error)
{
    const struct result *examples[MOST_EXAMPLES];
    size_t count = 0;
    const char *group = NULL;
    LIST_EACH (row, &summary->comparisons)
        if (row->kind == OF_TIME && !text_equal(row->group, group) &&
            (plots->count < MOST_PLOTS || has_slower_case(summary, row->group))) {
            plot_ratios(summary, row, plots, error);
            group = row->group;
        }
    struct result_set set;
    if (result_set_open(&set, summary, error) && !summary->comparisons.count) {
        for (size_t i = 0; i < set.count && plots->count < MOST_PLOTS; i++)
            if (result_set_begins_kind(&set, i))
                plot_history(&set, set.kinds[i], plots, error);
        for (size_t i = 0; i < MIN_OF(set.tracks.count, MOST_PLOTS); i++)
            if (!set.tracks.items[i].has_scores)
                plot_speeds(&set, &set.tracks.items[i], plots, error);
        count = choose_examples(&set, examples);
    }
    for (size_t i = MAX_OF(set.count, 2) - 2; summary->comparisons.count && i < set.count; i++)
        examples[count++] = &set.results[i];
    plots_for_examples(examples, count, plots, error);
    result_set_close(&set);
}
