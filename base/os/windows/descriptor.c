/* A descriptor is the C runtime's number for a handle. Python shares that runtime, and so do zlib
 * and the streams. */
#include "base/os/descriptor.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <io.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_TRANSFER = 1 << 26, PIPE_BYTES = 1 << 16, MOST_WAITED = 4 };

static const char *unique_name(void)
{
    static unsigned count;
    return text_format("treeprobe-%lu-%llu-%u", GetCurrentProcessId(), GetTickCount64(), count++);
}

int descriptor_open(const char *path)
{
    return win32_open(path, GENERIC_READ, OPEN_EXISTING, 0);
}

void descriptor_close(int *descriptor)
{
    if (*descriptor != NO_DESCRIPTOR)
        _close(*descriptor);
    *descriptor = NO_DESCRIPTOR;
}

int descriptor_copy(int descriptor, struct error *error)
{
    int copy = _dup(descriptor);
    if (!descriptor_keep_private(copy))
        error_set(error, ERROR_UNAVAILABLE, "cannot open a file again: %s", strerror(errno));
    return copy;
}

bool descriptor_is_terminal(int descriptor)
{
    return GetConsoleMode(handle_of_descriptor(descriptor), &(DWORD){0});
}

bool descriptor_keep_private(int descriptor)
{
    HANDLE handle = handle_of_descriptor(descriptor);
    return handle != INVALID_HANDLE_VALUE && SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
}

bool descriptor_take_over(int descriptor)
{
    const char *named = getenv(text_format(HANDLE_VARIABLE_FORMAT, descriptor));
    if (named && handle_of_descriptor(descriptor) == INVALID_HANDLE_VALUE) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a variable holds a number */
        int opened = descriptor_of_handle((HANDLE)(uintptr_t)strtoul(named, NULL, 10));
        if (opened != descriptor && opened != NO_DESCRIPTOR) {
            _dup2(opened, descriptor);
            _close(opened);
        }
    }
    return descriptor_keep_private(descriptor);
}

