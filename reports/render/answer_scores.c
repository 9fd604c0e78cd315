/* Which of a few machines suits which work, and why. */
#include "base/units.h"
#include "reports/analysis/timings.h"
#include "reports/compare/score_reasons.h"
#include "reports/render/scores.h"

#include <math.h>
#include <stdlib.h>

static const char *name_of(const struct result *result)
{
    return text_or(result->name, "?");
}

/* The fastest against the slowest if they differ, and otherwise the later against the earlier. */
static struct matchup widest_gap(const struct result *summary, const struct category *category)
{
    struct matchup fastest = {0};
    struct matchup slowest = {0};
    LIST_EACH (input, &summary->inputs) {
        struct matchup each = score_against_first(summary, category, input);
        if (!each.score.cases)
            continue;
        if (!fastest.result || each.score.own.value > fastest.score.own.value)
            fastest = each;
        if (!slowest.result || each.score.own.value <= slowest.score.own.value)
            slowest = each;
    }
    if (!fastest.result)
        return fastest;
    struct matchup gap = score_matchup(category, fastest.result, slowest.result);
    if (!gap.score.cases)
        return fastest;
    if (speed_standing(gap.score.own) != STANDING_FASTER && fastest.result < slowest.result)
        return score_matchup(category, slowest.result, fastest.result);
    return gap;
}

/* Those that the fastest does not clearly beat; or NULL. */
static const char *rivals_of(const struct result *summary, const struct category *category,
                             const struct result *fastest, struct error *error)
{
    text_list names = {0};
    LIST_EACH (input, &summary->inputs) {
        struct speed_score score = score_matchup(category, fastest, input).score;
        if (input != fastest && score.cases && speed_standing(score.own) != STANDING_FASTER)
            text_list_add(&names, name_of(input), error);
    }
    return answer_list(&names);
}

static const char *times_as_fast(const struct matchup *gap, struct speed speed)
{
    const char *rest = show_speed(speed);
    const char *figure = text_split(&rest, ' ');
    return text_format("%s times as fast as %s %s", figure, name_of(gap->against),
                       text_or(rest, ""));
}

static const char *describe_gap(const struct matchup *gap)
{
    static const char *const openings[] = {[STANDING_UNCLEAR] = "Too noisy to tell: ",
                                           [STANDING_LEVEL] = "Tied: ",
                                           [STANDING_FASTER] = "",
                                           [STANDING_SLOWER] = ""};
    return text_format("%s%s is %s.", openings[speed_standing(gap->score.own)],
                       name_of(gap->result), times_as_fast(gap, gap->score.own));
}

static const char *add_sentence(const char *text, const char *sentence)
{
    return sentence ? text_join(text, " ", sentence) : text;
}

/* A sentence can set only two results against each other. */
static bool has_table(const struct result *summary)
{
    return summary->inputs.count > 2;
}

static void add_reference_row(struct answer *answer, const struct result *summary,
                              const struct category *category, struct error *error)
{
    static const char *const labels[SCORE_DEVICES][TABLE_CLASSES] = {
        [SCORE_GPU] = {"GPU, large", "GPU, small"},
        [SCORE_CPU] = {"CPU, large", "CPU, small"},
        [SCORE_FASTEST] = {"Best, large", "Best, small"}};
    struct matchup gap = widest_gap(summary, category);
    if (!gap.result || (has_table(summary) && speed_standing(gap.score.own) != STANDING_FASTER))
        return;
    const char *text = add_sentence(describe_gap(&gap), score_reason(&gap));
    if (gap.score.rounds_differ)
        text =
            add_sentence(text, "The numbers of rounds differ, so the time per round is compared.");
    answer_add(answer, labels[category->device][category->tables], text, error);
    if (category->device == SCORE_GPU && category->tables == TABLES_LARGE)
        answer_add(answer, "In all",
                   text_format("Counting the binning and the upload too, %s is %s.",
                               name_of(gap.result), times_as_fast(&gap, gap.score.total)),
                   error);
}

