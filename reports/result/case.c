#include "reports/result/case.h"

#include "base/text.h"
#include "base/units.h"

static const char *task_id(const struct case_spec *spec)
{
    if (spec->workload == WORKLOAD_BFGS)
        return text_format("bfgs/parameters=%zu", spec->rows);
    const struct training *training = &spec->training;
    const char *id = text_format("%zux%zu/trees=%u/depth=%u/bins=%u/%s", spec->rows, spec->columns,
                                 training->trees, training->depth, training->bins,
                                 training->objective == OBJECTIVE_BINARY ? "binary" : "regression");
    const struct {
        const char *name;
        double value, usual;
    } settings[] = {
        {"seed", training->seed, DEFAULT_SEED},
        {"rate", training->rate, DEFAULT_RATE},
        {"l2", training->l2, DEFAULT_L2},
        {"min-child-weight", training->min_child_weight, DEFAULT_MIN_CHILD_WEIGHT},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].value != settings[i].usual)
            id = text_format("%s/%s=%.12g", id, settings[i].name, settings[i].value);
    if (spec->constant_labels)
        id = text_format("%s/constant-labels", id);
    return spec->data_hash ? text_format("%s/data=%s", id, spec->data_hash) : id;
}

const char *case_id(const struct case_spec *spec)
{
    if (spec->workload == WORKLOAD_COMMAND)
        return text_format("command/%s", spec->parameters);
    const char *id = text_format("%s/%s", spec->engine, spec->device);
    if (spec->library_number > 1)
        id = text_format("%s/library=%u", id, spec->library_number);
    if (case_uses_threads(spec))
        id = text_format("%s/threads=%u", id, spec->threads);
    id = text_format("%s/%s", id, task_id(spec));
    if (!text_is_empty(spec->instruction_set))
        id = text_format("%s/isa=%s", id, spec->instruction_set);
    return text_is_empty(spec->parameters) ? id : text_format("%s/%s", id, spec->parameters);
}

const char *case_shape(const struct case_spec *spec)
{
    if (spec->workload == WORKLOAD_COMMAND)
        return text_or(spec->parameters, "?");
    if (spec->workload == WORKLOAD_BFGS)
        return text_format("%zu parameters", spec->rows);
    const struct training *training = &spec->training;
    const char *shape =
        text_format("%s x %zu, %s, depth %u", show_count((double)spec->rows), spec->columns,
                    show_plural(training->trees, "tree"), training->depth);
    if (training->bins != MAX_BINS)
        shape = text_format("%s, %u bins", shape, training->bins);
    return training->objective == OBJECTIVE_BINARY ? shape : text_format("%s, regression", shape);
}

const char *case_runner(const struct case_spec *spec)
{
    if (spec->workload == WORKLOAD_COMMAND)
        return "command";
    const char *number = spec->library_number > 1 ? text_format(" %u", spec->library_number) : "";
    const char *runner =
        text_format("%s%s on %s", text_or(spec->engine, "?"), number, text_or(spec->device, "?"));
    return spec->instruction_set ? text_format("%s (%s)", runner, spec->instruction_set) : runner;
}

static const char *threads_remark(const struct case_spec *spec)
{
    return case_uses_threads(spec) ? text_format(", %s", show_plural(spec->threads, "thread")) : "";
}

const char *case_title(const struct case_spec *spec)
{
    return text_format("%s: %s", case_runner(spec), case_label(spec));
}

const char *case_label(const struct case_spec *spec)
{
    return text_format("%s%s", case_shape(spec), threads_remark(spec));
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
    return spec->workload != WORKLOAD_COMMAND && (case_is_on_cpu(spec) || !case_is_reference(spec));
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
    const struct training *x = &a->training;
    const struct training *y = &b->training;
    return a->workload == b->workload && a->rows == b->rows && a->columns == b->columns &&
           text_equal(a->data_hash, b->data_hash) && a->constant_labels == b->constant_labels &&
           x->objective == y->objective && x->trees == y->trees && x->depth == y->depth &&
           x->bins == y->bins && x->seed == y->seed && x->rate == y->rate && x->l2 == y->l2 &&
           x->min_child_weight == y->min_child_weight;
}

bool case_same_engine(const struct case_spec *a, const struct case_spec *b)
{
    return text_equal(a->engine, b->engine) && a->library_number == b->library_number &&
           text_equal(a->parameters, b->parameters);
}

bool case_same_runner(const struct case_spec *a, const struct case_spec *b)
{
    return case_same_engine(a, b) && text_equal(a->device, b->device) &&
           text_equal(a->instruction_set, b->instruction_set);
}
