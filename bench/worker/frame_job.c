/* Reads the user's table in their Python, and leaves its numbers as data for later jobs. */
#include "bench/worker/common/announce.h"
#include "bench/worker/common/dataset.h"
#include "bench/worker/table/frame.h"
#include "bench/worker/worker.h"

bool run_frame_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct dataset dataset = {0};
    worker_announce(PHASE_DATA);
    struct handover handover = {.descriptor = DATA_DESCRIPTOR, .format = job->table_format};
    bool ok = frame_read(INPUT_DESCRIPTOR, handover, &job->table, &dataset, &reply->table, error) &&
              (!reply->table.hash || dataset_share(&dataset, error));
    dataset_free(&dataset);
    return ok;
}
