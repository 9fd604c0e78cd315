#include "probes/opencl/icd.h"

#include "base/text.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const usual_gpu_drivers[] = {
    "libnvidia-opencl.so.1",
    "libamdocl64.so",
    "/opt/rocm/lib/libamdocl64.so",
    "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
};

const char *icd_folder(void)
{
    return text_or(getenv("OCL_ICD_VENDORS"),
                   text_or(getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors"));
}

static void add(icd_list *icds, struct icd icd, struct error *error)
{
    LIST_EACH (known, icds)
        if (!icd.is_registered && text_equal(basename(known->library), basename(icd.library)))
            return;
    struct icd *added = LIST_ADD(icds, error);
    if (added)
        *added = icd;
}

/* Loaders take the line as it is, so a stray blank or carriage return must stay in it. */
static void add_file(icd_list *icds, const char *path, struct error *error)
{
    char line[PATH_MAX] = "";
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    add(icds, (struct icd){text_copy(path), text_part(line, strcspn(line, "\n")), true}, error);
}

/* ocl-icd also takes one .icd file, or one library, in place of a folder. */
static void add_registered(icd_list *icds, struct error *error)
{
    const char *place = icd_folder();
    struct stat status;
    bool exists = stat(place, &status) == 0;
    glob_t files = {0};
    if (exists && S_ISDIR(status.st_mode))
        glob(text_format("%s%s*.icd", place, place[strlen(place) - 1] == '/' ? "" : "/"), 0, NULL,
             &files);
    else if (text_equal(strrchr(place, '.'), ".icd"))
        add_file(icds, exists ? place : text_format("/etc/OpenCL/vendors/%s", place), error);
    else if (strstr(place, ".so"))
        add(icds, (struct icd){"OCL_ICD_VENDORS", place, true}, error);
    for (size_t i = 0; i < files.gl_pathc; i++)
        add_file(icds, files.gl_pathv[i], error);
    globfree(&files);
}

void icd_find(icd_list *icds, struct error *error)
{
    add_registered(icds, error);
    for (const char *list = getenv("OCL_ICD_FILENAMES"); list && *list; list += *list == ':') {
        size_t length = strcspn(list, ":");
        if (length)
            add(icds, (struct icd){"OCL_ICD_FILENAMES", text_part(list, length), false}, error);
        list += length;
    }
    for (size_t i = 0; i < COUNT_OF(usual_gpu_drivers); i++)
        add(icds, (struct icd){NULL, usual_gpu_drivers[i], false}, error);
}

bool icd_write_folder(const char *folder, const char *const *libraries, size_t count,
                      struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        FILE *file = fopen(text_format("%s/%03zu.icd", folder, i), "we");
        bool written = file && fprintf(file, "%s\n", libraries[i]) > 0;
        if ((file && fclose(file) != 0) || !written)
            return FAIL(error, ERROR_UNAVAILABLE, "cannot write in %s: %s", folder,
                        strerror(errno));
    }
    return true;
}
