/* bisect: since which step is the fault there? It finds the fault at the newest step, makes sure
 * that the oldest does not have it, and then halves the steps between them. */
#include "base/os/escape.h"
#include "base/units.h"
#include "bench/cli/options.h"
#include "bench/cli/pairs.h"
#include "bench/cli/steps.h"
#include "bench/supervisor/bundle/sighting.h"
#include "reports/compare/compare.h"

#include <stdlib.h>

struct search {
    struct steps steps;
    struct step *oldest;     /* that is good; times are set against it */
    struct step *good, *bad; /* the nearest to each other so far */
    struct fault fault;

    /* Only of a fault that shows in pairs. */
    bool is_paired;
    struct comparison row;    /* from the newest step */
    struct result comparison; /* of `bad` with `oldest` */
};

static void mark(struct step *step, enum step_verdict verdict, const char *detail)
{
    step->tried.verdict = verdict;
    step->tried.detail = detail;
}

/* The finding gives a failure's message, so each step need not. */
static void mark_sighting(struct step *step, const struct sighting *seen)
{
    static const enum step_verdict verdicts[] = {[FAULT_IS_ABSENT] = STEP_GOOD,
                                                 [FAULT_IS_THERE] = STEP_BAD,
                                                 [FAULT_IS_UNCLEAR] = STEP_SKIPPED};
    step->tried.has_lesser_fault = seen->is_lesser;
    bool has_figure = !isnan(seen->figure);
    mark(step, verdicts[seen->verdict],
         seen->verdict == FAULT_IS_THERE && !has_figure ? "It has the fault." : seen->text);
}

static bool save(struct search *search, struct error *error)
{
    struct suite *suite = search->steps.suite;
    struct bisection *bisection = &suite->result.bisect;
    bisection->step_count = (double)search->steps.all.count;
    bisection->steps.count = 0;
    LIST_EACH (step, &search->steps.all) {
        struct tried_step *added =
            step->tried.verdict == STEP_UNTRIED ? NULL : LIST_ADD(&bisection->steps, error);
        if (added)
            *added = step->tried;
    }
    return suite_checkpoint(suite, error);
}

/* What `replay` finds is its verdict, and not the case that it ran. */
static fault_list faults_in(const struct search *search, const struct step *step,
                            struct error *error)
{
    fault_list faults = {0};
    if (search->steps.command->bit != FOR_REPLAY)
        faults = faults_of(&step->result, error);
    if (faults.count == 0)
        faults_add_finding(&step->result, SEVERITY_FAULT, &faults, error);
    if (faults.count == 0 && search->steps.request.fail_on == FAIL_ON_WARNING)
        faults_add_finding(&step->result, SEVERITY_WARNING, &faults, error);
    return faults;
}

static bool has_a_verdict(const struct search *search, const struct result *result)
{
    if (!steps_are_timed(&search->steps))
        return !result->unanswered;
    LIST_EACH (item, &result->cases)
        if (item->status.outcome == OUTCOME_OK)
            return true;
    return false;
}

/* Judges a step while no fault is known. Gives its faults, whose items the caller frees. */
static fault_list look_for_faults(struct search *search, struct step *step, struct error *error)
{
    if (!step_run(&search->steps, step, error))
        return (fault_list){0};
    fault_list faults = faults_in(search, step, error);
    if (faults.count) {
        struct sighting seen = sighting_in_result(faults.items, &step->result);
        seen.verdict = FAULT_IS_THERE;
        mark_sighting(step, &seen);
    } else if (has_a_verdict(search, &step->result)) {
        mark(step, STEP_GOOD, "No fault was found.");
    } else {
        mark(step, STEP_SKIPPED, sighting_of_nothing(&step->result).text);
    }
    return faults;
}

