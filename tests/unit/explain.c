/* Made-up timings of the cases that people report as slow. */
#include "reports/analysis/explain.h"
#include "reports/analysis/findings.h"
#include "reports/result/schema.h"
#include "tests/support/shell.h"

static struct result result;
static struct error error;

static void start(void)
{
    result_init(&result);
    struct device *gpu = record_add(&device_record, &result.devices, &error);
    gpu->id = "amd-gpu0";
    gpu->type = DEVICE_GPU;
    fact_add_number(&result.environment, "cpu.allowed_threads", 12, NULL, &error);
    fact_add_number(&result.environment, "cpu.allowed_cores", 8, NULL, &error);
    fact_add_number(&result.environment, "cpu.allowed_fast_cores", 4, NULL, &error);
}

static void finish(void)
{
    result_free(&result);
}

TestSuite(explain, .init = start, .fini = finish);

static struct bench_case *add(const char *device, unsigned threads, size_t rows, double seconds)
{
    struct bench_case *item = record_add(&case_record, &result.cases, &error);
    item->spec = (struct case_spec){.engine = "lightgbm",
                                    .device = device,
                                    .threads = threads,
                                    .rows = rows,
                                    .columns = 28,
                                    .training = {OBJECTIVE_BINARY, 100, 6, 255}};
    for (int i = -1; i <= 1; i++) {
        struct sample *sample = record_add(&sample_record, &item->samples, &error);
        sample->prepare_s = 0;
        sample->boost_s = seconds * (1 + 0.02 * i);
    }
    return item;
}

Test(explain, an_idle_gpu_comes_with_its_crossover_bins_and_threads)
{
    const double cpu[] = {0.2, 0.1, 1, 10};
    const double gpu[] = {0.1, 0.5, 2, 5}; /* its win at the smallest size does not last */
    for (size_t i = 0, rows = 1000; i < 4; i++, rows *= 10) {
        add("cpu", 8, rows, cpu[i]);
        struct profile *profile = &add("amd-gpu0", 8, rows, gpu[i])->profile;
        profile->gpu_busy_share = 0.2;
        profile->cpus_used = 7.9;
    }
    add("amd-gpu0", 8, 1000000, 2.5)->spec.training.bins = 63;
    add("amd-gpu0", 2, 100000, 4);
    explain_timings(&result, &error);
    expect_finding(&result, "gpu-idle", SEVERITY_WARNING, "only 20% busy");
    expect_finding(&result, "gpu-idle", SEVERITY_WARNING,
                   "from 1M rows, and does not at 100k rows");
    expect_finding(&result, "gpu-idle", SEVERITY_WARNING, "63 bins are 2.0 times as fast as 255");
    expect_finding(&result, "gpu-idle", SEVERITY_WARNING, "the best count is 8 threads");
}

Test(explain, a_throttled_gpu_is_a_warning_once_its_clock_has_dropped)
{
    struct profile *profile = &add("amd-gpu0", 8, 100000, 2)->profile;
    profile->gpu_busy_share = 0.9;
    profile->gpu_throttling = "its temperature";
    profile->gpu_max_clock_mhz = 2000;
    profile->gpu_clock_mhz = 1950;
    explain_timings(&result, &error);
    cr_assert_null(finding_of(&result, "gpu-throttled"));
    profile->gpu_clock_mhz = 1200;
    explain_timings(&result, &error);
    expect_finding(&result, "gpu-throttled", SEVERITY_WARNING,
                   "1200 of 2000 MHz by its temperature");
}

Test(explain, a_healthy_machine_has_no_finding)
{
    add("cpu", 1, 100000, 8);
    add("cpu", 8, 100000, 1.1);
    add("cpu", 12, 100000, 1.15);
    add("amd-gpu0", 8, 100000, 2)->profile.gpu_busy_share = 0.9;
    explain_timings(&result, &error);
    cr_assert_str_empty(all_findings(&result));
    EXPECT_IN(explanation_of(&result, "crossover"), "does not beat the CPU");
}

Test(explain, the_cost_of_a_round_is_parted_from_that_of_a_row)
{
    for (size_t rows = 50; rows < 10000000; rows *= 20)
        add("cpu", 8, rows, 100 * (700e-6 + 3e-9 * (double)rows));
    explain_timings(&result, &error);
    EXPECT_IN(explanation_of(&result, "costs"), "a round costs 700 us, plus 3");
}

