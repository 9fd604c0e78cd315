/* Keys are a contract: add rows freely, but never rename or remove one. */
#include "reports/result/schema.h"

const char *const objective_names[] = {"regression", "binary", NULL};
static const char *const workload_names[] = {"trees", "bfgs", "command", NULL};
static const char *const loop_kind_names[] = {"engine", "stage", "driver", "cpu", "valgrind", NULL};
const char *const outcome_names[] = {"ok",      "skipped",   "wrong", "error",
                                     "crashed", "timed_out", NULL};
const char *const verdict_names[] = {"clean", "plateau", "retained", "inconclusive", "leak", NULL};
const char *const comparison_names[] = {"same",         "faster",       "slower", "wrong",
                                        "inconclusive", "incomparable", NULL};
const char *const comparison_kind_names[] = {"time", "peak", "limit", "answer", "leak", NULL};
const char *const device_type_names[] = {"", "cpu", "gpu", "accelerator", "other", NULL};
const char *const severity_names[] = {"note", "warning", "fault", NULL};

#define OWNER struct fact
static const struct field fact_fields[] = {
    FIELD(key, TEXT),
    FIELD_AS("value", number, NUMBER),
    FIELD_AS("value", text, TEXT),
    FIELD(unit, TEXT),
    FIELD(unknown, TEXT),
};
static const struct record fact_record = RECORD_OF(fact_fields);
#undef OWNER

#define OWNER struct platform
static const struct field platform_fields[] = {FIELD(name, TEXT),
                                               NESTED_FIELD(facts, RECORDS, fact_record)};
static const struct record platform_record = RECORD_OF(platform_fields);
#undef OWNER

#define OWNER struct device
static const struct field device_fields[] = {
    FIELD(id, TEXT),
    FIELD(name, TEXT),
    ENUM_FIELD(type, device_type_names),
    FIELD(platform, TEXT),
    FIELD(driver_version, TEXT),
    FIELD(compute_units, NUMBER),
    FIELD(max_allocation_bytes, NUMBER),
    FIELD(global_memory_bytes, NUMBER),
    NESTED_FIELD(facts, RECORDS, fact_record),
};
const struct record device_record = RECORD_OF(device_fields);
#undef OWNER

#define OWNER struct training
static const struct field training_fields[] = {
    FIELD(trees, UNSIGNED), FIELD(depth, UNSIGNED),
    FIELD(bins, UNSIGNED),  ENUM_FIELD(objective, objective_names),
    FIELD(seed, UNSIGNED),  FIELD(rate, NUMBER),
    FIELD(l2, NUMBER),      FIELD(min_child_weight, NUMBER),
};
static const struct record training_record = RECORD_OF(training_fields);
#undef OWNER

#define OWNER struct case_spec
static const struct field case_spec_fields[] = {
    ENUM_FIELD(workload, workload_names),
    FIELD(engine, TEXT),
    FIELD(library, TEXT),
    FIELD(is_plugin, BOOL),
    FIELD(library_number, UNSIGNED),
    FIELD_AS("engine_parameters", parameters, TEXT),
    FIELD(device, TEXT),
    FIELD(instruction_set, TEXT),
    FIELD(threads, UNSIGNED),
    FIELD(rows, SIZE),
    FIELD(columns, SIZE),
    FLAT_FIELD(training, training_record),
    FIELD(data_hash, TEXT),
    FIELD(constant_labels, BOOL),
};
const struct record case_spec_record = RECORD_OF(case_spec_fields);
#undef OWNER

#define OWNER struct status
static const struct field status_fields[] = {
    ENUM_FIELD(outcome, outcome_names),
    FIELD(reason, TEXT),
    FIELD(phase, TEXT),
    FIELD(log, TEXT),
};
static const struct record status_record = RECORD_OF(status_fields);
#undef OWNER

#define OWNER struct description
static const struct field description_fields[] = {
    FIELD(model_hash, TEXT),
    FIELD_AS("device_used", device, TEXT),
    FIELD_AS("threads_used", threads, NUMBER),
    FIELD_AS("engine_version", version, TEXT),
    FIELD_AS("library_used", library, TEXT),
    FIELD(complaint, TEXT),
    FIELD(iterations, NUMBER),
    FIELD(largest_gradient, NUMBER),
    FIELD_AS("trees_grown", trees, NUMBER),
    FIELD(leaves_per_tree, NUMBER),
    FIELD_AS("depth_reached", depth, NUMBER),
};
const struct record description_record = RECORD_OF(description_fields);
#undef OWNER

#define OWNER struct sample
static const struct field sample_fields[] = {
    FIELD(trainings, NUMBER),
    FIELD(startup_s, NUMBER),
    FIELD(build_s, NUMBER),
    FIELD(data_s, NUMBER),
    FIELD(prepare_s, NUMBER),
    FIELD(boost_s, NUMBER),
    FIELD(user_s, NUMBER),
    FIELD(system_s, NUMBER),
    FIELD(early_round_s, NUMBER),
    FIELD(late_round_s, NUMBER),
    FIELD(iteration_s, NUMBER),
    FIELD(update_s, NUMBER),
    FIELD(peak_memory_bytes, NUMBER),
    FIELD(training_memory_bytes, NUMBER),
    FIELD(throttled_share, NUMBER),
    FIELD(other_load_cpus, NUMBER),
};
const struct record sample_record = RECORD_OF(sample_fields);
#undef OWNER

