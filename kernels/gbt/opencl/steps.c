/* Plans the launches that grow a round's trees, and queues them for each round. */
#include "base/os/clock.h"
#include "kernels/gbt/opencl/state.h"

/* More work-groups than the device holds at once would only mean more flushes. */
size_t gbt_opencl_resident_items(const struct opencl_session *session)
{
    return MAX_OF(session->limits.compute_units, 1) * session->limits.items_per_compute_unit;
}

/* How many work-groups a kernel that strides over `items` gets. */
static size_t striding_groups(const struct gbt_program *program, size_t items)
{
    size_t resident = gbt_opencl_resident_items(program->session);
    return CEIL_DIV(MIN_OF(items, resident), program->route_group);
}

/* Each tree of the batch gets as many as the others. */
static size_t routing_groups(const struct gbt_program *program, struct gbt_shape batch,
                             const struct shard *shard)
{
    size_t items = CEIL_DIV(shard->rows.rows, TILE_ROWS);
    size_t for_one = striding_groups(program, items);
    size_t for_all = striding_groups(program, for_one * program->route_group * batch.trees);
    return MAX_OF(for_all / batch.trees, 1) * batch.trees;
}

static size_t counting_groups(const struct gbt_opencl *trainer)
{
    const struct gbt_program *program = trainer->program;
    size_t resident = gbt_opencl_resident_items(trainer->session) / program->count_group;
    return MAX_OF(resident / trainer->shape.slabs, 1) * trainer->shape.slabs;
}

bool gbt_opencl_run_groups(struct gbt_opencl *trainer, cl_kernel kernel, size_t groups,
                           size_t group_size, struct error *error)
{
    struct opencl_launch launch = {.kernel = kernel, .groups = groups, .group_size = group_size};
    bool ok = kernel && opencl_launch(trainer->session, launch, error);
    opencl_release_kernel(kernel);
    return ok;
}

bool gbt_opencl_run_once(struct gbt_opencl *trainer, cl_kernel kernel, size_t items,
                         struct error *error)
{
    return gbt_opencl_run_groups(trainer, kernel, striding_groups(trainer->program, items),
                                 trainer->program->route_group, error);
}

static bool add_step(struct gbt_opencl *trainer, struct step step, enum gbt_phase phase,
                     struct error *error)
{
    struct step *added = step.launch.kernel ? LIST_ADD(&trainer->steps, error) : NULL;
    if (!added) {
        opencl_release_kernel(step.launch.kernel);
        return false;
    }
    *added = step;
    added->launch.seconds = trainer->profile ? &trainer->profile->seconds[phase] : NULL;
    return true;
}

#define SHARED(name) OPENCL_BUFFER(trainer->buffers[name])
#define OWN(name) OPENCL_BUFFER(shard->buffers[name])

/* Both routing kernels start with these arguments. The first, the round, is set at each launch. */
#define ROUTING_ARGUMENTS                                                                          \
    OPENCL_UINT(0), OPENCL_UINT(nodes), OPENCL_VALUE(batch), OPENCL_VALUE(shard->rows),            \
        OPENCL_VALUE(trainer->model->rules), SHARED(CANDIDATES), SHARED(ROUNDS), SHARED(SPLITS),   \
        SHARED(LEAVES), OWN(BY_COLUMN), OWN(PATHS), OWN(LIST_SIZES), OWN(GRADIENTS)

static cl_kernel advance_kernel(struct gbt_opencl *trainer, struct gbt_shape batch,
                                const struct shard *shard, unsigned nodes, struct error *error)
{
    return opencl_kernel(trainer->program->program, "advance_rows",
                         OPENCL_ARGUMENTS(ROUTING_ARGUMENTS, OWN(TARGETS), OWN(SCORES)), error);
}

static bool add_softmax(struct gbt_opencl *trainer, struct gbt_shape batch,
                        const struct shard *shard, struct error *error)
{
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "make_softmax_gradients",
        OPENCL_ARGUMENTS(OPENCL_UINT(0), OPENCL_VALUE(batch), OPENCL_VALUE(shard->rows),
                         OPENCL_VALUE(trainer->model->rules), SHARED(ROUNDS), OWN(TARGETS),
                         OWN(SCORES), OWN(SOFTMAXES), OWN(GRADIENTS)),
        error);
    struct step step = {
        .launch = {.kernel = kernel,
                   .groups = striding_groups(trainer->program, shard->rows.rows),
                   .group_size = trainer->program->route_group},
        .first_argument = TAKES_THIS_ROUND,
    };
    return add_step(trainer, step, GBT_PHASE_GRADIENTS, error);
}

static bool add_count(struct gbt_opencl *trainer, struct gbt_shape batch, const struct shard *shard,
                      unsigned pairs, struct error *error)
{
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "count_histograms",
        OPENCL_ARGUMENTS(OPENCL_UINT(pairs), OPENCL_VALUE(batch), OPENCL_VALUE(shard->rows),
                         OWN(BY_ROW), OWN(GRADIENTS), OWN(ROW_LIST), OWN(LIST_STARTS),
                         OWN(LIST_SIZES), SHARED(COUNTS)),
        error);
    struct step step = {
        .launch = {.kernel = kernel,
                   .groups = counting_groups(trainer),
                   .group_size = trainer->program->count_group},
        .first_argument = TAKES_NO_ROUND,
    };
    return add_step(trainer, step, GBT_PHASE_HISTOGRAMS, error);
}

