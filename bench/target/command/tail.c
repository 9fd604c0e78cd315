#include "bench/target/command/tail.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

struct tail *tail_open(struct error *error)
{
    struct tail *tail = allocate(1, sizeof *tail, error);
    if (!tail || descriptor_open_pipe(&tail->pipe, error))
        return tail;
    tail_close(tail);
    return NULL;
}

void tail_close(struct tail *tail)
{
    if (!tail)
        return;
    descriptor_close(&tail->pipe.reading);
    descriptor_close(&tail->pipe.writing);
    free(tail);
}

/* A zero byte would end the text, so it is left out. */
static void read_block(struct tail *tail)
{
    char block[BLOCK_BYTES];
    size_t count = descriptor_read_some(tail->pipe.reading, block, sizeof block);
    if (tail->copy)
        tail->copy_room -= fwrite(block, 1, MIN_OF(count, tail->copy_room), tail->copy);
    char joined[2 * TAIL_BYTES];
    size_t length = strlen(tail->text);
    memcpy(joined, tail->text, length + 1);
    for (size_t i = count - MIN_OF(count, TAIL_BYTES); i < count; i++)
        if (block[i])
            joined[length++] = block[i];
    size_t kept = MIN_OF(length, TAIL_BYTES);
    memcpy(tail->text, joined + length - kept, kept);
    tail->text[kept] = '\0';
}

static void read_until_over(void *context)
{
    struct tail *tail = context;
    while (!tail->is_over)
        read_block(tail);
}

bool tail_start(struct tail *tail, struct error *error)
{
    tail->text[0] = '\0';
    tail->is_over = false;
    tail->reader = (struct thread){.function = read_until_over, .context = tail};
    return thread_start(&tail->reader, error);
}

/* The reader is woken only if the pipe is empty, since a write to a full one would wait for ever.
 * A process that goes on printing must not hold us here. */
void tail_stop(struct tail *tail)
{
    enum { MOST_BLOCKS = 16 };
    tail->is_over = true;
    if (!descriptors_wait(&tail->pipe.reading, 1, 0))
        descriptor_write(tail->pipe.writing, "", 1);
    thread_join(&tail->reader);
    for (int i = 0; i < MOST_BLOCKS && descriptors_wait(&tail->pipe.reading, 1, 0); i++)
        read_block(tail);
}
