/* From the rows of a comparison to its findings. */
#include "base/text.h"
#include "base/units.h"
#include "reports/compare/comparer.h"

#include <math.h>

static void add(struct comparer *comparer, enum finding_id id, const char *message,
                const char *advice)
{
    finding_add(&comparer->summary->findings, finding_make(id, message, advice), comparer->error);
}

static const char *suspects(const struct comparer *comparer)
{
    const char *names = name_suspects(comparer->summary);
    if (result_is_interleaved(comparer->summary))
        return names ? text_format("The sides differ in: %s.", names) : "";
    return names
               ? text_format("Suspects: %s. `treeprobe ab` can test one that a variable switches.",
                             names)
               : "Nothing that treeprobe records has changed. Run again, to see whether it lasts.";
}

static bool is_alike(const struct comparison *a, const struct comparison *b)
{
    return a->verdict == b->verdict && text_equal(a->group, b->group) &&
           (a->verdict == COMPARISON_WRONG || a->kind == b->kind);
}

/* The worst of the rows like this one, and how many they are; NULL unless it is the first. */
static const struct comparison *worst_alike(const struct result *summary,
                                            const struct comparison *row, size_t *count)
{
    const struct comparison *worst = row;
    *count = 0;
    LIST_EACH (other, &summary->comparisons) {
        if (!is_alike(row, other))
            continue;
        if (other < row)
            return NULL;
        if (other->ratio > worst->ratio)
            worst = other;
        ++*count;
    }
    return worst;
}

static const char *cost_of(const struct comparer *comparer, const struct comparison *first)
{
    struct slowed_case cases[64];
    size_t count = 0;
    LIST_EACH (row, &comparer->summary->comparisons)
        LIST_EACH (before, &comparer->latest->before->cases)
            if (count < COUNT_OF(cases) && is_alike(row, first) &&
                text_equal(row->id, before->id)) {
                cases[count] = (struct slowed_case){.before = before,
                                                    .after = case_after(comparer->latest, before)};
                count += cases[count].after != NULL;
            }
    return where_backend_slowed(cases, count);
}

static const char *describe_slowdown(const struct comparer *comparer,
                                     const struct comparison *worst, size_t count)
{
    const char *others = count > 1 ? text_format(", the worst of %zu", count) : "";
    const char *values = text_format("%s to %s", show_quantity(worst->before, worst->unit),
                                     show_quantity(worst->after, worst->unit));
    if (worst->kind == OF_LIMIT)
        return text_format("On %s, %s fell from %s%s.", worst->group, worst->label, values, others);
    const char *factor =
        text_format("%.2f times (%.2f to %.2f)", worst->ratio, worst->ratio_low, worst->ratio_high);
    if (worst->kind == OF_PEAK)
        return text_format("On %s, %s is %s worse%s: from %s.", worst->group, worst->label, factor,
                           others, values);
    return text_format("%s takes %s as long at %s%s: %s.%s", worst->group, factor, worst->label,
                       others, text_or(worst->note, values), cost_of(comparer, worst));
}

static void report_faults(struct comparer *comparer)
{
    LIST_EACH (row, &comparer->summary->comparisons) {
        size_t count = 0;
        bool is_bad = row->verdict == COMPARISON_SLOWER || row->verdict == COMPARISON_WRONG;
        const struct comparison *worst =
            is_bad ? worst_alike(comparer->summary, row, &count) : NULL;
        if (worst && row->verdict == COMPARISON_WRONG)
            add(comparer, FINDING_REGRESSION,
                text_format(
                    "%s, %s: %s.%s", text_or(row->group, "?"), text_or(row->label, "?"), row->note,
                    count > 1 ? text_format(" %zu more there went wrong too.", count - 1) : ""),
                suspects(comparer));
        else if (worst)
            add(comparer, row->kind == OF_LIMIT ? FINDING_LIMIT_LOWERED : FINDING_SLOWER,
                describe_slowdown(comparer, worst, count), suspects(comparer));
    }
}

struct tally {
    size_t timed, open, look_slower, compared;
    double highest;
};

static struct tally count_rows(const struct result *summary)
{
    struct tally tally = {0};
    LIST_EACH (row, &summary->comparisons) {
        tally.compared += row->verdict != COMPARISON_INCOMPARABLE;
        if (row->kind != OF_TIME || row->verdict == COMPARISON_INCOMPARABLE)
            continue;
        tally.timed++;
        if (row->verdict == COMPARISON_INCONCLUSIVE) {
            tally.open++;
            tally.look_slower += row->ratio > 1 + summary->threshold;
            tally.highest =
                fmax(tally.highest, isnan(row->ratio_high) ? (double)INFINITY : row->ratio_high);
        }
    }
    return tally;
}

