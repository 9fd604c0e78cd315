/* The jobs that read the user's input once, and leave it as data for the supervisor. */
#include "base/os/descriptor.h"
#include "base/os/self.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/common/dataset.h"
#include "bench/worker/table/read.h"
#include "bench/worker/worker.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool run_words_job(const struct job *job, struct reply *reply, struct error *error)
{
    (void)job, (void)reply;
    struct buffer text = {0};
    text_list words = {0};
    bool ok = descriptor_contents(INPUT_DESCRIPTOR, &text, error) &&
              self_expand_words(text.bytes, &words, error);
    LIST_EACH (word, &words)
        ok = ok && (descriptor_write(DATA_DESCRIPTOR, *word, strlen(*word) + 1) ||
                    FAIL(error, ERROR_UNAVAILABLE, "cannot hold the words: %s", strerror(errno)));
    free(words.items);
    buffer_free(&text);
    return ok;
}

bool run_table_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct dataset dataset = {0};
    worker_announce(PHASE_DATA);
    /* A named pipe would seem empty until its writer has come. */
    descriptors_wait(&(int){INPUT_DESCRIPTOR}, 1, INFINITY);
    struct handover handover = {.descriptor = DATA_DESCRIPTOR};
    bool ok = table_read(INPUT_DESCRIPTOR, &job->table, &handover, &dataset, &reply->table, error);
    reply->table_format = handover.format;
    if (ok && handover.format == FORMAT_DELIMITED)
        ok = dataset_share(&dataset, error);
    dataset_free(&dataset);
    return ok;
}
