/* The lead chart of a few results: a group of bars for each kind of work, and a bar for each
 * result. Every bar has its name and figure beside it, so nothing depends on colour. */
#include "base/units.h"
#include "reports/render/formats.h"
#include "reports/render/plot.h"
#include "reports/render/scores.h"

#include <math.h>
#include <stdlib.h>

/* Groups share a scale up to this speed. One that goes beyond it gets a scale of its own, so that
 * it does not flatten the others. */
static const double MOST_ON_SHARED_SCALE = 3;

static double highest_speed(const struct result *summary, const struct category *category)
{
    double highest = 1;
    LIST_EACH (input, &summary->inputs)
        highest = fmax(highest, score_against_first(summary, category, input).score.own.value);
    return highest;
}

static void write_bar(FILE *out, const struct matchup *matchup, const char *colour, double scale)
{
    static const char *const remarks[] = {[STANDING_UNCLEAR] = "unclear",
                                          [STANDING_LEVEL] = "tied",
                                          [STANDING_FASTER] = "<b>faster</b>",
                                          [STANDING_SLOWER] = "<b>slower</b>"};
    struct speed speed = matchup->score.own;
    bool is_first = matchup->result == matchup->against;
    markup_write(out, "<span>", matchup->result->name, "</span><span class=\"track\">");
    fprintf(out, "<i style=\"width:%.1f%%;background:%s\"></i>", 100 * speed.value / scale, colour);
    if (!is_first)
        fprintf(out, "<u style=\"left:%.1f%%;right:%.1f%%%s\"></u>", 100 * speed.low / scale,
                100 * fmax(1 - speed.high / scale, 0), speed.high > scale ? ";border-right:0" : "");
    speed.low = speed.high;
    fprintf(out, "</span><span>%s&times; %s</span>\n", show_speed(speed),
            is_first ? "" : remarks[speed_standing(matchup->score.own)]);
}

static void write_group(FILE *out, const struct result *summary, const struct category *category,
                        double scale)
{
    markup_write(out, "<h3>", show_category(category), "</h3>\n");
    LIST_EACH (input, &summary->inputs) {
        struct matchup matchup = score_against_first(summary, category, input);
        if (matchup.score.cases)
            write_bar(out, &matchup, plot_colour((size_t)(input - summary->inputs.items)), scale);
    }
}

static void write_key(FILE *out, const struct result *summary)
{
    for (size_t i = 0; i < summary->inputs.count; i++) {
        const struct result *input = &summary->inputs.items[i];
        const struct device *gpu = hardware_main_gpu(input);
        fprintf(out, "<p class=\"aside\"><span style=\"color:%s\">&#9632;</span> ", plot_colour(i));
        markup_write(out, "<b>", input->name, "</b>: ");
        markup_write(
            out, "",
            text_format("%s, with %s", gpu ? text_or(gpu->name, "a GPU") : "no GPU",
                        show_plural(fact_number(&input->environment, "cpu.usable"), "CPU")),
            "</p>\n");
    }
}

void score_chart_write(FILE *out, const struct result *summary, struct error *error)
{
    const double room_for_intervals = 1.15;
    category_list categories = score_categories(summary, error);
    double shared = 1;
    LIST_EACH (category, &categories)
        if (highest_speed(summary, category) <= MOST_ON_SHARED_SCALE)
            shared = fmax(shared, highest_speed(summary, category));
    fputs("<figure><h2>Training speed: longer is faster</h2>\n", out);
    write_key(out, summary);
    fputs("<div class=\"bars\">\n", out);
    LIST_EACH (category, &categories)
        write_group(out, summary, category,
                    room_for_intervals * fmax(shared, highest_speed(summary, category)));
    fputs("</div>\n<figcaption>Speeds are relative to the first bar of each group. The thin line "
          "is the 95% interval. A GPU's bar leaves out the time for preparing the "
          "table.</figcaption></figure>\n",
          out);
    free(categories.items);
}
