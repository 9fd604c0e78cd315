#include "reports/compare/answer.h"

#include "base/units.h"
#include "reports/analysis/timings.h"
#include "reports/compare/compare.h"
#include "reports/compare/tally.h"

#include <math.h>

static bool is_of_a_command(const struct result *summary)
{
    const struct result *after = result_newest(summary);
    return after->watch.command && after[-1].cases.count == 1;
}

static const char *on_which_side(const struct result *summary)
{
    return result_is_interleaved(summary) ? " on side B" : "";
}

static const struct comparison *worst_row(const struct result *summary,
                                          enum comparison_verdict verdict)
{
    const struct comparison *worst = NULL;
    LIST_EACH (row, &summary->comparisons) {
        bool is_timed = row->kind == OF_TIME || row->kind == OF_GPU_WORK;
        bool was_timed = worst && (worst->kind == OF_TIME || worst->kind == OF_GPU_WORK);
        if (row->verdict == verdict && (!worst || is_timed > was_timed ||
                                        (is_timed == was_timed && row->ratio > worst->ratio)))
            worst = row;
    }
    return worst;
}

static const char *what_is_slower(const struct result *summary)
{
    const struct comparison *row = worst_row(summary, COMPARISON_SLOWER);
    if (!row)
        return NULL;
    const char *group = text_or(row->group, "?");
    if (row->kind == OF_MEMORY || row->kind == OF_GROWTH)
        return text_format("The command needs more memory%s.", on_which_side(summary));
    if (finding_find(&summary->findings, FINDING_MACHINE_SLOWER))
        return text_format("The whole machine is slower: training takes %.2f times as long.",
                           tally_of(summary).usual_ratio);
    if (row->kind == OF_LIMIT)
        return text_format("A limit of %s is lower now.", group);
    if (timings_prediction_figure(row->kind))
        return text_format("Prediction is slower%s: %s takes up to %.2f times as long.",
                           on_which_side(summary), group, row->ratio);
    if (row->kind == OF_PEAK)
        return text_format("A peak of %s is %.2f times worse.", group, row->ratio);
    if (is_of_a_command(summary))
        return text_format("The command takes %.2f times as long%s.", row->ratio,
                           on_which_side(summary));
    if (comparison_is_of_a_call(result_newest(summary), row))
        return text_format("%s takes %.2f times as long%s.", group, row->ratio,
                           on_which_side(summary));
    return text_format("Training is slower%s: %s takes up to %.2f times as long.",
                       on_which_side(summary), group, row->ratio);
}

static const char *what_got_worse(const struct result *summary)
{
    const struct comparison *wrong = worst_row(summary, COMPARISON_WRONG);
    const char *slower = what_is_slower(summary);
    if (!wrong)
        return slower;
    const char *broken =
        text_format("Something broke%s: %s %s.", on_which_side(summary), text_or(wrong->group, "?"),
                    wrong->kind == OF_LEAK ? "has a new leak" : "no longer works as it did");
    return slower ? text_join(broken, " ", slower) : broken;
}

static const char *what_else(const struct result *summary)
{
    struct tally tally = tally_of(summary);
    if (finding_find(&summary->findings, FINDING_SAME_RUN))
        return "Both files hold the same run, so there is nothing to compare.";
    if (finding_count(&summary->findings, SEVERITY_FAULT) > 0)
        return "A fault was found, on both sides or on the first alone.";
    if (finding_find(&summary->findings, FINDING_INCOMPARABLE))
        return "The two sides could not be compared in full.";
    if (tally_is_blind(tally) && !result_is_interleaved(summary))
        return "Nothing broke, but the machine was too busy to judge its speed.";
    if (summary->unanswered)
        return "Nothing broke, and nothing is surely slower, but noise hides some verdicts.";
    if (tally.faster > 0 && is_of_a_command(summary))
        return text_format("The command is %.2f times as fast%s.", 1 / tally.usual_ratio,
                           on_which_side(summary));
    if (tally.faster > 0)
        return text_format("Nothing broke or got slower, and %zu of %s got faster.", tally.faster,
                           show_plural((double)tally.timed, "timed case"));
    return tally.timed ? "Nothing broke, and nothing got slower." : "Nothing broke.";
}

const char *comparison_headline(const struct result *summary, enum severity *severity)
{
    bool has_warning = summary->unanswered || finding_count(&summary->findings, SEVERITY_WARNING);
    *severity = has_warning ? SEVERITY_WARNING : SEVERITY_NOTE;
    if (finding_count(&summary->findings, SEVERITY_FAULT) > 0)
        *severity = SEVERITY_FAULT;
    const char *verdict = text_or(what_got_worse(summary), what_else(summary));
    const struct finding *hardware = finding_find(&summary->findings, FINDING_OTHER_HARDWARE);
    const char *rest = hardware ? hardware->message : NULL;
    return rest ? text_format("%s. %s", text_split(&rest, ':'), verdict) : verdict;
}

