/* An ICD (installable client driver) is a vendor's OpenCL library, which the loader finds through a
 * small file. This reads those files without loading any driver. */
#pragma once

#include "base/list.h"
#include "base/os/environment.h"

struct icd {
    const char *source;  /* the .icd file, or the variable, that names it; NULL for a guess */
    const char *library; /* "" if the file is empty or cannot be read */
    bool is_registered;  /* in a file or OCL_ICD_VENDORS, which every loader reads */
};

typedef LIST(struct icd) icd_list;

const char *icd_folder(const struct environment *environment);

/* The registered drivers, then those in OCL_ICD_FILENAMES, then the usual names of GPU drivers. */
void icd_find(const struct environment *environment, icd_list *icds, struct error *error);

/* Fills a folder with a file for each, so that OCL_ICD_VENDORS can offer exactly these. */
bool icd_write_folder(const char *folder, const char *const *libraries, size_t count,
                      struct error *error);

/* Makes a loader with this environment see only the drivers of such a folder. */
void icd_use_folder(struct environment *environment, const char *folder, struct error *error);
