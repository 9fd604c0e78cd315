/* The drivers that the ICD loader is told of, read without loading any. */
#pragma once

#include "base/list.h"

struct icd {
    const char *source;  /* the .icd file, or the variable, that names it; NULL for a guess */
    const char *library; /* "" if the file is empty or cannot be read */
    bool is_registered;  /* in a file or OCL_ICD_VENDORS, which every loader reads */
};

typedef LIST(struct icd) icd_list;

const char *icd_folder(void);

/* The registered drivers, then those in OCL_ICD_FILENAMES, then the usual names of GPU drivers. */
void icd_find(icd_list *icds, struct error *error);

/* Fills a folder with a file for each, so that OCL_ICD_VENDORS can offer exactly these. */
bool icd_write_folder(const char *folder, const char *const *libraries, size_t count,
                      struct error *error);
