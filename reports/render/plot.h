/* A plot is a few lines of points with their labels. The code here fills one from a result, and
 * gnuplot draws it. */
#pragma once

#include "reports/result/result.h"

/* `low` and `high` are ends along x, for intervals and bars. */
struct plot_point {
    double x, y, low, high;
};

enum plot_style { PLOT_POINTS, PLOT_CURVE, PLOT_GUIDE, PLOT_INTERVALS, PLOT_BARS };

struct plot_line {
    const char *name; /* NULL to leave it out of the key */
    enum plot_style style;
    size_t colour_group; /* counts from 1, as for each machine; 0 takes the next colour */
    LIST(struct plot_point) points;
};

struct plot {
    const char *title, *caption, *x_label, *y_label;
    const char *axes;        /* gnuplot commands of our own; never outside text */
    bool is_about_one;       /* x is a ratio, with a guide at 1 */
    bool is_history;         /* of one kind of machine, so it leads in place of the scores */
    bool shows_fault;        /* such as a slower case or a leak */
    LIST(const char *) rows; /* names for y = 0, 1, 2 and so on, from the top */
    LIST(struct plot_line) lines;
};

typedef LIST(struct plot) plot_list;

/* plot.c. A NULL line takes points and does nothing, and so does a point that is not finite. */
struct plot_line *plot_add_line(struct plot *plot, const char *name, enum plot_style style,
                                struct error *error);
void plot_add_point(struct plot_line *line, double x, double y, struct error *error);
void plot_add_span(struct plot_line *line, double y, double x, double low, double high,
                   struct error *error);

/* Gives its y. */
double plot_add_row(struct plot *plot, const char *name, struct error *error);

/* Takes the plot over, or frees it if it has no points. */
void plots_keep(plot_list *plots, struct plot *plot, struct error *error);
void plots_free(plot_list *plots);

/* The plot that shows the answer: the first that shows a fault, or else the first; or NULL. */
const struct plot *plots_lead(const plot_list *plots);

/* result_plots.c: those that the result has the data for. */
void plots_for_result(const struct result *result, plot_list *plots, struct error *error);

/* The same plots, with lines for each of a few inputs of one summary, given in their order. */
enum { MOST_EXAMPLES = 3 };
void plots_for_examples(const struct result *const *results, size_t count, plot_list *plots,
                        struct error *error);

/* summary_plots.c */
void plots_for_summary(const struct result *summary, plot_list *plots, struct error *error);

/* Keeps so many bytes at each end of a long name, as names tend to differ at one end. */
const char *plot_shorten(const char *name, size_t kept);

/* The colour of a line, or of a machine wherever it appears on a page; they count from 0. */
const char *plot_colour(size_t number);

/* gnuplot.c: an <svg> element, or NULL. `number` keeps its ids apart from those of the others. */
const char *plot_draw(const struct plot *plot, size_t number, struct error *error);
