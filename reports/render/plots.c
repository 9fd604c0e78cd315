/* What the report plots. */
#include "reports/analysis/timings.h"
#include "reports/render/plot.h"
#include "reports/result/text.h"

#include <math.h>
#include <stdlib.h>

static struct plot_line *add_line(struct plot *plot, const char *name, struct error *error)
{
    struct plot_line *line = LIST_ADD(&plot->lines, error);
    if (line)
        line->name = name;
    return line;
}

static void add_point(struct plot_line *line, double x, double y, struct error *error)
{
    struct plot_point *point =
        line && isfinite(x) && isfinite(y) ? LIST_ADD(&line->points, error) : NULL;
    if (point)
        *point = (struct plot_point){x, y};
}

static void plot_sizes(const struct result *result, struct plot *plot, struct error *error)
{
    *plot = (struct plot){.title = "Time against table size",
                          .x_label = "rows",
                          .y_label = "prepare + boost (seconds)",
                          .axes = "set logscale xy\nset format x '%.0s%c'\nset format y '%g'"};
    LIST_EACH (item, &result->cases) {
        if (item != timings_main_case(result, &item->spec))
            continue;
        case_series series = timings_size_series(result, &item->spec, error);
        struct plot_line *line =
            series.count >= 2 ? add_line(plot, case_runner(&item->spec), error) : NULL;
        LIST_EACH (point, &series) {
            const struct case_spec *spec = &(*point)->spec;
            add_point(line, (double)spec->rows, timings_total(*point).median, error);
            plot->caption =
                !line ? plot->caption
                      : text_format(
                            "%zu columns, %u trees, depth %u; the best thread count at each size.",
                            spec->columns, spec->training.trees, spec->training.depth);
        }
        free(series.items);
    }
}

static void plot_threads(const struct result *result, struct plot *plot, struct error *error)
{
    *plot = (struct plot){.title = "Speed-up against threads",
                          .x_label = "threads",
                          .y_label = "speed-up of boosting",
                          .axes = "set logscale x 2\nset yrange [0:*]"};
    struct plot_point range = {INFINITY, 0};
    LIST_EACH (item, &result->cases) {
        if (!case_is_on_cpu(&item->spec) || item != timings_main_case(result, &item->spec))
            continue;
        case_series series = timings_thread_series(result, &item->spec, error);
        struct plot_line *line =
            series.count >= 2 ? add_line(plot, case_runner(&item->spec), error) : NULL;
        for (size_t i = 0; line && i < series.count; i++) {
            const struct bench_case *first = series.items[0];
            double threads = series.items[i]->spec.threads;
            add_point(line, threads,
                      SAMPLE_MEDIAN(first, boost_s) / SAMPLE_MEDIAN(series.items[i], boost_s),
                      error);
            range = (struct plot_point){fmin(range.x, threads), fmax(range.y, threads)};
            plot->caption =
                text_format("%s; against the fewest threads tried.", case_shape(&first->spec));
        }
        free(series.items);
    }
    struct plot_line *ideal = plot->lines.count ? add_line(plot, "ideal", error) : NULL;
    for (unsigned step = 0; ideal && step <= 32; step++) {
        double factor = pow(range.y / range.x, step / 32.0);
        ideal->is_guide = true;
        add_point(ideal, range.x * factor, factor, error);
    }
}

static void add_growth_line(struct plot *plot, const struct leak *leak, const struct loop *loop,
                            const struct resource *resource, struct error *error)
{
    const number_list *samples = &resource->samples;
    const char *name =
        text_format("%s, %s", case_runner(&leak->spec), text_or(resource->name, "?"));
    struct plot_line *line = add_line(
        plot,
        loop == leak->loops.items ? name : text_format("%s (%s)", name, text_or(loop->name, "?")),
        error);
    for (size_t i = 0; line && i < samples->count; i++) {
        line->is_dense = true;
        add_point(line, resource->first_cycle + (double)i * resource->cycles_per_sample,
                  (samples->items[i] - samples->items[0]) / 1024, error);
    }
}

static bool is_worth_plotting(const struct resource *resource)
{
    bool is_minor = text_equal(resource->name, "trimmed") || text_equal(resource->name, "mapped");
    return resource_is_bytes(resource) && resource->samples.count >= 2 &&
           (!is_minor || resource->growth.verdict == GROWTH_LEAK);
}

static void plot_memory(const struct result *result, struct plot *plot, struct error *error)
{
    *plot = (struct plot){.title = "Memory against cycle",
                          .x_label = "cycles",
                          .y_label = "growth since the first (KiB)",
                          .caption = "A leak is a line that keeps rising.",
                          .axes = "set offsets 0, 0, 8, 8"};
    LIST_EACH (leak, &result->leaks)
        LIST_EACH (loop, &leak->loops)
            LIST_EACH (resource, &loop->resources)
                if (is_worth_plotting(resource))
                    add_growth_line(plot, leak, loop, resource, error);
}

static void add_moments(const struct result *result, struct plot *plot, const char *name,
                        size_t member_offset, double scale, struct error *error)
{
    struct plot_line *line = NULL;
    LIST_EACH (moment, &result->watch.moments) {
        double value = moment_member(moment, member_offset);
        line = line || isnan(value) ? line : add_line(plot, name, error);
        add_point(line, moment->at_s, scale * value, error);
    }
    if (line)
        line->is_dense = line->points.count > 20;
}

#define ADD_MOMENTS(name, member, scale)                                                           \
    add_moments(result, plot, name, offsetof(struct moment, member), scale, error)

static void plot_watched_memory(const struct result *result, struct plot *plot, struct error *error)
{
    *plot = (struct plot){"Memory over time", "Of all the command's processes together.",
                          "seconds",          "MiB",
                          "set yrange [0:*]", {0}};
    ADD_MOMENTS("resident", resident_bytes, 0x1p-20);
    ADD_MOMENTS("on the GPU", gpu_memory_bytes, 0x1p-20);
}

static void plot_watched_use(const struct result *result, struct plot *plot, struct error *error)
{
    *plot = (struct plot){"Use over time",
                          "100% is all usable CPUs, or a GPU that is never idle.",
                          "seconds",
                          "busy (%)",
                          "set yrange [0:110]",
                          {0}};
    ADD_MOMENTS("CPUs", cpus_used, 100 / fact_number(&result->environment, "cpu.usable"));
    ADD_MOMENTS("GPU", gpu_busy_share, 100);
}

static void free_plot(struct plot *plot)
{
    LIST_EACH (line, &plot->lines)
        free(line->points.items);
    free(plot->lines.items);
}

void plots_for_result(const struct result *result, plot_list *plots, struct error *error)
{
    static void (*const makers[])(const struct result *, struct plot *, struct error *) = {
        plot_sizes, plot_threads, plot_memory, plot_watched_memory, plot_watched_use};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        struct plot plot;
        makers[i](result, &plot, error);
        struct plot *added = plot.lines.count ? LIST_ADD(plots, error) : NULL;
        if (added)
            *added = plot;
        else
            free_plot(&plot);
    }
}

void plots_free(plot_list *plots)
{
    LIST_EACH (plot, plots)
        free_plot(plot);
    free(plots->items);
}
