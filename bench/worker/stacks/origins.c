#include "bench/worker/stacks/origins.h"

#include "base/text.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/stacks/frames.h"
#include "bench/worker/stacks/python_lines.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ORIGINS = 8, MOST_STACKS = 10, MOST_DESCRIBED_SITES = 200 };

double origin_share_of(const struct site *site, const struct recording_job *plan)
{
    double measured = site->block.is_mapping ? plan->mapped_growth : plan->heap_growth;
    return measured > 0 ? site_gross_bytes(site) / measured : 0;
}

static struct origin origin_of(struct frame_reader *reader, const struct site *site,
                               struct error *error)
{
    struct origin origin = {.resource = site->block.is_mapping ? RESOURCE_MAPPED : RESOURCE_HEAP,
                            .bytes_per_cycle = site->bytes,
                            .blocks_per_cycle = site->blocks,
                            .share = origin_share_of(site, &reader->job->recording)};
    frames_find_origin(reader, site->block.stack, &origin, error);
    python_lines_find_origin(&site->block, &origin, error);
    origin.holding = site->holding;
    origin.cycles_to_fill = site->holding ? site->cycles_to_fill : (double)NAN;
    if (site->holding == HELD_BY_LIBRARY)
        origin.library_variable = site->variable;
    else if (site->holding != HELD_BY_GARBAGE)
        origin.variable = site->variable;
    if (site->holding == HELD_BY_USER || site->holding == HELD_BY_GARBAGE)
        origin.owner = CULPRIT_USER;
    /* NumPy makes the arrays that other libraries keep, and is not at fault for that. What a
     * package keeps but did not make was handed to it by the user's code. */
    if (site->holding != HELD_BY_USER && !text_is_empty(site->package)) {
        python_lines_find_package(site->block.place, site->package, &origin, error);
        origin.owner = origin.function ? CULPRIT_LIBRARY : CULPRIT_USER;
    }
    if (origin.owner == CULPRIT_NONE)
        origin.owner = CULPRIT_UNKNOWN;
    return origin;
}

static bool is_same_origin(const struct origin *a, const struct origin *b)
{
    return a->resource == b->resource && a->owner == b->owner && a->holding == b->holding &&
           text_equal(a->library, b->library) && text_equal(a->offset, b->offset) &&
           text_equal(a->function, b->function) && text_equal(a->python_line, b->python_line) &&
           text_equal(a->variable, b->variable) &&
           text_equal(a->library_variable, b->library_variable);
}

static void add_origin(struct recording *recording, struct origin origin, struct error *error)
{
    LIST_EACH (known, &recording->origins)
        if (is_same_origin(known, &origin)) {
            known->bytes_per_cycle += origin.bytes_per_cycle;
            known->blocks_per_cycle += origin.blocks_per_cycle;
            known->share += origin.share;
            return;
        }
    struct origin *added = LIST_ADD(&recording->origins, error);
    if (added)
        *added = origin;
}

/* The same calls may have been recorded on several threads. */
static void add_stack(stack_list *stacks, struct stack stack, struct error *error)
{
    LIST_EACH (known, stacks)
        if (known->resource == stack.resource && text_equal(known->frames, stack.frames)) {
            known->bytes_per_cycle += stack.bytes_per_cycle;
            known->blocks_per_cycle += stack.blocks_per_cycle;
            return;
        }
    struct stack *added = stack.frames ? LIST_ADD(stacks, error) : NULL;
    if (added)
        *added = stack;
}

static int larger_first(double a, double b)
{
    return (a < b) - (a > b);
}

static int by_site_size(const void *a, const void *b)
{
    return larger_first(((const struct site *)a)->bytes, ((const struct site *)b)->bytes);
}

static int by_origin_size(const void *a, const void *b)
{
    return larger_first(((const struct origin *)a)->bytes_per_cycle,
                        ((const struct origin *)b)->bytes_per_cycle);
}

static int by_stack_size(const void *a, const void *b)
{
    return larger_first(((const struct stack *)a)->bytes_per_cycle,
                        ((const struct stack *)b)->bytes_per_cycle);
}

/* The smaller ones keep only their owner and library, so that the shares still add up. */
static void keep_largest(struct reply *reply, struct error *error)
{
    struct recording *recording = &reply->recording;
    size_t count = recording->origins.count;
    if (count)
        qsort(recording->origins.items, count, sizeof(struct origin), by_origin_size);
    struct recording all = *recording;
    recording->origins.items = NULL;
    recording->origins.count = 0;
    LIST_EACH (origin, &all.origins) {
        if (origin >= all.origins.items + MOST_ORIGINS)
            origin->offset = origin->function = origin->callers = origin->python_line = NULL;
        add_origin(recording, *origin, error);
    }
    free(all.origins.items);
    if (reply->stacks.count)
        qsort(reply->stacks.items, reply->stacks.count, sizeof(struct stack), by_stack_size);
    reply->stacks.count = MIN_OF(reply->stacks.count, MOST_STACKS);
}

static void add_site(struct frame_reader *reader, const struct site *site, bool with_frames,
                     struct reply *reply, struct error *error)
{
    worker_announce_step("stacks");
    struct origin origin = origin_of(reader, site, error);
    add_origin(&reply->recording, origin, error);
    if (!with_frames)
        return;
    const char *frames = frames_describe(reader, site->block.stack, error);
    const char *python_frames = python_lines_describe(site->block.place, &reply->recording, error);
    add_stack(
        &reply->stacks,
        (struct stack){.resource = origin.resource,
                       .bytes_per_cycle = site->bytes,
                       .blocks_per_cycle = site->blocks,
                       .library = origin.library,
                       .frames = python_frames ? text_join(frames, "\n", python_frames) : frames},
        error);
}

bool origins_describe(const tally *growth, const struct job *job, struct reply *reply,
                      struct error *error)
{
    struct frame_reader reader;
    if (frame_reader_open(&reader, job, error) && growth->count) {
        qsort(growth->items, growth->count, sizeof(struct site), by_site_size);
        for (size_t i = 0; i < growth->count; i++)
            add_site(&reader, &growth->items[i], i < MOST_DESCRIBED_SITES, reply, error);
        keep_largest(reply, error);
    }
    frame_reader_close(&reader);
    return error->kind == ERROR_NONE;
}
