/* The plain loops are the trainer's inner loops in plain C, written so that compilers vectorise
 * them. Each instruction set's file inlines them into functions of its own target. */
#pragma once

#include "base/list.h"
#include "kernels/gbt/cpu/loops.h"

#include <stdlib.h>

GBT_INLINE void plain_start_softmax(const struct gbt_gradient_job *job, unsigned classes)
{
    enum { TILE_ROWS = 512 }; /* so that the second pass finds the scores in the cache */
    for (size_t first = 0; first < job->count; first += TILE_ROWS) {
        size_t count = MIN_OF(job->count - first, TILE_ROWS);
        float *restrict highest = job->softmax.highest_scores + first;
        float *restrict sums = job->softmax.sums_of_terms + first;
        memcpy(highest, job->scores + first, count * sizeof *highest);
        memset(sums, 0, count * sizeof *sums);
        for (size_t number = 1; number < classes; number++) {
            const float *restrict scores = job->scores + number * job->class_stride + first;
            for (size_t i = 0; i < count; i++)
                highest[i] = scores[i] > highest[i] ? scores[i] : highest[i];
        }
        for (size_t number = 0; number < classes; number++) {
            const float *restrict scores = job->scores + number * job->class_stride + first;
            for (size_t i = 0; i < count; i++)
                sums[i] += gbt_softmax_term(scores[i], highest[i]);
        }
    }
}

GBT_INLINE void plain_softmax_gradients(struct gbt_rules rules, struct gbt_gradient_job job)
{
    if (job.class_number == 0)
        plain_start_softmax(&job, rules.classes);
    gbt_packed *restrict gradients = job.gradients;
    unsigned salted = job.first_salted_row;
    for (size_t i = 0; i < job.count; i++, salted++) {
        float term = gbt_softmax_term(job.scores[i], job.softmax.highest_scores[i]);
        int is_own_class = (int)job.targets[i] == (int)job.class_number;
        gradients[i] =
            gbt_pack(gbt_softmax_gradient(term, job.softmax.sums_of_terms[i], is_own_class,
                                          job.scale, rules.hessian_scale, gbt_mix(salted)));
    }
}

GBT_INLINE unsigned plain_gradients(const struct gbt_rules *rules,
                                    const struct gbt_gradient_job *job)
{
    const float *restrict scores = job->scores;
    const float *restrict targets = job->targets;
    gbt_packed *restrict gradients = job->gradients;
    size_t count = job->count;
    unsigned salted = job->first_salted_row;
    float scale = job->scale;
    float hessian_scale = rules->hessian_scale;
    unsigned magnitude = 0;
    if (rules->classes) {
        plain_softmax_gradients(*rules, *job);
        return 0;
    }
    if (rules->logistic) {
        for (size_t i = 0; i < count; i++, salted++)
            gradients[i] = gbt_pack(gbt_logistic_gradient(scores[i], targets[i], scale,
                                                          hessian_scale, gbt_mix(salted)));
        return 0; /* its scale is fixed, so nothing reads this */
    }
    for (size_t i = 0; i < count; i++, salted++) {
        struct gbt_sums row =
            gbt_squared_error_gradient(scores[i], targets[i], scale, gbt_mix(salted));
        magnitude += (unsigned)abs(row.gradient);
        gradients[i] = gbt_pack(row);
    }
    return magnitude;
}

