/* A slowdown that the noise of one machine hides is plain if many machines show it. The machines
 * are independent repeats, so their scatter is all the noise that there is. It is often far less
 * than one machine must allow for, and then it also shows which of them stand out. */
#include "base/intern.h"
#include "base/units.h"
#include "reports/compare/compare.h"
#include "reports/fleet/member.h"
#include "reports/stats/population.h"
#include "reports/stats/summary.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_MACHINES = 4, LEAST_PEERS = 8, MOST_COHORTS = 16 };

/* A cohort is the machines on which one setting changed to one value. Without a key it is the whole
 * fleet. An update that reached only some machines would be diluted in the whole. */
struct cohort {
    const char *key, *value;
    size_t count;
};

struct search {
    member_list *members;
    struct result *summary;
    LIST(struct cohort) cohorts;
    LIST(struct shift_in_time) series; /* an example of each group and case */
    bool *is_in_cohort;                /* a row of the members for each cohort */
    double *sizes;                     /* for each member, in the present series; or NaN */
    double *scratch;
    double tail;
    struct error *error;
};

struct common_shift {
    size_t cohort, count;
    struct ratio ratio;
    double least; /* a machine below this takes no part in it */
};

static void count_change(struct search *search, const struct trait *trait)
{
    LIST_EACH (cohort, &search->cohorts)
        if (cohort->key == trait->key && cohort->value == trait->value) {
            cohort->count++;
            return;
        }
    struct cohort *added = LIST_ADD(&search->cohorts, search->error);
    if (added)
        *added = (struct cohort){.key = trait->key, .value = trait->value, .count = 1};
}

static void list_cohorts(struct search *search)
{
    size_t compared = 0;
    count_change(search, &(struct trait){0});
    LIST_EACH (member, search->members) {
        compared += member->shifts.count > 0;
        LIST_EACH (trait, &member->traits)
            if (trait->before && suspect_is_known(trait->key))
                count_change(search, trait);
    }
    size_t kept = 0;
    LIST_EACH (cohort, &search->cohorts)
        if (!cohort->key ||
            (cohort->count >= LEAST_MACHINES && cohort->count < compared && kept < MOST_COHORTS))
            search->cohorts.items[kept++] = *cohort;
    search->cohorts.count = kept;
}

static bool belongs_to(const struct member *member, const struct cohort *cohort)
{
    LIST_EACH (trait, &member->traits)
        if (trait->before && trait->key == cohort->key && trait->value == cohort->value)
            return true;
    return !cohort->key;
}

static bool is_same_series(const struct shift_in_time *a, const struct shift_in_time *b)
{
    return a->group == b->group && a->id == b->id;
}

static void note_series(struct search *search, const struct shift_in_time *shift)
{
    LIST_EACH (known, &search->series)
        if (is_same_series(known, shift))
            return;
    struct shift_in_time *added = LIST_ADD(&search->series, search->error);
    if (added)
        *added = *shift;
}

static void gather_sizes(struct search *search, const struct shift_in_time *series)
{
    for (size_t i = 0; i < search->members->count; i++) {
        search->sizes[i] = NAN;
        LIST_EACH (shift, &search->members->items[i].shifts)
            if (is_same_series(shift, series))
                search->sizes[i] = shift->size;
    }
}

static bool takes_part(const struct search *search, size_t cohort, size_t member)
{
    return search->is_in_cohort[cohort * search->members->count + member] &&
           !isnan(search->sizes[member]);
}

/* Of the cohort's machines whose size is at least `lowest`. It leaves their sizes in `scratch`. */
static struct common_shift shift_in_cohort(struct search *search, size_t cohort, double lowest)
{
    struct common_shift shift = {.cohort = cohort};
    for (size_t i = 0; i < search->members->count; i++)
        if (takes_part(search, cohort, i) && search->sizes[i] >= lowest)
            search->scratch[shift.count++] = search->sizes[i];
    if (shift.count < LEAST_MACHINES)
        return shift;
    sort_values(search->scratch, shift.count);
    shift.ratio = ratio_of_population(search->scratch, shift.count, search->tail);
    shift.least = population_lower_fence(search->scratch, shift.count);
    return shift;
}

/* The figures that are reported leave out the machines that take no part. */
static struct common_shift without_the_spared(struct search *search, struct common_shift shift)
{
    struct common_shift own = shift_in_cohort(search, shift.cohort, shift.least);
    own.least = shift.least;
    return own.count >= LEAST_MACHINES ? own : shift;
}

/* Its size in margins. */
static double clarity_of(struct ratio ratio)
{
    return log(ratio.value) / log(ratio.value / ratio.low);
}

/* Its count is 0 if no cohort is surely slower. `threshold` is a logarithm. */
static struct common_shift clearest_shift(struct search *search, double threshold)
{
    struct common_shift clearest = {0};
    for (size_t cohort = 0; cohort < search->cohorts.count; cohort++) {
        struct common_shift shift = shift_in_cohort(search, cohort, -(double)INFINITY);
        if (ratio_verdict(shift.ratio, expm1(threshold)) == COMPARISON_SLOWER &&
            (!clearest.count || clarity_of(shift.ratio) > clarity_of(clearest.ratio)))
            clearest = shift;
    }
    return clearest;
}

