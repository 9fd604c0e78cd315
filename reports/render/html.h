/* A result as one HTML page. */
#pragma once

#include "reports/result/store.h"

/* One page with no scripts and nothing to fetch. Without gnuplot it says how to get the plots. */
result_writer html_write;
