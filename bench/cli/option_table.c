/* Names and meanings are a contract: add rows freely, but never rename or remove one. */
#include "bench/cli/option_table.h"

#include "base/text.h"
#include "bench/engines/engine.h"
#include "bench/leak/routine.h"
#include "bench/run/devices.h"
#include "reports/render/formats.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool check_device(const char *text, struct error *error)
{
    return device_word_is_valid(text) ||
           FAIL(error, ERROR_USAGE,
                "\"%s\" is not cpu, gpu, opencl, cuda, all, or an id that `treeprobe probe` prints",
                text);
}

static bool check_readable(const char *path, struct error *error)
{
    return access(path, R_OK) == 0 ||
           FAIL(error, ERROR_USAGE, "cannot read \"%s\": %s", path, strerror(errno));
}

static bool check_engine(const char *text, struct error *error)
{
    if (engine_word_is_plugin(text))
        return check_readable(text, error);
    size_t length = strcspn(text, "=");
    const struct engine *engine = engine_find(text_part(text, length), error);
    if (!engine || !text[length])
        return engine != NULL;
    const char *path = text + length + 1;
    if (!engine->library_file)
        return FAIL(error, ERROR_USAGE, "%s is built in, and takes no path", engine->name);
    return check_readable(path, error);
}

static bool check_parameter(const char *text, struct error *error)
{
    size_t name_length = strcspn(text, "=");
    if (name_length == 0 || !text[name_length] || strpbrk(text, " \t\n") || strlen(text) > 200)
        return FAIL(error, ERROR_USAGE,
                    "\"%s\" is not NAME=VALUE, without spaces and at most 200 bytes long", text);
    return true;
}

static bool check_loop(const char *text, struct error *error)
{
    return routine_find(text, error) != NULL;
}

static bool check_instruction_set(const char *text, struct error *error)
{
    return text_equal(text, "portable") || text_equal(text, "avx2") || text_equal(text, "avx512") ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not portable, avx2 or avx512", text);
}

static bool check_format(const char *text, struct error *error)
{
    return format_named(text) ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not html, md, csv, junit, gbench or text", text);
}

enum {
    TIMING = FOR_RUN | FOR_BENCH | FOR_AB,
    TRAINING = TIMING | FOR_LEAK,
    RERUNNING = FOR_BUNDLE | FOR_REPLAY,
    MEASURING = TRAINING | FOR_PROBE | FOR_VERIFY | FOR_WATCH,
};

#define AT(member) offsetof(struct request, member)

