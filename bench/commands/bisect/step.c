#include "bench/commands/bisect/step.h"

#include "bench/commands/bundle/rerun.h"

#include <ctype.h>
#include <stdlib.h>

static void add_versions(struct suite *suite, const struct result *result,
                         const struct case_spec *spec, text_list *versions, struct error *error)
{
    const char *version = suite_engine_version(suite, spec, error);
    const struct device *device = result_device(result, spec->device);
    if (version && isdigit((unsigned char)*version))
        text_list_add_once(versions, text_format("%s %s", spec->engine, version), error);
    if (device && device->driver_version)
        text_list_add_once(versions, text_format("driver %s", device->driver_version), error);
}

/* A library that fails or only loops does not give its version, so it is asked. */
const char *step_describe_software(const struct step *step, struct suite *suite,
                                   struct error *error)
{
    const struct result *result = &step->result;
    text_list versions = {0};
    LIST_EACH (item, &result->cases)
        if (item == result->cases.items || !case_same_backend(&item->spec, &item[-1].spec))
            add_versions(suite, result, &item->spec, &versions, error);
    LIST_EACH (leak, &result->leaks)
        add_versions(suite, result, &leak->spec, &versions, error);
    LIST_EACH (check, &result->checks)
        add_versions(suite, result, &(struct case_spec){.device = check->device}, &versions, error);
    const char *text = NULL;
    LIST_EACH (version, &versions)
        text = text_join(text, ", ", *version);
    free(versions.items);
    return text;
}

const struct status *step_failed_set_up(const struct step *step)
{
    const struct result *result = &step->result;
    const struct status *status = NULL;
    if (result->leaks.count)
        status = &result->leaks.items->status;
    if (result->cases.count)
        status = &result->cases.items->status;
    return status && status->traceback && status->phase.kind == PHASE_RUN_FILE ? status : NULL;
}

bool step_has_tried_nothing(const struct step *step)
{
    const struct result *result = &step->result;
    bool has_tried = result->checks.count > 0;
    LIST_EACH (item, &result->cases)
        has_tried |= item->status.outcome != OUTCOME_SKIPPED;
    LIST_EACH (leak, &result->leaks)
        has_tried |= leak->status.outcome != OUTCOME_SKIPPED;
    return result->unanswered && !has_tried;
}
