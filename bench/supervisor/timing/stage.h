/* The stage of `bench`: it plans the cases, times them, profiles the main ones, and explains the
 * times. */
#pragma once

#include "bench/supervisor/suite/suite.h"

suite_stage stage_bench;
