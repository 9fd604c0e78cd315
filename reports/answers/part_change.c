/* One part of one run, against the same part of another. */
#include "reports/answers/contrast.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct part_change whole_change(enum change_form form, size_t count)
{
    return (struct part_change){
        .form = form,
        .difference = {
            .count = count, .changed = MAX_OF(count, 1), .largest = INFINITY, .usual = INFINITY}};
}

/* Any two texts are equally far apart. */
static struct difference difference_of_texts(const struct number_pair *hashes)
{
    const unsigned char *before = (const void *)hashes->before;
    const unsigned char *after = (const void *)hashes->after;
    struct difference difference = {.count = hashes->count};
    for (size_t i = 0; i < hashes->count * sizeof(double); i += sizeof(double))
        difference.changed += memcmp(before + i, after + i, sizeof(double)) != 0;
    difference.largest = difference.changed > 0;
    difference.usual = (double)difference.changed / (double)MAX_OF(hashes->count, 1);
    return difference;
}

static bool bound_moved(double before, double after, double magnitude, double tolerance)
{
    return fabs(after - before) > tolerance * fmax(fmax(fabs(before), fabs(after)), magnitude);
}

/* Rounding mostly cancels in a sum, while the user's own tolerance may be used up by each value. */
static void look_between_rows(const struct part *before, const struct part *after, double tolerance,
                              bool is_default, struct part_change *change)
{
    const double share_that_adds_up = 0.01;
    double *sums[] = {part_read_block_sums(before), part_read_block_sums(after)};
    double magnitude = change->difference.magnitude;
    double block = (double)before->count / BLOCK_SUMS;
    double share = is_default ? fmax(share_that_adds_up, 1 / sqrt(block)) : 1;
    double largest = 0;
    bool has_moved = tolerance == 0 || before->nans != after->nans ||
                     bound_moved(before->low, after->low, magnitude, tolerance) ||
                     bound_moved(before->high, after->high, magnitude, tolerance);
    for (size_t i = 0; sums[0] && sums[1] && i < BLOCK_SUMS; i++) {
        has_moved |= bound_moved(sums[0][i], sums[1][i], block * magnitude, share * tolerance);
        largest = fmax(largest, fabs(sums[1][i] - sums[0][i]));
    }
    if (has_moved) {
        change->form = CHANGE_UNSTORED;
        change->difference.changed = 1;
        change->difference.largest = largest > 0 ? largest : (double)INFINITY;
    } else if (!sums[0] || !sums[1]) {
        change->form = CHANGE_UNKNOWN;
    }
    free(sums[0]);
    free(sums[1]);
}

static struct part_change change_of_values(const struct part *before, const struct part *after,
                                           const struct number_pair *pair, double tolerance)
{
    bool is_default = tolerance < 0;
    struct part_change change = {0};
    if (before->kind == PART_TEXTS) {
        tolerance = 0;
        change.difference = difference_of_texts(pair);
    } else {
        double of_type = fmax(tolerance_of_type(before->type), tolerance_of_type(after->type));
        tolerance = is_default ? tolerance_of_values(pair, of_type) : tolerance;
        change.difference = difference_of(pair, tolerance);
    }
    /* The digests differ, and also cover the last bits of integers that float64 cannot hold. */
    if (change.difference.changed == 0 && (before->stored < before->count || tolerance == 0))
        look_between_rows(before, after, tolerance, is_default, &change);
    return change;
}

struct part_change part_change_of(const struct part *before, const struct part *after,
                                  double tolerance)
{
    if (!before && !after)
        return (struct part_change){0};
    size_t count = before ? before->count : after->count;
    if (!before || !after || !text_equal(before->shape, after->shape))
        return whole_change(CHANGE_OF_FORM, count);
    bool are_all_missing = before->nans == count && after->nans == count;
    if (before->count == after->count && before->kind != PART_BYTES && are_all_missing)
        return (struct part_change){.difference = {.count = count}};
    if (before->kind != after->kind || before->count != after->count)
        return whole_change(CHANGE_OF_FORM, count);
    if (text_equal(before->digest, after->digest))
        return (struct part_change){.difference = {.count = count}};
    if (before->kind == PART_BYTES || before->stored != after->stored)
        return whole_change(before->kind == PART_BYTES ? CHANGE_OF_FORM : CHANGE_UNKNOWN, count);
    double *values[] = {part_read_values(before), part_read_values(after)};
    struct number_pair pair = {.before = values[0],
                               .after = values[1],
                               .count = before->stored,
                               .columns = before->columns,
                               .are_probabilities =
                                   before->is_probability && after->is_probability};
    struct part_change change = {.form = CHANGE_UNKNOWN};
    if (values[0] && values[1])
        change = change_of_values(before, after, &pair, tolerance);
    free(values[0]);
    free(values[1]);
    return change;
}