#define OWNER struct phase_time
static const struct field phase_fields[] = {FIELD(name, TEXT), FIELD(seconds, NUMBER)};
static const struct record phase_record = RECORD_OF(phase_fields);
#undef OWNER

#define OWNER struct profile
static const struct field profile_fields[] = {
    FIELD(prepare_s, NUMBER),
    FIELD(boost_s, NUMBER),
    NESTED_FIELD(phases, RECORDS, phase_record),
    FIELD(histogram_cells, NUMBER),
    FIELD(cpus_used, NUMBER),
    FIELD(gpu_busy_share, NUMBER),
    FIELD(gpu_memory_bytes, NUMBER),
    FIELD(gpu_clock_mhz, NUMBER),
    FIELD(gpu_max_clock_mhz, NUMBER),
    FIELD(gpu_throttling, TEXT),
    FIELD(gpu_unknown, TEXT),
};
static const struct record profile_record = RECORD_OF(profile_fields);
#undef OWNER

#define OWNER struct bench_case
static const struct field case_fields[] = {
    FIELD(id, TEXT),
    FLAT_FIELD(spec, case_spec_record),
    FLAT_FIELD(status, status_record),
    FLAT_FIELD(used, description_record),
    FIELD(loss, NUMBER),
    NESTED_FIELD(samples, RECORDS, sample_record),
    NESTED_FIELD(profile, RECORD, profile_record),
};
const struct record case_record = RECORD_OF(case_fields);
#undef OWNER

#define OWNER struct growth
static const struct field growth_fields[] = {
    ENUM_FIELD(verdict, verdict_names), FIELD(per_cycle, NUMBER),
    FIELD(per_cycle_low, NUMBER),       FIELD(per_cycle_high, NUMBER),
    FIELD(detection_floor, NUMBER),     FIELD(warmup_cycles, NUMBER),
};
static const struct record growth_record = RECORD_OF(growth_fields);
#undef OWNER

#define OWNER struct resource
static const struct field resource_fields[] = {
    FIELD(name, TEXT),
    FIELD(unit, TEXT),
    FIELD(unknown, TEXT),
    FLAT_FIELD(growth, growth_record),
    FIELD(blocks_per_cycle, NUMBER),
    FIELD(made_per_cycle, NUMBER),
    FIELD(room, NUMBER),
    FIELD(limit, TEXT),
    FIELD(first_cycle, NUMBER),
    FIELD(cycles_per_sample, NUMBER),
    FIELD(samples, NUMBERS),
};
const struct record resource_record = RECORD_OF(resource_fields);
#undef OWNER

#define OWNER struct loop
static const struct field loop_fields[] = {
    FIELD(name, TEXT),
    ENUM_FIELD(kind, loop_kind_names),
    FLAT_FIELD(status, status_record),
    ENUM_FIELD(verdict, verdict_names),
    FIELD(resource, TEXT),
    FIELD(cycles, SIZE),
    FIELD(startup_s, NUMBER),
    FIELD(cycle_s, NUMBER),
    FIELD(private_allocator, TEXT),
    NESTED_FIELD(resources, RECORDS, resource_record),
};
const struct record loop_record = RECORD_OF(loop_fields);
#undef OWNER

#define OWNER struct stack
static const struct field stack_fields[] = {
    FIELD(bytes_per_cycle, NUMBER),
    FIELD(blocks_per_cycle, NUMBER),
    FIELD(frames, TEXT),
};
static const struct record stack_record = RECORD_OF(stack_fields);
#undef OWNER

#define OWNER struct leak
static const struct field leak_fields[] = {
    FIELD(id, TEXT),
    FLAT_FIELD(spec, case_spec_record),
    FLAT_FIELD(status, status_record),
    ENUM_FIELD(verdict, verdict_names),
    FIELD(loop, TEXT),
    FIELD(resource, TEXT),
    FIELD(cycles, SIZE),
    FIELD(bytes_per_cycle, NUMBER),
    FIELD(bytes_per_cycle_low, NUMBER),
    FIELD(bytes_per_cycle_high, NUMBER),
    FIELD(detection_floor_bytes, NUMBER),
    FIELD(cycles_to_limit, NUMBER),
    FIELD(limit, TEXT),
    FIELD(culprit, TEXT),
    FIELD(evidence, TEXT),
    NESTED_FIELD(stacks, RECORDS, stack_record),
    NESTED_FIELD(loops, RECORDS, loop_record),
};
const struct record leak_record = RECORD_OF(leak_fields);
#undef OWNER

