#include "bench/engines/engine.h"

#include "base/os/command.h"
#include "base/text.h"
#include "bench/run/scratch.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const struct engine *const engines[] = {&reference_engine, &xgboost_engine,
                                               &lightgbm_engine};

const struct engine *engine_find(const char *name, struct error *error)
{
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        if (text_equal(engines[i]->name, name))
            return engines[i];
        names = text_join(names, ", ", engines[i]->name);
    }
    error_set(error, ERROR_USAGE,
              "there is no engine \"%s\"; there are %s, or the path of a plug-in", name, names);
    return NULL;
}

bool engine_word_is_plugin(const char *word)
{
    return strcspn(word, "/.") < strcspn(word, "=");
}

const struct engine *engine_for(const struct case_spec *spec, struct error *error)
{
    return spec->is_plugin ? &plugin_engine : engine_find(spec->engine, error);
}

static const char *first_match(const char *folder, const char *below, const char *file)
{
    glob_t matches = {0};
    bool found = !text_is_empty(folder) &&
                 glob(text_format("%s/%s%s", folder, below, file), 0, NULL, &matches) == 0;
    const char *path = found ? text_copy(matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    return path;
}

/* Only Python knows where a user site, pyenv or PYTHONPATH puts a package. It is not imported. */
static const char *ask_python(const char *package)
{
    const char *script = "import sys; sys.path = [p for p in sys.path if p]\n"
                         "import importlib.util as u\n"
                         "print(u.find_spec(sys.argv[1]).submodule_search_locations[0], end='')";
    const char *const command[] = {"python3", "-c", script, package, NULL};
    struct error absent = {0};
    struct buffer output = {0};
    command_output(&(struct command_call){.arguments = command, .environment = own_environment()},
                   &output, &absent);
    return buffer_finish(&output);
}

const char *engine_locate(const struct engine *engine)
{
    const char *file = engine->library_file;
    const char *in_package =
        text_format("lib/python*/site-packages/%s/lib/", engine->python_package);
    const struct {
        const char *variable, *below;
    } places[] = {
        {"VIRTUAL_ENV", in_package}, {"CONDA_PREFIX", in_package}, {"CONDA_PREFIX", "lib/"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = first_match(getenv(places[i].variable), places[i].below, file);
        if (path)
            return path;
    }
    const char *path = first_match(ask_python(engine->python_package), "lib/", file);
    /* Without its -dev package, a system's library has only its versioned name. */
    path = path ? path : first_match("/usr/local/lib", "", file);
    path = path || getenv("LD_LIBRARY_PATH")
               ? path
               : first_match("/usr/lib", "*-linux-gnu/", text_format("%s*", file));
    return path ? path : file;
}
