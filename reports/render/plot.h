/* Line plots, drawn by gnuplot. */
#pragma once

#include "reports/result/result.h"

struct plot_point {
    double x, y;
};

struct plot_line {
    const char *name;
    bool is_guide; /* dashed and grey */
    bool is_dense; /* too many points to mark */
    LIST(struct plot_point) points;
};

struct plot {
    const char *title, *caption, *x_label, *y_label;
    const char *axes; /* gnuplot commands of our own; never outside text */
    LIST(struct plot_line) lines;
};

typedef LIST(struct plot) plot_list;

/* plots.c: those that the result has the data for. */
void plots_for_result(const struct result *result, plot_list *plots, struct error *error);
void plots_free(plot_list *plots);

/* gnuplot.c: an <svg> element, for `free`. `number` keeps its ids apart from those of the others.
 */
char *plot_draw(const struct plot *plot, size_t number, struct error *error);
