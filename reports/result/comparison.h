/* A comparison is the verdict on one thing, before against after. It rests on the controls, and
 * comes with the changes on the machine. */
#pragma once

#include "reports/result/leak.h"

/* Fixed work, timed between the cases. It shows what the machine was doing, whatever the software.
 */
struct control {
    double at_s;
    double compute_s, memory_s, threads_s;
    double chain_s; /* of steps that each wait for the last, so a neighbour on the core hardly slows
                       it */
    double core_s; /* of a very short piece on each CPU, which only a neighbour on the core slows */
    double handover_s; /* of handing another thread a task, and hearing that it is done */
    double system_call_s, page_fault_s, wake_s, allocation_s; /* of one each */
    double other_load_cpus;                                   /* since the control before */
};

enum comparison_verdict {
    COMPARISON_SAME,
    COMPARISON_FASTER,
    COMPARISON_SLOWER,
    COMPARISON_WRONG,
    COMPARISON_INCONCLUSIVE,
    COMPARISON_INCOMPARABLE
};

/* Each has a row in metric.c. */
enum comparison_kind {
    OF_TIME,
    OF_PEAK,
    OF_LIMIT,
    OF_ANSWER,
    OF_LEAK,
    OF_GPU_WORK,
    OF_MEMORY,
    OF_GROWTH,
    OF_PREDICTED_BATCH,
    OF_PREDICTED_ROW,
    OF_FIRST_CALL,
    OF_OWN_ANSWERS,
    OF_SERVICE
};

/* Above 1, the ratio is for the worse: after over before for a time, and the inverse for a rate or
 * a limit. */
struct comparison {
    const char *id, *id_after; /* the second is that of the case, check or leak check in "after" */
    enum comparison_kind kind;
    enum comparison_verdict verdict;
    const char *group, *label; /* such as "reference on cpu" and "100k x 28, 100 trees, depth 6" */
    double ratio, ratio_low, ratio_high;
    double bound; /* of `check`: a slowdown by this ratio is found in nine of ten; or NaN */
    double before, after;
    const char *unit;
    const char *note;
    const char *subject;        /* as the findings of "after" name it; it is not saved */
    bool is_crowded;            /* other programs were in its way, so its time says little */
    bool may_be_slower_if_calm; /* only the allowance for neighbours spares it; it is not saved */
    bool has_other_predictions; /* that is all that is wrong with it; it is not saved */
};

/* A value that one side lacks is "absent". */
struct change {
    const char *key, *before, *after;
};
