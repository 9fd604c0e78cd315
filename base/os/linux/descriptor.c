#include "base/os/descriptor.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int descriptor_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, 0);
    return descriptor;
}

void descriptor_close(int *descriptor)
{
    if (*descriptor != NO_DESCRIPTOR)
        close(*descriptor);
    *descriptor = NO_DESCRIPTOR;
}

int descriptor_copy(int descriptor, struct error *error)
{
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        error_set(error, ERROR_UNAVAILABLE, "cannot open a file again: %s", strerror(errno));
    return copy;
}

bool descriptor_is_terminal(int descriptor)
{
    return isatty(descriptor);
}

bool descriptor_keep_private(int descriptor)
{
    return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0;
}

bool descriptor_take_over(int descriptor)
{
    return descriptor_keep_private(descriptor);
}

bool descriptor_open_pipe(struct pipe_ends *ends, struct error *error)
{
    int pair[2] = {NO_DESCRIPTOR, NO_DESCRIPTOR};
    bool ok = pipe2(pair, O_CLOEXEC) == 0;
    *ends = (struct pipe_ends){.reading = pair[0], .writing = pair[1]};
    return ok || FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
}

bool descriptor_open_pipe_to_child(struct pipe_ends *ends, struct error *error)
{
    return descriptor_open_pipe(ends, error);
}

bool descriptor_position(int descriptor, size_t *offset)
{
    off_t position = lseek(descriptor, 0, SEEK_CUR);
    *offset = (size_t)MAX_OF(position, 0);
    return position >= 0;
}

void descriptor_seek(int descriptor, size_t offset)
{
    lseek(descriptor, (off_t)offset, SEEK_SET);
}

int descriptor_open_memory(const char *name, const void *bytes, size_t size, struct error *error)
{
    int descriptor = memfd_create(name, MFD_CLOEXEC);
    if (descriptor >= 0 && descriptor_write(descriptor, bytes, size) &&
        lseek(descriptor, 0, SEEK_SET) == 0)
        return descriptor;
    error_set(error, ERROR_UNAVAILABLE, "cannot hold %s in memory: %s", name, strerror(errno));
    descriptor_close(&descriptor);
    return NO_DESCRIPTOR;
}

const char *descriptor_path(int descriptor)
{
    return text_format("/proc/%d/fd/%d", (int)getpid(), descriptor);
}

bool descriptor_write(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX_OF(count, 0);
    }
    return true;
}

bool descriptor_read_at(int descriptor, size_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0)
            errno = ENODATA;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

size_t descriptor_read_some(int descriptor, void *bytes, size_t room)
{
    ssize_t count = read(descriptor, bytes, room);
    return (size_t)MAX_OF(count, 0);
}

bool descriptor_contents(int descriptor, struct buffer *contents, struct error *error)
{
    char block[1 << 14];
    ssize_t count = 0;
    for (off_t at = 0; (count = pread(descriptor, block, sizeof block, at)) > 0; at += count)
        buffer_add_bytes(contents, block, (size_t)count);
    if (count < 0)
        return FAIL(error, ERROR_FAILED, "cannot read a file: %s", strerror(errno));
    buffer_add(contents, "");
    return !text_ran_out_of_memory() || FAIL(error, ERROR_UNAVAILABLE, "out of memory for a file");
}

bool descriptors_wait(const int *descriptors, size_t count, double seconds)
{
    struct pollfd polled[4];
    count = MIN_OF(count, COUNT_OF(polled));
    for (size_t i = 0; i < count; i++)
        polled[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    return poll(polled, count, isinf(seconds) ? -1 : (int)ceil(1000 * seconds)) > 0;
}
