/* The engine that drives a user's plug-in. */
#include "base/os/embed.h"
#include "base/os/library.h"
#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/engines/engine.h"
#include "bench/engines/outside.h"
#include "bench/engines/treeprobe_plugin.h"
#include "probes/opencl/enumerate.h"

#include <stdlib.h>
#include <string.h>

struct plugged {
    const struct treeprobe_plugin *plugin;
    void *state;
    const char *library, *device;
    size_t outputs; /* for each row */
    bool is_loaded;
    char message[TREEPROBE_MESSAGE_SIZE + 1];
};

static const char *flaw_in(const struct treeprobe_plugin *plugin)
{
    enum { DEVICES = TREEPROBE_RUNS_ON_CPU | TREEPROBE_RUNS_ON_OPENCL | TREEPROBE_RUNS_ON_CUDA };
    if (!plugin || plugin->version < 1)
        return "it gives no table of version 1 or later";
    if (plugin->version > TREEPROBE_PLUGIN_VERSION)
        return text_format("it is of version %u, and this treeprobe knows up to %d",
                           plugin->version, TREEPROBE_PLUGIN_VERSION);
    const char *name = text_or(plugin->name, "?");
    if (strlen(name) > 32 || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return "its name must be 1 to 32 of a-z, 0-9, - and _";
    if (engine_find(name, &(struct error){0}))
        return text_format("the name %s belongs to a built-in engine", name);
    if (!(plugin->open && plugin->load && plugin->boost && plugin->predict && plugin->unload &&
          plugin->close))
        return "one of its functions is NULL";
    return plugin->flags & DEVICES ? NULL : "its flags name no device";
}

static bool load_plugin(const char *path, struct plugged *self, struct error *error)
{
    static const struct symbol symbol = {
        .name = "treeprobe_plugin_entry", .offset = 0, .optional = false};
    __typeof__(treeprobe_plugin_entry) *entry = NULL;
    void *handle = library_open(path, &symbol, 1, &entry, error);
    if (!handle)
        return false;
    self->library = library_path(handle);
    self->plugin = entry(TREEPROBE_PLUGIN_VERSION);
    const char *flaw = flaw_in(self->plugin);
    return !flaw || FAIL(error, ERROR_UNAVAILABLE, "%s", flaw);
}

bool plugin_inspect(const char *path, struct engine *engine, struct error *error)
{
    struct plugged self;
    if (!load_plugin(path, &self, error))
        return false;
    *engine = plugin_engine;
    engine->name = self.plugin->name;
    engine->runs_on_cpu = self.plugin->flags & TREEPROBE_RUNS_ON_CPU;
    engine->runs_on_opencl = self.plugin->flags & TREEPROBE_RUNS_ON_OPENCL;
    engine->runs_on_cuda = self.plugin->flags & TREEPROBE_RUNS_ON_CUDA;
    return true;
}

static const char *read_version(const struct case_spec *spec, struct error *error)
{
    struct plugged self;
    return load_plugin(spec->library, &self, error) ? self.plugin->library_version : NULL;
}

static bool check(struct plugged *self, enum treeprobe_status status, struct error *error)
{
    return status == TREEPROBE_OK ||
           FAIL(error, status == TREEPROBE_UNSUPPORTED ? ERROR_UNAVAILABLE : ERROR_FAILED, "%s",
                text_or(self->message, "the plug-in gave no reason"));
}

static bool find_device(const struct plugged *self, struct treeprobe_setup *setup,
                        struct error *error)
{
    if (text_equal(setup->device, CPU_DEVICE))
        return self->plugin->flags & TREEPROBE_RUNS_ON_CPU ||
               FAIL(error, ERROR_UNAVAILABLE, "the plug-in does not run on the CPU");
    const char *unused = NULL;
    if (text_equal(setup->device, CUDA_DEVICE))
        return cuda_open(&unused, error);
    struct opencl_device device;
    bool found = opencl_find_device(setup->device, &device, error);
    setup->opencl_platform = device.platform;
    setup->opencl_device = device.device;
    return found;
}

static bool check_objective(const struct treeprobe_plugin *plugin, enum objective objective,
                            struct error *error)
{
    if (objective != OBJECTIVE_MULTICLASS)
        return true;
    if (plugin->version < 2)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "multiclass needs version 2 of the plug-in header, and it has version 1");
    return plugin->flags & TREEPROBE_TRAINS_MULTICLASS ||
           FAIL(error, ERROR_UNAVAILABLE,
                "it cannot train multiclass, as its flags lack TREEPROBE_TRAINS_MULTICLASS");
}

