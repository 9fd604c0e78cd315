#include "base/os/clock.h"
#include "base/text.h"

#include <math.h>
#include <time.h>

#define UTC_FORMAT "%Y-%m-%dT%H:%M:%SZ"

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void clock_pause(double seconds)
{
    struct timespec pause = {.tv_sec = (time_t)seconds};
    pause.tv_nsec = (long)(1e9 * (seconds - (double)pause.tv_sec));
    nanosleep(&pause, NULL);
}

const char *clock_utc_now(void)
{
    char text[32];
    time_t now = time(NULL);
    strftime(text, sizeof text, UTC_FORMAT, gmtime_r(&now, &(struct tm){0}));
    return text_copy(text);
}

double clock_parse_utc(const char *text)
{
    struct tm parts = {0};
    return strptime(text_or(text, ""), UTC_FORMAT, &parts) ? (double)timegm(&parts) : (double)NAN;
}

const char *clock_local_stamp(void)
{
    char text[32];
    time_t now = time(NULL);
    strftime(text, sizeof text, "%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
    return text_copy(text);
}
