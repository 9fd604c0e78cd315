/* A snapshot is the kernel's list of all processes, each with its threads. It lies outside the
 * heap, so the leak check can take one between cycles. */
#pragma once

#include "base/os/windows/win32.h"

#include <winternl.h>

struct snapshot {
    SYSTEM_PROCESS_INFORMATION *first; /* NULL if none could be taken */
};

struct snapshot snapshot_take(void);
void snapshot_free(struct snapshot *snapshot);

/* These give NULL if there is none. */
const SYSTEM_PROCESS_INFORMATION *snapshot_next(const SYSTEM_PROCESS_INFORMATION *process);
const SYSTEM_PROCESS_INFORMATION *snapshot_find(struct snapshot snapshot, uintptr_t id);

/* There are `NumberOfThreads` of them. */
const SYSTEM_THREADS *snapshot_threads(const SYSTEM_PROCESS_INFORMATION *process);

/* From the kernel's list of all handles, which is slow to get. */
size_t snapshot_count_handles(DWORD id);
