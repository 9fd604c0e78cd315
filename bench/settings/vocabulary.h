/* A vocabulary is what treeprobe knows of one library's settings: their names and aliases, their
 * defaults, and the part that each plays. An engine that has one takes --params and --sweep. A name
 * that it does not list goes to the library as it is. */
#pragma once

#include "base/text.h"
#include "reports/result/setting_value.h"
#include "reports/result/spec.h"

enum setting_role {
    ROLE_MODEL, /* it changes the model in a way that the reference cannot follow */
    ROLE_SPEED, /* it changes how the work is done, but hardly the model */

    /* These have a counterpart among our own parameters. */
    ROLE_OBJECTIVE,
    ROLE_DEPTH,
    ROLE_LEAVES,
    ROLE_BINS,
    ROLE_RATE,
    ROLE_L2,
    ROLE_MIN_CHILD_WEIGHT,

    /* These move from a file into the spec, so an engine never finds them in `spec->settings`. */
    ROLE_ROUNDS,
    ROLE_THREADS,
    ROLE_CLASSES,
    ROLE_CATEGORIES,      /* the numbers of the categorical columns */
    ROLE_USES_CATEGORIES, /* if it is false, no column is categorical */

    /* These are left out of a file's settings; all but the last with a remark. */
    ROLE_DEVICE,
    ROLE_UNSUPPORTED, /* it needs what a case does not have: a validation set, a file or a host */
    ROLE_NO_EFFECT,   /* on training, as with logging */
};

struct known_setting {
    const char *names; /* the main name, and then the aliases in the order in which they count */
    const char *usual; /* the library's default; NULL if that depends on the version */
    enum setting_role role;
    const char *as_reference; /* the values that do what the reference does, if not `usual` */
};

struct known_objective {
    const char *names;
    enum objective objective; /* the kind of target that it needs */
    bool is_ours;             /* the reference has the same gradients and hessians */
    bool is_unsupported;      /* it needs more than one target a row, as ranking does */
    bool suits_several; /* kinds of target, so the table decides, as it does with no objective */
};

/* Each table ends with a row that has no names. */
struct vocabulary {
    const char *library; /* as its makers write it */
    const struct known_setting *settings;
    const struct known_objective *objectives;
    const char *without_effect; /* more names of ROLE_NO_EFFECT, which have no aliases */
    const char *no_depth_limit; /* the value of the depth that says so */

    /* If a null is a value of its own to the library, and not its default, this word stands for it.
     */
    const char *word_for_null;

    /* Python that trains the case, given the `params` that the engine described. */
    const char *(*python_call)(const struct case_spec *spec);
};

/* By the main name or an alias. NULL if it is not listed. */
const struct known_setting *vocabulary_find(const struct vocabulary *vocabulary, const char *name);
const struct known_setting *vocabulary_find_role(const struct vocabulary *vocabulary,
                                                 enum setting_role role);
const struct known_objective *vocabulary_find_objective(const struct vocabulary *vocabulary,
                                                        const char *name);

const char *known_setting_name(const struct known_setting *known);

/* ROLE_MODEL if it is not listed. */
enum setting_role vocabulary_role(const struct vocabulary *vocabulary, const char *name);

/* The name itself if it is not listed. */
const char *vocabulary_main_name(const struct vocabulary *vocabulary, const char *name);

/* A new object with the main names, and without nulls. Where two names of one setting disagree, a
 * remark says which one counts. `remarks` may be NULL. */
json_t *vocabulary_resolve(const struct vocabulary *vocabulary, const json_t *settings,
                           text_list *remarks, struct error *error);

/* The value of the setting with this role, among settings with main names; or NULL. */
json_t *vocabulary_get(const struct vocabulary *vocabulary, const json_t *settings,
                       enum setting_role role);

/* As a number. It is the library's default if it is not set, and NaN if that is unknown. */
double vocabulary_number(const struct vocabulary *vocabulary, const json_t *settings,
                         enum setting_role role);

/* Whether a JSON object has only listed settings that can name no file and no host. */
bool settings_are_harmless(const struct vocabulary *vocabulary, const char *json);

/* A new object with all that the user set for a case, under the main names: the settings of
 * --params, and over them those of --param and --sweep. The rounds are left to the spec. */
json_t *settings_of_user(const struct vocabulary *vocabulary, const struct case_spec *spec);
