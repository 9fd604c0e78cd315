/* The stage of `leak`: one leak check for each engine, device and table. */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_leak;
