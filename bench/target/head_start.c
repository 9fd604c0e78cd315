#include "bench/target/head_start.h"

#include <stdlib.h>

void head_start_add(struct head_start *self, struct site *site, struct job job, struct error *error)
{
    struct resident *worker = LIST_ADD(&self->workers, error);
    if (worker)
        site_start_resident(site, job, site_setup(site), worker, error);
}

/* One that was too slow stands still too, or it would go on while others are timed. */
void head_start_await(struct head_start *self)
{
    LIST_EACH (worker, &self->workers) {
        resident_await(worker);
        if (worker->waited.is_late || worker->waited.timed_out)
            process_pause(worker->child.id);
    }
}

/* The other workers may have taken its memory or its time. They cannot have made it crash. */
static bool speaks_for_the_case(const struct job_result *result, bool was_ready, bool was_paused)
{
    if (!was_ready)
        return result->status.outcome == OUTCOME_CRASHED;
    return !was_paused || result->status.outcome != OUTCOME_OK;
}

bool head_start_run(struct head_start *self, struct site *site, const struct case_spec *spec,
                    struct job_result *result, struct error *error)
{
    if (self->workers.count == 0)
        return false;
    struct resident *worker = &self->workers.items[--self->workers.count];
    bool was_ready = worker->is_standing_still;
    worker->setup.deadline = site->job_deadline;
    resident_take_turn(worker, 1);
    resident_end(worker, result, error);
    if (error->kind != ERROR_NONE || speaks_for_the_case(result, was_ready, worker->was_paused)) {
        site_take_python_facts(site, spec, result, error);
        return true;
    }
    job_result_free(result);
    return false;
}

void head_start_close(struct head_start *self)
{
    LIST_EACH (worker, &self->workers) {
        struct job_result unused;
        resident_end(worker, &unused, &(struct error){0});
        job_result_free(&unused);
    }
    free(self->workers.items);
}
