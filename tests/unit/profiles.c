/* What is made of profiles: the function that gained, the memory's stacks, and the names. */
#include "base/os/file.h"
#include "bench/worker/sampler/weights.h"
#include "probes/stacks/naming.h"
#include "reports/profile/gain.h"
#include "reports/result/schema.h"
#include "reports/result/stack_builder.h"
#include "tests/support/shell.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { RUNS = 2, SAMPLES = 400, MOST_PARTS = 4 };

static struct error error;

/* "a b c" is c, called by b and a, under a line of the user's. A name says whose it is: "omp" and
 * "driver" are what they say, "?" has no name, and one that starts with "_" is not exported. A
 * capital letter means Python. */
struct part {
    const char *path;
    double seconds;
};

static size_t stack_of(struct stack_builder *builder, const char *path)
{
    struct stack_frame line = {.kind = FRAME_PYTHON,
                               .owner = OWNED_BY_USER,
                               .function = "job",
                               .file = "job.py",
                               .line = 7};
    size_t stack =
        stack_builder_call(builder, NO_STACK, stack_builder_frame(builder, line, &error), &error);
    while (path) {
        const char *name = text_split(&path, ' ');
        struct stack_frame frame = {.kind = isupper(*name) ? FRAME_PYTHON : FRAME_NATIVE,
                                    .function = *name == '?' ? NULL : name,
                                    .file = "libshop.so",
                                    .package = "shop",
                                    .is_internal = *name == '_'};
        if (text_equal(name, "omp") || text_equal(name, "driver"))
            frame = (struct stack_frame){.owner = *name == 'o' ? OWNED_BY_OPENMP : OWNED_BY_DRIVER,
                                         .file = name};
        stack =
            stack_builder_call(builder, stack, stack_builder_frame(builder, frame, &error), &error);
    }
    return stack;
}

/* Draws the samples by chance, and gives the time of a call. */
static double make_side(struct result *result, const struct part *parts, double queued,
                        uint64_t *seed)
{
    double total = 0;
    for (size_t i = 0; i < MOST_PARTS; i++)
        total += parts[i].seconds;
    result_init(result);
    struct stack_builder builder = {.table = &result->stacks};
    for (size_t run = 0; run < RUNS; run++) {
        struct stack_profile *profile =
            record_add(&stack_profile_record, &result->profiles, &error);
        profile->seconds = profile->samples = SAMPLES;
        profile->queued_threads = queued;
        for (size_t i = 0; i < MOST_PARTS && parts[i].path; i++)
            LIST_ADD(&profile->weights, &error)->stack = stack_of(&builder, parts[i].path);
        for (size_t sample = 0; sample < SAMPLES; sample++) {
            double left = random_share(seed) * total;
            size_t i = 0;
            while (i + 1 < profile->weights.count && (left -= parts[i].seconds) > 0)
                i++;
            profile->weights.items[i].seconds++;
        }
    }
    stack_builder_free(&builder);
    return total;
}

static struct gain_answer explain(const struct part *before, const struct part *after,
                                  double queued, uint64_t seed)
{
    struct result sides[2];
    struct gain_question question = {.totals = {make_side(&sides[0], before, 0, &seed)}};
    question.totals[1] = make_side(&sides[1], after, queued, &seed);
    for (size_t side = 0; side < 2; side++)
        question.sides[side] = profile_side_of(&sides[side], NULL, OF_TIME);
    struct gain_answer answer = gain_explain(&question, &error);
    result_free(&sides[0]);
    result_free(&sides[1]);
    return answer;
}

#define PARTS(...) ((const struct part[MOST_PARTS]){__VA_ARGS__})

Test(profiles, the_deepest_function_with_most_of_the_extra_time_is_named)
{
    struct gain_answer answer =
        explain(PARTS({"fit check copy", 1}, {"fit check scan", 1}, {"fit grow", 8}),
                PARTS({"fit check copy", 6}, {"fit check scan", 6}, {"fit grow", 8}), 0, 1);
    cr_expect_str_eq(answer.cause.name, "check");
    cr_expect_str_eq(answer.cause.line, "job.py:7");
    cr_expect_float_eq(answer.cause.share, 1, 0.15);
    cr_expect(text_has(answer.text, "copy (shop)") && text_has(answer.text, "scan (shop)"), "%s",
              answer.text);
}

Test(profiles, a_slower_machine_blames_no_function)
{
    for (uint64_t seed = 0; seed < 200; seed++)
        cr_expect_null(explain(PARTS({"fit grow", 8}, {"fit check", 2}),
                               PARTS({"fit grow", 12}, {"fit check", 3}), 0, seed)
                           .cause.name);
}

Test(profiles, a_new_function_is_told_with_its_caller_and_what_it_replaced)
{
    struct gain_answer answer = explain(PARTS({"fit load quick", 2}, {"fit grow", 8}),
                                        PARTS({"fit load slow", 12}, {"fit grow", 8}), 0, 1);
    cr_expect_str_eq(answer.cause.name, "slow");
    cr_expect(text_has(answer.text, "through load (shop), instead of quick (shop)"), "%s",
              answer.text);
}

Test(profiles, a_python_function_is_told_with_the_stripped_module_that_does_its_work)
{
    const struct part *before = PARTS({"Fit Split ? omp", 2}, {"Fit Split", 2}, {"Fit Bin ?", 6});
    const char *text =
        explain(before, PARTS({"Fit Split ? omp", 12}, {"Fit Split", 2}, {"Fit Bin ?", 6}), 0, 1)
            .text;
    cr_expect(text_has(text, "is in Split (shop)") && text_has(text, "compiled module libshop."),
              "%s", text);
    text = explain(before, PARTS({"Fit Split ? omp", 2}, {"Fit Split", 12}, {"Fit Bin ?", 6}), 0, 1)
               .text;
    cr_expect(text_has(text, "is in Split (shop)") && !text_has(text, "module"), "%s", text);
}

