/* What passes between the supervisor and a worker: one job in, as JSON on standard input, and a
 * JSON line for each message out, on a descriptor of its own because drivers print what they like.
 */
#pragma once

#include "bench/worker/table/file.h"
#include "reports/result/record.h"

enum { MESSAGE_DESCRIPTOR = 3 };

enum job_kind {
    JOB_PROBE,
    JOB_TRAIN,
    JOB_PROFILE,
    JOB_LEAK,
    JOB_VERIFY,
    JOB_AUDIT,
    JOB_BFGS,
    JOB_PLUGIN,
    JOB_METER,
    JOB_CONTROL
};

struct job {
    enum job_kind kind;
    struct case_spec spec;
    struct table_file file;  /* its path goes on the command line: it need not be UTF-8 */
    const char *pci_address; /* of the device, if it is a GPU and says */
    const char *subject;     /* the section to verify, the loop, or the one driver being probed */
    const char *only_check;  /* of that section */
    const char *trace_path;  /* where to write the OpenCL calls down */
    bool on_gpu, quick;
    /* A loop runs for `cycles` or `duration_s`. With neither, it runs until its verdict is clear,
     * or until the process is `patience_s` old; `grace_s`, if it has too few cycles by then.
     * A timed sample trains again while that fits in `duration_s`, up to `cycles` times. */
    size_t cycles;
    double duration_s, patience_s, grace_s;
    double spawned_at;
};

/* Holds one of: a phase (sent again to show progress), a failure, or the reply. */
struct message {
    const char *phase;
    const char *failure;
    enum error_kind failure_kind;
    struct result reply;
};

extern const struct record job_record, message_record;
