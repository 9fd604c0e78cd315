/* Three fixed pieces of work, a few milliseconds each, that make no system call and use no driver.
 */
#pragma once

#include "reports/result/comparison.h"

/* Baselines hold their times, so the work may never change. */
bool controls_measure(unsigned threads, struct control *control, struct error *error);
