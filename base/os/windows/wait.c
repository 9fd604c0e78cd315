/* How child processes end. */
#include "base/os/process.h"
#include "base/os/windows/children.h"

#include <math.h>
#include <psapi.h>
#include <string.h>

/* A process that is stuck inside a driver is left behind after so long. */
enum { KILL_TIMEOUT_MS = 5000 };

static const DWORD KILLED_BY_US = 0xC000013A, FIRST_FAILURE = 0xC0000000, BREAKPOINT = 0x80000003,
                   CXX_EXCEPTION = 0xE06D7363, NO_MEMORY = 0xC0000017;

static struct child_handles children[MAXIMUM_WAIT_OBJECTS];

struct child_handles *children_find(int id)
{
    for (size_t i = 0; i < COUNT_OF(children); i++)
        if (children[i].id == id)
            return &children[i];
    return NULL;
}

/* The job has counted the child's own children too. Wine counts nothing there. */
static void add_usage(const struct child_handles *child, struct process_status *status)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used = {0};
    PROCESS_MEMORY_COUNTERS memory = {0};
    QueryInformationJobObject(child->job, JobObjectBasicAccountingInformation, &used, sizeof used,
                              NULL);
    GetProcessMemoryInfo(child->process, &memory, sizeof memory);
    bool has_counted = used.TotalPageFaultCount > 0;
    status->user_s = has_counted ? win32_seconds(used.TotalUserTime.QuadPart) : (double)NAN;
    status->system_s = has_counted ? win32_seconds(used.TotalKernelTime.QuadPart) : (double)NAN;
    status->peak_bytes =
        memory.PeakWorkingSetSize ? (double)memory.PeakWorkingSetSize : (double)NAN;
}

/* A process that crashes ends with the code of its exception. */
static struct process_status collect(struct child_handles *child, DWORD milliseconds)
{
    struct process_status status = {.ending = PROCESS_STUCK};
    DWORD code = 0;
    if (!child || !child->id)
        return status;
    if (WaitForSingleObject(child->process, milliseconds) == WAIT_OBJECT_0 &&
        GetExitCodeProcess(child->process, &code)) {
        bool has_crashed =
            (code & 0xF0000000) == FIRST_FAILURE || code == BREAKPOINT || code == CXX_EXCEPTION;
        status.ending = has_crashed ? PROCESS_KILLED : PROCESS_EXITED;
        status.code = (int)code;
        add_usage(child, &status);
    }
    CloseHandle(child->process);
    CloseHandle(child->job);
    *child = (struct child_handles){0};
    return status;
}

struct process_status process_wait(int id)
{
    return collect(children_find(id), INFINITE);
}

/* By a handle of its own, since another thread may collect the child meanwhile. */
void process_await_end(int id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    if (!process)
        return;
    WaitForSingleObject(process, INFINITE);
    CloseHandle(process);
}

bool process_has_ended(int id)
{
    const struct child_handles *child = children_find(id);
    return !child || WaitForSingleObject(child->process, 0) != WAIT_TIMEOUT;
}

bool process_was_resumed(int id)
{
    (void)id;
    return false;
}

/* ntdll has had both functions since Windows XP, though no header declares them. */
static void call_on_each_process(int id, const char *function)
{
    enum { MOST_PROCESSES = 1024 };
    const struct child_handles *child = children_find(id);
    LONG(WINAPI * call)(HANDLE) = NULL;
    FARPROC found = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), function);
    memcpy(&call, &found, sizeof call);
    struct {
        DWORD assigned, listed;
        ULONG_PTR ids[MOST_PROCESSES];
    } members = {0};
    if (child && call)
        QueryInformationJobObject(child->job, JobObjectBasicProcessIdList, &members, sizeof members,
                                  NULL);
    for (DWORD i = 0; i < members.listed; i++) {
        HANDLE process = OpenProcess(PROCESS_SUSPEND_RESUME, FALSE, (DWORD)members.ids[i]);
        if (process) {
            call(process);
            CloseHandle(process);
        }
    }
}

void process_pause(int id)
{
    call_on_each_process(id, "NtSuspendProcess");
}

void process_resume(int id)
{
    call_on_each_process(id, "NtResumeProcess");
}

struct process_status process_end(int id)
{
    struct child_handles *child = children_find(id);
    if (child)
        TerminateJobObject(child->job, KILLED_BY_US);
    return collect(child, KILL_TIMEOUT_MS);
}

bool process_succeeded(struct process_status status)
{
    return status.ending == PROCESS_EXITED && status.code == 0;
}

/* Windows kills nothing for memory. It lets an allocation fail. */
bool process_may_lack_memory(struct process_status status)
{
    (void)status;
    return false;
}

static const char *name_exception(DWORD code)
{
    const struct {
        DWORD code;
        const char *name;
    } names[] = {
        {0xC0000005, "an access violation"},
        {0xC000001D, "an illegal instruction"},
        {0xC0000094, "a division by zero"},
        {0xC00000FD, "a stack overflow"},
        {0xC0000135, "a missing library"},
        {0xC0000139, "a function that a library lacks"},
        {0xC0000142, "a library that failed to start"},
        {0xC0000374, "a corrupted heap"},
        {0xC0000409, "an abort or a failed safety check"},
        {KILLED_BY_US, "a request to stop"},
        {NO_MEMORY, "a lack of memory"},
        {BREAKPOINT, "a breakpoint"},
        {CXX_EXCEPTION, "a C++ exception"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].code == code)
            return names[i].name;
    return "an exception";
}

const char *process_describe(struct process_status status)
{
    if (status.ending == PROCESS_STUCK)
        return "it did not end even when it was killed";
    if (status.ending == PROCESS_EXITED)
        return text_format("it exited with code %d", status.code);
    return text_format("it died of %s (0x%08X)", name_exception((DWORD)status.code),
                       (unsigned)status.code);
}

/* An orphan stays in its job, which goes on counting its time. */
void process_adopt_orphans(void)
{
}

int process_wait_for_any(double seconds, struct process_status *status)
{
    HANDLE processes[COUNT_OF(children)];
    int ids[COUNT_OF(children)];
    DWORD count = 0;
    for (size_t i = 0; i < COUNT_OF(children); i++)
        if (children[i].id) {
            processes[count] = children[i].process;
            ids[count++] = children[i].id;
        }
    *status = (struct process_status){.ending = PROCESS_STUCK};
    DWORD milliseconds = (DWORD)ceil(1000 * fmin(fmax(seconds, 0), 0.5));
    DWORD index = count ? WaitForMultipleObjects(count, processes, FALSE, milliseconds) : 0;
    if (index >= count)
        return 0;
    *status = process_wait(ids[index]);
    return ids[index];
}
