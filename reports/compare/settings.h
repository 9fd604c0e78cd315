/* A setting is one recorded property of a machine or its software, as a key and a text. A flat list
 * of them tells what differs between results. */
#pragma once

#include "reports/result/result.h"

enum setting_kind { SETTING_MAIN, SETTING_ENGINE, SETTING_DEVICE_PROPERTY };

struct setting {
    enum setting_kind kind;
    const char *key, *value;
};

typedef LIST(struct setting) setting_list;

/* Gives the id under which a device is listed. */
typedef const char *device_namer(const void *context, const char *id);

/* The likeliest causes of a change come first. What varies by itself, such as free memory, is left
 * out. `namer` may be NULL. For `free`. */
setting_list settings_of(const struct result *result, bool with_every_property, device_namer *namer,
                         const void *context, struct error *error);

/* NULL if it is not there. */
const char *settings_find(const setting_list *settings, const char *key);