static const char *describe_briefly(const struct matchup *gap)
{
    enum standing standing = speed_standing(gap->score.own);
    if (standing != STANDING_FASTER || !gap->result || !gap->against)
        return standing == STANDING_LEVEL ? "tied" : "too noisy to tell";
    return text_format("%s is %.2f times as fast as %s", name_of(gap->result), gap->score.own.value,
                       name_of(gap->against));
}

/* A library gets one row, with each device on its largest class of table. */
static void add_library_rows(struct answer *answer, const struct result *summary,
                             const category_list *categories, struct error *error)
{
    const char *text = NULL;
    for (size_t i = 0; i < categories->count; i++) {
        const struct category *category = &categories->items[i];
        if (case_is_reference(category->engine))
            continue;
        bool is_second_class = text && categories->items[i - 1].device == category->device;
        struct matchup gap = widest_gap(summary, category);
        if (!is_second_class)
            text = add_sentence(
                text, text_format("%s, %s: %s.", score_device_words[category->device],
                                  table_class_words[category->tables], describe_briefly(&gap)));
        if (i + 1 == categories->count || categories->items[i + 1].engine != category->engine) {
            answer_add(answer, category->engine->engine,
                       text_join(category->engine->swept, ": ", text), error);
            text = NULL;
        }
    }
}

static double joules_a_round(const struct bench_case *item)
{
    double joules = case_is_on_cpu(&item->spec) ? SAMPLE_MEDIAN(item, cpu_joules)
                                                : SAMPLE_MEDIAN(item, gpu_joules);
    return joules / item->spec.training.trees;
}

/* On the largest shared case of the first category that has a figure for it on both sides. */
static const char *describe_energy(const struct result *summary, const category_list *categories)
{
    LIST_EACH (category, categories) {
        struct matchup gap = widest_gap(summary, category);
        if (category->device == SCORE_FASTEST ||
            isnan(joules_a_round(gap.main) + joules_a_round(gap.against_main)))
            continue;
        const struct case_spec *spec = &gap.main->spec;
        double rounds = gap.score.rounds_differ ? 1 : spec->training.trees;
        return text_format(
            "%s of %s x %zu takes %s on %s's %s, against %s on %s's.",
            gap.score.rounds_differ ? "A round" : "A training", show_count((double)spec->rows),
            spec->columns, show_quantity(rounds * joules_a_round(gap.main), "J"),
            name_of(gap.result), score_device_words[category->device],
            show_quantity(rounds * joules_a_round(gap.against_main), "J"), name_of(gap.against));
    }
    return NULL;
}

static void add_memory_row(struct answer *answer, const struct result *summary, struct error *error)
{
    const double least_ratio = 1.1;
    const struct device *most = NULL;
    const struct device *least = NULL;
    const struct result *roomiest = NULL;
    LIST_EACH (input, &summary->inputs) {
        const struct device *gpu = hardware_main_gpu(input);
        if (!gpu || isnan(gpu->global_memory_bytes))
            continue;
        if (!most || gpu->global_memory_bytes > most->global_memory_bytes) {
            most = gpu;
            roomiest = input;
        }
        if (!least || gpu->global_memory_bytes < least->global_memory_bytes)
            least = gpu;
    }
    if (!most || most->global_memory_bytes < least_ratio * least->global_memory_bytes)
        return;
    const char *text =
        text_format("%s has %s against %s.", name_of(roomiest),
                    show_bytes(most->global_memory_bytes), show_bytes(least->global_memory_bytes));
    if (least->largest_table_rows > 0)
        text =
            text_format("%s That holds %s rows of 28 columns against %s.", text,
                        show_rows(most->largest_table_rows), show_rows(least->largest_table_rows));
    answer_add(answer, "GPU memory", text, error);
}

