/* What a report plots of each result. */
#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/render/plot.h"

#include <math.h>
#include <stdlib.h>

/* A plot, and a result that is adding its lines to it. */
struct sketch {
    struct plot plot;
    const struct result *result;
    const char *prefix; /* of those lines' names */
    struct error *error;
};

static const char *name_of(const struct sketch *sketch, const char *what)
{
    return text_format("%s%s", sketch->prefix, what);
}

static struct plot_line *add_line(struct sketch *sketch, const char *name, enum plot_style style)
{
    return plot_add_line(&sketch->plot, name_of(sketch, name), style, sketch->error);
}

static void add_sizes(struct sketch *sketch, const struct bench_case *main)
{
    case_series series = timings_size_series(sketch->result, &main->spec, sketch->error);
    struct plot_line *line =
        series.count >= 2 ? add_line(sketch, case_runner(&main->spec), PLOT_POINTS) : NULL;
    for (size_t i = 0; line && i < series.count; i++) {
        const struct case_spec *spec = &series.items[i]->spec;
        plot_add_point(line, (double)spec->rows, timings_total(series.items[i]).median,
                       sketch->error);
        sketch->plot.caption =
            text_format("%zu columns, %u trees, depth %u; the best thread count at each size. "
                        "Where lines cross, the other device wins.",
                        spec->columns, spec->training.trees, spec->training.depth);
    }
    free(series.items);
}

static void add_threads(struct sketch *sketch, const struct bench_case *main)
{
    case_series series = timings_thread_series(sketch->result, &main->spec, sketch->error);
    bool scales = series.count >= 2 && case_is_on_cpu(&main->spec);
    struct plot_line *line =
        scales ? add_line(sketch, case_runner(&main->spec), PLOT_POINTS) : NULL;
    for (size_t i = 0; line && i < series.count; i++) {
        const struct bench_case *first = series.items[0];
        plot_add_point(line, series.items[i]->spec.threads,
                       SAMPLE_MEDIAN(first, boost_s) / SAMPLE_MEDIAN(series.items[i], boost_s),
                       sketch->error);
        sketch->plot.caption =
            text_format("%s; against the fewest threads tried.", case_shape(&first->spec));
    }
    free(series.items);
}

static void add_ideal_speed_up(struct sketch *sketch)
{
    double fewest = INFINITY;
    double most = 0;
    LIST_EACH (line, &sketch->plot.lines)
        LIST_EACH (point, &line->points) {
            fewest = fmin(fewest, point->x);
            most = fmax(most, point->x);
        }
    struct plot_line *ideal = plot_add_line(&sketch->plot, "ideal", PLOT_GUIDE, sketch->error);
    for (unsigned step = 0; step <= 32; step++) {
        double factor = pow(most / fewest, step / 32.0);
        plot_add_point(ideal, fewest * factor, factor, sketch->error);
    }
}

static void add_phases(struct sketch *sketch, const struct bench_case *main)
{
    const struct profile *profile = &main->profile;
    double y = profile->phases.count
                   ? plot_add_row(&sketch->plot, name_of(sketch, text_or(main->spec.device, "?")),
                                  sketch->error)
                   : 0;
    double start = 0;
    LIST_EACH (phase, &profile->phases) {
        struct plot_line *bars = NULL;
        LIST_EACH (line, &sketch->plot.lines)
            bars = text_equal(line->name, phase->name) ? line : bars;
        double end = start + 100 * phase->seconds / (profile->prepare_s + profile->boost_s);
        plot_add_span(bars ? bars
                           : plot_add_line(&sketch->plot, phase->name, PLOT_BARS, sketch->error),
                      y, start, start, end, sketch->error);
        start = end;
    }
}

static void add_growth(struct sketch *sketch, const struct leak *leak, const struct loop *loop,
                       const struct resource *resource)
{
    const number_list *samples = &resource->samples;
    bool is_minor = text_equal(resource->name, "trimmed") || text_equal(resource->name, "mapped") ||
                    (*sketch->prefix && !text_equal(resource->name, "heap"));
    if (!resource_is_bytes(resource) || samples->count < 2 ||
        (is_minor && resource->growth.verdict != GROWTH_LEAK))
        return;
    const char *name =
        text_format("%s, %s", case_runner(&leak->spec), text_or(resource->name, "?"));
    struct plot_line *line = add_line(
        sketch,
        loop == leak->loops.items ? name : text_format("%s (%s)", name, text_or(loop->name, "?")),
        PLOT_CURVE);
    for (size_t i = 0; i < samples->count; i++)
        plot_add_point(line, resource->first_cycle + (double)i * resource->cycles_per_sample,
                       (samples->items[i] - samples->items[0]) / 1024, sketch->error);
}

