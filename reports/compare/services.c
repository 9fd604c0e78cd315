/* The services of the system that an update may make dearer, as the controls timed them. */
#include "reports/compare/comparer.h"
#include "reports/compare/hardware.h"
#include "reports/compare/tally.h"

#include <math.h>

/* A neighbour on the core slows a service by at most so many times what it does to the cores'
 * control, as logarithms. */
static const double FELT_BY_A_SERVICE = 1.2;

static const struct service {
    const char *id, *label, *peak;
    size_t offset;
    double deviation; /* from run to run, as it is assumed without earlier checks */
    const char *advice;
    bool is_only_a_lead; /* it also changes with the load, so alone it is no fault */
} services[] = {
    {"service/system-call", "a system call", "peak.system_call",
     offsetof(struct control, system_call_s), 0.05,
     "Look at the kernel, its mitigations, the microcode, and any seccomp filter or audit rule.",
     false},
    {"service/page-fault", "a page fault", "peak.page_fault",
     offsetof(struct control, page_fault_s), 0.08,
     "Look at the kernel, its mitigations, and options such as init_on_alloc.", false},
    {"service/wake", "waking a thread", NULL, offsetof(struct control, wake_s), 0.15,
     "Look at the kernel's scheduler, the CPU's idle states and the power profile.", true},
    {"service/allocation", "an allocation", NULL, offsetof(struct control, allocation_s), 0.08,
     "Look at the C library, its tunables, and any allocator in LD_PRELOAD.", false},
};

struct service_reading {
    const struct service *service;
    struct error *error;
};

static double read_service(const struct result *run, const void *context)
{
    const struct service_reading *reading = context;
    return drift_level(run, reading->service->offset, reading->error);
}

static double shift_of(const struct comparer *comparer, size_t offset)
{
    return drift_level(comparer->latest->after, offset, comparer->error) -
           drift_level(comparer->latest->before, offset, comparer->error);
}

static void compare_service(struct comparer *comparer, const struct service *service)
{
    const struct drift *drift = &comparer->drift;
    struct service_reading reading = {.service = service, .error = comparer->error};
    double then = read_service(comparer->latest->before, &reading);
    double now = read_service(comparer->latest->after, &reading);
    double change = now - then;
    struct comparison *row =
        isnan(change) ? NULL
                      : add_row(comparer, OF_SERVICE, service->id, "the system", service->label);
    if (!row)
        return;
    struct steps steps = history_steps(&comparer->history, read_service, &reading);
    struct learned learned =
        learned_from(service->deviation, steps_variance(steps), (double)steps.count);
    /* The services run on one core. A neighbour that stays on that one hardly moves the mean of all
     * cores, but shows in the control that runs on one core too. */
    double on_all = FELT_BY_A_SERVICE * shift_of(comparer, offsetof(struct control, core_s));
    double on_one = shift_of(comparer, offsetof(struct control, compute_s));
    double slowed = fmax(fmax(on_all, on_one), 0);
    double spared = fmax(-fmin(on_all, on_one), 0);
    double low = change - learned_margin(learned, comparer->tail) - slowed;
    double high = change + learned_margin(learned, FALSE_ALARM_SHARE) + spared;
    struct ratio ratio = ratio_of_logs(then, now, low, high);
    if (service->is_only_a_lead && tally_of(comparer->summary).slower == 0)
        ratio.low = fmin(ratio.low, 1);
    ratio_put_in_row(ratio, row);
    row->verdict = metric_verdict(OF_SERVICE, ratio, comparer->summary->threshold);
    row->unit = metrics[OF_SERVICE].unit;
    row->id_after = service->peak; /* by which a bundle can measure it again */
    allow_for_crowding(comparer, drift_crowds_before(drift, comparer->latest->before, MAX_THREADS),
                       drift_crowds_after(drift, comparer->latest->after, MAX_THREADS), row);
}

/* Whoever checks their own work asks about the system only if that work got slower. */
void compare_services(struct comparer *comparer)
{
    const struct result *summary = comparer->summary;
    if (hardware_other_processor(comparer->latest->before, comparer->latest->after) ||
        (comparison_own_work(summary) && tally_of(summary).slower == 0))
        return;
    for (size_t i = 0; i < COUNT_OF(services); i++)
        compare_service(comparer, &services[i]);
}

static const struct service *service_of(const struct comparison *row)
{
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (text_equal(row->id, services[i].id))
            return &services[i];
    return NULL;
}

bool service_replaces_peak(const struct comparer *comparer, const char *id)
{
    LIST_EACH (row, &comparer->summary->comparisons)
        if (service_of(row) && text_equal(service_of(row)->peak, id))
            return true;
    return false;
}

const char *service_advice(const struct comparison *row)
{
    return service_of(row) ? service_of(row)->advice : NULL;
}
