#include "kernels/checks/trainer.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "kernels/checks/budget.h"
#include "kernels/gbt/generate.h"
#include "kernels/gbt/opencl/audit.h"
#include "probes/host/memory.h"
#include "reports/result/workload.h"

#include <math.h>

static const double LONGEST_AUDIT_S = 60;

struct subject {
    const struct check_context *checker;
    const struct table *table;
    const struct training *training;
    struct pool *pool;
    double deadline;
};

static bool go_on(void *context)
{
    const struct subject *subject = context;
    subject->checker->announce("trainer kernels");
    return clock_seconds() < subject->deadline;
}

static bool audit_program(struct subject *subject, const struct gbt_program *program,
                          struct gbt_audit *audit, struct error *error)
{
    struct gbt_model model = {0};
    subject->deadline = clock_seconds() + LONGEST_AUDIT_S;
    struct gbt_opencl *trainer = gbt_opencl_load(&model, subject->table, subject->training, program,
                                                 subject->pool, NULL, error);
    bool ok = trainer && gbt_opencl_audit(trainer, subject->table, subject->pool, go_on, subject,
                                          audit, error);
    gbt_opencl_free(trainer);
    gbt_model_free(&model);
    return ok;
}

/* A driver may have other bugs without its optimiser, as PoCL 3.1 has. Those say nothing of this
 * one. */
static const char *retry_unoptimised(struct subject *subject, size_t count_group,
                                     const struct gbt_audit *first)
{
    struct gbt_program program;
    struct gbt_audit audit = {0};
    struct error failure = {0};
    subject->checker->announce("build without optimisation");
    struct gbt_build build = {.count_group = count_group, .more_options = "-cl-opt-disable"};
    bool ran = gbt_program_build_with(&program, subject->checker->session, build, &failure) &&
               audit_program(subject, &program, &audit, &failure);
    gbt_program_free(&program);
    if (ran && audit.kernel && !text_equal(audit.kernel, first->kernel))
        return text_format("with optimisation off another kernel, %s, is the first to differ",
                           audit.kernel);
    return check_describe_retry(ran, !audit.kernel);
}

bool audit_training(const struct check_context *checker, const struct table *table,
                    const struct training *training, const char *id, struct error *error)
{
    struct subject subject = {.checker = checker,
                              .table = table,
                              .training = training,
                              .pool = pool_open(checker->threads, POOL_FLOATING, error),
                              .deadline = 0};
    struct gbt_program program = {0};
    struct gbt_audit audit = {0};
    checker->announce("build");
    bool ok = subject.pool && gbt_program_build(&program, checker->session, error) &&
              audit_program(&subject, &program, &audit, error);
    if (ok && audit.kernel) {
        struct training as_far = *training;
        as_far.trees = audit.rounds + 1;
        subject.training = &as_far;
        check_record_outcome(
            checker, id, OUTCOME_WRONG,
            text_format("the kernel %s is the first to differ from its C twin: %s; %s",
                        audit.kernel, audit.mismatch,
                        retry_unoptimised(&subject, program.count_group, &audit)),
            error);
    } else if (ok) {
        check_record(checker, id, NAN, NULL,
                     text_format("launch by launch, each kernel agrees with its C twin over %s",
                                 show_plural(audit.rounds * training_outputs(training), "tree")),
                     error);
    }
    gbt_program_free(&program);
    pool_close(subject.pool);
    return ok;
}

static bool generate(const struct check_context *checker, struct table *table, size_t rows,
                     size_t columns, struct training training, struct error *error)
{
    struct pool *pool = pool_open(checker->threads, POOL_FLOATING, error);
    bool ok = pool && table_allocate(table, rows, columns, error);
    if (ok)
        generate_table(table, 0, &(struct case_spec){.training = training}, pool);
    pool_close(pool);
    return ok;
}

static struct training small_training(enum objective objective, unsigned trees, unsigned depth)
{
    struct case_spec spec = {0};
    workload_set_defaults(&spec, WORKLOAD_TREES);
    spec.training.objective = objective;
    spec.training.classes = objective == OBJECTIVE_MULTICLASS ? 3 : 0;
    spec.training.trees = trees;
    spec.training.depth = depth;
    return spec.training;
}

