#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo /* its counters hold up to 2 GiB */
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

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static double descriptor_count(void)
{
    double count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static double thread_count(void)
{
    return number_in("/proc/self/status", "Threads:");
}

static double mapping_count(void)
{
    return number_in("/proc/self/maps", "");
}

static double mapped_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return 1024 * number_in("/proc/self/status", "VmSize:") - (double)(heap.arena + heap.hblkhd);
}

static double resident_bytes(void)
{
    malloc_trim(0);
    return 1024 * number_in("/proc/self/smaps_rollup", "Anonymous:");
}

static void *thread_main(void *unused)
{
    cycle();
    return unused;
}

static void cycle_in_new_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL))
        QUIT(CANNOT_RUN, "A thread cannot be started.");
}

/* Growth is from the lowest point of the fourth eighth of the cycles to that of the last. glibc's
 * thread cache counts freed blocks as used, and can be turned off only at the start. */
static void measure_growth(char **arguments)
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

static void measure_time(char **arguments)
{
    double fastest_s = INFINITY;
    set_up();
    for (long i = 0; i < CYCLES; i++) {
        alarm(TIMEOUT_S);
        cycle();
        fastest_s = fmin(fastest_s, timed_s);
    }
    QUIT(fastest_s > MOST_SECONDS, "A training takes %.4g s; over %.4g is the fault.", fastest_s,
         MOST_SECONDS);
}

static void run_once(char **arguments)
{
    set_up();
#ifdef HAS_CYCLE
    cycle();
#endif
}

/* git takes 125 as "skip", and gives up if a signal ends the program. So a child does the work. */
static void answer_git(void)
{
    int ending = 0;
    pid_t child = fork();
    if (child == 0)
        return;
    if (child < 0 || waitpid(child, &ending, 0) < 0)
        exit(125);
    if (WIFSIGNALED(ending))
        exit(FAULT_IS_A_SIGNAL && (WTERMSIG(ending) == SIGALRM) == FAULT_IS_A_HANG ? 1 : 125);
    exit(WEXITSTATUS(ending) <= 1 ? WEXITSTATUS(ending) : 125);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "--git-bisect") == 0) {
        answer_git();
        arguments++;
    }
    argument = arguments[1] ? arguments[1] : "";
    setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(TIMEOUT_S); /* a hang ends in SIGALRM */
    RUN(arguments);
    QUIT(NO_FAULT, "No fault.");
}
