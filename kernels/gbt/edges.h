/* A column's edges are the values that separate its bins. They are quantiles of a fixed sample of
 * the rows, so each bin holds about as many rows as the next, and every run finds the same
 * edges. Bins that are then left over go to values that the sample missed. */
#pragma once

#include "kernels/gbt/keys.h"
#include "kernels/gbt/table.h"
#include "kernels/parallel/pool.h"

/* A value lies in the first bin b >= 1 with value <= upper[b]. From `bins` on, that is infinity. */
struct gbt_edges {
    float upper[GBT_BIN_SLOTS];
    unsigned bins;

    /* No prediction depends on the rest. */
    float common_value, common_share; /* the sample's commonest value, which may be NaN */
    bool has_rare_values;             /* some bin is for a value that the sample missed */
};

unsigned gbt_bin_of(const struct gbt_edges *edges, float value);

struct gbt_edge_request {
    const struct table *table;
    unsigned max_bins;
    const struct gbt_key_loops *loops;

    /* Work that threads cannot share, which one of them does beside the search. */
    void (*meanwhile)(void *context);
    void *context;
};

/* Fills one `edges` for each column. */
bool gbt_find_edges(const struct gbt_edge_request *request, struct gbt_edges *edges,
                    struct pool *pool, struct error *error);

/* The same for a table whose samples were cut elsewhere, into one `cuts` for each column. */
bool gbt_edges_from_cuts(const struct table *table, unsigned max_bins, const struct gbt_cuts *cuts,
                         struct gbt_edges *edges, struct pool *pool, struct error *error);
