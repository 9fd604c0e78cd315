#include "bench/commands/plan/plan.h"

#include "bench/commands/plan/long_cases.h"
#include "bench/commands/plan/own_work.h"

#include <stdlib.h>

enum { MAX_CASES = 10000, MANY_CPUS = 8 };

/* The shape, with the request's value for each parameter that is not swept. */
static struct case_spec make_spec(const struct suite *suite, const struct case_spec *backend,
                                  struct shape shape)
{
    const struct request *request = suite->request;
    struct case_spec spec = *backend;
    shape_apply(shape, request->workload, &spec);
    EACH_PARAMETER (parameter, workload_of(&spec)->parameters) {
        number_list given = request_values(request, parameter);
        if (given.count && !parameter->is_swept)
            parameter_set(&spec, parameter, given.items[0]);
    }
    return spec;
}

/* The whole table, unless --rows then asks for a subset. */
static void use_table(const struct data_summary *data, struct case_spec *spec)
{
    spec->data_hash = data->hash;
    spec->rows = data->training_rows;
    spec->columns = data->columns;
    spec->training.objective = data->objective;
    spec->training.classes = data->classes;
}

static void add_case(spec_list *specs, struct case_spec spec, size_t threads, struct error *error)
{
    if (specs->count >= MAX_CASES) {
        error_set(error, ERROR_USAGE, "the lists make more than %d cases", MAX_CASES);
        return;
    }
    spec.threads = (unsigned)threads;
    struct case_spec *added = LIST_ADD(specs, error);
    if (added)
        *added = spec;
}

/* Powers of two, and the counts at which slower cores and SMT siblings come in. A library that
 * drives a GPU is only tried with a quarter of the threads. */
static void add_thread_sweep(const struct suite *suite, struct case_spec spec, spec_list *specs,
                             struct error *error)
{
    const fact_list *host = &suite->result.environment;
    unsigned usable = site_usable_cpus(&suite->site);
    for (unsigned threads = 1; threads < usable; threads++) {
        bool is_power_of_two = (threads & (threads - 1)) == 0;
        bool is_telling = is_power_of_two || threads == fact_number(host, "cpu.allowed_cores") ||
                          threads == fact_number(host, "cpu.allowed_fast_cores");
        if (case_is_on_cpu(&spec) ? is_telling : threads == usable / 4)
            add_case(specs, spec, threads, error);
    }
}

/* A backend has rounds and threads only if the user's settings decide them. */
static void add_task(const struct suite *suite, const struct case_spec *backend,
                     struct case_spec spec, bool sweep, spec_list *specs, struct error *error)
{
    if (backend->training.trees)
        spec.training.trees = backend->training.trees;
    own_work_complete(suite->request, &spec);
    const size_list *asked = &suite->request->threads;
    if (spec.threads) {
        add_case(specs, spec, spec.threads, error);
        return;
    }
    if (case_uses_threads(&spec) && asked->count) {
        LIST_EACH (threads, asked)
            add_case(specs, spec, *threads, error);
        return;
    }
    if (case_uses_threads(&spec) && sweep)
        add_thread_sweep(suite, spec, specs, error);
    add_case(specs, spec, site_usable_cpus(&suite->site), error);
}

/* Adds a task for every mix of the values of this parameter and of those after it. */
static void add_mixes(const struct suite *suite, const struct case_spec *backend,
                      struct case_spec spec, const struct parameter *parameter, spec_list *specs,
                      struct error *error)
{
    if (!parameter->field.key) {
        add_task(suite, backend, spec, false, specs, error);
        return;
    }
    number_list given =
        parameter->is_swept ? request_values(suite->request, parameter) : (number_list){0};
    if (given.count == 0)
        add_mixes(suite, backend, spec, parameter + 1, specs, error);
    for (size_t i = 0; i < given.count && error->kind == ERROR_NONE; i++) {
        parameter_set(&spec, parameter, given.items[i]);
        add_mixes(suite, backend, spec, parameter + 1, specs, error);
    }
}

static void add_grid(const struct suite *suite, const struct case_spec *backend, struct shape usual,
                     spec_list *specs, struct error *error)
{
    struct case_spec spec = make_spec(suite, backend, usual);
    if (suite->result.data.hash)
        use_table(&suite->result.data, &spec);
    add_mixes(suite, backend, spec, workload_of(&spec)->parameters, specs, error);
}

