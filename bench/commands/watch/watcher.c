#include "bench/commands/watch/watcher.h"

#include "base/intern.h"

#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/escape.h"
#include "base/os/self.h"
#include "base/text.h"

#include "bench/commands/watch/meter.h"
#include "bench/commands/watch/records.h"
#include "probes/counters/tree.h"
#include "probes/counters/usage.h"

#include "reports/analysis/moments.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_MOMENTS = 512, MOMENTS_PER_SAVE = 16 };

static const double FIRST_INTERVAL_S = 0.1;

struct watch_run {
    struct suite *suite;
    struct meter meter;
    struct records records;
    int output;  /* a file in memory that takes the command's output, or NO_DESCRIPTOR */
    int command; /* its id, and 0 once it has ended */
    struct process_status ending;
    bool was_told_to_stop, counts;
    double started_at, last_at, last_cpu_s;
    /* Of the command, and of the orphans that came to us; less what those of earlier runs had used.
     */
    struct usage reaped;
    double peak_bytes;
};

/* It shares our process group, and our terminal unless its output is hidden. */
static bool start_command(const struct watcher *watcher, struct watch_run *run, struct error *error)
{
    const struct request *request = run->suite->request;
    int input = NO_DESCRIPTOR;
    int output = request->json ? STANDARD_ERROR : NO_DESCRIPTOR;
    if (watcher->hides_output) {
        input = descriptor_open_memory("no input", "", 0, error);
        run->output = descriptor_open_memory("a command's output", "", 0, error);
        output = run->output;
    }
    struct process_plan plan = {
        .arguments = request->command,
        .environment = &watcher->environment,
        .descriptors =
            {[STANDARD_INPUT] = input, [STANDARD_OUTPUT] = output, [STANDARD_ERROR] = run->output},
        .descriptor_count = STANDARD_ERROR + 1};
    struct error cause = {0};
    run->started_at = clock_seconds();
    run->last_at = run->started_at;
    if (error->kind == ERROR_NONE)
        run->command = process_start(&plan, &cause);
    descriptor_close(&input);
    return run->command || FAIL(error, ERROR_USAGE, "%s", cause.message);
}

/* Waits up to so many seconds for the first child that ends. */
static void collect_ended(struct watch_run *run, double seconds)
{
    struct process_status status;
    for (int id = process_wait_for_any(seconds, &status); id;
         id = process_wait_for_any(0, &status)) {
        if (id == run->meter.worker.id) {
            run->meter.worker.id = 0;
            meter_stop(&run->meter);
            continue;
        }
        run->reaped.user_s += status.user_s;
        run->reaped.system_s += status.system_s;
        run->peak_bytes = fmax(run->peak_bytes, status.peak_bytes);
        if (id == run->command) {
            run->ending = status;
            run->command = 0;
        }
    }
}

/* A pool's workers often outlive the command that started them. */
static void count_the_living(struct watch_run *run, double sign, struct error *error)
{
    struct tree_reading tree = tree_read(run->meter.worker.id, NULL, error);
    run->reaped.user_s += sign * tree.user_s;
    run->reaped.system_s += sign * tree.system_s;
}

static void pass_on_stop(struct watch_run *run)
{
    if (!self_is_asked_to_stop() || run->was_told_to_stop)
        return;
    self_pass_on_stop_request(run->command);
    run->was_told_to_stop = true;
}

static void halve_moments(struct watch *watch)
{
    struct moment *moments = watch->moments.items;
    watch->moments.count /= 2;
    watch->interval_s *= 2;
    for (size_t i = 0; i < watch->moments.count; i++) {
        struct moment first = moments[2 * i];
        moments[i] = moments[2 * i + 1];
        moments[i].is_importing |= first.is_importing;
        moments[i].cpus_used = (first.cpus_used + moments[i].cpus_used) / 2;
        moments[i].gpu_busy_share = (first.gpu_busy_share + moments[i].gpu_busy_share) / 2;
    }
}

