#include "probes/counters/drm.h"

#include "base/text.h"
#include "probes/host/sysfile.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CLIENTS = 64 };

struct tally {
    const char *folder;
    double clients[MAX_CLIENTS], bytes;
    size_t count;
};

/* Of lines such as "drm-total-vram: 12 MiB". Those on cycles look alike. */
static double sum_regions(const char *text, const char *prefix)
{
    double bytes = NAN;
    for (const char *line = text; (line = strstr(line, prefix)); line++) {
        char *unit = NULL;
        const char *colon = line + 1 + strcspn(line + 1, ":\n");
        double size = strtod(colon + (*colon == ':'), &unit);
        size *= text_starts_with(unit, " KiB") ? 0x1p10 : 1;
        size *= text_starts_with(unit, " MiB") ? 0x1p20 : 1;
        if (!text_starts_with(line + strlen(prefix), "cycles"))
            bytes = fmax(bytes, 0) + size;
    }
    return bytes;
}

/* A duplicated descriptor shows the same client again. */
static void add_descriptor(void *context, const char *name)
{
    struct tally *tally = context;
    char text[4096];
    sysfile_read(text, sizeof text, "%s/%s", tally->folder, name);
    double client = sysfile_find_number(text, "drm-client-id");
    double bytes = sum_regions(text, "\ndrm-total-");
    if (isnan(bytes))
        bytes = sum_regions(text, "\ndrm-memory-");
    for (size_t i = 0; i < tally->count; i++)
        if (tally->clients[i] == client)
            return;
    if (!isnan(bytes) && tally->count < MAX_CLIENTS) {
        tally->clients[tally->count++] = client;
        tally->bytes += bytes;
    }
}

double drm_own_bytes(const char *root)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/self/fdinfo", root);
    struct tally tally = {.folder = folder};
    sysfile_list(folder, add_descriptor, &tally);
    return tally.count ? tally.bytes : (double)NAN;
}
