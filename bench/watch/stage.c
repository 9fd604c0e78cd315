/* watch: runs the user's command as it is, and samples its processes from outside. */
#include "base/escape.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "bench/watch/meter.h"
#include "probes/counters/tree.h"
#include "probes/counters/usage.h"
#include "reports/analysis/findings.h"
#include "reports/result/schema.h"

#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_MOMENTS = 512, MOMENTS_PER_SAVE = 16 };

static const double FIRST_INTERVAL_S = 0.1;

struct vigil {
    struct suite *suite;
    struct meter meter;
    pid_t command; /* 0 once it has ended */
    int ending;
    bool was_told_to_stop;
    double started_at, last_at, last_cpu_s;
    /* Of the command, and of the orphans that came to us; less what those of earlier runs had used.
     */
    struct usage reaped;
    double peak_bytes;
};

/* It shares our terminal and process group. What treeprobe did to its own signals is undone. */
static bool start_command(struct vigil *vigil, struct error *error)
{
    const struct request *request = vigil->suite->request;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (request->json)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    vigil->started_at = vigil->last_at = clock_seconds();
    int status = posix_spawnp(&vigil->command, request->command[0], &actions, &attributes,
                              request->command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0 ||
           FAIL(error, ERROR_USAGE, "cannot run %s: %s", request->command[0], strerror(status));
}

static void reap(struct vigil *vigil)
{
    int status = 0;
    struct rusage used;
    for (pid_t id = 0; (id = wait4(-1, &status, WNOHANG, &used)) > 0;) {
        if (id == vigil->meter.worker.id) {
            vigil->meter = (struct meter){.busy_share = NAN, .added_bytes = NAN};
            continue;
        }
        vigil->reaped.user_s += usage_seconds(used.ru_utime);
        vigil->reaped.system_s += usage_seconds(used.ru_stime);
        vigil->peak_bytes = fmax(vigil->peak_bytes, 1024.0 * (double)used.ru_maxrss);
        if (id == vigil->command) {
            vigil->ending = status;
            vigil->command = 0;
        }
    }
}

/* A pool's workers often outlive the command that started them. */
static void count_the_living(struct vigil *vigil, double sign, struct error *error)
{
    struct tree_reading tree = tree_read(vigil->meter.worker.id, NULL, error);
    vigil->reaped.user_s += sign * tree.user_s;
    vigil->reaped.system_s += sign * tree.system_s;
}

/* Ctrl-C on our terminal has reached the command already. */
static void pass_on_stop(struct vigil *vigil)
{
    int number = supervisor_stop_signal();
    if (number && vigil->command && !vigil->was_told_to_stop &&
        (number != SIGINT || tcgetpgrp(STDIN_FILENO) != getpgrp()))
        kill(vigil->command, number);
    vigil->was_told_to_stop = number != 0;
}

static void halve_moments(struct watch *watch)
{
    struct moment *moments = watch->moments.items;
    watch->moments.count /= 2;
    watch->interval_s *= 2;
    for (size_t i = 0; i < watch->moments.count; i++) {
        struct moment first = moments[2 * i];
        moments[i] = moments[2 * i + 1];
        moments[i].cpus_used = (first.cpus_used + moments[i].cpus_used) / 2;
        moments[i].gpu_busy_share = (first.gpu_busy_share + moments[i].gpu_busy_share) / 2;
    }
}

static void add_moment(struct vigil *vigil, struct error *error)
{
    struct watch *watch = &vigil->suite->result.watch;
    bool in_turn = watch->moments.count < MOMENTS_PER_SAVE || watch->moments.count % 4 == 0;
    struct tree_reading tree =
        tree_read(vigil->meter.worker.id, in_turn ? &watch->drivers : NULL, error);
    meter_update(&vigil->meter);
    double now = clock_seconds();
    double cpu_s = fmax(tree.user_s + tree.system_s + vigil->reaped.user_s + vigil->reaped.system_s,
                        vigil->last_cpu_s);
    struct moment *moment = LIST_ADD(&watch->moments, error);
    if (moment)
        *moment = (struct moment){
            now - vigil->started_at, (cpu_s - vigil->last_cpu_s) / (now - vigil->last_at),
            tree.processes,          tree.threads,
            tree.runnable_threads,   tree.resident_bytes,
            vigil->meter.busy_share, vigil->meter.added_bytes};
    vigil->peak_bytes = fmax(vigil->peak_bytes, tree.resident_bytes);
    vigil->last_at = now;
    vigil->last_cpu_s = cpu_s;
    if (watch->moments.count == MAX_MOMENTS)
        halve_moments(watch);
    if (watch->moments.count % MOMENTS_PER_SAVE == 0)
        suite_checkpoint(vigil->suite, error);
}

/* The command is never cut short by trouble of ours, so an error waits until it has ended. */
static void attend(struct vigil *vigil, struct error *error)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
    for (reap(vigil); vigil->command; reap(vigil)) {
        pass_on_stop(vigil);
        double wait_s = vigil->last_at + vigil->suite->result.watch.interval_s - clock_seconds();
        if (wait_s > 0)
            sigtimedwait(&child_ended, NULL,
                         &(struct timespec){0, (long)(1e9 * fmin(wait_s, 0.5))});
        else
            add_moment(vigil, error);
    }
    sigprocmask(SIG_UNBLOCK, &child_ended, NULL);
}

