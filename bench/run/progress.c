#include "bench/run/progress.h"

#include "base/escape.h"
#include "base/os/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

static const double REDRAW_S = 0.1;

static bool has_terminal(void)
{
    return isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
}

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
    char line[256];
    int filled = (int)(fmin(share, 1) * BAR_WIDTH);
    snprintf(line, sizeof line, "%s [%.*s%*s] %s  %s%s", progress->stage, filled,
             "####################", BAR_WIDTH - filled, "", count_of(progress), left,
             progress->label);
    struct winsize window = {0};
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    fprintf(stderr, "\r%.*s\033[K", width - 1, line);
    progress->drawn_at = now;
}

void progress_step(struct progress *progress, const char *label, double weight)
{
    progress->label = text_clean(label, false);
    progress->done++;
    progress->weight_done += progress->weight_now;
    progress->weight_now = weight;
    progress->step_started_at = clock_seconds();
    if (has_terminal())
        draw(progress);
    else
        fprintf(stderr, "%s %s: %s\n", progress->stage, count_of(progress), progress->label);
}

void progress_tick(void *progress)
{
    struct progress *self = progress;
    if (self->label && clock_seconds() - self->drawn_at >= REDRAW_S && has_terminal())
        draw(self);
}

void progress_end(struct progress *progress)
{
    if (progress->label && has_terminal())
        fputs("\r\033[K", stderr);
    progress->label = NULL;
}
