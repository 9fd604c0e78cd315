/* A plug-in whose model is the mean target, and which leaks or fails as FAULT says. */
#define CL_TARGET_OPENCL_VERSION 120
#include "bench/engines/treeprobe_plugin.h"
#include "tests/fakes/fault.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MODEL_BYTES = 4096 };

struct stub {
    cl_context context;
    cl_command_queue queue;
    double mean;
    size_t rows, outputs;
    unsigned rounds_done;
    useconds_t delay_us; /* of each call to boost */
    void *model;
};

/* As LightGBM does when it cannot make its kernel cache. */
static void make_folder_in_home(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.stub", getenv("HOME"));
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return;
    fprintf(stderr, "terminate called\n  what():  %s\n", strerror(errno));
    abort();
}

/* Threads that sleep between loops are slow to wake. Threads that contend are slow in any case. */
static useconds_t delay_of_threads(unsigned threads)
{
    double wake_us = getenv("KMP_BLOCKTIME") ? fault("wake-us") : 0;
    return (useconds_t)((threads - 1) * (wake_us + fault("contend-us")));
}

/* Opening adds one entry and loading ten, up to a limit. */
__attribute__((noinline)) static void fill_shared_cache(unsigned entries)
{
    static void *volatile cache[1000];
    static size_t count;
    for (; entries > 0 && count < sizeof cache / sizeof *cache &&
           (double)count < fault("shared-cache");
         entries--)
        cache[count++] = calloc(1, 5000);
}

static enum treeprobe_status open_stub(const struct treeprobe_setup *setup, void **state,
                                       char *message)
{
    if (strstr(setup->parameters, "refuse=")) {
        snprintf(message, TREEPROBE_MESSAGE_SIZE, "the stub refuses %s", setup->parameters);
        return TREEPROBE_UNSUPPORTED;
    }
    if (strstr(setup->parameters, "abort="))
        abort();
    usleep((useconds_t)fault("start-us"));
    if (fault("needs-home"))
        make_folder_in_home();
    if (fault("crash-once") && mkdir("crashed", 0700) == 0)
        abort();
    struct stub *self = calloc(1, sizeof *self);
    self->delay_us = delay_of_threads(setup->threads);
    *state = self;
    cl_device_id device = setup->opencl_device;
    if (device) {
        self->context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        self->queue = clCreateCommandQueue(self->context, device, 0, NULL);
    }
    static double openings;
    leak_block(fault("leak-open"));
    fill_shared_cache(1);
    if (++openings <= fault("open-cache"))
        leak_block(1000);
    return TREEPROBE_OK;
}

static void *sleep_for_ever(void *unused)
{
    while (!unused)
        pause();
    return NULL;
}

static void leak_from_the_kernel(void)
{
    static char *arena;
    static size_t used;
    pthread_t thread;
    if (fault("leak-descriptor"))
        open("/dev/null", O_RDONLY);
    if (fault("leak-thread"))
        pthread_create(&thread, NULL, sleep_for_ever, NULL);
    if (fault("leak-mapping"))
        arena = mmap(NULL, 65536, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fault("leak-arena") && !arena)
        arena = mmap(NULL, 1 << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fault("leak-arena") && arena) {
        madvise(arena, 1 << 30, MADV_NOHUGEPAGE);
        memset(arena + used, 1, (size_t)fault("leak-arena"));
        used += (size_t)fault("leak-arena");
    }
}

/* Each hole is a little too small for the next request, and a live block keeps it unmerged. */
static void fragment(void)
{
    enum { HOLES = 512 };
    static void *separators[HOLES];
    static void *holes[HOLES];
    static size_t count;
    if (count == 0) {
        for (size_t i = 0; i < HOLES; i++) {
            holes[i] = malloc(60000 + 64 * i);
            separators[i] = malloc(20000);
        }
        for (size_t i = 0; i < HOLES; i++)
            free(holes[i]);
    }
    size_t bytes = 60000 + 64 * (count++ % HOLES);
    static void *volatile block; /* or the compiler would leave all this out */
    block = memset(malloc(bytes), separators[0] != NULL, bytes);
    free(block);
}

