/* The generated table, row by row. Reproducers hold a copy of this file, so it needs no other. */
#ifndef TREEPROBE_FORMULA_H
#define TREEPROBE_FORMULA_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { SIGNAL_COLUMNS = 10 };

struct formula {
    unsigned seed;
    int is_binary;
    unsigned classes;      /* for the multiclass objective, or else 0 */
    double zeros, missing; /* shares of the cells */
};

/* The SplitMix64 output function: any counter gives an independent word. */
static inline uint64_t random_word(uint64_t counter)
{
    uint64_t x = counter * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

/* The sum of three uniform numbers: bell-shaped with variance 1, and free of libm's rounding. */
static inline float bell(uint64_t counter)
{
    const uint64_t mask = (1U << 21) - 1;
    uint64_t word = random_word(counter);
    int sum = (int)((word & mask) + (word >> 21 & mask) + (word >> 42 & mask));
    return (float)sum * 0x1p-20F - 3.0F;
}

/* Parabolas joined into a wave between -1 and 1, with a period of 3. */
static inline float wave(float x)
{
    float turns = x * (1.0F / 3.0F) + 2.0F;
    float phase = 2.0F * (turns - (float)(int)turns) - 1.0F;
    return -4.0F * phase * (1.0F - fabsf(phase));
}

/* The signal lies in the columns from `first` on, going round to the start. */
static inline float signal_of(const float *values, size_t columns, size_t first)
{
    float x[SIGNAL_COLUMNS] = {0};
    for (size_t i = 0; i < columns && i < SIGNAL_COLUMNS; i++)
        x[i] = values[first + i < columns ? first + i : first + i - columns];
    float signal = wave(x[0]) + x[1] * x[2] + fabsf(x[3]) - 0.8F;
    for (size_t i = 4; i < SIGNAL_COLUMNS; i++)
        signal += 0.3F * x[i];
    return signal;
}

/* Each class has its own signal and noise, and the highest sum wins. */
static inline float class_of(const float *values, size_t columns, unsigned classes,
                             uint64_t counter)
{
    unsigned winner = 0;
    float highest = -INFINITY;
    for (unsigned i = 0; i < classes && columns > 0; i++) {
        float score = signal_of(values, columns, i % columns) + 0.9F * bell(counter - i);
        if (score > highest) {
            highest = score;
            winner = i;
        }
    }
    return (float)winner;
}

/* A number from 0 to 1 for each cell. The lowest make zeros, and the highest missing values. */
static inline double lot_of(uint64_t counter, size_t column)
{
    return (double)(int64_t)(random_word(~counter + column) >> 11) * 0x1p-53;
}

/* Fills the row's values, and gives its target. The target follows from the zeros, and from the
 * values that missing cells would have had. */
static inline float formula_row(const struct formula *formula, float *values, size_t columns,
                                size_t row)
{
    uint64_t counter = random_word(random_word((uint64_t)formula->seed + 1) + row);
    for (size_t column = 0; column < columns; column++)
        values[column] = bell(counter + 1 + column);
    for (size_t column = 0; formula->zeros > 0 && column < columns; column++)
        if (lot_of(counter, column) < formula->zeros)
            values[column] = 0;
    float target = formula->classes ? class_of(values, columns, formula->classes, counter)
                                    : signal_of(values, columns, 0) + 0.9F * bell(counter);
    for (size_t column = 0; formula->missing > 0 && column < columns; column++)
        if (lot_of(counter, column) >= 1 - formula->missing)
            values[column] = NAN;
    return formula->is_binary ? (float)(target > 0) : target;
}

#endif