static void *open_plugin(const struct case_spec *spec, struct gbt_profile *profile,
                         struct error *error)
{
    (void)profile;
    struct treeprobe_setup setup = {.device = spec->device,
                                    .threads = spec->threads,
                                    .parameters = text_or(spec->engine_parameters, "")};
    struct plugged *self = allocate(1, sizeof *self, error);
    if (self && load_plugin(spec->library, self, error) &&
        check_objective(self->plugin, spec->training.objective, error) &&
        find_device(self, &setup, error) &&
        check(self, self->plugin->open(&setup, &self->state, self->message), error)) {
        self->device = spec->device;
        return self;
    }
    free(self);
    return NULL;
}

static bool takes_all_rounds(void *state)
{
    return ((struct plugged *)state)->plugin->flags & TREEPROBE_ALL_ROUNDS_AT_ONCE;
}

static struct treeprobe_table view_of(const struct table *table)
{
    return (struct treeprobe_table){.rows = table->rows,
                                    .columns = table->columns,
                                    .values = table->values,
                                    .targets = table->targets};
}

static bool load(void *state, const struct table *table, const struct training *training,
                 struct error *error)
{
    struct plugged *self = state;
    struct treeprobe_table view = view_of(table);
    struct treeprobe_training settings = {.is_binary = training->objective == OBJECTIVE_BINARY,
                                          .trees = training->trees,
                                          .depth = training->depth,
                                          .bins = training->bins,
                                          .seed = training->seed,
                                          .rate = training->rate,
                                          .l2 = training->l2,
                                          .min_child_weight = training->min_child_weight,
                                          .classes = training->classes};
    self->outputs = training_outputs(training);
    self->is_loaded = true;
    return check(self, self->plugin->load(self->state, &view, &settings, self->message), error);
}

static bool boost(void *state, unsigned rounds, struct error *error)
{
    struct plugged *self = state;
    return check(self, self->plugin->boost(self->state, rounds, self->message), error);
}

static bool predict(void *state, const struct table *table, struct predictions *predictions,
                    struct error *error)
{
    struct plugged *self = state;
    struct treeprobe_table view = view_of(table);
    double *outputs = predictions_reserve(predictions, table->rows, self->outputs, error);
    return outputs &&
           check(self, self->plugin->predict(self->state, &view, outputs, self->message), error);
}

static bool describe(void *state, struct description *used, struct error *error)
{
    (void)error;
    const struct plugged *self = state;
    used->device = self->device;
    used->library = self->library;
    used->version = text_copy(text_or(self->plugin->library_version, "unknown"));
    return true;
}

static void unload(void *state)
{
    struct plugged *self = state;
    if (self->is_loaded)
        self->plugin->unload(self->state);
    self->is_loaded = false;
}

static void close_plugin(void *state)
{
    struct plugged *self = state;
    self->plugin->close(self->state);
    free(self);
}

static const char *reproducer_parameters(const struct case_spec *spec, struct opencl_place place)
{
    (void)place;
    return text_or(spec->engine_parameters, "");
}

EMBED_TEXT(plugin_header, "bench/engines/treeprobe_plugin.h");
EMBED_TEXT(plugin_reproducer_code, "bench/engines/plugin.inc");

static const struct engine_reproducer reproducer = {
    .header = plugin_header,
    .code = plugin_reproducer_code,
    .argument = "a part of an OpenCL device's name",
    .opens_opencl_device = true,
    .parameters = reproducer_parameters,
};

const struct engine plugin_engine = {
    .name = "plug-in",
    .estimate_memory = outside_estimate_memory,
    .reproducer = &reproducer,
    .read_version = read_version,
    .open = open_plugin,
    .takes_all_rounds = takes_all_rounds,
    .load = load,
    .boost = boost,
    .predict = predict,
    .describe = describe,
    .unload = unload,
    .close = close_plugin,
};
