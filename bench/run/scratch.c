#include "bench/run/scratch.h"

#include "base/text.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const scratch_cache_variables[CACHE_VARIABLES] = {
    "XDG_CACHE_HOME",        "POCL_CACHE_DIR", "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR",  "AMD_COMGR_CACHE_DIR"};

const struct environment *own_environment(void)
{
    static struct environment environment;
    if (!environment.settings.count)
        environment_inherit(&environment, &(struct error){0});
    return &environment;
}

const char *scratch_memory_file(const char *name, const void *bytes, size_t size,
                                struct error *error)
{
    int file = memfd_create(name, MFD_CLOEXEC);
    if (file >= 0 && write(file, bytes, size) == (ssize_t)size)
        return text_format("/proc/%d/fd/%d", (int)getpid(), file);
    error_set(error, ERROR_UNAVAILABLE, "cannot hold %s in memory: %s", name, strerror(errno));
    return NULL;
}
