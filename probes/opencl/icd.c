#include "probes/opencl/icd.h"

#include "base/os/file.h"

#include <errno.h>
#include <string.h>

bool icd_write_folder(const char *folder, const char *const *libraries, size_t count,
                      struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        FILE *file = file_open_to_write(text_format("%s/%03zu.icd", folder, i));
        bool written = file && fprintf(file, "%s\n", libraries[i]) > 0;
        if ((file && fclose(file) != 0) || !written)
            return FAIL(error, ERROR_UNAVAILABLE, "cannot write in %s: %s", folder,
                        strerror(errno));
    }
    return true;
}
