/* Keys are a contract: add rows freely, but never rename or remove one. */
#include "reports/result/schema.h"

#include "base/text.h"
#include "reports/result/metric.h"

#include <math.h>

static const char *const loop_kind_names[] = {"engine", "stage", "driver", "cpu", "valgrind", NULL};

const char *const verdict_names[] = {"clean", "plateau", "retained", "inconclusive", "leak", NULL};
const char *const comparison_names[] = {"same",         "faster",       "slower", "wrong",
                                        "inconclusive", "incomparable", NULL};
const char *const device_type_names[] = {"", "cpu", "gpu", "accelerator", "other", NULL};
const char *const topic_names[] = {
    [TOPIC_OTHER] = "",
    [TOPIC_ENGINES] = "engines",
    [TOPIC_CROSSOVER] = "crossover",
    [TOPIC_THREADS] = "threads",
    [TOPIC_QUOTA] = "quota",
    [TOPIC_LOAD] = "load",
    [TOPIC_BINS] = "bins",
    [TOPIC_PHASES] = "phases",
    [TOPIC_COSTS] = "costs",
    [TOPIC_ROUNDS] = "rounds",
    [TOPIC_GPU] = "gpu",
    [TOPIC_BANDWIDTH] = "bandwidth",
    [TOPIC_COMPUTE_UNITS] = "compute-units",
    [TOPIC_WORK_GROUPS] = "work-groups",
    [TOPIC_VIEW] = "view",
    [TOPIC_RANGE] = "range",
    NULL,
};

#define OWNER struct fact
static const struct field fact_fields[] = {
    TEXT_FIELD(key, PUBLIC),
    FIELD_AS("value", number, NUMBER),
    TEXT_FIELD_AS("value", text, SCRUBBED),
    TEXT_FIELD(unit, PUBLIC),
    TEXT_FIELD(unknown, SCRUBBED),
};
const struct record fact_record = RECORD_OF(fact_fields);
#undef OWNER

#define OWNER struct platform
static const struct field platform_fields[] = {TEXT_FIELD(name, SCRUBBED),
                                               NESTED_FIELD(facts, RECORDS, fact_record)};
const struct record platform_record = RECORD_OF(platform_fields);
#undef OWNER

#define OWNER struct device
static const struct field device_fields[] = {
    TEXT_FIELD(id, PUBLIC),
    TEXT_FIELD(name, SCRUBBED),
    ENUM_FIELD(type, device_type_names),
    TEXT_FIELD(platform, SCRUBBED),
    TEXT_FIELD(driver_version, PUBLIC),
    FIELD(compute_units, NUMBER),
    FIELD(max_allocation_bytes, NUMBER),
    FIELD(global_memory_bytes, NUMBER),
    FIELD(largest_table_rows, NUMBER),
    NESTED_FIELD(facts, RECORDS, fact_record),
};
const struct record device_record = RECORD_OF(device_fields);
#undef OWNER

#define OWNER struct status
static const struct field status_fields[] = {
    ENUM_FIELD(outcome, outcome_names),
    TEXT_FIELD(reason, LOG),
    FIELD(is_put_off, BOOL),
    FIELD(is_pending, BOOL),
    OPEN_ENUM_FIELD_AS("phase", phase.kind, phase_names, phase.step),
    TEXT_FIELD(log, LOG),
    FIELD(traceback, TEXT),
    FIELD(exception_types, TEXT),
    FIELD(frames, TEXT),
};

/* Releases 0.1.0 and 0.2.0 marked a pending status only by its reason. */
static bool read_pending(const json_t *object, void *value, struct error *error)
{
    (void)error;
    struct status *status = value;
    if (!json_object_get(object, "is_pending"))
        status->is_pending = text_equal(status->reason, status_pending().reason);
    return true;
}

const struct record status_record = {RECORD_WITH(status_fields), .read_more = read_pending};
#undef OWNER

