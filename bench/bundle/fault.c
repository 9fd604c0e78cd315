#include "bench/bundle/fault.h"

#include "base/escape.h"
#include "base/text.h"
#include "bench/leak/routine.h"
#include "bench/protocol/table_options.h"
#include "reports/analysis/findings.h"
#include "reports/result/schema.h"

static const char *const kind_names[] = {"none",     "case",  "check",   "leak",
                                         "slowdown", "model", "listing", NULL};

/* Bundles hold these keys, so none may be renamed or removed. */
#define OWNER struct fault
static const struct field fault_fields[] = {
    ENUM_FIELD(kind, kind_names),
    FIELD(expected, TEXT),
    FIELD(actual, TEXT),
    FIELD(ruled_out, TEXT),
    NESTED_FIELD(spec, RECORD, case_spec_record),
    FIELD(engine_version, TEXT),
    FIELD(uses_engine, BOOL),
    FLAT_FIELD(file, table_flags_record),
    ENUM_FIELD(outcome, outcome_names),
    FIELD(section, TEXT),
    FIELD(check, TEXT),
    FIELD(loop, TEXT),
    FIELD(resource, TEXT),
    FIELD(cycles, SIZE),
    FIELD(model_hash, TEXT),
    FIELD(good, NUMBER),
    FIELD(bad, NUMBER),
};
const struct record fault_record = RECORD_OF(fault_fields);
#undef OWNER

static bool is_within(double value, double least, double most)
{
    return value >= least && value <= most;
}

bool fault_is_sound(const struct fault *fault, struct error *error)
{
    const struct case_spec *spec = &fault->spec;
    const struct training *training = &spec->training;
    const struct routine *routine = routine_find(fault->loop, &(struct error){0});
    bool is_bare = fault->kind == FAULT_LEAK && routine && routine->kind == LOOP_DRIVER;
    bool trains =
        fault->kind != FAULT_NONE && fault->kind != FAULT_LISTING && !fault->section && !is_bare;
    bool fits =
        spec->workload == WORKLOAD_BFGS
            ? is_within((double)spec->rows, 2, MAX_PARAMETERS) && spec->rows % 2 == 0
            : spec->workload == WORKLOAD_TREES && is_within((double)spec->rows, 1, MAX_ROWS) &&
                  is_within((double)spec->columns, 1, MAX_COLUMNS) &&
                  is_within(training->trees, 1, MAX_TREES) &&
                  is_within(training->depth, 1, MAX_DEPTH) &&
                  is_within(training->bins, 2, MAX_BINS) &&
                  is_within(training->rate, MIN_RATE, 1) && is_within(training->l2, 0, MAX_L2) &&
                  is_within(training->min_child_weight, 0, MAX_MIN_CHILD_WEIGHT);
    bool is_whole = (fault->kind != FAULT_LEAK || (fault->loop && fault->resource &&
                                                   is_within((double)fault->cycles, 1, 1e6))) &&
                    (fault->kind != FAULT_CHECK || fault->section) &&
                    fault->file.header <= HEADER_NO && fault->file.decimal <= DECIMAL_COMMA;
    return (is_whole && (!trains || (fits && is_within(spec->threads, 1, MAX_THREADS)))) ||
           FAIL(error, ERROR_USAGE,
                "the faulty case is damaged: a setting is missing, or outside its limits");
}

const char *fault_title(const struct fault *fault)
{
    static const char *const verbs[] = {[OUTCOME_OK] = "fails",
                                        [OUTCOME_SKIPPED] = "no longer runs",
                                        [OUTCOME_WRONG] = "gives a wrong result",
                                        [OUTCOME_ERROR] = "fails",
                                        [OUTCOME_CRASHED] = "crashes",
                                        [OUTCOME_TIMED_OUT] = "hangs"};
    const char *what = fault->check ? text_format("The check %s on %s", fault->check,
                                                  text_or(fault->spec.device, "?"))
                                    : case_runner(&fault->spec);
    switch (fault->kind) {
    case FAULT_NONE:
        return "A result with no fault that can be run again";
    case FAULT_LISTING:
        return "Listing the OpenCL devices fails";
    case FAULT_LEAK:
        return text_format("%s leaks in the loop \"%s\"",
                           fault->uses_engine
                               ? what
                               : text_format("The driver of %s", text_or(fault->spec.device, "?")),
                           fault->loop);
    case FAULT_SLOWDOWN:
        return text_format("%s has become slower", what);
    case FAULT_MODEL:
        return text_format("%s gives another model than before", what);
    default:
        return text_format("%s %s", what, verbs[fault->outcome]);
    }
}

const char *fault_describe_status(const struct status *status)
{
    return text_format("The outcome is \"%s\"%s: %s.", outcome_names[status->outcome],
                       status->phase ? text_format(", in the phase \"%s\"", status->phase) : "",
                       first_line(status->reason));
}

const char *fault_describe_growth(const struct resource *resource, size_t cycles)
{
    return text_format("Over %zu cycles, %s grows by %s a cycle.", cycles,
                       text_or(resource->name, "?"),
                       resource_show(resource, resource->growth.per_cycle));
}

bool fault_resource_is_on_device(const char *name)
{
    return text_starts_with(name, OPENCL_RESOURCE) || text_equal(name, "device");
}

void fault_rule_out(struct fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = text_clean(text_vformat(format, arguments), false);
    va_end(arguments);
    if (!text_has(fault->ruled_out, line))
        fault->ruled_out = text_join(fault->ruled_out, "\n", line);
}

const struct result *result_with_fault(const struct result *result)
{
    return result->inputs.count ? &result->inputs.items[result->inputs.count - 1] : result;
}
