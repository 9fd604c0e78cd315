/* The leak check's worker: runs one cycle again and again, for as long as the job says. */
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/library.h"
#include "base/text.h"
#include "bench/engines/python.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/leak/cycles.h"
#include "bench/worker/leak/history.h"
#include "bench/worker/stacks/record.h"
#include "bench/worker/worker.h"
#include "probes/counters/process.h"
#include "probes/opencl/trace.h"
#include "reports/analysis/leaks.h"

#include <math.h>

/* A loop that stays flat ends after FAIR_CYCLES, or after a small part of its usual time. */
enum { FAIR_CYCLES = 256, MOST_CYCLES = 8192 };

/* Of a loop's cycles or time. The rest is sampled after trimming. */
static const double UNTRIMMED_SHARE = 2.0 / 3;

struct looper {
    enum loop_id id;
    struct loop_state state;
    struct history *history;
    bool has_room;
    double started_at, last_cycle_s;
};

/* It does nothing in a worker that is not the user's Python. */
static bool tell_python(const char *function, struct error *error)
{
    return !python_is_attached() || python_do(function, json_array(), error);
}

/* The strings that a cycle makes must not look like a leak. */
static bool run_cycle(struct looper *looper, struct error *error)
{
    struct text_scope scope = text_scope_open();
    worker_announce_step(loop_name(looper->id));
    bool ok = loop_steps_of(looper->state.job)->cycle(&looper->state, error) &&
              tell_python("worker.collect_garbage", error);
    text_scope_close(scope);
    return ok;
}

/* Stops before a cycle that would end after the deadline. */
static bool run_until(struct looper *looper, double cycles, double deadline, struct error *error)
{
    double now = clock_seconds();
    while (looper->has_room && (double)history_cycles(looper->history) < cycles &&
           (now + looper->last_cycle_s < deadline || history_cycles(looper->history) == 0)) {

        if (!run_cycle(looper, error))
            return false;
        looper->has_room = history_add_cycle(looper->history);
        looper->last_cycle_s = clock_seconds() - now;
        now += looper->last_cycle_s;
    }
    return true;
}

static bool run_as_told(struct looper *looper, double cycles, double seconds, struct error *error)
{
    double start = looper->started_at;
    bool ok = run_until(looper, UNTRIMMED_SHARE * cycles, start + UNTRIMMED_SHARE * seconds, error);
    history_start_trimming(looper->history);
    return ok && run_until(looper, cycles, start + seconds, error);
}

/* Whatever still grows gets twice the cycles, again and again, to level off in. */
static bool run_while_growing(struct looper *looper, double most, double deadline,
                              struct error *error)
{
    for (size_t before = 0; before < history_cycles(looper->history);) {
        before = history_cycles(looper->history);
        if (!history_is_settled(looper->history) &&
            !run_until(looper, fmin(2 * (double)before, most), deadline, error))
            return false;
    }
    return true;
}

static void find_allocator(void *found, const char *path, const char *build_id)
{
    static const char *const allocators[] = {"tbbmalloc", "jemalloc", "tcmalloc", "mimalloc"};
    (void)build_id;
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        if (text_has(path_name(path), allocators[i]))
            *(const char **)found = allocators[i];
}

/* NULL if there is none. It leaves nothing on the heap. */
static const char *loaded_allocator(void)
{
    const char *name = NULL;
    struct text_scope scope = text_scope_open();
    library_visit_loaded(find_allocator, &name);
    text_scope_close(scope);
    return name;
}

static bool model_is_off_the_heap(const struct loop_state *state)
{
    enum { LEAST_MODEL_BYTES = 256 };
    return state->heap_with_model - process_heap_bytes() < LEAST_MODEL_BYTES;
}

/* Why the heap's counters do not see all, or NULL. */
static const char *describe_private_allocator(const struct loop_state *state)
{
    const char *allocator = loaded_allocator();
    if (allocator)
        return text_format("it has loaded %s", allocator);
    return model_is_off_the_heap(state) ? "a trained model takes nothing from the heap" : NULL;
}

