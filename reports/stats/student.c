#include "reports/stats/student.h"

#include <math.h>
#include <stddef.h>

enum { MOST_FREEDOM = 200 };

static const double PI = 3.14159265358979323846;

/* By the substitution t = sqrt(freedom) / tan(angle), the density is a power of a sine. */
static double student_tail(double t, double freedom)
{
    enum { STEPS = 128 };
    double step = atan2(sqrt(freedom), t) / STEPS;
    double sum = 0;
    for (int i = 0; i <= STEPS; i++) { /* Simpson's rule */
        double weight = i % 2 ? 4 : 2;
        if (i == 0 || i == STEPS)
            weight = 1;
        sum += weight * pow(sin(i * step), freedom - 1);
    }
    return sum * step / 3 * exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(PI);
}

static double search_critical(double tail, double freedom)
{
    double low_angle = 0;
    double high_angle = PI / 2;
    for (int i = 0; i < 28; i++) {
        double middle = (low_angle + high_angle) / 2;
        if (student_tail(tan(middle), freedom) > tail)
            low_angle = middle;
        else
            high_angle = middle;
    }
    return tan(high_angle);
}

/* The last answer for each freedom is kept, as a report on a thousand results asks for the same few
 * again and again. */
double student_critical(double tail, double freedom)
{
    static struct {
        double tail, value;
    } known[MOST_FREEDOM + 1];
    size_t whole = (size_t)fmin(fmax(round(freedom), 1), MOST_FREEDOM);
    if (known[whole].tail != tail) {
        known[whole].tail = tail;
        known[whole].value = search_critical(tail, (double)whole);
    }
    return known[whole].value;
}
