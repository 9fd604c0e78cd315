/* What the user asked for. An empty list, NULL or 0 is a flag that was not given. */
#pragma once

#include "base/text.h"
#include "bench/worker/table/file.h"

typedef LIST(size_t) size_list;

struct request {
    const char *case_id; /* to bundle */
    bool includes_data, is_trusting;
    bool wants_help, json, quick, valgrind, all_facts;
    const char *output, *format;
    double timeout_s, duration_s, threshold;
    const char *sides[2]; /* of `ab` */
    text_list devices, engines, parameters, instruction_sets, loops, files;
    char **arguments; /* all of them, as given */
    char **command;   /* to watch; ends with NULL */
    enum { PRESET_CLASSIC = 1 } preset;
    size_list rows, columns, trees, depths, bins, threads, bfgs_sizes;
    enum { CHOOSE_TREES = 1, CHOOSE_BFGS } workload;
    size_t seed, repeats, trainings, cycles;
    double rate, l2, min_child_weight;
    bool constant_labels;
    struct table_file file;
};
