#include "bench/target/command/input.h"

#include "base/list.h"
#include "base/os/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 15 };

/* A process has one standard input, which the sides of `ab` and the steps of `bisect` share. */
static struct {
    bool is_known, is_file, has_ended;
    size_t start; /* of a file */
    int kept;     /* a file in memory with all that a pipe has given */
    size_t kept_bytes;
} source = {.kept = NO_DESCRIPTOR};

/* Windows cannot wait for an inherited pipe with a time limit, so this looks again and again. */
static bool wait_for_source(const struct input *input)
{
    double pause_s = 2e-5;
    while (!input->is_over && !descriptors_wait(&(int){STANDARD_INPUT}, 1, 0)) {
        clock_pause(pause_s);
        pause_s = fmin(2 * pause_s, 0.01);
    }
    return !input->is_over;
}

/* Gives the number of bytes, which is 0 at the end of the input or of the run. */
static size_t read_block(struct input *input, size_t offset, char block[BLOCK_BYTES])
{
    size_t count = MIN_OF(source.kept_bytes - offset, BLOCK_BYTES);
    if (count > 0)
        return descriptor_read_at(source.kept, offset, block, count) ? count : 0;
    if (source.has_ended || !wait_for_source(input))
        return 0;
    count = descriptor_read_some(STANDARD_INPUT, block, BLOCK_BYTES);
    source.has_ended = count == 0;
    descriptor_seek(source.kept, source.kept_bytes);
    if (!descriptor_write(source.kept, block, count)) {
        input->failure = errno;
        return 0;
    }
    source.kept_bytes += count;
    return count;
}

static void feed(void *context)
{
    struct input *input = context;
    char block[BLOCK_BYTES];
    for (size_t offset = 0, count = 1; count > 0 && !input->is_over; offset += count) {
        count = read_block(input, offset, block);
        descriptor_write(input->pipe.writing, block, count);
    }
    descriptor_close(&input->pipe.writing);
}

static bool start_feeder(struct input *input, struct error *error)
{
    if (source.kept == NO_DESCRIPTOR)
        source.kept = descriptor_open_memory("the standard input", "", 0, error);
    input->feeder = (struct thread){.function = feed, .context = input};
    input->has_feeder = source.kept != NO_DESCRIPTOR &&
                        descriptor_open_pipe_to_child(&input->pipe, error) &&
                        thread_start(&input->feeder, error);
    return input->has_feeder;
}

bool input_open(struct input *input, enum input_use use, struct error *error)
{
    *input = (struct input){.pipe = {.reading = NO_DESCRIPTOR, .writing = NO_DESCRIPTOR}};
    bool is_terminal = descriptor_is_terminal(STANDARD_INPUT);
    if (use == INPUT_AS_IT_IS || (is_terminal && use == INPUT_REPEATED))
        return true;
    if (is_terminal) {
        input->pipe.reading = descriptor_open_memory("no input", "", 0, error);
        return input->pipe.reading != NO_DESCRIPTOR;
    }
    if (!source.is_known)
        source.is_file = descriptor_position(STANDARD_INPUT, &source.start);
    source.is_known = true;
    if (!source.is_file)
        return start_feeder(input, error);
    descriptor_seek(STANDARD_INPUT, source.start);
    return true;
}

/* The feeder may be waiting for room in the pipe, so the pipe is emptied up to its end. */
void input_close(struct input *input, struct error *error)
{
    char block[BLOCK_BYTES];
    input->is_over = true;
    if (input->has_feeder) {
        while (descriptor_read_some(input->pipe.reading, block, sizeof block) > 0)
            continue;
        thread_join(&input->feeder);
    }
    descriptor_close(&input->pipe.reading);
    descriptor_close(&input->pipe.writing);
    if (input->failure)
        error_set(error, ERROR_UNAVAILABLE,
                  "cannot keep the standard input for the next run: %s; give it as a file, with <",
                  strerror(input->failure));
}
