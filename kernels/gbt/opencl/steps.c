/* Plans the launches that grow a tree, and queues them for each tree. */
#include "base/os/clock.h"
#include "kernels/gbt/opencl/state.h"

/* Enough to hide memory latency on a GPU. More work-groups would only mean more flushes. */
enum { ITEMS_PER_COMPUTE_UNIT = 1024 };

/* How many work-groups a kernel that strides over `items` gets. */
static size_t striding_groups(const struct gbt_program *program, size_t items)
{
    size_t resident = (size_t)program->session->limits.compute_units * ITEMS_PER_COMPUTE_UNIT;
    return CEIL_DIV(MIN_OF(items, MAX_OF(resident, 1)), program->route_group);
}

static size_t counting_groups(const struct gbt_opencl *trainer)
{
    const struct gbt_program *program = trainer->program;
    size_t resident = (size_t)trainer->session->limits.compute_units * ITEMS_PER_COMPUTE_UNIT /
                      program->count_group;
    return MAX_OF(resident / trainer->shape.slabs, 1) * trainer->shape.slabs;
}

bool gbt_opencl_run_once(struct gbt_opencl *trainer, cl_kernel kernel, size_t items,
                         struct error *error)
{
    struct opencl_launch launch = {.kernel = kernel,
                                   .groups = striding_groups(trainer->program, items),
                                   .group_size = trainer->program->route_group};
    bool ok = kernel && opencl_launch(trainer->session, launch, error);
    opencl_release_kernel(kernel);
    return ok;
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

/* Both routing kernels start with these arguments. The first, the tree, is set at each launch. */
#define ROUTING_ARGUMENTS                                                                          \
    OPENCL_UINT(0), OPENCL_UINT(nodes), OPENCL_VALUE(trainer->shape), OPENCL_VALUE(shard->rows),   \
        OPENCL_VALUE(trainer->model->rules), SHARED(CANDIDATES), SHARED(ROUNDS), SHARED(SPLITS),   \
        SHARED(LEAVES), OWN(BY_COLUMN), OWN(PATHS), OWN(LIST_SIZES), OWN(GRADIENTS)

static cl_kernel advance_kernel(struct gbt_opencl *trainer, const struct shard *shard,
                                unsigned nodes, struct error *error)
{
    return opencl_kernel(trainer->program->program, "advance_rows",
                         OPENCL_ARGUMENTS(ROUTING_ARGUMENTS, OWN(TARGETS), OWN(SCORES)), error);
}

static bool add_count(struct gbt_opencl *trainer, const struct shard *shard, unsigned pairs,
                      struct error *error)
{
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "count_histograms",
        OPENCL_ARGUMENTS(OPENCL_UINT(pairs), OPENCL_VALUE(trainer->shape),
                         OPENCL_VALUE(shard->rows), OWN(BY_ROW), OWN(GRADIENTS), OWN(ROW_LIST),
                         OWN(LIST_STARTS), OWN(LIST_SIZES), SHARED(COUNTS)),
        error);
    struct step step = {
        .launch = {.kernel = kernel,
                   .groups = counting_groups(trainer),
                   .group_size = trainer->program->count_group},
        .first_argument = TAKES_NO_TREE,
    };
    return add_step(trainer, step, GBT_PHASE_HISTOGRAMS, error);
}

static bool add_search(struct gbt_opencl *trainer, unsigned pairs, struct error *error)
{
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "search_splits",
        OPENCL_ARGUMENTS(OPENCL_UINT(pairs), OPENCL_VALUE(trainer->shape),
                         OPENCL_VALUE(trainer->model->rules), SHARED(COUNTED_CHILDREN),
                         SHARED(COUNTS), SHARED(KEPT), SHARED(CANDIDATES)),
        error);
    size_t groups = (size_t)MAX_OF(pairs, 1) * trainer->shape.slabs;
    struct step step = {
        .launch = {.kernel = kernel,
                   .groups = groups,
                   .group_size = trainer->program->search_group},
        .first_argument = TAKES_NO_TREE,
    };
    return add_step(trainer, step, GBT_PHASE_SEARCH, error);
}

static bool add_route(struct gbt_opencl *trainer, const struct shard *shard, unsigned nodes,
                      struct error *error)
{
    const struct gbt_program *program = trainer->program;
    size_t groups = striding_groups(program, CEIL_DIV(shard->rows.rows, TILE_ROWS));
    struct step step = {
        .launch = {.groups = groups, .group_size = program->route_group},
        .first_argument = TAKES_THIS_TREE,
    };
    if (2 * nodes == trainer->shape.paths) {
        step.launch.kernel = advance_kernel(trainer, shard, nodes, error);
        step.first_argument = TAKES_NEXT_TREE;
        return add_step(trainer, step, GBT_PHASE_GRADIENTS, error);
    }
    step.launch.kernel = opencl_kernel(program->program, "route_rows",
                                       OPENCL_ARGUMENTS(ROUTING_ARGUMENTS, SHARED(COUNTED_CHILDREN),
                                                        OWN(LIST_STARTS), OWN(ROW_LIST)),
                                       error);
    return add_step(trainer, step, GBT_PHASE_PARTITION, error);
}

bool gbt_opencl_plan_steps(struct gbt_opencl *trainer, struct error *error)
{
    bool ok = true;
    for (unsigned nodes = 1; nodes < trainer->shape.paths; nodes *= 2) {
        LIST_EACH (shard, &trainer->shards)
            ok = ok && add_count(trainer, shard, nodes / 2, error);
        ok = ok && add_search(trainer, nodes / 2, error);
        LIST_EACH (shard, &trainer->shards)
            ok = ok && add_route(trainer, shard, nodes, error);
    }
    LIST_EACH (shard, &trainer->shards)
        ok = ok && gbt_opencl_run_once(trainer, advance_kernel(trainer, shard, 0, error),
                                       CEIL_DIV(shard->rows.rows, TILE_ROWS), error);
    return ok;
}

bool gbt_opencl_queue_step(struct gbt_opencl *trainer, const struct step *step, unsigned tree,
                           struct error *error)
{
    cl_uint number = step->first_argument == TAKES_NEXT_TREE ? tree + 1 : tree;
    if (step->first_argument != TAKES_NO_TREE &&
        !opencl_set_argument(step->launch.kernel, 0, OPENCL_VALUE(number), error))
        return false;
    return opencl_launch(trainer->session, step->launch, error);
}

static bool queue_tree(struct gbt_opencl *trainer, unsigned tree, struct error *error)
{
    LIST_EACH (step, &trainer->steps)
        if (!gbt_opencl_queue_step(trainer, step, tree, error))
            return false;
    return OPENCL_CALL(error, Flush, trainer->session->queue);
}

bool gbt_opencl_boost(struct gbt_opencl *trainer, unsigned trees, struct error *error)
{
    struct gbt_model *model = trainer->model;
    for (unsigned i = 0; i < trees; i++)
        if (!queue_tree(trainer, model->grown + i, error))
            return false;
    if (!opencl_finish(trainer->session, error))
        return false;
    double start = clock_seconds();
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