/* One large module may take several moments, and only its start is noticed. */
static void bridge_imports(struct watch *watch)
{
    const double longest_cpu_s = 0.5;
    const double longest_s = 2;
    struct moment *newest = &watch->moments.items[watch->moments.count - 1];
    struct moment *first = newest;
    double cpu_s = 0;
    for (; first > watch->moments.items && !first[-1].is_importing; first--) {
        cpu_s += first[-1].cpus_used * watch->interval_s;
        if (cpu_s > longest_cpu_s || newest->at_s - first[-1].at_s > longest_s ||
            first[-1].calling_processes > 0)
            return;
    }
    for (; first < newest; first++)
        first->is_importing = true;
}

static void add_moment(struct watch_run *run, struct error *error)
{
    struct text_scope scope = text_scope_open();
    struct watch *watch = &run->suite->result.watch;
    bool in_turn = watch->moments.count < MOMENTS_PER_SAVE || watch->moments.count % 4 == 0;
    struct tree_reading tree =
        tree_read(run->meter.worker.id, in_turn ? &watch->drivers : NULL, error);
    meter_update(&run->meter);
    double now = clock_seconds();
    double cpu_s = fmax(tree.user_s + tree.system_s + run->reaped.user_s + run->reaped.system_s,
                        run->last_cpu_s);
    struct moment moment = {.at_s = now - run->started_at,
                            .cpus_used = (cpu_s - run->last_cpu_s) / (now - run->last_at),
                            .processes = tree.processes,
                            .threads = tree.threads,
                            .runnable_threads = tree.runnable_threads,
                            .resident_bytes = tree.resident_bytes,
                            .gpu_busy_share = run->meter.reading.busy_share,
                            .gpu_memory_bytes = run->meter.reading.added_bytes};
    records_sample(&run->records, &moment, error);
    /* A process that is on its way out has no memory left to see. */
    struct moment *added = tree.resident_bytes > 0 ? LIST_ADD(&watch->moments, error) : NULL;
    if (added)
        *added = moment;
    if (added && moment.is_importing)
        bridge_imports(watch);
    run->peak_bytes = fmax(run->peak_bytes, tree.resident_bytes);
    run->last_at = now;
    run->last_cpu_s = cpu_s;
    if (watch->moments.count == MAX_MOMENTS)
        halve_moments(watch);
    if (watch->moments.count % MOMENTS_PER_SAVE == 0) {
        records_report(&run->records, moment.at_s, &run->suite->result, error);
        suite_save_partial(run->suite, error);
    }
    text_scope_close(scope);
}

/* The command is never cut short by trouble of ours, so an error waits until it has ended. */
static void sample_until_end(struct watch_run *run, struct error *error)
{
    while (run->command) {
        pass_on_stop(run);
        double wait_s = run->last_at + run->suite->result.watch.interval_s - clock_seconds();
        collect_ended(run, wait_s);
        if (run->command && wait_s <= 0)
            add_moment(run, error);
    }
}

static const char *end_of_output(int output, struct error *error)
{
    enum { MOST_BYTES = 2000 };
    struct buffer all = {0};
    if (output != NO_DESCRIPTOR)
        descriptor_contents(output, &all, error);
    size_t first = all.length - MIN_OF(all.length, MOST_BYTES);
    const char *end = all.length ? intern(all.bytes + first) : NULL;
    buffer_free(&all);
    return end;
}

static struct status status_of(const struct watch_run *run, struct error *error)
{
    if (process_succeeded(run->ending))
        return (struct status){0};
    return (struct status){.outcome = run->ending.ending == PROCESS_EXITED ? OUTCOME_ERROR
                                                                           : OUTCOME_CRASHED,
                           .reason = intern(process_describe(run->ending)),
                           .log = end_of_output(run->output, error)};
}

