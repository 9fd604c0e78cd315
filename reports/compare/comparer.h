/* A comparer holds one comparison while it is worked out: each baseline paired with the new result,
 * and what is known of their noise. Only the files of this folder use it. */
#pragma once

#include "reports/analysis/held_out.h"
#include "reports/analysis/timings.h"
#include "reports/compare/calm.h"
#include "reports/compare/case_metrics.h"
#include "reports/compare/compare.h"
#include "reports/compare/drift.h"
#include "reports/compare/expected.h"
#include "reports/compare/history.h"
#include "reports/stats/apart.h"

struct device_pair {
    const char *before, *after; /* ids; `after` is NULL if the device is gone */
};

/* One baseline beside "after". */
struct pairing {
    const struct result *before, *after;
    LIST(struct device_pair) devices;
};

/* A sum of squares with its degrees of freedom. */
struct scatter {
    double squares, freedom;
};

/* Over all the cases on a device of "after": within runs, and between baselines. */
struct device_noise {
    const char *device;
    struct scatter within, between;
};

/* Cases on the CPU that an update would slow together. */
enum family { OF_LIBRARIES, OF_REFERENCE, FAMILIES };

/* The logarithm of its cases' mean slowdown, and the least that this can be. The second is
 * above 0 only if the family is slower. */
struct family_change {
    double mean, least;
    double bound; /* see `expected_bound` */
    bool may_be_slower_if_calm;
};

struct comparer {
    struct result *summary;
    LIST(struct pairing) baselines; /* the latest last */
    const struct pairing *latest;
    struct drift drift;
    LIST(struct device_noise) noise;
    struct history history;
    struct likeness likeness;
    struct learned typical, typical_against_reference; /* over the cases, by that history */
    struct family_change families[FAMILIES];
    double tail;                          /* of each interval */
    enum predictions_verdict predictions; /* of all the libraries' cases so far */
    const char *upgraded_backend;         /* the last whose new version has had its warning */
    struct error *error;
};

/* pairing.c */
void pair_devices(struct pairing *pairing, struct error *error);

/* A device's id on the other side. NULL if it has none. "cpu" and "cuda" are their own. */
const char *device_after(const struct pairing *pairing, const char *id);
const char *device_before(const struct pairing *pairing, const char *id);

/* Sentences that say which processor or GPU is another one; or NULL. */
const char *other_hardware(const struct pairing *pairing);

/* Whether two cases, from before and after, do the same on the same device. */
bool specs_match(const struct pairing *pairing, const struct case_spec *before,
                 const struct case_spec *after);
const struct bench_case *case_after(const struct pairing *pairing, const struct bench_case *before);
const struct bench_case *case_before(const struct pairing *pairing, const struct bench_case *after);

/* noise.c */

/* Fills the comparer's noise. */
void pool_noise(struct comparer *comparer);

/* The logarithms of one side's samples. */
struct variation {
    double count;
    double usual, range; /* how far above the fast ones the usual and the slow ones are */
};

/* One figure on both sides, before any allowance for drift. */
struct estimate {
    struct apart apart;
    struct variation then, now;
};

struct estimate estimate_metric(const struct comparer *comparer, const struct bench_case *before,
                                const struct bench_case *after, enum comparison_kind kind);

/* The standard deviation of one sample's logarithm, over all cases on a device of "after". */
double noise_of_device(const struct comparer *comparer, const char *device);

/* by_history.c. The first fills the comparer's history. The second replaces the figures of a row
 * that the allowances have judged, and says whether it could. That takes a check whose samples have
 * controls beside them. */
void learn_from_history(struct comparer *comparer);
bool estimate_by_history(const struct comparer *comparer, const struct bench_case *before,
                         const struct bench_case *after, struct comparison *row);

/* families.c. The first fills the comparer's families from its history. The second gives the least
 * slowdown of a case that has changed by so much, or NaN if its family does not show one. */
void judge_families(struct comparer *comparer);
double least_by_family(const struct comparer *comparer, const struct case_spec *spec,
                       double change);
