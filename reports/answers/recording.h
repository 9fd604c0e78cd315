/* A recording is a folder with what one run of the user's work returned, trained on and predicted.
 * bench/python/treeprobe_recording.py describes the files that Python writes there. Nothing in them
 * is trusted, and values stay on disk until they are needed. Texts belong to the text scope. */
#pragma once

#include "base/text.h"
#include "reports/result/record.h"

/* The files that the supervisor adds. Without the first, the run has not ended. */
#define RECORDING_RUN_FILE "run.json"
#define RECORDING_PRINTED_FILE "printed.txt"

enum { MOST_PRINTED_BYTES = 1 << 20, BLOCK_SUMS = 1024 };

/* What the first of those holds. */
struct recorded_run {
    bool has_worked;
    bool is_traced;          /* the wrappers were on */
    const char *file;        /* that --answer names */
    const char *file_digest; /* NULL if the run did not write it */
    size_t file_bytes;
};

extern const struct record recorded_run_record;

enum role {
    EVENT_OTHER,
    EVENT_RETURNED,
    EVENT_FILE,
    EVENT_FIT_INPUT,
    EVENT_FIT_LABEL,
    EVENT_SETTINGS,
    EVENT_MODEL,
    EVENT_PREDICT_INPUT,
    EVENT_PREDICTION,
    EVENT_WARNING,
    EVENT_LOAD,
    EVENT_FILE_BYTES, /* it is made from the run's own record */
};

enum part_kind { PART_OPAQUE, PART_NUMBERS, PART_TEXTS, PART_BYTES };

struct part {
    const struct event *event;
    const char *key; /* with `repeat`, it finds the same part in another recording */
    size_t repeat, order;

    enum part_kind kind;
    const char *path, *type, *shape, *digest, *text;
    size_t count, stored, columns, nans;
    size_t offset, block_sums; /* the second is SIZE_MAX without any */
    double low, high;
    bool is_probability;
};

struct event {
    enum role role;
    const char *line, *library, *function, *text;
    size_t call;
    double at;
    const char *values_path; /* it also tells the processes apart */
    bool is_pooled;          /* several processes made such calls, so their order means nothing */
    bool is_cut_short;       /* the pool made more such calls than were recorded */
    double size;             /* a figure of its values, by which those are put in order */
    size_t line_number;      /* among the lines that call this function, in order of time */
    LIST(struct part) parts;

    const char *made_by, *version; /* of a load */
    bool is_pickle;
    bool has_seed, is_random; /* of settings */
    double threads;
};

struct recording_of_run {
    const char *folder;
    struct recorded_run run;
    LIST(struct event) events;
    LIST(struct part) parts; /* copies of all, in the order of their keys */
    bool is_damaged, is_cut;
    double spent_s; /* on recording, by the process that spent most */
};

typedef LIST(struct recording_of_run) recording_list;

/* `recording_free` follows. What cannot be read makes it damaged, and is no error. With
 * `lines_may_move`, calls are known by their order, and not by their lines' numbers. */
void recording_read(const char *folder, bool lines_may_move, struct recording_of_run *recording,
                    struct error *error);
void recording_free(struct recording_of_run *recording);

/* The same for each run that has ended in a side's folder, which may be NULL. */
recording_list recordings_read(const char *folder, bool lines_may_move, struct error *error);
void recordings_free(recording_list *recordings);

/* recording_index.c. The first completes a recording whose events have been read. */
void recording_index(struct recording_of_run *recording, bool lines_may_move, struct error *error);
const struct part *recording_find(const struct recording_of_run *recording,
                                  const struct part *like);

/* For `free`; NULL if they cannot be read. */
double *part_read_values(const struct part *part);
double *part_read_block_sums(const struct part *part);
