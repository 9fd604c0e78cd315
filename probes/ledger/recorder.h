/* What the files of the ledger share for recording stacks. The program does not see these names. */
#pragma once

#include "probes/ledger/ledger.h"

#pragma GCC visibility push(hidden)

/* recorder.c. These do nothing until the recorder starts. They take NULL and MAP_FAILED. */
void record_block(void *block, size_t bytes);
void forget_block(void *block);
void record_mapping(void *start, size_t bytes);
void forget_mapping(void *start, size_t bytes);

/* live_blocks.c */
void live_blocks_add(const struct ledger_block *block);
void live_blocks_remove(uintptr_t address);
size_t live_blocks_copy(struct ledger_block *blocks, size_t room);

/* live_mappings.c. A range may cover several mappings, or a part of one. */
bool live_mappings_open(void);
void live_mappings_add(const struct ledger_block *mapping);
void live_mappings_remove(uintptr_t start, uintptr_t end);
size_t live_mappings_copy(struct ledger_block *mappings, size_t room);

/* unwind.c. The stack is that of the caller, up to the address `top` if that is not 0. */
bool unwind_open(void);
const struct ledger_stack *unwind_stack(uintptr_t top);

/* blocks.c: zeroed pages for the ledger itself, which are not recorded. NULL on failure. */
void *own_pages_map(size_t bytes);
void own_pages_unmap(void *pages, size_t bytes);

#pragma GCC visibility pop

/* Fibonacci hashing: the high bits of the product depend on all bits of the value. */
static inline uint64_t spread_bits(uint64_t value)
{
    return value * 0x9E3779B97F4A7C15U;
}
