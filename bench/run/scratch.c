#include "bench/run/scratch.h"

#include "reports/result/text.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