static const struct small_audit {
    const char *id;
    size_t rows, columns;
    enum objective objective;
    bool is_for_cards; /* only a card bins a table itself, and only one that has a full sample */
} small_audits[] = {
    {"trainer.regression", 9001, 37, OBJECTIVE_REGRESSION, false},
    {"trainer.binary", 9001, 37, OBJECTIVE_BINARY, false},
    {"trainer.multiclass", 9001, 37, OBJECTIVE_MULTICLASS, false},
    {"trainer.binning", 40001, 7, OBJECTIVE_BINARY, true},
};

static bool run_small_audit(const struct check_context *checker, const struct small_audit *audit,
                            struct error *error)
{
    enum { MISSING_EVERY = 11 };
    struct table table = {0};
    struct training training = small_training(audit->objective, 2, 5);
    bool ok = generate(checker, &table, audit->rows, audit->columns, training, error);
    for (size_t i = 0; ok && i < audit->rows * audit->columns; i += MISSING_EVERY)
        table.values[i] = NAN;
    ok = ok && audit_training(checker, &table, &training, audit->id, error);
    table_free(&table);
    return ok;
}

bool check_trainer(const struct check_context *checker, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(small_audits); i++) {
        const struct small_audit *audit = &small_audits[i];
        if (audit->is_for_cards && checker->session->limits.shares_host_memory)
            continue;
        if (check_is_wanted(checker, audit->id) && !run_small_audit(checker, audit, error))
            return false;
    }
    return true;
}

/* A size that the kernel cannot have is no fault: the device's limit is only an upper bound. */
static void measure_group_size(const struct subject *subject, size_t size, size_t *multiple,
                               struct error *error)
{
    const struct check_context *checker = subject->checker;
    const char *id = text_format("work_groups.%zu", size);
    struct gbt_program program;
    struct gbt_model model = {0};
    struct gbt_opencl *trainer = NULL;
    struct error refusal = {0};
    double seconds = 0;
    checker->announce("build");
    struct gbt_build build = {.count_group = size, .bins_on_host = true};
    if (gbt_program_build_with(&program, checker->session, build, &refusal))
        trainer = gbt_opencl_load(&model, subject->table, subject->training, &program,
                                  subject->pool, NULL, &refusal);
    checker->announce(id);
    if (trainer && gbt_opencl_time_histogram(trainer, &seconds, &refusal)) {
        check_record(checker, id,
                     (double)(subject->table->rows * subject->table->columns) / seconds, "cell/s",
                     NULL, error);
        *multiple = gbt_opencl_preferred_multiple(trainer);
    } else {
        check_record_outcome(checker, id, OUTCOME_SKIPPED, text_copy(refusal.message), error);
    }
    if (trainer) /* the other kernels ran, so they need no smaller group */
        checker->session->refused_group = 0;
    gbt_opencl_free(trainer);
    gbt_model_free(&model);
    gbt_program_free(&program);
}

bool measure_work_groups(const struct check_context *checker, struct error *error)
{
    enum { COLUMNS = 32, BYTES_PER_ROW = 256, GPU_ROWS = 4000000, OTHER_ROWS = 50000 };
    /* 100 is there as a size that is no multiple of anything that a driver prefers. */
    static const size_t sizes[] = {32, 64, 100, 128, 256, 512, 1024};
    double rows = checker->device->type == DEVICE_GPU && !device_shares_host_memory(checker->device)
                      ? GPU_ROWS
                      : OTHER_ROWS;
    rows = fmax(fmin(rows, fmin(memory_budget_for(checker).to_touch, memory_room("").bytes / 2) /
                               BYTES_PER_ROW),
                1);
    struct table table = {0};
    struct training training = small_training(OBJECTIVE_BINARY, 1, 1);
    struct subject subject = {
        .checker = checker, .table = &table, .training = &training, .pool = NULL, .deadline = 0};
    if (generate(checker, &table, (size_t)rows, COLUMNS, training, error))
        subject.pool = pool_open(checker->threads, POOL_FLOATING, error);
    size_t multiple = 0;
    for (size_t i = 0; subject.pool && i < COUNT_OF(sizes); i++)
        if (sizes[i] <= checker->session->limits.work_group_size &&
            (!checker->quick || sizes[i] == 32 || sizes[i] == 1024))
            measure_group_size(&subject, sizes[i], &multiple, error);
    if (multiple)
        check_record(checker, "preferred_multiple", (double)multiple, NULL, NULL, error);
    pool_close(subject.pool);
    table_free(&table);
    return error->kind == ERROR_NONE;
}
