/* A watched command. */
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/moments.h"
#include "reports/render/sheet.h"

#include <math.h>
#include <stdlib.h>

static const char *describe_gpu(const struct watch *watch)
{
    double seconds = 0;
    double busy = moments_gpu_busy_share(watch, &seconds);
    if (watch->gpu_unknown)
        return text_format("unknown: %s", watch->gpu_unknown);
    if (isnan(busy))
        return "no use was seen";
    return text_format("%s busy over %s, with up to %s of memory", show_share(busy),
                       show_seconds(seconds),
                       show_bytes(MOMENT_SPREAD(watch, gpu_memory_bytes).high));
}

static void add_sampled_rows(const struct watch *watch, struct sheet *sheet, struct error *error)
{
    if (watch->moments.count == 0) {
        SHEET_ROW(sheet, "Samples", "none, because the command ended too soon");
        return;
    }
    SHEET_ROW(sheet, "Threads",
              text_format("up to %s; usually %s busy",
                          show_number(MOMENT_SPREAD(watch, threads).high),
                          show_number(MOMENT_SPREAD(watch, runnable_threads).median)));
    SHEET_ROW(sheet, "Processes",
              text_format("up to %s", show_number(MOMENT_SPREAD(watch, processes).high)));
    const char *course = NULL;
    for (size_t quarter = 1; quarter <= 4; quarter++)
        course = text_join(
            course, ", ",
            show_bytes(
                watch->moments.items[(watch->moments.count - 1) * quarter / 4].resident_bytes));
    SHEET_ROW(sheet, "Memory by quarters", course);
    SHEET_ROW(sheet, "GPU", describe_gpu(watch));
    sheet_add_lines(sheet, "Loaded",
                    text_or(watch->drivers, "no driver or trainer that treeprobe knows"), error);
}

void sheets_for_watch(const struct result *result, const struct bench_case *item,
                      sheet_list *sheets, struct error *error)
{
    struct sheet *sheet =
        sheet_add(sheets, text_format("Watched: %s", case_shape(&item->spec)), "ll", error);
    struct spread wall = SAMPLE_SPREAD(item, boost_s);
    double user = SAMPLE_MEDIAN(item, user_s);
    double system = SAMPLE_MEDIAN(item, system_s);
    SHEET_ROW(sheet, "Time",
              item->samples.count > 1 ? text_format("%s, the median of %zu runs from %s to %s",
                                                    show_seconds(wall.median), item->samples.count,
                                                    show_seconds(wall.low), show_seconds(wall.high))
                                      : show_seconds(wall.median));
    SHEET_ROW(sheet, "CPU",
              text_format("%s user and %s system: %s of %s usable CPUs", show_seconds(user),
                          show_seconds(system), show_number((user + system) / wall.median),
                          show_number(fact_number(&result->environment, "cpu.usable"))));
    SHEET_ROW(sheet, "Memory",
              text_format("up to %s", show_bytes(SAMPLE_SPREAD(item, peak_memory_bytes).high)));
    add_sampled_rows(&result->watch, sheet, error);
}

const char *watch_summary(const struct result *result, const struct bench_case *item)
{
    if (!timings_has_times(item))
        return "The command was not timed";
    double wall = SAMPLE_MEDIAN(item, boost_s);
    double cpu = SAMPLE_MEDIAN(item, user_s) + SAMPLE_MEDIAN(item, system_s);
    return text_format("The command took %s, kept %.1f of %s busy, and used up to %s",
                       show_seconds(wall), cpu / wall,
                       show_plural(fact_number(&result->environment, "cpu.usable"), "CPU"),
                       show_bytes(SAMPLE_SPREAD(item, peak_memory_bytes).high));
}
