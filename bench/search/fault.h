/* A fault is the one failure, leak or slowdown that a bundle is about, with all that it takes to
 * run it again. */
#pragma once

#include "bench/protocol/table_options.h"
#include "reports/result/record.h"
#include "reports/result/result.h"

enum fault_kind {
    FAULT_NONE,  /* or none that can be run again */
    FAULT_CASE,  /* a training fails, or is wrong */
    FAULT_CHECK, /* a check of `verify` does */
    FAULT_LEAK,
    FAULT_SLOWDOWN, /* of a case or a peak */
    FAULT_MODEL,    /* a training works, but gives another model than before */
    FAULT_LISTING,  /* listing the devices crashes or hangs */
};

struct fault {
    enum fault_kind kind;
    const char *id; /* of its case, check or leak check */
    const char *expected, *actual;
    const char *where;     /* the functions that allocate what leaks */
    const char *ruled_out; /* a line each */
    struct case_spec spec;
    const char *engine_version;
    bool uses_engine;           /* as a check and a loop of bare calls do not */
    bool lacks_settings;        /* a bundle has left out some that the fault may need */
    struct table_options table; /* how the user's table is read */
    struct status failure;      /* its outcome, phase and reason */
    enum finding_id finding;    /* of a fault that has no case or check */
    const char *section, *check;
    enum loop_id loop;
    enum resource_id resource;
    size_t cycles;
    double cycle_s;
    const char *model_hash; /* the one that is expected */
    unsigned model_revision;
    enum comparison_kind slowed; /* tells a slower prediction from a slower training */
    double good, bad; /* a time, a peak or a loss before and after; or `bad` a leak's growth */
};

extern const struct record fault_record;

typedef LIST(struct fault) fault_list;

/* pick.c: the faults of a result, with the gravest first. In a comparison, those that are new come
 * before the others. The caller frees the list's items. */
fault_list faults_of(const struct result *result, struct error *error);

/* Adds the first finding of that severity as a fault that has no case to run again. */
void faults_add_finding(const struct result *result, enum severity severity, fault_list *faults,
                        struct error *error);

/* The first fault whose id holds `part`, which may be NULL. `others` gets one of each different
 * fault that is left. */
bool fault_pick(const struct result *result, const char *part, struct fault *fault,
                fault_list *others, struct error *error);

/* A file may hold anything, so its numbers are held to the limits of the flags. */
bool fault_is_sound(const struct fault *fault, struct error *error);

/* "lightgbm on pocl-cpu0 fails" */
const char *fault_title(const struct fault *fault);

/* What was seen, as a sentence. */
const char *fault_describe_status(const struct status *status);
const char *fault_describe_growth(const struct case_spec *spec, const struct resource *resource,
                                  size_t cycles);

PRINTF_LIKE(2) void fault_rule_out(struct fault *fault, const char *format, ...);
