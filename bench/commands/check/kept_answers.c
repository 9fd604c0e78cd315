#include "bench/commands/check/kept_answers.h"

#include "base/intern.h"
#include "base/os/file.h"
#include "base/os/self.h"
#include "bench/commands/answers/gather.h"
#include "bench/commands/timing/sample.h"

#include <stdlib.h>

#define FOLDER_PREFIX "baseline.answers."

bool kept_answers_start(struct kept_answers *kept, struct suite *suite, struct error *error)
{
    const char *name =
        text_format(FOLDER_PREFIX "%.0f-%d", result_start_time(&suite->result), self_id());
    const char *in_store = kept->baseline ? NULL : text_format("%s/%s", kept->store->folder, name);
    kept->folder = answers_start(suite, in_store, error);
    if (kept->folder && in_store)
        suite->result.answers.recording = intern(name);
    return error->kind == ERROR_NONE;
}

/* The baseline is a file like any other, so it may not lead out of the store. */
static const char *folder_of_baseline(const struct kept_answers *kept)
{
    if (!kept->baseline)
        return kept->folder;
    const char *name = kept->baseline->answers.recording;
    if (!text_starts_with(name, FOLDER_PREFIX) || path_has_folder(name))
        return NULL;
    return text_format("%s/%s", kept->store->folder, name);
}

static struct answer_question question_of(const struct kept_answers *kept,
                                          const struct request *request)
{
    struct answer_question question =
        answers_question(request, folder_of_baseline(kept), kept->folder);
    question.is_of_baseline = true;
    return question;
}

bool kept_answers_gather(const struct kept_answers *kept, struct suite *suite, struct error *error)
{
    struct answer_question question = question_of(kept, suite->request);
    if (kept->folder && suite->result.cases.count) {
        struct arm arm = bench_arm(suite, suite->result.cases.items);
        answers_gather(&question, (struct arm *[]){NULL, &arm}, &suite->progress, error);
    }
    if (!kept->baseline)
        kept_answers_judge(kept, suite->request, &suite->result, error);
    return error->kind == ERROR_NONE;
}

void kept_answers_judge(const struct kept_answers *kept, const struct request *request,
                        struct result *standing, struct error *error)
{
    struct answer_question question = question_of(kept, request);
    if (kept->folder && result_newest(standing)->cases.count == 0) {
        answers_leave_out(standing, "--parts leaves out bench");
        return;
    }
    answers_conclude(request, &question, standing, error);
    if (kept->folder && !question.folders[SIDE_BEFORE])
        answers_leave_out(standing, "the baseline has no answers. To record a new one that has "
                                    "them, run `treeprobe check --accept`");
}

void kept_answers_replace(struct kept_answers *kept)
{
    text_list folders = {0};
    folder_list(kept->store->folder, FOLDER_PREFIX "*", &folders, &(struct error){0});
    LIST_EACH (folder, &folders)
        if (!file_is_same(*folder, kept->folder))
            scratch_remove(*folder);
    free(folders.items);
    kept->folder = NULL;
}

void kept_answers_close(struct kept_answers *kept)
{
    scratch_remove(kept->folder);
}
