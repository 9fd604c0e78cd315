/* The leak check's worker: runs one routine again and again, for as long as the job says. */
#include "base/os/clock.h"
#include "base/text.h"
#include "bench/leak/history.h"
#include "bench/leak/routine.h"
#include "bench/leak/stacks.h"
#include "probes/counters/process.h"
#include "probes/opencl/trace.h"
#include "reports/analysis/leaks.h"
#include "reports/result/schema.h"

#include <link.h>
#include <math.h>
#include <string.h>

/* A loop that stays flat ends after FAIR_CYCLES, or after a small part of its patience. */
enum { FAIR_CYCLES = 256, MOST_CYCLES = 8192 };

/* Of a loop's cycles or time. The rest is sampled after trimming. */
static const double UNTRIMMED_SHARE = 2.0 / 3;

struct looper {
    const struct routine *routine;
    struct rig rig;
    struct history *history;
    bool has_room;
    double started_at, last_cycle_s;
};

/* The strings that a cycle makes must not look like a leak. */
static bool run_cycle(struct looper *looper, struct error *error)
{
    struct text_scope scope = text_scope_open();
    bool ok = looper->routine->cycle(&looper->rig, error);
    text_scope_close(scope);
    return ok;
}

/* Stops before a cycle that would end after the deadline. */
static bool run_until(struct looper *looper, double cycles, double deadline, struct error *error)
{
    double now = clock_seconds();
    while (looper->has_room && (double)history_cycles(looper->history) < cycles &&
           (now + looper->last_cycle_s < deadline || history_cycles(looper->history) == 0)) {
        worker_announce(looper->routine->name);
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

static int find_allocator(struct dl_phdr_info *object, size_t size, void *reason)
{
    static const char *const reasons[] = {"it has loaded tbbmalloc", "it has loaded jemalloc",
                                          "it has loaded tcmalloc", "it has loaded mimalloc"};
    (void)size;
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (strstr(basename(object->dlpi_name), strrchr(reasons[i], ' ') + 1))
            *(const char **)reason = reasons[i];
    return 0;
}

/* Why the heap's counters do not see all, or NULL. Allocates nothing. */
static const char *private_allocator_of(const struct rig *rig)
{
    enum { LEAST_MODEL_BYTES = 256 };
    bool is_unseen = rig->heap_with_model - process_heap_bytes() < LEAST_MODEL_BYTES;
    const char *reason = is_unseen ? "a trained model takes nothing from the heap" : NULL;
    dl_iterate_phdr(find_allocator, &reason);
    return reason;
}

static bool run_as_needed(struct looper *looper, const struct job *job, struct error *error)
{
    bool is_main = looper->routine == routines;
    double start = looper->started_at;
    double spare = job->spawned_at + job->patience_s - start;
    double deadline = start + UNTRIMMED_SHARE * spare;
    double last_moment = job->spawned_at + job->grace_s;
    bool ok = run_until(looper, UNTRIMMED_SHARE * LEAST_CYCLES,
                        start + UNTRIMMED_SHARE * (last_moment - start), error) &&
              run_until(looper, FAIR_CYCLES, start + spare / (is_main ? 4 : 8), error);
    /* Pages are coarse, so where they are all there is to see, every cycle counts. */
    if (is_main && private_allocator_of(&looper->rig))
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
    if (job->cycles)
        return run_as_told(looper, (double)job->cycles, INFINITY, error);
    if (job->duration_s > 0)
        return run_as_told(looper, INFINITY, job->duration_s, error);
    return run_as_needed(looper, job, error);
}

static bool record_loop(const struct looper *looper, struct result *reply, struct error *error)
{
    const char *allocator = private_allocator_of(&looper->rig);
    struct leak *leak = record_add(&leak_record, &reply->leaks, error);
    struct loop *loop = leak ? record_add(&loop_record, &leak->loops, error) : NULL;
    if (!loop)
        return false;
    loop->startup_s = looper->started_at - looper->rig.job->spawned_at;
    loop->private_allocator = allocator;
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
        worker_announce(looper->routine->name);
        if (!run_cycle(looper, error))
            return false;
    }
    process_print_changed_stacks();
    return true;
}

bool run_leak_job(const struct job *job, struct result *reply, struct error *error)
{
    struct looper looper = {.routine = routine_find(job->subject, error),
                            .rig = {.job = job, .heap_with_model = NAN},
                            .has_room = true};
    bool ok = looper.routine &&
              (!ledger_takes_own_calls(&job->spec, looper.routine->kind) ||
               ledger_wrap_own_calls(error)) &&
              looper.routine->begin(&looper.rig, error) &&
              (looper.history = history_open(job, error)) && run_cycles(&looper, job, error) &&
              (!process_is_under_valgrind() || log_stacks(&looper, error)) &&
              record_loop(&looper, reply, error);
    trace_end();
    rig_close(&looper.rig);
    history_close(looper.history);
    return ok;
}
