#include "base/intern.h"
#include "base/os/command.h"
#include "base/os/file.h"
#include "base/text.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>

Test(base, a_scope_frees_its_own_strings_and_an_interned_one_stays)
{
    const char *outer = text_format("%s %d", "outer", 1);
    struct text_scope scope = text_scope_open();
    const char *kept = intern(text_join(outer, ", ", "inner"));
    cr_assert_neq(text_scope_open().newest_outside, scope.newest_outside);
    text_scope_close(scope);
    cr_assert_eq(text_scope_open().newest_outside, scope.newest_outside);
    cr_assert_str_eq(outer, "outer 1");
    cr_assert_eq(intern("outer 1, inner"), kept);
}

static struct command_result run_script(const char *script, const struct environment *environment)
{
    struct command_call call = {.arguments = (const char *const[]){"sh", "-c", script, NULL},
                                .environment = environment,
                                .input = "typed"};
    struct command_result result;
    cr_assert(command_run(&call, &result, &(struct error){0}));
    return result;
}

Test(base, a_path_is_below_whole_folders_only)
{
    cr_expect_str_eq(path_below("/work", "/work/src/a.py"), "src/a.py");
    cr_expect_str_eq(path_below("/", "/a.py"), "a.py");
    cr_expect_null(path_below("/work", "/works/a.py"));
    cr_expect_null(path_below("/work/src", "/work"));
    cr_expect_null(path_below(NULL, "/a.py"));
}

Test(base, a_child_gets_only_its_own_environment)
{
    struct error error = {0};
    struct environment environment = {0};
    environment_add(&environment, "PATH=/usr/bin:/bin", &error);
    environment_add(&environment, "A=1", &error);
    environment_add(&environment, "AB=2", &error);
    environment_add(&environment, "A=3=4", &error);
    environment_set(&environment, "AB", NULL, &error);
    struct command_result result = run_script("echo $A,$AB,$HOME,$(cat)", &environment);
    cr_assert_str_eq(buffer_finish(&result.output), "3=4,,,typed\n");
    cr_assert_null(getenv("A"));

    environment_add(&environment, "PATH=/nowhere", &error);
    struct process_plan plan = {.arguments = (const char *const[]){"sh", NULL},
                                .environment = &environment};
    cr_assert(process_start(&plan, &error) == 0 && error.kind == ERROR_UNAVAILABLE);
    environment_free(&environment);
}

Test(base, a_child_s_ending_is_typed)
{
    struct environment environment = {0};
    static const struct {
        const char *script;
        enum process_ending ending;
        int code;
    } cases[] = {{"exit 7", PROCESS_EXITED, 7}, {"kill -9 $$", PROCESS_KILLED, SIGKILL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct command_result result = run_script(cases[i].script, &environment);
        cr_expect(result.status.ending == cases[i].ending && result.status.code == cases[i].code,
                  "%s: %s", cases[i].script, process_describe(result.status));
        buffer_free(&result.output);
    }
}
