/* A plug-in for the CPU and CUDA whose functions have the names that a C++ compiler gives them. It
 * leaks as FAULT says. "leak-on-cuda" does so as XGBoost 3.2.0 does: 88 bytes a tree from CUDA's
 * wrappers, and three blocks of 16 bytes a training between calls to the driver. */
#include "bench/engines/treeprobe_plugin.h"
#include "tests/fakes/fault.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#define NAMED(symbol) __asm__(symbol) __attribute__((noinline))

static void *(*operator_new)(size_t bytes);
static int (*launch)(void);
static void *volatile kept;
static size_t trainings;

static void copy_lambda(void) NAMED("_ZN18__nv_hdl_wrapper_tIiE7manager7do_copyEPv");
static void make_argument(void) NAMED("_ZN3cub6detail21MakeIteratorKernelArgEv");
static void quantise(void) NAMED("_ZN3gbt4tree19CalcQuantizedGpairsEPKi");
static void grow_to(void) NAMED("_ZN2dh21GrowOnlyVirtualMemVec6GrowToEm");
static void leak_rarely(void) __attribute__((noinline));
static void leak_late(void) __attribute__((noinline));
static void fill_cache(void) __attribute__((noinline));
static void *take(size_t bytes) __attribute__((noinline));
static void take_and_free(void) __attribute__((noinline));
static void take_and_keep(void) __attribute__((noinline));

static void copy_lambda(void)
{
    kept = operator_new(88);
}

static void make_argument(void)
{
    copy_lambda();
    kept = NULL;
}

static void quantise(void)
{
    make_argument();
    launch();
}

static void grow_to(void)
{
    kept = operator_new(16);
    launch();
}

static void leak_rarely(void)
{
    kept = malloc(100000);
}

static void leak_late(void)
{
    kept = malloc(4000);
}

static void fill_cache(void)
{
    kept = malloc(4000);
}

/* Both callers reach malloc with the same stack pointer, and through a frame of varying size. */
static void *take(size_t bytes)
{
    volatile char *scratch = alloca(16 * (trainings % 5) + 1);
    void *volatile block = malloc(bytes);
    *scratch = 0;
    return block;
}

static void take_and_free(void)
{
    free(take(300));
    kept = NULL;
}

static void take_and_keep(void)
{
    kept = take(300);
}

static void *take_twice(void *unused)
{
    take_and_free();
    take_and_keep();
    return unused;
}

static void take_on_threads(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, take_twice, NULL);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* Of three pages, only the middle one stays. */
static void trim_mapping(void)
{
    const size_t page = 65536;
    char *pages = mmap(NULL, 3 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(pages, page);
    munmap(pages + 2 * page, page);
}

static enum treeprobe_status open_engine(const struct treeprobe_setup *setup, void **state,
                                         char *message)
{
    *message = '\0';
    *state = &trainings;
    if (strcmp(setup->device, "cuda") == 0) {
        operator_new = dlsym(dlopen("libstdc++.so.6", RTLD_NOW), "_Znwm");
        launch = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel");
    }
    return TREEPROBE_OK;
}

static void *model;

static enum treeprobe_status load(void *state, const struct treeprobe_table *table,
                                  const struct treeprobe_training *training, char *message)
{
    (void)state, (void)table, (void)training, *message = '\0';
    model = malloc(4096);
    trainings++;
    for (int i = 0; launch && fault("leak-on-cuda") && i < 3; i++)
        grow_to();
    if (fault("leak-every") && trainings % (size_t)fault("leak-every") == 0)
        leak_rarely();
    if (fault("leak-from") && (double)trainings >= fault("leak-from"))
        leak_late();
    if ((double)trainings < fault("cache-until"))
        fill_cache();
    if (fault("leak-on-threads"))
        take_on_threads();
    if (fault("leak-middle-page"))
        trim_mapping();
    return TREEPROBE_OK;
}

static enum treeprobe_status boost(void *state, unsigned rounds, char *message)
{
    (void)state, *message = '\0';
    for (unsigned i = 0; launch && i < rounds; i++)
        if (fault("leak-on-cuda"))
            quantise();
        else
            launch();
    return TREEPROBE_OK;
}

static enum treeprobe_status predict(void *state, const struct treeprobe_table *table,
                                     double *outputs, char *message)
{
    (void)state, *message = '\0';
    for (size_t row = 0; row < table->rows; row++)
        outputs[row] = 0.5;
    return TREEPROBE_OK;
}

static void unload(void *state)
{
    (void)state;
    free(model);
}

static void close_engine(void *state)
{
    (void)state;
}

const struct treeprobe_plugin *treeprobe_plugin_entry(unsigned host_version)
{
    (void)host_version;
    static const struct treeprobe_plugin plugin = {
        .version = 1,
        .name = "cxx",
        .flags = TREEPROBE_RUNS_ON_CPU | TREEPROBE_RUNS_ON_CUDA,
        .open = open_engine,
        .load = load,
        .boost = boost,
        .predict = predict,
        .unload = unload,
        .close = close_engine,
    };
    return &plugin;
}
