#include "reports/analysis/timings.h"
#include "tests/support/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SMALL " --rows 600 --columns 5 --trees 4 --depth 3 --repeats 1"

TestSuite(bench, .init = scratch_enter, .fini = scratch_leave);

Test(bench, sweeps_a_grid_and_gets_one_model_for_each_task)
{
    const struct result *result =
        measure(0, "treeprobe bench --device cpu,opencl --rows 1k,1.5k --columns 5 --trees 9 "
                   "--depth 2,3 --threads 1,3 --repeats 2");
    cr_assert_eq(result->cases.count, 4 * (2 + result->devices.count));
    cr_assert_str_eq(result->cases.items[0].id,
                     "reference/cpu/threads=1/1000x5/trees=9/depth=2/bins=255/binary");
    LIST_EACH (item, &result->cases) {
        const struct sample *sample = item->samples.items;
        cr_assert(item->status.outcome == OUTCOME_OK && item->samples.count == 2 &&
                  item->loss < log(2));
        cr_assert(sample->startup_s > 0 && sample->build_s > 0 && sample->prepare_s > 0 &&
                  sample->boost_s > 0);
        cr_assert(sample->user_s >= 0 && sample->system_s >= 0 && sample->peak_memory_bytes > 1e6);
        cr_assert_str_eq(item->used.device, item->spec.device);
        LIST_EACH (other, &result->cases)
            cr_assert_eq(text_equal(item->used.model_hash, other->used.model_hash),
                         case_same_task(&item->spec, &other->spec));
    }
    EXPECT_IN(explanation_of(result, "phases"), "histograms");
    EXPECT_IN(explanation_of(result, "phases"), "upload");
}

Test(bench, trains_on_a_file_whose_name_is_not_utf8)
{
    shell("awk 'BEGIN { print \"x;noise;y\"; for (i = 0; i < 200; i++) print i %% 7 \",5;\" i * 37 "
          "%% 11 \";\" (i %% 7 > 3 ? \"yes\" : \"no\") }'"
          " >'caf\xE9.csv'");
    const struct result *result =
        measure(0, "treeprobe bench --device cpu --repeats 1 --target y --data 'caf\xE9.csv'");
    cr_assert(result->data.training_rows == 160 && result->data.held_out_rows == 40);
    cr_assert_lt(result->cases.items[0].loss, 0.05);
}

Test(bench, a_wrong_model_gets_no_time)
{
    const struct result *result =
        measure(1, "faulty flip-bit treeprobe bench --device opencl" SMALL);
    cr_assert(result->cases.items[0].status.outcome == OUTCOME_WRONG &&
              result->cases.items[0].samples.count == 0);
    expect_finding(result, "wrong-result", SEVERITY_FAULT, "portable loops give");
}

Test(bench, a_wrong_model_is_narrowed_to_its_tree_and_kernel)
{
    const struct result *result =
        measure(1, "FAULT_FROM='scores[row] = score[i];' FAULT_TO='scores[row] = score[i] + (round "
                   "== 2 && row == 77);' "
                   "faulty misoptimise treeprobe bench --device opencl" SMALL);
    expect_finding(result, "wrong-result", SEVERITY_FAULT,
                   "the kernel advance_rows is the first to differ");
    expect_finding(result, "wrong-result", SEVERITY_FAULT,
                   "in tree 2 at level 2, element 77 of the scores");
    expect_finding(result, "wrong-result", SEVERITY_FAULT, "with optimisation off");
    cr_expect_null(strstr(all_findings(result), "also wrong"), "%s", all_findings(result));
}

Test(bench, models_that_differ_within_a_process_are_narrowed_to_their_kernel)
{
    const struct result *result = measure(1, "FAULT_KERNEL=count_histograms faulty lose-launch=23 "
                                             "treeprobe bench --device opencl" SMALL);
    expect_finding(result, "wrong-result", SEVERITY_FAULT,
                   "the kernel count_histograms is the first to differ");
}

