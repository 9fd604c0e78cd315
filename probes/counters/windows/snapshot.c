#include "probes/counters/windows/snapshot.h"

#include "base/os/pages.h"

/* The list may grow between two tries. */
struct snapshot snapshot_take(void)
{
    enum { TRIES = 4 };
    static ULONG room = 1 << 16;
    for (int i = 0; i < TRIES; i++) {
        ULONG needed = 0;
        void *list = pages_allocate(room, 1, &(struct error){0});
        if (list && NtQuerySystemInformation(SystemProcessInformation, list, room, &needed) == 0)
            return (struct snapshot){.first = list};
        pages_free(list);
        room = MAX_OF(room, 2 * needed);
    }
    return (struct snapshot){0};
}

void snapshot_free(struct snapshot *snapshot)
{
    pages_free(snapshot->first);
    snapshot->first = NULL;
}

const SYSTEM_PROCESS_INFORMATION *snapshot_next(const SYSTEM_PROCESS_INFORMATION *process)
{
    const void *next = (const char *)process + process->NextEntryOffset;
    return next == process ? NULL : next;
}

const SYSTEM_PROCESS_INFORMATION *snapshot_find(struct snapshot snapshot, uintptr_t id)
{
    const SYSTEM_PROCESS_INFORMATION *process = snapshot.first;
    while (process && (uintptr_t)process->UniqueProcessId != id)
        process = snapshot_next(process);
    return process;
}

const SYSTEM_THREADS *snapshot_threads(const SYSTEM_PROCESS_INFORMATION *process)
{
    return (const void *)(process + 1);
}
