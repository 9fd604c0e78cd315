#include "probes/counters/process.h"

#include "probes/counters/heap.h"
#include "probes/host/sysfile.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

double process_heap_bytes(void)
{
    double bytes = heap_read().used_bytes;
    return bytes > 0 && !process_is_under_valgrind() ? bytes : (double)NAN;
}

double process_heap_free_bytes(void)
{
    struct heap_reading heap = heap_read();
    return heap.mapped_bytes - heap.used_bytes;
}

/* glibc keeps no such count. The ledger does. */
double process_heap_blocks(void)
{
    return NAN;
}

static double own_number(const char *file, const char *key)
{
    char text[8192];
    sysfile_read(text, sizeof text, "/proc/self/%s", file);
    return sysfile_find_number(text, key);
}

/* smaps_rollup walks the page tables. The counters in `status` are cheaper, but lag by many pages.
 */
double process_resident_bytes(void)
{
    return 1024 * own_number("smaps_rollup", "Rss");
}

double process_peak_resident_bytes(void)
{
    return 1024 * own_number("status", "VmHWM");
}

double process_address_space_bytes(void)
{
    return 1024 * own_number("status", "VmSize");
}

bool process_reset_peak(void)
{
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool reset = file >= 0 && write(file, "5", 1) == 1;
    if (file >= 0)
        close(file);
    return reset;
}

double process_trimmed_bytes(void)
{
    malloc_trim(0);
    return 1024 *
           (own_number("smaps_rollup", "Anonymous") + fmax(own_number("status", "RssShmem"), 0));
}

double process_trim(void)
{
    double before = process_resident_bytes();
    malloc_trim(0);
    return before - process_resident_bytes();
}

double process_mapped_bytes(void)
{
    return process_address_space_bytes() - heap_read().mapped_bytes;
}

double process_mappings(void)
{
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NAN;
    char text[4096];
    double lines = 0;
    for (ssize_t got = 0; (got = read(file, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < got; i++)
            lines += text[i] == '\n';
    close(file);
    return lines;
}

double process_descriptors(void)
{
    return sysfile_list("/proc/self/fd", NULL, NULL) - 1; /* less that of the folder itself */
}

double process_threads(void)
{
    return own_number("status", "Threads");
}

bool process_may_have_children(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool process_is_under_valgrind(void)
{
    return RUNNING_ON_VALGRIND;
}

double process_valgrind_bytes(void)
{
    unsigned long lost = 0;
    unsigned long doubtful = 0;
    unsigned long reachable = 0;
    unsigned long suppressed = 0;
    VALGRIND_DO_QUICK_LEAK_CHECK; /* the count below only reads the latest scan */
    VALGRIND_COUNT_LEAKS(lost, doubtful, reachable, suppressed);
    unsigned long bytes = lost + doubtful + reachable + suppressed;
    return bytes ? (double)bytes : (double)NAN; /* any tool but Memcheck gives zeros */
}

void process_print_changed_stacks(void)
{
    VALGRIND_MONITOR_COMMAND("leak_check full kinds all changed");
}
