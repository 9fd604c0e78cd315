#include "reports/analysis/statistics.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>
#include <math.h>

Test(statistics, critical_values_are_those_of_the_printed_tables)
{
    static const double rows[][3] = {{0.025, 1, 12.706}, {0.025, 2, 4.303}, {0.05, 5, 2.015},
                                     {0.005, 10, 3.169}, {0.001, 4, 7.173}, {0.0005, 30, 3.646},
                                     {0.025, 120, 1.980}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        cr_expect_float_eq(student_critical(rows[i][0], rows[i][1]), rows[i][2], 0.001);
}

Test(statistics, a_trimmed_mean_ignores_a_wild_value)
{
    const double values[] = {1, 2, 4, 9, 1000};
    struct trimmed trimmed = trimmed_of(values, 5);
    /* Clamped, they are 2, 2, 4, 9 and 9, with a mean of 5.2. */
    cr_assert(trimmed.mean == 5 && trimmed.kept == 3);
    cr_assert_float_eq(trimmed.squares, 50.8, 1e-9);
    cr_assert(quantile_of(values, 5, 0.5) == 4 && quantile_of(values, 4, 0.5) == 3);
}

static bool is_ever_wrong(uint64_t seed)
{
    enum { LOOKS = 150 };
    double values[LOOKS];
    for (size_t count = 1; count <= LOOKS; count++) {
        values[count - 1] = random_share(&seed) - 0.5;
        sort_values(values, count);
        if (anytime_median(values, count, 0.05).low > 0)
            return true;
    }
    return false;
}

Test(statistics, the_median_s_interval_holds_however_often_one_looks)
{
    int wrong = 0;
    for (uint64_t seed = 0; seed < 400; seed++)
        wrong += is_ever_wrong(seed * 7919);
    cr_assert(wrong > 0 && wrong <= 20, "%d", wrong);
    const double values[] = {1, 2, 3, 4, 5, 6, 7};
    cr_assert(isinf(anytime_median(values, 6, 0.05).low));
    cr_assert(anytime_median(values, 7, 0.05).low == 1 &&
              anytime_median(values, 7, 0.05).high == 7);
}
