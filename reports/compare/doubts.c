/* The findings that say how far a comparison can be trusted. */
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/gpu_load.h"
#include "reports/compare/comparer.h"
#include "reports/compare/tally.h"

#include <stdlib.h>

static void add(struct comparer *comparer, enum finding_id id, const char *message,
                const char *advice)
{
    finding_add(&comparer->summary->findings, finding_make(id, message, advice), comparer->error);
}

static bool is_check(const struct comparer *comparer)
{
    return comparer->summary->kind == RESULT_CHECK;
}

static bool report_hardware(struct comparer *comparer)
{
    const char *message = other_hardware(comparer->latest);
    if (message)
        add(comparer, FINDING_OTHER_HARDWARE, message,
            is_check(comparer)
                ? "If you will keep the new hardware, run `treeprobe check --accept`."
                : "To test an update, measure before and after it on one machine.");
    return message != NULL;
}

/* The result's own finding names the GPU and the program. */
static bool report_gpu_load(struct comparer *comparer)
{
    struct result view = *comparer->latest->after;
    view.findings = (finding_list){0};
    find_gpu_load(&view, comparer->error);
    LIST_EACH (finding, &view.findings)
        finding_add(&comparer->summary->findings, *finding, comparer->error);
    free(view.findings.items);
    return view.findings.count > 0;
}

static void report_busy_machine(struct comparer *comparer, struct tally tally)
{
    const struct drift *drift = &comparer->drift;
    const char *cause = "The times vary far too much, though no other program was seen to run. A "
                        "neighbour on the same host would not show here.";
    if (drift->load_after - drift->load_before >= 0.25)
        cause = text_format("Other programs and the hypervisor took %.1f CPUs, against %.1f in the "
                            "baseline.",
                            drift->load_after, drift->load_before);
    add(comparer, FINDING_NOISY,
        text_format("%zu of %s could not be judged. %s", tally.blind,
                    show_plural((double)tally.timed, "timed case"), cause),
        "Measure again when the machine is idle.");
}

/* NULL if the controls show neither. */
static const char *describe_hosts_doing(const struct comparer *comparer)
{
    const struct pairing *latest = comparer->latest;
    if (comparer->drift.machine > log1p(comparer->summary->threshold))
        return text_format("The CPU's clock is slower too: plain arithmetic takes %.2f times as "
                           "long. Heat, a power setting or a busy host can do that.",
                           exp(comparer->drift.machine));
    if (calm_cores_are_further_apart(latest->after, latest->before, comparer->error))
        return "Handing a task to another thread takes over twice as long as in the baseline. The "
               "host may have moved this machine's CPUs to cores that share no cache.";
    return NULL;
}

static const char *count_open_cases(struct tally tally)
{
    if (tally.timed == 1)
        return tally.look_slower ? "The times are too noisy to judge, but they look slower."
                                 : "The times are too noisy to judge.";
    const char *message = text_format("The times of %zu of %zu cases are too noisy to judge.",
                                      tally.open, tally.timed);
    if (tally.look_slower == 0)
        return message;
    return text_format("%s %zu of those %s slower.", message, tally.look_slower,
                       tally.look_slower == 1 ? "looks" : "look");
}

static const char *describe_open_cases(const struct comparer *comparer, struct tally tally)
{
    return text_join(count_open_cases(tally), " ",
                     tally.look_slower ? describe_hosts_doing(comparer) : NULL);
}

static void report_open_cases(struct comparer *comparer, struct tally tally)
{
    bool matters = tally.look_slower > 0 || 2 * tally.open > tally.timed;
    comparer->summary->unanswered |= matters;
    const char *advice = comparer->summary->kind == RESULT_AB
                             ? "Give it a longer --duration, fewer cases, or a higher --threshold."
                             : "Give several baseline files. On your own machine, use `treeprobe "
                               "check`, which measures such cases again.";
    if (comparer->latest->after->watch.command)
        advice =
            comparer->summary->kind == RESULT_AB
                ? "Give it more pairs with --repeats, or a higher --threshold."
                : "Watch each side with `--repeats 5`, or compare both sides with `treeprobe ab`.";
    finding_add(
        &comparer->summary->findings,
        finding_make_graded(FINDING_NOISY, !matters, describe_open_cases(comparer, tally), advice),
        comparer->error);
}

/* `check` has measured the open cases for as long as it may, and says what it could have missed.
 * That is no verdict if most cases look slower. One case alone often does so by chance, but not
 * together with a clock that is clearly slower. */
