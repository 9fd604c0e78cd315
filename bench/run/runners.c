/* Pairs each engine with the devices that it can use. */
#include "bench/engines/engine.h"
#include "bench/run/devices.h"
#include "bench/run/suite.h"
#include "reports/result/text.h"

#include <stdlib.h>
#include <string.h>

static bool can_use(const struct engine *engine, const char *device)
{
    if (text_equal(device, CUDA_DEVICE))
        return engine->runs_on_cuda;
    return text_equal(device, CPU_DEVICE) || engine->runs_on_opencl;
}

/* A parameter is NAME=VALUE for every outside engine, or ENGINE:NAME=VALUE for one. */
static const char *parameters_for(const struct request *request, const struct engine *engine)
{
    const char *list = NULL;
    const char *prefix = text_format("%s:", engine->name);
    LIST_EACH (parameter, &request->parameters) {
        if (text_starts_with(*parameter, prefix))
            list = text_join(list, " ", *parameter + strlen(prefix));
        else if (strcspn(*parameter, ":") > strcspn(*parameter, "="))
            list = text_join(list, " ", *parameter);
    }
    return list;
}

static const struct engine *describe_engine(const struct suite *suite, const char *word,
                                            struct case_spec *spec, struct error *error)
{
    size_t length = strcspn(word, "=");
    const struct engine *engine = engine_find(text_keep_part(word, length), error);
    if (!engine)
        return NULL;
    *spec = (struct case_spec){.engine = engine->name, .library_number = 1};
    LIST_EACH (runner, &suite->runners)
        if (text_equal(runner->engine, engine->name))
            spec->library_number = runner->library_number + 1;
    if (engine->library_file) {
        spec->library = word[length] ? word + length + 1 : engine_locate(engine);
        spec->parameters = parameters_for(suite->request, engine);
    }
    return engine;
}

static void add_runner(struct suite *suite, struct case_spec spec, struct error *error)
{
    const text_list *sets = &suite->request->instruction_sets;
    size_t count = case_is_reference(&spec) && case_is_on_cpu(&spec) ? sets->count : 0;
    for (size_t i = 0; i < MAX_OF(count, 1); i++) {
        struct case_spec *runner = LIST_ADD(&suite->runners, error);
        spec.instruction_set = count ? sets->items[i] : NULL;
        if (runner)
            *runner = spec;
    }
}

static void report_missing(struct suite *suite, const char *message, struct error *error)
{
    suite->result.unanswered = true;
    finding_add(&suite->result.findings,
                (struct finding){"device-missing", SEVERITY_WARNING, message,
                                 "Run `treeprobe probe` to see what each --device value picks, and "
                                 "why a device may be missing."},
                error);
}

static void add_engine(struct suite *suite, const char *word, const text_list *devices,
                       struct error *error)
{
    struct case_spec spec;
    const struct engine *engine = describe_engine(suite, word, &spec, error);
    size_t before = suite->runners.count;
    LIST_EACH (device, devices) {
        spec.device = *device;
        if (engine && can_use(engine, *device))
            add_runner(suite, spec, error);
    }
    if (engine && devices->count && suite->runners.count == before)
        report_missing(
            suite,
            text_format("The engine %s needs the CPU or %s device, and --device picked none.",
                        engine->name, engine->runs_on_opencl ? "an OpenCL" : "a CUDA"),
            error);
}

static void choose_devices(struct suite *suite, text_list *devices, struct error *error)
{
    if (suite->request->devices.count == 0)
        devices_for_word(&suite->result, NULL, devices, error);
    LIST_EACH (word, &suite->request->devices) {
        text_list matches = {0};
        devices_for_word(&suite->result, *word, &matches, error);
        devices_for_word(&suite->result, *word, devices, error);
        if (matches.count == 0)
            report_missing(
                suite,
                text_format("No device here matches --device %s, so nothing was measured for it.",
                            *word),
                error);
        free(matches.items);
    }
}

bool stage_choose_runners(struct suite *suite, struct error *error)
{

    choose_devices(suite, &suite->devices, error);
    if (suite->request->engines.count == 0)
        add_engine(suite, REFERENCE_ENGINE, &suite->devices, error);
    LIST_EACH (word, &suite->request->engines)
        add_engine(suite, *word, &suite->devices, error);
    return error->kind == ERROR_NONE;
}