#define OWNER struct description
static const struct field description_fields[] = {
    TEXT_FIELD(model_hash, PUBLIC),
    TEXT_FIELD(opening_hash, PUBLIC),
    TEXT_FIELD_AS("device_used", device, SCRUBBED),
    FIELD_AS("threads_used", threads, NUMBER),
    FIELD_AS("cpus_used", cpus, NUMBER),
    FIELD(child_processes, NUMBER),
    TEXT_FIELD_AS("engine_version", version, PUBLIC),
    TEXT_FIELD_AS("library_used", library, PATH),
    TEXT_FIELD(complaint, LOG),
    FIELD_AS("settings_used", settings, TEXT),
    FIELD(ignores_depth, BOOL),
    FIELD(batch_rows, NUMBER),
    FIELD(iterations, NUMBER),
    FIELD(largest_gradient, NUMBER),
    FIELD_AS("trees_grown", trees, NUMBER),
    FIELD(model_revision, UNSIGNED),
    FIELD(constant_loss, NUMBER),
    FIELD(leaves_per_tree, NUMBER),
    FIELD_AS("depth_reached", depth, NUMBER),
    FIELD(outputs_per_row, NUMBER),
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
    FIELD(predict_batch_s, NUMBER),
    FIELD(predict_row_s, NUMBER),
    FIELD(iteration_s, NUMBER),
    FIELD(update_s, NUMBER),
    FIELD(fastest_call_s, NUMBER),
    FIELD(turn_error, NUMBER),
    FIELD(peak_memory_bytes, NUMBER),
    FIELD(training_memory_bytes, NUMBER),
    FIELD(growth_bytes, NUMBER),
    FIELD(gpu_joules, NUMBER),
    FIELD(cpu_joules, NUMBER),
    FIELD(throttled_share, NUMBER),
    FIELD(other_load_cpus, NUMBER),
    FIELD(other_gpu_share, NUMBER),
    FIELD(other_gpu_programs, TEXT),
    TEXT_FIELD(predictions, LEFT_OUT),
};
const struct record sample_record = RECORD_OF(sample_fields);
#undef OWNER

#define OWNER struct part_time
static const struct field part_fields[] = {ENUM_FIELD_AS("name", part, profile_part_names),
                                           FIELD(seconds, NUMBER)};
static const struct record part_record = RECORD_OF(part_fields);
#undef OWNER

#define OWNER struct profile
static const struct field profile_fields[] = {
    FIELD(prepare_s, NUMBER),
    FIELD(boost_s, NUMBER),
    {FIELD_AT("phases", parts, RECORDS), .record = &part_record},
    FIELD(histogram_cells, NUMBER),
    FIELD(cpus_used, NUMBER),
    FIELD(gpu_busy_share, NUMBER),
    FIELD(gpu_memory_bytes, NUMBER),
    FIELD(gpu_clock_mhz, NUMBER),
    FIELD(gpu_max_clock_mhz, NUMBER),
    TEXT_FIELD(gpu_throttling, SCRUBBED),
    TEXT_FIELD(gpu_unknown, SCRUBBED),
};
const struct record profile_record = RECORD_OF(profile_fields);
#undef OWNER

#define OWNER struct bench_case
static const struct field case_fields[] = {
    TEXT_FIELD(id, ID),
    FLAT_FIELD(spec, case_spec_record),
    FLAT_FIELD(status, status_record),
    FLAT_FIELD(used, description_record),
    FIELD(is_extra, BOOL),
    FIELD(loss, NUMBER),
    FIELD(tolerance, NUMBER),
    NESTED_FIELD(samples, RECORDS, sample_record),
    NESTED_FIELD(profile, RECORD, profile_record),
};
const struct record case_record = RECORD_OF(case_fields);
#undef OWNER

#define OWNER struct growth
static const struct field growth_fields[] = {
    ENUM_FIELD(verdict, verdict_names),
    FIELD(per_cycle, NUMBER),
    FIELD(per_cycle_low, NUMBER),
    FIELD(per_cycle_high, NUMBER),
    FIELD(detection_floor, NUMBER),
    FIELD(warmup_cycles, NUMBER),
    FIELD(rise, NUMBER),
    FIELD(pause_cycles, NUMBER),
    FIELD(horizon_cycles, NUMBER),
};
static const struct record growth_record = RECORD_OF(growth_fields);
#undef OWNER

