#include "bench/run/plan.h"

#include "base/text.h"
#include "bench/protocol/table_options.h"

enum { MAX_CASES = 10000, MANY_CPUS = 8 };

/* Where a preset's row runs. */
enum {
    ON_GPU = 1,
    ON_CPU = 2,
    ON_CPU_DRIVER = 4, /* such as PoCL, which takes about twenty times as long */
    ON_CPU_BESIDE_GPU = 8,
    ON_MANY_CPUS = 16, /* beside a GPU, too */
    SWEEP_THREADS = 32,
    REFERENCE_ONLY = 64,
    NATIVE = ON_GPU | ON_CPU,
    EVERYWHERE = NATIVE | ON_CPU_DRIVER,
};

/* Baselines are compared case by case, so rows may be added here but not changed. */
static const struct preset_row {
    struct shape shape;
    unsigned where;
} full_preset[] =
    {
        {{50, 20, 1000, 6, 255}, EVERYWHERE},
        {{1000, 50, 500, 6, 255}, EVERYWHERE},
        {{1000, 28, 100, 6, 255}, EVERYWHERE},
        {{5000, 28, 100, 6, 255}, EVERYWHERE},
        {{20000, 28, 100, 6, 255}, EVERYWHERE},
        {{100000, 28, 100, 6, 255}, NATIVE | SWEEP_THREADS},
        {{100000, 28, 100, 6, 63}, NATIVE},
        {{1000000, 28, 100, 6, 255}, NATIVE},
        {{1000000, 28, 100, 6, 63}, ON_GPU | ON_CPU_BESIDE_GPU},
        {{10000000, 28, 100, 6, 255}, ON_GPU | ON_MANY_CPUS | REFERENCE_ONLY},
        {{0}, 0},
},
  quick_preset[] = {
      {{50, 20, 200, 6, 255}, EVERYWHERE},
      {{1000, 50, 30, 6, 255}, EVERYWHERE},
      {{1000, 28, 20, 6, 255}, EVERYWHERE},
      {{10000, 28, 20, 6, 255}, EVERYWHERE},
      {{100000, 28, 20, 6, 255}, NATIVE | SWEEP_THREADS},
      {{1000000, 28, 20, 6, 255}, ON_GPU | ON_CPU_BESIDE_GPU},
      {{0}, 0},
};

bool plan_is_custom(const struct request *request)
{
    return request->file.path || request->bfgs_sizes.count || request->rows.count ||
           request->columns.count || request->trees.count || request->depths.count ||
           request->bins.count;
}

static struct case_spec make_spec(const struct suite *suite, const struct case_spec *runner,
                                  struct shape shape)
{
    const struct request *request = suite->request;
    const struct data_summary *data = &suite->result.data;
    bool regression = data->hash ? text_equal(data->objective, "regression")
                                 : request->file.objective == CHOOSE_REGRESSION;
    struct case_spec spec = *runner;
    spec.rows = data->hash ? data->training_rows : shape.rows;
    spec.columns = data->hash ? data->columns : shape.columns;
    spec.data_hash = data->hash;
    spec.constant_labels = request->constant_labels;
    spec.training = (struct training){regression ? OBJECTIVE_REGRESSION : OBJECTIVE_BINARY,
                                      shape.trees,
                                      shape.depth,
                                      shape.bins,
                                      (unsigned)request->seed,
                                      request->rate,
                                      request->l2,
                                      request->min_child_weight};
    return spec;
}

static void add_once(spec_list *specs, struct case_spec spec, size_t threads, struct error *error)
{
    spec.threads = (unsigned)threads;
    if (specs->count >= MAX_CASES) {
        error_set(error, ERROR_USAGE, "the lists make more than %d cases", MAX_CASES);
        return;
    }
    LIST_EACH (known, specs)
        if (known->threads == threads && case_same_task(known, &spec) &&
            case_same_runner(known, &spec))
            return;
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
    unsigned usable = suite_usable_cpus(suite);
    for (unsigned threads = 1; threads < usable; threads++) {
        bool telling = (threads & (threads - 1)) == 0 ||
                       threads == fact_number(host, "cpu.allowed_cores") ||
                       threads == fact_number(host, "cpu.allowed_fast_cores");
        if (case_is_on_cpu(&spec) ? telling : threads == usable / 4)
            add_once(specs, spec, threads, error);
    }
}

