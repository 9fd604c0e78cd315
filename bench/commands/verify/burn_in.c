#include "bench/commands/verify/burn_in.h"

#include "base/os/clock.h"
#include "base/os/self.h"
#include "base/units.h"
#include "bench/commands/verify/burn_in_plan.h"
#include "reports/analysis/burn_in.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

static const double TICK_S = 0.1, SAVING_S = 2;

/* A wait that overruns by this much means that we did not run, as after Ctrl-Z. */
static const double LONGEST_OVERRUN_S = 1;

/* One device's worker. */
struct runner {
    struct child child;
    struct burn_in *burn_in;
    double last_heard;
};

struct burning {
    struct suite *suite;
    struct child_setup setup;
    struct runner *runners;
    size_t count;
    size_t earlier_findings; /* from before the burn-in */
    double kills_before;
    double saved_at, saved_wrong;
};

/* A report has the worker's totals, and what is new in its lists. */
static void take_report(void *context, const struct burn_in *report)
{
    struct burn_in *burn_in = context;
    struct error no_room = {0};
    burn_in->trained_s = report->trained_s;
    burn_in->trainings = report->trainings;
    burn_in->wrong_trainings = report->wrong_trainings;
    burn_in->memory_bytes = report->memory_bytes;
    burn_in->budget_bytes = report->budget_bytes;
    burn_in->memory_refusal = report->memory_refusal;
    burn_in->max_clock_mhz = report->max_clock_mhz;
    LIST_EACH (moment, &report->moments)
        burn_in_add_moment(burn_in, moment, &no_room);
    LIST_EACH (wrong, &report->wrong) {
        bool is_listed = burn_in->wrong.count < MOST_LISTED_WRONG;
        struct wrong_training *added = is_listed ? LIST_ADD(&burn_in->wrong, &no_room) : NULL;
        if (added)
            *added = *wrong;
    }
}

static bool start_runner(struct burning *burning, size_t index, struct memory_room room,
                         struct error *error)
{
    struct suite *suite = burning->suite;
    struct job job = burn_in_job_for(suite, &suite->backends.items[index], room);
    struct runner *runner = &burning->runners[index];
    struct burn_in *burn_in = &suite->result.burn_ins.items[index];
    burn_in->spec = job.spec;
    burn_in->expected_hash = job.burn_in.expected_hash;
    burn_in->asked_s = job.burn_in.duration_s;
    burn_in->trained_s = 0;
    burn_in->trainings = 0;
    burn_in->wrong_trainings = 0;
    *runner = (struct runner){.burn_in = burn_in, .last_heard = clock_seconds()};
    if (!child_start(&runner->child, &job, &burning->setup, error))
        return false;
    runner->child.inbox.burn_in_listener =
        (struct burn_in_listener){.call = take_report, .context = burn_in};
    return true;
}

/* The list is complete before any runner points into it. */
static bool start_runners(struct burning *burning, struct error *error)
{
    for (size_t i = 0; i < burning->count; i++)
        if (!record_add(&burn_in_record, &burning->suite->result.burn_ins, error))
            return false;
    struct memory_room room = memory_room("");
    for (size_t i = 0; i < burning->count; i++)
        if (!start_runner(burning, i, room, error))
            return false;
    return true;
}

/* Says whether its worker still runs. */
static bool look_after(struct burning *burning, struct runner *runner, bool were_paused,
                       struct error *error)
{
    struct child *child = &runner->child;
    if (!child->id)
        return false;
    bool has_ended = process_has_ended(child->id);
    if (child_listen(child, 0) || were_paused || process_was_resumed(child->id))
        runner->last_heard = clock_seconds();
    bool timed_out = !has_ended && clock_seconds() - runner->last_heard > burning->setup.timeout_s;
    if (!has_ended && !timed_out)
        return true;
    struct job_result done;
    supervise_end(child, &burning->setup, (struct wait_outcome){.timed_out = timed_out},
                  burning->kills_before, &done, error);
    runner->burn_in->status = done.status;
    job_result_free(&done);
    return false;
}