#define OWNER struct resource
static const struct field resource_fields[] = {
    ENUM_FIELD_AS("name", id, resource_types),
    TEXT_FIELD(unit, PUBLIC),
    TEXT_FIELD(unknown, SCRUBBED),
    FLAT_FIELD(growth, growth_record),
    FIELD(blocks_per_cycle, NUMBER),
    FIELD(made_per_cycle, NUMBER),
    FIELD(room, NUMBER),
    TEXT_FIELD(limit, SCRUBBED),
    FIELD(first_cycle, NUMBER),
    FIELD(cycles_per_sample, NUMBER),
    FIELD(samples, NUMBERS),
};
const struct record resource_record = RECORD_OF(resource_fields);
#undef OWNER

#define OWNER struct loop
static const struct field loop_fields[] = {
    ENUM_FIELD_AS("name", id, loop_types),
    ENUM_FIELD(kind, loop_kind_names),
    FLAT_FIELD(status, status_record),
    ENUM_FIELD(verdict, verdict_names),
    ENUM_FIELD(resource, resource_types),
    FIELD(cycles, SIZE),
    FIELD(startup_s, NUMBER),
    FIELD(cycle_s, NUMBER),
    TEXT_FIELD(private_allocator, LOG),
    FIELD(heap_free_bytes, NUMBER),
    FIELD(trim_freed_bytes, NUMBER),
    NESTED_FIELD(resources, RECORDS, resource_record),
};
const struct record loop_record = RECORD_OF(loop_fields);
#undef OWNER

#define OWNER struct stack
static const struct field stack_fields[] = {
    ENUM_FIELD(loop, loop_types),   ENUM_FIELD(resource, resource_types),
    FIELD(bytes_per_cycle, NUMBER), FIELD(blocks_per_cycle, NUMBER),
    FIELD(library, TEXT),           FIELD(frames, TEXT),
};
const struct record stack_record = RECORD_OF(stack_fields);
#undef OWNER

#define OWNER struct origin
static const struct field origin_fields[] = {
    ENUM_FIELD(resource, resource_types),
    FIELD(bytes_per_cycle, NUMBER),
    FIELD(blocks_per_cycle, NUMBER),
    FIELD(share, NUMBER),
    ENUM_FIELD(owner, culprit_names),
    FIELD(library, TEXT),
    FIELD(build_id, TEXT),
    FIELD(function, TEXT),
    FIELD(offset, TEXT),
    FIELD(callers, TEXT),
    TEXT_FIELD(python_line, CODE),
    ENUM_FIELD_AS("held_by", holding, holding_names),
    TEXT_FIELD(variable, CODE),
    FIELD(library_variable, TEXT),
    FIELD(is_cache, BOOL),
    FIELD(cycles_to_fill, NUMBER),
    ENUM_FIELD(filled_in, loop_types),
};
const struct record origin_record = RECORD_OF(origin_fields);
#undef OWNER

#define OWNER struct kept_objects
static const struct field kept_objects_fields[] = {
    FIELD(type, TEXT),
    TEXT_FIELD(variable, CODE),
    FIELD(package, TEXT),
    TEXT_FIELD(users_class, CODE),
    FIELD(library_variable, TEXT),
    FIELD(library_line, TEXT),
    TEXT_FIELD(python_line, CODE),
    FIELD(per_cycle, NUMBER),
    FIELD(bytes_per_cycle, NUMBER),
};
const struct record kept_objects_record = RECORD_OF(kept_objects_fields);
#undef OWNER

#define OWNER struct recording
static const struct field recording_fields[] = {
    ENUM_FIELD(loop, loop_types),
    FLAT_FIELD(status, status_record),
    FIELD(is_of_children, BOOL),
    FIELD(cycles, SIZE),
    FIELD(cycle_s, NUMBER),
    NESTED_FIELD(origins, RECORDS, origin_record),
    NESTED_FIELD(objects, RECORDS, kept_objects_record),
    {FIELD_AT("users_frames", users_frames, TEXTS), .privacy = PRIVACY_CODE},
};
const struct record recording_record = RECORD_OF(recording_fields);
#undef OWNER

