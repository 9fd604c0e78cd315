#include "bench/commands/suite/interpreter.h"

#include "base/os/file.h"
#include "base/os/self.h"
#include "base/os/system.h"

#include <stdlib.h>

static bool has_file(const char *folder, const char *name)
{
    return file_info(text_format("%s../%s", folder, name)).kind != FILE_MISSING;
}

static const char *python_near(const char *folder)
{
    static const char *const places[] = {PYTHONS_NEAR_SCRIPTS};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (file_is_regular(text_format("%s%s", folder, places[i])))
            return text_format("%s%s", folder, places[i]);
    return NULL;
}

/* NULL unless treeprobe lies in an environment that the user works in. pipx and `uv tool` make one
 * for treeprobe alone. A side of `ab` that changes the path has chosen for itself. */
static const char *own_python(const struct suite *suite)
{
    const char *folder = text_or(path_folder(self_executable()), "./");
    bool is_environment = has_file(folder, "pyvenv.cfg") || has_file(folder, "conda-meta");
    bool is_for_a_tool =
        has_file(folder, "pipx_metadata.json") || has_file(folder, "uv-receipt.toml");
    bool has_own_path = !text_equal(environment_get(&suite->environment, "PATH"), getenv("PATH"));
    return is_environment && !is_for_a_tool && !has_own_path ? python_near(folder) : NULL;
}

const char *suite_python(const struct suite *suite)
{
    return text_or(suite->request->python, text_or(own_python(suite), USUAL_PYTHON));
}

const char *suite_locate_library(const struct suite *suite, const struct engine *engine)
{
    if (engine->runs_in_python)
        return engine_locate_in_python(engine, suite_python(suite), &suite->environment);
    const char *python = text_or(suite->request->python, own_python(suite));
    const char *path = python ? engine_locate_in_python(engine, python, &suite->environment) : NULL;
    return path || suite->request->python ? path : engine_locate(engine, &suite->environment);
}