bool family_may_be_slower_if_calm(const struct comparer *comparer, const struct case_spec *spec);

/* services.c. The second says whether a row of a service takes the place of this peak's. The
 * last gives NULL for a row of another kind. */
void compare_services(struct comparer *comparer);
bool service_replaces_peak(const struct comparer *comparer, const char *id);
const char *service_advice(const struct comparison *row);

/* allowances.c. These set a row's figures and its verdict. The first is for work that the host
 * does or paces, with a device of "after", and the second for a time of such a case. The last is
 * for work that a GPU does by itself. */
void judge_host_work(const struct comparer *comparer, struct estimate estimate, const char *device,
                     unsigned threads, struct comparison *row);
void judge_time(const struct comparer *comparer, const struct bench_case *before,
                const struct bench_case *after, struct comparison *row);
void judge_gpu_work(const struct comparer *comparer, struct estimate estimate,
                    struct comparison *row);

/* For a row that other programs disturbed on one side or both. It then shows no change that they
 * could have made. */
void allow_for_crowding(const struct comparer *comparer, bool before, bool after,
                        struct comparison *row);

/* case_metrics.c */
struct comparison *add_metric_row(struct comparer *comparer, enum comparison_kind kind,
                                  const struct bench_case *before, const struct bench_case *after);
bool should_give_one_model(const struct bench_case *a, const struct bench_case *b);

typedef void metric_judge(const struct comparer *comparer, const struct bench_case *before,
                          const struct bench_case *after, struct comparison *row);

/* Adds a row for each further time that both cases have, such as that of a prediction. */
void compare_other_times(struct comparer *comparer, const struct bench_case *before,
                         const struct bench_case *after, metric_judge *judge);

/* verdicts.c */
struct comparison *add_row(struct comparer *comparer, enum comparison_kind kind, const char *id,
                           const char *group, const char *label);

/* Whether both sides have figures to compare. If not, the row gets its verdict. `after` is NULL if
 * that side lacks it. */
bool judge_outcomes(const struct status *before, const struct status *after, bool device_is_gone,
                    struct comparison *row);

/* For what the baseline does not have. A failure there is a new fault all the same. */
void judge_newcomer(const struct status *after, struct comparison *row);

/* Whether both cases gave the same model. If not, the row gets its verdict. */
bool judge_models(const struct bench_case *before, const struct bench_case *after,
                  struct comparison *row);

/* predictions.c */
bool is_outside_library(const struct bench_case *item);
bool loss_is_far(const struct bench_case *before, const struct bench_case *after);

/* Whether the library has another version, and its loss is no worse. */
bool is_harmless_upgrade(const struct bench_case *before, const struct bench_case *after);

/* Follows `judge_models`, and does the same for a library's predictions. A change that is no fault
 * becomes a warning, or a line of the answer. */
bool judge_predictions(struct comparer *comparer, const struct bench_case *before,
                       const struct bench_case *after, struct comparison *row);

/* pairs.c, cases.c, checks.c and changes.c */
void compare_pairs(struct comparer *comparer);
void compare_cases(struct comparer *comparer);
void compare_leaks(struct comparer *comparer);
void compare_checks(struct comparer *comparer);
void compare_limits(struct comparer *comparer);
void list_changes(struct comparer *comparer);

/* memory.c. The first adds rows only for a command. */
void compare_memory(struct comparer *comparer, const struct bench_case *before,
                    const struct bench_case *after);
const char *describe_more_memory(const struct comparison *row);

/* where.c */
const char *where_case_slowed(const struct bench_case *before, const struct bench_case *after);

/* A sentence with a space before it, or "". */
const char *where_command_slowed(const struct watch *before, const struct watch *after);

struct slowed_case {
    const struct bench_case *before, *after;
};

/* Whether the extra time goes with the rounds, the rows or neither, over one backend's cases. */
const char *where_backend_slowed(const struct slowed_case *cases, size_t count);

/* These add the findings: what got worse (faults.c), and how far the rest can be trusted
 * (doubts.c). */
void report_faults(struct comparer *comparer);
void report_doubts(struct comparer *comparer);