GBT_INLINE gbt_packed plain_add_up(const gbt_packed *values, size_t count)
{
    gbt_packed sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

GBT_INLINE void plain_add_lanes(struct gbt_lane_job job)
{
    for (size_t row = 0; row < job.rows; row++) {
        const uint8_t *bins = job.bins + row * job.row_bytes;
        gbt_lanes gradients = job.gradients[row];
#pragma GCC unroll 4
        for (size_t column = 0; column < job.columns; column++)
            job.counts[column][bins[column]] += gradients;
    }
}

GBT_INLINE void plain_accumulate(gbt_packed *restrict counts, gbt_packed *restrict sums,
                                 unsigned slots)
{
    gbt_packed sum = 0;
#pragma GCC unroll 8
    for (size_t bin = 0; bin < slots; bin++) {
        sum += counts[bin];
        sums[bin] = sum;
    }
    memset(counts, 0, slots * sizeof *counts);
}

GBT_INLINE void plain_subtract(const gbt_packed *whole, const gbt_packed *part, gbt_packed *rest,
                               unsigned slots)
{
    for (size_t bin = 0; bin < slots; bin++)
        rest[bin] = whole[bin] - part[bin];
}

GBT_INLINE void plain_search_direction(struct gbt_rules rules, struct gbt_column column,
                                       unsigned missing_right, struct gbt_candidate *best)
{
    struct gbt_sums total = gbt_unpack(column.sums[column.slots - 1]);
    gbt_packed not_left = missing_right ? column.sums[0] : 0;
    int merits[GBT_BIN_SLOTS];
    int highest = 0;
    /* The maximum is a selection, and its bin is found afterwards, so that this loop vectorises. */
    for (size_t bin = 0; bin < column.slots; bin++) {
        merits[bin] = gbt_merit(rules, gbt_unpack(column.sums[bin] - not_left), total);
        highest = merits[bin] > highest ? merits[bin] : highest;
    }
    for (unsigned bin = 0; highest > best->merit && bin < column.slots; bin++)
        if (merits[bin] == highest)
            *best = (struct gbt_candidate){
                .merit = highest,
                .split = gbt_split(column.number, missing_right, bin),
                .left = gbt_unpack(column.sums[bin] - not_left),
                .total = total,
            };
}

GBT_INLINE void plain_search(const struct gbt_rules *rules, struct gbt_column column,
                             struct gbt_candidate *best)
{
    plain_search_direction(*rules, column, 0, best);
    if (column.sums[0])
        plain_search_direction(*rules, column, 1, best);
}

/* Carries on a partition that has `left` rows at the front and `right` rows in `spare`. Each row
 * is written to both sides and one count moves on, so there is no branch to mispredict. */
GBT_INLINE size_t plain_partition_rest(uint16_t *rows, size_t count, const uint8_t *column,
                                       unsigned split, uint16_t *spare, size_t left, size_t right)
{
#pragma GCC unroll 4
    for (size_t i = left + right; i < count; i++) {
        uint16_t row = rows[i];
        size_t goes_right = gbt_goes_right(split, column[row]);
        rows[i - right] = row;
        spare[right] = row;
        right += goes_right;
    }
    memcpy(rows + count - right, spare, right * sizeof *rows);
    return count - right;
}

/* Defines the functions that every instruction set takes from this file as they are. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is an attribute */
#define PLAIN_LOOPS(target)                                                                        \
    target static unsigned gradients(const struct gbt_rules *rules,                                \
                                     const struct gbt_gradient_job *job)                           \
    {                                                                                              \
        return plain_gradients(rules, job);                                                        \
    }                                                                                              \
    target static gbt_packed add_up(const gbt_packed *values, size_t count)                        \
    {                                                                                              \
        return plain_add_up(values, count);                                                        \
    }                                                                                              \
    target static void add_lanes(const struct gbt_lane_job *job)                                   \
    {                                                                                              \
        plain_add_lanes(*job);                                                                     \
    }                                                                                              \
    target static void subtract(const gbt_packed *whole, const gbt_packed *part, gbt_packed *rest, \
                                unsigned slots)                                                    \
    {                                                                                              \
        plain_subtract(whole, part, rest, slots);                                                  \
    }                                                                                              \
    target static void search(const struct gbt_rules *rules, struct gbt_column column,             \
                              struct gbt_candidate *best)                                          \
    {                                                                                              \
        plain_search(rules, column, best);                                                         \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

extern const struct gbt_loops gbt_avx512_loops, gbt_avx2_loops;
void gbt_portable_accumulate(gbt_packed *counts, gbt_packed *sums, unsigned slots);