static void add_beside(const struct case_spec *reference, struct case_spec spec, spec_list *specs,
                       struct error *error)
{
    spec = (struct case_spec){.engine = reference->engine,
                              .library_number = reference->library_number,
                              .device = reference->device,
                              .instruction_set = reference->instruction_set,
                              .threads = spec.threads,
                              .rows = spec.rows,
                              .columns = spec.columns,
                              .training = spec.training,
                              .constant_labels = spec.constant_labels,
                              .zeros = spec.zeros,
                              .missing = spec.missing,
                              .data_hash = spec.data_hash};
    LIST_EACH (other, specs)
        if (case_same_backend(other, &spec) && case_same_task(other, &spec) &&
            (other->threads == spec.threads || !case_uses_threads(&spec)))
            return;
    add_case(specs, spec, spec.threads, error);
}

static spec_list cases_with_settings(const struct suite *suite, struct shape usual,
                                     struct error *error)
{
    spec_list specs = {0};
    LIST_EACH (backend, &suite->backends)
        if (backend->settings)
            add_grid(suite, backend, usual, &specs, error);
    return specs;
}

void plan_grid(const struct suite *suite, const struct case_spec *backend, struct shape usual,
               spec_list *specs, struct error *error)
{
    if (!case_is_reference(backend) || !suite->request->settings_files.count) {
        add_grid(suite, backend, usual, specs, error);
        return;
    }
    spec_list others = cases_with_settings(suite, usual, error);
    LIST_EACH (other, &others)
        if (!own_work_for_reference(other, &other->training))
            add_beside(backend, *other, specs, error);
    free(others.items);
}

void plan_explain_reference(struct suite *suite, struct error *error)
{
    bool is_named = false;
    LIST_EACH (backend, &suite->backends)
        is_named |= case_is_reference(backend);
    spec_list others =
        is_named ? cases_with_settings(suite, (struct shape){0}, error) : (spec_list){0};
    const char *last_engine = NULL;
    LIST_EACH (other, &others) {
        const char *reason = own_work_for_reference(other, &other->training);
        if (!reason || text_equal(other->engine, last_engine))
            continue;
        last_engine = other->engine;
        finding_add(&suite->result.findings,
                    finding_make(FINDING_SETTINGS,
                                 text_format("The reference does not run beside %s%s%s: %s.",
                                             other->engine, other->swept ? " with " : "",
                                             text_or(other->swept, ""), reason),
                                 NULL),
                    error);
    }
    free(others.items);
}

void plan_shape(const struct suite *suite, const struct case_spec *backend, struct shape shape,
                spec_list *specs, struct error *error)
{
    struct case_spec spec = make_spec(suite, backend, shape);
    const struct parameter *objective = PARAMETER(training.objective);
    if (spec.workload == WORKLOAD_TREES)
        parameter_set(&spec, objective, objective->usual);
    spec.training.classes = 0;
    spec.settings = NULL;
    own_work_complete(suite->request, &spec);
    add_case(specs, spec, site_usable_cpus(&suite->site), error);
}

static unsigned place_of(const struct suite *suite, const struct case_spec *backend)
{
    if (!case_is_on_cpu(backend))
        return result_is_gpu(&suite->result, backend->device) ? ON_GPU : ON_CPU_DRIVER;
    LIST_EACH (other, &suite->backends)
        if (result_is_gpu(&suite->result, other->device))
            return ON_CPU | ON_CPU_BESIDE_GPU |
                   (site_usable_cpus(&suite->site) >= MANY_CPUS ? ON_MANY_CPUS : 0);
    return ON_CPU;
}

bool plan_is_on_cpu_driver(const struct suite *suite, const struct case_spec *backend)
{
    return place_of(suite, backend) == ON_CPU_DRIVER;
}

void plan_preset(const struct suite *suite, const struct case_spec *backend, enum preset_kind kind,
                 spec_list *specs, struct error *error)
{
    unsigned place = place_of(suite, backend);
    const struct preset_row *row = workload_plan_of(suite->request->workload)->presets[kind];
    for (; row->where; row++)
        if (row->where & place && (case_is_reference(backend) || !(row->where & REFERENCE_ONLY)))
            add_task(suite, backend, make_spec(suite, backend, row->shape),
                     row->where & SWEEP_THREADS, specs, error);
    if (kind == PRESET_FULL)
        plan_long_cases(suite, backend, specs, error);
}
