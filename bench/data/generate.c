#include "bench/data/generate.h"

#include "reports/result/list.h"

#include <math.h>
#include <stdint.h>

enum { TASK_ROWS = 1024, SIGNAL_COLUMNS = 10 };

struct generation {
    struct table *table;
    size_t first_row;
    enum objective objective;
    uint64_t key;
};

/* The SplitMix64 output function: any counter gives an independent word. */
static uint64_t random_word(uint64_t counter)
{
    uint64_t x = counter * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

/* The sum of three uniform numbers: bell-shaped with variance 1, and free of libm's rounding. */
static float bell(uint64_t counter)
{
    const uint64_t mask = (1U << 21) - 1;
    uint64_t word = random_word(counter);
    int sum = (int)((word & mask) + (word >> 21 & mask) + (word >> 42 & mask));
    return (float)sum * 0x1p-20F - 3.0F;
}

/* Parabolas joined into a wave between -1 and 1, with a period of 3. */
static float wave(float x)
{
    float turns = x * (1.0F / 3.0F) + 2.0F;
    float phase = 2.0F * (turns - (float)(int)turns) - 1.0F;
    return -4.0F * phase * (1.0F - fabsf(phase));
}

static float signal_of(const float *values, size_t columns)
{
    float x[SIGNAL_COLUMNS] = {0};
    for (size_t i = 0; i < MIN_OF(columns, SIGNAL_COLUMNS); i++)
        x[i] = values[i];
    float signal = wave(x[0]) + x[1] * x[2] + fabsf(x[3]) - 0.8F;
    for (size_t i = 4; i < SIGNAL_COLUMNS; i++)
        signal += 0.3F * x[i];
    return signal;
}

static void generate_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct generation *job = context;
    struct table *table = job->table;
    size_t end = MIN_OF((task + 1) * TASK_ROWS, table->rows);
    for (size_t row = task * TASK_ROWS; row < end; row++) {
        uint64_t counter = random_word(job->key + job->first_row + row);
        float *values = table->values + row * table->columns;
        for (size_t column = 0; column < table->columns; column++)
            values[column] = bell(counter + 1 + column);
        float target = signal_of(values, table->columns) + 0.9F * bell(counter);
        table->targets[row] = job->objective == OBJECTIVE_BINARY ? (float)(target > 0) : target;
    }
}

void generate_table(struct table *table, size_t first_row, enum objective objective, unsigned seed,
                    struct pool *pool)
{
    struct generation job = {table, first_row, objective, random_word((uint64_t)seed + 1)};
    pool_run(pool, CEIL_DIV(table->rows, TASK_ROWS), generate_rows, &job);
}
