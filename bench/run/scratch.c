#include "bench/run/scratch.h"

#include "base/text.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const scratch_cache_variables[CACHE_VARIABLES] = {
    "XDG_CACHE_HOME",        "POCL_CACHE_DIR", "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR",  "AMD_COMGR_CACHE_DIR"};

const char *scratch_make(struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/treeprobe-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    if (mkdtemp(path))
        return text_keep(path);
    error_set(error, ERROR_UNAVAILABLE, "cannot make the folder %s: %s; set TMPDIR", path,
              strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(const char *folder)
{
    enum { OPEN_FOLDERS = 16 };
    if (folder)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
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
