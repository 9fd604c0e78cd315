#include "probes/host/costs.h"

#include "base/os/clock.h"

#include <math.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

double costs_time_system_call(void)
{
    enum { CALLS = 20000 };
    double start = clock_seconds();
    for (int i = 0; i < CALLS; i++)
        syscall(SYS_getppid);
    return (clock_seconds() - start) / CALLS;
}

double costs_time_page_fault(void)
{
    enum { PAGES = 2048 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *mapping =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NAN;
    madvise(mapping, PAGES * page, MADV_NOHUGEPAGE);
    double start = clock_seconds();
    for (size_t i = 0; i < PAGES; i++)
        ((volatile char *)mapping)[i * page] = 1;
    double seconds = (clock_seconds() - start) / PAGES;
    munmap(mapping, PAGES * page);
    return seconds;
}