static void add_leaks(struct sketch *sketch)
{
    LIST_EACH (leak, &sketch->result->leaks)
        LIST_EACH (loop, &leak->loops)
            LIST_EACH (resource, &loop->resources)
                add_growth(sketch, leak, loop, resource);
}

static void add_moments(struct sketch *sketch, const char *name, size_t member_offset, double scale)
{
    const struct watch *watch = &sketch->result->watch;
    struct plot_line *line =
        add_line(sketch, name, watch->moments.count > 20 ? PLOT_CURVE : PLOT_POINTS);
    LIST_EACH (moment, &watch->moments)
        plot_add_point(line, moment->at_s, scale * moment_member(moment, member_offset),
                       sketch->error);
}

static void add_watched_memory(struct sketch *sketch)
{
    add_moments(sketch, "resident", offsetof(struct moment, resident_bytes), 0x1p-20);
    add_moments(sketch, "on the GPU", offsetof(struct moment, gpu_memory_bytes), 0x1p-20);
}

static void add_watched_use(struct sketch *sketch)
{
    add_moments(sketch, "CPUs", offsetof(struct moment, cpus_used),
                100 / fact_number(&sketch->result->environment, "cpu.usable"));
    add_moments(sketch, "GPU", offsetof(struct moment, gpu_busy_share), 100);
}

static const struct recipe {
    struct plot plot;
    void (*for_runner)(struct sketch *sketch, const struct bench_case *main);
    void (*for_result)(struct sketch *sketch);
    void (*at_end)(struct sketch *sketch);
} recipes[] = {
    {{.title = "Time against table size",
      .x_label = "rows",
      .y_label = "prepare + boost (seconds)",
      .axes = "set logscale xy\nset format x '%.0s%c'\nset format y '%g'"},
     .for_runner = add_sizes},
    {{.title = "Speed-up against threads",
      .x_label = "threads",
      .y_label = "speed-up of boosting",
      .axes = "set logscale x 2\nset yrange [0:*]"},
     .for_runner = add_threads,
     .at_end = add_ideal_speed_up},
    {{.title = "Time by phase",
      .caption = "The reference, at each device's largest case.",
      .x_label = "share of the time (%)",
      .axes = "set xrange [0:100]"},
     .for_runner = add_phases},
    {{.title = "Memory against cycle",
      .caption = "A leak is a line that keeps rising.",
      .x_label = "cycles",
      .y_label = "growth since the first (KiB)",
      .axes = "set offsets 0, 0, 8, 8"},
     .for_result = add_leaks},
    {{.title = "Memory over time",
      .caption = "Of all the command's processes together.",
      .x_label = "seconds",
      .y_label = "MiB",
      .axes = "set yrange [0:*]"},
     .for_result = add_watched_memory},
    {{.title = "Use over time",
      .caption = "100% is all usable CPUs, or a GPU that is never idle.",
      .x_label = "seconds",
      .y_label = "busy (%)",
      .axes = "set yrange [0:110]"},
     .for_result = add_watched_use},
};

static void add_result(struct sketch *sketch, const struct recipe *recipe)
{
    if (recipe->for_result)
        recipe->for_result(sketch);
    LIST_EACH (item, &sketch->result->cases) {
        const struct bench_case *main =
            recipe->for_runner ? timings_main_case_once(sketch->result, item) : NULL;
        if (main)
            recipe->for_runner(sketch, main);
    }
}

void plots_for_examples(const struct result *const *results, size_t count, plot_list *plots,
                        struct error *error)
{
    for (const struct recipe *recipe = recipes; recipe < recipes + COUNT_OF(recipes); recipe++) {
        struct sketch sketch = {.plot = recipe->plot, .error = error};
        for (size_t i = 0; i < count; i++) {
            sketch.result = results[i];
            sketch.prefix = results[i]->name ? text_format("%.16s: ", results[i]->name) : "";
            add_result(&sketch, recipe);
        }
        if (recipe->at_end)
            recipe->at_end(&sketch);
        plots_keep(plots, &sketch.plot, error);
    }
}

void plots_for_result(const struct result *result, plot_list *plots, struct error *error)
{
    if (result->inputs.count)
        plots_for_summary(result, plots, error);
    else
        plots_for_examples(&result, 1, plots, error);
}
