/* Every number that decides the model, in the common subset of C11 and OpenCL C 1.2.
 *
 * The same bits come out everywhere because only integer operations, conversions, and fp32 add and
 * multiply are used. Both languages round those correctly, contraction is off, and no value gets
 * small enough to be denormal. Gradients are rounded to integers, so sums do not depend on order.
 * docs/internals.md has the overflow bounds. Any change of result needs a new workload version. */
#ifndef GBT_ARITHMETIC_H
#define GBT_ARITHMETIC_H

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#define GBT_INLINE static inline
#define gbt_float_from_bits as_float
#define gbt_bits_of_float as_int
#else
#include <stdbool.h>
#include <string.h>
/* Always inlined, so that each instruction set's loops get their own vector copy. */
#define GBT_INLINE static inline __attribute__((always_inline))

GBT_INLINE float gbt_float_from_bits(int bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

GBT_INLINE int gbt_bits_of_float(float value)
{
    int bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
#endif

#define GBT_MAX_DEPTH 12
#define GBT_BIN_SLOTS 256     /* bin 0 holds missing values; the others are 1 to 255 */
#define GBT_GROUP_COLUMNS 32  /* columns whose bins lie side by side on a device */
#define GBT_SAMPLE_ROWS 32768 /* from which the edges of the bins are found */
#define GBT_MAX_SCALE 1048576.0F
#define GBT_MAX_EXPONENT 20.0F /* of e, in the odds of one class against another */

/* What a training fixes before its first tree. */
struct gbt_rules {
    unsigned seed;
    unsigned rows;
    int logistic;          /* the loss is log loss, of two classes or more */
    unsigned classes;      /* 0 unless each class has a score, and the loss is that of softmax */
    int min_child_hessian; /* in integer units, and at least 1 */
    float hessian_scale;   /* integer units in a hessian of 1 */
    float hessian_step;    /* the inverse of that */
    float l2;
    float rate;
};

/* Integer gradient and hessian: of one row, or summed over rows. */
struct gbt_sums {
    int gradient;
    int hessian;
};

/* The best split found so far for a node. */
struct gbt_candidate {
    int merit; /* the bits of a non-negative float, which order as the float does */
    unsigned split;
    struct gbt_sums left;
    struct gbt_sums total;
};

GBT_INLINE struct gbt_sums gbt_minus(struct gbt_sums a, struct gbt_sums b)
{
    struct gbt_sums difference = {a.gradient - b.gradient, a.hessian - b.hessian};
    return difference;
}

/* A split is one word, 0 for none. Of two equally good splits the lower word wins. */
GBT_INLINE unsigned gbt_split(unsigned column, unsigned missing_right, unsigned last_left_bin)
{
    return (column + 1) << 9 | missing_right << 8 | last_left_bin;
}

GBT_INLINE unsigned gbt_split_column(unsigned split)
{
    return (split >> 9) - 1;
}

GBT_INLINE unsigned gbt_split_missing_right(unsigned split)
{
    return split >> 8 & 1;
}

GBT_INLINE unsigned gbt_split_bin(unsigned split)
{
    return split & 255;
}

GBT_INLINE unsigned gbt_goes_right(unsigned split, unsigned bin)
{
    /* When missing values go right, bin 0 wraps round to the top. */
    unsigned shift = gbt_split_missing_right(split);
    return bin - shift > gbt_split_bin(split) - shift;
}

GBT_INLINE bool gbt_is_better(int merit, unsigned split, int than_merit, unsigned than_split)
{
    return merit > than_merit || (merit == than_merit && split < than_split);
}

/* 1/x for positive x to within 7e-6: OpenCL's own division is not exact everywhere. */
GBT_INLINE float gbt_reciprocal(float x)
{
    float guess = gbt_float_from_bits(0x7EF311C7 - gbt_bits_of_float(x));
    guess = guess * (2.0F - x * guess);
    return guess * (2.0F - x * guess);
}

/* e^x, for x from 0 to GBT_MAX_EXPONENT. */
GBT_INLINE float gbt_exponential(float x)
{
    float exponent = x * 1.44269504F;
    int whole = (int)exponent;
    float part = exponent - (float)whole;
    /* A polynomial for 2^part, exact at 0 and 1 and within 6e-6 between. */
    float power = 1.0F + part * (0.69303212F +
                                 part * (0.24137976F + part * (0.05203237F + part * 0.01355575F)));
    return power * gbt_float_from_bits((127 + whole) << 23);
}

/* |x|, up to GBT_MAX_EXPONENT. It works on the bits, so that the loops vectorise. */
GBT_INLINE float gbt_limited_size(float x)
{
    int size = gbt_bits_of_float(x) & 0x7FFFFFFF;
    int limit = gbt_bits_of_float(GBT_MAX_EXPONENT);
    return gbt_float_from_bits(size < limit ? size : limit);
}

/* 1 / (1 + e^|score|): the probability of the less likely class. */
GBT_INLINE float gbt_lesser_probability(float score)
{
    return gbt_reciprocal(1.0F + gbt_exponential(gbt_limited_size(score)));
}

/* A class's term in the softmax of a row: e^score, times a factor that all classes share. A row's
 * terms must be added up in the order of the classes. */
GBT_INLINE float gbt_softmax_term(float score, float highest_score)
{
    return gbt_exponential(GBT_MAX_EXPONENT - gbt_limited_size(highest_score - score));
}

GBT_INLINE unsigned gbt_mix(unsigned x)
{
    x = (x ^ x >> 16) * 0x7FEB352DU;
    x = (x ^ x >> 15) * 0x846CA68BU;
    return x ^ x >> 16;
}

/* The sample takes one row from each of equal ranges, at a scattered place, so that sorted and
 * periodic tables are both sampled fairly. `rows` is at least GBT_SAMPLE_ROWS. */
GBT_INLINE unsigned gbt_sample_row(unsigned number, unsigned rows)
{
    unsigned whole = rows / GBT_SAMPLE_ROWS;
    unsigned rest = rows % GBT_SAMPLE_ROWS;
    unsigned begin = number * whole + number * rest / GBT_SAMPLE_ROWS;
    unsigned end = (number + 1) * whole + (number + 1) * rest / GBT_SAMPLE_ROWS;
    return begin + gbt_mix(number) % (end - begin);
}

GBT_INLINE unsigned gbt_tree_salt(unsigned seed, unsigned tree)
{
    return gbt_mix(gbt_mix(seed) + tree);
}

/* Rounds up with a chance equal to the fraction, so that sums stay unbiased. */
GBT_INLINE int gbt_round(float size, unsigned random_16_bits)
{
    return (int)(size + (float)(int)random_16_bits * (1.0F / 65536.0F));
}

GBT_INLINE struct gbt_sums gbt_squared_error_gradient(float score, float target, float scale,
                                                      unsigned random)
{
    int bits = gbt_bits_of_float((score - target) * scale);
    int size = gbt_round(gbt_float_from_bits(bits & 0x7FFFFFFF), random >> 16);
    struct gbt_sums row = {bits < 0 ? -size : size, 1};
    return row;
}

GBT_INLINE struct gbt_sums gbt_logistic_gradient(float score, float target, float scale,
                                                 float hessian_scale, unsigned random)
{
    float lesser = gbt_lesser_probability(score);
    float greater = 1.0F - lesser;
    /* Signs are read from the bits, and chosen between by mask, so that the loops vectorise. */
    int positive = -(gbt_bits_of_float(target) > 0);
    int mistaken = positive ^ -(gbt_bits_of_float(score) > 0);
    int miss = (gbt_bits_of_float(greater) & mistaken) | (gbt_bits_of_float(lesser) & ~mistaken);
    int size = gbt_round(gbt_float_from_bits(miss) * scale, random >> 16);
    struct gbt_sums row = {(size ^ positive) - positive,
                           gbt_round(lesser * greater * hessian_scale, random & 0xFFFF)};
    return row;
}

/* The gradient is p, or p - 1 for the row's own class. The hessian is 2 p (1 - p). */
GBT_INLINE struct gbt_sums gbt_softmax_gradient(float term, float sum_of_terms, int is_own_class,
                                                float scale, float hessian_scale, unsigned random)
{
    float inverse = gbt_reciprocal(sum_of_terms);
    float probability = term * inverse;
    float rest = (sum_of_terms - term) * inverse;
    int own = -is_own_class;
    int miss = (gbt_bits_of_float(rest) & own) | (gbt_bits_of_float(probability) & ~own);
    int size = gbt_round(gbt_float_from_bits(miss) * scale, random >> 16);
    struct gbt_sums row = {(size ^ own) - own,
                           gbt_round(probability * rest * (2.0F * hessian_scale), random & 0xFFFF)};
    return row;
}

/* The gradient scale of the next tree. Squared-error gradients have no fixed bound, so the scale
 * follows `magnitude`, the sum of this tree's absolute integer gradients. */
GBT_INLINE float gbt_next_scale(struct gbt_rules rules, float scale, unsigned magnitude)
{
    if (rules.logistic)
        return scale;
    unsigned quarter_of_bound = magnitude / 2 + rules.rows;
    unsigned room = 0x1C000000U;
    if (quarter_of_bound <= room / 2)
        return scale < GBT_MAX_SCALE ? scale * 2.0F : scale;
    if (quarter_of_bound <= room)
        return scale;
    return scale * (quarter_of_bound <= room * 2 ? 0.5F : 0.25F);
}

GBT_INLINE float gbt_weight(struct gbt_rules rules, int hessian)
{
    return (float)hessian * rules.hessian_step + rules.l2;
}

/* Ranks the splits of one node; 0 if a child would be too light. With weights a and b,
 *     L^2/a + R^2/b = (L + R)^2/(a + b) + (L b - R a)^2 / (a b (a + b)),
 * and a + b is the same for all of them. This form needs one reciprocal and cancels nothing. */
GBT_INLINE int gbt_merit(struct gbt_rules rules, struct gbt_sums left, struct gbt_sums total)
{
    struct gbt_sums right = gbt_minus(total, left);
    float a = gbt_weight(rules, left.hessian);
    float b = gbt_weight(rules, right.hessian);
    float contrast = (float)left.gradient * b - (float)right.gradient * a;
    int lighter = left.hessian < right.hessian ? left.hessian : right.hessian;
    int allowed = -(lighter >= rules.min_child_hessian);
    return gbt_bits_of_float(contrast * contrast * gbt_reciprocal(a * b)) & allowed;
}

/* Whether the split lowers the regularised loss. */
GBT_INLINE bool gbt_is_worthwhile(struct gbt_rules rules, struct gbt_candidate best)
{
    float gradient = (float)best.total.gradient;
    return gbt_float_from_bits(best.merit) * gbt_weight(rules, best.total.hessian) >
           gradient * gradient * rules.l2;
}

GBT_INLINE bool gbt_can_split(struct gbt_rules rules, struct gbt_sums total)
{
    return total.hessian / 2 >= rules.min_child_hessian;
}

GBT_INLINE float gbt_leaf_value(struct gbt_rules rules, struct gbt_sums total, float scale)
{
    float weight = gbt_weight(rules, total.hessian > 0 ? total.hessian : 1);
    return (float)-total.gradient * rules.rate * gbt_reciprocal(weight * scale);
}

#endif
