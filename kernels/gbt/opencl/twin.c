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
    *twin = (struct twin){
        .model = model,
        .shape = shape,
        .targets = pages_allocate(table->rows, sizeof *twin->targets, error),
        .scores = pages_allocate(table->rows, sizeof *twin->scores, error),
        .leaves = pages_allocate(shape.paths, sizeof *twin->leaves, error),
        .gradients = pages_allocate(table->rows, sizeof *twin->gradients, error),
        .paths = pages_allocate(table->rows, sizeof *twin->paths, error),
        .best = pages_allocate(shape.paths, sizeof *twin->best, error),
        .counted_children = pages_allocate(shape.paths, sizeof *twin->counted_children, error),
        .scale = model->first_scale,
    };
    twin->histograms = pages_allocate(shape.paths / 2 * twin_node_words(twin), sizeof(int), error);
    if (error->kind != ERROR_NONE || !gbt_bins_make(&twin->bins, table, model->edges, GBT_FOR_CPU,
                                                    gbt_find_loops("portable"), pool, error))
        return false;
    gbt_model_scale_targets(model, table, twin->targets, pool);
    return true;
}

void twin_close(struct twin *twin)
{
    void *arrays[] = {twin->targets, twin->scores,     twin->leaves, twin->gradients,
                      twin->paths,   twin->histograms, twin->best,   twin->counted_children};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pages_free(arrays[i]);
    gbt_bins_free(&twin->bins);
}

static unsigned bin_of(const struct twin *twin, size_t row, size_t column)
{
    return twin->bins
        .by_row[(column / GBT_GROUP_COLUMNS * twin->bins.rows + row) * twin->bins.row_bytes +
                column % GBT_GROUP_COLUMNS];
}

/* The gradient's word; the hessian's is SLAB_COLUMNS further on. */
static int *cell_of(const struct twin *twin, size_t path, size_t column, size_t bin)
{
    return twin->histograms + path * twin_node_words(twin) +
           (column / SLAB_COLUMNS * twin->shape.slots + bin) * BIN_WORDS + column % SLAB_COLUMNS;
}

void twin_count(struct twin *twin, unsigned nodes)
{
    memset(twin->histograms, 0, nodes * twin_node_words(twin) * sizeof(int));
    for (size_t row = 0; row < twin->bins.rows; row++)
        for (size_t column = 0; column < (size_t)twin->shape.slabs * SLAB_COLUMNS; column++) {
            int *cell = cell_of(twin, twin->paths[row], column, bin_of(twin, row, column));
            cell[0] += twin->gradients[row].gradient;
            cell[SLAB_COLUMNS] += twin->gradients[row].hessian;
        }
}

static struct gbt_candidate search_node(const struct twin *twin, unsigned path)
{
    struct gbt_candidate best = {0};
    for (unsigned column = 0; column < twin->shape.columns; column++) {
        gbt_packed sums[GBT_BIN_SLOTS];
        gbt_packed sum = 0;
        for (unsigned bin = 0; bin < twin->shape.slots; bin++) {
            const int *cell = cell_of(twin, path, column, bin);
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
    for (unsigned path = 0; path < nodes; path++) {
        bool is_searched =
            nodes == 1 || twin->counted_children[path % (nodes / 2)] != COUNT_NEITHER;
        twin->best[path] = is_searched ? search_node(twin, path) : (struct gbt_candidate){0};
    }
}

static void record_node(struct twin *twin, unsigned nodes, unsigned path)
{
    struct gbt_rules rules = twin->model->rules;
    struct gbt_candidate *best = &twin->best[path];
    struct gbt_sums right = gbt_minus(best->total, best->left);
    if (!gbt_is_worthwhile(rules, *best))
        best->split = 0;
    if (best->split || nodes == 1)
        twin->leaves[path] =
            gbt_leaf_value(rules, best->split ? best->left : best->total, twin->scale);
    twin->leaves[nodes + path] = best->split ? gbt_leaf_value(rules, right, twin->scale) : 0;
    twin->counted_children[path] = gbt_child_to_count(rules, *best);
}

void twin_route(struct twin *twin, unsigned nodes)
{
    for (unsigned path = 0; path < nodes; path++)
        record_node(twin, nodes, path);
    for (size_t row = 0; row < twin->bins.rows; row++) {
        unsigned split = twin->best[twin->paths[row]].split;
        if (split && gbt_goes_right(split, bin_of(twin, row, gbt_split_column(split))))
            twin->paths[row] = (uint16_t)(twin->paths[row] + nodes);
    }
}

void twin_advance(struct twin *twin, unsigned tree)
{
    struct gbt_rules rules = twin->model->rules;
    if (tree > 0)
        twin->scale = gbt_next_scale(rules, twin->scale, twin->magnitude);
    twin->magnitude = 0;
    for (size_t row = 0; row < twin->bins.rows; row++) {
        twin->scores[row] += twin->leaves[twin->paths[row]];
        float score = twin->scores[row];
        unsigned random = gbt_mix(gbt_tree_salt(rules.seed, tree) + (unsigned)row);
        twin->gradients[row] =
            rules.logistic
                ? gbt_logistic_gradient(score, twin->targets[row], twin->scale, rules.hessian_scale,
                                        random)
                : gbt_squared_error_gradient(score, twin->targets[row], twin->scale, random);
        twin->magnitude += (unsigned)abs(twin->gradients[row].gradient);
        twin->paths[row] = 0;
    }
}