#define OWNER struct leak
static const struct field leak_fields[] = {
    TEXT_FIELD(id, ID),
    FLAT_FIELD(spec, case_spec_record),
    FLAT_FIELD(status, status_record),
    ENUM_FIELD(verdict, verdict_names),
    ENUM_FIELD(loop, loop_types),
    ENUM_FIELD(resource, resource_types),
    FIELD(cycles, SIZE),
    FIELD(bytes_per_cycle, NUMBER),
    FIELD(bytes_per_cycle_low, NUMBER),
    FIELD(bytes_per_cycle_high, NUMBER),
    FIELD(detection_floor_bytes, NUMBER),
    FIELD(outside_floor_bytes, NUMBER),
    FIELD(horizon_cycles, NUMBER),
    FIELD(cache_ruled_out, NUMBER),
    FIELD(cycles_to_limit, NUMBER),
    TEXT_FIELD(limit, SCRUBBED),
    ENUM_FIELD(culprit, culprit_names),
    TEXT_FIELD(evidence, LOG),
    NESTED_FIELD(recordings, RECORDS, recording_record),
    NESTED_FIELD(stacks, RECORDS, stack_record),
    NESTED_FIELD(loops, RECORDS, loop_record),
};
const struct record leak_record = RECORD_OF(leak_fields);
#undef OWNER

#define OWNER struct moment
static const struct field moment_fields[] = {
    FIELD(at_s, NUMBER),
    FIELD(cpus_used, NUMBER),
    FIELD(processes, NUMBER),
    FIELD(threads, NUMBER),
    FIELD(runnable_threads, NUMBER),
    FIELD(resident_bytes, NUMBER),
    FIELD(gpu_busy_share, NUMBER),
    FIELD(gpu_memory_bytes, NUMBER),
    FIELD(calling_processes, NUMBER),
    FIELD(is_importing, BOOL),
};
static const struct record moment_record = RECORD_OF(moment_fields);
#undef OWNER

static const char *const call_kind_names[] = {"train", "predict", "prepare", "load", NULL};

#define OWNER struct call_site
static const struct field call_site_fields[] = {
    ENUM_FIELD(kind, call_kind_names),
    TEXT_FIELD(library, PUBLIC),
    TEXT_FIELD(function, PUBLIC),
    TEXT_FIELD(caller, CODE),
    TEXT_FIELD(callable, CODE),
    FIELD(count, NUMBER),
    FIELD(seconds, NUMBER),
    FIELD(processes, NUMBER),
    FIELD(rows, NUMBER),
    FIELD(columns, NUMBER),
    FIELD(threads, NUMBER),
    TEXT_FIELD(thread_setting, PUBLIC),
    FIELD(parameters, TEXT),
    FIELD(made, NUMBER),
    FIELD(alive, NUMBER),
    FIELD(most_alive, NUMBER),
};
const struct record call_site_record = RECORD_OF(call_site_fields);
#undef OWNER

#define OWNER struct watch
static const struct field watch_fields[] = {
    FIELD(command, TEXT),
    FIELD(interval_s, NUMBER),
    FIELD(drivers, TEXT),
    TEXT_FIELD(gpu_unknown, SCRUBBED),
    TEXT_FIELD(python_unknown, SCRUBBED),
    FIELD(library_s, NUMBER),
    FIELD(outside_s, NUMBER),
    NESTED_FIELD(fits, RECORDS, call_site_record),
    NESTED_FIELD(preparations, RECORDS, call_site_record),
    NESTED_FIELD(moments, RECORDS, moment_record),
};
static const struct record watch_record = RECORD_OF(watch_fields);
#undef OWNER

#define OWNER struct check
static const struct field check_fields[] = {
    TEXT_FIELD(id, PUBLIC),       TEXT_FIELD(device, PUBLIC),
    TEXT_FIELD(section, PUBLIC),  FLAT_FIELD(status, status_record),
    FIELD(value, NUMBER),         TEXT_FIELD(unit, PUBLIC),
    TEXT_FIELD(detail, SCRUBBED),
};
const struct record check_result_record = RECORD_OF(check_fields);
#undef OWNER

