/* Scores rank hardware. Small tables mostly wait for launches and threads, and large ones for
 * memory, so one figure for both would hide what a machine is good at. Each is therefore scored
 * apart, and so is a GPU's boosting from its preparing, which depends on the host. */
#pragma once

#include "reports/result/result.h"

/* A table of so many cells is large: as floats it has outgrown most caches. */
enum { LARGE_TABLE_CELLS = 10000000 };

/* What results are scored on. */
struct category {
    const struct case_spec *engine; /* any case of it */
    enum score_device device;
    enum table_class tables;
};

typedef LIST(struct category) category_list;

/* Those that two results or more have times for; the reference's come first. For `free`. */
category_list score_categories(const struct result *summary, struct error *error);

/* One result against another in one category. */
struct matchup {
    const struct result *result, *against;
    struct speed_score score;                     /* without cases if they share none */
    const struct bench_case *main, *against_main; /* the shared case that counts most */
};

struct matchup score_matchup(const struct category *category, const struct result *result,
                             const struct result *against);

/* Against the first of the summary's inputs that has times in the category. */
struct matchup score_against_first(const struct result *summary, const struct category *category,
                                   const struct result *result);

/* Whether a case is of a kind that is scored: trees, on native threads or on a real GPU. */
bool score_covers(const struct result *result, const struct case_spec *spec);

enum standing { STANDING_UNCLEAR, STANDING_LEVEL, STANDING_FASTER, STANDING_SLOWER };

enum standing speed_standing(struct speed speed);

/* Fills the summary's `scores`. */
void scores_add(struct result *summary, struct error *error);
