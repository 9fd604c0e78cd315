/* A profile says how a training's time divides between its phases. It is kept only on request,
 * because keeping it takes time. */
#pragma once

enum gbt_phase {
    GBT_PHASE_BINNING,
    GBT_PHASE_UPLOAD,
    GBT_PHASE_HISTOGRAMS,
    GBT_PHASE_SEARCH,
    GBT_PHASE_PARTITION,
    GBT_PHASE_GRADIENTS,
    GBT_PHASE_READ_BACK,
    GBT_PHASE_COUNT,
};

struct gbt_profile {
    double seconds[GBT_PHASE_COUNT];
    double cells; /* added into histograms */
};