#define OWNER struct moment
static const struct field moment_fields[] = {
    FIELD(at_s, NUMBER),           FIELD(cpus_used, NUMBER),        FIELD(processes, NUMBER),
    FIELD(threads, NUMBER),        FIELD(runnable_threads, NUMBER), FIELD(resident_bytes, NUMBER),
    FIELD(gpu_busy_share, NUMBER), FIELD(gpu_memory_bytes, NUMBER),
};
static const struct record moment_record = RECORD_OF(moment_fields);
#undef OWNER

#define OWNER struct watch
static const struct field watch_fields[] = {
    FIELD(command, TEXT),
    FIELD(interval_s, NUMBER),
    FIELD(drivers, TEXT),
    FIELD(gpu_unknown, TEXT),
    NESTED_FIELD(moments, RECORDS, moment_record),
};
static const struct record watch_record = RECORD_OF(watch_fields);
#undef OWNER

#define OWNER struct check
static const struct field check_fields[] = {
    FIELD(id, TEXT),      FIELD(device, TEXT),
    FIELD(section, TEXT), FLAT_FIELD(status, status_record),
    FIELD(value, NUMBER), FIELD(unit, TEXT),
    FIELD(detail, TEXT),
};
static const struct record check_record = RECORD_OF(check_fields);
#undef OWNER

#define OWNER struct finding
static const struct field finding_fields[] = {
    FIELD(id, TEXT),
    ENUM_FIELD(severity, severity_names),
    FIELD(message, TEXT),
    FIELD(advice, TEXT),
};
static const struct record finding_record = RECORD_OF(finding_fields);
#undef OWNER

#define OWNER struct explanation
static const struct field explanation_fields[] = {FIELD(topic, TEXT), FIELD(text, TEXT)};
static const struct record explanation_record = RECORD_OF(explanation_fields);
#undef OWNER

#define OWNER struct data_summary
static const struct field data_fields[] = {
    FIELD(file, TEXT),      FIELD(hash, TEXT),          FIELD(target, TEXT),
    FIELD(objective, TEXT), FIELD(training_rows, SIZE), FIELD(held_out_rows, SIZE),
    FIELD(columns, SIZE),   FIELD(remarks, TEXT),
};
static const struct record data_record = RECORD_OF(data_fields);
#undef OWNER

#define OWNER struct control
static const struct field control_fields[] = {FIELD(at_s, NUMBER), FIELD(compute_s, NUMBER),
                                              FIELD(memory_s, NUMBER), FIELD(threads_s, NUMBER),
                                              FIELD(other_load_cpus, NUMBER)};
static const struct record control_record = RECORD_OF(control_fields);
#undef OWNER

#define OWNER struct comparison
static const struct field comparison_fields[] = {
    FIELD(id, TEXT),
    FIELD(id_after, TEXT),
    ENUM_FIELD(kind, comparison_kind_names),
    ENUM_FIELD(verdict, comparison_names),
    FIELD(group, TEXT),
    FIELD(label, TEXT),
    FIELD(ratio, NUMBER),
    FIELD(ratio_low, NUMBER),
    FIELD(ratio_high, NUMBER),
    FIELD(before, NUMBER),
    FIELD(after, NUMBER),
    FIELD(unit, TEXT),
    FIELD(note, TEXT),
};
const struct record comparison_record = RECORD_OF(comparison_fields);
#undef OWNER

#define OWNER struct change
static const struct field change_fields[] = {FIELD(key, TEXT), FIELD(before, TEXT),
                                             FIELD(after, TEXT)};
static const struct record change_record = RECORD_OF(change_fields);
#undef OWNER

static const struct record input_record;

#define OWNER struct result
static const struct field result_fields[] = {
    FIELD(schema, UNSIGNED),
    FIELD(name, TEXT),
    FIELD(version, TEXT),
    FIELD(build_id, TEXT),
    FIELD(workload_version, UNSIGNED),
    FIELD(command, TEXT),
    FIELD(started, TEXT),
    FIELD(duration_s, NUMBER),
    FIELD(partial, BOOL),
    FIELD(unanswered, BOOL),
    NESTED_FIELD(findings, RECORDS, finding_record),
    NESTED_FIELD(explanations, RECORDS, explanation_record),
    FIELD(threshold, NUMBER),
    NESTED_FIELD(comparisons, RECORDS, comparison_record),
    NESTED_FIELD(changes, RECORDS, change_record),
    NESTED_FIELD(environment, RECORDS, fact_record),
    NESTED_FIELD(platforms, RECORDS, platform_record),
    NESTED_FIELD(devices, RECORDS, device_record),
    NESTED_FIELD(data, RECORD, data_record),
    NESTED_FIELD(checks, RECORDS, check_record),
    NESTED_FIELD(cases, RECORDS, case_record),
    NESTED_FIELD(leaks, RECORDS, leak_record),
    NESTED_FIELD(watch, RECORD, watch_record),
    NESTED_FIELD(controls, RECORDS, control_record),
    NESTED_FIELD(inputs, RECORDS, input_record), /* must stay last */
};
const struct record result_record = RECORD_OF(result_fields);

/* An input has no inputs of its own, so a file cannot nest results without end. */
static const struct record input_record = {sizeof(OWNER), result_fields,
                                           COUNT_OF(result_fields) - 1};
#undef OWNER
