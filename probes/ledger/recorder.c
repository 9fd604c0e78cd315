/* Decides what is recorded, and puts each block together with its stack. */
#include "probes/ledger/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_bool is_recording;

/* Any other model of thread-local storage may allocate at a thread's first access. */
static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    bool is_paused, has_started_recorder;
    uintptr_t stack_top;
} thread;

static bool is_on(void)
{
    return atomic_load_explicit(&is_recording, memory_order_acquire);
}

static void record(void *address, size_t bytes, bool is_mapping)
{
    int callers_errno = errno;
    thread.is_paused = true; /* in case unwinding allocates */
    struct ledger_block block = {
        .address = (uintptr_t)address,
        .bytes = bytes,
        .stack = unwind_stack(thread.stack_top),
        .place = atomic_load_explicit(&treeprobe_recorder.place, memory_order_relaxed),
        .is_mapping = is_mapping,
        .is_from_other_thread = !thread.has_started_recorder};
    if (is_mapping)
        live_mappings_add(&block);
    else
        live_blocks_add(&block);
    thread.is_paused = false;
    errno = callers_errno;
}

void record_block(void *block, size_t bytes)
{
    if (is_on() && block && !thread.is_paused)
        record(block, bytes, false);
}

void forget_block(void *block)
{
    if (is_on() && block)
        live_blocks_remove((uintptr_t)block);
}

static size_t whole_pages(size_t bytes)
{
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) / page * page;
}

void record_mapping(void *start, size_t bytes)
{
    forget_mapping(start, bytes); /* a fixed mapping replaces what was there */
    if (is_on() && start != MAP_FAILED && !thread.is_paused)
        record(start, whole_pages(bytes), true);
}

void forget_mapping(void *start, size_t bytes)
{
    if (is_on() && start != MAP_FAILED)
        live_mappings_remove((uintptr_t)start, (uintptr_t)start + whole_pages(bytes));
}

/* The child of a fork may have inherited a lock that another thread held. */
static void stop(void)
{
    is_recording = false;
}

static bool start(void)
{
    thread.has_started_recorder = true;
    is_recording = unwind_open() && live_mappings_open() && pthread_atfork(NULL, NULL, stop) == 0;
    return is_recording;
}

static void set_paused(bool is_paused)
{
    thread.is_paused = is_paused;
    thread.stack_top = (uintptr_t)__builtin_frame_address(0);
}

static size_t copy_blocks(struct ledger_block *blocks, size_t room)
{
    size_t count = live_blocks_copy(blocks, room);
    size_t copied = count < room ? count : room;
    return count + live_mappings_copy(blocks + copied, room - copied);
}

struct ledger_recorder treeprobe_recorder = {
    .start = start, .pause = set_paused, .copy_blocks = copy_blocks};
