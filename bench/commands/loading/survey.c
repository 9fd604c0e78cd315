#include "bench/commands/loading/survey.h"

#include "base/os/escape.h"
#include "reports/analysis/call_sites.h"

static const char *const copy_names[] = {"", "folder", "distribution", "native", "conda", NULL};

#define OWNER struct second_copy
static const struct field copy_fields[] = {ENUM_FIELD(kind, copy_names), FIELD(name, TEXT),
                                           FIELD(version, TEXT), FIELD(path, TEXT),
                                           FIELD(own_path, TEXT)};
static const struct record copy_record = RECORD_OF(copy_fields);
#undef OWNER

#define OWNER struct requirement
static const struct field requirement_fields[] = {FIELD(name, TEXT), FIELD(wanted, TEXT),
                                                  FIELD(found, TEXT)};
static const struct record requirement_record = RECORD_OF(requirement_fields);
#undef OWNER

#define OWNER struct package
static const struct field package_fields[] = {
    FIELD(name, TEXT),
    FIELD(folder, TEXT),
    FIELD(distribution, TEXT),
    FIELD(version, TEXT),
    FIELD(installer, TEXT),
    NESTED_FIELD(copy, RECORD, copy_record),
    NESTED_FIELD(unmet, RECORDS, requirement_record),
    FIELD(damaged_file, TEXT),
    FIELD(foreign_file, TEXT),
};
static const struct record package_record = RECORD_OF(package_fields);
#undef OWNER

#define OWNER struct survey
static const struct field survey_fields[] = {
    FIELD(python, TEXT),
    FIELD(version, TEXT),
    FIELD(prefix, TEXT),
    FIELD(base_prefix, TEXT),
    FIELD(user_site, TEXT),
    FIELD(is_conda, BOOL),
    NESTED_FIELD(packages, RECORDS, package_record),
};
static const struct record survey_record = RECORD_OF(survey_fields);
#undef OWNER

static struct script_ending run_survey(const struct python_setup *setup, const char *argument,
                                       const char *names, struct survey *survey,
                                       struct error *error)
{
    struct running_script script = python_script_start(setup, "survey", argument, names, error);
    return python_script_finish(script, "survey.json", &survey_record, survey, error);
}

static bool starts_without_home(struct python_setup setup, struct error *error)
{
    struct environment changed = {0};
    struct survey survey = {0};
    environment_copy(&changed, setup.variables, error);
    environment_set(&changed, "PYTHONHOME", NULL, error);
    setup.variables = &changed;
    run_survey(&setup, NULL, "", &survey, error);
    environment_free(&changed);
    return survey.python != NULL;
}

struct survey survey_take(const struct python_setup *setup, const text_list *others,
                          struct error *error)
{
    const char *names = "xgboost\nlightgbm\ncatboost\nsklearn\nnumpy\nscipy\npandas";
    for (size_t i = 0; others && i < others->count; i++)
        names = text_join(names, "\n", others->items[i]);
    struct survey survey = {0};
    struct script_ending ending =
        run_survey(setup, others ? "thorough" : NULL, names, &survey, error);
    if (!survey.python)
        survey.failure = text_or(ending.last_words, process_describe(ending.status));
    if (!survey.python && environment_get(setup->variables, "PYTHONHOME") &&
        starts_without_home(*setup, error))
        survey.failure = "it starts only if PYTHONHOME is unset";
    return survey;
}

void survey_free(struct survey *survey)
{
    record_free(&survey_record, survey);
}

const struct package *survey_find(const struct survey *survey, const char *name)
{
    static const struct package absent = {.name = "?", .distribution = "?"};
    LIST_EACH (package, &survey->packages)
        if (text_equal(package->name, name))
            return package;
    return &absent;
}

bool package_is_installed(const struct package *package)
{
    return package->folder || package->version;
}

const char *package_title(const struct package *package)
{
    const char *title = library_title(package->name);
    return package->version ? text_format("%s %s", title, package->version) : title;
}

const char *install_command(const struct survey *survey, const struct package *package,
                            enum install_action action, const char *words)
{
    static const char *const pip[] = {[INSTALL] = "install",
                                      [UPGRADE] = "install -U",
                                      [REINSTALL] = "install --force-reinstall --no-deps",
                                      [UNINSTALL] = "uninstall"};
    static const char *const conda[] = {[INSTALL] = "install",
                                        [UPGRADE] = "update",
                                        [REINSTALL] = "install --force-reinstall",
                                        [UNINSTALL] = "remove"};
    const char *python = text_for_shell(text_or(survey->python, "python"));
    if (text_equal(package->installer, "conda"))
        return text_format("`conda %s %s`", conda[action], words);
    if (text_equal(package->installer, "uv"))
        return text_format("`uv pip %s -p %s %s`", pip[action], python, words);
    return text_format("`%s -m pip %s %s`", python, pip[action], words);
}
