#include "tests/support/checked_machine.h"

#include "reports/compare/compare.h"
#include "tests/support/shell.h"
#include "tests/support/tables.h"

#include <math.h>

struct simulation machine;
struct result store, summary;
static struct error error;

void scale_samples(struct bench_case *item, const double *factors, size_t count)
{
    for (size_t i = 0; i < item->samples.count; i++) {
        item->samples.items[i].prepare_s *= factors[i % count];
        item->samples.items[i].boost_s *= factors[i % count];
    }
}

void scale_case(struct bench_case *item, double factor)
{
    scale_samples(item, &factor, 1);
}

void add_neighbour(struct result *run, size_t first_control, double factor)
{
    for (size_t i = first_control; i < run->controls.count; i++)
        run->controls.items[i].core_s *= factor;
}

/* A control comes before each sample. A neighbour slows the cores' one more than any case. */
static void add_short_controls(struct result *run)
{
    LIST_EACH (control, &run->controls) {
        double pace = control->compute_s / 2e-3;
        control->core_s = 4e-5 * pow(pace, 1.3);
        control->handover_s = 1e-7;
        control->system_call_s = control->allocation_s = 1e-7 * pace;
        control->page_fault_s = control->wake_s = 2e-6 * pace;
    }
    for (size_t i = 0; i < run->controls.count; i++)
        run->cases.items[i % run->cases.count].samples.items[i / run->cases.count].at_s =
            (double)i + 1.5;
}

struct result *add_run(double factor)
{
    struct result *run = made_up_input(&store, &machine, 1);
    struct bench_case *last = &run->cases.items[run->cases.count - 1];
    last->spec.engine = "xgboost";
    last->spec.device = CPU_DEVICE;
    last->id = case_id(&last->spec);
    add_short_controls(run);
    LIST_EACH (item, &run->cases)
        scale_case(item, factor);
    return run;
}

struct tally judge(void)
{
    struct result *newest = &store.inputs.items[store.inputs.count - 1];
    static struct result inputs[2];
    inputs[0] = store.inputs.items[0];
    inputs[0].history.items = store.inputs.items;
    inputs[0].history.count = store.inputs.count - 1;
    inputs[1] = *newest;
    summary.inputs = (__typeof__(summary.inputs)){0};
    result_free(&summary);
    result_begin(&summary, RESULT_CHECK);
    summary.threshold = DEFAULT_THRESHOLD;
    summary.inputs.items = inputs;
    summary.inputs.count = COUNT_OF(inputs);
    compare_inputs(&summary, &error);
    newest->was_slower = finding_of(&summary, "slower") != NULL;
    return tally_of(&summary);
}

struct tally check(double factor)
{
    add_run(factor);
    return judge();
}

double luck(double size)
{
    return exp(size * (random_share(&machine.seed) + random_share(&machine.seed) - 1));
}

void begin_store(double size_of_luck)
{
    result_free(&store);
    result_begin(&store, RESULT_SET);
    for (int i = 0; i < 6; i++)
        add_run(luck(size_of_luck));
}

void begin_machine(void)
{
    machine = (struct simulation){.seed = 11, .jitter = 0.005};
    begin_store(0.02);
}
