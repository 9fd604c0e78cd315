/* `run` and `check` also try the XGBoost and LightGBM that are installed, since those are what the
 * user trains with. */
#pragma once

#include "bench/supervisor/suite/suite.h"

suite_stage stage_libraries;