static void add_task(const struct suite *suite, struct case_spec spec, bool sweep, spec_list *specs,
                     struct error *error)
{
    const size_list *asked = &suite->request->threads;
    if (case_uses_threads(&spec) && asked->count) {
        LIST_EACH (threads, asked)
            add_once(specs, spec, *threads, error);
        return;
    }
    if (case_uses_threads(&spec) && sweep)
        add_thread_sweep(suite, spec, specs, error);
    add_once(specs, spec, suite_usable_cpus(suite), error);
}

/* Reads one digit of a mixed-radix counter. */
static size_t pick(const size_list *list, size_t usual, size_t *counter)
{
    if (list->count == 0)
        return usual;
    size_t value = list->items[*counter % list->count];
    *counter /= list->count;
    return value;
}

void plan_grid(const struct suite *suite, const struct case_spec *runner, struct shape usual,
               spec_list *specs, struct error *error)
{
    const struct request *request = suite->request;
    for (size_t i = 0; error->kind == ERROR_NONE; i++) {
        size_t counter = i;
        struct shape shape;
        shape.bins = (unsigned)pick(&request->bins, usual.bins, &counter);
        shape.depth = (unsigned)pick(&request->depths, usual.depth, &counter);
        shape.trees = (unsigned)pick(&request->trees, usual.trees, &counter);
        shape.rows = pick(&request->rows, usual.rows, &counter);
        shape.columns = pick(&request->columns, usual.columns, &counter);
        if (counter > 0)
            return;
        add_task(suite, make_spec(suite, runner, shape), false, specs, error);
    }
}

static unsigned place_of(const struct suite *suite, const struct case_spec *runner)
{
    if (!case_is_on_cpu(runner))
        return result_is_gpu(&suite->result, runner->device) ? ON_GPU : ON_CPU_DRIVER;
    LIST_EACH (other, &suite->runners)
        if (result_is_gpu(&suite->result, other->device))
            return ON_CPU | ON_CPU_BESIDE_GPU |
                   (suite_usable_cpus(suite) >= MANY_CPUS ? ON_MANY_CPUS : 0);
    return ON_CPU;
}

bool plan_is_on_cpu_driver(const struct suite *suite, const struct case_spec *runner)
{
    return place_of(suite, runner) == ON_CPU_DRIVER;
}

void plan_preset(const struct suite *suite, const struct case_spec *runner, spec_list *specs,
                 struct error *error)
{
    unsigned place = place_of(suite, runner);
    for (const struct preset_row *row = suite->request->quick ? quick_preset : full_preset;
         row->where; row++)
        if (row->where & place && (case_is_reference(runner) || !(row->where & REFERENCE_ONLY)))
            add_task(suite, make_spec(suite, runner, row->shape), row->where & SWEEP_THREADS, specs,
                     error);
}

static void add_bfgs(const struct suite *suite, const struct case_spec *runner, size_t parameters,
                     bool sweep, spec_list *specs, struct error *error)
{
    struct case_spec spec = *runner;
    spec.workload = WORKLOAD_BFGS;
    spec.rows = spec.columns = parameters;
    add_task(suite, spec, sweep, specs, error);
}

void plan_bfgs(const struct suite *suite, const struct case_spec *runner, spec_list *specs,
               struct error *error)
{
    enum { LARGEST_QUICK = 1024 };
    static const struct {
        size_t parameters;
        unsigned where;
    } preset[] = {{64, EVERYWHERE},   {256, EVERYWHERE},
                  {512, EVERYWHERE},  {1024, EVERYWHERE | SWEEP_THREADS},
                  {2048, EVERYWHERE}, {4096, NATIVE},
                  {6144, NATIVE},     {12288, ON_GPU | ON_MANY_CPUS},
                  {24576, ON_GPU}};
    const struct request *request = suite->request;
    LIST_EACH (size, &request->bfgs_sizes)
        add_bfgs(suite, runner, *size, false, specs, error);
    for (size_t i = 0; !request->bfgs_sizes.count && i < COUNT_OF(preset); i++)
        if (preset[i].where & place_of(suite, runner) &&
            (!request->quick || preset[i].parameters <= LARGEST_QUICK))
            add_bfgs(suite, runner, preset[i].parameters, preset[i].where & SWEEP_THREADS, specs,
                     error);
}
