/* The plan of the workload of boosted trees. A shape is rows, columns, trees, depth and bins. The
 * hashes belong to workload version 1. */
#include "bench/target/workloads/workload_plan.h"
#include "kernels/gbt/generate.h"

static const struct preset_row full_preset[] = {
    {{{50, 20, 1000, 6, 255}}, EVERYWHERE, "d99662a733553b7d"},
    {{{1000, 50, 500, 6, 255}}, EVERYWHERE, "5f450b8b5f5dc4c2"},
    {{{1000, 28, 100, 6, 255}}, EVERYWHERE, "c868539a277f2b43"},
    {{{5000, 28, 100, 6, 255}}, EVERYWHERE, "74a176bf9293eb23"},
    {{{20000, 28, 100, 6, 255}}, EVERYWHERE, "70dab5cc87f8cd46"},
    {{{100000, 28, 100, 6, 255}}, ON_CPU_AND_GPU | SWEEP_THREADS, "7d7b033edcf18f60"},
    {{{100000, 28, 100, 6, 63}}, ON_CPU_AND_GPU, "56b2f1080e7fceab"},
    {{{1000000, 28, 100, 6, 255}}, ON_CPU_AND_GPU, "9878960015d8862a"},
    {{{1000000, 28, 100, 6, 63}}, ON_GPU | ON_CPU_BESIDE_GPU, "e9efe2a0cbf21a78"},
    {{{10000000, 28, 100, 6, 255}}, ON_GPU | ON_MANY_CPUS | REFERENCE_ONLY, "294580e2bbe0483f"},
    {.where = 0},
};

static const struct preset_row quick_preset[] = {
    {{{50, 20, 200, 6, 255}}, EVERYWHERE, "c43849f55ce2671d"},
    {{{1000, 50, 30, 6, 255}}, EVERYWHERE, "3f8befde61a42330"},
    {{{1000, 28, 20, 6, 255}}, EVERYWHERE, "cc43161aad90fff0"},
    {{{10000, 28, 20, 6, 255}}, EVERYWHERE, "8d6de1215beceec3"},
    {{{100000, 28, 20, 6, 255}}, ON_CPU_AND_GPU | SWEEP_THREADS, "6219279080756855"},
    {{{1000000, 28, 20, 6, 255}}, ON_GPU | ON_CPU_BESIDE_GPU, "ff95209ce17d7f4e"},
    {.where = 0},
};

static const struct preset_row short_preset[] = {
    {{{20000, 28, 20, 6, 255}}, ON_CPU_AND_GPU, "e40fdf205ad9bc9e"},
    {{{1000, 28, 10, 6, 255}}, ON_CPU_DRIVER, "45fa4ba2618b4a10"},
    {.where = 0},
};

static struct memory_need estimate_memory(const struct case_spec *spec)
{
    const struct engine *engine = engine_for(spec, &(struct error){0});
    struct memory_need need = engine ? engine->estimate_memory(spec) : (struct memory_need){0};
    const struct training *training = &spec->training;
    size_t held_out_rows = MIN_OF(generate_held_out_rows(spec->rows), spec->rows / 4);
    double table_bytes =
        (double)(spec->rows + held_out_rows) * (double)(spec->columns + 1) * sizeof(float);
    double outputs = training_outputs(training);
    double model_bytes = 8.0 * training->trees * outputs * (double)(1U << training->depth) +
                         2048.0 * (double)spec->columns;
    double prediction_bytes = (double)held_out_rows * outputs * sizeof(double);
    need.host_bytes += table_bytes + model_bytes + prediction_bytes;
    return need;
}

/* Even on a tiny table, a round costs as much as a few thousand rows. */
static double cells_touched(const struct case_spec *spec)
{
    double trees = (double)spec->training.trees * training_outputs(&spec->training);
    return (double)(spec->rows + 5000) * (double)spec->columns * trees;
}

const struct workload_plan trees_plan = {
    .presets =
        {[PRESET_FULL] = full_preset, [PRESET_QUICK] = quick_preset, [PRESET_SHORT] = short_preset},
    .quick_defaults = {.values = {0, 0, 20}},
    .sample_job = JOB_TRAIN,
    .estimate_memory = estimate_memory,
    .cells_touched = cells_touched,
};
