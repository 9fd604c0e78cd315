/* What the bad machines share that the good ones do not. Nobody ran an experiment, so these are
 * suspects, and never causes. */
#include "base/units.h"
#include "reports/compare/compare.h"
#include "reports/fleet/member.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SUSPECTS = 3 };

/* A trait that does not part the machines cleanly must be at least this unlikely by chance. */
static const double MOST_CHANCE = 0.02;

struct held_trait {
    const struct trait *trait;
    bool is_bad;
};

struct candidate {
    struct fleet_suspect suspect;
    size_t changed; /* among the bad machines that have it */
    double contrast;
};

struct sides {
    double bad, good;
};

static int by_trait(const void *left, const void *right)
{
    const struct trait *a = ((const struct held_trait *)left)->trait;
    const struct trait *b = ((const struct held_trait *)right)->trait;
    int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->value, b->value);
}

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/* Fisher's exact test: the chance that so many of a trait's holders, or more, are bad. */
static double chance_of(const struct fleet_suspect *suspect, struct sides all)
{
    size_t holders = suspect->bad + suspect->good;
    double chance = 0;
    for (size_t bad = suspect->bad; bad <= holders && (double)bad <= all.bad; bad++)
        chance +=
            exp(log_choose(all.bad, (double)bad) + log_choose(all.good, (double)(holders - bad)) -
                log_choose(all.bad + all.good, (double)holders));
    return chance;
}

/* Any one machine has traits of its own, such as its exact size of memory. So without the test,
 * only a known kind of cause counts. */
static bool parts_the_machines(const struct candidate *candidate, struct sides all)
{
    const double least_contrast = 0.5;
    if (!(candidate->contrast >= least_contrast))
        return false;
    if (candidate->contrast == 1 && suspect_is_known(candidate->suspect.key))
        return true;
    return candidate->suspect.bad > 1 && chance_of(&candidate->suspect, all) < MOST_CHANCE;
}

static bool changed_on_all(const struct candidate *candidate, struct sides all)
{
    return (double)candidate->changed == all.bad && suspect_is_known(candidate->suspect.key);
}

static struct candidate candidate_of(const struct held_trait *first, const struct held_trait *end,
                                     struct sides all)
{
    struct candidate candidate = {
        .suspect = {.key = first->trait->key, .value = first->trait->value}};
    struct fleet_suspect *suspect = &candidate.suspect;
    for (const struct held_trait *holding = first; holding < end; holding++) {
        suspect->good += !holding->is_bad;
        if (!holding->is_bad)
            continue;
        const char *before = holding->trait->before;
        suspect->before = suspect->bad++ == 0 || suspect->before == before ? before : NULL;
        candidate.changed += before != NULL;
    }
    candidate.contrast =
        all.good > 0 ? (double)suspect->bad / all.bad - (double)suspect->good / all.good : 0;
    return candidate;
}

static int by_likelihood(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->contrast != b->contrast)
        return a->contrast > b->contrast ? -1 : 1;
    if ((a->changed > 0) != (b->changed > 0))
        return a->changed > 0 ? -1 : 1;
    int order = suspect_rank(a->suspect.key) - suspect_rank(b->suspect.key);
    return order ? order : strcmp(a->suspect.key, b->suspect.key);
}

typedef LIST(struct held_trait) held_list;
typedef LIST(struct candidate) candidate_list;
typedef bool candidate_test(const struct candidate *candidate, struct sides all);

static candidate_list candidates_that(candidate_test *passes, const held_list *holdings,
                                      struct sides all, struct error *error)
{
    candidate_list candidates = {0};
    for (size_t first = 0, end = 1; end <= holdings->count; end++) {
        if (end < holdings->count && by_trait(&holdings->items[first], &holdings->items[end]) == 0)
            continue;
        struct candidate candidate =
            candidate_of(holdings->items + first, holdings->items + end, all);
        struct candidate *added = passes(&candidate, all) ? LIST_ADD(&candidates, error) : NULL;
        if (added)
            *added = candidate;
        first = end;
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, by_likelihood);
    return candidates;
}

static held_list holdings_of(const member_list *members, struct sides *all, struct error *error)
{
    held_list holdings = {0};
    LIST_EACH (member, members) {
        bool is_bad = member->row.status == MACHINE_WRONG || member->row.status == MACHINE_SLOWER;
        if (!is_bad && member->row.status != MACHINE_OK)
            continue;
        all->bad += is_bad;
        all->good += !is_bad;
        LIST_EACH (trait, &member->traits) {
            struct held_trait *added = LIST_ADD(&holdings, error);
            if (added)
                *added = (struct held_trait){.trait = trait, .is_bad = is_bad};
        }
    }
    if (holdings.count)
        qsort(holdings.items, holdings.count, sizeof *holdings.items, by_trait);
    return holdings;
}

/* A lost device takes its name, its driver and its libraries along, and one of those is enough. */
static bool is_worth_naming(const struct result *summary, const struct fleet_suspect *suspect)
{
    LIST_EACH (named, &summary->suspects)
        if (text_equal(named->value, "absent") && text_equal(suspect->value, "absent"))
            return false;
    bool follows_known = summary->suspects.count && suspect_is_known(summary->suspects.items->key);
    return summary->suspects.count < MOST_SUSPECTS &&
           (!follows_known || suspect_is_known(suspect->key));
}

void find_shared_traits(const member_list *members, struct result *summary, struct error *error)
{
    struct sides all = {0};
    held_list holdings = holdings_of(members, &all, error);
    candidate_list candidates = {0};
    if (all.bad > 0)
        candidates = candidates_that(parts_the_machines, &holdings, all, error);
    if (all.bad > all.good && candidates.count == 0)
        candidates = candidates_that(changed_on_all, &holdings, all, error);
    LIST_EACH (candidate, &candidates) {
        struct fleet_suspect *added = is_worth_naming(summary, &candidate->suspect)
                                          ? LIST_ADD(&summary->suspects, error)
                                          : NULL;
        if (added)
            *added = candidate->suspect;
    }
    free(candidates.items);
    free(holdings.items);
}

static const char *share_of(size_t count, size_t all, const char *kind)
{
    if (all == 1)
        return text_format("%s the %s", count ? "on" : "not on", kind);
    if (count == all)
        return all == 2 ? text_format("on both %ss", kind)
                        : text_format("on all %zu %ss", all, kind);
    return text_format("on %s of the %zu %ss", count ? text_format("%zu", count) : "none", all,
                       kind);
}

const char *fleet_describe_suspect(const struct result *summary,
                                   const struct fleet_suspect *suspect)
{
    size_t good = fleet_count(summary, MACHINE_OK);
    const char *where = share_of(suspect->bad, fleet_count_bad(summary), "bad machine");
    if (good > 0)
        where = text_format("%s, and %s", where, share_of(suspect->good, good, "good one"));
    return text_format("%s: %s.", describe_setting(suspect->key, suspect->before, suspect->value),
                       where);
}
