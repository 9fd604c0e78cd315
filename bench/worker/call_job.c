/* One timed sample of the user's own function: its first call, and the mean of the later ones. */
#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/self.h"
#include "bench/protocol/answer_variables.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/common/user_function.h"
#include "bench/worker/worker.h"
#include "probes/counters/process.h"
#include "probes/counters/threads.h"
#include "probes/counters/tree.h"
#include "probes/counters/usage.h"

#include <math.h>
#include <stdlib.h>

/* Quick calls are timed in batches this long, so that our way into Python counts for under 1%. */
static const double SHORTEST_BATCH_S = 0.01;

/* Some calls in a row, with all that they have used. */
struct stretch {
    struct usage_meter *meter;
    struct usage before;
    thread_times threads;
    size_t batch_calls, full_batches;
    double batch_s, fastest_call_s;
    double calls, seconds;
    double untimed_s, timed_cpu_s; /* as in `struct batch_time` */
    double children_before_s;
    enum sampled_part part;
    bool keeps_value; /* of its one call, as an answer */
};

static struct tree_meter own_children(void)
{
    return (struct tree_meter){.root = self_id(), .leaves_out_root = true};
}

/* A pool's workers live on, and their time is the user's too. */
static struct usage usage_with_children(struct usage_meter *meter, double *children_s,
                                        struct error *error)
{
    struct tree_meter children = own_children();
    struct tree_reading living = tree_read(&children, error);
    struct usage usage = usage_read(meter);
    *children_s = living.user_s + living.system_s;
    usage.user_s += living.user_s;
    usage.system_s += living.system_s;
    return usage;
}

static bool begin_stretch(struct stretch *stretch, struct error *error)
{
    free(stretch->threads.items);
    *stretch = (struct stretch){.meter = stretch->meter,
                                .batch_s = stretch->batch_s,
                                .batch_calls = 1,
                                .fastest_call_s = INFINITY};
    stretch->before = usage_with_children(stretch->meter, &stretch->children_before_s, error);
    return threads_read(&stretch->threads, error);
}

static bool time_batch(struct stretch *stretch, size_t most_batches, struct error *error)
{
    worker_announce_long(PHASE_CALL, 2 * stretch->batch_s);
    double calls = (double)stretch->batch_calls;
    struct batch batch = {
        .calls = stretch->batch_calls, .part = stretch->part, .keeps_value = stretch->keeps_value};
    struct batch_time time;
    bool ok = user_function_time(batch, &time, error);
    stretch->batch_s = time.seconds + time.untimed_s;
    stretch->fastest_call_s = fmin(stretch->fastest_call_s, time.seconds / calls);
    stretch->calls += calls;
    stretch->seconds += time.seconds;
    stretch->untimed_s += time.untimed_s;
    stretch->timed_cpu_s += time.cpu_s;
    if (stretch->batch_s < SHORTEST_BATCH_S && most_batches > 1)
        stretch->batch_calls *= 2;
    else
        stretch->full_batches++;
    return ok;
}

/* The end does not depend on how long the last batch took, or a slow call would count for less. */
static bool call_for(struct stretch *stretch, double seconds, size_t most_batches,
                     struct error *error)
{
    double end_s = stretch->seconds + stretch->untimed_s + seconds;
    do {
        if (!time_batch(stretch, most_batches, error))
            return false;
    } while (stretch->seconds + stretch->untimed_s < end_s && stretch->full_batches < most_batches);
    return true;
}

static double peak_with_children(struct error *error)
{
    struct tree_meter tree = {.root = self_id()};
    return fmax(process_peak_resident_bytes(), tree_read_memory(&tree, error).resident_bytes);
}

/* That of a test's fixtures is left out. */
static void record_cpu_time(const struct stretch *stretch, struct sample *sample,
                            struct error *error)
{
    double children_s = 0;
    usage_record(stretch->before, usage_with_children(stretch->meter, &children_s, error), sample);
    double all_s = sample->user_s + sample->system_s;
    double timed_s = stretch->timed_cpu_s + children_s - stretch->children_before_s;
    double timed_share = timed_s < all_s && all_s > 0 ? fmax(timed_s, 0) / all_s : 1;
    sample->user_s *= timed_share;
    sample->system_s *= timed_share;
}

