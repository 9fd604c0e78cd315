/* The results of one sweep over a fleet start near each other in time. One that is far older than
 * the rest is left over from an earlier sweep. */
#pragma once

#include "reports/result/result.h"

/* Adds the result's start, if it has one. */
void age_note_start(number_list *starts, const struct result *result, struct error *error);

/* A result that started before this time is stale. NaN if there are too few to tell. It sorts
 * `starts`. */
double age_limit(number_list *starts);
