#include "reports/result/case.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "reports/result/command_line.h"
#include "reports/result/workload.h"

#include <md5.h>
#include <string.h>

const char *const profile_part_names[] = {
    [PART_BINNING] = "binning",
    [PART_UPLOAD] = "upload",
    [PART_HISTOGRAMS] = "histograms",
    [PART_SEARCH] = "split search",
    [PART_PARTITION] = "partition",
    [PART_GRADIENTS] = "scores and gradients",
    [PART_READ_BACK] = "read-back",
    [PART_SERIAL_WORK] = "serial work",
    [PART_HOST_WORK] = "host work and launch gaps",
    [PART_UNTIMED_KERNELS] = "kernels, which the device's timer cannot time",
    NULL,
};

static void add_task_id(struct buffer *id, const struct case_spec *spec)
{
    EACH_PARAMETER (parameter, workload_of(spec)->parameters) {
        double value = parameter_get(spec, parameter);
        if (parameter->is_matched && spec->settings)
            continue;
        if (!parameter->is_optional_in_id || value != parameter->usual)
            buffer_format(id, "%s%s", parameter->in_id, parameter_show(parameter, value));
    }
    if (spec->data_hash)
        buffer_format(id, "/data=%s", spec->data_hash);
}

/* The hash only tells settings apart. It is part of a case's id, so it must not change. */
static const char *hash_of_settings(const struct case_spec *spec)
{
    enum { DIGITS = 8 };
    const char *text = text_format("%s%s", spec->settings, text_or(case_categories(spec), ""));
    char hash[MD5_DIGEST_STRING_LENGTH];
    return text_part(MD5Data((const uint8_t *)text, strlen(text), hash), DIGITS);
}

const char *case_id(const struct case_spec *spec)
{
    if (text_has(spec->command_line, MASKED_WORD))
        return text_format("%s/%s/hash=%s", workload_of(spec)->name, spec->command_line,
                           text_or(spec->command_hash, "?"));
    if (workload_of(spec)->is_users_own)
        return text_format("%s/%s", workload_of(spec)->name,
                           text_or(spec->call_name, case_shape(spec)));
    struct buffer id = {0};
    buffer_format(&id, "%s/%s/", spec->engine, spec->device);
    if (spec->library_number > 1)
        buffer_format(&id, "library=%u/", spec->library_number);
    if (case_uses_threads(spec))
        buffer_format(&id, "threads=%u/", spec->threads);
    add_task_id(&id, spec);
    if (!text_is_empty(spec->instruction_set))
        buffer_format(&id, "/isa=%s", spec->instruction_set);
    if (spec->settings)
        buffer_format(&id, "/settings=%s", hash_of_settings(spec));
    if (!text_is_empty(spec->engine_parameters))
        buffer_format(&id, "/%s", spec->engine_parameters);
    return buffer_finish(&id);
}

const char *case_shape(const struct case_spec *spec)
{
    return workload_of(spec)->describe_task(spec);
}

const char *case_backend(const struct case_spec *spec)
{
    if (workload_of(spec)->is_users_own)
        return text_or(spec->call_name, workload_of(spec)->name);
    const char *number = spec->library_number > 1 ? text_format(" %u", spec->library_number) : "";
    const char *backend =
        text_format("%s%s on %s", text_or(spec->engine, "?"), number, text_or(spec->device, "?"));
    const char *variant = text_or(spec->instruction_set, spec->swept);
    return variant ? text_format("%s (%s)", backend, variant) : backend;
}

static const char *threads_remark(const struct case_spec *spec)
{
    return case_uses_threads(spec) ? text_format(", %s", show_plural(spec->threads, "thread")) : "";
}

const char *case_title(const struct case_spec *spec)
{
    return text_format("%s: %s", case_backend(spec), case_label(spec));
}

const char *case_label(const struct case_spec *spec)
{
    return text_format("%s%s", case_shape(spec), threads_remark(spec));
}

unsigned case_depth(const struct case_spec *spec)
{
    return spec->own_depth ? spec->own_depth : spec->training.depth;
}

unsigned case_bins(const struct case_spec *spec)
{
    return spec->own_bins ? spec->own_bins : spec->training.bins;
}

const char *case_categories(const struct case_spec *spec)
{
    return spec->data_hash ? text_or(spec->categories, NULL) : NULL;
}

bool case_has_users_settings(const struct case_spec *spec)
{
    return spec->settings || !text_is_empty(spec->engine_parameters);
}

/* The second round is the first whose gradients come from trees. */
unsigned case_opening_rounds(const struct case_spec *spec)
{
    enum { OPENING_TREES = 8, LEAST_ROUNDS = 2 };
    unsigned rounds = MAX_OF(OPENING_TREES / training_outputs(&spec->training), LEAST_ROUNDS);
    return MIN_OF(rounds, spec->training.trees);
}

bool case_lacks_mean_call(const struct bench_case *item)
{
    return item->spec.workload == WORKLOAD_CALL && item->samples.count > 0 &&
           isnan(item->samples.items[0].fastest_call_s);
}

bool case_is_reference(const struct case_spec *spec)
{
    return text_equal(spec->engine, REFERENCE_ENGINE);
}

bool case_is_on_cpu(const struct case_spec *spec)
{
    return text_equal(spec->device, CPU_DEVICE);
}

bool case_uses_threads(const struct case_spec *spec)
{
    return !workload_of(spec)->is_users_own && (case_is_on_cpu(spec) || !case_is_reference(spec));
}

bool case_runs_only_a_driver(const struct case_spec *spec)
{
    return case_is_reference(spec) && !case_is_on_cpu(spec);
}

bool case_fell_back(const struct case_spec *spec, const struct description *used)
{
    return !case_is_on_cpu(spec) && text_equal(used->device, CPU_DEVICE);
}

bool case_same_task(const struct case_spec *a, const struct case_spec *b)
{
    if (a->workload != b->workload)
        return false;
    EACH_PARAMETER (parameter, workload_of(a)->parameters)
        if (parameter_get(a, parameter) != parameter_get(b, parameter))
            return false;
    return text_equal(a->data_hash, b->data_hash) && text_equal(a->command_hash, b->command_hash) &&
           text_equal(a->call_name, b->call_name);
}

bool case_same_engine(const struct case_spec *a, const struct case_spec *b)
{
    return text_equal(a->engine, b->engine) && a->library_number == b->library_number &&
           text_equal(a->engine_parameters, b->engine_parameters) &&
           text_equal(a->settings, b->settings);
}

bool case_same_backend(const struct case_spec *a, const struct case_spec *b)
{
    return case_same_engine(a, b) && text_equal(a->device, b->device) &&
           text_equal(a->instruction_set, b->instruction_set);
}
