#include "probes/host/costs.h"

#include "base/os/clock.h"
#include "base/os/pages.h"

#include <math.h>
#include <windows.h>

/* The kernel does next to nothing for a handle that is none. */
double costs_time_system_call(void)
{
    enum { CALLS = 20000 };
    double start = clock_seconds();
    for (int i = 0; i < CALLS; i++)
        GetProcessTimes(NULL, &(FILETIME){0}, &(FILETIME){0}, &(FILETIME){0}, &(FILETIME){0});
    return (clock_seconds() - start) / CALLS;
}

double costs_time_page_fault(void)
{
    enum { PAGES = 2048, PAGE_BYTES = 4096 };
    char *memory = pages_allocate(PAGES, PAGE_BYTES, &(struct error){0});
    if (!memory)
        return NAN;
    double start = clock_seconds();
    for (size_t i = 0; i < PAGES; i++)
        ((volatile char *)memory)[i * PAGE_BYTES] = 1;
    double seconds = (clock_seconds() - start) / PAGES;
    pages_free(memory);
    return seconds;
}