static bool add_search(struct gbt_opencl *trainer, struct gbt_shape batch, unsigned pairs,
                       struct error *error)
{
    cl_kernel kernel = opencl_kernel(trainer->program->program, "search_splits",
                                     OPENCL_ARGUMENTS(OPENCL_UINT(pairs), OPENCL_VALUE(batch),
                                                      OPENCL_VALUE(trainer->model->rules),
                                                      SHARED(COUNTED_CHILDREN), SHARED(COUNTS),
                                                      SHARED(KEPT), SHARED(CANDIDATES)),
                                     error);
    struct step step = {
        .launch = {.kernel = kernel,
                   .groups = (size_t)MAX_OF(pairs, batch.trees) * batch.slabs,
                   .group_size = trainer->program->search_group},
        .first_argument = TAKES_NO_ROUND,
    };
    return add_step(trainer, step, GBT_PHASE_SEARCH, error);
}

static bool add_route(struct gbt_opencl *trainer, struct gbt_shape batch, const struct shard *shard,
                      unsigned nodes, struct error *error)
{
    const struct gbt_program *program = trainer->program;
    struct step step = {
        .launch = {.groups = routing_groups(program, batch, shard),
                   .group_size = program->route_group},
        .first_argument = TAKES_THIS_ROUND,
    };
    if (2 * nodes == batch.paths) {
        step.launch.kernel = advance_kernel(trainer, batch, shard, nodes, error);
        step.first_argument = TAKES_NEXT_ROUND;
        return add_step(trainer, step, GBT_PHASE_GRADIENTS, error);
    }
    step.launch.kernel = opencl_kernel(program->program, "route_rows",
                                       OPENCL_ARGUMENTS(ROUTING_ARGUMENTS, SHARED(COUNTED_CHILDREN),
                                                        OWN(LIST_STARTS), OWN(ROW_LIST)),
                                       error);
    return add_step(trainer, step, GBT_PHASE_PARTITION, error);
}

static bool plan_batch(struct gbt_opencl *trainer, struct gbt_shape batch, struct error *error)
{
    bool ok = true;
    if (trainer->model->rules.classes)
        LIST_EACH (shard, &trainer->shards)
            ok = ok && add_softmax(trainer, batch, shard, error);
    for (unsigned nodes = 1; nodes < batch.paths; nodes *= 2) {
        unsigned pairs = nodes / 2 * batch.trees;
        LIST_EACH (shard, &trainer->shards)
            ok = ok && add_count(trainer, batch, shard, pairs, error);
        ok = ok && add_search(trainer, batch, pairs, error);
        LIST_EACH (shard, &trainer->shards)
            ok = ok && add_route(trainer, batch, shard, nodes, error);
    }
    LIST_EACH (shard, &trainer->shards)
        ok = ok && gbt_opencl_run_groups(trainer, advance_kernel(trainer, batch, shard, 0, error),
                                         routing_groups(trainer->program, batch, shard),
                                         trainer->program->route_group, error);
    return ok;
}

bool gbt_opencl_plan_steps(struct gbt_opencl *trainer, struct error *error)
{
    for (struct gbt_shape batch = trainer->shape; batch.trees > 0;
         batch = gbt_opencl_next_batch(batch, trainer->model->outputs))
        if (!plan_batch(trainer, batch, error))
            return false;
    return true;
}

bool gbt_opencl_queue_step(struct gbt_opencl *trainer, const struct step *step, unsigned round,
                           struct error *error)
{
    cl_uint number = step->first_argument == TAKES_NEXT_ROUND ? round + 1 : round;
    if (step->first_argument != TAKES_NO_ROUND &&
        !opencl_set_argument(step->launch.kernel, 0, OPENCL_VALUE(number), error))
        return false;
    return opencl_launch(trainer->session, step->launch, error);
}

static bool queue_round(struct gbt_opencl *trainer, unsigned round, struct error *error)
{
    LIST_EACH (step, &trainer->steps)
        if (!gbt_opencl_queue_step(trainer, step, round, error))
            return false;
    return OPENCL_CALL(error, Flush, trainer->session->queue);
}

bool gbt_opencl_boost(struct gbt_opencl *trainer, unsigned rounds, struct error *error)
{
    struct gbt_model *model = trainer->model;
    for (unsigned i = 0; i < rounds; i++)
        if (!queue_round(trainer, model->grown / model->outputs + i, error))
            return false;
    if (!opencl_finish(trainer->session, error))
        return false;
    double start = clock_seconds();
    unsigned trees = rounds * model->outputs;
    size_t first = model->grown * model->paths;
    size_t words = trees * model->paths;
    bool ok = opencl_read(trainer->session, trainer->buffers[SPLITS], first * sizeof(cl_uint),
                          words * sizeof(cl_uint), model->splits + first, error) &&
              opencl_read(trainer->session, trainer->buffers[LEAVES], first * sizeof(cl_float),
                          words * sizeof(cl_float), model->leaves + first, error);
    model->grown += trees;
    if (trainer->profile)
        trainer->profile->seconds[GBT_PHASE_READ_BACK] += clock_seconds() - start;
    return ok;
}
