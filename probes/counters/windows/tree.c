#include "probes/counters/tree.h"

#include "base/intern.h"
#include "base/os/file.h"
#include "probes/counters/windows/snapshot.h"

#include <math.h>
#include <psapi.h>
#include <string.h>

static bool is_driver(const char *name)
{
    static const char *const starts[] = {"OpenCL.",  "nvopencl",      "nvcuda",     "amdocl",
                                         "amdhip",   "igdrcl",        "intelocl",   "vcomp",
                                         "libomp",   "libiomp5",      "libgomp",    "tbb1",
                                         "xgboost.", "lib_lightgbm.", "_catboost.", "onedal_core"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (_strnicmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static void add_drivers(DWORD id, const char **drivers)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id);
    HMODULE modules[2048];
    DWORD bytes = 0;
    if (!process)
        return;
    EnumProcessModules(process, modules, sizeof modules, &bytes);
    for (size_t i = 0; i < MIN_OF(bytes, sizeof modules) / sizeof(void *); i++) {
        wchar_t wide[WIDE_ROOM] = L"";
        GetModuleFileNameExW(process, modules[i], wide, WIDE_ROOM);
        const char *path = path_of_wide(wide);
        if (is_driver(path_name(path)) && !text_has(*drivers, path))
            *drivers = intern(text_join(*drivers, "\n", path));
    }
    CloseHandle(process);
}

/* Wine gives times only for threads, and no states. */
static void add_process(const SYSTEM_PROCESS_INFORMATION *process, struct tree_reading *reading)
{
    enum { READY = 1, RUNNING = 2 };
    long long user = 0;
    long long system = 0;
    for (size_t i = 0; i < process->NumberOfThreads; i++) {
        const SYSTEM_THREADS *thread = &snapshot_threads(process)[i];
        user += thread->UserTime.QuadPart;
        system += thread->KernelTime.QuadPart;
        reading->runnable_threads += (int)thread->State == READY || (int)thread->State == RUNNING;
    }
    if (process->NumberOfThreads > 0 && snapshot_threads(process)->ContextSwitchCount == 0)
        reading->runnable_threads = NAN;
    reading->processes++;
    reading->threads += process->NumberOfThreads;
    reading->user_s += win32_seconds(MAX_OF(user, process->UserTime.QuadPart));
    reading->system_s += win32_seconds(MAX_OF(system, process->KernelTime.QuadPart));
    reading->resident_bytes += (double)process->VirtualMemoryCounters.WorkingSetSize;
}

/* Ids are used again, so a process that is older than its parent had another parent. */
static bool is_child_of(const SYSTEM_PROCESS_INFORMATION *process,
                        const SYSTEM_PROCESS_INFORMATION *parent)
{
    return process->InheritedFromUniqueProcessId == parent->UniqueProcessId &&
           process->CreateTime.QuadPart > parent->CreateTime.QuadPart;
}

static void add_children(struct snapshot snapshot, const SYSTEM_PROCESS_INFORMATION *parent,
                         int skipped, const char **drivers, struct tree_reading *reading)
{
    for (const SYSTEM_PROCESS_INFORMATION *process = snapshot.first; process;
         process = snapshot_next(process)) {
        DWORD id = (DWORD)(uintptr_t)process->UniqueProcessId;
        if (!is_child_of(process, parent) || id == (DWORD)skipped)
            continue;
        add_process(process, reading);
        if (drivers)
            add_drivers(id, drivers);
        add_children(snapshot, process, skipped, drivers, reading);
    }
}

struct tree_reading tree_read(int skipped, const char **drivers, struct error *error)
{
    (void)error;
    struct tree_reading reading = {0};
    struct snapshot snapshot = snapshot_take();
    const SYSTEM_PROCESS_INFORMATION *own = snapshot_find(snapshot, GetCurrentProcessId());
    if (own)
        add_children(snapshot, own, skipped, drivers, &reading);
    snapshot_free(&snapshot);
    return reading;
}

bool tree_process_is_alive(int id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    bool is_alive = process && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    if (process)
        CloseHandle(process);
    return is_alive;
}