static void judge(const struct burning *burning, struct error *error)
{
    struct result *result = &burning->suite->result;
    result->findings.count = burning->earlier_findings;
    judge_burn_ins(result, error);
}

/* A machine that computes wrongly may freeze next, so the first sign of that is saved at once. */
static void show_and_save(struct burning *burning, struct error *error)
{
    struct suite *suite = burning->suite;
    struct burn_totals totals = burn_in_totals(&suite->result);
    progress_news(&suite->progress,
                  text_format("%s of %s: %s, %s wrong", show_span(totals.trained_s),
                              show_span(totals.asked_s), show_plural(totals.trainings, "training"),
                              show_number(totals.wrong_trainings)));
    progress_advance(&suite->progress, totals.trained_s / totals.asked_s);
    progress_tick(&suite->progress);
    bool is_urgent = totals.wrong_trainings > 0 && burning->saved_wrong == 0;
    if (!is_urgent && clock_seconds() - burning->saved_at < SAVING_S)
        return;
    judge(burning, error);
    if (is_urgent)
        suite_save_partial(suite, error);
    else
        suite_checkpoint(suite, error);
    burning->saved_at = clock_seconds();
    burning->saved_wrong = totals.wrong_trainings;
}

static void wait_for_runners(struct burning *burning, struct error *error)
{
    double last_look = clock_seconds();
    for (bool some_run = true; some_run && error->kind == ERROR_NONE && !self_is_asked_to_stop();) {
        clock_pause(TICK_S);
        struct text_scope scope = text_scope_open();
        bool were_paused = clock_seconds() - last_look > LONGEST_OVERRUN_S;
        some_run = false;
        for (size_t i = 0; i < burning->count; i++)
            some_run |= look_after(burning, &burning->runners[i], were_paused, error);
        show_and_save(burning, error);
        last_look = clock_seconds();
        text_scope_close(scope);
    }
}

static void stop_runners(struct burning *burning)
{
    for (size_t i = 0; burning->runners && i < burning->count; i++) {
        struct child *child = &burning->runners[i].child;
        if (!child->id)
            continue;
        child_listen(child, 0);
        child_end(child);
        inbox_free(&child->inbox);
    }
    free(burning->runners);
}

/* As under WSL2. Our own trainer has no kernels for CUDA. */
static void report_cuda_alone(struct suite *suite, struct error *error)
{
    bool wants_cuda = false;
    LIST_EACH (id, &suite->devices)
        wants_cuda |= text_equal(*id, CUDA_DEVICE);
    LIST_EACH (backend, &suite->backends)
        wants_cuda &= !text_starts_with(backend->device, "nvidia-");
    if (!wants_cuda)
        return;
    suite->result.unanswered = true;
    finding_add(&suite->result.findings,
                finding_make(FINDING_SKIPPED,
                             "The CUDA device was left out, because a burn-in needs OpenCL.",
                             "Run `treeprobe probe` to see whether OpenCL lists that GPU."),
                error);
}

bool stage_burn_in(struct suite *suite, struct error *error)
{
    report_cuda_alone(suite, error);
    struct burning burning = {.suite = suite,
                              .setup = site_setup(&suite->site),
                              .count = suite->backends.count,
                              .earlier_findings = suite->result.findings.count,
                              .kills_before = memory_kill_count("")};
    if (burning.count == 0)
        return suite_checkpoint(suite, error);
    burning.runners = allocate(burning.count, sizeof *burning.runners, error);
    progress_begin(&suite->progress, "burn-in", 1, 1);
    progress_step(&suite->progress, "starting", 1);
    if (burning.runners && start_runners(&burning, error))
        wait_for_runners(&burning, error);
    stop_runners(&burning);
    progress_end(&suite->progress);
    judge(&burning, error);
    if (self_is_asked_to_stop())
        error_set(error, ERROR_UNAVAILABLE, "stopped by a signal");
    return suite_checkpoint(suite, error);
}
