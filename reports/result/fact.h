/* A fact is one thing that is known about a machine or a device, or the reason why it is not known.
 */
#pragma once

#include "base/list.h"

struct fact {
    const char *key;
    double number; /* NaN unless the value is a number */
    const char *unit;
    const char *text;
    const char *unknown; /* the reason */
};

typedef LIST(struct fact) fact_list;

/* These only set the error on failure, so that a probe can add many and check once. */
void fact_add_number(fact_list *facts, const char *key, double number, const char *unit,
                     struct error *error);
void fact_add_text(fact_list *facts, const char *key, const char *text, struct error *error);
void fact_add_unknown(fact_list *facts, const char *key, const char *reason, struct error *error);

/* NaN or NULL when the fact is absent or of the other kind. */
double fact_number(const fact_list *facts, const char *key);
const char *fact_text(const fact_list *facts, const char *key);

/* For a fact whose value is "yes" or "no". */
bool fact_is_yes(const fact_list *facts, const char *key);

const char *fact_show(const struct fact *fact);
