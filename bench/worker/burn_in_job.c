/* One device's part of a burn-in. The lanes train, and this thread reports on them. */
#include "base/os/clock.h"
#include "base/os/self.h"
#include "bench/worker/burn_in/lane.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/common/dataset.h"
#include "bench/worker/worker.h"
#include "probes/counters/neighbours.h"
#include "probes/counters/sensors.h"
#include "probes/counters/usage.h"
#include "probes/host/memory.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

/* A call of ten rounds leaves a fast GPU idle for under 1% of the time. A driver slows down when it
 * has very many objects. */
enum { GPU_ROUNDS_PER_CALL = 10, MOST_COPIES = 1024 };

static const double POLLING_S = 0.05, SHORTEST_REPORT_S = 0.2, LONGEST_REPORT_S = 1;
static const double WANTED_REPORTS = 50;

static const double SHARE_OF_FREE = 0.85, SHARE_IF_FREE_IS_UNKNOWN = 0.6;

struct burner {
    const struct job *job;
    struct dataset dataset;
    struct opencl_session session;
    struct gbt_program program;
    struct topology *topology;
    struct usage_meter *usage;
    struct sensors sensors;

    struct lane_plan plan;
    struct lane *lanes;
    unsigned lane_count, started_lanes;

    double began_at, reported_at, reported_cpu_s;
    struct burn_in totals; /* its lists stay empty */
};

/* The context is open by now, so what that takes is not counted as free. A slice of a GPU has less
 * memory than the counters of the whole GPU show. */
static double budget_of(const struct burner *burner)
{
    const struct burn_in_job *asked = &burner->job->burn_in;
    double total = (double)burner->session.limits.global_bytes;
    if (case_is_on_cpu(&burner->job->spec))
        return asked->most_bytes;
    if (burner->job->shares_host_memory)
        return fmin(asked->most_bytes, SHARE_OF_FREE * total);
    double free_bytes = neighbours_memory(&burner->sensors.gpu).free_bytes;
    double bytes = SHARE_OF_FREE * fmin(free_bytes, total);
    if (isnan(free_bytes))
        bytes = SHARE_IF_FREE_IS_UNKNOWN * total;
    return fmin(asked->most_bytes, bytes / asked->drivers);
}

static bool open_device(struct burner *burner, struct error *error)
{
    const struct job *job = burner->job;
    worker_announce(PHASE_START_UP);
    if (job->burn_in.runs_on_cores)
        sensors_open_cpu(&burner->sensors, "");
    else
        sensors_open_gpu(&burner->sensors, "", job->pci_address);
    if (case_is_on_cpu(&job->spec)) {
        burner->topology = topology_open(error);
        return burner->topology != NULL;
    }
    if (!opencl_open(&burner->session, job->spec.device, false, error))
        return false;
    worker_announce(PHASE_BUILD);
    bool ok = gbt_program_build(&burner->program, &burner->session, error);
    burner->program.bins_on_device = false; /* the copies leave no room for a table's values */
    return ok;
}

static void plan_lanes(struct burner *burner)
{
    const struct job *job = burner->job;
    bool is_native = case_is_on_cpu(&job->spec);
    struct lane_plan *plan = &burner->plan;
    burner->lane_count = is_native ? job->spec.threads : 1;
    plan->type = is_native ? &copies_on_cpu : &copies_on_device;
    plan->original = (struct original){.table = &burner->dataset.training,
                                       .training = &job->spec.training,
                                       .program = is_native ? NULL : &burner->program};
    plan->pool_threads = is_native ? 1 : job->spec.threads;
    plan->topology = burner->topology;
    plan->expected_hash = job->burn_in.expected_hash;
    plan->rounds_per_call = job->burn_in.runs_on_cores ? 1 : GPU_ROUNDS_PER_CALL;
    double one_each = plan->type->bytes(&plan->original) * burner->lane_count;
    plan->most_copies = (size_t)fmin(fmax(budget_of(burner) / one_each, 1), MOST_COPIES);
    burner->totals.budget_bytes = (double)plan->most_copies * one_each;
}

static double cpu_seconds(const struct burner *burner)
{
    struct usage usage = usage_read(burner->usage);
    return usage.user_s + usage.system_s;
}

static bool start_lanes(struct burner *burner, struct error *error)
{
    burner->lanes = allocate(burner->lane_count, sizeof *burner->lanes, error);
    burner->began_at = clock_seconds();
    burner->reported_at = burner->began_at;
    burner->reported_cpu_s = cpu_seconds(burner);
    worker_announce(PHASE_BOOST);
    for (unsigned i = 0; burner->lanes && i < burner->lane_count; i++) {
        if (!lane_start(&burner->lanes[i], &burner->plan, i, error))
            return false;
        burner->started_lanes++;
    }
    return burner->lanes != NULL;
}

static void list_faults(const struct burner *burner, const struct lane *lane,
                        const struct lane_news *news, struct burn_in *report)
{
    for (size_t i = 0; i < MIN_OF(news->wrong_trainings, COUNT_OF(news->faults)); i++) {
        const struct lane_fault *fault = &news->faults[i];
        struct wrong_training *wrong = LIST_ADD(&report->wrong, &(struct error){0});
        if (!wrong)
            return;
        *wrong = (struct wrong_training){.at_s = fault->at - burner->job->burn_in.origin,
                                         .time = clock_utc_now(),
                                         .model_hash = text_copy(fault->model_hash),
                                         .table_changed = fault->table_changed,
                                         .copy = fault->copy,
                                         .cpu = NAN};
        if (burner->topology)
            wrong->cpu = topology_cpu_at(burner->topology, lane->number);
    }
}

