#include "bench/commands/libraries/imports.h"

#include "base/intern.h"
#include "base/os/system.h"
#include "bench/commands/loading/import_failure.h"
#include "bench/engines/engine.h"

#include <stdlib.h>

struct tried_library {
    const struct package *package;
    struct running_script script;
    struct tryout tryout;
};

typedef LIST(struct tried_library) tried_list;

static void add_fact(struct result *result, const char *key, const char *text, struct error *error)
{
    if (text && !fact_text(&result->environment, key))
        fact_add_text(&result->environment, key, text, error);
}

/* They come from the files, so a comparison shows what changed even where nothing imports. */
static void add_versions(struct result *result, const struct survey *survey, struct error *error)
{
    add_fact(result, "python.version", survey->version, error);
    add_fact(result, "python.executable", survey->python, error);
    LIST_EACH (package, &survey->packages)
        add_fact(result, text_format("package.%s", package->name), package->version, error);
}

static void warn(struct suite *suite, enum finding_id id, const char *opening,
                 struct load_explanation found, struct error *error)
{
    if (found.cause)
        finding_add(&suite->result.findings,
                    finding_make(id, text_join(opening, " ", found.cause), found.remedy), error);
}

static void judge_working(struct suite *suite, const struct survey *survey,
                          const struct tried_library *tried, struct error *error)
{
    const struct tryout *tryout = &tried->tryout;
    const char *name = tried->package->name;
    const char *title = package_title(tried->package);
    warn(suite, FINDING_TWO_COPIES, text_format("%s is installed twice.", name),
         explain_second_copy(survey, tried->package), error);
    if (is_driver_too_old(tryout))
        warn(suite, FINDING_FALLBACK, text_format("%s cannot use the GPU.", name),
             explain_no_gpu(survey, tried->package, tryout), error);
    if (!tryout->shadow)
        return;
    struct load_explanation found = explain_shadow(tryout, name);
    if (tryout->is_shadow_fatal) {
        report_unloadable(
            suite, &(text_list){.items = &name, .count = 1},
            text_format("%s cannot be imported in this folder. %s", title, found.cause),
            found.remedy, error);
        return;
    }
    /* The file was not run, and may be a copy that works. */
    found.remedy =
        text_format("Rename %s, unless it is meant to replace that module.", tryout->shadow);
    warn(suite, FINDING_TWO_COPIES, "A script in this folder may fail.", found, error);
}

static bool fail_alike(const struct tryout *a, const struct tryout *b)
{
    return a == b || (a->error && a->stage == b->stage && text_equal(a->error, b->error) &&
                      text_equal(a->native.library, b->native.library));
}

/* A broken NumPy stops them all, and gets one finding. */
static void judge_failing(struct suite *suite, const tried_list *all,
                          const struct tried_library *first, struct error *error)
{
    struct import_failure failure = {.setup = python_setup_of(&suite->site),
                                     .tryout = &first->tryout};
    LIST_EACH (tried, all)
        if (fail_alike(&first->tryout, &tried->tryout))
            text_list_add(&failure.modules, tried->package->name, error);
    if (error->kind == ERROR_NONE)
        import_failure_report(suite, &failure, error);
    free(failure.modules.items);
}

static const char *steps_for(const struct package *package)
{
    return text_format("try %s\nfolder .\ndriver " CUDA_DRIVER_FILE, package->name);
}

/* The other tryouts may have taken its memory or its time. They cannot have made it crash. */
static bool may_pass_alone(const struct tryout *tryout)
{
    struct process_status status = tryout->ending.status;
    bool has_crashed = status.ending == PROCESS_KILLED && !process_may_lack_memory(status);
    return !tryout_passed(tryout) && (tryout->ending.timed_out || !has_crashed);
}

/* An import takes seconds, so all run at once. */
static void run_tryouts(struct suite *suite, const tried_list *all, struct error *error)
{
    struct python_setup setup = python_setup_of(&suite->site);
    for (size_t i = 0; i < all->count; i++)
        all->items[i].script = tryout_start(&setup, steps_for(all->items[i].package), i, error);
    for (size_t i = 0; i < all->count; i++) {
        progress_step(&suite->progress, all->items[i].package->name, 1);
        all->items[i].tryout = tryout_finish(all->items[i].script, i, error);
    }
    LIST_EACH (tried, all) {
        if (all->count == 1 || !may_pass_alone(&tried->tryout) || error->kind != ERROR_NONE)
            continue;
        tryout_free(&tried->tryout);
        tried->tryout = tryout_run(&setup, steps_for(tried->package), error);
    }
}

static void try_each(struct suite *suite, const struct survey *survey, struct error *error)
{
    tried_list all = {0};
    progress_begin(&suite->progress, "import", 0, 0);
    for (const struct engine *const *engine = outside_engines; *engine; engine++) {
        const struct package *package = survey_find(survey, (*engine)->python_package);
        bool is_due = package_is_installed(package) && !is_known_unloadable(suite, package->name);
        struct tried_library *tried = is_due && !error->kind ? LIST_ADD(&all, error) : NULL;
        if (tried)
            *tried = (struct tried_library){.package = package};
    }
    run_tryouts(suite, &all, error);
    LIST_EACH (tried, &all) {
        if (tryout_passed(&tried->tryout))
            judge_working(suite, survey, tried, error);
        else if (!is_known_unloadable(suite, tried->package->name))
            judge_failing(suite, &all, tried, error);
    }
    progress_end(&suite->progress);
    if (all.count || suite->result.kind == RESULT_PROBE)
        add_versions(&suite->result, survey, error);
    LIST_EACH (tried, &all)
        tryout_free(&tried->tryout);
    free(all.items);
}

bool try_imports(struct suite *suite, struct error *error)
{
    struct python_setup setup = python_setup_of(&suite->site);
    struct survey survey = survey_take(&setup, NULL, error);
    try_each(suite, &survey, error);
    survey_free(&survey);
    return error->kind == ERROR_NONE;
}

static void add_row(struct suite *suite, const struct survey *survey, const struct engine *engine,
                    struct error *error)
{
    struct library_test *row = LIST_ADD(&suite->result.libraries, error);
    if (!row)
        return;
    row->engine = engine->name;
    row->cannot_import = is_known_unloadable(suite, engine->python_package);
    row->was_tested = package_is_installed(survey_find(survey, engine->python_package));
    row->device = row->was_tested && !row->cannot_import ? CPU_DEVICE : NULL;
    if (!row->was_tested)
        row->reason = survey->python
                          ? "not installed"
                          : intern(text_format("Python does not run: %s", survey->failure));
}

bool stage_imports(struct suite *suite, struct error *error)
{
    struct python_setup setup = python_setup_of(&suite->site);
    struct survey survey = survey_take(&setup, NULL, error);
    if (!survey.python && suite->request->python)
        error_set(error, ERROR_USAGE,
                  "cannot work in %s: %s. Give a Python of version 3.8 or later with --python",
                  setup.python, survey.failure);
    try_each(suite, &survey, error);
    for (const struct engine *const *engine = outside_engines; *engine; engine++)
        add_row(suite, &survey, *engine, error);
    survey_free(&survey);
    return error->kind == ERROR_NONE;
}
