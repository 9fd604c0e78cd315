/* The JSON keys of comparisons, bisections, scores and fleets. */
#include "reports/result/metric.h"
#include "reports/result/schema.h"

const char *const comparison_names[] = {"same",         "faster",       "slower", "wrong",
                                        "inconclusive", "incomparable", NULL};

#define OWNER struct control
static const struct field control_fields[] = {
    FIELD(at_s, NUMBER),         FIELD(compute_s, NUMBER),  FIELD(memory_s, NUMBER),
    FIELD(threads_s, NUMBER),    FIELD(chain_s, NUMBER),    FIELD(other_load_cpus, NUMBER),
    FIELD(core_s, NUMBER),       FIELD(handover_s, NUMBER), FIELD(system_call_s, NUMBER),
    FIELD(page_fault_s, NUMBER), FIELD(wake_s, NUMBER),     FIELD(allocation_s, NUMBER)};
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
    FIELD(bound, NUMBER),
};
const struct record comparison_record = RECORD_OF(comparison_fields);
#undef OWNER

#define OWNER struct change
static const struct field change_fields[] = {FIELD(key, TEXT), FIELD(before, TEXT),
                                             FIELD(after, TEXT)};
const struct record change_record = RECORD_OF(change_fields);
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
    FIELD(last_good, TEXT), FIELD(first_bad, TEXT),    TEXT_FIELD(fault_id, ID),
    FIELD(mended_in, TEXT), FIELD(step_count, NUMBER), NESTED_FIELD(steps, RECORDS, step_record),
};
const struct record bisection_record = RECORD_OF(bisection_fields);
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
const struct record score_record = RECORD_OF(score_fields);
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
const struct record suspect_record = RECORD_OF(suspect_fields);
#undef OWNER
