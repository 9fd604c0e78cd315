#include "base/os/file.h"
#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <io.h>
#include <string.h>

/* It asks for no access, so it also opens a folder, or a file that another program has locked. */
static int open_to_ask(const char *path)
{
    return win32_open(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

static enum file_kind describe(const char *path, BY_HANDLE_FILE_INFORMATION *status)
{
    *status = (BY_HANDLE_FILE_INFORMATION){0};
    int descriptor = open_to_ask(path);
    if (descriptor == NO_DESCRIPTOR)
        return FILE_MISSING;
    HANDLE file = handle_of_descriptor(descriptor);
    enum file_kind kind = FILE_SPECIAL;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, status))
        kind = status->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR;
    descriptor_close(&descriptor);
    return kind;
}

struct file_info file_info(const char *path)
{
    BY_HANDLE_FILE_INFORMATION status;
    struct file_info info = {.kind = describe(path, &status)};
    info.bytes = (size_t)status.nFileSizeHigh << 32 | status.nFileSizeLow;
    info.stamp = (unsigned long long)status.ftLastWriteTime.dwHighDateTime << 32 |
                 status.ftLastWriteTime.dwLowDateTime;
    /* On a folder, the attribute only means that it has an icon of its own. */
    info.is_read_only =
        info.kind == FILE_REGULAR && (status.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0;
    return info;
}

bool file_is_same(const char *a, const char *b)
{
    BY_HANDLE_FILE_INFORMATION first;
    BY_HANDLE_FILE_INFORMATION second;
    return a && b && describe(a, &first) != FILE_MISSING && describe(b, &second) != FILE_MISSING &&
           first.nNumberOfLinks > 0 && first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow;
}

bool file_is_readable(const char *path)
{
    int descriptor = win32_open(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    bool is_open = descriptor != NO_DESCRIPTOR;
    descriptor_close(&descriptor);
    return is_open;
}

const char *path_resolve(const char *path)
{
    int descriptor = open_to_ask(path);
    if (descriptor == NO_DESCRIPTOR)
        return NULL;
    const char *resolved = path_of_handle(handle_of_descriptor(descriptor));
    descriptor_close(&descriptor);
    return text_or(resolved, path); /* some drives that live in memory cannot say */
}

static FILE *open_stream(const char *path, DWORD access, DWORD disposition)
{
    int descriptor = win32_open(path, access, disposition, 0);
    if (descriptor == NO_DESCRIPTOR)
        return NULL;
    FILE *stream = _fdopen(descriptor, access == GENERIC_READ ? "rb" : "wb");
    if (!stream)
        descriptor_close(&descriptor);
    return stream;
}

FILE *file_open_to_read(const char *path)
{
    return open_stream(path, GENERIC_READ, OPEN_EXISTING);
}

FILE *file_open_to_write(const char *path)
{
    return open_stream(path, GENERIC_WRITE, CREATE_ALWAYS);
}

static bool write_and_close(const void *context, file_writer *write, FILE *out, const char *name,
                            struct error *error)
{
    if (!out)
        return file_cannot_write(name, error);
    bool ok = write(context, out, error);
    HANDLE file = handle_of_descriptor(_fileno(out));
    if (fflush(out) != 0 || ferror(out) ||
        (GetFileType(file) == FILE_TYPE_DISK && !FlushFileBuffers(file) && !win32_fail()))
        ok = file_cannot_write(name, error);
    return (fclose(out) == 0 || file_cannot_write(name, error)) && ok;
}

/* No file can be replaced while it is open, and a virus scanner opens each new one for a moment. */
static bool replace(const char *draft, const char *target)
{
    enum { TRIES = 40 };
    for (int i = 0; i < TRIES; i++) {
        if (MoveFileExW(wide_of(draft).text, wide_of(target).text, MOVEFILE_REPLACE_EXISTING))
            return true;
        win32_fail();
        if (errno != EACCES && errno != EBUSY)
            break;
        clock_pause(0.05);
    }
    return false;
}

bool file_save(const void *context, file_writer *write, const char *path, struct error *error)
{
    enum file_kind kind = file_info(path).kind;
    if (kind != FILE_MISSING && kind != FILE_REGULAR)
        return write_and_close(context, write, file_open_to_write(path), path, error);
    if (!file_may_be_replaced(path, error))
        return false;
    const char *target = text_or(path_resolve(path), path); /* a link stays a link */
    const char *draft = text_format("%s.%lu.tmp", target, GetCurrentProcessId());
    bool ok = write_and_close(context, write, file_open_to_write(draft), path, error) &&
              (replace(draft, target) || file_cannot_write(path, error));
    if (!ok)
        DeleteFileW(wide_of(draft).text);
    return ok;
}

/* A symbolic link needs a privilege, and a hard one the same drive. So this does copy. */
bool file_link(const char *existing, const char *path, struct error *error)
{
    if (!file_is_readable(existing))
        return FAIL(error, ERROR_USAGE, "cannot read %s: %s", existing, strerror(errno));
    return CopyFileW(wide_of(existing).text, wide_of(path).text, TRUE) || win32_fail() ||
           file_cannot_write(path, error);
}

int file_lock(const char *path, struct error *error)
{
    const DWORD no_sharing = 0;
    int descriptor = descriptor_of_handle(CreateFileW(
        wide_of(path).text, GENERIC_READ | GENERIC_WRITE, no_sharing, NULL, OPEN_ALWAYS, 0, NULL));
    if (descriptor == NO_DESCRIPTOR && errno != EBUSY)
        file_cannot_write(path, error);
    return descriptor;
}
