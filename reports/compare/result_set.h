/* A result set is many results side by side: machines against each other, one machine over time, or
 * a fleet. It scores each result on each track, against the tasks that the results share. */
#pragma once

#include "reports/result/result.h"

/* Up to so many results are set against the first, and more against their median. */
enum { FEW_RESULTS = 6 };

/* A logarithm of time, with its standard error. NaN where a result lacks it. */
struct score {
    double value, error;
};

/* One engine on one kind of device, whatever its id on each machine. */
struct track {
    const char *name;
    bool has_scores;      /* those of scores.h say all that there is to say of its speed */
    struct score *scores; /* for each result: the mean over the tasks, against the yardstick */
};

struct task {
    size_t track;
    const struct case_spec *spec;
    unsigned workload_version, model_revision;
    struct score *times; /* for each result, at its best thread count and device */
    const char **hashes; /* for each result, of the reference's model */
};

struct result_set {
    const struct result *results;
    size_t count;
    LIST(struct track) tracks;
    LIST(struct task) tasks;
    const char **kinds;            /* for each result: its CPU and GPU */
    const struct result **in_time; /* the results, earliest first */
};

/* `result_set_close` follows, even after a failure. */
bool result_set_open(struct result_set *set, const struct result *summary, struct error *error);
void result_set_close(struct result_set *set);

/* Whether enough results have something for the others to be missing it. */
bool result_set_is_usual(size_t having, size_t lacking);

/* Whether result `index` is the first of its kind. */
bool result_set_begins_kind(const struct result_set *set, size_t index);

/* One track of the whole results of one kind, earliest first. */
struct trend {
    size_t count;
    size_t *results;
    struct score *scores;
    bool is_history;
    double *levels; /* for each: the median between the steps on both sides of it */
    bool *steps;    /* for each: whether it is the first after a lasting change */
    double noise;
};

/* trend.c: whether the results of a kind are of one machine: no two ran at the same time, or under
 * different names. */
bool result_set_is_history(const struct result_set *set, const char *kind);

/* `trend_close` follows, even after a failure. */
bool trend_open(struct trend *trend, const struct result_set *set, const char *kind, size_t track,
                struct error *error);
void trend_close(struct trend *trend);

/* result_set_faults.c */
void result_set_find_faults(struct result *summary, const struct result_set *set,
                            struct error *error);

/* result_set_findings.c: the inputs' faults, steps in a history, and odd ones out. */
void result_set_conclude(struct result *summary, struct error *error);
