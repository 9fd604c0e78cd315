#include "bench/worker/leak/samples_message.h"

#include "base/os/descriptor.h"
#include "bench/protocol/job.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_PIECE = 256 };

struct line {
    char bytes[4096];
    size_t length;
};

/* If this fails the supervisor has gone, and this process is about to be killed. */
static void flush(struct line *line)
{
    descriptor_write(MESSAGE_DESCRIPTOR, line->bytes, line->length);
    line->length = 0;
}

PRINTF_LIKE(2) static void add(struct line *line, const char *format, ...)
{
    if (line->length + LONGEST_PIECE > sizeof line->bytes)
        flush(line);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line->bytes + line->length, LONGEST_PIECE, format, arguments);
    va_end(arguments);
    line->length += MIN_OF((size_t)length, LONGEST_PIECE - 1);
}

/* Without a decimal point, since the user's code may have set a locale that has a comma. */
static void add_number(struct line *line, const char *key, double number)
{
    if (isfinite(number))
        add(line, "\"%s\":%.0fe-9,", key, number * 1e9);
}

static void add_text(struct line *line, const char *key, const char *text)
{
    if (text)
        add(line, "\"%s\":\"%s\",", key, text);
}

static void add_resource(struct line *line, const struct resource *resource)
{
    add_text(line, "name", resource_name(resource->id));
    add_text(line, "unit", resource->unit);
    add_text(line, "limit", resource->limit);
    add_number(line, "room", resource->room);
    add_number(line, "first_cycle", resource->first_cycle);
    add_number(line, "cycles_per_sample", resource->cycles_per_sample);
    add(line, "\"samples\":[");
    for (size_t i = 0; i < resource->samples.count; i++)
        add(line, "%s%lld", i ? "," : "", (long long)resource->samples.items[i]);
    add(line, "]");
}

void send_samples(const struct loop *loop)
{
    struct line line = {0};
    add(&line, "{\"kind\":\"samples\",\"loop\":{\"cycles\":%zu,", loop->cycles);
    add_number(&line, "startup_s", loop->startup_s);
    add_number(&line, "cycle_s", loop->cycle_s);
    add_number(&line, "heap_free_bytes", loop->heap_free_bytes);
    add_number(&line, "trim_freed_bytes", loop->trim_freed_bytes);
    add(&line, "\"resources\":[");
    const char *separator = "";
    LIST_EACH (resource, &loop->resources)
        if (!resource->unknown) {
            add(&line, "%s{", separator);
            add_resource(&line, resource);
            add(&line, "}");
            separator = ",";
        }
    add(&line, "]}}\n");
    flush(&line);
}
