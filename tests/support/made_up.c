#include "tests/support/made_up.h"

#include "base/text.h"
#include "reports/compare/compare.h"
#include "reports/result/schema.h"
#include "tests/support/tables.h"

#include <math.h>

static struct error error;

struct result *made_up_summary(void)
{
    static struct result summary;
    result_free(&summary);
    result_begin(&summary, RESULT_COMPARISON);
    summary.threshold = DEFAULT_THRESHOLD;
    return &summary;
}

static double next_pace(struct simulation *machine)
{
    machine->is_slow ^= random_share(&machine->seed) < machine->flip;
    double bell = random_share(&machine->seed) + random_share(&machine->seed) +
                  random_share(&machine->seed) - 1.5;
    return (machine->is_slow ? 190.0 / 85 : 1) * exp(2 * bell * machine->jitter);
}

static void add_cases(struct result *result, const char *device)
{
    static const struct {
        size_t rows;
        unsigned trees;
    } shapes[] = {{50, 1000}, {1000, 500}, {5000, 100}, {100000, 20}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct bench_case *item = record_add(&case_record, &result->cases, &error);
        item->spec = (struct case_spec){
            .engine = REFERENCE_ENGINE,
            .device = device,
            .threads = 2,
            .rows = shapes[i].rows,
            .columns = 20,
            .training = {OBJECTIVE_BINARY, shapes[i].trees, 6, MAX_BINS, 1, 0.1, 1, 1}};
        item->id = case_id(&item->spec);
        item->used.model_hash = "abc";
    }
}

static void add_sample(struct result *result, struct bench_case *item, struct simulation *machine,
                       double factor)
{
    double pace = next_pace(machine);
    struct control *control = LIST_ADD(&result->controls, &error);
    /* A neighbour slows the controls unevenly, and leaves the chain alone. */
    *control = (struct control){.at_s = (double)result->controls.count,
                                .compute_s = 2e-3 * pace,
                                .memory_s = 4e-3 * pace,
                                .threads_s = 3e-3 * pace,
                                .chain_s = 2e-4};
    struct sample *sample = record_add(&sample_record, &item->samples, &error);
    pace = next_pace(machine) * (case_is_on_cpu(&item->spec) ? 1 : factor);
    sample->prepare_s = pace * (1e-3 + 1e-7 * (double)item->spec.rows);
    sample->boost_s = pace * item->spec.training.trees * (1e-5 + 1e-8 * (double)item->spec.rows);
    sample->user_s = 0.9 * (sample->prepare_s + sample->boost_s);
    sample->system_s = 0.1 * (sample->prepare_s + sample->boost_s);
}

struct result *made_up_input(struct result *summary, struct simulation *machine, double factor)
{
    struct result *result = record_add(&result_record, &summary->inputs, &error);
    size_t number = summary->inputs.count;
    result_begin(result, RESULT_BENCH);
    result->name = text_format("r%zu", number);
    result->started = text_format("2030-01-%02zuT%02zu:00:00Z", 1 + number / 24, number % 24);
    result->duration_s = 60;
    fact_add_text(&result->environment, "cpu.model", "Made-up CPU", &error);
    fact_add_text(&result->environment, "os.kernel", "6.1", &error);
    fact_add_number(&result->environment, "cpu.allowed_threads", 2, NULL, &error);
    fact_add_number(&result->environment, "cpu.usable", 2, NULL, &error);
    struct device *device = record_add(&device_record, &result->devices, &error);
    *device = (struct device){"acme-gpu0", "Acme 100", DEVICE_GPU, "Acme", "1.0",
                              32,          0x1p30,     0x1p32,     {0},    NAN};
    add_cases(result, CPU_DEVICE);
    add_cases(result, device->id);
    for (int round = 0; round < 6; round++)
        LIST_EACH (item, &result->cases)
            add_sample(result, item, machine, factor);
    return result;
}
