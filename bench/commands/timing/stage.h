/* The stage of `bench`: it plans the cases, times them, profiles the main ones, and explains the
 * times. */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_bench;

/* Runs the cheap experiments for the failed cases that have not had them, and adds the findings of
 * all cases. It may be called again after more samples or cases, and then adds only what is new. */
bool bench_explain_failures(struct suite *suite, struct error *error);

/* For a check: takes the profile of a case's phases, if it is one that a baseline has a profile of.
 */
bool bench_profile_slower_case(struct suite *suite, struct bench_case *item, struct error *error);
