/* The work that stays inside a block of rows: partitions, score updates and gradients. */
#include "kernels/gbt/cpu/state.h"

#include "base/list.h"
#include "base/os/clock.h"

static const uint8_t *column_of(const struct gbt_cpu *trainer, unsigned split, size_t first_row)
{
    return trainer->bins.by_column + gbt_split_column(split) * trainer->bins.rows + first_row;
}

static void partition_block(void *context, size_t block, unsigned thread)
{
    const struct gbt_cpu *trainer = context;
    size_t first_row = block * trainer->block_rows;
    for (size_t i = 0; i < trainer->pair_count; i++) {
        const struct pair *pair = &trainer->pairs[i];
        struct span *left = gbt_cpu_span(trainer, block, pair->path);
        size_t count = trainer->loops->partition(trainer->order + first_row + left->begin,
                                                 (size_t)(left->end - left->begin),
                                                 column_of(trainer, pair->split, first_row),
                                                 pair->split, trainer->scratch[thread].spare);
        uint16_t middle = (uint16_t)(left->begin + count);
        *gbt_cpu_span(trainer, block, gbt_cpu_child(trainer, pair, RIGHT)) =
            (struct span){.begin = middle, .end = left->end};
        left->end = middle;
    }
}

static void choose_counted_child(const struct gbt_cpu *trainer, struct pair *pair)
{
    size_t rows[2] = {0, 0};
    for (unsigned side = 0; side < 2; side++)
        for (size_t block = 0; block < trainer->blocks; block++) {
            const struct span *span =
                gbt_cpu_span(trainer, block, gbt_cpu_child(trainer, pair, side));
            rows[side] += (size_t)(span->end - span->begin);
        }
    pair->counted = rows[RIGHT] < rows[LEFT] ? RIGHT : LEFT;
    pair->counted_rows = rows[pair->counted];
}

void gbt_cpu_partition(struct gbt_cpu *trainer)
{
    double start = trainer->profile ? clock_seconds() : 0;
    pool_run(trainer->pool, trainer->blocks, partition_block, trainer);
    for (size_t i = 0; i < trainer->pair_count; i++)
        choose_counted_child(trainer, &trainer->pairs[i]);
    if (trainer->profile)
        trainer->profile->seconds[GBT_PHASE_PARTITION] += clock_seconds() - start;
}

static float *scores_of(const struct gbt_cpu *trainer, unsigned tree)
{
    return trainer->scores + tree % trainer->model->outputs * trainer->bins.rows;
}

static void add_leaf_values(const struct gbt_cpu *trainer, size_t block, struct final_node node)
{
    size_t first_row = block * trainer->block_rows;
    struct span span = *gbt_cpu_span(trainer, block, node.path);
    const uint16_t *order = trainer->order + first_row;
    float *scores = scores_of(trainer, trainer->model->grown - 1) + first_row;
    if (!node.split) {
        for (size_t i = span.begin; i < span.end; i++)
            scores[order[i]] += node.values[0];
        return;
    }
    const uint8_t *column = column_of(trainer, node.split, first_row);
    /* The side is an index, because a branch on it could not be predicted. */
    for (size_t i = span.begin; i < span.end; i++)
        scores[order[i]] += node.values[gbt_goes_right(node.split, column[order[i]])];
}

/* Returns the sum of their sizes. */
static unsigned make_gradients(const struct gbt_cpu *trainer, unsigned lane, size_t first_row,
                               unsigned rows)
{
    const struct gbt_model *model = trainer->model;
    unsigned tree = model->grown + lane;
    struct gbt_gradient_job job = {
        .scores = scores_of(trainer, tree) + first_row,
        .targets = trainer->targets + first_row,
        .gradients = trainer->all_gradients + lane * trainer->bins.rows + first_row,
        .count = rows,
        .first_salted_row = gbt_tree_salt(model->rules.seed, tree) + (unsigned)first_row,
        .scale = trainer->scale,
        .class_number = tree % model->outputs,
        .class_stride = trainer->bins.rows,
    };
    if (model->rules.classes)
        job.softmax =
            (struct gbt_softmax){.highest_scores = trainer->softmax.highest_scores + first_row,
                                 .sums_of_terms = trainer->softmax.sums_of_terms + first_row};
    return trainer->loops->gradients(&model->rules, &job);
}

/* The first tree of a batch makes the gradients of all its trees. */
static void advance_block(void *context, size_t block, unsigned thread)
{
    const struct gbt_cpu *trainer = context;
    struct scratch *scratch = &trainer->scratch[thread];
    for (size_t i = 0; i < trainer->final_node_count; i++)
        add_leaf_values(trainer, block, trainer->final_nodes[i]);

    size_t first_row = block * trainer->block_rows;
    uint16_t rows = (uint16_t)MIN_OF(trainer->block_rows, trainer->bins.rows - first_row);
    unsigned lanes = trainer->lane == 0 ? MAX_OF(trainer->batch_trees, 1) : 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        scratch->magnitude += make_gradients(trainer, lane, first_row, rows);
    if (trainer->sparse.group_count > 0)
        scratch->total += trainer->loops->add_up(trainer->gradients + first_row, rows);

    uint16_t *order = trainer->order + first_row;
    for (uint16_t i = 0; i < rows; i++)
        order[i] = i;
    *gbt_cpu_span(trainer, block, 0) = (struct span){.begin = 0, .end = rows};
}

static void collect_sums(struct gbt_cpu *trainer)
{
    trainer->magnitude = 0;
    trainer->total = 0;
    for (unsigned thread = 0; thread < pool_threads(trainer->pool); thread++) {
        struct scratch *scratch = &trainer->scratch[thread];
        trainer->magnitude += scratch->magnitude;
        trainer->total += scratch->total;
        scratch->magnitude = 0;
        scratch->total = 0;
    }
}

void gbt_cpu_advance(struct gbt_cpu *trainer)
{
    double start = trainer->profile ? clock_seconds() : 0;
    const struct gbt_model *model = trainer->model;
    trainer->scale = model->grown ? gbt_next_scale(model->rules, trainer->scale, trainer->magnitude)
                                  : model->first_scale;
    unsigned class_number = model->grown % model->outputs;
    trainer->batch_trees = gbt_roots_batch(&trainer->bins, model->outputs, class_number);
    trainer->lane = trainer->batch_trees ? class_number % GBT_LANES : 0;
    trainer->gradients = trainer->all_gradients + trainer->lane * trainer->bins.rows;
    pool_run(trainer->pool, trainer->blocks, advance_block, trainer);
    collect_sums(trainer);
    if (trainer->profile)
        trainer->profile->seconds[GBT_PHASE_GRADIENTS] += clock_seconds() - start;
}
