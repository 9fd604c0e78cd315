/* A fleet is many machines, each measured before and after. Each is compared with itself. Then the
 * machines serve as each other's repeats and controls: a small slowdown that all of them show is
 * real, and a setting that only the bad ones have is a suspect. */
#pragma once

#include "reports/result/store.h"

/* Fills the machines, suspects and findings of a result that has a threshold. The first
 * `before_count` files are of "before", and the rest of "after". */
void fleet_compare(struct result *summary, const result_file_list *files, size_t before_count,
                   struct error *error);

/* Whether the files are of several machines on both sides, and not baselines of one. */
bool fleet_is_in(const result_file_list *files, size_t before_count, struct error *error);

size_t fleet_count(const struct result *summary, enum machine_status status);

/* Those that are wrong or slower. The good ones are those that are ok. */
size_t fleet_count_bad(const struct result *summary);

/* Such as "the kernel is 6.2: on all 3 bad machines, and on none of the 17 good ones." */
const char *fleet_describe_suspect(const struct result *summary,
                                   const struct fleet_suspect *suspect);