static void add_sample(struct watcher *watcher, struct watch_run *run, struct usage before,
                       struct error *error)
{
    struct result *result = &watcher->suite->result;
    struct bench_case *item = result->cases.items;
    struct usage after = usage_read(watcher->usage);
    count_the_living(run, 1, error);
    after.user_s = before.user_s + run->reaped.user_s;
    after.system_s = before.system_s + run->reaped.system_s;
    struct sample *sample = record_add(&sample_record, &item->samples, error);
    if (!sample)
        return;
    usage_record(before, after, sample);
    sample->prepare_s = 0;
    sample->boost_s = after.wall_s - run->started_at;
    sample->peak_memory_bytes = run->peak_bytes;
    sample->growth_bytes = MOMENT_GROWTH(&result->watch, resident_bytes).bytes;
    records_report(&run->records, sample->boost_s, result, error);
    python_facts_give(&run->records.python, &result->environment, error);
    if (!self_is_asked_to_stop())
        item->status = status_of(run, error);
}

/* Gives what the run before has left, which the caller then owns. */
static struct watch start_afresh(struct watch *watch)
{
    struct watch earlier = *watch;
    *watch = (struct watch){.command = earlier.command,
                            .interval_s = FIRST_INTERVAL_S,
                            .drivers = earlier.drivers,
                            .library_s = NAN,
                            .outside_s = NAN,
                            .python_unknown = earlier.python_unknown};
    return earlier;
}

static void free_watch(struct watch watch)
{
    free(watch.moments.items);
    free(watch.fits.items);
    free(watch.preparations.items);
}

/* A run that was cut short counts only if there is no whole one. */
static void sample_run(struct watcher *watcher, struct watch_run *run, struct error *error)
{
    struct result *result = &watcher->suite->result;
    count_the_living(run, -1, error);
    struct usage before = usage_read(watcher->usage);
    if (!start_command(watcher, run, error))
        return;
    sample_until_end(run, error);
    run->counts = !self_is_asked_to_stop() || result->cases.items[0].samples.count == 0;
    if (run->counts)
        add_sample(watcher, run, before, error);
}

bool watcher_run(struct watcher *watcher, struct error *error)
{
    struct suite *suite = watcher->suite;
    struct watch *watch = &suite->result.watch;
    struct text_scope scope = text_scope_open();
    if (suite->result.cases.items[0].samples.count == 0)
        records_prepare(suite, &watcher->environment, error);
    struct watch earlier = start_afresh(watch);
    struct watch_run run = {.suite = suite, .output = NO_DESCRIPTOR};
    bool has_meter = meter_start(suite, &run.meter, error);
    watch->gpu_unknown = intern(watch->gpu_unknown);
    run.records = records_open(suite, &watcher->environment, error);
    if (has_meter)
        sample_run(watcher, &run, error);
    free_watch(run.counts ? earlier : *watch);
    if (!run.counts)
        *watch = earlier;
    records_close(&run.records);
    descriptor_close(&run.output);
    meter_stop(&run.meter);
    text_scope_close(scope);
    return suite_checkpoint(suite, error) &&
           (!self_is_asked_to_stop() || FAIL(error, ERROR_UNAVAILABLE, "stopped by a signal"));
}

bool watcher_open(struct watcher *watcher, struct suite *suite, struct error *error)
{
    struct result *result = &suite->result;
    *watcher = (struct watcher){.suite = suite, .usage = usage_meter_open("", error)};
    struct buffer line = {0};
    for (const char *const *word = suite->request->command; *word; word++)
        buffer_join(&line, " ", text_for_shell(*word));
    result->watch.command = intern(buffer_finish(&line));
    struct bench_case *item = record_add(&case_record, &result->cases, error);
    if (!item || !environment_inherit(&watcher->environment, error))
        return false;
    item->spec = (struct case_spec){.workload = WORKLOAD_COMMAND,
                                    .engine = "command",
                                    .device = CPU_DEVICE,
                                    .command_line = result->watch.command};
    item->id = intern(case_id(&item->spec));
    item->status = status_pending();
    process_adopt_orphans(); /* so that a process whose parent has gone is still seen */
    return suite_checkpoint(suite, error);
}

void watcher_close(struct watcher *watcher)
{
    usage_meter_close(watcher->usage);
    environment_free(&watcher->environment);
    *watcher = (struct watcher){0};
}
