/* Sends rows down a level. Rows stay in table order and each carries its path, so every read is
 * sequential. A work-group serves one tree of the batch. It decides that tree's nodes for itself,
 * which saves a launch, and the tree's first group also writes them into the model. A tree's nodes
 * are numbered `nodes + path`, as in a heap. */

#define MAX_NODES (1 << (GBT_MAX_DEPTH - 1))

/* A work-group's tree, and its place among the groups of that tree. */
struct share {
    uint tree, group, groups;
};

static inline struct share share_of_group(struct gbt_shape shape)
{
    struct share share = {(uint)get_group_id(0) % shape.trees, (uint)get_group_id(0) / shape.trees,
                          (uint)get_num_groups(0) / shape.trees};
    return share;
}

/* A node's best split over all slabs; its `split` is 0 if the node stays a leaf. */
static inline struct gbt_candidate best_candidate(struct gbt_rules rules, uint slabs,
                                                  __global const struct gbt_candidate *candidates)
{
    uint best_slab = 0;
    int best_merit = candidates[0].merit;
    for (uint slab = 1; slab < slabs; slab++) {
        int merit = candidates[slab].merit;
        best_slab = merit > best_merit ? slab : best_slab;
        best_merit = max(merit, best_merit);
    }
    struct gbt_candidate best = candidates[best_slab];
    best.split = gbt_is_worthwhile(rules, best) ? best.split : 0;
    return best;
}

/* The values of a node's two children, or of the node itself in x. */
static inline float2 values_of(struct gbt_rules rules, struct gbt_candidate best, float scale)
{
    return (float2)(gbt_leaf_value(rules, best.split ? best.left : best.total, scale),
                    gbt_leaf_value(rules, gbt_minus(best.total, best.left), scale));
}

static inline void write_node(__global uint *splits, __global float *leaves, uint nodes, uint path,
                              uint split, float2 values)
{
    if (split || nodes == 1)
        leaves[path] = values.x;
    if (split) {
        leaves[nodes + path] = values.y;
        splits[nodes + path] = split;
    }
}

/* Each node owns a stretch of the list as long as its rows: the counted child takes the front of
 * its parent's, and the other child what follows. */
static inline uint list_start_of(struct gbt_shape shape, struct gbt_shard shard, uint tree,
                                 uint nodes, uint path, __global const uint *counted_children,
                                 __global const uint *list_starts, __global const uint *list_sizes)
{
    if (nodes == 1)
        return tree * shard.rows;
    uint parent = gbt_batch_node(shape, tree, nodes / 2 + path % (nodes / 2));
    uint side = path < nodes / 2 ? COUNT_LEFT : COUNT_RIGHT;
    return list_starts[parent] + (counted_children[parent] == side ? 0 : list_sizes[parent]);
}

static inline uint side_of(uint split, __global const uchar *by_column, uint rows, uint row)
{
    return split ? gbt_goes_right(split, by_column[(size_t)gbt_split_column(split) * rows + row])
                 : 0;
}

/* Every level but the last: moves rows to their children, and lists those to be counted. */
__kernel __attribute__((reqd_work_group_size(ROUTE_GROUP, 1, 1))) void
route_rows(uint round, uint nodes, struct gbt_shape shape, struct gbt_shard shard,
           struct gbt_rules rules, __global const struct gbt_candidate *candidates,
           __global const struct gbt_round *rounds, __global uint *splits, __global float *leaves,
           __global const uchar *by_column, __global ushort *paths, __global uint *list_sizes,
           __global const int2 *gradients, __global uint *counted_children,
           __global uint *list_starts, __global int4 *list)
{
    __local uint decisions[MAX_NODES / 2]; /* the split, and above it the child to count */
    __local uint starts[MAX_NODES / 2];
    __local uint listed[MAX_NODES / 2];
    __local uint places[MAX_NODES / 2];
    uint item = get_local_id(0);
    struct share share = share_of_group(shape);
    uint tree = share.tree;
    paths += tree * shard.rows;
    gradients += tree * shard.rows;

    for (uint path = item; path < nodes; path += ROUTE_GROUP) {
        uint start = list_start_of(shape, shard, tree, nodes, path, counted_children, list_starts,
                                   list_sizes);
        struct gbt_candidate best = best_candidate(
            rules, shape.slabs, candidates + gbt_batch_node(shape, tree, path) * shape.slabs);
        uint counted = gbt_child_to_count(rules, best);
        decisions[path] = counted << 30 | best.split;
        starts[path] = start;
        listed[path] = 0;
        if (share.group == 0) {
            size_t first = (size_t)gbt_tree_number(rules, shape, round, tree) * shape.paths;
            write_node(splits + first, leaves + first, nodes, path, best.split,
                       values_of(rules, best, rounds[round].scale));
            counted_children[gbt_batch_node(shape, tree, nodes + path)] = counted;
            list_starts[gbt_batch_node(shape, tree, nodes + path)] = start;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint tile = share.group * ROUTE_GROUP * TILE_ROWS; tile < shard.rows;
         tile += share.groups * ROUTE_GROUP * TILE_ROWS) {
        uint path[TILE_ROWS], right[TILE_ROWS], rank[TILE_ROWS];
        int2 sums[TILE_ROWS];
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++) {
            uint row = tile + i * ROUTE_GROUP + item;
            path[i] = nodes > 1 && row < shard.rows ? paths[row] : 0;
        }
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++) {
            uint row = min(tile + i * ROUTE_GROUP + item, shard.rows - 1);
            right[i] = side_of(decisions[path[i]] & 0x3FFFFFFF, by_column, shard.rows, row);
            sums[i] = gradients[row];
        }
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++) {
            uint row = tile + i * ROUTE_GROUP + item;
            bool is_counted = row < shard.rows && decisions[path[i]] >> 30 == COUNT_LEFT + right[i];
            rank[i] = is_counted ? atomic_inc(&listed[path[i]]) : UINT_MAX;
            if (row < shard.rows)
                paths[row] = (ushort)(path[i] + right[i] * nodes);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint node = item; node < nodes; node += ROUTE_GROUP) {
            __global uint *size = &list_sizes[gbt_batch_node(shape, tree, nodes + node)];
            if (listed[node])
                places[node] = starts[node] + atomic_add(size, listed[node]);
            listed[node] = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++)
            if (rank[i] != UINT_MAX)
                list[places[path[i]] + rank[i]] =
                    (int4)((int)(tile + i * ROUTE_GROUP + item), sums[i], 0);
    }
}

