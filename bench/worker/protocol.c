#include "bench/worker/protocol.h"

#include "reports/result/schema.h"

static const char *const job_names[] = {"probe", "train",  "profile", "leak",    "verify", "audit",
                                        "bfgs",  "plugin", "meter",   "control", NULL};
static const char *const error_names[] = {"none", "usage", "unavailable", "failed", "wrong", NULL};

#define OWNER struct job
static const struct field job_fields[] = {
    ENUM_FIELD(kind, job_names),
    NESTED_FIELD(spec, RECORD, case_spec_record),
    FLAT_FIELD(file, table_flags_record),
    FIELD(file.objective, UNSIGNED),
    FIELD(pci_address, TEXT),
    FIELD(on_gpu, BOOL),
    FIELD(cycles, SIZE),
    FIELD(duration_s, NUMBER),
    FIELD(patience_s, NUMBER),
    FIELD(grace_s, NUMBER),
    FIELD(subject, TEXT),
    FIELD(only_check, TEXT),
    FIELD(trace_path, TEXT),
    FIELD(quick, BOOL),
    FIELD(spawned_at, NUMBER),
};
const struct record job_record = RECORD_OF(job_fields);
#undef OWNER

#define OWNER struct message
static const struct field message_fields[] = {
    FIELD(phase, TEXT),
    FIELD(failure, TEXT),
    ENUM_FIELD(failure_kind, error_names),
    NESTED_FIELD(reply, RECORD, result_record),
};
const struct record message_record = RECORD_OF(message_fields);
#undef OWNER
