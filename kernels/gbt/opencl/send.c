/* Sends floats to the device about as fast as the bus takes them. The pinned memory is a ring of
 * slots. The pool's threads fill them piece by piece, and the caller sends each one that is full.
 * A slot is sent sooner than a sleeping thread wakes, so nobody sleeps. */
#include "base/os/thread.h"
#include "kernels/gbt/opencl/state.h"

#include <stdatomic.h>

enum {
    SLOTS = 4,
    SLOT_FLOATS = MOST_STAGING_BYTES / SLOTS / sizeof(float),
    RING_FLOATS = SLOTS * SLOT_FLOATS,
    PIECE_FLOATS = SLOT_FLOATS / 32,
};

struct ring {
    const struct gbt_floats *floats;
    float *staged;
    size_t last_task;

    /* These count floats. */
    atomic_size_t taken, sent, filled[SLOTS];
};

/* Returns false if no piece before `end` is left to take. */
static bool fill_piece(struct ring *ring, size_t end)
{
    const struct gbt_floats *floats = ring->floats;
    size_t first = ring->taken;
    do {
        if (first >= MIN_OF(end, floats->count))
            return false;
    } while (!atomic_compare_exchange_weak(&ring->taken, &first, first + PIECE_FLOATS));
    size_t count = MIN_OF(PIECE_FLOATS, floats->count - first);
    floats->fill(floats->context, first, count, ring->staged + first % RING_FLOATS);
    ring->filled[first / SLOT_FLOATS % SLOTS] += count;
    return true;
}

static void help_to_fill(void *context, size_t task, unsigned thread)
{
    (void)thread;
    struct ring *ring = context;
    if (task == ring->last_task && ring->floats->meanwhile)
        ring->floats->meanwhile(ring->floats->context);
    while (ring->taken < ring->floats->count)
        if (!fill_piece(ring, ring->sent + RING_FLOATS))
            thread_yield();
}

static bool send_next_slot(struct ring *ring, struct opencl_session *session, struct error *error)
{
    size_t first = ring->sent;
    size_t count = MIN_OF(SLOT_FLOATS, ring->floats->count - first);
    atomic_size_t *filled = &ring->filled[first / SLOT_FLOATS % SLOTS];
    while (*filled < count)
        if (!fill_piece(ring, first + count))
            thread_yield();
    bool ok = opencl_write(session, ring->floats->buffer, first * sizeof(float),
                           count * sizeof(float), ring->staged + first % RING_FLOATS, error);
    *filled = 0;
    ring->sent = first + count;
    return ok;
}

bool gbt_opencl_send(const struct gbt_opencl *trainer, const struct gbt_floats *floats,
                     struct pool *pool, struct error *error)
{
    size_t tasks = MIN_OF(pool_threads(pool), 1 + floats->count / PIECE_FLOATS);
    struct ring ring = {
        .floats = floats, .staged = (void *)trainer->program->staged, .last_task = tasks - 1};
    pool_start(pool, tasks, help_to_fill, &ring);
    bool ok = true;
    while (ok && ring.sent < floats->count)
        ok = send_next_slot(&ring, trainer->session, error);
    ring.taken = floats->count; /* after an error, this sends the helpers home */
    pool_finish(pool);
    return ok;
}
