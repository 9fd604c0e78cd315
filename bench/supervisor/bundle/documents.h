/* The documents are the files of a bundle that people read. All that goes into them has been made
 * private before. */
#pragma once

#include "bench/supervisor/bundle/reproducer.h"

/* done.md, done.html, logs.txt and result.json; for a comparison also before.json and
 * after.json. `remark` says whether the fault showed again. */
bool documents_write(const char *folder, const struct result *result, const struct fault *fault,
                     const char *remark, const struct reproducer *reproducer, struct error *error);

/* libraries.txt: what this machine loads for OpenCL, and the engine's library, with their hashes.
 */
bool documents_write_libraries(const char *folder, const struct rerun *rerun,
                               struct privacy *privacy, struct error *error);
