#include "base/os/clock.h"
#include "base/os/windows/win32.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* The time spent in sleep and hibernation is InterruptTimeBias of KUSER_SHARED_DATA, a page that
 * every process has. QueryUnbiasedInterruptTime subtracts it too, but moves in steps of 16 ms. */
static long long ticks_asleep(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the page has a fixed address */
    return *(const volatile long long *)0x7FFE03B0;
}

/* The performance counter goes on during sleep. treeprobe_system.py reads the same clock. */
double clock_seconds(void)
{
    LARGE_INTEGER now;
    LARGE_INTEGER per_second;
    long long asleep = 0;
    do {
        asleep = ticks_asleep();
        QueryPerformanceCounter(&now);
    } while (asleep != ticks_asleep());
    QueryPerformanceFrequency(&per_second);
    return (double)now.QuadPart / (double)per_second.QuadPart - win32_seconds(asleep);
}

/* Sleep would round up to the scheduler's tick of 16 ms. */
void clock_pause(double seconds)
{
    const DWORD high_resolution = 2;
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(long long)(1e7 * fmax(seconds, 0))};
    if (SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    CloseHandle(timer);
}

const char *clock_utc_now(void)
{
    SYSTEMTIME now;
    GetSystemTime(&now);
    return text_format("%04d-%02d-%02dT%02d:%02d:%02dZ", now.wYear, now.wMonth, now.wDay, now.wHour,
                       now.wMinute, now.wSecond);
}

double clock_parse_utc(const char *text)
{
    struct tm parts = {0};
    int *const places[] = {&parts.tm_year, &parts.tm_mon, &parts.tm_mday,
                           &parts.tm_hour, &parts.tm_min, &parts.tm_sec};
    text = text_or(text, "");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *end = NULL;
        *places[i] = (unsigned short)strtoul(text, &end, 10);
        if (end == text || *end != "--T::Z"[i])
            return NAN;
        text = end + 1;
    }
    parts.tm_year -= 1900;
    parts.tm_mon -= 1;
    long long seconds = _mkgmtime64(&parts);
    return seconds < 0 ? (double)NAN : (double)seconds;
}

const char *clock_local_stamp(void)
{
    SYSTEMTIME now;
    GetLocalTime(&now);
    return text_format("%04d%02d%02d-%02d%02d%02d", now.wYear, now.wMonth, now.wDay, now.wHour,
                       now.wMinute, now.wSecond);
}
