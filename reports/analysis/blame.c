/* A culprit is named only where a control separates it from the others. */
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/leaks.h"

#include <string.h>

struct inquest {
    const struct leak *leak;
    const struct loop *loop;
    const struct resource *resource;
};

enum sighting { UNCLEAR, ABSENT, PRESENT };

/* Whether another loop shows half or more of the leak. */
static enum sighting sighting_in(struct inquest inquest, const char *name)
{
    const struct resource *other =
        loop_resource(leak_loop(inquest.leak, name), inquest.resource->name);
    if (text_equal(name, "cpu") && text_equal(inquest.resource->name, "device"))
        return ABSENT;
    double half = inquest.resource->growth.per_cycle / 2;
    if (!other || !(other->growth.detection_floor < 2 * half))
        return UNCLEAR;
    if (other->growth.per_cycle >= half && other->growth.per_cycle_low > 0)
        return PRESENT;
    return other->growth.per_cycle_high < half ? ABSENT : UNCLEAR;
}

static const char *by_ledger(struct inquest inquest, const char **culprit)
{
    const char *kept = NULL;
    LIST_EACH (resource, &inquest.loop->resources)
        if (text_starts_with(resource->name, OPENCL_RESOURCE) &&
            resource->growth.verdict == GROWTH_LEAK)
            kept = text_join(
                kept, " and ",
                show_plural(resource->growth.per_cycle, resource->name + strlen(OPENCL_RESOURCE)));
    *culprit = "library";
    return kept ? text_format("It takes %s a cycle from OpenCL, and never releases them.", kept)
                : NULL;
}

static const char *by_bare_call(struct inquest inquest, const char **culprit)
{
    *culprit = "driver";
    return inquest.loop->kind == LOOP_DRIVER
               ? "That loop holds only bare OpenCL calls, and releases all that it makes."
               : NULL;
}

static const char *by_private_allocator(struct inquest inquest, const char **culprit)
{
    const char *name = inquest.resource->name;
    bool in_pages = text_equal(name, "resident") || text_equal(name, "trimmed") ||
                    text_equal(name, "mapped") || text_equal(name, "mappings");
    *culprit = "unknown";
    return in_pages && inquest.loop->private_allocator
               ? "Suspects are the library, and its private allocator holding on to freed memory."
               : NULL;
}

static const char *by_cpu(struct inquest inquest, const char **culprit)
{
    *culprit = "library";
    if (case_is_on_cpu(&inquest.leak->spec))
        return "No driver takes part.";
    return sighting_in(inquest, "cpu") == PRESENT ? "It leaks on the CPU too, with no driver."
                                                  : NULL;
}

static double made_per_cycle(const struct loop *loop, const char *call)
{
    const struct resource *objects = loop_resource(
        loop, text_format(OPENCL_RESOURCE "%s", text_equal(call, "build") ? "program" : call));
    return objects ? objects->made_per_cycle : 0;
}

/* The engine must make a call that leaks by itself, and must not leak without the driver. */
static const char *by_controls(struct inquest inquest, const char **culprit)
{
    const char *calls = NULL;
    LIST_EACH (loop, &inquest.leak->loops) {
        const struct resource *same = loop_resource(loop, inquest.resource->name);
        if (loop->kind == LOOP_DRIVER && same && same->growth.verdict == GROWTH_LEAK &&
            made_per_cycle(inquest.loop, loop->name) > 0)
            calls = text_join(calls, " and ", loop->name);
    }
    *culprit = "driver";
    return calls && sighting_in(inquest, "cpu") == ABSENT
               ? text_format("The engine releases every OpenCL object, and is clean on the CPU. "
                             "It repeats a call that also leaks with no engine: %s.",
                             calls)
               : NULL;
}

static const char *by_nothing(struct inquest inquest, const char **culprit)
{
    *culprit = "unknown";
    return text_format(
        "%s %s Suspects are the engine's code for this device, and the driver.",
        loop_resource(inquest.loop, OPENCL_RESOURCE "buffer")
            ? "The engine releases every OpenCL object, and no bare call was seen to leak so."
            : "Its calls to the driver could not be counted.",
        sighting_in(inquest, "cpu") == ABSENT ? "It is clean on the CPU."
                                              : "The CPU gave no clear control.");
}

/* `train` includes `load`, and only the main loop adds `predict` to that. */
static const char *name_stage(struct inquest inquest)
{
    enum sighting load = sighting_in(inquest, "load");
    enum sighting train = sighting_in(inquest, "train");
    if (load == PRESENT)
        return " The leak is in loading the table.";
    if (load == ABSENT && train == PRESENT)
        return " The leak is in boosting.";
    if (sighting_in(inquest, "predict") == PRESENT || (load == ABSENT && train == ABSENT))
        return " The leak is in predicting.";
    return "";
}

static const char *name_conditions(struct inquest inquest)
{
    bool constant = inquest.leak->spec.constant_labels;
    const struct {
        const char *leaks, *does_not, *says;
    } rules[] = {
        {"fresh-threads", "training",
         " It follows the calling thread: on one thread it is not there."},
        {"training", "fresh-threads", " The memory comes back when the calling thread ends."},
        {constant ? "training" : "other-labels", constant ? "other-labels" : "training",
         " It needs constant labels."},
        {constant ? "other-labels" : "training", constant ? "training" : "other-labels",
         " With constant labels it is smaller or absent."},
        {"open", "training", " It is in opening and closing the engine, not in training."},
    };
    const char *said = "";
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_equal(inquest.loop->name, rules[i].leaks) &&
            sighting_in(inquest, rules[i].does_not) == ABSENT)
            said = text_format("%s%s", said, rules[i].says);
    return said;
}

void leak_blame(struct leak *leak)
{
    static const char *(*const rules[])(struct inquest, const char **) = {
        by_bare_call, by_ledger, by_private_allocator, by_cpu, by_controls, by_nothing};
    struct inquest inquest = {leak, leak_loop(leak, leak->loop), NULL};
    inquest.resource = loop_resource(inquest.loop, leak->resource);
    leak->culprit = leak->evidence = NULL;
    if (leak->verdict == GROWTH_RETAINED) {
        leak->culprit = "allocator";
        leak->evidence = "The heap in use is flat, so the pages hold only freed memory.";
    }
    if (leak->verdict != GROWTH_LEAK || !inquest.resource)
        return;
    for (size_t i = 0; !leak->evidence; i++)
        leak->evidence = rules[i](inquest, &leak->culprit);
    leak->evidence =
        text_format("%s%s%s", leak->evidence, name_stage(inquest), name_conditions(inquest));
}
