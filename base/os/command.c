#include "base/os/command.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3 };

char *descriptor_contents(int file, size_t *length, struct error *error)
{
    off_t size = lseek(file, 0, SEEK_END);
    if (length)
        *length = size > 0 ? (size_t)size : 0;
    char *text = allocate(size > 0 ? (size_t)size + 1 : 1, 1, error);
    if (text && size > 0 && pread(file, text, (size_t)size, 0) < 0)
        text[0] = '\0';
    return text;
}

static bool run(const char *const *arguments, const int streams[STREAMS], struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = 0;
    int status =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot run %s: %s", arguments[0], strerror(status));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0)
        return true;
    char *complaint = descriptor_contents(streams[STDERR_FILENO], NULL, error);
    error_set(error, ERROR_FAILED, "%s ended with %s %d: %s", arguments[0],
              WIFEXITED(status) ? "code" : "signal",
              WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
              complaint ? complaint : "");
    free(complaint);
    return false;
}

/* Files in memory stand in for pipes, so that neither side can block the other. */
char *command_output(const char *const *arguments, const char *input, size_t *length,
                     struct error *error)
{
    int streams[STREAMS];
    bool ok = true;
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create(arguments[0], MFD_CLOEXEC);
        ok = ok && streams[i] >= 0;
    }
    if (!ok || pwrite(streams[STDIN_FILENO], input, strlen(input), 0) != (ssize_t)strlen(input))
        ok = FAIL(error, ERROR_FAILED, "cannot run %s: %s", arguments[0], strerror(errno));
    char *output = ok && run(arguments, streams, error)
                       ? descriptor_contents(streams[STDOUT_FILENO], length, error)
                       : NULL;
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return output;
}