Test(bench, wrong_bins_on_a_card_are_narrowed_to_their_kernel)
{
    static const char *const faults[][3] = {
        {"cuts->count = gaps;", "cuts->count = gaps / 2;", "cut_samples"},
        {"uint node = 1;", "uint node = 1; key += 1 << 20;", "bin_rows"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const struct result *result =
            measure(1,
                    "FAULT_FROM='%s' FAULT_TO='%s' faulty own-memory,miscompile treeprobe "
                    "bench --device opencl --rows 33000 --columns 2 --trees 2 --depth 2",
                    faults[i][0], faults[i][1]);
        expect_finding(result, "wrong-result", SEVERITY_FAULT,
                       text_format("the kernel %s is the first to differ", faults[i][2]));
    }
}

Test(bench, a_card_without_room_for_the_values_leaves_the_binning_to_the_host)
{
    const struct result *result =
        measure(0, "faulty own-memory,no-room-for=3696000 treeprobe bench --device opencl --rows "
                   "33000 --columns 28 --trees 2 --depth 2 --repeats 1");
    cr_assert_eq(result->cases.items[0].status.outcome, OUTCOME_OK);
}

Test(bench, harmless_oddities_of_a_driver_pass)
{
    const struct result *result = measure(
        0,
        "faulty dirty-buffers,group-limit=256,claim=100000,allow=100000,timer-slow=42,failed-query "
        "treeprobe bench --device opencl --rows 9000 --columns 5 --trees 3 --depth 3 --repeats 1");
    cr_assert_eq(result->cases.items[0].status.outcome, OUTCOME_OK);
    EXPECT_IN(result->cases.items[0].used.version, "groups of 256");
    cr_assert_null(strstr(explanation_of(result, "phases"), "histograms"),
                   "no figure may come from a wrong timer");
}

Test(bench, a_crash_or_hang_names_its_phase_and_the_sweep_goes_on)
{
    static const struct {
        const char *fault, *id, *phase;
        enum outcome outcome;
    } cases[] = {
        {"crash-build", "driver-crash", "build", OUTCOME_CRASHED},
        {"hang-build", "driver-hang", "build", OUTCOME_TIMED_OUT},
        {"fail-build", "error", "build", OUTCOME_ERROR},
        {"crash-exit", "driver-crash", "exit", OUTCOME_CRASHED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct result *result =
            measure(1, "faulty %s treeprobe bench --device opencl,cpu --timeout %d" SMALL,
                    cases[i].fault, cases[i].outcome == OUTCOME_TIMED_OUT ? 3 : 120);
        const struct status *status = &result->cases.items[1].status;
        cr_assert_eq(result->cases.items[0].status.outcome, OUTCOME_OK);
        cr_assert(status->outcome == cases[i].outcome &&
                      text_equal(phase_name(status->phase), cases[i].phase),
                  "%s", cases[i].fault);
        expect_finding(result, cases[i].id, SEVERITY_FAULT, cases[i].phase);
        if (cases[i].outcome == OUTCOME_CRASHED)
            EXPECT_IN(status->log, "last words");
    }
}

Test(bench, gpu_never_means_a_cpu_driver)
{
    const struct result *result = measure(0, "treeprobe probe");
    LIST_EACH (device, &result->devices)
        if (device->type == DEVICE_GPU)
            cr_skip_test("this machine has a GPU");
    result = measure(3, "treeprobe bench --device gpu" SMALL);
    cr_assert_eq(result->cases.count, 0);
    expect_finding(result, "device-missing", SEVERITY_WARNING, "--device gpu");
    cr_assert_gt(measure(0, "faulty gpu treeprobe bench --device gpu" SMALL)->cases.count, 0);
}

Test(bench, what_cannot_fit_is_skipped_with_the_numbers)
{
    const struct result *result = measure(
        3, "treeprobe bench --device cpu --rows 100,200M --columns 5000 --trees 1 --repeats 1");
    cr_assert(result->cases.items[0].status.outcome == OUTCOME_OK &&
              result->cases.items[1].status.outcome == OUTCOME_SKIPPED);
    expect_finding(result, "skipped", SEVERITY_WARNING, "TiB");
    expect_finding(measure(3, "faulty memory=1000000 treeprobe bench --device opencl --rows 1M"),
                   "skipped", SEVERITY_WARNING, "the device's memory allows 977 KiB");
}

#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes of address space */
Test(bench, the_largest_table_said_to_fit_does)
{
    const char *limited =
        "ulimit -v 300000; treeprobe bench --device cpu --threads 1 --trees 2 --repeats 1 --rows";
    const char *reason = measure(3, "%s 10M", limited)->cases.items[0].status.reason;
    EXPECT_IN(reason, "ulimit -v allows 293 MiB");
    long rows = strtol(strstr(reason, "up to ") + strlen("up to "), NULL, 10);
    cr_assert_gt(rows, 1000000);
    measure(0, "%s %ld", limited, rows);
}

Test(bench, a_crash_under_a_memory_limit_names_that_limit_as_a_suspect)
{
    const char *crash =
        "FAULT=fail-from=1 treeprobe bench --engine $FAKES/stub_engine.so --device cpu" SMALL;
    cr_assert_null(strstr(measure(1, "%s", crash)->findings.items[0].advice, "ulimit"));
    const struct result *result = measure(1, "ulimit -v 1048576; %s", crash);
    EXPECT_IN(result->findings.items[result->findings.count - 1].advice,
              "ulimit -v limits the process to 1 GiB");
}

Test(bench, a_result_too_large_for_the_memory_limit_is_not_called_broken)
{
    struct outcome_of_run run = shell("{ echo [; yes {}, | head -n 1000000; echo {}]; } >big.json; "
                                      "ulimit -v 100000; treeprobe report big.json");
    cr_assert_eq(run.code, 3);
    EXPECT_IN(run.err, "not enough memory to read big.json");
}

Test(bench, memory_stays_within_3_bytes_a_cell_and_48_a_row)
{
    const struct result *result = measure(
        0, "treeprobe bench --device cpu --rows 1M --columns 1,17,33 --trees 2 --repeats 1");
    LIST_EACH (item, &result->cases) {
        double histograms = 2048.0 * 16 * (double)item->spec.columns + 5e5 * item->spec.threads;
        double used = SAMPLE_MEDIAN(item, training_memory_bytes);
        cr_assert(used > 1e6 * (double)item->spec.columns &&
                      used <= 1e6 * (3.0 * (double)item->spec.columns + 48) + histograms,
                  "%s took %g", item->id, used);
    }
}
#endif

Test(bench, a_delay_that_grows_shows_in_late_rounds)
{
    const struct result *result =
        measure(0, "faulty growing-delay=250 treeprobe bench --device opencl --rows 50 --columns 2 "
                   "--depth 1 --trees 40 --repeats 2");
    expect_finding(result, "rounds-slow-down", SEVERITY_WARNING, "in the last");
}

Test(bench, a_busy_neighbour_is_noise_and_no_fault)
{
    const struct result *result = measure(
        0, "cpu=$(sed -n 's/Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status);"
           "for i in 1 2 3; do taskset -c $cpu timeout 60 sh -c 'while :; do :; done' & "
           "busy=\"$busy $!\"; done; trap 'kill $busy' EXIT;"
           "taskset -c $cpu treeprobe bench --device cpu --rows 50k --trees 40 --repeats 1");
    expect_finding(result, "noisy", SEVERITY_WARNING, "Other programs");
}

Test(bench, only_run_times_a_long_training_less_often)
{
    static const struct {
        const char *command;
        size_t short_samples, long_samples;
    } cases[] = {{"run --parts bench", 4, 2}, {"bench", 6, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct result *result = measure(
            0, "treeprobe %s --device cpu --threads 1 --rows 1000,100k --trees 80 --trainings 1",
            cases[i].command);
        cr_expect_eq(result->cases.items[0].samples.count, cases[i].short_samples);
        cr_expect_eq(result->cases.items[1].samples.count, cases[i].long_samples);
    }
}