static const char *what_was_compared(const struct result *summary)
{
    static const char *const nouns[] = {[OF_TIME] = "timed case",
                                        [OF_PEAK] = "peak",
                                        [OF_LIMIT] = "limit",
                                        [OF_ANSWER] = "known answer",
                                        [OF_LEAK] = "leak check"};
    const char *list = NULL;
    const char *last = NULL;
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++) {
        double count = 0;
        LIST_EACH (row, &summary->comparisons)
            count += row->kind == kind && row->verdict != COMPARISON_INCOMPARABLE;
        if (count == 0)
            continue;
        list = last ? text_join(list, ", ", last) : NULL;
        last = show_plural(count, nouns[kind]);
    }
    if (!last)
        return NULL;
    list = text_join(list, " and ", last);
    const struct result *baseline = result_newest(summary) - 1;
    if (result_is_interleaved(summary) && is_of_a_command(summary))
        return text_format("It ran the command %s on each side, in turns.",
                           show_plural((double)baseline->cases.items[0].samples.count, "time"));
    if (is_of_a_command(summary))
        return text_format("It compared the command's time and memory with the baseline of %.10s.",
                           text_or(baseline->started, "?"));
    if (result_is_interleaved(summary))
        return text_format("It ran %s on both sides, in turns.", list);
    return text_format("It compared %s with the baseline of %.10s.", list,
                       text_or(baseline->started, "?"));
}

static const char *what_the_gpu_did(const struct result *summary)
{
    static const char *const words[] = {[COMPARISON_SAME] = "is the same",
                                        [COMPARISON_FASTER] = "is faster",
                                        [COMPARISON_INCONCLUSIVE] = "could not be judged"};
    const struct comparison *largest = NULL;
    LIST_EACH (row, &summary->comparisons) {
        if (row->kind != OF_GPU_WORK)
            continue;
        if (row->verdict == COMPARISON_SLOWER)
            return NULL;
        if (!largest || row->before > largest->before)
            largest = row;
    }
    if (!largest || finding_find(&summary->findings, FINDING_SAME_RUN) ||
        largest->verdict >= COUNT_OF(words) || !words[largest->verdict])
        return NULL;
    return text_format("The GPU's own work %s: %s before, and %s now.", words[largest->verdict],
                       show_seconds(largest->before), show_seconds(largest->after));
}

static const char *what_prediction_did(const struct result *summary)
{
    size_t counts[COMPARISON_INCOMPARABLE + 1] = {0};
    LIST_EACH (row, &summary->comparisons)
        counts[row->verdict] += timings_prediction_figure(row->kind) != NULL;
    static const char *const words[] = {[COMPARISON_SAME] = "the same",
                                        [COMPARISON_FASTER] = "faster",
                                        [COMPARISON_SLOWER] = "slower",
                                        [COMPARISON_INCONCLUSIVE] = "too noisy to judge"};
    const char *list = NULL;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (counts[i] && words[i])
            list = text_join(list, ", ", text_format("%zu %s", counts[i], words[i]));
    if (!list || finding_find(&summary->findings, FINDING_SAME_RUN))
        return NULL;
    return text_format("Times of prediction, for a batch and for one row: %s.", list);
}

static const char *show_slowdown(double ratio)
{
    return ratio < 2 ? text_format("%.0f%%", ceil(100 * (ratio - 1)))
                     : text_format("%.1f times", ceil(10 * ratio) / 10);
}

static const char *what_could_be_missed(const struct result *summary)
{
    struct tally tally = tally_of(summary);
    if (tally.timed == tally.slower || finding_find(&summary->findings, FINDING_SAME_RUN) ||
        !isfinite(tally.highest))
        return NULL;
    const char *usual = show_slowdown(fmax(tally.usual_high, 1 + summary->threshold));
    const char *worst = show_slowdown(fmax(tally.highest, 1 + summary->threshold));
    const char *opening = tally.slower ? "In the other cases, it" : "It";
    if (text_equal(usual, worst))
        return text_format("%s could have missed a slowdown of up to %s.", opening, worst);
    return text_format("%s could have missed a slowdown of up to %s in a typical case, and %s in "
                       "the noisiest.",
                       opening, usual, worst);
}

static const char *what_of_memory(const struct result *summary)
{
    const struct comparison *peak = NULL;
    bool has_growth = false;
    LIST_EACH (row, &summary->comparisons) {
        peak = row->kind == OF_MEMORY ? row : peak;
        has_growth |= row->kind == OF_GROWTH;
    }
    const char *text = NULL;
    if (peak && peak->verdict == COMPARISON_INCONCLUSIVE)
        text = "Peak memory varies too much from run to run for a verdict.";
    if (peak && !has_growth)
        text =
            text_join(text, " ", "Memory growth was not judged, as that needs 4 s after imports.");
    return text;
}

/* A fault's own advice names the suspects. */
static const char *what_changed(const struct result *summary)
{
    const char *changes = name_suspects(summary);
    if (!changes || what_got_worse(summary))
        return NULL;
    return text_format(
        "%s: %s.", result_is_interleaved(summary) ? "From side A to B" : "What changed", changes);
}

static const char *what_was_left_out(const struct result *summary)
{
    const struct comparison *first = NULL;
    size_t count = 0;
    LIST_EACH (row, &summary->comparisons)
        if (row->kind == OF_TIME && row->verdict == COMPARISON_INCOMPARABLE && count++ == 0)
            first = row;
    if (!first)
        return NULL;
    return text_format("%s could not be compared%s %s: %s.", show_plural((double)count, "case"),
                       count > 1 ? ", such as one of" : ", that of", text_or(first->group, "?"),
                       text_or(first->note, "?"));
}

void comparison_grounds(const struct result *summary, text_list *sentences, struct error *error)
{
    static const char *(*const writers[])(const struct result *) = {
        what_the_gpu_did, what_was_compared, what_prediction_did, what_could_be_missed,
        what_of_memory,   what_changed,      what_was_left_out};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *sentence = writers[i](summary);
        if (sentence)
            text_list_add(sentences, sentence, error);
    }
}
