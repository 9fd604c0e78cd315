#include "base/os/windows/win32.h"

#include "base/os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

struct wide wide_of(const char *text)
{
    struct wide wide;
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.text, WIDE_ROOM))
        wide.text[0] = 0;
    return wide;
}

wchar_t *wide_allocate(const char *bytes, size_t size, struct error *error)
{
    wchar_t *wide = allocate(size + 2, sizeof *wide, error);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, bytes, (int)size, wide, (int)size);
    return wide;
}

static const char *narrow(const wchar_t *wide, char backslash)
{
    size_t room = 3 * wcslen(wide) + 1;
    char *bytes = calloc(room, 1);
    if (!bytes)
        return text_note_out_of_memory();
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, bytes, (int)room, NULL, NULL);
    for (char *at = strchr(bytes, '\\'); at; at = strchr(at + 1, '\\'))
        *at = backslash;
    const char *text = text_copy(bytes);
    free(bytes);
    return text;
}

const char *text_of_wide(const wchar_t *wide)
{
    return narrow(wide, '\\');
}

const char *path_of_wide(const wchar_t *wide)
{
    return narrow(wide, '/');
}

const char *win32_message(DWORD code)
{
    wchar_t text[512];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  code, 0, text, COUNT_OF(text), NULL);
    while (length > 0 && wcschr(L". \r\n", text[length - 1]))
        length--;
    text[length] = 0;
    return text_format("%s (error %lu)", length ? text_of_wide(text) : "It failed", code);
}

bool win32_fail(void)
{
    static const struct {
        DWORD code;
        int number;
    } causes[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},   {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_NAME, EINVAL},     {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_ACCESS_DENIED, EACCES},    {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_SHARING_VIOLATION, EBUSY}, {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},   {ERROR_DISK_FULL, ENOSPC},
        {ERROR_BROKEN_PIPE, EPIPE},       {ERROR_NO_DATA, EPIPE},
        {ERROR_INVALID_HANDLE, EBADF},    {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_HANDLE_EOF, ENODATA},      {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
    };
    DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].code == code)
            errno = causes[i].number;
    return false;
}

double win32_seconds(long long ticks)
{
    return 1e-7 * (double)ticks;
}

double win32_file_seconds(FILETIME time)
{
    return win32_seconds((long long)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

int win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return descriptor_of_handle(
        CreateFileW(wide_of(path).text, access, sharing, NULL, disposition, flags, NULL));
}

int descriptor_of_handle(HANDLE handle)
{
    if (handle == INVALID_HANDLE_VALUE) {
        win32_fail();
        return NO_DESCRIPTOR;
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    if (descriptor == NO_DESCRIPTOR)
        CloseHandle(handle);
    return descriptor;
}

/* mingw's headers lack it. */
_invalid_parameter_handler /* NOLINTNEXTLINE(bugprone-reserved-identifier): the C runtime's name */
_set_thread_local_invalid_parameter_handler(_invalid_parameter_handler handler);

static void ignore_bad_argument(const wchar_t *expression, const wchar_t *function,
                                const wchar_t *file, unsigned line, uintptr_t reserved)
{
    (void)expression, (void)function, (void)file, (void)line, (void)reserved;
}

/* The C runtime would end the process for a descriptor that is not open. */
HANDLE handle_of_descriptor(int descriptor)
{
    _invalid_parameter_handler usual =
        _set_thread_local_invalid_parameter_handler(ignore_bad_argument);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime gives a number */
    HANDLE handle = (HANDLE)_get_osfhandle(descriptor);
    _set_thread_local_invalid_parameter_handler(usual);
    return handle;
}

/* The system gives \\?\C:\folder, or \\?\UNC\server\share. */
const char *path_of_handle(HANDLE file)
{
    wchar_t wide[WIDE_ROOM];
    DWORD length = GetFinalPathNameByHandleW(file, wide, WIDE_ROOM, 0);
    if (length == 0 || length >= WIDE_ROOM)
        return NULL;
    const char *path = path_of_wide(wide);
    if (text_starts_with(path, "//?/UNC/"))
        return text_format("/%s", path + strlen("//?/UNC"));
    return text_starts_with(path, "//?/") ? path + strlen("//?/") : path;
}
