#include "probes/counters/program_name.h"

#include "probes/counters/windows/snapshot.h"

const char *program_name_of(const char *root, unsigned id)
{
    (void)root;
    struct snapshot snapshot = snapshot_take();
    const SYSTEM_PROCESS_INFORMATION *process = snapshot_find(snapshot, id);
    const char *name =
        process && process->ImageName.Buffer ? text_of_wide(process->ImageName.Buffer) : NULL;
    snapshot_free(&snapshot);
    return name;
}
