#include "reports/analysis/origins.h"

#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/findings.h"

/* A second origin is worth its words from this share on. */
static const double LEAST_NAMED_SHARE = 0.03;

/* A count of descriptors or of OpenCL objects has no stacks of its own. */
static enum resource_id recorded_resource(const struct loop *loop)
{
    if (!loop || loop->resource == RESOURCE_HEAP)
        return RESOURCE_HEAP;
    return resource_types[loop->resource].is_host_pages ? RESOURCE_MAPPED : RESOURCE_NONE;
}

double origins_share_of(const struct leak *leak, enum culprit owner)
{
    const struct recording *recording = leak_recording(leak, leak->loop);
    enum resource_id resource = recorded_resource(leak_loop(leak, leak->loop));
    double share = 0;
    if (recording)
        LIST_EACH (origin, &recording->origins)
            share += origin->resource == resource && origin->owner == owner ? origin->share : 0;
    return share;
}

const struct origin *origins_largest(const struct leak *leak, enum culprit owner)
{
    const struct recording *recording = leak_recording(leak, leak->loop);
    enum resource_id resource = recorded_resource(leak_loop(leak, leak->loop));
    if (recording)
        LIST_EACH (origin, &recording->origins)
            if (origin->resource == resource && (!owner || origin->owner == owner))
                return origin;
    return NULL;
}

const char *origin_describe(const struct origin *origin)
{
    const char *library = text_or(origin->library, "code that is in no known library");
    if (origin->offset)
        return text_format("%s, at offset %s (build id %s)", library, origin->offset,
                           text_or(origin->build_id, "none"));
    return origin->function ? text_format("%s, in %s", library, origin->function) : library;
}

static const char *describe_callers(const struct origin *origin)
{
    const char *list = NULL;
    for (const char *rest = origin->callers; rest;) {
        const char *caller = text_split(&rest, '\n');
        list = text_join(list, rest ? ", " : " and ", caller);
    }
    return list ? text_format(", under %s", list) : "";
}

const char *origins_describe_kept(const struct recording *recording)
{
    (void)recording;
    return NULL;
}

static const char *describe_amount(const struct origin *origin)
{
    return text_format("%s a cycle is %s by", show_bytes(origin->bytes_per_cycle),
                       origin->resource == RESOURCE_MAPPED ? "mapped" : "allocated");
}

const char *origins_say_where(const struct leak *leak, enum loop_id loop)
{
    const struct recording *recording = leak_recording(leak, loop);
    if (!recording)
        return NULL;
    if (recording->status.outcome != OUTCOME_OK)
        return text_format("No stacks were recorded: %s.", first_line(recording->status.reason));
    const struct origin *first = recording->origins.items;
    if (!first)
        return text_format("No call to malloc or mmap piled up in %s. The memory may come from a "
                           "private allocator, or from the kernel.",
                           show_plural((double)recording->cycles, "cycle"));
    const char *text = text_format("%s %s%s.", describe_amount(first), origin_describe(first),
                                   describe_callers(first));
    if (recording->origins.count > 1 && first[1].share >= LEAST_NAMED_SHARE)
        text = text_format("%s Another %s %s.", text, describe_amount(first + 1),
                           origin_describe(first + 1));
    return text;
}