static void report_open_check(struct comparer *comparer, struct tally tally)
{
    bool most_look_slower = tally.look_slower >= 2 && 2 * tally.look_slower > tally.timed;
    bool is_clock_slower = comparer->drift.machine > log1p(2 * comparer->summary->threshold);
    if (!most_look_slower && !(is_clock_slower && tally.look_slower > 0))
        return;
    comparer->summary->unanswered = true;
    add(comparer, FINDING_NOISY, describe_open_cases(comparer, tally), CHECK_AGAIN_ADVICE);
}

static void report_noise(struct comparer *comparer, struct tally tally, bool is_other_hardware)
{
    bool gpu_is_busy = report_gpu_load(comparer);
    bool has_fault = finding_count(&comparer->summary->findings, SEVERITY_FAULT) > 0;
    if (comparer->summary->kind == RESULT_AB || !(gpu_is_busy || tally_is_blind(tally))) {
        bool is_open = tally.open > 0 && !is_other_hardware && !has_fault;
        if (is_open && is_check(comparer))
            report_open_check(comparer, tally);
        else if (is_open)
            report_open_cases(comparer, tally);
        comparer->summary->unanswered |= tally.other_times_look_slower && !is_check(comparer);
        return;
    }
    comparer->summary->unanswered |=
        tally_is_blind(tally) || (!is_check(comparer) && tally.look_slower > 0);
    if (!gpu_is_busy)
        report_busy_machine(comparer, tally);
    else if (is_check(comparer) && !has_fault)
        report_open_check(comparer, tally);
}

/* The baseline never moves by itself, so only the user can replace one that a neighbour slowed.
 * That also drops what the checks have learned, so the cases must be clearly faster now. */
static void report_disturbed_baseline(struct comparer *comparer)
{
    const struct pairing *latest = comparer->latest;
    double shift = calm_control_of_run(latest->before) - calm_control_of_run(latest->after);
    bool is_faster = tally_of(comparer->summary).usual_ratio < exp(-CALM_WITHIN);
    if (is_check(comparer) && shift + comparer->drift.machine > NEVER_CALM && is_faster &&
        comparer->summary->findings.count == 0)
        add(comparer, FINDING_NOISY,
            "The baseline was measured while a neighbour slowed this machine, so it can hide a "
            "slowdown. The machine is calmer now.",
            "For sharper checks, record a new baseline with `treeprobe check --accept`.");
}

static void report_incomparable(struct comparer *comparer, struct tally tally)
{
    const struct result *before = comparer->latest->before;
    const struct result *after = comparer->latest->after;
    size_t known = comparer->summary->findings.count;
    bool shares_a_case = before->cases.count == 0;
    LIST_EACH (row, &comparer->summary->comparisons)
        shares_a_case |= row->kind == OF_TIME && row->verdict != COMPARISON_INCOMPARABLE;
    LIST_EACH (item, &after->cases)
        shares_a_case &= before->cases.count > 0 || item->is_extra;
    if (before->workload_version != after->workload_version)
        add(comparer, FINDING_INCOMPARABLE,
            text_format("The baseline is of workload version %u, and the new result of %u, so "
                        "their trainings differ.",
                        before->workload_version, after->workload_version),
            "Measure both sides with one version of treeprobe.");
    else if (tally.compared == 0 || !shares_a_case)
        add(comparer, FINDING_INCOMPARABLE, "The two sides have no timed case in common that ran.",
            is_check(comparer)
                ? "If the baseline itself failed, make a new one once the work runs: "
                  "`treeprobe check --accept`."
                : "Measure both with the same command and flags.");
    if (after->partial)
        add(comparer, FINDING_INCOMPARABLE,
            "The new result is partial, so what it lacks was not compared.",
            "Run it again, and let it finish.");
    comparer->summary->unanswered |= comparer->summary->findings.count > known;
}

static void report_other_build(struct comparer *comparer)
{
    const struct result *before = comparer->latest->before;
    const struct result *after = comparer->latest->after;
    if (!text_equal(before->build_id, after->build_id))
        add(comparer, FINDING_OTHER_BUILD,
            text_format("The results come from different builds of treeprobe, %s (%.8s) and %s "
                        "(%.8s). That alone can change the reference's times.",
                        text_or(before->version, "?"), text_or(before->build_id, "?"),
                        text_or(after->version, "?"), text_or(after->build_id, "?")),
            NULL);
}

/* Results of a whole fleet in one list would pass as baselines of the last machine. */
static void report_several_machines(struct comparer *comparer)
{
    const char *machine = comparer->latest->after->machine;
    size_t own = 0;
    LIST_EACH (pairing, &comparer->baselines)
        own += text_equal(pairing->before->machine, machine);
    size_t others = 0;
    LIST_EACH (pairing, &comparer->baselines)
        others += pairing->before->machine && !text_equal(pairing->before->machine, machine);
    if (machine && own > 0 && others > 0 && !is_check(comparer))
        add(comparer, FINDING_SEVERAL_MACHINES,
            text_format("Only %s was judged. Of its %zu baselines, %zu came from other machines.",
                        machine, comparer->baselines.count, others),
            "To compare each machine with itself, run `treeprobe compare BEFORE_DIR AFTER_DIR`.");
}

