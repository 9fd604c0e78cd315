/* A member is one machine of a fleet while the comparison is worked out. Only the files of this
 * folder use it. All of its texts are interned, so equal ones have equal addresses. */
#pragma once

#include "reports/fleet/fleet.h"

/* As for the verdict `same`, a mean change of so many thresholds must be ruled out. */
enum { OK_WITHIN = 3 };

/* The change in one time, or the mean change in a group of them, as a logarithm. */
struct shift_in_time {
    const char *group; /* such as "reference on cpu" */
    const char *id;    /* of the case; NULL for the whole group */
    const char *label; /* of that case */
    double size, threshold;
};

/* A setting's value in "after", which is "absent" if it is gone. */
struct trait {
    const char *key, *value;
    const char *before; /* NULL unless it changed */
};

struct member {
    struct machine_row row;
    LIST(const struct result_file *) baselines; /* the newest last */
    const struct result_file *after;            /* the newest; NULL if there is none */
    LIST(struct shift_in_time) shifts;          /* empty unless its times were compared */
    LIST(struct trait) traits;
    double neighbours;      /* how much of a slowdown its controls lay to others, as a logarithm */
    double hidden_by_peers; /* the shift that would not stand out among them; 0 without enough */
    double gravity;         /* orders the rows of one status */
};

typedef LIST(struct member) member_list;

/* members.c: sorts the files into machines. */
member_list members_of(const result_file_list *files, size_t before_count, struct error *error);
void members_free(member_list *members);

/* What was measured: for a result of `check`, its newest input. NULL if the file has none. */
const struct result *measured_in(const struct result_file *file);

/* verdict.c: fills the rest of a member, which is one of so many. */
void member_judge(struct member *member, size_t machines, double threshold, struct error *error);

/* A group without the words for the reference, which is the usual engine. */
const char *in_short(const char *group);

/* together.c: marks members as slower if many share a slowdown, or if they stand out from the rest.
 */
void find_slower_together(member_list *members, struct result *summary, struct error *error);

/* shared.c: fills the summary's suspects. */
void find_shared_traits(const member_list *members, struct result *summary, struct error *error);
