/* Finds the fault to bundle in a result or a comparison. */
#include "base/text.h"
#include "base/units.h"
#include "bench/supervisor/bundle/fault.h"
#include "reports/analysis/leaks.h"
#include "reports/compare/compare.h"
#include "reports/result/workload.h"

enum { MOST_CYCLES = 1024 };

static bool from_case(const struct result *result, const struct bench_case *item,
                      struct fault *fault)
{
    if (item->status.outcome == OUTCOME_OK || workload_of(&item->spec)->is_users_own)
        return false;
    fault->kind = FAULT_CASE;
    fault->uses_engine = true;
    fault->spec = item->spec;
    fault->outcome = item->status.outcome;
    fault->expected = case_is_reference(&item->spec) && workload_of(&item->spec)->trains_a_model
                          ? "It trains, and gives the same model as the CPU, bit for bit."
                          : "It runs to its end on the device that was asked for.";
    fault->actual = fault_describe_status(&item->status);
    LIST_EACH (other, &result->cases)
        if (other->status.outcome == OUTCOME_OK && case_same_task(&other->spec, &item->spec))
            fault_rule_out(fault, "%s works at %s.", case_backend(&other->spec),
                           case_shape(&other->spec));
    return true;
}

static void aim_at_check(const struct check *check, struct fault *fault)
{
    fault->spec = (struct case_spec){.engine = REFERENCE_ENGINE, .device = check->device};
    fault->section = check->section;
    fault->check = check->id;
}

static bool from_check(const struct result *result, const struct check *check, struct fault *fault)
{
    if (!status_failed(&check->status) || !check->section)
        return false;
    aim_at_check(check, fault);
    fault->kind = FAULT_CHECK;
    fault->outcome = check->status.outcome;
    fault->expected = "The device does what the OpenCL specification and its own claims say.";
    fault->actual = fault_describe_status(&check->status);
    LIST_EACH (other, &result->checks)
        if (other->status.outcome == OUTCOME_OK && text_equal(other->section, check->section) &&
            (text_equal(other->id, check->id) || text_equal(other->device, check->device)))
            fault_rule_out(fault, "%s passes on %s.", text_or(other->id, "?"),
                           text_or(other->device, "?"));
    return true;
}

/* A reproducer watches what goes with a leak on the device. */
static const struct resource *leak_on_host(const struct loop *loop)
{
    LIST_EACH (resource, &loop->resources)
        if (resource->growth.verdict == GROWTH_LEAK && !resource_is_on_device(resource->id))
            return resource;
    return loop_resource(loop, loop->resource);
}

/* Even a leak that is only a warning is worth sending. */
static bool from_leak(const struct leak *leak, struct fault *fault)
{
    const struct loop *loop = leak->verdict == GROWTH_LEAK ? leak_loop(leak, leak->loop) : NULL;
    LIST_EACH (other, &leak->loops)
        if (!loop && loop_leak_is_minor(leak, other))
            loop = other;
    const struct resource *resource = loop ? leak_on_host(loop) : NULL;
    if (!resource)
        return false;
    fault->kind = FAULT_LEAK;
    fault->spec = leak->spec;
    fault->uses_engine = loop->kind != LOOP_KIND_DRIVER;
    if (!fault->uses_engine)
        fault->spec = (struct case_spec){.engine = REFERENCE_ENGINE, .device = leak->spec.device};
    fault->loop = loop->id;
    fault->resource = resource->id;
    fault->cycles = MIN_OF(loop->cycles, MOST_CYCLES);
    fault->bad = resource->growth.per_cycle;
    fault->expected = "After warm-up, the process holds no more from one cycle to the next.";
    fault->actual = fault_describe_growth(resource, loop->cycles);
    if (loop->id == leak->loop && leak->evidence)
        fault_rule_out(fault, "Culprit: %s. %s", text_or(culprit_names[leak->culprit], "unknown"),
                       leak->evidence);
    const char *clean = NULL;
    LIST_EACH (other, &leak->loops)
        if (other->resources.count && other->verdict <= GROWTH_RETAINED)
            clean = text_join(clean, ", ", loop_name(other->id));
    if (clean)
        fault_rule_out(fault, "These loops do not leak: %s.", clean);
    return true;
}

static bool from_findings(const struct result *result, struct fault *fault)
{
    LIST_EACH (finding, &result->findings)
        if (finding->severity == SEVERITY_FAULT) {
            fault->kind = finding_types[finding->id].is_about_a_driver &&
                                  result->cases.count + result->leaks.count == 0
                              ? FAULT_LISTING
                              : FAULT_NONE;
            fault->actual = finding->message;
            return true;
        }
    return false;
}