/* A fault that `check` could not repeat stays in the result, beside the finding which says so. */
static void report_own_faults(struct comparer *comparer)
{
    const struct finding *first = NULL;
    size_t faults = 0;
    bool is_unconfirmed = false;
    LIST_EACH (finding, &comparer->latest->after->findings) {
        is_unconfirmed |= finding->id == FINDING_UNCONFIRMED;
        if (finding->id == FINDING_UNCONFIRMED)
            finding_add(&comparer->summary->findings, *finding, comparer->error);
        if (finding->severity == SEVERITY_FAULT && faults++ == 0)
            first = finding;
    }
    if (!first || finding_count(&comparer->summary->findings, SEVERITY_FAULT) > 0 ||
        (is_unconfirmed && !finding_count(&comparer->latest->before->findings, SEVERITY_FAULT)))
        return;
    add(comparer, FINDING_OLD_FAULTS,
        text_format("The new result has %s that the baseline may have had too. %s%s",
                    show_plural((double)faults, "fault"), faults > 1 ? "The first is this: " : "",
                    text_or(first->message, "")),
        first->advice);
}

static bool has_same_times(const struct bench_case *a, const struct bench_case *b)
{
    bool is_same = a->samples.count == b->samples.count;
    for (size_t i = 0; is_same && i < a->samples.count; i++)
        is_same = !islessgreater(a->samples.items[i].boost_s, b->samples.items[i].boost_s);
    return is_same;
}

static bool is_same_run(const struct comparer *comparer)
{
    const struct result *before = comparer->latest->before;
    const struct result *after = comparer->latest->after;
    bool is_same =
        comparer->baselines.count == 1 && comparer->summary->kind != RESULT_AB &&
        comparer->summary->findings.count == 0 && comparer->summary->changes.count == 0 &&
        text_equal(before->started, after->started) && before->duration_s == after->duration_s &&
        before->cases.count == after->cases.count;
    for (size_t i = 0; is_same && i < after->cases.count; i++)
        is_same = has_same_times(&before->cases.items[i], &after->cases.items[i]);
    return is_same;
}

static void report_same_run(struct comparer *comparer)
{
    LIST_EACH (row, &comparer->summary->comparisons)
        if (row->verdict == COMPARISON_INCONCLUSIVE)
            row->verdict = COMPARISON_SAME;
    comparer->summary->unanswered = false;
    add(comparer, FINDING_SAME_RUN,
        text_format("Both files hold the run that started at %s.",
                    text_or(comparer->latest->after->started, "?")),
        "Measure again, and compare the new result with the old one.");
}

static bool fails_when_repeated(const struct description *used)
{
    return used->passes_only_once || used->retried_failure;
}

/* A pytest test has not passed on both sides if they did different things to get through it. */
static void report_unequal_tests(struct comparer *comparer)
{
    const struct pairing *latest = comparer->latest;
    LIST_EACH (after, &latest->after->cases) {
        const struct bench_case *before = case_before(latest, after);
        if (!before || before->status.outcome != OUTCOME_OK || after->status.outcome != OUTCOME_OK)
            continue;
        const char *left_out[] = {text_or(before->used.cases_left_out, "none"),
                                  text_or(after->used.cases_left_out, "none")};
        bool cases_differ = !text_equal(left_out[0], left_out[1]);
        bool fails_now = fails_when_repeated(&after->used) && !fails_when_repeated(&before->used);
        if (cases_differ)
            add(comparer, FINDING_INCOMPARABLE,
                text_format("The cases that are marked skip or xfail went from %s to %s.",
                            left_out[0], left_out[1]),
                "Name one case that both sides run, as in --call 'FILE.py::TEST[ID]'.");
        if (fails_now)
            add(comparer, FINDING_UNCONFIRMED,
                "The test now fails when one process runs it again, and it did not before.",
                "A call may now change a fixture or a global variable. Run the test several times "
                "in one process.");
        comparer->summary->unanswered |= cases_differ || fails_now;
    }
}

void report_doubts(struct comparer *comparer)
{
    if (is_same_run(comparer)) {
        report_same_run(comparer);
    } else {
        struct tally tally = tally_of(comparer->summary);
        report_noise(comparer, tally, report_hardware(comparer));
        report_disturbed_baseline(comparer);
        report_incomparable(comparer, tally);
        report_unequal_tests(comparer);
        report_other_build(comparer);
        report_several_machines(comparer);
    }
    report_own_faults(comparer);
}
