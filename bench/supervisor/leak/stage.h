/* The stage of `leak`: one leak check for each engine, device and table. */
#pragma once

#include "bench/supervisor/suite/suite.h"

suite_stage stage_leak;
