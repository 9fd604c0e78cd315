#include "reports/stats/slope.h"

#include "reports/stats/student.h"

#include <math.h>

double slope_margin(const double *levels, size_t count)
{
    double steps = (double)(count - 1);
    double mean = (levels[count - 1] - levels[0]) / steps;
    double squares = 0;
    for (size_t i = 1; i < count; i++)
        squares += pow(levels[i] - levels[i - 1] - mean, 2);
    return student_critical(0.025, steps - 1) * sqrt(squares / (steps * (steps - 1)));
}

/* Their number is a Poisson count, whose variance is its mean. */
double slope_random_margin(size_t events)
{
    return 2 / sqrt((double)events);
}

double slope_most_random_events(size_t events)
{
    return (double)events + 3 * sqrt((double)events) + 4;
}
