#include "bench/commands/suite/progress.h"

#include "base/os/clock.h"
#include "base/os/escape.h"
#include "base/os/self.h"
#include "base/text.h"
#include "reports/render/wrap.h"
#include "reports/result/case.h"

#include <math.h>
#include <stdio.h>

enum { BAR_WIDTH = 10 };

static const double REDRAW_S = 0.1;
static const double FIRST_NEWS_S = 5, LONGEST_NEWS_GAP_S = 600;

void progress_begin(struct progress *progress, const char *stage, size_t steps, double total_weight)
{
    *progress = (struct progress){.stage = stage,
                                  .total = steps,
                                  .weight_total = total_weight,
                                  .started_at = clock_seconds()};
}

static const char *count_of(const struct progress *progress)
{
    return progress->total ? text_format("%zu/%zu", progress->done, progress->total)
                           : text_format("%zu", progress->done);
}

static void draw(struct progress *progress)
{
    double now = clock_seconds();
    double share = progress->weight_done / progress->weight_total;
    char left[32] = "";
    if (share > 0) {
        double whole = (progress->step_started_at - progress->started_at) / share;
        snprintf(left, sizeof left, "%.0f s left  ", fmax(whole - (now - progress->started_at), 1));
    }
    int filled = (int)(fmin(share, 1) * BAR_WIDTH);
    const char *line =
        text_format("%s [%.*s%*s] %s  %s%s", progress->stage, filled, "##########",
                    BAR_WIDTH - filled, "", count_of(progress), left, progress->label);
    /* Some terminals wrap as soon as the last column is written. */
    size_t width = MAX_OF(stream_terminal_width(stderr), 2) - 1;
    fprintf(stderr, "\r%s\033[K", wrap_text(line, (struct wrap){.width = width, .most_lines = 1}));
    progress->drawn_at = now;
}

void progress_step(struct progress *progress, const char *label, double weight)
{
    snprintf(progress->label, sizeof progress->label, "%s", text_clean(label, false));
    progress->done++;
    progress->weight_done += progress->weight_now;
    progress->weight_now = weight;
    progress->step_started_at = clock_seconds();
    progress->news_after_s = FIRST_NEWS_S;
    if (stream_is_terminal(stderr))
        draw(progress);
    else
        wrap_write(stderr,
                   text_format("%s %s: %s", progress->stage, count_of(progress), progress->label),
                   (struct wrap){.most_lines = 1});
}

void progress_step_case(struct progress *progress, const struct case_spec *spec, double weight)
{
    struct text_scope scope = text_scope_open();
    progress_step(progress, case_title(spec), weight);
    text_scope_close(scope);
}

void progress_news(struct progress *progress, const char *news)
{
    if (!*progress->label)
        return;
    snprintf(progress->label, sizeof progress->label, "%s", text_clean(news, false));
    double age_s = clock_seconds() - progress->step_started_at;
    if (stream_is_terminal(stderr) || age_s < progress->news_after_s)
        return;
    progress->news_after_s = age_s + fmin(age_s, LONGEST_NEWS_GAP_S);
    wrap_write(stderr,
               text_format("%s %s: %s", progress->stage, count_of(progress), progress->label),
               (struct wrap){.most_lines = 1});
}

void progress_advance(struct progress *progress, double share)
{
    if (!stream_is_terminal(stderr))
        return;
    progress->weight_done = share * progress->weight_total;
    progress->step_started_at = clock_seconds();
}

void progress_tick(struct progress *progress)
{
    if (!*progress->label || clock_seconds() - progress->drawn_at < REDRAW_S ||
        !stream_is_terminal(stderr))
        return;
    struct text_scope scope = text_scope_open();
    draw(progress);
    text_scope_close(scope);
}

void progress_end(struct progress *progress)
{
    if (*progress->label && stream_is_terminal(stderr))
        fputs("\r\033[K", stderr);
    progress->label[0] = '\0';
}
