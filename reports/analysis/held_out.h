/* The scores that a library's samples keep for the held-out rows, in one case against another. */
#pragma once

#include "reports/result/case.h"

/* A later one is the more worth telling. */
enum predictions_verdict {
    PREDICTIONS_UNKNOWN,
    PREDICTIONS_SAME,
    PREDICTIONS_VARY,
    PREDICTIONS_EXPECTED, /* only a caller can know that */
    PREDICTIONS_DIFFER,
};

struct held_out_change {
    enum predictions_verdict verdict;
    const char *why_unknown;
    size_t count, changed; /* in the first run of each side */
    double largest;
};

/* Each side is first compared with itself, and they differ only well beyond that scatter. */
struct held_out_change held_out_change_of(const struct bench_case *before,
                                          const struct bench_case *after);
