#include "bench/worker/worker.h"

#include "base/os/descriptor.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/common/ledger.h"
#include "bench/worker/common/shared_gpu.h"
#include "probes/counters/process.h"
#include "probes/opencl/trace.h"

static job_function *const job_functions[] = {
    [JOB_HOST] = run_host_job,       [JOB_LISTING] = run_listing_job, [JOB_WORDS] = run_words_job,
    [JOB_TABLE] = run_table_job,     [JOB_PLUGIN] = run_plugin_job,   [JOB_TRAIN] = run_train_job,
    [JOB_BFGS] = run_bfgs_job,       [JOB_PROFILE] = run_profile_job, [JOB_LOOP] = run_loop_job,
    [JOB_VERIFY] = run_verify_job,   [JOB_AUDIT] = run_audit_job,     [JOB_METER] = run_meter_job,
    [JOB_CONTROL] = run_control_job, [JOB_LIBRARY] = run_library_job,
};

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

static bool run_on_gpu(struct job *job, struct reply *reply, struct error *error)
{
    struct shared_gpu gpu;
    if (!shared_gpu_look(&gpu, job, &reply->timing.sample, error))
        return false;
    job->spawned_at += gpu.looked_s; /* the look is no part of the start-up time */
    bool ok = job_functions[job->kind](job, reply, error);
    if (!ok)
        shared_gpu_excuse(&gpu, job, error);
    return ok;
}

static bool run_job(struct reply *reply, struct error *error)
{
    struct job job;
    if (!read_job(&job, error))
        return false;
    if (job.trace_path && !(ledger_wrap_own_calls(error) && trace_begin(job.trace_path, error)))
        return false;
    reply->is_under_valgrind = process_is_under_valgrind();
    if (job.on_gpu)
        return run_on_gpu(&job, reply, error);
    return job_functions[job.kind](&job, reply, error);
}

int worker_main(void)
{
    if (!descriptor_keep_private(MESSAGE_DESCRIPTOR)) {
        fputs("treeprobe: only treeprobe itself starts a worker\n", stderr);
        return 2;
    }
    descriptor_keep_private(DATA_DESCRIPTOR);
    struct error error = {0};
    struct message message;
    record_init(&message_record, &message);
    message.kind = MESSAGE_REPLY;
    if (!run_job(&message.reply, &error)) {
        message.failure = error.message;
        message.failure_kind = error.kind;
    }
    bool sent = worker_send(&message);
    record_free(&message_record, &message);
    worker_announce(PHASE_EXIT); /* drivers tear down in their exit handlers */
    return sent ? 0 : 1;
}
