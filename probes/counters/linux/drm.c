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
    const char *wanted; /* a PCI address, or NULL */
    char first_address[32];
    bool has_several_gpus;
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

/* A GPU that is not on PCI, as in a phone's chip, gives no address. */
static bool is_of_wanted_gpu(struct tally *tally, const char *text)
{
    const char *found = text_or(sysfile_find(text, "drm-pdev"), "");
    char address[sizeof tally->first_address];
    snprintf(address, sizeof address, "%.*s", (int)strcspn(found, " \n"), found);
    if (tally->wanted)
        return text_equal_any_case(address, tally->wanted);
    if (tally->count == 0)
        memcpy(tally->first_address, address, sizeof address);
    tally->has_several_gpus |= !text_equal(address, tally->first_address);
    return true;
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
    if (isnan(bytes) || !is_of_wanted_gpu(tally, text))
        return;
    for (size_t i = 0; i < tally->count; i++)
        if (tally->clients[i] == client)
            return;
    if (tally->count < MAX_CLIENTS) {
        tally->clients[tally->count++] = client;
        tally->bytes += bytes;
    }
}

double drm_own_bytes(const char *root, const char *pci_address)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/self/fdinfo", root);
    struct tally tally = {.folder = folder, .wanted = pci_address};
    sysfile_list(folder, add_descriptor, &tally);
    return tally.count && !tally.has_several_gpus ? tally.bytes : (double)NAN;
}
