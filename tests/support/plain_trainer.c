#include "tests/support/plain_trainer.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

struct row {
    float target;
    float scores[MAX_CLASSES];
    float probabilities[MAX_CLASSES], rests[MAX_CLASSES]; /* p and 1 - p as the round began */
    int64_t gradient, hessian;
    size_t path;
};

struct plain {
    const struct table *table;
    const struct training *training;
    struct plain_model model;
    struct row *rows;
    int *bins;
    float scale, hessian_scale;
    double offset, unit;
};

union word {
    float real;
    uint32_t bits;
};

static float reciprocal(float x)
{
    union word word = {.real = x};
    word.bits = 0x7EF311C7 - word.bits;
    float guess = word.real;
    for (int i = 0; i < 2; i++)
        guess *= 2 - x * guess;
    return guess;
}

static uint32_t mix(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x7FEB352D;
    x = (x ^ (x >> 15)) * 0x846CA68B;
    return x ^ (x >> 16);
}

static int compare_floats(const void *a, const void *b)
{
    float first = *(const float *)a;
    float second = *(const float *)b;
    if (first < second)
        return -1;
    return first > second ? 1 : 0;
}

static void cut_column(const struct plain *self, size_t column, float *sorted, float *edges)
{
    size_t count = 0;
    size_t gaps = 0;
    for (size_t row = 0; row < self->table->rows; row++) {
        /* Adding zero turns -0 into 0. */
        float value = self->table->values[row * self->table->columns + column] + 0.0F;
        if (!isnan(value))
            sorted[count++] = value;
    }
    qsort(sorted, count, sizeof *sorted, compare_floats);
    for (size_t i = 1; i < count; i++)
        if (sorted[i] > sorted[i - 1])
            gaps++;
    for (int bin = 0; bin < 256; bin++)
        edges[bin] = INFINITY;
    size_t start = 0;
    size_t left = self->training->bins;
    size_t bin = 1;
    for (size_t i = 1; i < count && left > 1; i++) {
        if (sorted[i] == sorted[i - 1])
            continue;
        if (gaps < left || (i - start) * left >= count - start) {
            float middle = sorted[i - 1] / 2 + sorted[i] / 2;
            edges[bin++] = middle >= sorted[i - 1] && middle < sorted[i] ? middle : sorted[i - 1];
            start = i;
            left--;
        }
        gaps--;
    }
}

static int bin_of(float value, const float *edges)
{
    if (isnan(value))
        return 0;
    int bin = 1;
    while (value > edges[bin])
        bin++;
    return bin;
}

static void make_bins(struct plain *self)
{
    const struct table *table = self->table;
    float *sorted = calloc(table->rows + 1, sizeof *sorted);
    for (size_t column = 0; column < table->columns; column++) {
        cut_column(self, column, sorted, self->model.edges[column]);
        for (size_t at = column; at < table->rows * table->columns; at += table->columns)
            self->bins[at] = bin_of(table->values[at], self->model.edges[column]);
    }
    free(sorted);
}

static void scale_targets(struct plain *self)
{
    double rows = (double)self->table->rows;
    self->unit = 1;
    self->scale = (float)fmin(floor(INT32_MAX / rows) - 2, 1 << 20);
    self->hessian_scale = self->scale / (self->training->classes ? 0.5F : 0.25F);
    if (self->training->objective == OBJECTIVE_REGRESSION) {
        double spread = 0;
        for (size_t row = 0; row < self->table->rows; row++)
            self->offset += self->table->targets[row];
        self->offset /= rows;
        for (size_t row = 0; row < self->table->rows; row++)
            spread += fabs(self->table->targets[row] - self->offset);
        self->unit = spread > 0 ? exp2(logb(spread / rows) + 1) : 1;
        self->scale = (float)fmin(exp2(logb(0x1p30 / rows)), 1 << 20);
        self->hessian_scale = 1;
    }
    for (size_t row = 0; row < self->table->rows; row++) {
        double target = (self->table->targets[row] - self->offset) / self->unit;
        self->rows[row].target = fabs(target) < 0x1p-60 ? 0 : (float)target;
    }
}

