/* A descriptor is an open file or pipe, known by its number. No child inherits one unless the
 * spawner is told to pass it on. */
#pragma once

#include "base/buffer.h"

enum { NO_DESCRIPTOR = -1, STANDARD_INPUT = 0, STANDARD_OUTPUT = 1, STANDARD_ERROR = 2 };

/* Opens a file or a pipe for reading, without waiting for a pipe's writer. Gives NO_DESCRIPTOR on
 * failure, and errno says why. */
int descriptor_open(const char *path);

/* Sets it to NO_DESCRIPTOR, and does nothing if it is that already. */
void descriptor_close(int *descriptor);

/* A second descriptor for the same open file, or NO_DESCRIPTOR with the error set. */
int descriptor_copy(int descriptor, struct error *error);

bool descriptor_is_terminal(int descriptor);

/* Keeps a descriptor that this process was given from its own children. */
bool descriptor_keep_private(int descriptor);

/* The same for one that the spawner passed to a worker, after the standard three. A worker calls it
 * before it opens any file. */
bool descriptor_take_over(int descriptor);

struct pipe_ends {
    int reading, writing;
};

bool descriptor_open_pipe(struct pipe_ends *ends, struct error *error);

/* The same for any program's standard input. `descriptors_wait` cannot wait for this one. */
bool descriptor_open_pipe_to_child(struct pipe_ends *ends, struct error *error);

/* Where the next read starts. False for what cannot be read twice, such as a pipe. */
bool descriptor_position(int descriptor, size_t *offset);
void descriptor_seek(int descriptor, size_t offset);

/* A file that lives in memory until it is closed, and so leaves no litter. It starts with the given
 * bytes, and is positioned at its start. */
int descriptor_open_memory(const char *name, const void *bytes, size_t size, struct error *error);

/* A path by which other processes can open it, for as long as this process has it open. */
const char *descriptor_path(int descriptor);

/* These three allocate nothing. On failure errno says why. */
bool descriptor_write(int descriptor, const void *bytes, size_t size);
bool descriptor_read_at(int descriptor, size_t offset, void *bytes, size_t size);

/* Gives the number of bytes, which is 0 at the end and on failure. */
size_t descriptor_read_some(int descriptor, void *bytes, size_t room);

/* Adds all of a file to the buffer. */
bool descriptor_contents(int descriptor, struct buffer *contents, struct error *error);

/* Waits until one of them has bytes or has ended, and says whether one has. NO_DESCRIPTOR is passed
 * over, and `seconds` may be 0 or INFINITY. */
bool descriptors_wait(const int *descriptors, size_t count, double seconds);