static struct status status_of(int ending)
{
    if (WIFSIGNALED(ending))
        return (struct status){.outcome = OUTCOME_CRASHED,
                               .reason = supervisor_describe_signal(WTERMSIG(ending))};
    if (WEXITSTATUS(ending))
        return (struct status){.outcome = OUTCOME_ERROR,
                               .reason =
                                   text_format("it exited with code %d", WEXITSTATUS(ending))};
    return (struct status){0};
}

/* For `compare`. They cannot run beside the command, so they come in a row before and after it. */
static bool time_controls(struct suite *suite, struct error *error)
{
    enum { IN_A_ROW = 4 };
    bool ok = true;
    for (int i = 0; ok && i < IN_A_ROW; i++)
        ok = suite_time_controls(suite, error);
    return ok;
}

/* The moments are those of the last run. */
static bool watch_once(struct suite *suite, struct usage_meter *usage, struct bench_case *item,
                       struct error *error)
{
    struct vigil vigil = {.suite = suite};
    suite->result.watch.moments.count = 0;
    suite->result.watch.interval_s = FIRST_INTERVAL_S;
    bool ok = time_controls(suite, error) && meter_start(suite, &vigil.meter, error);
    count_the_living(&vigil, -1, error);
    struct usage before = usage_read(usage);
    if (ok && start_command(&vigil, error)) {
        attend(&vigil, error);
        struct usage after = usage_read(usage);
        count_the_living(&vigil, 1, error);
        struct sample *sample = record_add(&sample_record, &item->samples, error);
        after.user_s = before.user_s + vigil.reaped.user_s;
        after.system_s = before.system_s + vigil.reaped.system_s;
        if (sample) {
            usage_record(before, after, sample);
            sample->prepare_s = 0;
            sample->boost_s = after.wall_s - vigil.started_at;
            sample->peak_memory_bytes = vigil.peak_bytes;
        }
        if (!supervisor_stop_signal())
            item->status = status_of(vigil.ending);
    }
    meter_stop(&vigil.meter);
    return suite_checkpoint(suite, error);
}

bool stage_watch(struct suite *suite, struct error *error)
{
    struct result *result = &suite->result;
    for (char **word = suite->request->command; *word; word++)
        result->watch.command = text_join(result->watch.command, " ", text_for_shell(*word));
    struct bench_case *item = record_add(&case_record, &result->cases, error);
    struct usage_meter *usage = item ? usage_meter_open("", error) : NULL;
    if (!usage)
        return false;
    item->spec = (struct case_spec){.workload = WORKLOAD_COMMAND,
                                    .engine = "command",
                                    .device = CPU_DEVICE,
                                    .parameters = result->watch.command};
    item->id = case_id(&item->spec);
    item->status = (struct status){.outcome = OUTCOME_SKIPPED, .reason = NOT_RUN_YET};
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that a process whose parent has gone is still seen */
    bool ok = suite_checkpoint(suite, error) && watch_once(suite, usage, item, error);
    for (size_t i = 1; ok && i < suite->request->repeats && item->status.outcome == OUTCOME_OK; i++)
        ok = watch_once(suite, usage, item, error);
    usage_meter_close(usage);
    ok = ok && (supervisor_stop_signal() || time_controls(suite, error));
    if (ok)
        find_watch_problems(result, error);
    return ok &&
           (!supervisor_stop_signal() || FAIL(error, ERROR_UNAVAILABLE, "stopped by a signal"));
}
