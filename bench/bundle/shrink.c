/* Each size in turn is tried at its least, and then searched between what passed and what failed.
 */
#include "base/os/clock.h"
#include "bench/bundle/rerun.h"

#include <math.h>

enum size { TREES, ROWS, COLUMNS, DEPTH, BINS, SIZES };

/* With fewer rows there may be nothing to split, which even a mended library can refuse. */
static const struct {
    const char *name;
    size_t least;
} sizes[SIZES] = {{"trees", 1}, {"rows", 50}, {"columns", 1}, {"depth", 1}, {"bins", 2}};

struct search {
    size_t passes, fails; /* `passes` is 0 until a size has */
};

static struct fault resized(struct fault fault, enum size size, size_t value)
{
    struct training *training = &fault.spec.training;
    fault.spec.rows = size == ROWS ? value : fault.spec.rows;
    fault.spec.columns = size == COLUMNS ? value : fault.spec.columns;
    training->trees = size == TREES ? (unsigned)value : training->trees;
    training->depth = size == DEPTH ? (unsigned)value : training->depth;
    training->bins = size == BINS ? (unsigned)value : training->bins;
    return fault;
}

/* The next to try, or 0. Within a fifth is near enough. */
static size_t next_value(enum size size, struct search search)
{
    if (search.passes == 0)
        return sizes[size].least < search.fails ? sizes[size].least : 0;
    size_t middle = (size_t)ceil(sqrt((double)search.passes * (double)search.fails));
    return middle < search.fails && 5 * search.passes < 4 * search.fails ? middle : 0;
}

/* A small case may fail in a way of its own, which is not the fault. */
static bool is_the_same(const struct fault *fault, const struct sighting_of_fault *seen)
{
    return seen->verdict == FAULT_IS_THERE && seen->status.outcome == fault->outcome;
}

static void conclude(struct fault *fault, const struct search searches[SIZES], bool is_done)
{
    for (enum size size = 0; size < SIZES; size++)
        if (searches[size].passes)
            fault_rule_out(fault, "While shrinking, it did not show with --%s %zu.",
                           sizes[size].name, searches[size].passes);
    if (!is_done)
        fault_rule_out(fault, "Shrinking ran out of time, so a smaller case may show it too.");
}

/* The sizes take turns, so that a short budget still helps each. */
bool rerun_shrink(struct rerun *rerun, struct fault *fault, double trial_s, double deadline,
                  struct error *error)
{
    const struct case_spec *spec = &fault->spec;
    struct search searches[SIZES] = {{0, spec->training.trees},
                                     {0, spec->data_hash ? 1 : spec->rows},
                                     {0, spec->data_hash ? 1 : spec->columns},
                                     {0, spec->training.depth},
                                     {0, spec->training.bins}};
    double growth = fault->bad;
    enum size size = 0;
    unsigned idle = 0;
    for (; idle < SIZES && clock_seconds() + trial_s < deadline; size = (size + 1) % SIZES) {
        size_t value = next_value(size, searches[size]);
        idle = value ? 0 : idle + 1;
        if (!value)
            continue;
        struct fault smaller = resized(*fault, size, value);
        struct sighting_of_fault seen;
        double start = clock_seconds();
        if (!rerun_fault(rerun, &smaller, &seen, error))
            return false;
        trial_s = clock_seconds() - start;
        if (is_the_same(fault, &seen)) {
            *fault = smaller;
            fault->actual = seen.text;
            growth = seen.figure;
            searches[size].fails = value;
        } else {
            searches[size].passes = value;
        }
    }
    fault->bad = growth;
    conclude(fault, searches, idle == SIZES);
    return true;
}