#define OWNER struct burn_moment
static const struct field burn_moment_fields[] = {
    FIELD(at_s, NUMBER),
    FIELD(seconds, NUMBER),
    FIELD(trees_per_s, NUMBER),
    FIELD(clock_mhz, NUMBER),
    FIELD(celsius, NUMBER),
    FIELD(watts, NUMBER),
    FIELD(throttled_share, NUMBER),
    TEXT_FIELD(throttling, PUBLIC),
};
static const struct record burn_moment_record = RECORD_OF(burn_moment_fields);
#undef OWNER

#define OWNER struct wrong_training
static const struct field wrong_training_fields[] = {
    FIELD(at_s, NUMBER),        TEXT_FIELD(time, PUBLIC), TEXT_FIELD(model_hash, PUBLIC),
    FIELD(table_changed, BOOL), FIELD(copy, UNSIGNED),    FIELD(cpu, NUMBER),
};
static const struct record wrong_training_record = RECORD_OF(wrong_training_fields);
#undef OWNER

#define OWNER struct burn_in
static const struct field burn_in_fields[] = {
    FLAT_FIELD(spec, case_spec_record),
    FLAT_FIELD(status, status_record),
    TEXT_FIELD(expected_hash, PUBLIC),
    FIELD(asked_s, NUMBER),
    FIELD(trained_s, NUMBER),
    FIELD(trainings, NUMBER),
    FIELD(wrong_trainings, NUMBER),
    FIELD(memory_bytes, NUMBER),
    FIELD(budget_bytes, NUMBER),
    TEXT_FIELD(memory_refusal, SCRUBBED),
    FIELD(max_clock_mhz, NUMBER),
    NESTED_FIELD(wrong, RECORDS, wrong_training_record),
    NESTED_FIELD(moments, RECORDS, burn_moment_record),
};
const struct record burn_in_record = RECORD_OF(burn_in_fields);
#undef OWNER

#define OWNER struct finding
static const struct field finding_fields[] = {
    OPEN_ENUM_FIELD_AS("id", id, finding_types, other_id),
    ENUM_FIELD(severity, severity_names),
    TEXT_FIELD(subject, ID),
    FIELD(message, TEXT),
    FIELD(advice, TEXT),
};
static const struct record finding_record = RECORD_OF(finding_fields);
#undef OWNER

#define OWNER struct explanation
static const struct field explanation_fields[] = {
    OPEN_ENUM_FIELD_AS("topic", topic, topic_names, other_topic), FIELD(text, TEXT)};
static const struct record explanation_record = RECORD_OF(explanation_fields);
#undef OWNER

#define OWNER struct data_summary
static const struct field data_fields[] = {
    TEXT_FIELD(file, TABLE),    TEXT_FIELD(hash, PUBLIC),
    TEXT_FIELD(target, TABLE),  ENUM_FIELD(objective, objectives),
    FIELD(training_rows, SIZE), FIELD(held_out_rows, SIZE),
    FIELD(columns, SIZE),       FIELD(classes, UNSIGNED),
    TEXT_FIELD(remarks, TABLE), TEXT_FIELD(categories, PUBLIC),
};
const struct record data_record = RECORD_OF(data_fields);
#undef OWNER

#define OWNER struct recommendation
static const struct field recommendation_fields[] = {
    TEXT_FIELD(id, ID),    TEXT_FIELD(against, ID), FIELD(saving, NUMBER), FIELD(headline, TEXT),
    FIELD(on_speed, TEXT), FIELD(on_loss, TEXT),    FIELD(python, TEXT),
};
static const struct record recommendation_record = RECORD_OF(recommendation_fields);
#undef OWNER

#define OWNER struct library_test
static const struct field library_fields[] = {
    TEXT_FIELD(engine, PUBLIC),
    TEXT_FIELD(device, PUBLIC),
    FIELD(was_tested, BOOL),
    FIELD(reason, TEXT),
};
static const struct record library_record = RECORD_OF(library_fields);
#undef OWNER

