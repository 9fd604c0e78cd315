#include "bench/worker/worker.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "bench/leak/ledger.h"
#include "probes/opencl/trace.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static const double HEARTBEAT_S = 0.1;

static job_runner *const runners[] = {
    [JOB_PROBE] = run_probe_job,     [JOB_TRAIN] = run_train_job,   [JOB_PROFILE] = run_profile_job,
    [JOB_LEAK] = run_leak_job,       [JOB_VERIFY] = run_verify_job, [JOB_AUDIT] = run_audit_job,
    [JOB_BFGS] = run_bfgs_job,       [JOB_PLUGIN] = run_plugin_job, [JOB_METER] = run_meter_job,
    [JOB_CONTROL] = run_control_job,
};

void worker_announce(const char *phase)
{
    static const char *last_phase;
    static double last_time;
    double now = clock_seconds();
    if (text_equal(phase, last_phase) && now - last_time < HEARTBEAT_S)
        return;
    last_phase = phase;
    last_time = now;
    char line[256];
    int length = snprintf(line, sizeof line, "{\"phase\":\"%.200s\"}\n", phase);
    if (write(MESSAGE_DESCRIPTOR, line, (size_t)length) < 0)
        return; /* the supervisor has gone, and this process is about to be killed */
}

static bool send_message(const struct message *message)
{
    json_t *json = record_to_json(&message_record, message);
    char *line = json ? json_dumps(json, JSON_COMPACT) : NULL;
    bool sent = line && dprintf(MESSAGE_DESCRIPTOR, "%s\n", line) > 0;
    free(line);
    json_decref(json);
    return sent;
}

static bool read_job(struct job *job, struct error *error)
{
    json_error_t problem;
    json_t *json = json_loadf(stdin, 0, &problem);
    record_init(&job_record, job);
    bool ok = json ? record_from_json(&job_record, json, job, error)
                   : FAIL(error, ERROR_FAILED, "the worker cannot read its job: %s", problem.text);
    json_decref(json);
    return ok;
}

/* The parent may have died before the request to follow it took effect, hence the second look. */
static bool tie_to_supervisor(const char *parent_id)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a driver's crash is data, not litter */
    return getppid() == strtol(parent_id, NULL, 10) &&
           fcntl(MESSAGE_DESCRIPTOR, F_SETFD, FD_CLOEXEC) == 0;
}

int worker_main(int argument_count, char **arguments)
{
    if (argument_count < 3 || !tie_to_supervisor(arguments[2])) {
        fputs("treeprobe: only treeprobe itself starts a worker\n", stderr);
        return 2;
    }
    struct job job;
    struct error error = {0};
    struct message message;
    record_init(&message_record, &message);
    result_init(&message.reply);
    bool ok = read_job(&job, &error);
    job.file.path = arguments[3];
    ok = ok && (!job.trace_path ||
                (ledger_wrap_own_calls(&error) && trace_begin(job.trace_path, &error)));
    if (!ok || !runners[job.kind](&job, &message.reply, &error)) {
        message.failure = error.message;
        message.failure_kind = error.kind;
    }
    message.reply.command = "reply";
    bool sent = send_message(&message);
    record_free(&message_record, &message);
    worker_announce("exit"); /* drivers tear down in their exit handlers */
    return sent ? 0 : 1;
}
