/* How much more of a resource this process may take, and which limit says so. The `bytes` of
 * mappings, descriptors and threads are counts. */
#pragma once

#include "probes/host/memory.h"

struct memory_room room_for_address_space(void);
struct memory_room room_for_mappings(void);
struct memory_room room_for_descriptors(void);
struct memory_room room_for_threads(const char *root);