static void lose(size_t bytes)
{
    static char *arena;
    static size_t used;
    enum { ARENA_BYTES = 1 << 30 };
    const int private_pages = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (fault("in-mappings")) {
        memset(mmap(NULL, bytes, PROT_READ | PROT_WRITE, private_pages, -1, 0), 1, bytes);
    } else if (fault("in-arena")) {
        if (!arena) {
            arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, private_pages, -1, 0);
            madvise(arena, ARENA_BYTES, MADV_NOHUGEPAGE);
        }
        memset(arena + used, 1, bytes);
        used += bytes;
    } else {
        leak_block((double)bytes);
    }
}

/* Loses `lose` bytes in the trainings after `from` and up to `until`: in each, or in every
 * `every`th, or `at-random` as often as that. `wobble` holds up to so many bytes for one training.
 */
static void lose_as_planned(size_t training)
{
    static unsigned short seed[3];
    static void *volatile passing;
    if (training == 1)
        seed[1] = (unsigned short)fault("at-random");
    size_t every = fault("every") ? (size_t)fault("every") : 1;
    bool strikes = fault("at-random") ? erand48(seed) * (double)every < 1 : training % every == 0;
    if (fault("lose") && strikes && (double)training > fault("from") &&
        (!fault("until") || (double)training <= fault("until")))
        lose((size_t)fault("lose"));
    if (fault("wobble")) {
        free(passing);
        passing = malloc(1 + (size_t)(erand48(seed) * fault("wobble")));
    }
    if (fault("sleep-us"))
        usleep((useconds_t)fault("sleep-us"));
}

static pthread_key_t team_key;

static void end_team(void *team)
{
    pthread_cancel((pthread_t)team);
    pthread_join((pthread_t)team, NULL);
}

/* As OpenMP does: a helper for each calling thread, which ends when that thread does. */
static void start_team(void)
{
    static bool has_key;
    if (!has_key)
        has_key = pthread_key_create(&team_key, end_team) == 0;
    pthread_t helper;
    if (!pthread_getspecific(team_key) && pthread_create(&helper, NULL, sleep_for_ever, NULL) == 0)
        pthread_setspecific(team_key, (void *)helper); /* NOLINT(performance-no-int-to-ptr) */
}

static void leak_from_the_heap(bool constant_labels)
{
    static _Thread_local bool thread_has_trained;
    static size_t trainings;
    static void *array;
    trainings++;
    leak_block(fault("leak-load"));
    fill_shared_cache(10);
    lose_as_planned(trainings);
    if (fault("team"))
        start_team();
    if (constant_labels)
        leak_block(fault("leak-constant"));
    if (!thread_has_trained)
        leak_block(fault("leak-per-thread"));

    if ((double)trainings < fault("fill-cache"))
        leak_block(1000);
    thread_has_trained = true;
    if (fault("leak-doubling") && (trainings & (trainings - 1)) == 0) {
        free(array);
        array = malloc(trainings * (size_t)fault("leak-doubling"));
    }
    if (fault("leak-append")) {
        void *longer = realloc(array, trainings * (size_t)fault("leak-append"));
        if (longer)
            array = longer;
    }
    if (fault("ring-cache")) {
        static void *volatile ring[20];
        free(ring[trainings % 20]);
        ring[trainings % 20] = malloc(5000);
    }
    if (fault("fragment"))
        fragment();
}

static void use_device(struct stub *self)
{
    size_t bytes = fault("keep-buffer") > 1 ? (size_t)fault("keep-buffer") : 1024;
    cl_mem buffer = clCreateBuffer(self->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    cl_event event = NULL;
    clEnqueueFillBuffer(self->queue, buffer, &(char){1}, 1, 0, bytes, 0, NULL, &event);
    clFinish(self->queue);
    if (!fault("keep-event"))
        clReleaseEvent(event);
    if (!fault("keep-buffer"))
        clReleaseMemObject(buffer);
}

static bool has_cuda_context(void)
{
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW);
    int (*synchronize)(void) = NULL;
    *(void **)&synchronize = dlsym(cuda, "cuCtxSynchronize");
    return synchronize() == 0;
}

