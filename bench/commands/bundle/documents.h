/* The documents are the files of a bundle that people read. All that goes into them has been made
 * private before. */
#pragma once

#include "bench/commands/bundle/reproducer.h"

/* What the vendor's page tells. */
struct page {
    const struct result *result;
    const struct fault *fault;
    const char *others; /* the titles of the faults that are not packed, a line each */
    bool was_bisected;  /* this fault, and not only another of the result */
    const char *remark; /* whether the fault showed again */
    const struct reproducer *reproducer;
    size_t unnamed_packages; /* that were imported, and are not known to be public */
    bool has_text; /* the user has asked for their output, messages and names to be included */
    bool has_code; /* the user's Python file is in the bundle */
};

/* report.md, report.html, logs.txt and result.json; for a comparison also before.json and
 * after.json. */
bool documents_write(const char *folder, const struct page *page, struct error *error);

/* libraries.txt: what this machine loads for OpenCL, and the engine's library, with their hashes.
 */
bool documents_write_libraries(const char *folder, const struct rerun *rerun,
                               struct privacy *privacy, struct error *error);