Test(profiles, neither_a_new_name_nor_a_build_with_more_names_is_a_gain)
{
    cr_expect_str_eq(explain(PARTS({"fit grow split old", 8}, {"fit check", 1}),
                             PARTS({"fit grow split new", 8}, {"fit check", 7}), 0, 1)
                         .cause.name,
                     "check");
    cr_expect_str_eq(explain(PARTS({"fit grow ?", 4}, {"fit check", 4}),
                             PARTS({"fit grow _split", 14}, {"fit check", 4}), 0, 1)
                         .cause.name,
                     "grow");
}

Test(profiles, a_method_is_the_same_function_in_a_python_that_gives_its_class)
{
    cr_expect_str_eq(explain(PARTS({"Fit Grow", 8}, {"Check", 1}),
                             PARTS({"Model.Fit Model.Grow", 8}, {"Check", 7}), 0, 1)
                         .cause.name,
                     "Check");
}

Test(profiles, time_at_barriers_is_a_wait_for_threads_only_if_they_lack_cpus)
{
    const struct part *before = PARTS({"fit grow", 4}, {"fit check", 4});
    const struct part *after = PARTS({"fit grow", 4}, {"fit check", 4}, {"fit grow omp", 30});
    struct gain_answer crowded = explain(before, after, 2, 1);
    cr_expect(!crowded.cause.name && text_has(crowded.text, "OpenMP threads at job.py:7"), "%s",
              crowded.text);
    cr_expect_str_eq(explain(before, after, 0, 1).cause.name, "grow");
}

Test(profiles, new_time_in_a_driver_is_said_to_be_there)
{
    struct gain_answer answer = explain(PARTS({"fit driver", 10}), PARTS({"fit driver", 20}), 0, 1);
    cr_expect(text_has(answer.text, "in the driver"), "%s", answer.text);
}

Test(profiles, memory_stays_with_the_stack_that_keeps_it)
{
    enum { SCRATCH = 1, KEEPS = 2, CYCLES = 10000 };
    struct stack_profile profile = {0};
    struct weights weights = {.profile = &profile};
    struct memory_account account = {.bytes = 5e6};
    for (int i = 0; i < CYCLES; i++) {
        weights_note_memory(&weights, &account, SCRATCH, account.bytes + 1e7, &error);
        weights_note_memory(&weights, &account, KEEPS, account.bytes + 1e5, &error);
        weights_note_memory(&weights, &account, KEEPS, account.bytes - 1e7, &error);
    }
    cr_expect_lt(account.rises.count, CYCLES / 2);
    weights_finish(&weights);
    cr_expect(isnan(profile.weights.items[0].grown_bytes));
    cr_expect_eq(profile.weights.items[1].grown_bytes, 1e5 * CYCLES);
    cr_expect_float_eq(profile.weights.items[1].peak_bytes, 1e5 * CYCLES, 2e3 * CYCLES);
    free(account.rises.items);
    free(profile.weights.items);
}

Test(profiles, a_full_table_takes_no_more_stacks_and_a_damaged_one_ends_each_walk)
{
    struct stack_table table = {0};
    struct stack_builder builder = {.table = &table, .most_nodes = 3};
    size_t known = stack_of(&builder, "a b");
    cr_expect_eq(stack_of(&builder, "a b"), known);
    cr_expect(stack_of(&builder, "a c") == NO_STACK && table.nodes.count == 3);
    table.nodes.items[1].caller = known;
    cr_expect_eq(stack_caller(&table, known), NO_STACK);
    cr_expect_null(stack_top(&table, 4));
    stack_builder_free(&builder);
    record_free(&stack_table_record, &table);
}

Test(profiles, functions_get_the_names_that_people_know)
{
    static const char *const names[][2] = {
        {"__pyx_pw_9_catboost_9_PoolBase_11_init_pool", "_PoolBase._init_pool"},
        {"__pyx_f_9_catboost__FloatOrNan", "_FloatOrNan"},
        {"__pyx_fuse_0__pyx_pw_6pandas_5_libs_5algos_123take_1d", "take_1d"},
        {"_ZN7xgboost7Context16SetDeviceOrdinalEv.cold", "xgboost::Context::SetDeviceOrdinal"},
        {"void a::ParallelFor<int, b::Build<float>(int, c<d, e>)::{lambda(auto:1)#1}>(int)",
         "b::Build"},
        {"void a::ParallelFor<int, b::Functor>(int)", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = function_name_for_people(names[i][0]);
        cr_expect(text_equal(name, names[i][1]), "%s became %s", names[i][0],
                  text_or(name, "none"));
    }
}

Test(profiles, a_tree_library_is_known_in_its_source_folder)
{
    scratch_enter();
    shell("mkdir -p source/xgboost mine/xgboost && touch source/xgboost/libpath.py");
    const char *here = path_resolve(".");
    const cell_list cells = {0};
    struct stack_frame frame =
        frame_of_python(text_format("%s/source/xgboost/core.py", here), "update", &cells);
    cr_expect(frame.owner == OWNED_BY_LIBRARY && text_equal(frame.package, "xgboost"));
    frame = frame_of_python(text_format("%s/mine/xgboost/tune.py", here), "main", &cells);
    cr_expect_eq(frame.owner, OWNED_BY_USER);
    scratch_leave();
}
