/* Finds the call stack of an allocation.
 *
 * The compiler's unwinder takes microseconds, and a loop makes the same calls again and again. So
 * each stack is unwound only once, and is remembered with the slots in which its return addresses
 * lay. If a later call has the same stack pointer, and the same addresses in those slots, it has
 * the same stack. Where a slot differs, its content is the key to the next stack to try. */
#include "probes/ledger/recorder.h"

#include <unwind.h>

enum { MOST_FRAMES = 48, INDEX_BITS = 20, INDEX_ROOM = 1 << INDEX_BITS, STORE_BYTES = 256 << 20 };

/* Entries are only ever added, so threads need no lock. */
static struct entry {
    _Atomic uint64_t key;
    const struct ledger_stack *_Atomic stack;
} * entries;
static atomic_size_t entry_count;

static uintptr_t *store;
static atomic_size_t stored_bytes;

bool unwind_open(void)
{
    entries = own_pages_map(INDEX_ROOM * sizeof *entries);
    store = own_pages_map(STORE_BYTES);
    return entries && store;
}

/* Never 0, which marks an empty entry. */
static uint64_t key_of(uintptr_t place, uintptr_t content)
{
    uint64_t mixed = spread_bits(place);
    return spread_bits((mixed ^ mixed >> 32) + content) | 1;
}

/* The entry that has the key, or else the empty one where it belongs. */
static struct entry *find_entry(uint64_t key)
{
    for (size_t at = key >> (64 - INDEX_BITS);; at = (at + 1) % INDEX_ROOM) {
        uint64_t found = entries[at].key;
        if (found == key || found == 0)
            return &entries[at];
    }
}

static const struct ledger_stack *look_up(uint64_t key)
{
    struct entry *entry = find_entry(key);
    return entry->key == key ? entry->stack : NULL;
}

struct walk {
    uintptr_t base; /* frames up to here are those of this file */
    uintptr_t top;
    uintptr_t callee_start; /* the lowest address of the frame that was called */
    size_t depth;
    struct ledger_frame frames[MOST_FRAMES];
};

/* On x86-64 it is the first word that is tried. Other processors save it lower in the frame. */
static const uintptr_t *find_slot(uintptr_t return_address, uintptr_t start, uintptr_t end)
{
    enum { LARGEST_FRAME = 1 << 16 };
    for (uintptr_t at = end - sizeof at; at >= start && end - at < LARGEST_FRAME; at -= sizeof at) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives a number */
        const uintptr_t *slot = (const uintptr_t *)at;
        if (*slot == return_address)
            return slot;
    }
    return NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    int is_after_signal = 0; /* the handler may have had a stack of its own */
    uintptr_t address = _Unwind_GetIPInfo(context, &is_after_signal);
    uintptr_t callee_end = _Unwind_GetCFA(context);
    bool is_too_far = walk->top && callee_end > walk->top;
    if (!address || is_after_signal || is_too_far || walk->depth == MOST_FRAMES)
        return _URC_END_OF_STACK;
    if (callee_end > walk->base)
        walk->frames[walk->depth++] = (struct ledger_frame){
            .return_address = address, .slot = find_slot(address, walk->callee_start, callee_end)};
    walk->callee_start = callee_end;
    return _URC_NO_REASON;
}

static __attribute__((noinline)) const struct ledger_stack *learn(uintptr_t base, uintptr_t top,
                                                                  uint64_t key)
{
    if (entry_count >= INDEX_ROOM / 2 || stored_bytes >= STORE_BYTES)
        return NULL;
    struct walk walk = {.base = base, .top = top, .callee_start = base};
    _Unwind_Backtrace(add_frame, &walk);
    size_t bytes = sizeof(struct ledger_stack) + walk.depth * sizeof *walk.frames;
    size_t offset = atomic_fetch_add(&stored_bytes, bytes);
    if (offset + bytes > STORE_BYTES)
        return NULL;
    struct ledger_stack *stack = (struct ledger_stack *)(store + offset / sizeof *store);
    stack->depth = walk.depth;
    for (size_t i = 0; i < walk.depth; i++) {
        stack->frames[i] = walk.frames[i];
        stack->hash = key_of(stack->hash, walk.frames[i].return_address);
    }

    /* If another thread takes the entry first, this stack is learned again the next time. */
    struct entry *entry = find_entry(key);
    if (atomic_compare_exchange_strong(&entry->key, &(uint64_t){0}, key)) {
        entry->stack = stack;
        entry_count++;
    }
    return stack;
}

static bool is_in_place(const struct ledger_frame *frame)
{
    return !frame->slot || *frame->slot == frame->return_address;
}

__attribute__((noinline)) const struct ledger_stack *unwind_stack(uintptr_t top)
{
    uintptr_t base = (uintptr_t)__builtin_frame_address(0);
    uint64_t key = key_of(base, 0);
    size_t same = 0;
    for (const struct ledger_stack *known = look_up(key); known; known = look_up(key)) {
        while (same < known->depth && is_in_place(&known->frames[same]))
            same++;
        if (same >= known->depth)
            return known;
        key = key_of((uintptr_t)&known->frames[same], *known->frames[same].slot);
    }
    /* A tail call would let `learn` take this frame's place, and move the frames' boundary. */
    const struct ledger_stack *volatile learned = learn(base, top, key);
    return learned;
}
