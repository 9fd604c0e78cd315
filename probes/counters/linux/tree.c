#include "probes/counters/tree.h"

#include "base/intern.h"
#include "base/text.h"
#include "probes/host/sysfile.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct process {
    pid_t id, parent;
    bool is_below;
    double user_ticks, system_ticks, threads, pages;
};

struct process_table {
    LIST(struct process) processes;
    struct error *error;
};

enum { STAT_SIZE = 1024 };

/* The fields from the state on. The name before them may hold anything. */
static char *read_stat(char text[STAT_SIZE], const char *folder, const char *name)
{
    sysfile_read(text, STAT_SIZE, "%s/%s/stat", folder, name);
    char *end_of_name = strrchr(text, ')');
    return end_of_name && strlen(end_of_name) > 3 ? end_of_name + 2 : NULL;
}

static void add_process(void *context, const char *name)
{
    enum { PARENT = 4, FIRST_TIME = 14, THREADS = 20, PAGES = 24 }; /* as proc(5) numbers them */
    struct process_table *table = context;
    char text[STAT_SIZE];
    pid_t id = (pid_t)strtol(name, NULL, 10);
    char *at = id > 0 ? read_stat(text, "/proc", name) : NULL;
    struct process *process = at ? LIST_ADD(&table->processes, table->error) : NULL;
    if (!process)
        return;
    double fields[PAGES + 1];
    at++;
    for (size_t i = PARENT; i <= PAGES; i++)
        fields[i] = strtod(at, &at);
    const double *times = &fields[FIRST_TIME];
    *process = (struct process){.id = id,
                                .parent = (pid_t)fields[PARENT],
                                .is_below = false,
                                .user_ticks = times[0] + times[2],
                                .system_ticks = times[1] + times[3],
                                .threads = fields[THREADS],
                                .pages = fields[PAGES]};
}

static void mark_below(struct process_table *table, pid_t parent, pid_t skipped)
{
    LIST_EACH (process, &table->processes)
        if (process->parent == parent && process->id != skipped && !process->is_below) {
            process->is_below = true;
            mark_below(table, process->id, skipped);
        }
}

struct thread_count {
    char folder[64];
    double runnable;
};

static void count_thread(void *context, const char *name)
{
    struct thread_count *count = context;
    char text[STAT_SIZE];
    const char *state = read_stat(text, count->folder, name);
    count->runnable += state && *state == 'R';
}

static bool is_driver(const char *name)
{
    return fnmatch("@(libOpenCL|libpocl|libnvidia-opencl|libcuda|libamdocl*|libamdhip*|libigdrcl|"
                   "libintelocl|libRusticlOpenCL|libMesaOpenCL|libze_intel_gpu|libgomp*|libomp*|"
                   "libiomp5|libtbb|libxgboost|lib_lightgbm|_catboost|lib*dal_core).so*",
                   name, FNM_EXTMATCH) == 0;
}

static void add_drivers(pid_t id, const char **drivers)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/maps", (int)id);
    FILE *maps = fopen(path, "re");
    char *line = NULL;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *file = strchr(line, '/');
        if (file && is_driver(basename(file)) && !strstr(text_or(*drivers, ""), file))
            *drivers = intern(text_join(*drivers, "\n", file));
    }
    free(line);
    if (maps)
        fclose(maps);
}

struct tree_reading tree_read(int skipped, const char **drivers, struct error *error)
{
    struct process_table table = {.error = error};
    sysfile_list("/proc", add_process, &table);
    mark_below(&table, getpid(), skipped);
    struct tree_reading reading = {0};
    LIST_EACH (process, &table.processes) {
        if (!process->is_below)
            continue;
        struct thread_count count = {0};
        snprintf(count.folder, sizeof count.folder, "/proc/%d/task", (int)process->id);
        sysfile_list(count.folder, count_thread, &count);
        reading.processes++;
        reading.threads += process->threads;
        reading.runnable_threads += count.runnable;
        reading.user_s += process->user_ticks / (double)sysconf(_SC_CLK_TCK);
        reading.system_s += process->system_ticks / (double)sysconf(_SC_CLK_TCK);
        reading.resident_bytes += process->pages * (double)sysconf(_SC_PAGESIZE);
        if (drivers)
            add_drivers(process->id, drivers);
    }
    free(table.processes.items);
    return reading;
}

bool tree_process_is_alive(int id)
{
    char text[STAT_SIZE];
    const char *state = read_stat(text, "/proc", text_format("%d", id));
    return state && *state != 'Z' && *state != 'X';
}