/* It has a name, because nothing can wait for the bytes of an anonymous one. */
bool descriptor_open_pipe(struct pipe_ends *ends, struct error *error)
{
    const char *name = text_format("\\\\.\\pipe\\%s", unique_name());
    DWORD mode = PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    ends->reading = descriptor_of_handle(CreateNamedPipeW(
        wide_of(name).text, mode, PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0, NULL));
    ends->writing = NO_DESCRIPTOR;
    if (ends->reading != NO_DESCRIPTOR)
        ends->writing = win32_open(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    return ends->writing != NO_DESCRIPTOR ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
}

/* Programs expect a standard input whose reads are not overlapped. */
bool descriptor_open_pipe_to_child(struct pipe_ends *ends, struct error *error)
{
    HANDLE reading = INVALID_HANDLE_VALUE;
    HANDLE writing = INVALID_HANDLE_VALUE;
    CreatePipe(&reading, &writing, NULL, PIPE_BYTES);
    ends->reading = descriptor_of_handle(reading);
    ends->writing = descriptor_of_handle(writing);
    return (ends->reading != NO_DESCRIPTOR && ends->writing != NO_DESCRIPTOR) ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
}

bool descriptor_position(int descriptor, size_t *offset)
{
    DWORD type = GetFileType(handle_of_descriptor(descriptor));
    *offset = type == FILE_TYPE_DISK ? (size_t)_telli64(descriptor) : 0;
    return type != FILE_TYPE_PIPE;
}

void descriptor_seek(int descriptor, size_t offset)
{
    LARGE_INTEGER position = {.QuadPart = (long long)offset};
    SetFilePointerEx(handle_of_descriptor(descriptor), position, NULL, FILE_BEGIN);
}

/* Windows keeps a temporary file in its cache, and removes it with its last handle. */
int descriptor_open_memory(const char *name, const void *bytes, size_t size, struct error *error)
{
    wchar_t folder[MAX_PATH + 1] = L"";
    GetTempPathW(COUNT_OF(folder), folder);
    int descriptor = win32_open(text_format("%s%s", path_of_wide(folder), unique_name()),
                                GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    if (descriptor != NO_DESCRIPTOR && descriptor_write(descriptor, bytes, size) &&
        _lseeki64(descriptor, 0, SEEK_SET) == 0)
        return descriptor;
    error_set(error, ERROR_UNAVAILABLE, "cannot keep %s in %s: %s; set TMP", name,
              path_of_wide(folder), strerror(errno));
    descriptor_close(&descriptor);
    return NO_DESCRIPTOR;
}

const char *descriptor_path(int descriptor)
{
    return text_or(path_of_handle(handle_of_descriptor(descriptor)), "");
}

bool descriptor_write(int descriptor, const void *bytes, size_t size)
{
    DWORD count = 0;
    for (size_t done = 0; done < size; done += count)
        if (!WriteFile(handle_of_descriptor(descriptor), (const char *)bytes + done,
                       (DWORD)MIN_OF(size - done, LARGEST_TRANSFER), &count, NULL))
            return win32_fail();
    return true;
}

/* Gives 0 at the end and on failure. A pipe has no offsets. */
static size_t read_from(HANDLE file, size_t offset, void *bytes, size_t room)
{
    OVERLAPPED request = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD count = 0;
    if (!ReadFile(file, bytes, (DWORD)MIN_OF(room, LARGEST_TRANSFER), &count, &request) &&
        (GetLastError() != ERROR_IO_PENDING || !GetOverlappedResult(file, &request, &count, TRUE)))
        win32_fail();
    return count;
}

bool descriptor_read_at(int descriptor, size_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t count = read_from(handle_of_descriptor(descriptor), offset + done,
                                 (char *)bytes + done, size - done);
        if (count == 0)
            return false;
        done += count;
    }
    return true;
}

size_t descriptor_read_some(int descriptor, void *bytes, size_t room)
{
    HANDLE file = handle_of_descriptor(descriptor);
    size_t offset = GetFileType(file) == FILE_TYPE_DISK ? (size_t)_telli64(descriptor) : 0;
    return read_from(file, offset, bytes, room);
}

bool descriptor_contents(int descriptor, struct buffer *contents, struct error *error)
{
    char block[1 << 14];
    HANDLE file = handle_of_descriptor(descriptor);
    errno = 0;
    for (size_t at = 0, count = 0; (count = read_from(file, at, block, sizeof block)); at += count)
        buffer_add_bytes(contents, block, count);
    if (errno && errno != ENODATA && errno != EPIPE)
        return FAIL(error, ERROR_FAILED, "cannot read a file: %s", strerror(errno));
    buffer_add(contents, "");
    return !text_ran_out_of_memory() || FAIL(error, ERROR_UNAVAILABLE, "out of memory for a file");
}

/* Only an open pipe can be looked into. Anything else would not keep a reader waiting. */
static bool is_any_ready(const int *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        DWORD waiting = 0;
        if (descriptors[i] != NO_DESCRIPTOR &&
            (!PeekNamedPipe(handle_of_descriptor(descriptors[i]), NULL, 0, NULL, &waiting, NULL) ||
             waiting > 0))
            return true;
    }
    return false;
}

/* A read of no bytes ends when there are some, and takes none. */
static void wait_for_bytes(const int *descriptors, size_t count, DWORD milliseconds)
{
    HANDLE signal = CreateEventW(NULL, TRUE, FALSE, NULL);
    OVERLAPPED reads[MOST_WAITED] = {0};
    bool is_pending[MOST_WAITED] = {0};
    bool has_ended = false;
    for (size_t i = 0; i < count && !has_ended; i++) {
        if (descriptors[i] == NO_DESCRIPTOR)
            continue;
        reads[i].hEvent = signal;
        is_pending[i] =
            !ReadFile(handle_of_descriptor(descriptors[i]), &(char){0}, 0, NULL, &reads[i]) &&
            GetLastError() == ERROR_IO_PENDING;
        has_ended = !is_pending[i];
    }
    /* Starting a read resets the event, which an earlier one may have set meanwhile. */
    if (!has_ended && !is_any_ready(descriptors, count))
        WaitForSingleObject(signal, milliseconds);
    for (size_t i = 0; i < count; i++) {
        if (is_pending[i])
            CancelIoEx(handle_of_descriptor(descriptors[i]), &reads[i]);
        while (is_pending[i] && !HasOverlappedIoCompleted((volatile OVERLAPPED *)&reads[i]))
            SleepEx(0, FALSE);
    }
    CloseHandle(signal);
}

bool descriptors_wait(const int *descriptors, size_t count, double seconds)
{
    count = MIN_OF(count, MOST_WAITED);
    if (seconds > 0 && !is_any_ready(descriptors, count))
        wait_for_bytes(descriptors, count, isinf(seconds) ? INFINITE : (DWORD)ceil(1000 * seconds));
    return is_any_ready(descriptors, count);
}
