/* An ICD (installable client driver) is a vendor's OpenCL library, which the loader finds through a
 * small file, or on Windows through the registry. This reads those without loading any driver. */
#pragma once

#include "base/list.h"
#include "base/os/environment.h"

struct icd {
    const char *name;    /* short, and the same after an update */
    const char *source;  /* the file, key or variable that names it; NULL for a guess */
    const char *library; /* "" if the file is empty or cannot be read */
    bool is_registered;  /* in a file or OCL_ICD_VENDORS, which every loader reads */
    bool is_optional;    /* some loaders leave it out by design */
};

typedef LIST(struct icd) icd_list;

const char *icd_folder(const struct environment *environment);

/* What to do when no driver is registered there. */
const char *icd_way_to_get_a_driver(const struct environment *environment);

/* The registered drivers, then those in OCL_ICD_FILENAMES, then the usual names of GPU drivers. */
void icd_find(const struct environment *environment, icd_list *icds, struct error *error);

/* Why a loader in this process would ignore OPENCL_LAYERS and OCL_ICD_FILENAMES, or NULL. */
const char *icd_why_variables_are_ignored(void);

/* Fills a folder with a file for each, so that OCL_ICD_VENDORS can offer exactly these. */
bool icd_write_folder(const char *folder, const char *const *libraries, size_t count,
                      struct error *error);

/* Makes a loader with this environment see only the drivers of such a folder. */
void icd_use_folder(struct environment *environment, const char *folder, struct error *error);

/* Where a loader cannot be told so, this has our own calls go straight to those drivers. */
struct opencl_api;
void icd_bypass_loader(struct opencl_api *api);

/* What to do on this system about a driver that does not load, one that is listed only when it is
 * alone, and one that is not registered. */
const char *icd_way_to_mend(const struct icd *icd);
const char *icd_way_to_part(const struct icd *icd);
const char *icd_way_to_register(const struct icd *icd, const char *folder);

extern const struct icd_advice {
    const char *no_loader, *no_device;
} icd_advice;
