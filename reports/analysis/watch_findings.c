/* What can be said of a command from outside. Little of it is proof, so only its failure is a
 * fault. */
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/findings.h"
#include "reports/analysis/growth.h"
#include "reports/analysis/moments.h"

enum { LEAST_MOMENTS = 10 };

typedef struct finding watch_rule(const struct result *result, const struct bench_case *item);

static struct finding too_many_threads(const struct result *result, const struct bench_case *item)
{
    (void)item;
    double runnable = MOMENT_SPREAD(&result->watch, runnable_threads).median;
    double usable = fact_number(&result->environment, "cpu.usable");
    if (result->watch.moments.count < LEAST_MOMENTS || !(runnable > 1.5 * usable + 0.5))
        return (struct finding){0};
    return finding_make(
        FINDING_TOO_MANY_THREADS,
        text_format("For most of its time, the command had %s wanting to run on %s.",
                    show_plural(runnable, "thread"), show_plural(usable, "usable CPU")),
        text_format("Try OMP_NUM_THREADS=%s, or fewer processes.", show_number(usable)));
}

static struct finding throttled(const struct result *result, const struct bench_case *item)
{
    double share = SAMPLE_MEDIAN(item, throttled_share);
    if (!(share >= 0.1))
        return (struct finding){0};
    return finding_make(
        FINDING_CPU_QUOTA,
        text_format("The cgroup's quota of %s CPUs throttled the command in %s of its periods.",
                    show_number(fact_number(&result->environment, "cpu.quota")), show_share(share)),
        "Use no more threads than the quota has CPUs, or raise the container's CPU limit.");
}

static struct finding crowded(const struct result *result, const struct bench_case *item)
{
    double load = SAMPLE_MEDIAN(item, other_load_cpus);
    double wanted = MOMENT_SPREAD(&result->watch, runnable_threads).median;
    if (!(load >= 0.5 &&
          load + wanted >= fact_number(&result->environment, "cpu.allowed_threads") + 0.5))
        return (struct finding){0};
    return finding_make(
        FINDING_NOISY,
        text_format("Other programs or the hypervisor took %.1f CPUs while the command ran.", load),
        "The machine was busy. Run again when it is idle.");
}

static struct finding idle_gpu(const struct result *result, const struct bench_case *item)
{
    const double least_s = 3; /* a GPU averages its busy share over up to a second */
    double seconds = 0;
    double busy = moments_gpu_busy_share(&result->watch, &seconds);
    (void)item;
    if (!(busy < 0.5 && seconds >= least_s))
        return (struct finding){0};
    return finding_make(
        FINDING_GPU_IDLE,
        text_format("The command held GPU memory for %s. The GPU was only %s busy then, and %.1f "
                    "CPUs were busy. That time may include reading data.",
                    show_seconds(seconds), show_share(busy),
                    MOMENT_SPREAD(&result->watch, cpus_used).median),
        "Run `treeprobe bench --device cpu,gpu` with your --engine and --data, to see which wins.");
}

static struct finding growth_in(const struct watch *watch, size_t member_offset, const char *what)
{
    enum { MOST_SAMPLES = 1024 };
    double samples[MOST_SAMPLES];
    size_t count = MIN_OF(watch->moments.count, MOST_SAMPLES);
    for (size_t i = 0; i < count; i++)
        samples[i] = moment_member(&watch->moments.items[i], member_offset);
    double rate = growth_to_the_end((struct series){.samples = samples,
                                                    .count = count,
                                                    .cycles_per_sample = watch->interval_s,
                                                    .resolution = 1 << 20});
    if (rate == 0)
        return (struct finding){0};
    return finding_make(
        FINDING_MEMORY_GROWTH,
        text_format("The command's %s grew to the end, by %s a second. From outside, a leak looks "
                    "the same as a growing model or kept results.",
                    what, show_bytes(rate)),
        "Run `treeprobe leak` with your --engine and --device, to see whether the library leaks.");
}

static struct finding host_growth(const struct result *result, const struct bench_case *item)
{
    (void)item;
    return growth_in(&result->watch, offsetof(struct moment, resident_bytes), "resident memory");
}

static struct finding gpu_growth(const struct result *result, const struct bench_case *item)
{
    (void)item;
    return growth_in(&result->watch, offsetof(struct moment, gpu_memory_bytes), "GPU memory");
}

static const char *last_line(const char *text)
{
    const char *last = NULL;
    for (const char *rest = text; rest;)
        last = text_or(text_split(&rest, '\n'), last);
    return last;
}

/* There is a log only if the user did not see the output. */
static struct finding failure(const struct result *result, const struct bench_case *item)
{
    (void)result;
    if (!status_failed(&item->status))
        return (struct finding){0};
    const char *line = last_line(item->status.log);
    return finding_make(FINDING_COMMAND_FAILED,
                        text_format("The command failed: %s.%s", item->status.reason,
                                    line ? text_format(" Its last line was: %s", line) : ""),
                        "Run the command by itself, and mend what makes it fail.");
}

static const char *describe_view(const struct watch *watch)
{
    return text_format(
        "This view from outside is coarse. Total time and CPU use are exact, but the rest is "
        "sampled every %s (%s), and misses what is briefer. It cannot tell loading from training, "
        "counts shared pages once for each process, and reads the GPUs whole, other programs "
        "included.",
        show_seconds(watch->interval_s), show_plural((double)watch->moments.count, "sample"));
}

void find_watch_problems(struct result *result, struct error *error)
{
    static watch_rule *const rules[] = {too_many_threads, throttled,  crowded, idle_gpu,
                                        host_growth,      gpu_growth, failure};
    const struct bench_case *item = result->cases.items;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        finding_add(&result->findings, rules[i](result, item), error);

    result_explain(result, TOPIC_VIEW, describe_view(&result->watch), error);
}
