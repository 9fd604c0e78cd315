#include "bench/supervisor/resident.h"

#include "base/os/descriptor.h"
#include "base/os/self.h"
#include "probes/host/memory.h"

void resident_await(struct resident *resident)
{
    if (!resident->child.id)
        return;
    resident->child.inbox.has_turn = false;
    resident->waited = supervise_wait(&resident->child, &resident->setup, resident->tick);
    resident->was_paused |= resident->waited.was_paused;
    resident->is_standing_still = resident->child.inbox.has_turn;
    if (resident->is_standing_still)
        process_pause(resident->child.id);
}

void resident_start(struct resident *resident, const struct job *job,
                    const struct child_setup *setup, struct tick tick, struct error *error)
{
    struct pipe_ends orders = {.reading = NO_DESCRIPTOR, .writing = NO_DESCRIPTOR};
    *resident =
        (struct resident){.setup = *setup, .tick = tick, .kills_before = memory_kill_count("")};
    if (error->kind == ERROR_NONE && descriptor_open_pipe(&orders, error)) {
        resident->setup.input = orders.reading;
        child_start(&resident->child, job, &resident->setup, error);
    }
    descriptor_close(&orders.reading);
    resident->orders = orders.writing;
}

/* A worker that has died is noticed in the wait. */
bool resident_take_turn(struct resident *resident, double seconds)
{
    if (!resident->is_standing_still)
        return false;
    descriptor_write(resident->orders, &seconds, sizeof seconds);
    process_resume(resident->child.id);
    resident->is_standing_still = false;
    resident->is_ending = seconds == 0;
    if (!resident->is_ending)
        resident_await(resident);
    return resident->is_standing_still;
}

bool resident_end(struct resident *resident, struct job_result *result, struct error *error)
{
    *result = (struct job_result){0};
    record_init(&reply_record, &result->reply);
    resident_take_turn(resident, 0);
    if (resident->is_ending)
        resident_await(resident);
    descriptor_close(&resident->orders);
    if (resident->child.id)
        supervise_end(&resident->child, &resident->setup, resident->waited, resident->kills_before,
                      result, error);
    if (self_is_asked_to_stop())
        error_set(error, ERROR_UNAVAILABLE, "stopped by a signal");
    return error->kind == ERROR_NONE;
}
