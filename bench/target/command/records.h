/* Each Python process of a watched command keeps a record in a scratch folder: its calls of the
 * libraries, and its packages. bench/python/sitecustomize.py starts that, and treeprobe_record.py
 * describes the files. This reads the records of one run, while it goes on and afterwards. */
#pragma once

#include "bench/target/command/python_facts.h"
#include "bench/target/site.h"

/* Of some processes together. */
struct record_totals {
    call_site_list sites;
    double busy_s, longest_busy_s; /* inside calls: the sum, and the most of one process */
    double imports;
};

struct records {
    const char *folder; /* NULL if there can be none */
    const struct environment *environment;
    struct record_totals ended;
    struct python_facts python;
    double imports, busy_s;            /* of all processes, up to the last moment */
    double sampled_at, sampled_busy_s; /* the second sums the moments in which any was in a call */
};

/* Changes the environment so that Python keeps records. If that cannot be, the result's watch says
 * why. */
void records_prepare(struct site *site, struct environment *environment, struct error *error);

/* Just before a run. `records_close` follows. */
struct records records_open(const struct site *site, const struct environment *environment,
                            struct error *error);
void records_close(struct records *records);

/* Fills in what the moment says of Python. */
void records_sample(struct records *records, struct moment *moment, struct error *error);

/* Puts all that is known so far into the result, after so many seconds of the run. */
void records_report(struct records *records, double seconds, struct result *result,
                    struct error *error);
