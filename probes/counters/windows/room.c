#include "probes/counters/room.h"

#include "probes/counters/process.h"

#include <math.h>

/* What grows there is committed, so that limit comes first. */
struct memory_room room_for_address_space(void)
{
    return memory_mapping_room("");
}

struct memory_room room_for_mappings(void)
{
    return (struct memory_room){.bytes = NAN};
}

struct memory_room room_for_descriptors(void)
{
    return (struct memory_room){.bytes = 0x1p24 - process_descriptors(),
                                .limit = "the limit on handles"};
}

/* Only memory limits them. */
struct memory_room room_for_threads(const char *root)
{
    (void)root;
    return (struct memory_room){.bytes = NAN};
}
