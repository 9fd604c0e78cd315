/* A tally sums the recorder's live blocks by their site: the call stack and the Python line that
 * made them. The difference between two tallies is what each site has gained. */
#pragma once

#include "base/list.h"
#include "probes/ledger/ledger.h"
#include "reports/result/leak.h"

struct site {
    struct ledger_block block; /* any one of them; its address and size say nothing */
    double bytes, blocks;
    /* Of the user's function. The variable frees the memory when it is emptied. */
    enum holding holding;
    const char *variable, *package;
    double cycles_to_fill; /* NaN unless the variable has a limit */
};

typedef LIST(struct site) tally;

/* Replaces what the tally had. The caller frees its items. */
bool tally_take(tally *sites, const struct ledger_recorder *recorder, struct error *error);

/* What the tally has of another tally's site; no bytes if it has nothing. */
struct site tally_find(const tally *sites, const struct site *other);

/* The bytes as the gauges see them, with what the allocator adds to each heap block. */
double site_gross_bytes(const struct site *site);
