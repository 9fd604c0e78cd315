/* From the rows of a comparison to its findings. */
#include "base/text.h"
#include "base/units.h"
#include "reports/compare/parts.h"

#include <math.h>

static void add(struct inquiry *inquiry, const char *id, enum severity severity,
                const char *message, const char *advice)
{
    finding_add(&inquiry->summary->findings, (struct finding){id, severity, message, advice},
                inquiry->error);
}

static bool is_ab(const struct inquiry *inquiry)
{
    return text_equal(inquiry->summary->command, "ab");
}

static const char *suspects(const struct inquiry *inquiry)
{
    const char *names = name_suspects(inquiry->summary);
    if (is_ab(inquiry))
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
        worst = other->ratio > worst->ratio ? other : worst;
        ++*count;
    }
    return worst;
}

static const char *cost_of(const struct inquiry *inquiry, const struct comparison *first)
{
    struct slowed_case cases[64];
    size_t count = 0;
    LIST_EACH (row, &inquiry->summary->comparisons)
        LIST_EACH (before, &inquiry->latest->before->cases)
            if (count < COUNT_OF(cases) && is_alike(row, first) &&
                text_equal(row->id, before->id)) {
                cases[count] = (struct slowed_case){before, case_after(inquiry->latest, before)};
                count += cases[count].after != NULL;
            }
    return where_runner_slowed(cases, count);
}

static const char *describe_slowdown(const struct inquiry *inquiry, const struct comparison *worst,
                                     size_t count)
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
                       others, text_or(worst->note, values), cost_of(inquiry, worst));
}

static void report_faults(struct inquiry *inquiry)
{
    LIST_EACH (row, &inquiry->summary->comparisons) {
        size_t count = 0;
        bool is_bad = row->verdict == COMPARISON_SLOWER || row->verdict == COMPARISON_WRONG;
        const struct comparison *worst = is_bad ? worst_alike(inquiry->summary, row, &count) : NULL;
        if (worst && row->verdict == COMPARISON_WRONG)
            add(inquiry, "regression", SEVERITY_FAULT,
                text_format(
                    "%s, %s: %s.%s", text_or(row->group, "?"), text_or(row->label, "?"), row->note,
                    count > 1 ? text_format(" %zu more there went wrong too.", count - 1) : ""),
                suspects(inquiry));
        else if (worst)
            add(inquiry, row->kind == OF_LIMIT ? "limit-lowered" : "slower", SEVERITY_FAULT,
                describe_slowdown(inquiry, worst, count), suspects(inquiry));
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

static void report_drift(struct inquiry *inquiry, struct tally tally)
{
    const struct drift *drift = &inquiry->drift;
    if (tally.look_slower == 0 ||
        drift->shift < fmax(log1p(inquiry->summary->threshold), 3 * drift->shift_error))
        return;
    bool is_busy = drift->load_after - drift->load_before >= 0.25;
    add(inquiry, "machine-slower", SEVERITY_WARNING,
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

static void report_doubt(struct inquiry *inquiry, struct tally tally)
{
    if (tally.open == 0)
        return;
    bool matters = tally.look_slower > 0 || 2 * tally.open > tally.timed;
    inquiry->summary->unanswered |= matters;
    add(inquiry, "noisy", matters ? SEVERITY_WARNING : SEVERITY_NOTE,
        text_format(
            "Noise hides the verdict of %zu of %s, and %zu of those look slower.%s", tally.open,
            show_plural((double)tally.timed, "timed case"), tally.look_slower,
            isfinite(tally.highest)
                ? text_format(" None of them takes more than %.2f times as long.", tally.highest)
                : ""),
        is_ab(inquiry) ? "Give it a longer --duration, fewer cases, or a higher --threshold."
                       : "Measure with more --repeats on an idle machine, give several baseline "
                         "files, or raise --threshold. "
                         "If a variable can switch between old and new, `treeprobe ab` sees "
                         "through this noise.");
}

static void report_inputs(struct inquiry *inquiry, struct tally tally)
{
    const struct result *before = inquiry->latest->before;
    const struct result *after = inquiry->latest->after;
    bool other_workload = before->workload_version != after->workload_version;
    bool shares_no_case = tally.timed == 0 && before->cases.count + after->cases.count > 0;
    const struct {
        bool applies;
        struct finding finding;
    } rules[] = {
        {other_workload,
         {"incomparable", SEVERITY_WARNING,
          text_format("The baseline is of workload version %u, and the new result of %u: their "
                      "trainings differ.",
                      before->workload_version, after->workload_version),
          "Measure both sides with one version of treeprobe."}},
        {!other_workload && (tally.compared == 0 || shares_no_case),
         {"incomparable", SEVERITY_WARNING, "The two sides have no timed case in common that ran.",
          "Measure both with the same command and flags."}},
        {after->partial,
         {"incomparable", SEVERITY_WARNING,
          "The new result is partial, so what it lacks was not compared.",
          "Run it again to its end."}},
        {!text_equal(before->build_id, after->build_id),
         {"other-build", SEVERITY_NOTE,
          text_format("The results come from different builds of treeprobe, %s (%.8s) and %s "
                      "(%.8s), which alone can change the reference's times.",
                      text_or(before->version, "?"), text_or(before->build_id, "?"),
                      text_or(after->version, "?"), text_or(after->build_id, "?")),
          NULL}},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].applies) {
            finding_add(&inquiry->summary->findings, rules[i].finding, inquiry->error);
            inquiry->summary->unanswered |= rules[i].finding.severity == SEVERITY_WARNING;
        }
}

void conclude(struct inquiry *inquiry)
{
    struct tally tally = count_rows(inquiry->summary);
    report_faults(inquiry);
    report_drift(inquiry, tally);
    report_doubt(inquiry, tally);
    report_inputs(inquiry, tally);
    size_t faults = finding_count(&inquiry->latest->after->findings, SEVERITY_FAULT);
    if (faults > 0 && finding_count(&inquiry->summary->findings, SEVERITY_FAULT) == 0)
        add(inquiry, "old-faults", SEVERITY_WARNING,
            text_format(
                "The new result has %s of its own, which this comparison does not show to be new.",
                show_plural((double)faults, "fault")),
            "`treeprobe report --format text` on it lists them.");
}
