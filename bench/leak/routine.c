#include "bench/leak/routine.h"

#include "base/text.h"
#include "probes/counters/process.h"

#include <pthread.h>
#include <string.h>

static bool open_engine(struct rig *rig, struct error *error)
{
    struct sample unused;
    return trial_open(&rig->trial, rig->job, NULL, &unused, error) &&
           (!case_fell_back(&rig->job->spec, &rig->trial.warm_up) ||
            FAIL(error, ERROR_UNAVAILABLE, "the library trains on the CPU instead"));
}

static bool load(struct rig *rig, struct error *error)
{
    return trial_load(&rig->trial, &rig->job->spec.training, error);
}

static bool load_and_boost(struct rig *rig, struct error *error)
{
    return load(rig, error) && trial_boost(&rig->trial, rig->job->spec.training.trees, error);
}

static bool predict(struct rig *rig, struct error *error)
{
    double loss = 0;
    return trial_loss(&rig->trial, &loss, error);
}

static bool unload_after(struct rig *rig, bool ok)
{
    rig->trial.engine->unload(rig->trial.state);
    return ok;
}

static bool whole_training(struct rig *rig, struct error *error)
{
    bool ok = load_and_boost(rig, error) && predict(rig, error);
    rig->heap_with_model = process_heap_bytes();
    return unload_after(rig, ok);
}

static bool only_load(struct rig *rig, struct error *error)
{
    return unload_after(rig, load(rig, error));
}

static bool only_train(struct rig *rig, struct error *error)
{
    return unload_after(rig, load_and_boost(rig, error));
}

static bool open_and_train(struct rig *rig, struct error *error)
{
    return open_engine(rig, error) && load_and_boost(rig, error);
}

static bool reopen(struct rig *rig, struct error *error)
{
    struct trial *trial = &rig->trial;
    trial->engine->close(trial->state);
    trial->state = trial->engine->open(trial->spec, NULL, error);
    return trial->state && (!trial->engine->build || trial->engine->build(trial->state, error));
}

struct errand {
    struct rig *rig;
    struct error *error;
};

static void *run_errand(void *context)
{
    const struct errand *errand = context;
    whole_training(errand->rig, errand->error);
    return NULL;
}

static bool train_on_fresh_thread(struct rig *rig, struct error *error)
{
    pthread_t thread;
    struct errand errand = {rig, error};
    int status = pthread_create(&thread, NULL, run_errand, &errand);
    if (status != 0)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread: %s", strerror(status));
    pthread_join(thread, NULL);
    return error->kind == ERROR_NONE;
}

/* The supervisor changes the case for "other-labels" and "cpu". */
const struct routine routines[] = {
    {"training", LOOP_ENGINE, open_engine, whole_training},
    {"buffer", LOOP_DRIVER, bare_begin, bare_buffer},
    {"event", LOOP_DRIVER, bare_begin, bare_event},
    {"kernel", LOOP_DRIVER, bare_begin, bare_kernel},
    {"queue", LOOP_DRIVER, bare_begin, bare_queue},
    {"build", LOOP_DRIVER, bare_begin, bare_build},
    {"context", LOOP_DRIVER, bare_begin, bare_context},
    {"fresh-threads", LOOP_ENGINE, open_engine, train_on_fresh_thread},
    {"other-labels", LOOP_ENGINE, open_engine, whole_training},
    {"open", LOOP_ENGINE, open_engine, reopen},
    {"cpu", LOOP_ON_CPU, open_engine, whole_training},
    {"load", LOOP_STAGE, open_engine, only_load},
    {"train", LOOP_STAGE, open_engine, only_train},
    {"predict", LOOP_STAGE, open_and_train, predict},
    {0},
};

const struct routine *routine_find(const char *name, struct error *error)
{
    const char *names = NULL;
    for (const struct routine *routine = routines; routine->name; routine++) {
        if (text_equal(routine->name, name))
            return routine;
        names = text_join(names, ", ", routine->name);
    }
    error_set(error, ERROR_USAGE, "there is no loop \"%s\"; there are %s", text_or(name, ""),
              names);
    return NULL;
}

void rig_close(struct rig *rig)
{
    trial_close(&rig->trial);
    opencl_release_kernel(rig->kernel);
    opencl_release_buffer(rig->buffer);
    opencl_release_program(rig->program);
    opencl_close(&rig->session);
}

bool routine_has_constant_labels(const char *name, const struct case_spec *spec)
{
    return spec->constant_labels != text_equal(name, "other-labels");
}
