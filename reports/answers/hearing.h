/* A hearing holds one comparison of answers while it is worked out. Only this folder uses it. */
#pragma once

#include "reports/answers/judge.h"
#include "reports/answers/printed.h"

struct hearing {
    const struct answer_question *question;
    recording_list sides[SIDES];
    contrast_list contrasts;
    struct printed_change printed;

    /* Of the answers alone. */
    size_t compared, values, differing;
    const struct contrast *weightiest; /* of those that differ */
    const struct contrast *unrepeatable;

    struct result *summary; /* NULL while it is only asked what it wants */
    struct error *error;
};

/* `hearing_close` follows. */
struct hearing hearing_open(const struct answer_question *question, struct error *error);
void hearing_close(struct hearing *hearing);

/* Whether it is something that the user gets. The rest only explains those. */
bool hearing_is_answer(const struct hearing *hearing, const struct contrast *contrast);

/* How many runs of a side gave answers, or gave them with the wrappers on. */
size_t hearing_runs(const struct hearing *hearing, size_t side, bool only_traced);

/* Such as "side A" or "the baseline"; and "on side A" or "in the baseline". */
const char *hearing_side(const struct hearing *hearing, size_t side);
const char *hearing_on_side(const struct hearing *hearing, size_t side);

void hearing_add_finding(struct hearing *hearing, struct finding finding);

/* parting.c: says where the sides first part, and adds the causes. Gives advice, or NULL. */
const char *explain_parting(struct hearing *hearing);

/* warnings.c. The last gives a sentence on a warning that only one side prints, or NULL. */
void warn_of_scatter(struct hearing *hearing);
void warn_of_old_models(struct hearing *hearing);
void warn_of_printed_text(struct hearing *hearing);
const char *describe_lone_warning(const struct hearing *hearing);
