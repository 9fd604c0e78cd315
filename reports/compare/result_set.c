#include "reports/compare/result_set.h"

#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/compare/kinds.h"
#include "reports/compare/scores.h"
#include "reports/stats/apart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct score *new_scores(size_t count, struct error *error)
{
    struct score *scores = allocate(count, sizeof *scores, error);
    for (size_t i = 0; scores && i < count; i++)
        scores[i] = (struct score){.value = NAN, .error = NAN};
    return scores;
}

static const char *kind_of_device(const struct result *result, const struct case_spec *spec)
{
    if (case_is_on_cpu(spec))
        return spec->device;
    return result_is_gpu(result, spec->device) ? "gpu" : "a CPU driver";
}

static size_t find_track(struct result_set *set, const char *name, struct error *error)
{
    size_t index = 0;
    while (index < set->tracks.count && !text_equal(set->tracks.items[index].name, name))
        index++;
    struct track *added = index == set->tracks.count ? LIST_ADD(&set->tracks, error) : NULL;
    if (added)
        *added = (struct track){.name = name,
                                .has_scores = set->count <= FEW_RESULTS,
                                .scores = new_scores(set->count, error)};
    return index;
}

static struct task *find_task(struct result_set *set, const struct result *result,
                              const struct bench_case *item, struct error *error)
{
    const struct case_spec *spec = &item->spec;
    struct case_spec placed = *spec;
    placed.device = kind_of_device(result, spec);
    size_t track = find_track(set, case_backend(&placed), error);
    if (track < set->tracks.count && !score_covers(result, spec))
        set->tracks.items[track].has_scores = false;
    LIST_EACH (task, &set->tasks)
        if (task->track == track && task->workload_version == result->workload_version &&
            task->model_revision == item->used.model_revision && case_same_task(task->spec, spec) &&
            case_same_engine(task->spec, spec))
            return task;
    struct task *task = LIST_ADD(&set->tasks, error);
    if (task)
        *task = (struct task){.track = track,
                              .spec = spec,
                              .workload_version = result->workload_version,
                              .model_revision = item->used.model_revision,
                              .times = new_scores(set->count, error),
                              .hashes = allocate(set->count, sizeof *task->hashes, error)};
    return error->kind == ERROR_NONE ? task : NULL;
}

static void add_times(struct result_set *set, size_t index, struct error *error)
{
    LIST_EACH (item, &set->results[index].cases) {
        struct summary logs = timings_summary(item, sample_time);
        struct task *task = logs.count > 0 && error->kind == ERROR_NONE
                                ? find_task(set, &set->results[index], item, error)
                                : NULL;
        if (task && task->hashes)
            task->hashes[index] = item->used.model_hash;
        if (task && task->times && !(task->times[index].value < logs.level))
            task->times[index] = (struct score){.value = logs.level, .error = apart_error_of(logs)};
    }
}

/* NaN unless two results have the task, or there is nothing to set against it. */
static struct score yardstick_of(const struct result_set *set, const struct task *task,
                                 double *scratch)
{
    size_t count = 0;
    const struct score *first = NULL;
    for (size_t i = 0; i < set->count; i++)
        if (!isnan(task->times[i].value)) {
            scratch[count++] = task->times[i].value;
            first = first ? first : &task->times[i];
        }
    if (count < 2)
        return (struct score){.value = NAN, .error = NAN};
    return set->count <= FEW_RESULTS
               ? *first
               : (struct score){.value = spread_of(scratch, count).median, .error = 0};
}

/* The cases of one run share its noise, so their errors are averaged and do not shrink. */
static void score_track(struct result_set *set, size_t track, double *scratch, double *tasks)
{
    struct score *scores = set->tracks.items[track].scores;
    memset(scores, 0, set->count * sizeof *scores);
    memset(tasks, 0, set->count * sizeof *tasks);
    LIST_EACH (task, &set->tasks) {
        struct score yardstick = task->track == track ? yardstick_of(set, task, scratch)
                                                      : (struct score){.value = NAN, .error = NAN};
        for (size_t i = 0; i < set->count; i++) {
            double difference = task->times[i].value - yardstick.value;
            if (isnan(difference))
                continue;
            scores[i].value += difference;
            scores[i].error += difference == 0 && yardstick.error > 0
                                   ? 0
                                   : hypot(task->times[i].error, yardstick.error);
            tasks[i]++;
        }
    }
    for (size_t i = 0; i < set->count; i++)
        scores[i] = (struct score){.value = scores[i].value / tasks[i],
                                   .error = scores[i].error / tasks[i]};
}

bool result_set_is_usual(size_t having, size_t lacking)
{
    return having >= 3 && having >= lacking;
}

static int by_start(const void *left, const void *right)
{
    const struct result *a = *(const struct result *const *)left;
    const struct result *b = *(const struct result *const *)right;
    int order = strcmp(text_or(a->started, ""), text_or(b->started, ""));
    return order ? order : (a > b) - (a < b);
}

bool result_set_open(struct result_set *set, const struct result *summary, struct error *error)
{
    size_t count = summary->inputs.count;
    *set = (struct result_set){.results = summary->inputs.items,
                               .count = count,
                               .kinds = allocate(count, sizeof *set->kinds, error),
                               .in_time = allocate(count, sizeof(const struct result *), error)};
    double *scratch = allocate(2 * count, sizeof *scratch, error);
    for (size_t i = 0; i < count; i++)
        add_times(set, i, error);
    bool ok = scratch && set->kinds && set->in_time && error->kind == ERROR_NONE;
    for (size_t track = 0; ok && track < set->tracks.count; track++)
        score_track(set, track, scratch, scratch + count);
    free(scratch);
    if (!ok || !kinds_name(set, error))
        return false;
    for (size_t i = 0; i < count; i++)
        set->in_time[i] = &set->results[i];
    qsort(set->in_time, count, sizeof(const struct result *), by_start);
    return true;
}

void result_set_close(struct result_set *set)
{
    LIST_EACH (track, &set->tracks)
        free(track->scores);
    LIST_EACH (task, &set->tasks) {
        free(task->times);
        free(task->hashes);
    }
    free(set->tracks.items);
    free(set->tasks.items);
    free(set->kinds);
    free(set->in_time);
}

bool result_set_begins_kind(const struct result_set *set, size_t index)
{
    for (size_t earlier = 0; earlier < index; earlier++)
        if (text_equal(set->kinds[earlier], set->kinds[index]))
            return false;
    return true;
}