static inline uint write_gradient(struct gbt_rules rules, float score, float target, float scale,
                                  uint salted_row, __global int2 *gradient)
{
    uint random = gbt_mix(salted_row);
    struct gbt_sums sums =
        rules.logistic ? gbt_logistic_gradient(score, target, scale, rules.hessian_scale, random)
                       : gbt_squared_error_gradient(score, target, scale, random);
    *gradient = (int2)(sums.gradient, sums.hessian);
    return abs(sums.gradient);
}

/* The last level of the round before `round`, fused with the score update and the gradients of
 * `round`. Before the first round there is no level to finish, and `nodes` is 0. The gradients of
 * softmax must wait for all classes' scores, so they are left to `make_softmax_gradients`. */
__kernel __attribute__((reqd_work_group_size(ROUTE_GROUP, 1, 1))) void
advance_rows(uint round, uint nodes, struct gbt_shape shape, struct gbt_shard shard,
             struct gbt_rules rules, __global const struct gbt_candidate *candidates,
             __global struct gbt_round *rounds, __global uint *splits, __global float *leaves,
             __global const uchar *by_column, __global const ushort *paths,
             __global uint *list_sizes, __global int2 *gradients, __global const float *targets,
             __global float *scores)
{
    __local uint last_splits[MAX_NODES];
    __local float values[2 * MAX_NODES];
    __local uint group_magnitude;
    uint item = get_local_id(0);
    struct share share = share_of_group(shape);
    uint tree = share.tree;
    paths += tree * shard.rows;
    scores += (size_t)(shape.first_class + tree) * shard.rows;
    struct gbt_round last = {rounds[nodes ? round - 1 : 0].scale,
                             nodes ? rounds[round - 1].magnitude : 0};
    float scale = nodes ? gbt_next_scale(rules, last.scale, last.magnitude) : last.scale;

    for (uint path = item; path < nodes; path += ROUTE_GROUP) {
        size_t first = (size_t)gbt_tree_number(rules, shape, round - 1, tree) * shape.paths;
        struct gbt_candidate best = best_candidate(
            rules, shape.slabs, candidates + gbt_batch_node(shape, tree, path) * shape.slabs);
        float2 children = values_of(rules, best, last.scale);
        last_splits[path] = best.split;
        values[path] = best.split || nodes == 1 ? children.x : leaves[first + path];
        values[nodes + path] = children.y;
        if (share.group == 0)
            write_node(splits + first, leaves + first, nodes, path, best.split, children);
    }
    for (uint node = get_global_id(0); node < shape.paths * shape.trees; node += get_global_size(0))
        list_sizes[node] = 0;
    if (nodes && get_global_id(0) == 0)
        rounds[round].scale = scale;
    if (item == 0)
        group_magnitude = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint salt = gbt_tree_salt(rules.seed, round) + shard.first_row;
    uint magnitude = 0;
    for (uint tile = share.group * ROUTE_GROUP * TILE_ROWS + item; tile < shard.rows;
         tile += share.groups * ROUTE_GROUP * TILE_ROWS) {
        uint path[TILE_ROWS];
        float score[TILE_ROWS], target[TILE_ROWS];
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++) {
            uint row = tile + i * ROUTE_GROUP;
            path[i] = nodes > 1 && row < shard.rows ? paths[row] : 0;
            score[i] = nodes && row < shard.rows ? scores[row] : 0.0F;
            target[i] = !rules.classes && row < shard.rows ? targets[row] : 0.0F;
        }
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++) {
            uint row = min(tile + i * ROUTE_GROUP, shard.rows - 1);
            if (nodes)
                score[i] += values[path[i] + nodes * side_of(last_splits[path[i]], by_column,
                                                             shard.rows, row)];
        }
#pragma unroll
        for (uint i = 0; i < TILE_ROWS; i++) {
            uint row = tile + i * ROUTE_GROUP;
            if (row < shard.rows)
                scores[row] = score[i];
            if (row < shard.rows && !rules.classes)
                magnitude +=
                    write_gradient(rules, score[i], target[i], scale, salt + row, gradients + row);
        }
    }
    if (!rules.logistic)
        atomic_add(&group_magnitude, magnitude);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0 && group_magnitude)
        atomic_add(&rounds[round].magnitude, group_magnitude);
}
