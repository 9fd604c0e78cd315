#include "reports/compare/scores.h"

#include "reports/analysis/timings.h"
#include "reports/compare/compare.h"
#include "reports/result/workload.h"
#include "reports/stats/apart.h"

#include <math.h>
#include <stdlib.h>

/* Standard errors, in logarithms of time, that a run's own samples cannot show. */
static const double MACHINE_ERROR = 0.01;      /* two machines of one model differ a little */
static const double OTHER_ROUNDS_ERROR = 0.05; /* late rounds take a tenth less than early ones */

/* An interval that reaches beyond this ratio is too wide to call two results level. */
static const double WIDEST_LEVEL = 1.25;

enum timed_part { TIMED_OWN, TIMED_PREPARE, TIMED_TOTAL, TIMED_PARTS };

bool score_covers(const struct result *result, const struct case_spec *spec)
{
    return spec->workload == WORKLOAD_TREES && spec->training.trees > 0 &&
           (case_is_on_cpu(spec) || result_is_gpu(result, spec->device));
}

static enum table_class class_of(const struct case_spec *spec)
{
    double cells = (double)spec->rows * (double)spec->columns;
    return cells >= LARGE_TABLE_CELLS ? TABLES_LARGE : TABLES_SMALL;
}

static bool is_in(const struct category *category, const struct result *result,
                  const struct bench_case *item)
{
    const struct case_spec *spec = &item->spec;
    enum score_device device = case_is_on_cpu(spec) ? SCORE_CPU : SCORE_GPU;
    return (category->device == device || category->device == SCORE_FASTEST) &&
           class_of(spec) == category->tables && timings_has_times(item) &&
           case_same_engine(spec, category->engine) && score_covers(result, spec);
}

static bool has_times_in(const struct category *category, const struct result *result)
{
    LIST_EACH (item, &result->cases)
        if (is_in(category, result, item))
            return true;
    return false;
}

static bool same_but_for_rounds(const struct case_spec *a, const struct case_spec *b)
{
    if (a->rows != b->rows || a->columns != b->columns)
        return false;
    struct case_spec other = *b;
    other.training.trees = a->training.trees;
    return case_same_task(a, &other);
}

/* A part's times, as if the case had boosted for so many rounds. */
static struct summary times_of(const struct category *category, const struct bench_case *item,
                               enum timed_part part, unsigned rounds)
{
    bool has_prepare = part != TIMED_OWN || category->device != SCORE_GPU;
    double boost_share = part == TIMED_PREPARE ? 0 : (double)rounds / item->spec.training.trees;
    double times[MAX_SAMPLES];
    size_t count = MIN_OF(item->samples.count, MAX_SAMPLES);
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &item->samples.items[i];
        times[i] = (has_prepare ? sample->prepare_s : 0) + boost_share * sample->boost_s;
    }
    return summary_of(times, count);
}

static double own_log_time(const struct category *category, const struct bench_case *item)
{
    return times_of(category, item, TIMED_OWN, item->spec.training.trees).level;
}

static double rounds_apart(const struct bench_case *item, const struct case_spec *task)
{
    return fabs(log((double)item->spec.training.trees / task->training.trees));
}

/* The result's case for a task: with the nearest number of rounds, and then on the fastest device
 * and thread count. */
static const struct bench_case *case_for(const struct category *category,
                                         const struct result *result, const struct case_spec *task)
{
    const struct bench_case *best = NULL;
    LIST_EACH (item, &result->cases) {
        if (!same_but_for_rounds(&item->spec, task) || !is_in(category, result, item) ||
            isnan(own_log_time(category, item)))
            continue;
        if (!best || rounds_apart(item, task) < rounds_apart(best, task) ||
            (item->spec.training.trees == best->spec.training.trees &&
             own_log_time(category, item) < own_log_time(category, best)))
            best = item;
    }
    return best;
}

/* Large tables count by the work in a round, as the largest are where the time goes. */
static double weight_of(const struct category *category, const struct case_spec *spec)
{
    if (category->tables == TABLES_SMALL)
        return 1;
    return workload_of(spec)->amount_of_work(spec) / spec->training.trees;
}

/* Weighted sums over the shared cases. The cases of one run share its noise, so their errors are
 * averaged, and do not shrink with their number. */
struct sums {
    double weight, log_speed, error, freedom;
};

static void add_pair(struct sums *sums, const struct category *category, enum timed_part part,
                     const struct bench_case *item, const struct bench_case *other)
{
    unsigned rounds = MIN_OF(item->spec.training.trees, other->spec.training.trees);
    struct apart apart =
        apart_of(times_of(category, item, part, rounds), times_of(category, other, part, rounds));
    if (isnan(apart.after - apart.before))
        return;
    if (part != TIMED_PREPARE && item->spec.training.trees != other->spec.training.trees)
        apart.error = hypot(apart.error, OTHER_ROUNDS_ERROR);
    double weight = weight_of(category, &item->spec);
    sums->weight += weight;
    sums->log_speed += weight * (apart.after - apart.before);
    sums->error += weight * apart.error;
    sums->freedom += weight * apart.freedom;
}

static struct speed speed_of(struct sums sums, bool is_itself)
{
    if (!(sums.weight > 0))
        return (struct speed){.value = NAN, .low = NAN, .high = NAN};
    struct apart mean = {.after = sums.log_speed / sums.weight,
                         .freedom = sums.freedom / sums.weight};
    if (!is_itself) {
        mean.error = sums.error / sums.weight;
        mean.runs_error = sqrt(2) * MACHINE_ERROR;
        mean.runs_freedom = INFINITY;
    }
    struct ratio ratio = ratio_apart(mean, FALSE_ALARM_SHARE / 2);
    return (struct speed){.value = ratio.value, .low = ratio.low, .high = ratio.high};
}

