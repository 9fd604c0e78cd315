/* The gradients of a batch of classes. */

/* A row's highest score, and the sum of its softmax's terms. */
static inline float2 start_softmax(__global const float *scores, uint classes, size_t class_stride)
{
    float highest = scores[0];
    for (uint number = 1; number < classes; number++) {
        float score = scores[number * class_stride];
        highest = score > highest ? score : highest;
    }
    float sum = 0.0F;
    for (uint number = 0; number < classes; number++)
        sum += gbt_softmax_term(scores[number * class_stride], highest);
    return (float2)(highest, sum);
}

/* A round's first batch keeps each row's softmax for the others, as it will change the scores. */
__kernel __attribute__((reqd_work_group_size(ROUTE_GROUP, 1, 1))) void
make_softmax_gradients(uint round, struct gbt_shape shape, struct gbt_shard shard,
                       struct gbt_rules rules, __global const struct gbt_round *rounds,
                       __global const float *targets, __global const float *scores,
                       __global float2 *softmaxes, __global int2 *gradients)
{
    float scale = rounds[round].scale;
    for (uint row = get_global_id(0); row < shard.rows; row += get_global_size(0)) {
        if (shape.first_class == 0)
            softmaxes[row] = start_softmax(scores + row, rules.classes, shard.rows);
        float2 softmax = softmaxes[row];
        uint own_class = (uint)targets[row];
        for (uint tree = 0; tree < shape.trees; tree++) {
            uint number = shape.first_class + tree;
            uint salt = gbt_tree_salt(rules.seed, gbt_tree_number(rules, shape, round, tree));
            float term = gbt_softmax_term(scores[(size_t)number * shard.rows + row], softmax.x);
            struct gbt_sums sums =
                gbt_softmax_gradient(term, softmax.y, number == own_class, scale,
                                     rules.hessian_scale, gbt_mix(salt + shard.first_row + row));
            gradients[tree * shard.rows + row] = (int2)(sums.gradient, sums.hessian);
        }
    }
}
