#include "bench/worker/burn_in/lane.h"

#include "base/os/clock.h"

#include <stdlib.h>
#include <string.h>

/* What only the lane's own thread sees. */
struct lane_work {
    struct lane *lane;
    const struct copy_type *type;
    struct original original;
    struct copy *copies;
};

static bool boost(struct lane_work *work, struct copy *copy, struct error *error)
{
    struct lane *lane = work->lane;
    for (unsigned left = work->original.training->trees; left > 0;) {
        unsigned rounds = MIN_OF(left, lane->plan->rounds_per_call);
        double start = clock_seconds();
        if (!work->type->boost(copy, rounds, error))
            return false;
        double seconds = clock_seconds() - start;
        semaphore_wait(&lane->lock);
        lane->news.rounds += rounds;
        lane->news.boosting_s += seconds;
        semaphore_post(&lane->lock);
        left -= rounds;
    }
    return true;
}

/* `fault` is NULL for a training that was right. */
static void count_training(struct lane *lane, const struct lane_fault *fault)
{
    struct lane_news *news = &lane->news;
    semaphore_wait(&lane->lock);
    news->trainings++;
    if (fault && news->wrong_trainings < COUNT_OF(news->faults))
        news->faults[news->wrong_trainings] = *fault;
    news->wrong_trainings += fault != NULL;
    semaphore_post(&lane->lock);
}

/* After a wrong training the copy is made again, so that one fault is counted once. */
static bool train_on(struct lane_work *work, size_t index, struct error *error)
{
    struct copy *copy = &work->copies[index];
    bool is_intact = false;
    if (!work->type->begin(copy, &work->original, error) || !boost(work, copy, error) ||
        !work->type->finish(copy, &work->original, &is_intact, error))
        return false;
    struct lane_fault fault = {
        .at = clock_seconds(), .table_changed = !is_intact, .copy = (unsigned)index};
    gbt_model_hash(&copy->model, fault.model_hash);
    bool is_right = is_intact && strcmp(fault.model_hash, work->lane->plan->expected_hash) == 0;
    count_training(work->lane, is_right ? NULL : &fault);
    if (is_right)
        return true;
    work->type->release(copy);
    return work->type->make(copy, &work->original, error);
}

/* A driver takes a buffer's memory at its first use, so a copy counts only once it has trained. */
static bool add_copy(struct lane_work *work, struct error *error)
{
    size_t index = work->lane->copy_count;
    if (work->type->make(&work->copies[index], &work->original, error) &&
        train_on(work, index, error)) {
        work->lane->copy_count++;
        return true;
    }
    work->type->release(&work->copies[index]);
    return false;
}

static bool may_grow(const struct lane *lane)
{
    return lane->copy_count < lane->plan->most_copies && !lane->plan->must_not_grow &&
           !lane->was_refused;
}

/* If a refusal has another cause than full memory, the next training shows that. */
static void train_until_stopped(struct lane_work *work)
{
    struct lane *lane = work->lane;
    bool ok = add_copy(work, &lane->error);
    for (size_t turn = 0; ok && !lane->plan->must_stop;) {
        if (may_grow(lane))
            lane->was_refused = !add_copy(work, &lane->refusal);
        else
            ok = train_on(work, turn++ % lane->copy_count, &lane->error);
    }
}

static void run_lane(void *context)
{
    struct lane *lane = context;
    const struct lane_plan *plan = lane->plan;
    if (plan->topology)
        topology_pin(plan->topology, thread_own_handle(), lane->number);
    struct lane_work work = {.lane = lane, .type = plan->type, .original = plan->original};
    work.original.pool = pool_open(plan->pool_threads, POOL_FLOATING, &lane->error);
    work.copies = allocate(plan->most_copies, sizeof *work.copies, &lane->error);
    if (work.original.pool && work.copies)
        train_until_stopped(&work);
    for (size_t i = 0; work.copies && i < lane->copy_count; i++)
        work.type->release(&work.copies[i]);
    free(work.copies);
    pool_close(work.original.pool);
    lane->has_ended = true;
}

bool lane_start(struct lane *lane, const struct lane_plan *plan, unsigned number,
                struct error *error)
{
    *lane = (struct lane){
        .plan = plan, .number = number, .thread = {.function = run_lane, .context = lane}};
    semaphore_init(&lane->lock);
    semaphore_post(&lane->lock);
    return thread_start(&lane->thread, error);
}

struct lane_news lane_take_news(struct lane *lane)
{
    semaphore_wait(&lane->lock);
    struct lane_news news = lane->news;
    lane->news = (struct lane_news){0};
    semaphore_post(&lane->lock);
    return news;
}
