/* The stage of `bisect`: since which step is the fault there? */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_bisect;
