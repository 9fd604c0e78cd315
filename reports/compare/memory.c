/* A command's peak memory and its growth. Both vary far less than time does, so the runs' whole
 * range serves as the interval. */
#include "base/units.h"
#include "reports/analysis/timings.h"
#include "reports/compare/comparer.h"

#include <math.h>

/* A smaller change is within what an allocator or a few more modules make. */
static const double LEAST_BYTES = 16 << 20;

/* With fewer runs, a side's range says little, so a change must be so many thresholds. */
enum { ENOUGH_RUNS = 3, THRESHOLDS_FOR_FEW = 3 };

static struct comparison *add_bytes(struct comparer *comparer, enum comparison_kind kind,
                                    const struct bench_case *before, const struct bench_case *after)
{
    bool is_peak = kind == OF_MEMORY;
    struct comparison *row =
        add_row(comparer, kind,
                text_format("%s/%s", is_peak ? "memory" : "growth", text_or(before->id, "?")),
                case_backend(&after->spec), is_peak ? "peak memory" : "memory growth");
    if (row) {
        row->id_after = after->id;
        row->unit = "bytes";
    }
    return row;
}

static void compare_peaks(struct comparer *comparer, const struct bench_case *before,
                          const struct bench_case *after)
{
    struct spread then = SAMPLE_SPREAD(before, peak_memory_bytes);
    struct spread now = SAMPLE_SPREAD(after, peak_memory_bytes);
    struct comparison *row =
        then.low > 0 && now.low > 0 ? add_bytes(comparer, OF_MEMORY, before, after) : NULL;
    if (!row)
        return;
    row->before = then.median;
    row->after = now.median;
    row->ratio = now.median / then.median;
    row->ratio_low = now.low / then.high;
    row->ratio_high = now.high / then.low;
    double threshold = comparer->summary->threshold;
    if (MIN_OF(before->samples.count, after->samples.count) < ENOUGH_RUNS)
        threshold *= THRESHOLDS_FOR_FEW;
    if (fabs(now.median - then.median) >= LEAST_BYTES)
        row->verdict = verdict_of_ratio(row, threshold);
}

/* Growth is found by a test that can just miss it, so the peaks must agree. */
static bool grows_more(const struct bench_case *one, const struct bench_case *other)
{
    const double least_factor = 1.5;
    double growth = SAMPLE_MEDIAN(one, growth_bytes);
    double usual = SAMPLE_MEDIAN(other, growth_bytes);
    double higher = SAMPLE_MEDIAN(one, peak_memory_bytes) - SAMPLE_MEDIAN(other, peak_memory_bytes);
    return growth > least_factor * usual && growth - usual >= LEAST_BYTES &&
           higher >= (growth - usual) / 4;
}

static void compare_growth(struct comparer *comparer, const struct bench_case *before,
                           const struct bench_case *after)
{
    double then = SAMPLE_MEDIAN(before, growth_bytes);
    double now = SAMPLE_MEDIAN(after, growth_bytes);
    struct comparison *row =
        isnan(then) || isnan(now) ? NULL : add_bytes(comparer, OF_GROWTH, before, after);
    if (!row)
        return;
    row->before = then;
    row->after = now;
    if (grows_more(after, before))
        row->verdict = COMPARISON_SLOWER;
    else if (grows_more(before, after))
        row->verdict = COMPARISON_FASTER;
}

void compare_memory(struct comparer *comparer, const struct bench_case *before,
                    const struct bench_case *after)
{
    if (after->spec.workload != WORKLOAD_COMMAND)
        return;
    compare_peaks(comparer, before, after);
    compare_growth(comparer, before, after);
}

const char *describe_more_memory(const struct comparison *row)
{
    if (row->kind == OF_MEMORY)
        return text_format("The command's peak memory went from %s to %s.", show_bytes(row->before),
                           show_bytes(row->after));
    return text_format("The command's memory grows to the end, by %s in a run. %s",
                       show_bytes(row->after),
                       row->before > 0 ? text_format("It grew by %s.", show_bytes(row->before))
                                       : "It did not grow before.");
}
