/* The stage of `verify --duration`. Unlike every other, it runs its workers side by side: one for
 * each device. The result is judged before each save, so a partial one has its findings. */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_burn_in;
