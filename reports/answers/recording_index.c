/* Gives each part of a recording the key by which it is found in any other. */
#include "reports/answers/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

static int by_function(const struct event *a, const struct event *b)
{
    int order = ORDER_OF(a->role, b->role);
    return order ? order : strcmp(text_or(a->function, ""), text_or(b->function, ""));
}

static int by_line(const struct event *a, const struct event *b)
{
    int order = by_function(a, b);
    return order ? order : strcmp(text_or(a->line, ""), text_or(b->line, ""));
}

static int by_line_and_time(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    int order = by_line(a, b);
    return order ? order : ORDER_OF(a->at, b->at);
}

static const char *first_digest(const struct event *event)
{
    return event->parts.count ? text_or(event->parts.items->digest, "") : "";
}

static int by_size(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    int order = ORDER_OF(a->size, b->size);
    return order ? order : strcmp(first_digest(a), first_digest(b));
}

/* Which of a pool's workers gets which task is chance, so their calls are put in order of value. */
static void order_calls(struct event *calls, size_t count)
{
    bool is_pooled = false;
    for (size_t i = 0; i < count; i++)
        is_pooled |= calls[i].is_pooled || calls[i].values_path != calls[0].values_path;
    if (!is_pooled)
        return;
    qsort(calls, count, sizeof *calls, by_size);
    for (size_t i = 0; i < count; i++) {
        calls[i].is_pooled = true;
        calls[i].call = i;
    }
}

static size_t count_earlier_lines(const struct event *events, size_t count,
                                  const struct event *first)
{
    size_t lines = 0;
    for (size_t i = 0; i < count; i++)
        lines += events[i].call == 0 && events[i].at < first->at && !by_function(&events[i], first);
    return lines;
}

static void order_events(struct event *events, size_t count, bool lines_may_move)
{
    qsort(events, count, sizeof *events, by_line_and_time);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t line = lines_may_move ? count_earlier_lines(events, count, &events[first]) : 0;
        while (end < count && by_line(&events[first], &events[end]) == 0)
            events[end++].line_number = line;
        order_calls(events + first, end - first);
    }
}

static int by_key(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : ORDER_OF(a->repeat, b->repeat);
}

static void add_parts(struct recording_of_run *recording, struct event *event, bool lines_may_move,
                      struct error *error)
{
    const char *line = lines_may_move ? text_format("%zu", event->line_number) : event->line;
    const char *call = text_format("%d\n%s\n%s\n%zu", (int)event->role, text_or(line, ""),
                                   text_or(event->function, ""), event->call);
    LIST_EACH (part, &event->parts) {
        part->event = event;
        part->key = text_format("%s\n%s", call, part->path);
        part->order = part->repeat = recording->parts.count;
        struct part *added = LIST_ADD(&recording->parts, error);
        if (added)
            *added = *part;
    }
}

/* Chance has picked the calls that a pool recorded, unless it recorded all. */
static void drop_calls_cut_short(struct recording_of_run *recording)
{
    LIST_EACH (last, &recording->events)
        for (size_t i = 0; last->is_cut_short && i < recording->events.count; i++) {
            struct event *event = &recording->events.items[i];
            if (event == last || !text_equal(event->line, last->line) ||
                !text_equal(event->function, last->function))
                continue;
            event->parts.count = 0;
            event->size = INFINITY;
            event->is_cut_short = false;
        }
}

void recording_index(struct recording_of_run *recording, bool lines_may_move, struct error *error)
{
    drop_calls_cut_short(recording);
    if (recording->events.count)
        order_events(recording->events.items, recording->events.count, lines_may_move);
    LIST_EACH (event, &recording->events)
        add_parts(recording, event, lines_may_move, error);
    struct part *parts = recording->parts.items;
    if (!parts)
        return;
    qsort(parts, recording->parts.count, sizeof *parts, by_key);
    /* A table may have two columns of one name. */
    for (size_t i = 0; i < recording->parts.count; i++) {
        bool is_repeat = i > 0 && text_equal(parts[i].key, parts[i - 1].key);
        parts[i].repeat = is_repeat ? parts[i - 1].repeat + 1 : 0;
    }
}

const struct part *recording_find(const struct recording_of_run *recording, const struct part *like)
{
    if (recording->parts.count == 0)
        return NULL;
    return bsearch(like, recording->parts.items, recording->parts.count, sizeof *like, by_key);
}
