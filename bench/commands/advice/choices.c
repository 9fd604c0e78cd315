#include "bench/commands/advice/choices.h"

#include "bench/engines/engine.h"
#include "kernels/gbt/generate.h"
#include "reports/compare/compare.h"
#include "reports/result/workload.h"
#include "reports/stats/apart.h"

#include <math.h>

/* Two good models' losses on n held-out rows differ by chance, by up to about this share over the
 * root of n. */
static const double LOSS_NOISE = 0.6;
static const double LEAST_TOLERANCE = 0.01, MOST_TOLERANCE = 0.05;

enum { LEAST_SAMPLES = 3 };

static bool is_choice(const struct bench_case *item)
{
    return timings_has_times(item) && workload_of(&item->spec)->trains_a_model &&
           !case_is_reference(&item->spec) && !item->is_extra && isfinite(item->loss);
}

/* The other parameters of a table are the same throughout a run. */
static bool share_table(const struct case_spec *a, const struct case_spec *b)
{
    return a->rows == b->rows && a->columns == b->columns;
}

/* Those on the largest table. One with a single choice counts only if all are like that. */
static case_series list_choices(const struct result *result, struct error *error)
{
    const struct case_spec *table = NULL;
    double best_rank = 0;
    LIST_EACH (item, &result->cases) {
        size_t count = 0;
        LIST_EACH (other, &result->cases)
            count += is_choice(other) && share_table(&item->spec, &other->spec);
        double cells = (double)item->spec.rows * (double)item->spec.columns;
        double rank = count > 1 ? cells : 1 - 1 / (cells + 1);
        if (count > 0 && rank > best_rank) {
            table = &item->spec;
            best_rank = rank;
        }
    }
    case_series choices = {0};
    LIST_EACH (item, &result->cases) {
        const struct bench_case **added =
            table && is_choice(item) && share_table(&item->spec, table)
                ? list_add(&choices, sizeof(const struct bench_case *), error)
                : NULL;
        if (added)
            *added = item;
    }
    return choices;
}

static double tolerance_on(const struct result *result, const struct case_spec *table)
{
    size_t rows = generate_held_out_rows(table->rows);
    if (table->data_hash)
        rows = result->data.held_out_rows;
    return fmin(fmax(LOSS_NOISE / sqrt((double)rows), LEAST_TOLERANCE), MOST_TOLERANCE);
}

/* Whether its swept values are those of the user's file, or else the library's defaults. */
static bool keeps_swept_values(const struct case_spec *spec)
{
    const struct engine *engine = engine_for(spec, &(struct error){0});
    if (!spec->settings || !engine || !engine->vocabulary)
        return false;
    json_t *settings = settings_from_text(spec->settings);
    bool keeps_all = true;
    for (const char *rest = spec->swept; rest;) {
        const char *word = text_split(&rest, ' ');
        const struct known_setting *known = vocabulary_find(engine->vocabulary, setting_name(word));
        const json_t *own =
            json_object_get(settings, vocabulary_main_name(engine->vocabulary, setting_name(word)));
        keeps_all &= own ? value_equals(own, setting_text(word))
                         : known && text_equal(known->usual, setting_text(word));
    }
    json_decref(settings);
    return keeps_all;
}

/* A library takes every CPU unless it is told otherwise. Where nothing says which values the user
 * has now, they are taken to have those with the lowest loss. */
static bool is_nearer_the_present(const struct bench_case *item, const struct bench_case *other)
{
    if (keeps_swept_values(&item->spec) != keeps_swept_values(&other->spec))
        return keeps_swept_values(&item->spec);
    if (item->spec.threads != other->spec.threads)
        return item->spec.threads > other->spec.threads;
    return item->loss < other->loss;
}

/* The first case is of the first engine, and on the CPU if any is. */
static const struct bench_case *find_present(const case_series *choices)
{
    const struct bench_case *present = choices->items[0];
    LIST_EACH (item, choices) {
        const struct case_spec *spec = &(*item)->spec;
        if (text_equal(spec->engine, present->spec.engine) &&
            spec->library_number == present->spec.library_number &&
            text_equal(spec->device, present->spec.device) && is_nearer_the_present(*item, present))
            present = *item;
    }
    return present;
}

static bool is_as_good(const struct pick *pick, const struct bench_case *item)
{
    return item->loss <= pick->lowest_loss->loss * (1 + pick->tolerance);
}

static const struct bench_case *find_fastest_as_good(const struct pick *pick,
                                                     const struct bench_case *except)
{
    const struct bench_case *fastest = NULL;
    LIST_EACH (item, &pick->choices)
        if (*item && *item != except && is_as_good(pick, *item) &&
            (!fastest || timings_median(*item) < timings_median(fastest)))
            fastest = *item;
    return fastest;
}

static bool leads(const struct bench_case *fast, const struct bench_case *slow)
{
    return timings_median(slow) >= timings_median(fast) * (1 + DEFAULT_THRESHOLD);
}

bool pick_is_in_doubt(const struct pick *pick)
{
    return pick->rival && !pick->is_sure &&
           (leads(pick->chosen, pick->rival) || leads(pick->rival, pick->chosen));
}

/* The winner was picked as the fastest of many, and may be tested a second time, so
 * the chance of a false claim is shared out. */
static bool is_surely_faster(const struct pick *pick, const struct bench_case *fast,
                             const struct bench_case *slow)
{
    if (MIN_OF(fast->samples.count, slow->samples.count) < LEAST_SAMPLES)
        return false;
    struct apart apart =
        apart_of(timings_summary(fast, sample_time), timings_summary(slow, sample_time));
    struct ratio ratio = ratio_apart(apart, FALSE_ALARM_SHARE / 2 / (double)pick->choices.count);
    return ratio_verdict(ratio, DEFAULT_THRESHOLD) == COMPARISON_SLOWER;
}

/* The present one if that is such, and otherwise the one that comes nearest in loss. */
static const struct bench_case *find_faster_but_worse(const struct pick *pick)
{
    const struct bench_case *found = NULL;
    LIST_EACH (item, &pick->choices) {
        if (is_as_good(pick, *item) || timings_median(*item) >= timings_median(pick->chosen))
            continue;
        if (*item == pick->present)
            return *item;
        if (!found || (*item)->loss < found->loss)
            found = *item;
    }
    return found;
}

struct pick choices_pick(const struct result *result, struct error *error)
{
    struct pick pick = {.choices = list_choices(result, error)};
    if (pick.choices.count == 0)
        return pick;
    pick.lowest_loss = pick.choices.items[0];
    LIST_EACH (item, &pick.choices)
        if ((*item)->loss < pick.lowest_loss->loss)
            pick.lowest_loss = *item;
    pick.tolerance = tolerance_on(result, &pick.lowest_loss->spec);
    pick.present = find_present(&pick.choices);
    pick.chosen = find_fastest_as_good(&pick, NULL);
    if (!pick.chosen)
        return pick;
    bool may_stay = is_as_good(&pick, pick.present) && pick.present != pick.chosen;
    pick.rival = pick.present;
    if (!may_stay && !leads(pick.chosen, pick.present))
        pick.rival = find_fastest_as_good(&pick, pick.chosen);
    pick.is_sure = pick.rival && is_surely_faster(&pick, pick.chosen, pick.rival);
    if (may_stay && !pick.is_sure) {
        pick.rival = pick.chosen;
        pick.chosen = pick.present;
    }
    pick.faster_but_worse = find_faster_but_worse(&pick);
    return pick;
}
