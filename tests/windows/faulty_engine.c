/* A plug-in that predicts zeros, and misbehaves as FAULT says: leak=BYTES, pages, handle, crash or
 * hang. When it hangs, it keeps the file "held" open, which shows whether its process lives. */
#include "bench/engines/treeprobe_plugin.h"
#include "tests/fakes/fault.h"

#include <windows.h>

static enum treeprobe_status open_engine(const struct treeprobe_setup *setup, void **state,
                                         char *message)
{
    (void)setup;
    *state = NULL;
    *message = '\0';
    return TREEPROBE_OK;
}

static enum treeprobe_status load(void *state, const struct treeprobe_table *table,
                                  const struct treeprobe_training *training, char *message)
{
    (void)state, (void)table, (void)training;
    *message = '\0';
    leak_block(fault("leak"));
    if (fault("pages"))
        VirtualAlloc(NULL, 4096, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (fault("handle"))
        CreateEventA(NULL, FALSE, FALSE, NULL);
    return TREEPROBE_OK;
}

static enum treeprobe_status boost(void *state, unsigned rounds, char *message)
{
    (void)state, (void)rounds;
    *message = '\0';
    if (fault("crash"))
        RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
    if (fault("hang")) {
        CreateFileA("held", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, NULL);
        Sleep(INFINITE);
    }
    return TREEPROBE_OK;
}

static enum treeprobe_status predict(void *state, const struct treeprobe_table *table,
                                     double *outputs, char *message)
{
    (void)state;
    *message = '\0';
    memset(outputs, 0, table->rows * sizeof *outputs);
    return TREEPROBE_OK;
}

static void do_nothing(void *state)
{
    (void)state;
}

const struct treeprobe_plugin *treeprobe_plugin_entry(unsigned host_version)
{
    static const struct treeprobe_plugin plugin = {.version = TREEPROBE_PLUGIN_VERSION,
                                                   .name = "faulty",
                                                   .flags = TREEPROBE_RUNS_ON_CPU,
                                                   .open = open_engine,
                                                   .load = load,
                                                   .boost = boost,
                                                   .predict = predict,
                                                   .unload = do_nothing,
                                                   .close = do_nothing};
    (void)host_version;
    return &plugin;
}
