/* The JSON form of a case's spec. The task's keys come from the table of its workload. */
#include "base/text.h"
#include "reports/result/command_line.h"
#include "reports/result/schema.h"
#include "reports/result/workload.h"

#define OWNER struct case_spec

static const struct field spec_fields[] = {
    ENUM_FIELD(workload, workloads),
    TEXT_FIELD(engine, PUBLIC),
    TEXT_FIELD(library, PATH),
    FIELD(is_plugin, BOOL),
    FIELD(library_number, UNSIGNED),
    FIELD(engine_parameters, TEXT),
    FIELD(swept, TEXT),
    FIELD(settings, TEXT),
    TEXT_FIELD(categories, PUBLIC),
    FIELD(own_depth, UNSIGNED),
    FIELD(own_bins, UNSIGNED),
    TEXT_FIELD(device, PUBLIC),
    TEXT_FIELD(instruction_set, PUBLIC),
    FIELD(threads, UNSIGNED),
    FIELD(is_long, BOOL),
    TEXT_FIELD(data_hash, PUBLIC),
    FIELD(call_name, TEXT),
    FIELD(call_file, TEXT),
    FIELD(command_line, TEXT),
    FIELD(command_hash, TEXT),
};

/* Schema 1 has a command's line under this key, and scripts may read it there. */
static const struct field first_command_field = FIELD_AS("engine_parameters", command_line, TEXT);

static bool write_parameters(const struct parameter *parameters, const struct case_spec *spec,
                             json_t *object)
{
    bool ok = true;
    EACH_PARAMETER (parameter, parameters) {
        struct field second = parameter->field;
        second.key = parameter->second_key;
        ok = ok && field_write(&parameter->field, spec, object) &&
             (!second.key || field_write(&second, spec, object));
    }
    return ok;
}

/* Every case has the keys of trees, which are zero for the other workloads. */
static bool write_task(const void *value, json_t *object)
{
    const struct case_spec *spec = value;
    return write_parameters(workloads[WORKLOAD_TREES].parameters, spec, object) &&
           write_parameters(workload_of(spec)->parameters, spec, object) &&
           field_write(&first_command_field, spec, object);
}

static bool read_task(const json_t *object, void *value, struct error *error)
{
    struct case_spec *spec = value;
    workload_set_defaults(spec, spec->workload);
    EACH_PARAMETER (parameter, workload_of(spec)->parameters)
        if (!field_read(&parameter->field, object, spec, error))
            return false;
    if (workload_of(spec)->is_users_own) {
        spec->command_line = text_or(spec->command_line, spec->engine_parameters);
        spec->engine_parameters = NULL;
    }
    if (spec->command_line && !spec->command_hash)
        spec->command_hash = command_line_hash(spec->command_line);
    return true;
}

const struct record case_spec_record = {RECORD_WITH(spec_fields), .write_more = write_task,
                                        .read_more = read_task};

#undef OWNER