static void record_stretch(struct stretch *stretch, struct sample_reply *outcome,
                           struct error *error)
{
    struct sample *sample = &outcome->sample;
    struct tree_meter children = own_children();
    struct crowd crowd = {0};
    children.workers = &crowd;
    outcome->used.threads = threads_count_working(&stretch->threads, &crowd, error);
    record_cpu_time(stretch, sample, error);
    outcome->used.cpus = (sample->user_s + sample->system_s) / stretch->seconds;
    outcome->used.child_processes = tree_read(&children, error).processes;
    outcome->used.crowding = crowd_finish(&crowd);
    sample->trainings = stretch->calls;
    sample->prepare_s = 0;
    sample->boost_s = stretch->seconds / stretch->calls;
    sample->fastest_call_s = stretch->fastest_call_s;
    sample->user_s /= stretch->calls;
    sample->system_s /= stretch->calls;
    sample->peak_memory_bytes = peak_with_children(error);
}

/* What the machine does while the other side has its turn is no load on this one. */
static double wait_for_turn(struct stretch *stretch, struct turn_report report)
{
    struct usage before = usage_read(stretch->meter);
    double seconds = worker_report_turn(report);
    struct usage after = usage_read(stretch->meter);
    stretch->before.wall_s += after.wall_s - before.wall_s;
    stretch->before.busy_s += after.busy_s - before.busy_s;
    return seconds;
}

static bool take_turns(struct stretch *stretch, const struct sample_job *limits,
                       const struct sample_reply *first, struct error *error)
{
    struct turn_report report = {.calls = 1,
                                 .seconds = first->sample.boost_s,
                                 .peak_bytes = first->sample.peak_memory_bytes,
                                 .is_last = first->used.passes_only_once};
    for (double seconds = 0; (seconds = wait_for_turn(stretch, report)) > 0;) {
        struct stretch before = *stretch;
        struct text_scope scope = text_scope_open();
        bool ok = call_for(stretch, seconds, limits->most_trainings, error);
        text_scope_close(scope);
        if (!ok)
            return false;
        report = (struct turn_report){.calls = stretch->calls - before.calls,
                                      .seconds = stretch->seconds - before.seconds,
                                      .untimed_s = stretch->untimed_s - before.untimed_s};
    }
    return true;
}

/* The first call's figures stand unless later calls are made. */
static bool time_calls(struct stretch *stretch, const struct sample_job *limits,
                       struct sample_reply *outcome, struct error *error)
{
    bool is_traced = getenv(TRACE_VARIABLE) != NULL; /* so its times are of no use */
    bool has_begun = begin_stretch(stretch, error);
    stretch->part = PART_FIRST_CALL;
    stretch->keeps_value = getenv(ANSWERS_VARIABLE) != NULL;
    if (!has_begun || !time_batch(stretch, 1, error))
        return false;
    record_stretch(stretch, outcome, error);
    if (stretch->keeps_value && !user_function_record(error))
        return false;
    if (!is_traced && !user_function_stop_hints(error))
        return false;
    struct sample *sample = &outcome->sample;
    sample->build_s = sample->boost_s;
    bool goes_on = sample->build_s < LONG_CALL_S && !is_traced && limits->duration_s > 0;
    if (goes_on) {
        worker_announce_long(PHASE_CALL, 2 * stretch->batch_s);
        outcome->used.passes_only_once = user_function_why_only_once(error) != NULL;
    }
    bool ok = error->kind == ERROR_NONE && begin_stretch(stretch, error);
    if (ok && limits->takes_turns)
        ok = take_turns(stretch, limits, outcome, error);
    else if (ok && goes_on && !outcome->used.passes_only_once)
        ok = call_for(stretch, limits->duration_s, limits->most_trainings, error);
    if (ok && stretch->calls > 0)
        record_stretch(stretch, outcome, error);
    return ok && error->kind == ERROR_NONE && user_function_describe(&outcome->used, error);
}

/* The wait for the other side is no part of the start-up. */
static bool load(const struct job *job, struct sample *sample, struct error *error)
{
    double waited_s = 0;
    if (job->sample.takes_turns) {
        if (!user_function_import_libraries(&job->spec, error))
            return false;
        double imported_at = clock_seconds();
        if (worker_report_turn((struct turn_report){0}) == 0)
            return FAIL(error, ERROR_BUSY, "it was not run");
        waited_s = clock_seconds() - imported_at;
    }
    bool ok = user_function_load(&job->spec, error);
    sample->startup_s = clock_seconds() - job->spawned_at - waited_s;
    return ok;
}

bool run_call_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct sample_reply *outcome = &reply->timing;
    struct stretch stretch = {.meter = usage_meter_open("", error)};
    descriptor_keep_private(INPUT_DESCRIPTOR);
    bool ok =
        stretch.meter && user_function_start_hints(error) && load(job, &outcome->sample, error);
    ok = ok && time_calls(&stretch, &job->sample, outcome, error);
    if (ok)
        outcome->used.device = job->spec.device;
    free(stretch.threads.items);
    usage_meter_close(stretch.meter);
    return ok;
}
