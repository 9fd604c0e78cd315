#include "bench/commands/loading/tryout.h"

static const char *const stage_names[] = {"", "import", "train", "estimator", "done", NULL};

#define OWNER struct tryout
static const struct field tryout_fields[] = {
    ENUM_FIELD(stage, stage_names),
    FIELD(failed_steps, UNSIGNED),
    FIELD(error, TEXT),
    FIELD(error_type, TEXT),
    FIELD(packages, TEXTS),
    FIELD(missing_module, TEXT),
    FIELD(is_for_other_numpy, BOOL),
    FIELD(is_for_other_cpu, BOOL),
    FIELD_AS("native_file", native.library, TEXT),
    FIELD_AS("complaint", native.complaint, TEXT),
    FIELD_AS("loaded", native.loaded, TEXTS),
    FIELD_AS("folders", native.folders, TEXTS),
    FIELD(shadows, TEXTS),
    FIELD(shadow, TEXT),
    FIELD(shadowed, TEXT),
    FIELD(is_shadow_fatal, BOOL),
    FIELD(built_for_cuda, NUMBER),
    FIELD(driver_cuda, NUMBER),
};
static const struct record tryout_record = RECORD_OF(tryout_fields);
#undef OWNER

static const char *note_name(size_t number)
{
    return text_format("tryout-%zu.json", number);
}

struct running_script tryout_start(const struct python_setup *setup, const char *steps,
                                   size_t number, struct error *error)
{
    return python_script_start(setup, "tryout", note_name(number), steps, error);
}

struct tryout tryout_finish(struct running_script script, size_t number, struct error *error)
{
    struct tryout tryout;
    record_init(&tryout_record, &tryout);
    struct script_ending ending =
        python_script_finish(script, note_name(number), &tryout_record, &tryout, error);
    tryout.ending = ending;
    return tryout;
}

struct tryout tryout_run(const struct python_setup *setup, const char *steps, struct error *error)
{
    return tryout_finish(tryout_start(setup, steps, 0, error), 0, error);
}

void tryout_free(struct tryout *tryout)
{
    record_free(&tryout_record, tryout);
}

const char *tryout_steps(const char *verb, const text_list *arguments)
{
    struct buffer steps = {0};
    LIST_EACH (argument, arguments)
        buffer_format(&steps, "%s %s\n", verb, *argument);
    return text_or(buffer_finish(&steps), "");
}

bool tryout_passed(const struct tryout *tryout)
{
    return tryout->stage == TRYOUT_DONE;
}
