#include "reports/render/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct plot_line *plot_add_line(struct plot *plot, const char *name, enum plot_style style,
                                struct error *error)
{
    struct plot_line *line = LIST_ADD(&plot->lines, error);
    if (line)
        *line = (struct plot_line){.name = name, .style = style};
    return line;
}

void plot_add_span(struct plot_line *line, double y, double x, double low, double high,
                   struct error *error)
{
    struct plot_point *point =
        line && isfinite(x + y + low + high) ? LIST_ADD(&line->points, error) : NULL;
    if (point)
        *point = (struct plot_point){.x = x, .y = y, .low = low, .high = high};
}

void plot_add_point(struct plot_line *line, double x, double y, struct error *error)
{
    plot_add_span(line, y, x, x, x, error);
}

double plot_add_row(struct plot *plot, const char *name, struct error *error)
{
    const char **row = LIST_ADD(&plot->rows, error);
    if (row)
        *row = name;
    return (double)plot->rows.count - 1;
}

static void free_plot(struct plot *plot)
{
    LIST_EACH (line, &plot->lines)
        free(line->points.items);
    free(plot->lines.items);
    free(plot->rows.items);
}

void plots_keep(plot_list *plots, struct plot *plot, struct error *error)
{
    size_t kept = 0;
    LIST_EACH (line, &plot->lines)
        if (line->points.count)
            plot->lines.items[kept++] = *line;
    plot->lines.count = kept;
    struct plot *added = kept ? LIST_ADD(plots, error) : NULL;
    if (added)
        *added = *plot;
    else
        free_plot(plot);
}

void plots_free(plot_list *plots)
{
    LIST_EACH (plot, plots)
        free_plot(plot);
    free(plots->items);
}

const struct plot *plots_lead(const plot_list *plots)
{
    LIST_EACH (plot, plots)
        if (plot->shows_fault)
            return plot;
    return plots->items;
}

/* Okabe and Ito's colours, which people with colour blindness can tell apart. */
const char *plot_colour(size_t number)
{
    static const char *const colours[] = {"#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
                                          "#D55E00", "#000000", "#F0E442", "#999999"};
    return colours[number % COUNT_OF(colours)];
}

const char *plot_shorten(const char *name, size_t kept)
{
    enum { CONTINUATION_BITS = 0xC0, CONTINUATION = 0x80 };
    if (strlen(name) <= 2 * kept + 3)
        return name;
    int head = (int)kept;
    const char *tail = name + strlen(name) - kept;
    while (head > 0 && (name[head] & CONTINUATION_BITS) == CONTINUATION)
        head--;
    while ((*tail & CONTINUATION_BITS) == CONTINUATION)
        tail++;
    return text_format("%.*s...%s", head, name, tail);
}
