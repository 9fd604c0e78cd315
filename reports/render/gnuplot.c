#include "base/os/command.h"
#include "base/os/escape.h"
#include "base/text.h"
#include "reports/render/plot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* gnuplot runs backticks, and does not escape all that it puts in an SVG. So only plain characters
 * get through, in single quotes. */
static void write_quoted(struct buffer *script, const char *text, const char *percent_sign)
{
    buffer_add(script, "'");
    for (text = text_clean(text, false); *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '%')
            buffer_add(script, percent_sign);
        else if (byte > 0x7F || isalnum(byte) || strchr(" ,.-+:()/_", byte))
            buffer_add_bytes(script, text, 1);
        else
            buffer_add(script, "?");
    }
    buffer_add(script, "'");
}

static void write_label(struct buffer *script, const char *text)
{
    write_quoted(script, text, "%");
}

/* gnuplot takes the label of a tic as a format. */
static void write_tic_label(struct buffer *script, const char *text)
{
    write_quoted(script, text, "%%");
}

/* gnuplot would leave room for wider letters than these are. */
static void write_rows(struct buffer *script, const struct plot *plot)
{
    enum { KEPT_OF_ROW_NAME = 21 };
    size_t longest = 0;
    buffer_format(script, "set yrange [%zu.6:-0.6]\nset ytics scale 0 font ',13' (",
                  plot->rows.count - 1);
    for (size_t i = 0; i < plot->rows.count; i++) {
        const char *name = plot_shorten(text_or(plot->rows.items[i], ""), KEPT_OF_ROW_NAME);
        longest = MAX_OF(longest, strlen(name));
        write_tic_label(script, name);
        buffer_format(script, " %zu%s", i, i + 1 < plot->rows.count ? ", " : ")\n");
    }
    buffer_format(script, "set lmargin at screen %.3f\n", 0.04 + 0.0125 * (double)longest);
}

static void write_ratio_axis(struct buffer *script, const struct plot *plot)
{
    double low = 0.9;
    double high = 1.1;
    LIST_EACH (line, &plot->lines)
        LIST_EACH (point, &line->points) {
            low = fmin(low, point->low / 1.05);
            high = fmax(high, point->high * 1.05);
        }
    double decade = pow(10, floor(log10(high - low)));
    double steps = (high - low) / decade;
    buffer_format(script, "set xrange [%.9g:%.9g]\nset xtics %.9g\n", low, high,
                  steps < 2.5 ? decade / 2 : decade * ceil(steps / 5));
    buffer_add(script,
               "set arrow from 1, graph 0 to 1, graph 1 nohead dashtype 2 linecolor '#555555'\n");
}

static void write_frame(struct buffer *script, const struct plot *plot, size_t number)
{
    size_t named = 0;
    LIST_EACH (line, &plot->lines)
        named += line->name != NULL;
    buffer_format(
        script,
        "set encoding utf8\n"
        "set terminal svg size 560,%zu dynamic noenhanced font 'sans-serif,16' name 'plot%zu'\n"
        "set border 3 linecolor '#888888'\nset tics nomirror textcolor '#333333'\nset grid "
        "linetype 1 linecolor "
        "'#e4e4e4'\n"
        "set key below left Left reverse samplen 2\n%s\n",
        (plot->rows.count ? 120 + 28 * plot->rows.count : 340) + 22 * named, number,
        text_or(plot->axes, ""));
    if (plot->rows.count)
        write_rows(script, plot);
    if (plot->is_about_one)
        write_ratio_axis(script, plot);
    buffer_add(script, "set xlabel ");
    write_label(script, plot->x_label);
    buffer_add(script, "\nset ylabel ");
    write_label(script, plot->y_label);
}

/* Lines that share a colour differ in their dashes. */
static size_t dash_type(const struct plot *plot, const struct plot_line *line)
{
    enum { DASH_TYPES = 5 };
    size_t earlier = 0;
    for (const struct plot_line *other = plot->lines.items; other < line; other++)
        earlier += line->colour_group && other->colour_group == line->colour_group;
    return line->style == PLOT_GUIDE ? 2 : 1 + earlier % DASH_TYPES;
}

/* Each line has its own shape of point, so that none depends on colour alone. */
static void write_style(struct buffer *script, const struct plot *plot,
                        const struct plot_line *line, size_t number)
{
    static const char *const styles[] = {
        [PLOT_POINTS] = "1:2 with linespoints pointsize 0.7 linewidth 2",
        [PLOT_CURVE] = "1:2 with lines linewidth 2",
        [PLOT_GUIDE] = "1:2 with lines linewidth 2",
        [PLOT_INTERVALS] = "1:2:3:4 with xerrorbars pointsize 0.6",
        [PLOT_BARS] = "1:2:3:4:($2-0.35):($2+0.35) with boxxyerror fs solid border lc '#ffffff'",
    };
    static const int point_types[] = {7, 5, 9, 13, 11, 6, 4, 8};
    const char *colour = plot_colour(line->colour_group ? line->colour_group - 1 : number);
    buffer_format(script, "%s dashtype %zu linecolor '%s'", styles[line->style],
                  dash_type(plot, line), line->style == PLOT_GUIDE ? "#666666" : colour);
    if (line->style == PLOT_POINTS || line->style == PLOT_INTERVALS)
        buffer_format(script, " pointtype %d", point_types[number % COUNT_OF(point_types)]);
}

static void write_script(struct buffer *script, const struct plot *plot, size_t number)
{
    write_frame(script, plot, number);
    for (size_t i = 0; i < plot->lines.count; i++) {
        buffer_format(script, "\n$line%zu << END\n", i);
        LIST_EACH (point, &plot->lines.items[i].points)
            buffer_format(script, "%.12g %.9g %.9g %.9g\n", point->x, point->y, point->low,
                          point->high);
        buffer_add(script, "END");
    }
    for (size_t i = 0, coloured = 0; i < plot->lines.count; i++) {
        const struct plot_line *line = &plot->lines.items[i];
        buffer_format(script, "%s $line%zu using ", i ? "," : "\nplot", i);
        write_style(script, plot, line, coloured);
        coloured += line->style != PLOT_GUIDE;
        buffer_add(script, " title ");
        write_label(script, line->name);
    }
    buffer_add(script, "\n");
}

const char *plot_draw(const struct plot *plot, size_t number, struct error *error)
{
    struct buffer script = {0};
    struct buffer output = {0};
    struct environment environment = {0};
    write_script(&script, plot, number);
    struct command_call call = {.arguments =
                                    (const char *const[]){"gnuplot", "--default-settings", NULL},
                                .environment = &environment,
                                .input = buffer_finish(&script)};
    if (environment_inherit(&environment, error))
        command_output(&call, &output, error);
    environment_free(&environment);
    const char *element = strstr(buffer_finish(&output), "<svg");
    if (!element)
        error_set(error, ERROR_FAILED, "gnuplot drew nothing");
    return element;
}
