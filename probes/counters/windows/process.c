/* A library with a C runtime of its own still takes its blocks from the system's heaps, so they are
 * counted there. */
#include "probes/counters/process.h"

#include "probes/counters/windows/snapshot.h"

#include <math.h>
#include <psapi.h>

enum { MOST_HEAPS = 256 };

struct heaps {
    HANDLE items[MOST_HEAPS];
    DWORD count;
};

struct heap_totals {
    double used_bytes, free_bytes, blocks;
};

static struct heap_totals latest;

/* Locking or walking a heap made with HEAP_NO_SERIALIZE is undefined. No call gives that flag, but
 * such a heap refuses the low-fragmentation mode, which Windows turns on in others by itself. */
static bool can_be_locked(HANDLE heap)
{
    enum { LOW_FRAGMENTATION = 2 };
    ULONG mode = 0;
    HeapQueryInformation(heap, HeapCompatibilityInformation, &mode, sizeof mode, NULL);
    return heap == GetProcessHeap() || mode == LOW_FRAGMENTATION ||
           HeapSetInformation(heap, HeapCompatibilityInformation, &(ULONG){LOW_FRAGMENTATION},
                              sizeof mode);
}

/* The pages of a heap that is left out count as mapped. */
static struct heaps list_heaps(void)
{
    struct heaps heaps = {0};
    DWORD all = GetProcessHeaps(MOST_HEAPS, heaps.items);
    for (DWORD i = 0; all <= MOST_HEAPS && i < all; i++)
        if (can_be_locked(heaps.items[i]))
            heaps.items[heaps.count++] = heaps.items[i];
    return heaps;
}

/* The allocations of the system that the heaps lie in, as of the latest walk. */
static struct {
    const void *items[8192];
    size_t count;
    const char *start, *end; /* of the pages that were last asked about */
} heap_allocations;

static void note_allocation(const char *address)
{
    MEMORY_BASIC_INFORMATION pages;
    if ((address >= heap_allocations.start && address < heap_allocations.end) ||
        !VirtualQuery(address, &pages, sizeof pages))
        return;
    heap_allocations.start = pages.BaseAddress;
    heap_allocations.end = heap_allocations.start + pages.RegionSize;
    if (heap_allocations.count < COUNT_OF(heap_allocations.items))
        heap_allocations.items[heap_allocations.count++] = pages.AllocationBase;
}

static bool is_of_a_heap(const void *allocation)
{
    for (size_t i = 0; i < heap_allocations.count; i++)
        if (heap_allocations.items[i] == allocation)
            return true;
    return false;
}

static void add_entry(struct heap_totals *totals, const PROCESS_HEAP_ENTRY *entry)
{
    note_allocation(entry->lpData);
    if (entry->wFlags & PROCESS_HEAP_ENTRY_BUSY) {
        totals->used_bytes += (double)entry->cbData + entry->cbOverhead;
        totals->blocks++;
    } else if (!(entry->wFlags & (PROCESS_HEAP_REGION | PROCESS_HEAP_UNCOMMITTED_RANGE))) {
        totals->free_bytes += entry->cbData;
    }
}

/* Wine answers 0 for what it does not count, and no process has none of these. */
static double if_counted(double count)
{
    return count > 0 ? count : (double)NAN;
}

double process_heap_bytes(void)
{
    latest = (struct heap_totals){0};
    heap_allocations.count = 0;
    heap_allocations.end = NULL;
    struct heaps heaps = list_heaps();
    for (DWORD i = 0; i < heaps.count; i++) {
        if (!HeapLock(heaps.items[i]))
            continue;
        for (PROCESS_HEAP_ENTRY entry = {0}; HeapWalk(heaps.items[i], &entry);)
            add_entry(&latest, &entry);
        HeapUnlock(heaps.items[i]);
    }
    return if_counted(latest.used_bytes);
}

double process_heap_free_bytes(void)
{
    return isnan(process_heap_bytes()) ? (double)NAN : latest.free_bytes;
}

double process_heap_blocks(void)
{
    return if_counted(latest.blocks);
}

static PROCESS_MEMORY_COUNTERS memory_counters(void)
{
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters;
}

double process_resident_bytes(void)
{
    return if_counted((double)memory_counters().WorkingSetSize);
}

double process_peak_resident_bytes(void)
{
    return if_counted((double)memory_counters().PeakWorkingSetSize);
}

bool process_reset_peak(void)
{
    return false;
}

static void compact_heaps(void)
{
    struct heaps heaps = list_heaps();
    for (DWORD i = 0; i < heaps.count; i++)
        HeapCompact(heaps.items[i], 0);
}

double process_trimmed_bytes(void)
{
    compact_heaps();
    return process_resident_bytes();
}

double process_trim(void)
{
    double before = process_resident_bytes();
    return before - process_trimmed_bytes();
}

struct address_space {
    double bytes, committed_bytes_outside_heaps, allocations_outside_heaps;
};

static struct address_space read_address_space(void)
{
    struct address_space space = {0};
    MEMORY_BASIC_INFORMATION pages;
    for (const char *at = NULL; VirtualQuery(at, &pages, sizeof pages);
         at = (const char *)pages.BaseAddress + pages.RegionSize) {
        if (pages.State == MEM_FREE)
            continue;
        space.bytes += (double)pages.RegionSize;
        if (is_of_a_heap(pages.AllocationBase))
            continue;
        space.allocations_outside_heaps += pages.BaseAddress == pages.AllocationBase;
        if (pages.State == MEM_COMMIT)
            space.committed_bytes_outside_heaps += (double)pages.RegionSize;
    }
    return space;
}

double process_address_space_bytes(void)
{
    return if_counted(read_address_space().bytes);
}

double process_mapped_bytes(void)
{
    return if_counted(read_address_space().committed_bytes_outside_heaps);
}

double process_mappings(void)
{
    return if_counted(read_address_space().allocations_outside_heaps);
}

/* Handles of every kind: files, events, threads, keys and so on. Wine counts them only in its list.
 */
double process_descriptors(void)
{
    DWORD count = 0;
    GetProcessHandleCount(GetCurrentProcess(), &count);
    return count ? count : if_counted((double)snapshot_count_handles(GetCurrentProcessId()));
}

double process_threads(void)
{
    struct snapshot snapshot = snapshot_take();
    const SYSTEM_PROCESS_INFORMATION *own = snapshot_find(snapshot, GetCurrentProcessId());
    double count = own ? own->NumberOfThreads : 0;
    snapshot_free(&snapshot);
    return if_counted(count);
}

/* Windows has no quick way to tell. */
bool process_may_have_children(void)
{
    return true;
}

bool process_is_under_valgrind(void)
{
    return false;
}

double process_valgrind_bytes(void)
{
    return NAN;
}

void process_print_changed_stacks(void)
{
}
