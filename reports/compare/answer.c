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

/* A stall that is rarer than a process's calls has not been looked for. */
static const char *what_was_called(const struct bench_case *item)
{
    return text_format("The sides took turns. Each ran in %s, with about %s calls in a process.",
                       item->samples.count == 1 ? "1 process"
                                                : text_format("%zu processes", item->samples.count),
                       show_rough(SAMPLE_MEDIAN(item, trainings)));
}

static const char *what_was_compared(const struct result *summary)
{
    static const char *const nouns[] = {
        [OF_TIME] = "timed case",     [OF_PEAK] = "peak",       [OF_LIMIT] = "limit",
        [OF_ANSWER] = "known answer", [OF_LEAK] = "leak check", [OF_SERVICE] = "system service"};
    const char *list = NULL;
    const char *last = NULL;
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++) {
        double count = 0;
        LIST_EACH (row, &summary->comparisons)
            count += row->kind == kind && row->verdict != COMPARISON_INCOMPARABLE;
        if (count == 0 || !nouns[kind])
            continue;
        list = last ? text_join(list, ", ", last) : NULL;
        last = show_plural(count, nouns[kind]);
    }
    if (!last)
        return NULL;
    list = text_join(list, " and ", last);
    const struct result *baseline = result_newest(summary) - 1;
    if (is_of_a_command(summary) && baseline->cases.items[0].samples.count == 0)
        return NULL;
    if (summary->kind == RESULT_AB && is_of_a_command(summary))
        return text_format("The command ran %s per side, alternating A and B.",
                           show_plural((double)baseline->cases.items[0].samples.count, "time"));
    if (is_of_a_command(summary))
        return text_format(
            "The command's time and memory were compared with the baseline of %.10s.",
            text_or(baseline->started, "?"));
    if (summary->kind == RESULT_AB && comparison_own_work(summary))
        return what_was_called(baseline->cases.items);
    if (summary->kind == RESULT_AB)
        return text_format("treeprobe ran %s on both sides, alternating A and B.", list);
    return text_format("treeprobe compared %s with the baseline of %.10s.", list,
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

/* That a service is not to blame is worth a line only beside a slowdown. */
static const char *what_the_system_did(const struct result *summary)
{
    const char *text = NULL;
    const char *unchanged = NULL;
    LIST_EACH (row, &summary->comparisons) {
        if (row->kind == OF_SERVICE && row->verdict == COMPARISON_SLOWER)
            text = text_join(text, " ",
                             text_format("The time of %s went from %s to %s.",
                                         text_or(row->label, "?"), show_seconds(row->before),
                                         show_seconds(row->after)));
        else if (row->kind == OF_SERVICE && row->verdict != COMPARISON_INCONCLUSIVE)
            unchanged = text_join(unchanged, ", ", text_or(row->label, "?"));
    }
    if (tally_of(summary).slower == 0 || finding_find(&summary->findings, FINDING_MACHINE_SLOWER))
        return NULL;
    return unchanged ? text_join(text, " ", text_format("These are no slower: %s.", unchanged))
                     : text;
}

static const char *what_prediction_did(const struct result *summary)
{
    size_t counts[COMPARISON_INCOMPARABLE + 1] = {0};
    LIST_EACH (row, &summary->comparisons)
        counts[row->verdict] += metrics[row->kind].is_prediction;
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
    return text_format("Prediction times, for a batch and for one row: %s.", list);
}

static const char *show_slowdown(double ratio)
{
    return ratio < 2 ? text_format("%.0f%%", ceil(100 * (ratio - 1)))
                     : text_format("%.1f times", ceil(10 * ratio) / 10);
}

static const char *what_was_learned(const struct result *summary)
{
    if (isnan(summary->earlier_checks))
        return "";
    if (summary->earlier_checks == 0)
        return " Later checks will learn how much this machine varies, and can then be sharper.";
    return text_format(" That rests on %s.", show_plural(summary->earlier_checks, "earlier check"));
}

/* Cases that slow down together are found sooner, and an update seldom slows one alone. */
static const char *what_of_all_cpu_work(const struct result *summary, struct tally tally)
{
    if (tally.slower > 0 || !(summary->bound_of_cpu_work < tally.usual_high - 0.02))
        return "";
    return text_format(" For a slowdown of all the work on the CPU at once, that figure is %s.",
                       show_slowdown(summary->bound_of_cpu_work));
}

static const char *what_could_be_missed(const struct result *summary)
{
    struct tally tally = tally_of(summary);
    if (tally.timed == tally.slower || finding_find(&summary->findings, FINDING_SAME_RUN) ||
        !isfinite(tally.highest))
        return NULL;
    const char *usual = show_slowdown(fmax(tally.usual_high, 1 + summary->threshold));
    const char *worst = show_slowdown(fmax(tally.highest, 1 + summary->threshold));
    const char *opening = tally.slower ? "In the other cases, this comparison" : "This comparison";
    const char *size = worst;
    if (!text_equal(usual, worst))
        size = text_format("%s in a typical case, and %s in the noisiest", usual, worst);
    return text_format("%s could have missed a slowdown of up to %s.%s%s", opening, size,
                       what_of_all_cpu_work(summary, tally), what_was_learned(summary));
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
        text = text_join(text, " ",
                         "Memory growth was not judged: that needs 4 s of work after imports.");
    return text;
}

/* A fault's own advice names the suspects. */
static const char *what_changed(const struct result *summary)
{
    const char *changes = name_suspects(summary);
    LIST_EACH (row, &summary->comparisons)
        if (row->verdict == COMPARISON_SLOWER || row->verdict == COMPARISON_WRONG)
            return NULL;
    if (!changes)
        return NULL;
    return text_format("%s: %s.", summary->kind == RESULT_AB ? "From side A to B" : "What changed",
                       changes);
}

static const char *what_was_not_compared(const struct result *summary)
{
    const struct result *after = result_newest(summary);
    if (!comparison_own_work(summary))
        return NULL;
    const char *text = summary->answers.verdict ? NULL : "The answers were not compared.";
    if (after[-1].cases.count && case_lacks_mean_call(after[-1].cases.items))
        text = text_join(text, " ",
                         "The baseline has only the fastest calls, so a slowdown of some calls "
                         "would not show. A new baseline also records the mean.");
    return text;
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
                       count > 1 ? ", such as one of" : ", namely one of",
                       text_or(first->group, "?"), text_or(first->note, "?"));
}

void comparison_grounds(const struct result *summary, text_list *sentences, struct error *error)
{
    static const char *(*const writers[])(const struct result *) = {
        what_the_system_did,   what_the_gpu_did,     what_was_compared,
        what_prediction_did,   what_could_be_missed, what_of_memory,
        what_was_not_compared, what_changed,         what_was_left_out};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *sentence = writers[i](summary);
        if (sentence)
            text_list_add(sentences, sentence, error);
    }
}