/* Of several faults, the one to follow is the first that the older step does not have. */
static void look_for_absence(struct search *search, const fault_list *faults, struct step *older,
                             struct error *error)
{
    if (!step_run(&search->steps, older, error))
        return;
    search->fault = faults->items[0];
    LIST_EACH (fault, faults)
        if (sighting_in_result(fault, &older->result).verdict == FAULT_IS_ABSENT) {
            search->fault = *fault;
            break;
        }
    struct sighting seen = sighting_in_result(&search->fault, &older->result);
    mark_sighting(older, &seen);
}

/* Gives the newest step that can be judged, or NULL. */
static struct step *find_newest(struct search *search, fault_list *faults, struct error *error)
{
    for (size_t i = search->steps.all.count; i-- > 0 && save(search, error);) {
        struct step *step = &search->steps.all.items[i];
        *faults = look_for_faults(search, step, error);
        if (step->tried.verdict != STEP_SKIPPED)
            return step;
        step_uninstall(step);
    }
    return NULL;
}

static struct step *find_oldest(struct search *search, const struct step *newest,
                                const fault_list *faults, struct error *error)
{
    for (struct step *step = search->steps.all.items; step < newest && save(search, error);
         step++) {
        if (faults->count)
            look_for_absence(search, faults, step, error);
        else
            free(look_for_faults(search, step, error).items);
        if (step->tried.verdict != STEP_SKIPPED)
            return step;
        step_uninstall(step);
    }
    return NULL;
}

/* A wrong one comes first, then the slowest, and then one that is undecided. */
static const struct comparison *gravest_row(const struct result *comparison)
{
    static const int ranks[COMPARISON_INCOMPARABLE + 1] = {[COMPARISON_WRONG] = 4,
                                                           [COMPARISON_SLOWER] = 3,
                                                           [COMPARISON_INCONCLUSIVE] = 2,
                                                           [COMPARISON_SAME] = 1,
                                                           [COMPARISON_FASTER] = 1};
    const struct comparison *gravest = comparison->comparisons.items;
    LIST_EACH (row, &comparison->comparisons)
        if (ranks[row->verdict] > ranks[gravest->verdict] ||
            (row->verdict == COMPARISON_SLOWER && gravest->verdict == COMPARISON_SLOWER &&
             row->ratio > gravest->ratio))
            gravest = row;
    return gravest;
}

static const char *describe_row(const struct search *search, const struct comparison *row)
{
    if (row->verdict == COMPARISON_WRONG || !(row->ratio > 0))
        return text_format("Against step %zu: %s.", search->oldest->tried.number,
                           text_or(row->note, "it differs"));
    const char *interval =
        row->ratio_low > 0 && isfinite(row->ratio_high)
            ? text_format(" (%s to %s)", show_number(row->ratio_low), show_number(row->ratio_high))
            : "";
    return text_format("It takes %s times as long as step %zu%s.", show_number(row->ratio),
                       search->oldest->tried.number, interval);
}

/* A step that is surely slower, but near the border, goes to the side that it is nearer to. */
static enum step_verdict judge_row(const struct search *search, const struct comparison *row,
                                   double threshold)
{
    if (row->verdict == search->row.verdict)
        return STEP_BAD;
    if (row->verdict == COMPARISON_WRONG || row->verdict == COMPARISON_INCOMPARABLE)
        return STEP_SKIPPED;
    if (search->row.verdict == COMPARISON_WRONG || row->ratio_high <= 1 + threshold)
        return STEP_GOOD;
    if (row->ratio_low > 1 + search->steps.request.threshold)
        return row->ratio > 1 + threshold ? STEP_BAD : STEP_GOOD;
    return STEP_SKIPPED;
}

static void mark_row(struct search *search, struct step *step, const struct comparison *row,
                     double threshold, struct result *comparison)
{
    enum step_verdict verdict = judge_row(search, row, threshold);
    bool is_undecided = verdict == STEP_SKIPPED && row->verdict == COMPARISON_INCONCLUSIVE;
    mark(step, verdict,
         text_format("%s%s", describe_row(search, row),
                     is_undecided ? " A longer --duration may decide it." : ""));
    step->tried.ratio = row->ratio;
    step->tried.has_lesser_fault =
        verdict == STEP_GOOD && row->ratio_low > 1 + search->steps.request.threshold;
    if (verdict != STEP_BAD)
        return;
    search->fault.actual = text_format("%s, %s: %s", text_or(row->group, "?"),
                                       text_or(row->label, "?"), describe_row(search, row));
    result_free(&search->comparison);
    search->comparison = *comparison;
    result_init(comparison);
}

