/* Grows trees level by level. */
#include "kernels/gbt/cpu/state.h"

static struct pair new_pair(unsigned path, unsigned split, bool can_split_left,
                            bool can_split_right)
{
    return (struct pair){.path = path,
                         .split = split,
                         .can_split = {can_split_left, can_split_right},
                         .best = {{.merit = -1}, {.merit = -1}}};
}

/* Writes a searched node into the tree. Returns whether its children are to be searched, and
 * if so sets `next` to them. */
static bool record_node(struct gbt_cpu *trainer, unsigned path, struct gbt_candidate best,
                        struct pair *next)
{
    struct gbt_model *model = trainer->model;
    struct gbt_rules rules = model->rules;
    size_t level_start = (size_t)1 << trainer->level;
    float *leaf = &model->leaves[model->grown * model->paths + path];
    if (!gbt_is_worthwhile(rules, best)) {
        if (trainer->level == 0)
            *leaf = gbt_leaf_value(rules, best.total, trainer->scale);
        trainer->final_nodes[trainer->final_node_count++] =
            (struct final_node){.path = path, .split = 0, .values = {*leaf, 0}};
        return false;
    }
    struct gbt_sums right = gbt_minus(best.total, best.left);
    model->splits[model->grown * model->paths + level_start + path] = best.split;
    leaf[0] = gbt_leaf_value(rules, best.left, trainer->scale);
    leaf[level_start] = gbt_leaf_value(rules, right, trainer->scale);
    struct pair pair =
        new_pair(path, best.split, gbt_can_split(rules, best.left), gbt_can_split(rules, right));
    if (trainer->level + 1 < model->training.depth &&
        (pair.can_split[LEFT] || pair.can_split[RIGHT])) {
        pair.totals[LEFT] = gbt_pack(best.left);
        pair.totals[RIGHT] = gbt_pack(right);
        *next = pair;
        return true;
    }
    trainer->final_nodes[trainer->final_node_count++] = (struct final_node){
        .path = path, .split = best.split, .values = {leaf[0], leaf[level_start]}};
    return false;
}

static void record_level(struct gbt_cpu *trainer)
{
    struct pair *searched = trainer->pairs;
    unsigned sides = trainer->level ? 2 : 1;
    size_t count = 0;
    for (const struct pair *pair = searched; pair < searched + trainer->pair_count; pair++)
        for (unsigned side = 0; side < sides; side++)
            if (record_node(trainer, gbt_cpu_child(trainer, pair, side), pair->best[side],
                            &trainer->next_pairs[count]))
                count++;
    trainer->pairs = trainer->next_pairs;
    trainer->next_pairs = searched;
    trainer->pair_count = count;
    trainer->level++;
}

static void grow_tree(struct gbt_cpu *trainer)
{
    trainer->level = 0;
    trainer->final_node_count = 0;
    trainer->pair_count = 1;
    trainer->pairs[0] = new_pair(0, 0, true, false);
    trainer->pairs[0].counted_rows = trainer->bins.rows;
    trainer->pairs[0].totals[LEFT] = trainer->total;
    for (;;) {
        gbt_cpu_search_level(trainer);
        record_level(trainer);
        if (trainer->pair_count == 0)
            break;
        gbt_cpu_partition(trainer);
    }
    trainer->model->grown++;
}

void gbt_cpu_boost(struct gbt_cpu *trainer, unsigned rounds)
{
    for (unsigned i = 0; i < rounds * trainer->model->outputs; i++) {
        gbt_cpu_advance(trainer);
        grow_tree(trainer);
    }
}