static bool from_result(const struct result *result, const char *part, struct fault *fault)
{
    LIST_EACH (check, &result->checks)
        if (text_has(text_format("%s/%s", text_or(check->device, ""), text_or(check->id, "")),
                     part) &&
            from_check(result, check, fault))
            return true;
    LIST_EACH (item, &result->cases)
        if (text_has(item->id, part) && status_failed(&item->status) &&
            from_case(result, item, fault))
            return true;
    LIST_EACH (leak, &result->leaks)
        if (text_has(leak->id, part) && leak->verdict == GROWTH_LEAK && from_leak(leak, fault))
            return true;
    LIST_EACH (leak, &result->leaks) /* one that is only a warning */
        if (text_has(leak->id, part) && from_leak(leak, fault))
            return true;
    return !*part && from_findings(result, fault);
}

static bool from_slowdown(const struct comparison *row, struct fault *fault)
{
    fault->kind = FAULT_SLOWDOWN;
    fault->good = row->before;
    fault->bad = row->after;
    fault->expected = text_format("About %s, as before.", show_quantity(row->before, row->unit));
    fault->actual = text_format("%s, which is %.2f times worse (%.2f to %.2f)%s%s.",
                                show_quantity(row->after, row->unit), row->ratio, row->ratio_low,
                                row->ratio_high, row->note ? ": " : "", text_or(row->note, ""));
    fault_rule_out(fault, "The interval allows for the machine's noise.");
    return true;
}

static bool from_time(const struct result *summary, const struct comparison *row,
                      const struct bench_case *after, struct fault *fault)
{
    if (workload_of(&after->spec)->is_users_own)
        return false;
    if (from_case(result_newest(summary), after, fault))
        return true;
    fault->spec = after->spec;
    fault->uses_engine = true;
    if (row->verdict == COMPARISON_SLOWER)
        return from_slowdown(row, fault);
    const struct result *baseline = &summary->inputs.items[summary->inputs.count - 2];
    LIST_EACH (before, &baseline->cases)
        if (text_equal(before->id, row->id)) {
            fault->model_hash = before->used.model_hash;
            fault->good = before->loss;
        }
    fault->kind = FAULT_MODEL;
    fault->bad = after->loss;
    fault->expected = "The same model as before.";
    fault->actual = text_format("Now %s.", text_or(row->note, "it differs"));
    return true;
}

static bool from_row(const struct result *summary, const struct comparison *row,
                     struct fault *fault)
{
    const struct result *after = result_newest(summary);
    LIST_EACH (item, &after->cases)
        if ((row->kind == OF_TIME || row->kind == OF_GPU_WORK) &&
            text_equal(item->id, row->id_after))
            return from_time(summary, row, item, fault);
    LIST_EACH (leak, &after->leaks)
        if (row->kind == OF_LEAK && text_equal(leak->id, row->id_after))
            return from_leak(leak, fault);
    LIST_EACH (check, &after->checks)
        if (text_equal(check->device, row->group) && text_equal(check->id, row->id_after) &&
            check->section) {
            aim_at_check(check, fault);
            return from_check(after, check, fault) || from_slowdown(row, fault);
        }
    return false;
}

static bool from_comparison(const struct result *summary, const char *part, struct fault *fault)
{
    static const enum comparison_verdict verdicts[] = {COMPARISON_WRONG, COMPARISON_SLOWER};
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        LIST_EACH (row, &summary->comparisons)
            if (row->verdict == verdicts[i] && text_has(row->id, part) &&
                from_row(summary, row, fault)) {
                const char *changes = name_suspects(summary);
                fault_rule_out(fault, "It was not so in the earlier result. %s%s.",
                               changes ? "What changed: "
                                       : "Nothing that treeprobe records has changed",
                               text_or(changes, ""));
                return true;
            }
    return !*part && from_findings(summary, fault);
}

bool fault_pick(const struct result *result, const char *part, struct fault *fault,
                struct error *error)
{
    record_init(&fault_record, fault);
    bool found = (result->inputs.count >= 2 && from_comparison(result, text_or(part, ""), fault)) ||
                 from_result(result_newest(result), text_or(part, ""), fault);
    size_t count = 0;
    const struct result *results = measured_results(result, &count);
    for (size_t i = 0; i < count; i++) /* a library that fails does not get to say its version */
        LIST_EACH (item, &results[i].cases)
            if (fault->spec.library && text_equal(item->spec.library, fault->spec.library) &&
                item->used.version)
                fault->engine_version = item->used.version;
    return (found || !part ||
            FAIL(error, ERROR_USAGE,
                 "no case, check or leak check with a fault has \"%s\" in its id", part)) &&
           fault_is_sound(fault, error);
}
