#include "probes/counters/program_name.h"

#include "base/os/file.h"
#include "probes/host/sysfile.h"

#include <stdlib.h>
#include <unistd.h>

static const char *link_target(const char *path)
{
    char target[64] = "";
    return readlink(path, target, sizeof target - 1) > 0 ? text_copy(target) : NULL;
}

/* In a container, the id may be the host's and belong to some other process here. So outside the
 * kernel's first namespace, which has a fixed number, the process must have a GPU open. */
static bool is_same_process(const char *root, unsigned id)
{
    if (text_equal(link_target(text_format("%s/proc/self/ns/pid", root)), "pid:[4026531836]"))
        return true;
    text_list descriptors = {0};
    folder_list(text_format("%s/proc/%u/fd", root, id), "*", &descriptors, &(struct error){0});
    bool has_gpu_open = false;
    LIST_EACH (descriptor, &descriptors)
        has_gpu_open |= text_starts_with(link_target(*descriptor), "/dev/nvidia");
    free(descriptors.items);
    return has_gpu_open;
}

const char *program_name_of(const char *root, unsigned id)
{
    char name[64];
    if (is_same_process(root, id) && sysfile_read(name, sizeof name, "%s/proc/%u/comm", root, id))
        return text_copy(name);
    return NULL;
}
