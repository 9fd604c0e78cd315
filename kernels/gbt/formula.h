/* The generated table, row by row. Reproducers hold a copy of this file, so it needs no other. */
#ifndef TREEPROBE_FORMULA_H
#define TREEPROBE_FORMULA_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { SIGNAL_COLUMNS = 10 };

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

static inline float signal_of(const float *values, size_t columns)
{
    float x[SIGNAL_COLUMNS] = {0};
    for (size_t i = 0; i < columns && i < SIGNAL_COLUMNS; i++)
        x[i] = values[i];
    float signal = wave(x[0]) + x[1] * x[2] + fabsf(x[3]) - 0.8F;
    for (size_t i = 4; i < SIGNAL_COLUMNS; i++)
        signal += 0.3F * x[i];
    return signal;
}

/* Fills the row's values, and gives its target. */
static inline float formula_row(float *values, size_t columns, size_t row, unsigned seed,
                                int is_binary)
{
    uint64_t counter = random_word(random_word((uint64_t)seed + 1) + row);
    for (size_t column = 0; column < columns; column++)
        values[column] = bell(counter + 1 + column);
    float target = signal_of(values, columns) + 0.9F * bell(counter);
    return is_binary ? (float)(target > 0) : target;
}

#endif