static float exponential(float power_of_e)
{
    float exponent = power_of_e * 1.44269504F;
    float x = exponent - floorf(exponent);
    float power = 1 + x * (0.69303212F + x * (0.24137976F + x * (0.05203237F + x * 0.01355575F)));
    return ldexpf(power, (int)exponent);
}

static void find_probabilities(struct row *row, unsigned classes)
{
    float highest = -INFINITY;
    float terms[MAX_CLASSES];
    float sum = 0;
    for (unsigned i = 0; i < classes; i++)
        highest = fmaxf(highest, row->scores[i]);
    for (unsigned i = 0; i < classes; i++) {
        terms[i] = exponential(20 - fminf(highest - row->scores[i], 20));
        sum += terms[i];
    }
    for (unsigned i = 0; i < classes; i++) {
        row->probabilities[i] = terms[i] * reciprocal(sum);
        row->rests[i] = (sum - terms[i]) * reciprocal(sum);
    }
}

static void make_gradient(const struct plain *self, struct row *row, unsigned output,
                          uint32_t random)
{
    float score = row->scores[output];
    float gradient = score - row->target;
    float hessian = 1;
    if (self->training->objective == OBJECTIVE_BINARY) {
        float small = reciprocal(1 + exponential(fminf(fabsf(score), 20)));
        float miss = (score > 0) == (row->target > 0) ? small : 1 - small;
        gradient = row->target > 0 ? -miss : miss;
        hessian = small * (1 - small);
    } else if (self->training->objective == OBJECTIVE_MULTICLASS) {
        if (output == 0)
            find_probabilities(row, self->training->classes);
        gradient = row->target == (float)output ? -row->rests[output] : row->probabilities[output];
        hessian = 2 * row->probabilities[output] * row->rests[output];
    }
    row->hessian = (int64_t)(hessian * self->hessian_scale + (float)(random % 65536) / 65536);
    row->gradient = (int64_t)(fabsf(gradient) * self->scale + (float)(random >> 16) / 65536) *
                    (gradient < 0 ? -1 : 1);
    row->path = 0;
}

static float weight(const struct plain *self, int64_t hessian)
{
    return (float)hessian * (1 / self->hessian_scale) + (float)self->training->l2;
}

struct choice {
    float merit;
    size_t column;
    int missing_right, bin;
};

static bool goes_right(const struct plain *self, struct choice choice, size_t row)
{
    int bin = self->bins[row * self->table->columns + choice.column];
    return bin == 0 ? choice.missing_right : bin > choice.bin;
}

static float merit_of(const struct plain *self, struct choice choice, const size_t *members,
                      size_t count)
{
    int64_t gradients[2] = {0};
    int64_t hessians[2] = {0};
    for (size_t i = 0; i < count; i++) {
        int side = goes_right(self, choice, members[i]) ? 1 : 0;
        gradients[side] += self->rows[members[i]].gradient;
        hessians[side] += self->rows[members[i]].hessian;
    }
    if (fmin((double)hessians[0], (double)hessians[1]) <
        fmax(self->training->min_child_weight * self->hessian_scale, 1))
        return 0;
    float contrast = (float)gradients[0] * weight(self, hessians[1]) -
                     (float)gradients[1] * weight(self, hessians[0]);
    return contrast * contrast * reciprocal(weight(self, hessians[0]) * weight(self, hessians[1]));
}

static struct choice best_choice(const struct plain *self, const size_t *members, size_t count)
{
    struct choice best = {0};
    for (size_t column = 0; column < self->table->columns; column++)
        for (int missing_right = 0; missing_right < 2; missing_right++)
            for (int bin = 0; bin <= (int)self->training->bins; bin++) {
                struct choice choice = {
                    .column = column, .missing_right = missing_right, .bin = bin};
                choice.merit = merit_of(self, choice, members, count);
                if (choice.merit > best.merit)
                    best = choice;
            }
    return best;
}

