#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo /* its counters hold up to 2 GiB */
#endif

static inline double number_in(const char *path, const char *key)
{
    char line[256];
    double number = 0;
    FILE *file = fopen(path, "r");
    while (fgets(line, sizeof line, file))
        number += strncmp(line, key, strlen(key)) ? 0 : *key ? atof(line + strlen(key)) : 1;
    fclose(file);
    return number;
}

static inline double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static inline double descriptor_count(void)
{
    double count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static inline double thread_count(void)
{
    return number_in("/proc/self/status", "Threads:");
}

static inline double mapping_count(void)
{
    return number_in("/proc/self/maps", "");
}

static inline double mapped_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return 1024 * number_in("/proc/self/status", "VmSize:") - (double)(heap.arena + heap.hblkhd);
}

static inline double resident_bytes(void)
{
    malloc_trim(0);
    return 1024 * number_in("/proc/self/smaps_rollup", "Anonymous:");
}

static inline void *thread_main(void *unused)
{
    cycle();
    return unused;
}

static inline void cycle_in_new_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL))
        QUIT(CANNOT_RUN, "A thread cannot be started.");
}

/* Growth is from the lowest point of the fourth eighth of the cycles to that of the last. glibc's
 * thread cache counts freed blocks as used, and can be turned off only at the start. */
static void run(char **arguments)
{
    if (!getenv("GLIBC_TUNABLES") && !setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1))
        execv("/proc/self/exe", arguments);
    set_up();
    double floors[8] = {INFINITY, INFINITY, INFINITY, INFINITY,
                        INFINITY, INFINITY, INFINITY, INFINITY};
    for (long i = 0; i < CYCLES; i++) {
        alarm(TIMEOUT_S);
        RUN_CYCLE();
        floors[8 * i / CYCLES] = fmin(floors[8 * i / CYCLES], AMOUNT_HELD());
    }
    double growth = (floors[7] - floors[3]) / (CYCLES / 2.0);
    QUIT(growth > MOST_GROWTH, "%s: %.4g more in each cycle; over %.4g is the fault.", RESOURCE,
         growth, MOST_GROWTH);
}