static void report_drift(struct comparer *comparer, struct tally tally)
{
    const struct drift *drift = &comparer->drift;
    if (tally.look_slower == 0 ||
        drift->shift < fmax(log1p(comparer->summary->threshold), 3 * drift->shift_error))
        return;
    bool is_busy = drift->load_after - drift->load_before >= 0.25;
    add(comparer, FINDING_MACHINE_SLOWER,
        text_format("The controls, which use no driver or library, took %.2f times as long too. So "
                    "the whole "
                    "machine was slower or busier. Other programs and the hypervisor took %.1f "
                    "CPUs, against %.1f before%s.",
                    exp(drift->shift), drift->load_after, drift->load_before,
                    is_busy ? ": it was busy"
                            : ", but a neighbour on the same host would not show there"),
        "Run again at other times, and compare those results too. A busy machine comes back to its "
        "old "
        "speed. A slower one stays slow: then look at its clock, governor, microcode and "
        "mitigations.");
}

static void report_doubt(struct comparer *comparer, struct tally tally)
{
    if (tally.open == 0)
        return;
    bool matters = tally.look_slower > 0 || 2 * tally.open > tally.timed;
    comparer->summary->unanswered |= matters;
    struct finding finding = finding_make_graded(
        FINDING_NOISY, !matters,
        text_format(
            "Noise hides the verdict of %zu of %s, and %zu of those look slower.%s", tally.open,
            show_plural((double)tally.timed, "timed case"), tally.look_slower,
            isfinite(tally.highest)
                ? text_format(" None of them takes more than %.2f times as long.", tally.highest)
                : ""),
        result_is_interleaved(comparer->summary)
            ? "Give it a longer --duration, fewer cases, or a higher --threshold."
            : "Measure with more --repeats on an idle machine, give several baseline "
              "files, or raise --threshold. "
              "If a variable can switch between old and new, `treeprobe ab` sees "
              "through this noise.");
    finding_add(&comparer->summary->findings, finding, comparer->error);
}

static void report_inputs(struct comparer *comparer, struct tally tally)
{
    const struct result *before = comparer->latest->before;
    const struct result *after = comparer->latest->after;
    bool other_workload = before->workload_version != after->workload_version;
    bool shares_no_case = tally.timed == 0 && before->cases.count + after->cases.count > 0;
    const struct {
        bool applies;
        struct finding finding;
    } rules[] = {
        {other_workload,
         finding_make(
             FINDING_INCOMPARABLE,
             text_format("The baseline is of workload version %u, and the new result of %u: their "
                         "trainings differ.",
                         before->workload_version, after->workload_version),
             "Measure both sides with one version of treeprobe.")},
        {!other_workload && (tally.compared == 0 || shares_no_case),
         finding_make(FINDING_INCOMPARABLE, "The two sides have no timed case in common that ran.",
                      "Measure both with the same command and flags.")},
        {after->partial,
         finding_make(FINDING_INCOMPARABLE,
                      "The new result is partial, so what it lacks was not compared.",
                      "Run it again to its end.")},
        {!text_equal(before->build_id, after->build_id),
         finding_make(
             FINDING_OTHER_BUILD,
             text_format("The results come from different builds of treeprobe, %s (%.8s) and %s "
                         "(%.8s), which alone can change the reference's times.",
                         text_or(before->version, "?"), text_or(before->build_id, "?"),
                         text_or(after->version, "?"), text_or(after->build_id, "?")),
             NULL)},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].applies) {
            finding_add(&comparer->summary->findings, rules[i].finding, comparer->error);
            comparer->summary->unanswered |= rules[i].finding.severity == SEVERITY_WARNING;
        }
}

void conclude(struct comparer *comparer)
{
    struct tally tally = count_rows(comparer->summary);
    report_faults(comparer);
    report_drift(comparer, tally);
    report_doubt(comparer, tally);
    report_inputs(comparer, tally);
    size_t faults = finding_count(&comparer->latest->after->findings, SEVERITY_FAULT);
    if (faults > 0 && finding_count(&comparer->summary->findings, SEVERITY_FAULT) == 0)
        add(comparer, FINDING_OLD_FAULTS,
            text_format(
                "The new result has %s of its own, which this comparison does not show to be new.",
                show_plural((double)faults, "fault")),
            "`treeprobe report --format text` on it lists them.");
}
