static const struct treeprobe_plugin *plugin;
static void *state;
static double outputs[(size_t)ROWS * (CLASSES ? CLASSES : 1)];
static char message[TREEPROBE_MESSAGE_SIZE + 1];

#define CALL(name, ...)                                                                            \
    (plugin->name(__VA_ARGS__, message) ? QUIT(FAULT, #name ": %s", message) : (void)0)

static struct treeprobe_setup setup = {DEVICE_ID, NULL, NULL, THREADS, PARAMETERS};

static void set_up(void)
{
#ifdef CL_TARGET_OPENCL_VERSION
    pick_device();
    setup.opencl_platform = platform;
    setup.opencl_device = device;
#endif
    make_table();
    plugin = treeprobe_plugin_entry(TREEPROBE_PLUGIN_VERSION);
    CALL(open, &setup, &state);
}

#define HAS_CYCLE
static void cycle(void)
{
    struct treeprobe_table table = {ROWS, COLUMNS, values, targets};
    struct treeprobe_training training = {IS_BINARY,        TREES,  DEPTH, BINS, SEED, RATE, L2,
                                          MIN_CHILD_WEIGHT, CLASSES};
    if (strcmp(LOOP, "open") == 0) {
        plugin->close(state);
        CALL(open, &setup, &state);
        return;
    }
    double start = seconds_now();
    CALL(load, state, &table, &training);
    CALL(boost, state, TREES);
    timed_s = seconds_now() - start;
    CALL(predict, state, &table, outputs);
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
        check_output(i, outputs[i]);
    plugin->unload(state);
}
