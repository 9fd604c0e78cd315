#include "kernels/gbt/opencl/twin.h"

#include "base/list.h"
#include "base/os/pages.h"

#include <stdlib.h>

size_t twin_node_words(const struct twin *twin)
{
    return (size_t)twin->shape.slabs * twin->shape.slots * BIN_WORDS;
}

bool twin_open(struct twin *twin, const struct gbt_model *model, struct gbt_shape shape,
               const struct table *table, struct pool *pool, struct error *error)
{
    size_t paths = (size_t)shape.paths * shape.trees;
    size_t rows = table->rows * shape.trees;
    *twin = (struct twin){
        .model = model,
        .shape = shape,
        .targets = pages_allocate(table->rows, sizeof *twin->targets, error),
        .scores = pages_allocate(table->rows * model->outputs, sizeof *twin->scores, error),
        .highest_scores = pages_allocate(table->rows, sizeof *twin->highest_scores, error),
        .sums_of_terms = pages_allocate(table->rows, sizeof *twin->sums_of_terms, error),
        .leaves = pages_allocate(paths, sizeof *twin->leaves, error),
        .gradients = pages_allocate(rows, sizeof *twin->gradients, error),
        .paths = pages_allocate(rows, sizeof *twin->paths, error),
        .best = pages_allocate(paths, sizeof *twin->best, error),
        .counted_children = pages_allocate(paths, sizeof *twin->counted_children, error),
        .scale = model->first_scale,
    };
    twin->histograms = pages_allocate(paths / 2 * twin_node_words(twin), sizeof(int), error);
    if (error->kind != ERROR_NONE ||
        !gbt_bins_make(&twin->bins, table, model->edges, GBT_FOR_DEVICE, gbt_find_loops("portable"),
                       pool, error))
        return false;
    gbt_model_scale_targets(model, table, twin->targets);
    return true;
}

void twin_close(struct twin *twin)
{
    void *arrays[] = {
        twin->targets,        twin->scores,       twin->leaves, twin->gradients,
        twin->paths,          twin->histograms,   twin->best,   twin->counted_children,
        twin->highest_scores, twin->sums_of_terms};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pages_free(arrays[i]);
    gbt_bins_free(&twin->bins);
}

void twin_take_samples(const struct table *table, struct gbt_columns batch, unsigned *keys)
{
    for (size_t column = batch.first; column < batch.first + batch.count; column++)
        for (unsigned i = 0; i < GBT_SAMPLE_ROWS; i++) {
            size_t row = gbt_sample_row(i, (unsigned)table->rows);
            *keys++ = gbt_order_key(table->values[row * table->columns + column]);
        }
}

static void order_pairs(unsigned *keys, size_t count, size_t length, size_t distance)
{
    for (size_t start = 0; start < count; start += 2 * distance) {
        bool falls = start % GBT_SAMPLE_ROWS & length;
        for (size_t i = start; i < start + distance; i++) {
            unsigned low = MIN_OF(keys[i], keys[i + distance]);
            unsigned high = MAX_OF(keys[i], keys[i + distance]);
            keys[i] = falls ? high : low;
            keys[i + distance] = falls ? low : high;
        }
    }
}

void twin_sort_samples(struct gbt_sort_step step, unsigned *keys, size_t count)
{
    if (step.distance) {
        order_pairs(keys, count, step.length, step.distance);
        return;
    }
    for (size_t length = step.length; length <= step.longest; length *= 2)
        for (size_t distance = MIN_OF(length, SORT_TILE) / 2; distance > 0; distance /= 2)
            order_pairs(keys, count, length, distance);
}

static unsigned bin_of(const struct twin *twin, size_t row, size_t column)
{
    return twin->bins
        .by_row[(column / GBT_GROUP_COLUMNS * twin->bins.rows + row) * twin->bins.row_bytes +
                column % GBT_GROUP_COLUMNS];
}

/* The gradient's word; the hessian's is SLAB_COLUMNS further on. */
static int *cell_of(const struct twin *twin, size_t node, size_t column, size_t bin)
{
    return twin->histograms + node * twin_node_words(twin) +
           (column / SLAB_COLUMNS * twin->shape.slots + bin) * BIN_WORDS + column % SLAB_COLUMNS;
}

static void count_tree(struct twin *twin, unsigned tree)
{
    for (size_t row = 0; row < twin->bins.rows; row++) {
        size_t at = tree * twin->bins.rows + row;
        unsigned node = gbt_batch_node(twin->shape, tree, twin->paths[at]);
        for (size_t column = 0; column < (size_t)twin->shape.slabs * SLAB_COLUMNS; column++) {
            int *cell = cell_of(twin, node, column, bin_of(twin, row, column));
            cell[0] += twin->gradients[at].gradient;
            cell[SLAB_COLUMNS] += twin->gradients[at].hessian;
        }
    }
}

void twin_count(struct twin *twin, unsigned nodes)
{
    memset(twin->histograms, 0, twin_node_words(twin) * nodes * twin->shape.trees * sizeof(int));
    for (unsigned tree = 0; tree < twin->shape.trees; tree++)
        count_tree(twin, tree);
}

