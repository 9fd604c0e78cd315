/* PoCL poses as a GPU on the bus, and a fake NVML tells of its neighbour. */
#include "tests/support/shell.h"

#include <math.h>

static void install_nvml(void)
{
    scratch_enter();
    cr_assert_eq(shell("ln -s $FAKES/nvml.so libnvidia-ml.so.1").code, 0);
}

TestSuite(shared_gpu, .init = install_nvml, .fini = scratch_leave);

#define ON_GPU "export LD_LIBRARY_PATH=$PWD; faulty gpu,pci,"
#define BENCH " treeprobe bench --device gpu --columns 4 --trees 1 --depth 1 --repeats 1 --rows "

static const struct sample *first_sample(const struct result *result)
{
    cr_assert(result->cases.count > 0 && result->cases.items[0].samples.count > 0);
    return result->cases.items[0].samples.items;
}

Test(shared_gpu, a_busy_neighbour_is_named_once)
{
    const struct result *result =
        measure(0, "sh -c 'echo $$ >pid'; " ON_GPU
                   "neighbour=$(cat pid),busy=55,by-process,lag=1000" BENCH "100,200");
    cr_expect_eq(first_sample(result)->other_gpu_share, 0.55);
    EXPECT_IN(first_sample(result)->other_gpu_programs,
              text_format("process %s", shell("printf %%s $(cat pid)").out));
    expect_finding(result, "noisy", SEVERITY_WARNING, "55% busy. It is in use by process ");
    expect_finding(result, "noisy", SEVERITY_WARNING, result->devices.items[0].name);
    size_t count = 0;
    LIST_EACH (finding, &result->findings)
        count += text_has(finding->message, "Other programs kept the GPU");
    cr_expect_eq(count, 1);
}

Test(shared_gpu, a_neighbour_outside_the_container_is_still_seen)
{
    expect_finding(measure(0, ON_GPU "busy=90,free=4000" BENCH "100"), "noisy", SEVERITY_WARNING,
                   "90% busy. Their names cannot be seen");
}

Test(shared_gpu, our_previous_worker_is_no_neighbour)
{
    static const char *const others[] = {"lag=1000", "busy=4",
                                         "lag=2,neighbour=1,free=4000,by-process"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const struct sample *sample = first_sample(measure(0, ON_GPU "%s" BENCH "100", others[i]));
        cr_expect(sample->other_gpu_share == 0 && !sample->other_gpu_programs, "%s", others[i]);
    }
}

Test(shared_gpu, without_counters_the_share_is_unknown)
{
    cr_expect(isnan(first_sample(measure(0, "faulty gpu" BENCH "100"))->other_gpu_share));
}

Test(shared_gpu, only_what_fits_in_the_free_memory_runs)
{
    const struct result *result = measure(3, ON_GPU "neighbour=1,free=270" BENCH "100,2M");
    cr_expect(result->cases.items[0].status.outcome == OUTCOME_OK &&
              result->cases.items[1].status.outcome == OUTCOME_SKIPPED);
    expect_finding(result, "skipped", SEVERITY_WARNING, "leave 270 MiB of 8 GiB free");
}

Test(shared_gpu, a_failure_is_a_shortage_only_if_the_memory_was_taken_meanwhile)
{
    expect_finding(measure(3, ON_GPU "allow=1,free-later=10" BENCH "100"), "skipped",
                   SEVERITY_WARNING, "other programs leave 10");
    expect_finding(measure(1, ON_GPU "allow=1,free-later=4000" BENCH "100"), "error",
                   SEVERITY_FAULT, "CL_INVALID_BUFFER_SIZE");
}

Test(shared_gpu, a_full_card_is_no_fault_of_verify)
{
    expect_finding(measure(3, ON_GPU "neighbour=1,free=10 treeprobe verify --quick --device gpu"),
                   "skipped", SEVERITY_WARNING, "other programs leave 10");
}

Test(shared_gpu, the_pci_id_comes_from_nvml_where_sysfs_lacks_it)
{
    const struct result *result = measure(0, ON_GPU " treeprobe probe");
    EXPECT_IN(fact_text(&result->devices.items[0].facts, "pci_id"), "10de:2330");
}

/* The layer delays each launch, so that a small training lasts long enough for the counter. */
Test(shared_gpu, energy_is_given_for_a_training_of_over_a_second)
{
    const struct sample *sample =
        first_sample(measure(0, ON_GPU "watts=300,delay=150000" BENCH "100 -o r.json"));
    double seconds = sample->prepare_s + sample->boost_s;
    cr_assert_geq(seconds, 1);
    cr_expect_geq(sample->gpu_joules, 300 * (seconds - 0.1));
    cr_expect_leq(sample->gpu_joules, 300 * 2 * seconds);
    EXPECT_IN(shell("treeprobe report r.json --format md").out, "Energy of a training");
}
