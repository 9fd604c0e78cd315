/* The plots that set results against each other. */
#include "base/text.h"
#include "reports/compare/survey.h"
#include "reports/render/plot.h"

#include <math.h>

enum { MOST_ROWS = 24, MOST_PLOTS = 6 };

static void plot_ratios(const struct result *summary, const struct comparison *first,
                        plot_list *plots, struct error *error)
{
    struct plot plot = {.title = text_format("Ratios: %s", text_or(first->group, "?")),
                        .caption =
                            "After over before, with intervals. To the right of 1 is slower.",
                        .x_label = "ratio of times",
                        .is_about_one = true};
    struct plot_line *line = plot_add_line(&plot, NULL, PLOT_INTERVALS, error);
    LIST_EACH (row, &summary->comparisons)
        if (row->kind == OF_TIME && text_equal(row->group, first->group) && row->ratio > 0 &&
            plot.rows.count < MOST_ROWS)
            plot_add_span(line, plot_add_row(&plot, row->label, error), row->ratio,
                          fmax(row->ratio_low, row->ratio / 10),
                          fmin(row->ratio_high, row->ratio * 10), error);
    plots_keep(plots, &plot, error);
}

static void plot_speeds(const struct survey *survey, const struct track *track, plot_list *plots,
                        struct error *error)
{
    bool is_named = survey->count <= MOST_ROWS;
    struct plot plot = {
        .title = text_format("Relative speed: %s", track->name),
        .caption = text_format("Against the %s, with two standard errors. To the right is faster.",
                               survey->count <= FEW_RESULTS ? "first" : "median"),
        .x_label = "relative speed",
        .y_label = is_named ? NULL : "result, in the order given",
        .is_about_one = true};
    struct plot_line *line = plot_add_line(&plot, NULL, PLOT_INTERVALS, error);
    for (size_t i = 0; i < survey->count; i++) {
        struct score score = track->scores[i];
        if (!isnan(score.value))
            plot_add_span(line,
                          is_named ? plot_add_row(&plot, survey->results[i].name, error)
                                   : (double)i + 1,
                          exp(-score.value), exp(-score.value - 2 * score.error),
                          exp(-score.value + 2 * score.error), error);
    }
    plots_keep(plots, &plot, error);
}

static void mark_step(struct plot *plot, const struct survey *survey, const struct trend *trend,
                      size_t step, struct error *error)
{
    const struct result *after = &survey->results[trend->results[step]];
    double at =
        (result_start_time(after) + result_start_time(&survey->results[trend->results[step - 1]])) /
        2;
    struct plot_line *line = plot_add_line(
        plot, text_format("step at %s", text_or(after->name, "?")), PLOT_GUIDE, error);
    plot_add_point(line, at, 0, error);
    plot_add_point(line, at,
                   1.1 * exp(fmax(trend->levels[step], trend->levels[step - 1]) - trend->levels[0]),
                   error);
}

static void add_history(struct plot *plot, const struct survey *survey, const struct trend *trend,
                        const char *name, struct error *error)
{
    struct plot_line *line =
        plot_add_line(plot, name, trend->count > 60 ? PLOT_CURVE : PLOT_POINTS, error);
    for (size_t i = 0; i < trend->count; i++)
        plot_add_point(line, result_start_time(&survey->results[trend->results[i]]),
                       exp(trend->scores[i].value - trend->levels[0]), error);
    for (size_t i = 1; i < trend->count; i++)
        if (trend->steps[i])
            mark_step(plot, survey, trend, i, error);
}

static void plot_history(const struct survey *survey, const char *kind, plot_list *plots,
                         struct error *error)
{
    double days = (result_start_time(survey->in_time[survey->count - 1]) -
                   result_start_time(survey->in_time[0])) /
                  86400;
    struct plot plot = {
        .title = "History",
        .caption = text_format("%s. A dashed line marks a lasting step.", kind),
        .x_label = "started (UTC)",
        .y_label = "time, against the first level",
        .axes = days > 4 ? "set yrange [0:*]\nset xtics time rotate by -30 format '%d %b'"
                         : "set yrange [0:*]\nset xtics time rotate by -30 format '%H:%M'"};
    for (size_t track = 0; track < survey->tracks.count; track++) {
        struct trend trend;
        if (trend_open(&trend, survey, kind, track, error) && trend.is_history && trend.count >= 3)
            add_history(&plot, survey, &trend, survey->tracks.items[track].name, error);
        trend_close(&trend);
    }
    plots_keep(plots, &plot, error);
}

/* All of a few; otherwise one of each kind. */
static size_t choose_examples(const struct survey *survey,
                              const struct result *examples[MOST_EXAMPLES])
{
    size_t count = 0;
    for (size_t i = 0; i < survey->count && count < MOST_EXAMPLES; i++)
        if (survey->count <= MOST_EXAMPLES || survey_begins_kind(survey, i))
            examples[count++] = &survey->results[i];
    return count;
}

void plots_for_summary(const struct result *summary, plot_list *plots, struct error *error)
{
    const struct result *examples[MOST_EXAMPLES];
    size_t count = 0;
    const char *group = NULL;
    LIST_EACH (row, &summary->comparisons)
        if (row->kind == OF_TIME && !text_equal(row->group, group) && plots->count < MOST_PLOTS) {
            plot_ratios(summary, row, plots, error);
            group = row->group;
        }
    struct survey survey;
    if (survey_open(&survey, summary, error) && !summary->comparisons.count) {
        for (size_t i = 0; i < survey.count && plots->count < MOST_PLOTS; i++)
            if (survey_begins_kind(&survey, i))
                plot_history(&survey, survey.kinds[i], plots, error);
        for (size_t i = 0; i < MIN_OF(survey.tracks.count, MOST_PLOTS); i++)
            plot_speeds(&survey, &survey.tracks.items[i], plots, error);
        count = choose_examples(&survey, examples);
    }
    for (size_t i = MAX_OF(survey.count, 2) - 2; summary->comparisons.count && i < survey.count;
         i++)
        examples[count++] = &survey.results[i];
    plots_for_examples(examples, count, plots, error);
    survey_close(&survey);
}