static struct gbt_candidate search_node(const struct twin *twin, unsigned node)
{
    struct gbt_candidate best = {0};
    for (unsigned column = 0; column < twin->shape.columns; column++) {
        gbt_packed sums[GBT_BIN_SLOTS];
        gbt_packed sum = 0;
        for (unsigned bin = 0; bin < twin->shape.slots; bin++) {
            const int *cell = cell_of(twin, node, column, bin);
            sum += gbt_pack((struct gbt_sums){.gradient = cell[0], .hessian = cell[SLAB_COLUMNS]});
            sums[bin] = sum;
        }
        best.total = gbt_unpack(sum);
        struct gbt_column summed = {.sums = sums, .slots = twin->shape.slots, .number = column};
        gbt_find_loops("portable")->search(&twin->model->rules, summed, &best);
    }
    return best;
}

void twin_search(struct twin *twin, unsigned nodes)
{
    unsigned pairs = nodes / 2 * twin->shape.trees;
    for (unsigned node = 0; node < nodes * twin->shape.trees; node++) {
        bool is_searched = pairs == 0 || twin->counted_children[node % pairs] != COUNT_NEITHER;
        twin->best[node] = is_searched ? search_node(twin, node) : (struct gbt_candidate){0};
    }
}

static void record_node(struct twin *twin, unsigned tree, unsigned nodes, unsigned path)
{
    struct gbt_rules rules = twin->model->rules;
    unsigned node = gbt_batch_node(twin->shape, tree, path);
    struct gbt_candidate *best = &twin->best[node];
    struct gbt_sums right = gbt_minus(best->total, best->left);
    float *leaves = twin->leaves + (size_t)tree * twin->shape.paths;
    if (!gbt_is_worthwhile(rules, *best))
        best->split = 0;
    if (best->split || nodes == 1)
        leaves[path] = gbt_leaf_value(rules, best->split ? best->left : best->total, twin->scale);
    leaves[nodes + path] = best->split ? gbt_leaf_value(rules, right, twin->scale) : 0;
    twin->counted_children[node] = gbt_child_to_count(rules, *best);
}

void twin_route(struct twin *twin, unsigned nodes)
{
    for (unsigned tree = 0; tree < twin->shape.trees; tree++) {
        uint16_t *paths = twin->paths + tree * twin->bins.rows;
        for (unsigned path = 0; path < nodes; path++)
            record_node(twin, tree, nodes, path);
        for (size_t row = 0; row < twin->bins.rows; row++) {
            unsigned split = twin->best[gbt_batch_node(twin->shape, tree, paths[row])].split;
            if (split && gbt_goes_right(split, bin_of(twin, row, gbt_split_column(split))))
                paths[row] = (uint16_t)(paths[row] + nodes);
        }
    }
}

static void add_leaves(struct twin *twin, size_t tree)
{
    size_t rows = twin->bins.rows;
    float *scores = twin->scores + (twin->shape.first_class + tree) * rows;
    uint16_t *paths = twin->paths + tree * rows;
    for (size_t row = 0; row < rows; row++) {
        scores[row] += twin->leaves[tree * twin->shape.paths + paths[row]];
        paths[row] = 0;
    }
}

void twin_advance(struct twin *twin, unsigned round)
{
    struct gbt_rules rules = twin->model->rules;
    for (size_t tree = 0; tree < twin->shape.trees; tree++)
        add_leaves(twin, tree);
    if (rules.classes)
        return;
    if (round > 0)
        twin->scale = gbt_next_scale(rules, twin->scale, twin->magnitude);
    twin->magnitude = 0;
    for (size_t row = 0; row < twin->bins.rows; row++) {
        float score = twin->scores[row];
        unsigned random = gbt_mix(gbt_tree_salt(rules.seed, round) + (unsigned)row);
        twin->gradients[row] =
            rules.logistic
                ? gbt_logistic_gradient(score, twin->targets[row], twin->scale, rules.hessian_scale,
                                        random)
                : gbt_squared_error_gradient(score, twin->targets[row], twin->scale, random);
        twin->magnitude += (unsigned)abs(twin->gradients[row].gradient);
    }
}

static void start_softmax(struct twin *twin, size_t row)
{
    size_t rows = twin->bins.rows;
    size_t classes = twin->model->rules.classes;
    float highest = twin->scores[row];
    for (size_t number = 1; number < classes; number++)
        highest = MAX_OF(twin->scores[number * rows + row], highest);
    twin->highest_scores[row] = highest;
    twin->sums_of_terms[row] = 0;
    for (size_t number = 0; number < classes; number++)
        twin->sums_of_terms[row] += gbt_softmax_term(twin->scores[number * rows + row], highest);
}

void twin_softmax(struct twin *twin, unsigned round)
{
    struct gbt_rules rules = twin->model->rules;
    size_t rows = twin->bins.rows;
    for (size_t row = 0; twin->shape.first_class == 0 && row < rows; row++)
        start_softmax(twin, row);
    for (unsigned tree = 0; tree < twin->shape.trees; tree++) {
        size_t number = twin->shape.first_class + tree;
        unsigned salt = gbt_tree_salt(rules.seed, gbt_tree_number(rules, twin->shape, round, tree));
        for (size_t row = 0; row < rows; row++)
            twin->gradients[tree * rows + row] = gbt_softmax_gradient(
                gbt_softmax_term(twin->scores[number * rows + row], twin->highest_scores[row]),
                twin->sums_of_terms[row], (size_t)twin->targets[row] == number, twin->scale,
                rules.hessian_scale, gbt_mix(salt + (unsigned)row));
    }
}
