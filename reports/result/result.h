/* A result is all that one command measured and concluded, and is saved as one JSON document. The
 * result of `compare`, `ab` or a report on several also holds its inputs. An unknown number is
 * NaN, and an absent text is NULL. */
#pragma once

#include "base/text.h"
#include "reports/result/answers.h"
#include "reports/result/bisection.h"
#include "reports/result/burn_in.h"
#include "reports/result/check.h"
#include "reports/result/comparison.h"
#include "reports/result/fact.h"
#include "reports/result/finding.h"
#include "reports/result/kind.h"
#include "reports/result/leak.h"
#include "reports/result/machine.h"
#include "reports/result/score.h"
#include "reports/result/stacks.h"
#include "reports/result/watch.h"

enum { RESULT_SCHEMA = 1 };

struct platform {
    const char *name;
    fact_list facts;
};

enum device_type { DEVICE_UNKNOWN, DEVICE_CPU, DEVICE_GPU, DEVICE_ACCELERATOR, DEVICE_OTHER };

struct device {
    const char *id, *name;
    enum device_type type;
    const char *platform, *driver_version;
    double compute_units, max_allocation_bytes, global_memory_bytes;
    fact_list facts;
    double largest_table_rows; /* see the result's own */
};

typedef LIST(struct platform) platform_list;
typedef LIST(struct device) device_list;

/* What was made of a user's table. */
struct data_summary {
    const char *file, *hash, *target;
    enum objective objective;
    unsigned classes; /* 0 unless the objective is multiclass */
    size_t training_rows, held_out_rows, columns;
    const char *categories; /* the columns that were text, counted from 0, such as "0,3" */
    const char *remarks;    /* a line for each thing converted or left out */
};

/* The fastest of the user's choices whose loss is as good as the best. */
struct recommendation {
    const char *id, *against; /* of its case, and of the case that it is set against, if any */
    double saving;            /* a share of that case's time; NaN if noise could explain it */
    const char *headline;     /* without its full stop */
    const char *on_speed, *on_loss;
    const char *python; /* lines that train this way */
};

/* Whether `probe`, `run` or `check` tried an outside library on a device. */
struct library_test {
    const char *engine;
    const char *device; /* NULL if the library was not found at all */
    bool was_tested;
    const char *reason; /* why not */
    bool cannot_import; /* so it was tried on no device */
};

enum topic {
    TOPIC_OTHER, /* of a later version, which `other_topic` names */
    TOPIC_ENGINES,
    TOPIC_CROSSOVER,
    TOPIC_THREADS,
    TOPIC_QUOTA,
    TOPIC_LOAD,
    TOPIC_BINS,
    TOPIC_PHASES,
    TOPIC_COSTS,
    TOPIC_ROUNDS,
    TOPIC_GPU,
    TOPIC_BANDWIDTH,
    TOPIC_COMPUTE_UNITS,
    TOPIC_WORK_GROUPS,
    TOPIC_VIEW,
    TOPIC_RANGE,
    TOPIC_PROFILE,
};

/* One thing that the measurements say. */
struct explanation {
    enum topic topic;
    const char *other_topic;
    const char *text;
};

struct result {
    const char *name; /* among the inputs of another: from its file */
    const char *version, *build_id;
    unsigned schema, workload_version;
    const char *other_kind;
    enum result_kind kind;
    bool partial;
    bool unanswered; /* something that was asked for could not be measured */
    bool has_cuda;   /* CUDA is in no list of devices */
    const char *command, *started;
    const char *machine; /* its name */
    text_list flags;     /* of a baseline of `check`: those that decide its cases */
    bool was_slower;     /* of a run of `check`, so later ones do not learn from it */
    struct {
        const struct result *items;
        size_t count;
    } history; /* of a baseline: the store's runs, oldest first. They are borrowed until the
                  store gets another, and are not saved. */
    double duration_s;
    fact_list environment;
    LIST(struct installed_package) packages; /* of `check`: all that its Python has */
    platform_list platforms;
    device_list devices;
    double largest_table_rows; /* of the usual width, that fit in memory; `report` works it out */
    struct data_summary data;
    check_list checks;
    LIST(struct burn_in) burn_ins;
    LIST(struct bench_case) cases;
    LIST(struct recommendation) recommendations; /* at most one, from `bench` */
    LIST(struct library_test) libraries;
    LIST(struct leak) leaks;
    struct watch watch;
    struct pinning pinning;
    struct stack_table stacks; /* which the profiles and the leaks refer to */
    LIST(struct stack_profile) profiles;
    troubled_thread_list troubled_threads; /* of a watched command */
    LIST(struct explanation) explanations;
    finding_list findings;
    LIST(struct control) controls;
    struct bisection bisect; /* the inputs are then of the last good and the first bad step */

    /* Of `compare`, `ab` and a `report` on several. The last input is "after". */
    double threshold;
    double earlier_checks;    /* from which `check` learned how much the machine varies */
    double bound_of_cpu_work; /* the ratio that it could have missed if all of that work slowed */
    LIST(struct comparison) comparisons;
    LIST(struct change) changes;
    struct answers answers;
    LIST(struct cause) causes; /* the weightiest first */
    struct cause_search search;
    LIST(struct speed_score) scores;
    LIST(struct result) inputs;

    /* Of `compare` on two folders, which keeps no inputs. */
    LIST(struct machine_row) machines;
    LIST(struct fleet_suspect) suspects;
};

void result_init(struct result *result);
void result_free(struct result *result);

/* Initialises it as this treeprobe's result of a command that starts now. */
void result_begin(struct result *result, enum result_kind kind);

/* In seconds since 1970; NaN if it does not say. */
double result_start_time(const struct result *result);

/* The results that hold the measurements: a summary's inputs, or else the result itself. */
const struct result *measured_results(const struct result *result, size_t *count);

/* Whether it has verdicts on two sides. An `ab` that was stopped while it planned has no sides. */
bool result_is_comparison(const struct result *result);

/* The last of a summary's inputs, which is "after"; or else the result itself. */
const struct result *result_newest(const struct result *result);

/* It does nothing for a NULL text, and only sets the error on failure. */
void result_explain(struct result *result, enum topic topic, const char *text, struct error *error);

const struct device *result_device(const struct result *result, const char *id);
const struct bench_case *result_case(const struct result *result, const char *id);

/* What findings and comparisons call them: check/DEVICE/ID and leak/ID. */
const char *check_subject(const struct check *check);
const char *leak_subject(const struct leak *leak);

/* NULL if there is none, or if the device is NULL. */
struct check *result_check(const struct result *result, const char *device, const char *id);

/* Whether the id names a real GPU, through OpenCL or CUDA. */
bool result_is_gpu(const struct result *result, const char *device_id);

/* Such as 0000:01:00.0, from whichever extension gives it; or NULL. */
const char *device_pci_address(const struct device *device);
bool device_shares_host_memory(const struct device *device);

/* Such as "Debian 12, Linux 6.1". */
const char *result_describe_system(const struct result *result);

/* Why it cannot run our kernels, or NULL if it can. */
const char *device_why_unusable(const struct device *device);
