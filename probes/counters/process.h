/* What this process holds now. Each gives NaN where it cannot be read, and none allocates. */
#pragma once

#include <stdbool.h>

double process_heap_bytes(void);
double process_heap_free_bytes(void); /* that the allocator holds, ready for use */
double process_heap_blocks(void);     /* as of the latest `process_heap_bytes` */
double process_resident_bytes(void);
double process_peak_resident_bytes(void);
double process_address_space_bytes(void);

/* Starts the peak again from the present size. Returns whether the kernel allows that. */
bool process_reset_peak(void);

/* Anonymous and shared memory after the allocator has handed back all that it can. */
double process_trimmed_bytes(void);

/* Has the allocator hand back all that it can, and gives how much resident memory that was. */
double process_trim(void);

/* Address space outside the heap, touched or not. Neighbouring mappings merge, so counting them
 * would miss it. */
double process_mapped_bytes(void);

double process_mappings(void);
double process_descriptors(void);
double process_threads(void);

/* A quick look, before one at all the processes of the machine. */
bool process_may_have_children(void);

bool process_is_under_valgrind(void);

/* Every block that Memcheck finds, reachable ones too: a trainer that hoards still leaks. */
double process_valgrind_bytes(void);

/* Has Memcheck log the stacks whose blocks have changed since `process_valgrind_bytes`. */
void process_print_changed_stacks(void);