static void grow(struct plain *self, size_t first, size_t path, unsigned level)
{
    size_t *members = calloc(self->table->rows + 1, sizeof *members);
    size_t count = 0;
    int64_t gradient = 0;
    int64_t hessian = 0;
    for (size_t row = 0; row < self->table->rows; row++)
        if (self->rows[row].path == path) {
            members[count++] = row;
            gradient += self->rows[row].gradient;
            hessian += self->rows[row].hessian;
        }
    cr_assert(llabs(gradient) <= INT32_MAX && hessian <= INT32_MAX, "a sum overflows 32 bits");
    self->model.leaves[first + path] =
        (float)-gradient * (float)self->training->rate *
        reciprocal(weight(self, hessian ? hessian : 1) * self->scale);
    struct choice best =
        level < self->training->depth ? best_choice(self, members, count) : (struct choice){0};
    bool splits = best.merit * weight(self, hessian) >
                  (float)gradient * (float)gradient * (float)self->training->l2;
    for (size_t i = 0; splits && i < count; i++)
        if (goes_right(self, best, members[i]))
            self->rows[members[i]].path += (size_t)1 << level;
    free(members);
    if (!splits)
        return;
    self->model.splits[first + (1U << level) + path] =
        (unsigned)(best.column + 1) * 512 + best.missing_right * 256 + best.bin;
    grow(self, first, path, level + 1);
    grow(self, first, path + (1U << level), level + 1);
}

static void add_tree(struct plain *self, unsigned tree)
{
    size_t first = (size_t)tree << self->training->depth;
    unsigned output = tree % training_outputs(self->training);
    int64_t magnitude = 0;
    for (size_t row = 0; row < self->table->rows; row++) {
        make_gradient(self, &self->rows[row], output,
                      mix(mix(mix(self->training->seed) + tree) + (uint32_t)row));
        magnitude += llabs(self->rows[row].gradient);
    }
    cr_assert(magnitude <= INT32_MAX, "the scale lets sums overflow");
    grow(self, first, 0, 0);
    for (size_t row = 0; row < self->table->rows; row++)
        self->rows[row].scores[output] += self->model.leaves[first + self->rows[row].path];
    int64_t quarter_of_bound = magnitude / 2 + (int64_t)self->table->rows;
    int doublings = 1;
    while (doublings > -2 && ldexp((double)quarter_of_bound, doublings) > 0x1C000000)
        doublings--;
    if (self->training->objective == OBJECTIVE_REGRESSION)
        self->scale = fminf(ldexpf(self->scale, doublings), 1 << 20);
}

struct plain_model plain_train(const struct problem *problem)
{
    const struct table *table = &problem->table;
    size_t outputs = training_outputs(&problem->training);
    size_t nodes = problem->training.trees * outputs << problem->training.depth;
    struct plain self = {
        .table = table,
        .training = &problem->training,
        .model = {.edges = calloc(table->columns, sizeof(float[256])),
                  .splits = calloc(nodes, sizeof(unsigned)),
                  .leaves = calloc(nodes, sizeof(float)),
                  .predictions = calloc(table->rows * outputs, sizeof(double))},
        .rows = calloc(table->rows, sizeof(struct row)),
        .bins = calloc(table->rows * table->columns, sizeof(int)),
    };
    make_bins(&self);
    scale_targets(&self);
    for (unsigned tree = 0; tree < problem->training.trees * outputs; tree++)
        add_tree(&self, tree);
    for (size_t i = 0; i < table->rows * outputs; i++)
        self.model.predictions[i] =
            self.offset + self.unit * self.rows[i / outputs].scores[i % outputs];
    free(self.rows);
    free(self.bins);
    return self.model;
}

void plain_free(struct plain_model *model)
{
    free(model->edges);
    free(model->splits);
    free(model->leaves);
    free(model->predictions);
}
