/* A sample on a GPU or in Python is mostly start-up. So a quick `check` takes no more of those than
 * it needs to see that the case is no slower than its baseline. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "reports/result/metric.h"

bool thrift_is_costly(const struct bench_case *item);

/* Whether the case can do without its further rounds. It is false if there is no baseline. */
bool thrift_has_enough(const struct suite *suite, const struct bench_case *item);

/* Whether the case's fastest sample is within the threshold of the baseline's fastest. */
bool thrift_was_as_fast(const struct suite *suite, const struct bench_case *before,
                        const struct bench_case *item, sample_figure *figure);
