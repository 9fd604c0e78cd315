/* The selection says what each column is used for, and which one is the target. A column that
 * could be misread is refused. */
#pragma once

#include "base/buffer.h"
#include "bench/worker/table/columns.h"

enum use {
    USE_NUMBERS,
    USE_WORDS,
    SKIP_ASKED,
    SKIP_EMPTY,
    SKIP_DATES,
    SKIP_FREE_TEXT,
    SKIP_ROW_LABELS,
    SKIP_NESTED,
    SKIP_WEIGHTS,
    USES
};

struct selection {
    enum use *uses; /* one for each column; the caller frees it, even after a failure */
    size_t target;
    size_t features; /* how many columns are used, beside the target */
};

/* Adds a line to the remarks for each thing that is converted or left out. */
bool select_columns(const struct columns *columns, const struct table_options *options,
                    struct selection *selection, struct buffer *remarks, struct error *error);
