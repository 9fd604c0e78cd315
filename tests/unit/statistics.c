#include "reports/stats/apart.h"
#include "reports/stats/pairs.h"
#include "reports/stats/student.h"
#include "reports/stats/summary.h"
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
    enum { LOOKS = 60 };
    struct pair pairs[LOOKS];
    for (size_t count = 1; count <= LOOKS; count++) {
        pairs[count - 1] = (struct pair){
            .a = exp(random_share(&seed)), .b = exp(random_share(&seed)), .turn_error = NAN};
        if (ratio_of_pairs(pairs, count, 0.05).low > 1)
            return true;
    }
    return false;
}

Test(statistics, the_interval_of_pairs_holds_however_often_one_looks)
{
    int wrong = 0;
    for (uint64_t seed = 0; seed < 200; seed++)
        wrong += is_ever_wrong(seed * 7919);
    cr_assert(wrong > 0 && wrong <= 10, "%d", wrong);
}

Test(statistics, every_estimator_gives_the_ratio_of_the_medians)
{
    double a[] = {1, 1.1, 0.9, 5, 1.2};
    double b[] = {2.2, 9, 1, 2.1, 2.5};
    struct pair pairs[COUNT_OF(a)];
    for (size_t i = 0; i < COUNT_OF(a); i++)
        pairs[i] = (struct pair){.a = a[i], .b = b[i], .turn_error = NAN};
    struct ratio paired = ratio_of_pairs(pairs, COUNT_OF(a), 0.025);
    struct ratio apart =
        ratio_apart(apart_of(summary_of(a, COUNT_OF(a)), summary_of(b, COUNT_OF(b))), 0.025);
    cr_expect_float_eq(paired.value, 2, 1e-12);
    cr_expect_float_eq(apart.value, 2, 1e-12);
    cr_expect_float_eq(paired.after / paired.before, paired.value, 1e-12);
}

Test(statistics, a_stall_in_a_few_processes_is_not_ruled_out)
{
    struct pair pairs[20];
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        pairs[i] = (struct pair){.a = 1, .b = i % 10 ? 1 : 11, .turn_error = NAN};
    struct ratio ratio = ratio_of_pairs(pairs, COUNT_OF(pairs), 0.025);
    cr_expect(ratio.high >= 1.99 && ratio_verdict(ratio, 0.05) == COMPARISON_INCONCLUSIVE);
}
