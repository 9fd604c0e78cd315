/* Rules that turn what was measured into findings. They only set the error on failure. */
#pragma once

#include "reports/result/result.h"

/* A fault for any work that was wrong, failed, crashed or hung. `in_driver` says that nothing but
 * our own code and an OpenCL driver ran. */
void find_failure(struct result *result, const char *what, bool in_driver,
                  const struct status *status, struct error *error);

void find_host_limits(struct result *result, struct error *error);

/* Failures, skips, fallbacks, and engines that did other work than they were asked to. */
void find_case_problems(struct result *result, struct error *error);

/* leak_findings.c */
void find_leak_problems(struct result *result, const struct leak *leak, struct error *error);

/* watch_findings.c: adds the explanations too. */
void find_watch_problems(struct result *result, struct error *error);

/* The start of a reason, without its full stop, to go into a sentence. */
const char *first_line(const char *text);