/* Both ends work, so the fault is whatever pairs of them show. */
static void time_ends(struct search *search, struct step *newest, struct error *error)
{
    struct result comparison;
    double threshold = search->steps.request.threshold;
    newest->tried.verdict = STEP_UNTRIED;
    mark(search->oldest, STEP_GOOD, "The others are timed against it.");
    if (step_time(&search->steps, newest, search->oldest, threshold, &comparison, error)) {
        const struct comparison *row = gravest_row(&comparison);
        search->is_paired = true;
        search->row = *row;
        if (row->verdict != COMPARISON_WRONG)
            search->row.verdict = COMPARISON_SLOWER;
        search->fault.id = row->id;
        mark_row(search, newest, row, threshold, &comparison);
    }
    result_free(&comparison);
}

static void check_ends(struct search *search, struct error *error)
{
    fault_list faults = {0};
    struct step *newest = find_newest(search, &faults, error);
    if (faults.count)
        search->fault = faults.items[0];
    struct step *oldest = newest ? find_oldest(search, newest, &faults, error) : NULL;
    if (oldest && oldest->tried.verdict == STEP_GOOD)
        search->oldest = search->good = oldest;
    if (search->oldest && faults.count == 0 && steps_are_timed(&search->steps))
        time_ends(search, newest, error);
    if (newest && newest->tried.verdict == STEP_BAD)
        search->bad = newest;
    free(faults.items);
}

/* Unless the user has chosen a threshold, a slowdown counts as everywhere else: see sighting.h. */
static void time_step(struct search *search, struct step *step, struct error *error)
{
    double threshold = search->steps.request.threshold;
    if (threshold == DEFAULT_THRESHOLD && search->row.verdict == COMPARISON_SLOWER)
        threshold = slowdown_border(search->row.ratio) - 1;
    struct result comparison;
    if (step_time(&search->steps, step, search->oldest, threshold, &comparison, error)) {
        const struct comparison *row = NULL;
        LIST_EACH (other, &comparison.comparisons)
            if (other->kind == search->row.kind && text_equal(other->id, search->row.id))
                row = other;
        if (row)
            mark_row(search, step, row, threshold, &comparison);
        else
            mark(step, STEP_SKIPPED, sighting_of_nothing(&step->result).text);
    }
    result_free(&comparison);
}

static void judge_step(struct search *search, struct step *step, struct error *error)
{
    if (search->is_paired) {
        time_step(search, step, error);
    } else if (step_run(&search->steps, step, error)) {
        struct sighting seen = sighting_in_result(&search->fault, &step->result);
        mark_sighting(step, &seen);
    }
    step_uninstall(step);
}

/* The untried step that is nearest to the middle, or NULL. */
static struct step *next_step(struct step *good, struct step *bad)
{
    struct step *middle = good + (bad - good) / 2;
    struct step *next = NULL;
    for (struct step *step = good + 1; step < bad; step++)
        if (step->tried.verdict == STEP_UNTRIED &&
            (!next || llabs(step - middle) <= llabs(next - middle)))
            next = step;
    return next;
}

static void narrow(struct search *search, struct error *error)
{
    while (save(search, error)) {
        struct step *step = next_step(search->good, search->bad);
        if (!step)
            return;
        judge_step(search, step, error);
        if (step->tried.verdict == STEP_GOOD)
            search->good = step;
        if (step->tried.verdict == STEP_BAD)
            search->bad = step;
    }
}

static void add_input(struct result *summary, struct step *step, const char *name,
                      struct error *error)
{
    struct result *input = LIST_ADD(&summary->inputs, error);
    if (!input)
        return;
    *input = step->result;
    input->name = name;
    result_init(&step->result);
}