/* Two cases are a pair if each is its result's choice for the other's task. */
static const struct bench_case *partner_of(const struct category *category,
                                           const struct matchup *matchup,
                                           const struct bench_case *item)
{
    const struct bench_case *other = is_in(category, matchup->result, item)
                                         ? case_for(category, matchup->against, &item->spec)
                                         : NULL;
    return other && case_for(category, matchup->result, &other->spec) == item ? other : NULL;
}

static double work_in(const struct bench_case *item)
{
    return workload_of(&item->spec)->amount_of_work(&item->spec);
}

struct matchup score_matchup(const struct category *category, const struct result *result,
                             const struct result *against)
{
    struct matchup matchup = {.result = result,
                              .against = against,
                              .score = {.result = result->name,
                                        .against = against->name,
                                        .engine = category->engine->engine,
                                        .engine_parameters = category->engine->engine_parameters,
                                        .library_number = category->engine->library_number,
                                        .device = category->device,
                                        .tables = category->tables}};
    struct sums sums[TIMED_PARTS] = {{0}};
    LIST_EACH (item, &result->cases) {
        const struct bench_case *other = partner_of(category, &matchup, item);
        if (!other || result->workload_version != against->workload_version)
            continue;
        for (enum timed_part part = 0; part < TIMED_PARTS; part++)
            add_pair(&sums[part], category, part, item, other);
        matchup.score.cases++;
        matchup.score.rounds_differ |= item->spec.training.trees != other->spec.training.trees;
        if (!matchup.main || work_in(item) > work_in(matchup.main)) {
            matchup.main = item;
            matchup.against_main = other;
        }
    }
    matchup.score.own = speed_of(sums[TIMED_OWN], result == against);
    matchup.score.prepare = speed_of(sums[TIMED_PREPARE], result == against);
    matchup.score.total = speed_of(sums[TIMED_TOTAL], result == against);
    return matchup;
}

struct matchup score_against_first(const struct result *summary, const struct category *category,
                                   const struct result *result)
{
    LIST_EACH (first, &summary->inputs)
        if (has_times_in(category, first))
            return score_matchup(category, result, first);
    return (struct matchup){0};
}

static bool is_shared(const struct result *summary, const struct category *category)
{
    LIST_EACH (input, &summary->inputs) {
        struct matchup matchup = score_against_first(summary, category, input);
        if (matchup.score.cases && matchup.against != input)
            return true;
    }
    return false;
}

/* If only some machines have a GPU, like against like would leave those GPUs out. */
static bool is_mixed(const struct result *summary, struct category category)
{
    size_t timed = 0;
    size_t with_gpu = 0;
    LIST_EACH (input, &summary->inputs) {
        category.device = SCORE_FASTEST;
        timed += has_times_in(&category, input);
        category.device = SCORE_GPU;
        with_gpu += has_times_in(&category, input);
    }
    return with_gpu > 0 && with_gpu < timed;
}

static void add_categories(category_list *list, const struct result *summary,
                           const struct case_spec *engine, struct error *error)
{
    static const enum score_device devices[] = {SCORE_FASTEST, SCORE_GPU, SCORE_CPU};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        for (enum table_class tables = 0; tables < TABLE_CLASSES; tables++) {
            struct category category = {.engine = engine, .device = devices[i], .tables = tables};
            bool is_wanted = devices[i] != SCORE_FASTEST || is_mixed(summary, category);
            struct category *added =
                is_wanted && is_shared(summary, &category) ? LIST_ADD(list, error) : NULL;
            if (added)
                *added = category;
        }
}

static void note_engine(category_list *engines, const struct case_spec *spec, struct error *error)
{
    LIST_EACH (known, engines)
        if (case_same_engine(known->engine, spec))
            return;
    struct category *added = LIST_ADD(engines, error);
    if (added)
        added->engine = spec;
}

category_list score_categories(const struct result *summary, struct error *error)
{
    category_list engines = {0};
    LIST_EACH (input, &summary->inputs)
        LIST_EACH (item, &input->cases)
            note_engine(&engines, &item->spec, error);
    category_list list = {0};
    LIST_EACH (each, &engines)
        if (case_is_reference(each->engine))
            add_categories(&list, summary, each->engine, error);
    LIST_EACH (each, &engines)
        if (!case_is_reference(each->engine))
            add_categories(&list, summary, each->engine, error);
    free(engines.items);
    return list;
}

enum standing speed_standing(struct speed speed)
{
    struct ratio time = {.value = 1 / speed.value, .low = 1 / speed.high, .high = 1 / speed.low};
    enum comparison_verdict verdict = ratio_verdict(time, DEFAULT_THRESHOLD);
    if (verdict == COMPARISON_FASTER)
        return STANDING_FASTER;
    if (verdict == COMPARISON_SLOWER)
        return STANDING_SLOWER;
    bool is_narrow = speed.high <= WIDEST_LEVEL && 1 / speed.low <= WIDEST_LEVEL;
    return is_narrow ? STANDING_LEVEL : STANDING_UNCLEAR;
}

void scores_add(struct result *summary, struct error *error)
{
    category_list categories = score_categories(summary, error);
    LIST_EACH (category, &categories)
        LIST_EACH (input, &summary->inputs) {
            struct speed_score score = score_against_first(summary, category, input).score;
            struct speed_score *added = score.cases ? LIST_ADD(&summary->scores, error) : NULL;
            if (added)
                *added = score;
        }
    free(categories.items);
}