static const char *name_series(const struct shift_in_time *series)
{
    return series->id ? text_format("%s (%s)", series->group, series->label) : series->group;
}

static void call_slower(struct member *member, double size, const char *detail)
{
    if (member->row.status < MACHINE_INCONCLUSIVE)
        return;
    member->row.status = MACHINE_SLOWER;
    member->row.detail = intern(detail);
    member->gravity = exp(size);
}

/* Noise may hide a machine's share of the slowdown, so only one that is clearly apart is spared.
 * Its shifts in the group are then spent, so that the group's cases do not tell the same story
 * again. */
static void mark(struct search *search, const struct shift_in_time *series,
                 struct common_shift common, size_t index)
{
    struct member *member = &search->members->items[index];
    double size = search->sizes[index];
    search->sizes[index] = NAN;
    LIST_EACH (shift, &member->shifts)
        if (shift->group == series->group)
            shift->size = NAN;
    if (size >= common.least)
        call_slower(member, size,
                    text_format("%s slower, together with %zu others",
                                show_share(common.ratio.value - 1), common.count - 1));
}

static void report(struct search *search, const struct shift_in_time *series,
                   struct common_shift shift)
{
    const struct cohort *cohort = &search->cohorts.items[shift.cohort];
    const char *machines = text_format("Over %zu machines", shift.count);
    if (cohort->key)
        machines = text_format("Over the %zu machines on which %s changed", shift.count,
                               suspect_subject(cohort->key));
    finding_add(&search->summary->findings,
                finding_make(FINDING_SLOWER_TOGETHER,
                             text_format("%s, %s takes %.2f times as long (%.2f to %.2f).",
                                         machines, name_series(series), shift.ratio.value,
                                         shift.ratio.low, shift.ratio.high),
                             NULL),
                search->error);
}

/* Each machine against all the others. What its neighbours could have caused does not count. */
static void find_standing_out(struct search *search, const struct shift_in_time *series)
{
    gather_sizes(search, series);
    size_t count = shift_in_cohort(search, 0, -(double)INFINITY).count;
    if (count < LEAST_PEERS)
        return;
    double limit = fmax(population_upper_fence(search->scratch, count, search->tail),
                        OK_WITHIN * series->threshold);
    for (size_t i = 0; i < search->members->count; i++) {
        struct member *member = &search->members->items[i];
        double size = search->sizes[i];
        if (!isnan(size))
            member->hidden_by_peers = fmax(member->hidden_by_peers, limit + member->neighbours);
        if (size - member->neighbours > limit)
            call_slower(
                member, size,
                text_format("%s takes %.2f times as long", in_short(series->group), exp(size)));
    }
}

static void search_series(struct search *search, const struct shift_in_time *series)
{
    gather_sizes(search, series);
    for (struct common_shift shift; (shift = clearest_shift(search, series->threshold)).count;) {
        shift = without_the_spared(search, shift);
        report(search, series, shift);
        for (size_t i = 0; i < search->members->count; i++)
            if (takes_part(search, shift.cohort, i))
                mark(search, series, shift, i);
    }
}

/* Whole groups and single cases each get half of the chance of a false alarm. */
static void search_all(struct search *search, bool of_cases)
{
    double tests = 0;
    LIST_EACH (series, &search->series)
        tests += (series->id != NULL) == of_cases ? (double)search->cohorts.count : 0;
    search->tail = FALSE_ALARM_SHARE / 2 / fmax(tests, 1);
    LIST_EACH (series, &search->series) {
        if ((series->id != NULL) != of_cases)
            continue;
        if (!of_cases)
            find_standing_out(search, series);
        search_series(search, series);
    }
}

void find_slower_together(member_list *members, struct result *summary, struct error *error)
{
    struct search search = {.members = members, .summary = summary, .error = error};
    list_cohorts(&search);
    LIST_EACH (member, members)
        LIST_EACH (shift, &member->shifts)
            note_series(&search, shift);
    size_t cells = search.cohorts.count * members->count;
    search.is_in_cohort = allocate(cells, sizeof *search.is_in_cohort, error);
    search.sizes = allocate(members->count, sizeof *search.sizes, error);
    search.scratch = allocate(members->count, sizeof *search.scratch, error);
    if (search.is_in_cohort && search.sizes && search.scratch) {
        for (size_t i = 0; i < cells; i++)
            search.is_in_cohort[i] = belongs_to(&members->items[i % members->count],
                                                &search.cohorts.items[i / members->count]);
        search_all(&search, false);
        search_all(&search, true);
    }
    LIST_EACH (member, members)
        if (member->hidden_by_peers > 0)
            member->row.could_miss = fmin(member->row.could_miss, exp(member->hidden_by_peers));
    free(search.cohorts.items);
    free(search.series.items);
    free(search.is_in_cohort);
    free(search.sizes);
    free(search.scratch);
}
