/* The recommendation that `bench` ends with, in words and in Python. */
#pragma once

#include "reports/result/result.h"

/* Adds it to the result, if several cases were timed and the user can adopt one of them. It only
 * sets the error on failure. */
void recommend(struct result *result, struct error *error);