Test(explain, a_smaller_table_that_is_slower_is_a_finding_and_gets_no_line)
{
    add("cpu", 8, 8000, 0.6);
    add("cpu", 8, 10000, 0.1);
    explain_timings(&result, &error);
    expect_finding(&result, "size-anomaly", SEVERITY_WARNING,
                   "6.0 times as long at 8000 rows as at 10k rows");
    EXPECT_IN(explanation_of(&result, "costs"), "No straight line fits");
    cr_expect(!text_has(explanation_of(&result, "costs"), "a round costs"));
}

Test(explain, a_jump_between_near_sizes_is_a_finding)
{
    add("cpu", 8, 1000, 0.02);
    add("cpu", 8, 8000, 0.1);
    add("cpu", 8, 10000, 0.6);
    explain_timings(&result, &error);
    expect_finding(&result, "size-anomaly", SEVERITY_WARNING, "at 10k rows as at 8000 rows");
    EXPECT_IN(explanation_of(&result, "costs"), "No straight line fits");
}

Test(explain, sizes_are_not_out_of_step_by_one_fast_sample_or_by_other_threads)
{
    add("cpu", 8, 8000, 0.6)->samples.items[0].boost_s = 0.09;
    add("cpu", 8, 10000, 0.1);
    add("cpu", 12, 9000, 0.6);
    add("cpu", 8, 10000000, 500);
    explain_timings(&result, &error);
    cr_assert_null(finding_of(&result, "size-anomaly"));
}

Test(explain, failures_are_reported_once_and_a_skipped_extra_case_never)
{
    const struct status crash = {.outcome = OUTCOME_CRASHED, .reason = "it died"};
    add("amd-gpu0", 8, 1000, 1);
    add("amd-gpu0", 8, 2000, 1)->status = crash;
    struct bench_case *extra = add("cuda", 8, 1000, 1);
    extra->is_extra = true;
    extra->status = status_skipped("it is not built for CUDA");
    find_case_problems(&result, &error);
    result.cases.items[0].status = crash;
    find_case_problems(&result, &error);
    expect_finding(&result, "crash", SEVERITY_FAULT, "2000 x 28");
    cr_assert_eq(result.findings.count, 1, "%s", all_findings(&result));
}

Test(explain, more_threads_can_be_slower)
{
    add("cpu", 4, 100000, 1.5);
    add("cpu", 8, 100000, 1);
    add("cpu", 12, 100000, 2);
    explain_timings(&result, &error);
    expect_finding(&result, "too-many-threads", SEVERITY_WARNING, "Use 8 threads");
    expect_finding(&result, "too-many-threads", SEVERITY_WARNING, "SMT");
    EXPECT_IN(explanation_of(&result, "threads"),
              "the slower cores (8 threads) it is 1.5 times as fast");
    EXPECT_IN(explanation_of(&result, "threads"),
              "SMT siblings (12 threads) it is 2.0 times as slow");
}

Test(explain, under_a_quota_smt_is_not_blamed)
{
    fact_add_number(&result.environment, "cpu.quota", 2, "CPUs", &error);
    add("cpu", 8, 100000, 3);
    const struct bench_case *most = add("cpu", 12, 100000, 300);
    LIST_EACH (sample, &most->samples)
        sample->throttled_share = 0.97;
    explain_timings(&result, &error);
    expect_finding(&result, "cpu-quota", SEVERITY_WARNING, "throttled it in 97%");
    cr_assert(!strstr(all_findings(&result), "SMT") &&
              !strstr(explanation_of(&result, "threads"), "SMT"));
}

Test(explain, one_slow_sample_is_only_noise)
{
    add("cpu", 8, 100000, 1);
    struct bench_case *item = add("cpu", 12, 100000, 2);
    item->samples.items[0].boost_s = 0.9;
    item->samples.items[1].early_round_s = 0.01;
    item->samples.items[1].late_round_s = 0.05;
    explain_timings(&result, &error);
    cr_assert(!finding_of(&result, "too-many-threads") && !finding_of(&result, "rounds-slow-down"));
}
