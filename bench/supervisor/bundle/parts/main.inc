#ifndef HAS_CYCLE
static void cycle(void)
{
}
#endif

static double number_in(const char *path, const char *key)
{
    char line[256];
    double number = 0;
    FILE *file = fopen(path, "r");
    while (fgets(line, sizeof line, file))
        number += strncmp(line, key, strlen(key)) ? 0 : *key ? atof(line + strlen(key)) : 1;
    fclose(file);
    return number;
}

static double count_descriptors(void)
{
    double count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static double amount_held(void)
{
    struct mallinfo2 heap = mallinfo2();
    if (strcmp(RESOURCE, "heap") == 0)
        return (double)(heap.uordblks + heap.hblkhd);
    if (strcmp(RESOURCE, "descriptors") == 0)
        return count_descriptors();
    if (strcmp(RESOURCE, "threads") == 0)
        return number_in("/proc/self/status", "Threads:");
    if (strcmp(RESOURCE, "mappings") == 0)
        return number_in("/proc/self/maps", "");
    if (strcmp(RESOURCE, "mapped") == 0)
        return 1024 * number_in("/proc/self/status", "VmSize:") -
               (double)(heap.arena + heap.hblkhd);
    malloc_trim(0);
    return 1024 * number_in("/proc/self/smaps_rollup", "Anonymous:");
}

static void *run_cycle(void *unused)
{
    cycle();
    return unused;
}

/* Growth is from the lowest point of the fourth eighth of the cycles to that of the last. */
static void run_cycles(void)
{
    double floors[8] = {INFINITY, INFINITY, INFINITY, INFINITY,
                        INFINITY, INFINITY, INFINITY, INFINITY};
    double fastest_s = INFINITY;
    for (long i = 0; i < CYCLES; i++) {
        pthread_t thread;
        alarm(TIMEOUT_S);
        if (!FRESH_THREADS)
            cycle();
        else if (pthread_create(&thread, NULL, run_cycle, NULL) || pthread_join(thread, NULL))
            QUIT(CANNOT_RUN, "A thread cannot be started.");
        if (*RESOURCE)
            floors[8 * i / CYCLES] = fmin(floors[8 * i / CYCLES], amount_held());
        fastest_s = fmin(fastest_s, timed_s);
    }
    double growth = (floors[7] - floors[3]) / (CYCLES / 2.0);
    if (*RESOURCE)
        QUIT(growth > MOST_GROWTH, "%s: %.4g more in each cycle; over %.4g is the fault.", RESOURCE,
             growth, MOST_GROWTH);
    if (MOST_SECONDS > 0)
        QUIT(fastest_s > MOST_SECONDS, "A training takes %.4g s; over %.4g is the fault.",
             fastest_s, MOST_SECONDS);
}

int main(int count, char **arguments)
{
    /* glibc's thread cache counts freed blocks as used, and can be turned off only at the start. */
    if (*RESOURCE && !getenv("GLIBC_TUNABLES") &&
        setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1) == 0)
        execv("/proc/self/exe", arguments);
    argument = count > 1 ? arguments[1] : "";
    setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(TIMEOUT_S); /* a hang ends in SIGALRM */
    set_up();
    run_cycles();
    QUIT(NO_FAULT, "No fault.");
}
