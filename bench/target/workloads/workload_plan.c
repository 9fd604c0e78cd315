#include "bench/target/workloads/workload_plan.h"

#include "reports/result/workload.h"

const struct workload_plan *workload_plan_of(enum workload_kind kind)
{
    static const struct workload_plan *const plans[] = {[WORKLOAD_TREES] = &trees_plan,
                                                        [WORKLOAD_BFGS] = &bfgs_plan,
                                                        [WORKLOAD_COMMAND] = NULL,
                                                        [WORKLOAD_CALL] = &call_plan};
    return plans[kind];
}

void shape_apply(struct shape shape, enum workload_kind kind, struct case_spec *spec)
{
    workload_set_defaults(spec, kind);
    size_t swept = 0;
    EACH_PARAMETER (parameter, workloads[kind].parameters) {
        if (!parameter->is_swept || swept == MAX_SWEPT_PARAMETERS)
            continue;
        if (shape.values[swept] > 0)
            parameter_set(spec, parameter, shape.values[swept]);
        swept++;
    }
}

const char *preset_model_hash(const struct case_spec *spec)
{
    const struct workload_plan *plan = workload_plan_of(spec->workload);
    for (enum preset_kind kind = 0; kind < PRESET_KINDS; kind++)
        for (const struct preset_row *row = plan->presets[kind]; row && row->where; row++) {
            struct case_spec task = {0};
            shape_apply(row->shape, spec->workload, &task);
            if (case_same_task(&task, spec))
                return row->model_hash;
        }
    return NULL;
}