static bool run_as_needed(struct looper *looper, const struct job *job, struct error *error)
{
    bool is_main = looper->id == LOOP_TRAINING;
    double start = looper->started_at;
    double spare = job->spawned_at + job->loop.usual_s - start;
    double deadline = start + UNTRIMMED_SHARE * spare;
    double last_moment = job->spawned_at + job->loop.longest_s;
    bool ok = run_until(looper, UNTRIMMED_SHARE * LEAST_CYCLES,
                        start + UNTRIMMED_SHARE * (last_moment - start), error) &&
              run_until(looper, FAIR_CYCLES, start + spare / (is_main ? 4 : 8), error);
    /* Pages are coarse, so where they are all there is to see, every cycle counts. */
    if (is_main && (loaded_allocator() || model_is_off_the_heap(&looper->state)))
        ok = ok && run_until(looper, UNTRIMMED_SHARE * MOST_CYCLES, deadline, error);
    ok = ok && run_while_growing(looper, UNTRIMMED_SHARE * MOST_CYCLES, deadline, error);
    double cycles = fmin((double)history_cycles(looper->history) / UNTRIMMED_SHARE, MOST_CYCLES);
    history_start_trimming(looper->history);
    return ok && run_until(looper, LEAST_CYCLES, last_moment, error) &&
           run_until(looper, cycles, start + spare, error) &&
           run_while_growing(looper, MOST_CYCLES, start + spare, error);
}

static bool run_cycles(struct looper *looper, const struct job *job, struct error *error)
{
    looper->started_at = clock_seconds();
    trace_cycle();
    if (job->loop.cycles)
        return run_as_told(looper, (double)job->loop.cycles, INFINITY, error);
    if (job->loop.duration_s > 0)
        return run_as_told(looper, INFINITY, job->loop.duration_s, error);
    return run_as_needed(looper, job, error);
}

static bool record_loop(const struct looper *looper, struct loop *loop, struct error *error)
{
    loop->private_allocator = describe_private_allocator(&looper->state);
    loop->startup_s = looper->started_at - looper->state.job->spawned_at;
    history_record(looper->history, loop, error);
    loop_conclude(loop);
    return error->kind == ERROR_NONE;
}

/* The scan on the way is the baseline, so nothing from start-up is among the changes. The cycles
 * before it let a cache replace its blocks with ones that have this function in their stacks. */
static bool log_stacks(struct looper *looper, struct error *error)
{
    for (unsigned i = 0; i < LEAST_CYCLES + STACK_CYCLES; i++) {
        if (i == LEAST_CYCLES)
            process_valgrind_bytes();

        if (!run_cycle(looper, error))
            return false;
    }
    process_print_changed_stacks();
    return true;
}

static bool begin(struct looper *looper, const struct job *job, struct error *error)
{
    if (loop_runs_only_a_driver(looper->id, &job->spec) && !ledger_wrap_own_calls(error))
        return false;
    if (loop_steps_of(job)->begin(&looper->state, error) &&
        tell_python("worker.freeze_objects", error))
        looper->history = history_open(job, error);
    return looper->history != NULL;
}

static bool run_recorded_cycle(void *looper, struct error *error)
{
    return run_cycle(looper, error);
}

bool run_loop_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct looper looper = {
        .id = job->loop.id, .state = {.job = job, .heap_with_model = NAN}, .has_room = true};
    struct cycle_call cycle = {.run = run_recorded_cycle, .context = &looper};
    bool ok = begin(&looper, job, error);
    if (job->recording.most_cycles)
        ok = ok && record_stacks(job, cycle, reply, error);
    else
        ok = ok && run_cycles(&looper, job, error) &&
             (!process_is_under_valgrind() || log_stacks(&looper, error)) &&
             record_loop(&looper, &reply->loop, error);
    trace_end();
    loop_state_close(&looper.state);
    history_close(looper.history);
    return ok;
}