/* Adds the lanes' news to the report, and gives their sum. */
static struct lane_news gather_news(struct burner *burner, struct burn_in *report)
{
    struct lane_news sum = {0};
    size_t copies = 0;
    for (struct lane *lane = burner->lanes; lane < burner->lanes + burner->started_lanes; lane++) {
        struct lane_news news = lane_take_news(lane);
        sum.rounds += news.rounds;
        sum.boosting_s += news.boosting_s;
        sum.trainings += news.trainings;
        sum.wrong_trainings += news.wrong_trainings;
        list_faults(burner, lane, &news, report);
        copies += lane->copy_count;
        if (lane->was_refused)
            report->memory_refusal = lane->refusal.message;
    }
    report->trainings += (double)sum.trainings;
    report->wrong_trainings += (double)sum.wrong_trainings;
    report->memory_bytes = (double)copies * burner->plan.type->bytes(&burner->plan.original);
    return sum;
}

/* On the CPU the speed is by CPU time, so that sharing the cores is not taken for throttling. */
static struct burn_moment end_moment(struct burner *burner, const struct lane_news *news)
{
    const struct job *job = burner->job;
    double now = clock_seconds();
    double cpu_s = cpu_seconds(burner);
    double busy_s = news->boosting_s;
    if (job->burn_in.runs_on_cores)
        busy_s = (cpu_s - burner->reported_cpu_s) / job->spec.threads;
    struct sensor_reading reading = sensors_read(&burner->sensors);
    bool is_throttled = !text_is_empty(reading.throttling);
    struct burn_moment moment = {
        .at_s = now - job->burn_in.origin,
        .seconds = now - burner->reported_at,
        .trees_per_s = news->rounds > 0 && busy_s > 0 ? news->rounds / busy_s : (double)NAN,
        .clock_mhz = reading.clock_mhz,
        .celsius = reading.celsius,
        .watts = reading.watts,
        .throttled_share = reading.throttling ? (double)is_throttled : (double)NAN,
        .throttling = is_throttled ? reading.throttling : NULL};
    burner->totals.max_clock_mhz = reading.max_clock_mhz;
    burner->reported_at = now;
    burner->reported_cpu_s = cpu_s;
    return moment;
}

/* Some drivers keep a copy of each buffer on the host, and other programs may want memory too. */
static void spare_the_host(struct burner *burner)
{
    struct burn_in *totals = &burner->totals;
    if (totals->memory_refusal || totals->memory_bytes >= totals->budget_bytes ||
        memory_room("").bytes >= burner->job->burn_in.spared_host_bytes)
        return;
    burner->plan.must_not_grow = true;
    totals->memory_refusal = "the host's memory was running short";
}

/* Without progress nothing is sent, so that the supervisor sees a hang. */
static void report(struct burner *burner)
{
    struct text_scope scope = text_scope_open();
    struct burn_in *totals = &burner->totals;
    struct lane_news news = gather_news(burner, totals);
    spare_the_host(burner);
    if (news.rounds > 0 || news.trainings > 0) {
        struct burn_moment moment = end_moment(burner, &news);
        totals->trained_s = burner->reported_at - burner->began_at;
        struct message message;
        record_init(&message_record, &message);
        message.kind = MESSAGE_BURN_IN;
        message.reply.burn_in = *totals;
        message.reply.burn_in.moments.items = &moment;
        message.reply.burn_in.moments.count = 1;
        worker_send(&message);
    }
    free(totals->wrong.items);
    totals->wrong.items = NULL;
    totals->wrong.count = 0;
    text_scope_close(scope);
}

static unsigned count_ended(const struct burner *burner)
{
    unsigned ended = 0;
    for (unsigned i = 0; i < burner->started_lanes; i++)
        ended += burner->lanes[i].has_ended;
    return ended;
}

/* A lane ends early only if it fails. Then the others stop too. */
static void watch_lanes(struct burner *burner)
{
    double duration_s = burner->job->burn_in.duration_s;
    double interval_s =
        fmin(fmax(duration_s / WANTED_REPORTS, SHORTEST_REPORT_S), LONGEST_REPORT_S);
    double next_report = burner->began_at + interval_s;
    while (count_ended(burner) < burner->started_lanes) {
        clock_pause(POLLING_S);
        double now = clock_seconds();
        if (now >= burner->began_at + duration_s || count_ended(burner) > 0)
            burner->plan.must_stop = true;
        if (now >= next_report) {
            report(burner);
            next_report = now + interval_s - POLLING_S / 2;
        }
    }
    report(burner);
}

static void close_burner(struct burner *burner, struct error *error)
{
    burner->plan.must_stop = true;
    for (unsigned i = 0; i < burner->started_lanes; i++) {
        const struct lane *lane = &burner->lanes[i];
        thread_join(&lane->thread);
        if (lane->error.kind != ERROR_NONE)
            error_set(error, lane->error.kind, "%s", lane->error.message);
    }
    worker_announce(PHASE_CLOSE);
    free(burner->lanes);
    gbt_program_free(&burner->program);
    opencl_close(&burner->session);
    topology_close(burner->topology);
    usage_meter_close(burner->usage);
    dataset_free(&burner->dataset);
}

bool run_burn_in_job(const struct job *job, struct reply *reply, struct error *error)
{
    (void)reply;
    struct burner burner = {.job = job, .usage = usage_meter_open("", error)};
    record_init(&burn_in_record, &burner.totals);
    burner.totals.trainings = 0;
    burner.totals.wrong_trainings = 0;
    if (job->burn_in.gives_way)
        self_lower_priority();
    if (burner.usage && dataset_for_job(job, &burner.dataset, error) &&
        open_device(&burner, error)) {
        plan_lanes(&burner);
        if (start_lanes(&burner, error))
            watch_lanes(&burner);
    }
    close_burner(&burner, error);
    return error->kind == ERROR_NONE;
}