#define OWNER struct control
static const struct field control_fields[] = {
    FIELD(at_s, NUMBER),      FIELD(compute_s, NUMBER), FIELD(memory_s, NUMBER),
    FIELD(threads_s, NUMBER), FIELD(chain_s, NUMBER),   FIELD(other_load_cpus, NUMBER)};
const struct record control_record = RECORD_OF(control_fields);
#undef OWNER

#define OWNER struct comparison
static const struct field comparison_fields[] = {
    TEXT_FIELD(id, ID),        TEXT_FIELD(id_after, ID),
    ENUM_FIELD(kind, metrics), ENUM_FIELD(verdict, comparison_names),
    FIELD(is_crowded, BOOL),   FIELD(group, TEXT),
    FIELD(label, TEXT),        FIELD(ratio, NUMBER),
    FIELD(ratio_low, NUMBER),  FIELD(ratio_high, NUMBER),
    FIELD(before, NUMBER),     FIELD(after, NUMBER),
    TEXT_FIELD(unit, PUBLIC),  FIELD(note, TEXT),
};
const struct record comparison_record = RECORD_OF(comparison_fields);
#undef OWNER

#define OWNER struct change
static const struct field change_fields[] = {FIELD(key, TEXT), FIELD(before, TEXT),
                                             FIELD(after, TEXT)};
static const struct record change_record = RECORD_OF(change_fields);
#undef OWNER

#define OWNER struct tried_step
static const struct field step_fields[] = {
    FIELD(number, SIZE),
    FIELD(name, TEXT),
    ENUM_FIELD(verdict, step_verdict_names),
    FIELD(detail, TEXT),
    TEXT_FIELD(software, PUBLIC),
    FIELD(ratio, NUMBER),
    FIELD(has_lesser_fault, BOOL),
};
static const struct record step_record = RECORD_OF(step_fields);
#undef OWNER

#define OWNER struct bisection
static const struct field bisection_fields[] = {
    FIELD(last_good, TEXT),
    FIELD(first_bad, TEXT),
    TEXT_FIELD(fault_id, ID),
    FIELD(step_count, NUMBER),
    NESTED_FIELD(steps, RECORDS, step_record),
};
static const struct record bisection_record = RECORD_OF(bisection_fields);
#undef OWNER

static const char *const score_device_names[] = {"gpu", "cpu", "fastest", NULL};
static const char *const table_class_names[] = {"large", "small", NULL};

#define OWNER struct speed_score
static const struct field score_fields[] = {
    FIELD(result, TEXT),
    FIELD(against, TEXT),
    TEXT_FIELD(engine, PUBLIC),
    FIELD(engine_parameters, TEXT),
    FIELD(library_number, UNSIGNED),
    ENUM_FIELD(device, score_device_names),
    ENUM_FIELD_AS("class", tables, table_class_names),
    FIELD_AS("speed", own.value, NUMBER),
    FIELD_AS("speed_low", own.low, NUMBER),
    FIELD_AS("speed_high", own.high, NUMBER),
    FIELD_AS("prepare_speed", prepare.value, NUMBER),
    FIELD_AS("prepare_speed_low", prepare.low, NUMBER),
    FIELD_AS("prepare_speed_high", prepare.high, NUMBER),
    FIELD_AS("total_speed", total.value, NUMBER),
    FIELD_AS("total_speed_low", total.low, NUMBER),
    FIELD_AS("total_speed_high", total.high, NUMBER),
    FIELD(cases, SIZE),
    FIELD(rounds_differ, BOOL),
};
static const struct record score_record = RECORD_OF(score_fields);
#undef OWNER

const char *const machine_status_names[] = {"wrong",        "missing", "slower", "stale",
                                            "inconclusive", "new",     "ok",     NULL};