/* Such as "on large tables, h200's GPU is about 1.2 times as fast as h100's". */
static const char *headline_part(const struct result *summary, const struct category *category,
                                 struct error *error)
{
    static const char *const owners[] = {
        [SCORE_GPU] = "'s GPU", [SCORE_CPU] = "'s CPU", [SCORE_FASTEST] = ""};
    static const char *const subjects[] = {
        [SCORE_GPU] = "the GPUs", [SCORE_CPU] = "the CPUs", [SCORE_FASTEST] = "the machines"};
    struct matchup gap = widest_gap(summary, category);
    enum standing standing = speed_standing(gap.score.own);
    if (standing != STANDING_FASTER || !gap.result || !gap.against)
        return text_format(standing == STANDING_LEVEL ? "%s are tied" : "%s are too noisy to rank",
                           subjects[category->device]);
    const char *rivals = rivals_of(summary, category, gap.result, error);
    double speed = gap.score.own.value;
    if (score_lead_is_in_launches(&gap))
        return text_format(
            "the GPUs wait for their hosts, and %s's is about %.1f times as fast as %s's",
            name_of(gap.result), speed, name_of(gap.against));
    return text_format("%s%s is about %.*f times as fast as %s%s%s", name_of(gap.result),
                       owners[category->device], speed < 10 ? 1 : 0, speed, name_of(gap.against),
                       category->device == SCORE_FASTEST ? "" : "'s",
                       rivals ? text_format(", and not clearly ahead of %s", rivals) : "");
}

/* Each class of table is judged by the first engine, on the device that matters most. */
static const char *headline_of(const struct result *summary, const category_list *categories,
                               struct error *error)
{
    const struct case_spec *engine = categories->items[0].engine;
    const char *with = case_is_reference(engine) ? "" : text_format(" with %s", engine->engine);
    const char *parts[TABLE_CLASSES] = {NULL};
    LIST_EACH (category, categories)
        if (category->engine == engine && !parts[category->tables])
            parts[category->tables] = headline_part(summary, category, error);
    if (text_equal(parts[TABLES_LARGE], parts[TABLES_SMALL]))
        return text_format("On large and small tables%s, %s", with, parts[TABLES_LARGE]);
    const char *headline = NULL;
    for (enum table_class tables = 0; tables < TABLE_CLASSES; tables++)
        if (parts[tables])
            headline = text_join(
                headline, ". ",
                text_format("On %s tables%s, %s", table_class_words[tables], with, parts[tables]));
    return headline;
}

static const char *list_gaps(const category_list *categories, struct error *error)
{
    bool has_class[TABLE_CLASSES] = {false};
    bool has_library = false;
    LIST_EACH (category, categories) {
        has_class[category->tables] = true;
        has_library |= !case_is_reference(category->engine);
    }
    text_list gaps = {0};
    if (!has_class[TABLES_LARGE])
        text_list_add(&gaps, "large tables", error);
    if (!has_class[TABLES_SMALL])
        text_list_add(&gaps, "small tables", error);
    if (!has_library)
        text_list_add(&gaps, "libraries such as XGBoost", error);
    const char *list = answer_list(&gaps);
    return list ? text_format("%s, as these results share no such case.", list) : NULL;
}

static const char *describe_versions(const struct result *summary, struct error *error)
{
    text_list versions = {0};
    LIST_EACH (input, &summary->inputs)
        text_list_add_once(&versions, text_or(input->version, "?"), error);
    bool differ = versions.count > 1;
    const char *list = answer_list(&versions);
    return differ ? text_format("These results are from treeprobe %s. That alone can change the "
                                "reference's times.",
                                list)
                  : NULL;
}

void answer_scores(struct answer *answer, const struct result *result, struct error *error)
{
    category_list categories = score_categories(result, error);
    if (categories.count)
        answer->headline = headline_of(result, &categories, error);
    if (has_table(result))
        sheets_for_own_scores(result, &answer->sheets, error);
    LIST_EACH (category, &categories)
        if (case_is_reference(category->engine))
            add_reference_row(answer, result, category, error);
    add_library_rows(answer, result, &categories, error);
    add_memory_row(answer, result, error);
    answer_add(answer, "Energy", describe_energy(result, &categories), error);
    answer_add_essential(answer, "Versions", describe_versions(result, error), error);
    answer_add_essential(answer, "Not compared", list_gaps(&categories, error), error);
    answer->next_step = "To rank them on your own table, run this on each and report again: "
                        "`treeprobe bench --engine xgboost --data FILE -o NAME.json`.";
    free(categories.items);
}