static enum treeprobe_status load(void *state, const struct treeprobe_table *table,
                                  const struct treeprobe_training *training, char *message)
{
    struct stub *self = state;
    self->mean = 0;
    self->rows = table->rows;
    self->outputs = training->classes ? training->classes : 1;
    for (size_t row = 0; row < table->rows; row++)
        self->mean += table->targets[row];
    self->mean /= (double)table->rows;
    self->model = fault("leak-arena") ? NULL : malloc(MODEL_BYTES);
    leak_from_the_heap(self->mean == 1);
    leak_from_the_kernel();
    if (self->queue)
        use_device(self);
    snprintf(message, TREEPROBE_MESSAGE_SIZE, "%u trees are too many", training->trees);
    while ((double)table->rows < fault("hang-below-rows"))
        pause();
    if ((double)table->rows < fault("needs-rows")) {
        snprintf(message, TREEPROBE_MESSAGE_SIZE, "the table is too short");
        return TREEPROBE_FAILED;
    }
    bool refuses = (fault("on-cuda") && !has_cuda_context()) ||
                   (fault("fail-from") && training->trees >= fault("fail-from")) ||
                   (fault("fail-once") && remove("once") == 0) ||
                   (fault("needs-two-classes") && training->is_binary && self->mean == 1);
    return refuses ? TREEPROBE_FAILED : TREEPROBE_OK;
}

/* Stops this worker and its supervisor, as Ctrl-Z or a scheduler may. The file "paused" takes both
 * ids, and keeps later workers from doing the same. */
static void pause_once(void)
{
    FILE *mark = fopen("paused", "wxe");
    if (!mark)
        return;
    fprintf(mark, "%d %d\n", (int)getppid(), (int)getpid());
    fclose(mark);
    kill(getppid(), SIGSTOP);
    raise(SIGSTOP);
}

static enum treeprobe_status boost(void *state, unsigned rounds, char *message)
{
    struct stub *self = state;
    *message = '\0';
    leak_block(fault("leak-boost") * rounds);
    if (fault("pause-at-round") && self->rounds_done == (unsigned)fault("pause-at-round"))
        pause_once();
    self->rounds_done += rounds;
    if (self->delay_us)
        usleep(self->delay_us);
    volatile double sum = 0;
    for (size_t step = (size_t)(fault("work") * rounds * (double)self->rows); step > 0; step--)
        sum += 1;
    return TREEPROBE_OK;
}

static enum treeprobe_status predict(void *state, const struct treeprobe_table *table,
                                     double *outputs, char *message)
{
    *message = '\0';
    for (size_t i = 0; i < table->rows * ((struct stub *)state)->outputs; i++)
        outputs[i] = ((struct stub *)state)->mean;
    leak_block(fault("leak-predict"));
    if (fault("predict-row-us"))
        usleep((useconds_t)(fault("predict-row-us") * (double)table->rows));
    return TREEPROBE_OK;
}

static void unload(void *state)
{
    free(((struct stub *)state)->model);
}

static void close_stub(void *state)
{
    struct stub *self = state;
    if (self->queue) {
        clReleaseCommandQueue(self->queue);
        clReleaseContext(self->context);
    }
    free(self);
}

const struct treeprobe_plugin *treeprobe_plugin_entry(unsigned host_version)
{
    static struct treeprobe_plugin plugin = {
        .name = "stub",
        .library_version = "1.2.3",
        .flags = TREEPROBE_RUNS_ON_CPU | TREEPROBE_RUNS_ON_OPENCL,
        .open = open_stub,
        .load = load,
        .boost = boost,
        .predict = predict,
        .unload = unload,
        .close = close_stub,
    };
    plugin.version = fault("from-the-future") ? host_version + 1 : TREEPROBE_PLUGIN_VERSION;
    if (!fault("no-multiclass"))
        plugin.flags |= TREEPROBE_TRAINS_MULTICLASS;
    if (fault("on-cuda"))
        plugin.flags |= TREEPROBE_RUNS_ON_CUDA;
    if (fault("all-at-once"))
        plugin.flags |= TREEPROBE_ALL_ROUNDS_AT_ONCE;
    return &plugin;
}