#define OWNER struct machine_row
static const struct field machine_fields[] = {
    TEXT_FIELD(name, LEFT_OUT),  ENUM_FIELD(status, machine_status_names),
    FIELD(detail, TEXT),         FIELD(cpu_ratio, NUMBER),
    FIELD(gpu_ratio, NUMBER),    FIELD(could_miss, NUMBER),
    FIELD(changes, TEXT),        TEXT_FIELD(before, LEFT_OUT),
    TEXT_FIELD(after, LEFT_OUT),
};
const struct record machine_record = RECORD_OF(machine_fields);
#undef OWNER

#define OWNER struct fleet_suspect
static const struct field suspect_fields[] = {
    FIELD(key, TEXT), FIELD(value, TEXT), FIELD(before, TEXT), FIELD(bad, SIZE), FIELD(good, SIZE),
};
static const struct record suspect_record = RECORD_OF(suspect_fields);
#undef OWNER

static const struct record input_record;

#define OWNER struct result
static const struct field result_fields[] = {
    FIELD(schema, UNSIGNED),
    FIELD(name, TEXT),
    TEXT_FIELD(version, PUBLIC),
    TEXT_FIELD(build_id, PUBLIC),
    FIELD(workload_version, UNSIGNED),
    OPEN_ENUM_FIELD_AS("kind", kind, result_types, other_kind),
    TEXT_FIELD(command, PUBLIC),
    TEXT_FIELD(started, PUBLIC),
    TEXT_FIELD(machine, LEFT_OUT),
    FIELD(flags, TEXTS),
    FIELD(duration_s, NUMBER),
    FIELD(partial, BOOL),
    FIELD(unanswered, BOOL),
    NESTED_FIELD(findings, RECORDS, finding_record),
    NESTED_FIELD(explanations, RECORDS, explanation_record),
    NESTED_FIELD(bisect, RECORD, bisection_record),
    FIELD(threshold, NUMBER),
    NESTED_FIELD(comparisons, RECORDS, comparison_record),
    NESTED_FIELD(changes, RECORDS, change_record),
    NESTED_FIELD(answers, RECORD, answers_record),
    NESTED_FIELD(causes, RECORDS, cause_record),
    NESTED_FIELD(scores, RECORDS, score_record),
    NESTED_FIELD(machines, RECORDS, machine_record),
    NESTED_FIELD(suspects, RECORDS, suspect_record),
    NESTED_FIELD(environment, RECORDS, fact_record),
    NESTED_FIELD(platforms, RECORDS, platform_record),
    NESTED_FIELD(devices, RECORDS, device_record),
    FIELD(has_cuda, BOOL),
    FIELD(largest_table_rows, NUMBER),
    NESTED_FIELD(data, RECORD, data_record),
    NESTED_FIELD(checks, RECORDS, check_result_record),
    NESTED_FIELD(burn_ins, RECORDS, burn_in_record),
    NESTED_FIELD(cases, RECORDS, case_record),
    NESTED_FIELD(recommendations, RECORDS, recommendation_record),
    NESTED_FIELD(libraries, RECORDS, library_record),
    NESTED_FIELD(leaks, RECORDS, leak_record),
    NESTED_FIELD(watch, RECORD, watch_record),
    NESTED_FIELD(controls, RECORDS, control_record),
    NESTED_FIELD(inputs, RECORDS, input_record), /* must stay last */
};
/* Release 0.1.0 recorded CUDA only in its account of what `--device gpu` picks. */
static bool migrate_result(const json_t *object, void *value, struct error *error)
{
    (void)error;
    struct result *result = value;
    if (!json_object_get(object, "has_cuda"))
        result->has_cuda = text_has(fact_text(&result->environment, "picks.gpu"), CUDA_DEVICE);
    if (!json_object_get(object, "kind"))
        result->kind = kind_of_old_result(result);
    return true;
}

const struct record result_record = {RECORD_WITH(result_fields), .read_more = migrate_result};

/* An input has no inputs of its own, so a file cannot nest results without end. */
static const struct record input_record = {.size = sizeof(OWNER),
                                           .fields = result_fields,
                                           .field_count = COUNT_OF(result_fields) - 1,
                                           .read_more = migrate_result};
#undef OWNER
