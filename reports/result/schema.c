/* The JSON keys of a result, and of its smaller parts. */
#include "reports/result/schema.h"

#include "base/text.h"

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
    [TOPIC_PROFILE] = "profile",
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
    TEXT_FIELD(engine, PUBLIC), TEXT_FIELD(device, PUBLIC), FIELD(was_tested, BOOL),
    FIELD(cannot_import, BOOL), FIELD(reason, TEXT),
};
static const struct record library_record = RECORD_OF(library_fields);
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
    FIELD(was_slower, BOOL),
    FIELD(threshold, NUMBER),
    FIELD(earlier_checks, NUMBER),
    FIELD(bound_of_cpu_work, NUMBER),
    NESTED_FIELD(comparisons, RECORDS, comparison_record),
    NESTED_FIELD(changes, RECORDS, change_record),
    NESTED_FIELD(answers, RECORD, answers_record),
    NESTED_FIELD(causes, RECORDS, cause_record),
    NESTED_FIELD(search, RECORD, cause_search_record),
    NESTED_FIELD(scores, RECORDS, score_record),
    NESTED_FIELD(machines, RECORDS, machine_record),
    NESTED_FIELD(suspects, RECORDS, suspect_record),
    NESTED_FIELD(environment, RECORDS, fact_record),
    NESTED_FIELD(packages, RECORDS, installed_package_record),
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
    NESTED_FIELD(pinning, RECORD, pinning_record),
    FLAT_FIELD(stacks, stack_table_record),
    NESTED_FIELD(profiles, RECORDS, stack_profile_record),
    NESTED_FIELD(troubled_threads, RECORDS, troubled_thread_record),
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