/* clang-format off */
const struct option_row option_table[] = {
    {"--json", NULL, OPTION_FLAG, MEASURING | FOR_COMPARE | FOR_REPLAY, AT(json), 0, 0, NULL,
     "print the result document instead of text"},
    {"-o", "PATH", OPTION_TEXT, MEASURING | FOR_REPORT | FOR_COMPARE | FOR_BUNDLE, AT(output), 0, 0, NULL,
     "write the result, report or bundle there"},
    {"--format", "html|md|csv|junit|gbench|text", OPTION_TEXT, FOR_REPORT | FOR_COMPARE, AT(format), 0, 0, check_format,
     "by default, what the ending of -o says"},
    {"--threshold", "PERCENT", OPTION_PERCENT, FOR_COMPARE | FOR_AB, AT(threshold), 0.1, 10000, NULL,
     "the smallest change that matters (5)"},
    {"--a", "'NAME=VALUE ...'", OPTION_WORDS, FOR_AB, AT(sides[0]), 0, 0, NULL,
     "variables for side A, and then perhaps flags of its own"},
    {"--b", "'NAME=VALUE ...'", OPTION_WORDS, FOR_AB, AT(sides[1]), 0, 0, NULL,
     "the same for side B; ratios are B over A"},
    {"--all", NULL, OPTION_FLAG, FOR_PROBE, AT(all_facts), 0, 0, NULL,
     "show every device property; --json always does"},
    {"--quick", NULL, OPTION_FLAG, MEASURING, AT(quick), 0, 0, NULL,
     "the short preset"},
    {"--timeout", "SECONDS", OPTION_NUMBER, MEASURING | RERUNNING, AT(timeout_s), 0.1, 1e6, NULL,
     "how long a worker may make no progress (120)"},
    {"--device", "cpu|gpu|opencl|cuda|all,...", OPTION_TEXTS, TRAINING | FOR_VERIFY | RERUNNING, AT(devices), 0, 0, check_device,
     "or ids from probe"},
    {"--engine", "reference|xgboost|lightgbm,...", OPTION_TEXTS, TRAINING | RERUNNING, AT(engines), 0, 0, check_engine,
     "each perhaps with =PATH; or the path of a plug-in (reference)"},
    {"--param", "NAME=VALUE", OPTION_PAIRS, TRAINING | RERUNNING, AT(parameters), 0, 0, check_parameter,
     "passed to outside engines, or as ENGINE:NAME=VALUE to one"},
    {"--workload", "trees|bfgs", OPTION_CHOICE, FOR_BENCH | FOR_AB, AT(workload), 0, 0, NULL,
     "boosted trees (default), or a dense minimiser in fp64"},
    {"--parameters", "LIST", OPTION_COUNTS, FOR_BENCH | FOR_AB, AT(bfgs_sizes), 2, MAX_PARAMETERS, NULL,
     "even sizes for the BFGS workload"},
    {"--rows", "LIST", OPTION_COUNTS, TRAINING, AT(rows), 1, MAX_ROWS, NULL,
     "rows to train on, such as 10k,1M"},
    {"--columns", "LIST", OPTION_COUNTS, TRAINING, AT(columns), 1, MAX_COLUMNS, NULL,
     "columns, the target aside"},
    {"--trees", "LIST", OPTION_COUNTS, TRAINING, AT(trees), 1, MAX_TREES, NULL,
     "boosting rounds"},
    {"--depth", "LIST", OPTION_COUNTS, TRAINING, AT(depths), 1, MAX_DEPTH, NULL,
     "levels of splits in a tree"},
    {"--bins", "LIST", OPTION_COUNTS, TRAINING, AT(bins), 2, MAX_BINS, NULL,
     "quantile bins a column (255)"},
    {"--threads", "LIST", OPTION_COUNTS, TRAINING, AT(threads), 1, MAX_THREADS, NULL,
     "CPU threads (all that are usable)"},
    {"--isa", "portable|avx2|avx512,...", OPTION_TEXTS, TRAINING, AT(instruction_sets), 0, 0, check_instruction_set,
     "instruction sets for the reference (the widest there is)"},
    {"--objective", "regression|binary", OPTION_CHOICE, TRAINING, AT(file.objective), 0, 0, NULL,
     "binary, unless a table's target has other than two values"},
    {"--seed", "N", OPTION_COUNT, TRAINING, AT(seed), 0, UINT_MAX, NULL,
     "of the generated table and of gradient rounding (1)"},
    {"--rate", "X", OPTION_NUMBER, TRAINING, AT(rate), MIN_RATE, 1, NULL,
     "shrinkage (0.1)"},
    {"--l2", "X", OPTION_NUMBER, TRAINING, AT(l2), 0, MAX_L2, NULL,
     "L2 penalty on leaves (1)"},
    {"--min-child-weight", "X", OPTION_NUMBER, TRAINING, AT(min_child_weight), 0, MAX_MIN_CHILD_WEIGHT, NULL,
     "least sum of hessians in a leaf (1)"},
    {"--constant-labels", NULL, OPTION_FLAG, TRAINING, AT(constant_labels), 0, 0, NULL,
     "train with every label set to 1"},
    {"--repeats", "N", OPTION_COUNT, TIMING | FOR_WATCH, AT(repeats), 1, MAX_SAMPLES, NULL,
     "fresh processes a case (6 or 3, by its size)"},
    {"--trainings", "N", OPTION_COUNT, TIMING, AT(trainings), 1, 1e6, NULL,
     "the most short trainings in a process; the fastest counts (30)"},
    {"--data", "FILE", OPTION_TEXT, TRAINING | RERUNNING, AT(file.path), 0, 0, NULL,
     "a CSV or TSV table; every fifth row is held out"},
    {"--target", "COLUMN", OPTION_TEXT, TRAINING | RERUNNING, AT(file.target), 0, 0, NULL,
     "by name, or by number from 1 (the last)"},
    {"--ignore", "COLUMNS", OPTION_TEXT, TRAINING | RERUNNING, AT(file.ignore), 0, 0, NULL,
     "columns to leave out, by name or number"},
    {"--header", "yes|no", OPTION_CHOICE, TRAINING | RERUNNING, AT(file.header), 0, 0, NULL,
     "whether the table has one, where that is unclear"},
    {"--decimal", "point|comma", OPTION_CHOICE, TRAINING | RERUNNING, AT(file.decimal), 0, 0, NULL,
     "the table's decimal mark, where that is unclear"},
    {"--cycles", "N", OPTION_COUNT, FOR_RUN | FOR_LEAK, AT(cycles), 1, 1e9, NULL,
     "trainings in a leak check (as many as the verdict needs)"},
    {"--duration", "TIME", OPTION_DURATION, FOR_LEAK | FOR_AB | FOR_BUNDLE, AT(duration_s), 0.1, 1e8, NULL,
     "such as 90, 20m or 8h: how long leak loops; the most for ab (50) or shrinking (120)"},
    {"--loops", "LIST", OPTION_TEXTS, FOR_LEAK, AT(loops), 0, 0, check_loop,
     "run just these loops, such as training or build"},
    {"--preset", "classic", OPTION_CHOICE, FOR_LEAK, AT(preset), 0, 0, NULL,
     "1000 x 10, constant labels, 50 trees, depth 6, rate 0.3, 10k cycles"},
    {"--valgrind", NULL, OPTION_FLAG, FOR_LEAK, AT(valgrind), 0, 0, NULL,
     "rerun under Valgrind, to give the call stacks that grow"},
    {"--case", "ID", OPTION_TEXT, FOR_BUNDLE, AT(case_id), 0, 0, NULL,
     "a part of the id of the case, check or leak check to bundle (the first fault)"},
    {"--include-data", NULL, OPTION_FLAG, FOR_BUNDLE, AT(includes_data), 0, 0, NULL,
     "put the table of --data in the bundle"},
    {"--trust", NULL, OPTION_FLAG, RERUNNING, AT(is_trusting), 0, 0, NULL,
     "use the library path, engine parameters and variables that the file names"},
    {0},
};
/* clang-format on */
