#include "bench/run/spawn.h"

#include "base/os/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process stuck inside a driver may not die even when killed. It is then left behind. */
static const double REAP_TIMEOUT_S = 5;

typedef LIST(const char *) word_list;

static void add_word(word_list *words, const char *word, struct error *error)
{
    const char **added = LIST_ADD(words, error);
    if (added)
        *added = word;
}

/* Resolved, because under a wrapper /proc/self/exe would be the wrapper. */
static const char *own_executable(void)
{
    static char path[PATH_MAX];
    if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return program_invocation_name;
    return path;
}

static void list_arguments(const struct job *job, const char *const *wrapper, word_list *words,
                           struct error *error)
{
    for (; wrapper && *wrapper; wrapper++)
        add_word(words, *wrapper, error);
    const char *const own[] = {own_executable(), "worker", text_format("%d", (int)getpid()),
                               job->file.path, NULL};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        add_word(words, own[i], error);
}

/* A setting with no '=' takes the variable away. */
static void list_environment(const char *const *settings, word_list *words, struct error *error)
{
    for (char **own = environ; *own; own++) {
        size_t length = strcspn(*own, "=");
        bool replaced = false;
        for (const char *const *setting = settings; setting && *setting; setting++)
            replaced |= strcspn(*setting, "=") == length && strncmp(*setting, *own, length) == 0;
        if (!replaced)
            add_word(words, *own, error);
    }
    for (; settings && *settings; settings++)
        if (strchr(*settings, '='))
            add_word(words, *settings, error);
    add_word(words, NULL, error);
}

static int write_job(const struct job *job)
{
    struct job stamped = *job;
    stamped.spawned_at = clock_seconds();
    json_t *json = record_to_json(&job_record, &stamped);
    char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
    int file = text ? memfd_create("treeprobe-job", MFD_CLOEXEC) : -1;
    if (file >= 0 && pwrite(file, text, strlen(text), 0) < 0) {
        close(file);
        file = -1;
    }
    free(text);
    json_decref(json);
    return file;
}

/* Its own process group keeps Ctrl-C for the supervisor, and lets one kill reach a driver's
 * helpers. */
static int start(const word_list *arguments, const word_list *environment, const int streams[4],
                 pid_t *id)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i <= MESSAGE_DESCRIPTOR; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int status = posix_spawnp(id, arguments->items[0], &actions, &attributes,
                              (char *const *)arguments->items, (char *const *)environment->items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

bool spawn_worker(const struct job *job, const struct supervision *supervision, struct child *child,
                  struct error *error)
{
    word_list arguments = {0};
    word_list environment = {0};
    list_arguments(job, supervision->wrapper, &arguments, error);
    list_environment(supervision->environment, &environment, error);
    int messages[2] = {-1, -1};
    int log[2] = {-1, -1};
    int input = error->kind == ERROR_NONE ? write_job(job) : -1;
    bool ready = input >= 0 && pipe2(messages, O_CLOEXEC) == 0 && pipe2(log, O_CLOEXEC) == 0;
    int status = ready ? start(&arguments, &environment,
                               (int[]){input, log[1], log[1], messages[1]}, &child->id)
                       : errno;
    bool ok = (ready && status == 0) ||
              FAIL(error, ERROR_UNAVAILABLE, "cannot start %s: %s",
                   arguments.count ? arguments.items[0] : "a worker", strerror(status));
    const int to_close[] = {input, messages[1], log[1], ok ? -1 : messages[0], ok ? -1 : log[0]};
    for (size_t i = 0; i < COUNT_OF(to_close); i++)
        if (to_close[i] >= 0)
            close(to_close[i]);
    if (ok) {
        child->messages = messages[0];
        child->log = log[0];
        fcntl(child->messages, F_SETFL, O_NONBLOCK);
        fcntl(child->log, F_SETFL, O_NONBLOCK);
    }
    free(arguments.items);
    free(environment.items);
    return ok;
}

int spawn_end(struct child *child)
{
    kill(-child->id, SIGKILL);
    int status = 0;
    double deadline = clock_seconds() + REAP_TIMEOUT_S;
    while (waitpid(child->id, &status, WNOHANG) == 0 && clock_seconds() < deadline)
        clock_pause(0.001);
    if (child->messages >= 0)
        close(child->messages);
    if (child->log >= 0)
        close(child->log);
    return status;
}
