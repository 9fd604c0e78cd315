#include "reports/render/plot.h"
#include "reports/result/command.h"
#include "reports/result/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Okabe and Ito's colours, which people with colour blindness can tell apart. */
static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#000000"};

/* gnuplot runs backticks, and does not escape all that it puts in an SVG. So only plain characters
 * get through, in single quotes. */
static void write_label(FILE *script, const char *text)
{
    fputc('\'', script);
    for (text = text_or(text, ""); *text; text++)
        fputc(isalnum((unsigned char)*text) || strchr(" ,.-+:()/", *text) ? *text : '?', script);
    fputc('\'', script);
}

static void write_script(FILE *script, const struct plot *plot, size_t number)
{
    fprintf(script,
            "set terminal svg size 560,420 dynamic noenhanced font 'sans-serif,16' name 'plot%zu'\n"
            "set border 3 linecolor '#888888'\nset tics nomirror\nset grid linetype 1 linecolor "
            "'#e4e4e4'\n"
            "set key below left Left reverse samplen 2\n%s\nset xlabel ",
            number, plot->axes);
    write_label(script, plot->x_label);
    fputs("\nset ylabel ", script);
    write_label(script, plot->y_label);
    for (size_t i = 0; i < plot->lines.count; i++) {
        fprintf(script, "\n$line%zu << END\n", i);
        LIST_EACH (point, &plot->lines.items[i].points)
            fprintf(script, "%.9g %.9g\n", point->x, point->y);
        fputs("END", script);
    }
    for (size_t i = 0; i < plot->lines.count; i++) {
        const struct plot_line *line = &plot->lines.items[i];
        fprintf(script, "%s $line%zu using 1:2 with ", i ? "," : "\nplot", i);
        if (line->is_guide)
            fputs("lines dashtype 2 linecolor '#888888'", script);
        else
            fprintf(script, "%s linewidth 2 linecolor '%s'",
                    line->is_dense ? "lines" : "linespoints pointtype 7 pointsize 0.6",
                    colours[i % COUNT_OF(colours)]);
        fputs(" title ", script);
        write_label(script, line->name);
    }
    fputc('\n', script);
}

char *plot_draw(const struct plot *plot, size_t number, struct error *error)
{
    char *script = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&script, &size);
    if (stream) {
        write_script(stream, plot, number);
        fclose(stream);
    }
    static const char *const command[] = {"gnuplot", "--default-settings", NULL};
    char *output = script ? command_output(command, script, error) : NULL;
    free(script);
    char *element = output ? strstr(output, "<svg") : NULL;
    if (element)
        return memmove(output, element, strlen(element) + 1);
    free(output);
    error_set(error, ERROR_FAILED, "gnuplot drew nothing");
    return NULL;
}
