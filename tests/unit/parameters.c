/* What one row of the table of parameters must give. Each test goes through all rows. */
#include "reports/result/schema.h"
#include "reports/result/workload.h"

#include <criterion/criterion.h>

static struct case_spec usual_spec(enum workload_kind kind)
{
    struct case_spec spec = {.engine = REFERENCE_ENGINE, .device = CPU_DEVICE, .threads = 1};
    workload_set_defaults(&spec, kind);
    return spec;
}

static double unusual_value(const struct parameter *parameter)
{
    if (parameter->field.type == FIELD_BOOL || parameter->field.type == FIELD_ENUM)
        return parameter->usual == 0 ? 1 : 0;
    return parameter->usual == parameter->least ? parameter->most : parameter->least;
}

static struct case_spec read_back(const struct case_spec *spec, const char *dropped_key)
{
    struct case_spec loaded = {0};
    json_t *json = record_to_json(&case_spec_record, spec);
    json_object_del(json, dropped_key);
    cr_assert(record_from_json(&case_spec_record, json, &loaded, &(struct error){0}));
    json_decref(json);
    return loaded;
}

Test(parameters, each_counts_in_the_id_in_equality_and_in_json)
{
    for (enum workload_kind kind = 0; workloads[kind].name; kind++)
        EACH_PARAMETER (parameter, workloads[kind].parameters) {
            struct case_spec usual = usual_spec(kind);
            struct case_spec changed = usual;
            parameter_set(&changed, parameter, unusual_value(parameter));
            struct case_spec loaded = read_back(&changed, "");
            cr_expect(!case_same_task(&usual, &changed), "%s", parameter->flag);
            cr_expect_str_neq(case_id(&usual), case_id(&changed));
            cr_expect(case_same_task(&changed, &loaded), "%s", parameter->flag);
            cr_expect(parameter == PARAMETER(training.classes) ||
                          !parameter_objection(parameter, parameter->usual),
                      "%s", parameter->flag);
        }
}

Test(parameters, one_that_a_saved_result_lacks_takes_its_default)
{
    struct case_spec usual = usual_spec(WORKLOAD_TREES);
    EACH_PARAMETER (parameter, workloads[WORKLOAD_TREES].parameters) {
        struct case_spec loaded = read_back(&usual, parameter->field.key);
        cr_expect(case_same_task(&usual, &loaded), "%s", parameter->flag);
    }
}
