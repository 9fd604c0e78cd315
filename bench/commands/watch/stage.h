/* The stage of `watch`: it runs the user's command as it is, and samples its processes from
 * outside. */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_watch;
