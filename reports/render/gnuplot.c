#include "base/os/command.h"
#include "base/os/escape.h"
#include "base/text.h"
#include "reports/render/plot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Okabe and Ito's colours, which people with colour blindness can tell apart. */
static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00",
                                      "#56B4E9", "#000000", "#F0E442", "#999999"};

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

/* Long names tend to differ at one end or the other. */
static const char *shortened(const char *name)
{
    enum { KEPT = 21, CONTINUATION_BITS = 0xC0, CONTINUATION = 0x80 };
    if (strlen(name) <= 2 * KEPT + 3)
        return name;
    int head = KEPT;
    const char *tail = name + strlen(name) - KEPT;
    while (head > 0 && (name[head] & CONTINUATION_BITS) == CONTINUATION)
        head--;
    while ((*tail & CONTINUATION_BITS) == CONTINUATION)
        tail++;
    return text_format("%.*s...%s", head, name, tail);
}

/* gnuplot would leave room for wider letters than these are. */
static void write_rows(struct buffer *script, const struct plot *plot)
{
    size_t longest = 0;
    buffer_format(script, "set yrange [%zu.6:-0.6]\nset ytics scale 0 font ',13' (",
                  plot->rows.count - 1);
    for (size_t i = 0; i < plot->rows.count; i++) {
        const char *name = shortened(text_or(plot->rows.items[i], ""));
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
        "set border 3 linecolor '#888888'\nset tics nomirror\nset grid linetype 1 linecolor "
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

static void write_script(struct buffer *script, const struct plot *plot, size_t number)
{
    static const char *const styles[] = {
        [PLOT_POINTS] = "1:2 with linespoints pointtype 7 pointsize 0.6 linewidth 2",
        [PLOT_CURVE] = "1:2 with lines linewidth 2",
        [PLOT_GUIDE] = "1:2 with lines dashtype 2 linewidth 2",
        [PLOT_INTERVALS] = "1:2:3:4 with xerrorbars pointtype 7 pointsize 0.6",
        [PLOT_BARS] = "1:2:3:4:($2-0.35):($2+0.35) with boxxyerror fillstyle solid",
    };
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
        buffer_format(script, "%s $line%zu using %s linecolor '%s' title ", i ? "," : "\nplot", i,
                      styles[line->style],
                      line->style == PLOT_GUIDE ? "#666666"
                                                : colours[coloured++ % COUNT_OF(colours)]);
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
