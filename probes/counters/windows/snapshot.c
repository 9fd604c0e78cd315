#include "probes/counters/windows/snapshot.h"

#include "base/os/pages.h"

/* Gives pages to free, or NULL. The list may grow between two tries. */
static void *ask_kernel(SYSTEM_INFORMATION_CLASS what, ULONG *room)
{
    enum { TRIES = 4 };
    for (int i = 0; i < TRIES; i++) {
        ULONG needed = 0;
        void *list = pages_allocate(*room, 1, &(struct error){0});
        if (list && NtQuerySystemInformation(what, list, *room, &needed) == 0)
            return list;
        pages_free(list);
        *room = MAX_OF(*room, 2 * needed);
    }
    return NULL;
}

struct snapshot snapshot_take(void)
{
    static ULONG room = 1 << 16;
    return (struct snapshot){.first = ask_kernel(SystemProcessInformation, &room)};
}

size_t snapshot_count_handles(DWORD id)
{
    static ULONG room = 1 << 16;
    SYSTEM_HANDLE_INFORMATION *all = ask_kernel(SystemHandleInformation, &room);
    size_t count = 0;
    for (const SYSTEM_HANDLE_ENTRY *handle = all ? all->Handle : NULL;
         all && handle < all->Handle + all->Count; handle++)
        count += handle->OwnerPid == id;
    pages_free(all);
    return count;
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