/* Pairs note which side a result is, and that is no change. */
static void forget_sides(struct result *summary)
{
    size_t kept = 0;
    LIST_EACH (change, &summary->changes)
        if (!text_equal(change->key, SIDE_FACT))
            summary->changes.items[kept++] = *change;
    summary->changes.count = kept;
}

/* The words of the first bad step, whose figures may differ from those of the newest. */
static const char *describe_fault(const struct search *search, struct error *error)
{
    if (search->is_paired)
        return search->fault.actual;
    struct fault fault = search->fault;
    fault_list faults = faults_in(search, search->bad, error);
    LIST_EACH (own, &faults)
        if (faults_are_same(own, &search->fault))
            fault = *own;
    free(faults.items);
    if (fault.kind == FAULT_NONE)
        return fault.actual;
    return text_format("%s. %s", fault_title(&fault), fault.actual);
}

/* With --trust, `bundle` takes the first bad step's library, variables and interpreter. */
static const char *advise_on_bundle(const struct request *request)
{
    return text_format(
        "To tell the vendor, %srun `treeprobe bundle %s --trust -o fault.tar.gz`. Its "
        "page names both steps.",
        request->output ? "" : "save this result with -o, and ",
        request->output ? text_for_shell(request->output) : "RESULT.json");
}

static void conclude_found(struct search *search, struct result *summary, struct error *error)
{
    summary->bisect.last_good = search->good->tried.name;
    summary->bisect.first_bad = search->bad->tried.name;
    summary->bisect.fault_id = search->fault.id;
    finding_add(&summary->findings,
                finding_make(FINDING_FIRST_BAD, describe_fault(search, error),
                             advise_on_bundle(search->steps.suite->request)),
                error);
    compare_environments(&search->good->result, &search->bad->result, summary, error);
    forget_sides(summary);
    add_input(summary, search->good, "last good", error);
    add_input(summary, search->bad, "first bad", error);
    LIST_EACH (row, &search->comparison.comparisons) {
        struct comparison *added = LIST_ADD(&summary->comparisons, error);
        if (added)
            *added = *row;
        if (added && row->kind == search->row.kind && text_equal(row->id, search->row.id))
            added->verdict = search->row.verdict;
    }
}

static void conclude(struct search *search, struct result *summary, struct error *error)
{
    if (search->good && search->bad) {
        conclude_found(search, summary, error);
    } else if (search->bad) {
        finding_add(&summary->findings,
                    finding_make(FINDING_NEVER_GOOD, describe_fault(search, error),
                                 "Add an older step. If that has the fault too, its cause may be "
                                 "in something that the steps share."),
                    error);
        add_input(summary, search->bad, "bad", error);
    } else {
        LIST_EACH (step, &search->steps.all)
            summary->unanswered |=
                step->tried.verdict == STEP_SKIPPED || step->tried.verdict == STEP_BAD;
    }
}

bool stage_bisect(struct suite *suite, struct error *error)
{
    struct search search = {0};
    result_init(&search.comparison);
    if (steps_open(&search.steps, suite, error)) {
        check_ends(&search, error);
        if (search.good && search.bad)
            narrow(&search, error);
        if (save(&search, error))
            conclude(&search, &suite->result, error);
    }
    steps_close(&search.steps);
    result_free(&search.comparison);
    return error->kind == ERROR_NONE;
}

/* Only bisect prints or saves anything, so those flags may stand on either side of "--". */
enum exit_code command_bisect(const struct command *command, const struct request *request,
                              struct error *error)
{
    const struct command *inner_command = NULL;
    struct request inner;
    enum exit_code code = EXIT_USAGE;
    if (steps_parse_command(request, &inner_command, &inner, error)) {
        struct request whole = *request;
        whole.json |= inner.json;
        whole.shows_all |= inner.shows_all;
        whole.output = text_or(whole.output, inner.output);
        whole.table_path = inner.table_path; /* so that -o cannot replace it */
        code = command_measure(command, &whole, error);
    }
    request_free(&inner);
    return code;
}
