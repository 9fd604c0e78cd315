#include "base/os/file.h"
#include "base/os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_info file_info(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct file_info){.kind = FILE_MISSING};
    struct file_info info = {.kind = FILE_SPECIAL, .bytes = (size_t)status.st_size};
    info.stamp = (unsigned long long)status.st_ctim.tv_sec << 30 | (unsigned)status.st_ctim.tv_nsec;
    if (S_ISREG(status.st_mode))
        info.kind = FILE_REGULAR;
    if (S_ISDIR(status.st_mode))
        info.kind = FILE_FOLDER;
    bool nobody_may_write = (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
    info.is_read_only = nobody_may_write || access(path, W_OK) != 0;
    return info;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_is_readable(const char *path)
{
    return access(path, R_OK) == 0;
}

const char *path_resolve(const char *path)
{
    char resolved[PATH_MAX];
    return text_copy(realpath(path, resolved));
}

FILE *file_open_to_read(const char *path)
{
    return fopen(path, "re");
}

FILE *file_open_to_write(const char *path)
{
    return fopen(path, "we");
}

static bool write_and_close(const void *context, file_writer *write, FILE *out, const char *name,
                            struct error *error)
{
    if (!out)
        return file_cannot_write(name, error);
    bool ok = write(context, out, error);
    /* EINVAL only says that this kind of file cannot be synced. */
    if (fflush(out) != 0 || ferror(out) || (fsync(fileno(out)) != 0 && errno != EINVAL))
        ok = file_cannot_write(name, error);
    return (fclose(out) == 0 || file_cannot_write(name, error)) && ok;
}

static FILE *open_draft(const char *draft, const char *target)
{
    unlink(draft);
    FILE *out = fopen(draft, "wxe");
    struct stat status;
    if (out && stat(target, &status) == 0)
        fchmod(fileno(out), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    return out;
}

bool file_save(const void *context, file_writer *write, const char *path, struct error *error)
{
    enum file_kind kind = file_info(path).kind;
    if (kind != FILE_MISSING && kind != FILE_REGULAR)
        return write_and_close(context, write, file_open_to_write(path), path, error);
    if (!file_may_be_replaced(path, error))
        return false;
    const char *target = text_or(path_resolve(path), path); /* a link stays a link */
    const char *draft = text_format("%s.%d.tmp", target, (int)getpid());
    bool ok = write_and_close(context, write, open_draft(draft, target), path, error) &&
              (rename(draft, target) == 0 || file_cannot_write(path, error));
    if (!ok)
        unlink(draft);
    return ok;
}

bool file_link(const char *existing, const char *path, struct error *error)
{
    const char *resolved = path_resolve(existing);
    if (!resolved)
        return FAIL(error, ERROR_USAGE, "cannot read %s: %s", existing, strerror(errno));
    return symlink(resolved, path) == 0 || file_cannot_write(path, error);
}

int file_lock(const char *path, struct error *error)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return descriptor;
    if (errno != EWOULDBLOCK)
        file_cannot_write(path, error);
    descriptor_close(&descriptor);
    return NO_DESCRIPTOR;
}
