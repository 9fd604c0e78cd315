/* check: records a baseline, or holds the machine against it. */
#include "base/os/escape.h"
#include "base/os/file.h"
#include "bench/cli/command.h"
#include "bench/cli/kept_flags.h"
#include "bench/cli/option_table.h"
#include "bench/cli/options.h"
#include "bench/commands/cause/find.h"
#include "bench/commands/check/kept_answers.h"
#include "bench/commands/check/old_side.h"
#include "bench/commands/check/recheck.h"
#include "bench/commands/check/standing.h"
#include "bench/commands/check/store.h"
#include "bench/commands/machine/stages.h"
#include "bench/commands/profile/runs.h"
#include "bench/commands/run/parts.h"
#include "bench/commands/suite/table.h"
#include "reports/render/html.h"
#include "reports/render/terminal.h"

#include <stdlib.h>

static const double USUAL_DURATION_S = 60, QUICK_DURATION_S = 30;

/* The checks that follow make up for a quick baseline's luck. */
static const double QUICK_BASELINE_S = 8;

struct call {
    struct store store;
    struct result baseline;
    bool records_baseline;
    option_list kept;       /* the flags of the baseline */
    struct request request; /* from those, and the flags of this call */
    double duration_s;
    struct outputs outputs;
    struct suite suite;
    struct kept_answers answers;
};

/* With --accept, the old baseline only lends its flags, so it may be damaged. */
static bool load_baseline(struct call *call, const struct request *request, struct error *error)
{
    const char *path = store_path(&call->store, STORE_BASELINE);
    struct error cause = {0};
    bool exists = file_info(path).kind != FILE_MISSING;
    call->records_baseline = request->accepts || !exists;
    if (!exists || result_load(&call->baseline, path, &cause) || request->accepts)
        return true;
    return FAIL(error, ERROR_USAGE, "%s. To record a new baseline, run `treeprobe check --accept`",
                cause.message);
}

static bool choose_flags(struct call *call, const struct command *command,
                         const struct request *request, struct error *error)
{
    option_list given = flags_to_keep(&request->given, error);
    if (given.count && call->records_baseline) {
        call->kept = given;
        return error->kind == ERROR_NONE;
    }
    call->kept = flags_read(command, &call->baseline.flags, error);
    if (given.count && !flags_are_same(&given, &call->kept))
        error_set(error, ERROR_USAGE,
                  "the baseline was recorded with %s, and a check must run the same cases. Leave "
                  "out %s; or add --accept to replace the baseline, or --store DIR to keep another",
                  flags_show(&call->kept), flags_show(&given));
    free(given.items);
    return error->kind == ERROR_NONE;
}

/* Here --duration is the time for measuring again. It must not lengthen the leak checks. */
static bool make_request(struct call *call, const struct command *command,
                         const struct request *given, struct error *error)
{
    option_list all = {0};
    LIST_EACH (flag, &call->kept)
        option_list_add(&all, *flag, error);
    LIST_EACH (flag, &given->given)
        if (flag->row->scope & FOR_ONE_CALL)
            option_list_add(&all, *flag, error);
    bool ok = error->kind == ERROR_NONE && options_apply(command, &all, &call->request, error);
    free(all.items);
    call->request.duration_s = 0;
    double quick_s = call->records_baseline ? QUICK_BASELINE_S : QUICK_DURATION_S;
    call->duration_s = call->request.quick ? quick_s : USUAL_DURATION_S;
    if (given->duration_s > 0)
        call->duration_s = given->duration_s;
    return ok;
}

static bool choose_outputs(struct call *call, struct error *error)
{
    if (!outputs_choose(&call->request, &call->outputs, error))
        return false;
    const char *path = call->outputs.result;
    return !path || !file_is_same(path, store_path(&call->store, STORE_BASELINE)) ||
           FAIL(error, ERROR_USAGE, "-o would write over the baseline %s", path);
}

static bool prepare(struct call *call, const struct command *command, const struct request *request,
                    struct error *error)
{
    if (!store_open(&call->store, request->store, error) || !load_baseline(call, request, error) ||
        !choose_flags(call, command, request, error) ||
        !make_request(call, command, request, error) || !choose_outputs(call, error))
        return false;
    store_load_history(&call->store, error);
    call->baseline.history.items = call->store.history.inputs.items;
    call->baseline.history.count = call->store.history.inputs.count;
    return error->kind == ERROR_NONE;
}

/* The file of --params may have been edited since. */
static bool baseline_has_the_settings(const struct call *call)
{
    LIST_EACH (backend, &call->suite.backends) {
        bool is_there = !case_has_users_settings(backend);
        LIST_EACH (item, &call->baseline.cases)
            is_there |= case_same_engine(&item->spec, backend);
        if (!is_there)
            return false;
    }
    return true;
}

static bool measure(struct call *call, struct error *error)
{
    struct suite *suite = &call->suite;
    const char *path = store_path(&call->store, STORE_UNFINISHED);
    remove(path);
    if (!suite_open(suite, &call->request, RESULT_CHECK_RUN, path, error))
        return false;
    LIST_EACH (flag, &call->kept)
        text_list_add(&suite->result.flags, flag_word(flag), error);
    if (!stage_read_table(suite, error) || !stage_probe(suite, error) ||
        !stage_choose_backends(suite, error))
        return false;
    old_side_record(suite, error);
    suite->site.settings_have_worked = baseline_has_the_settings(call);
    call->answers.store = &call->store;
    suite->baseline = call->records_baseline ? NULL : &call->baseline;
    call->answers.baseline = suite->baseline;
    if (!kept_answers_start(&call->answers, suite, error) || !stage_parts(suite, error))
        return false;
    bool ok = call->records_baseline ? recheck_learn_variation(suite, call->duration_s, error)
                                     : recheck_against_baseline(suite, call->duration_s, error);
    if (ok && call->records_baseline)
        profile_baseline(suite, error);
    else if (ok)
        profile_against(suite, &call->baseline, error);
    ok = ok && error->kind == ERROR_NONE && kept_answers_gather(&call->answers, suite, error) &&
         (!call->records_baseline || stage_needed_settings(suite, error)) &&
         suite_finish(suite, error);
    if (ok)
        remove(path);
    return ok;
}

static void say_where(const struct call *call, FILE *out)
{
    const char *store = call->request.store;
    const char *flag = store ? text_format(" --store %s", text_for_shell(store)) : "";
    if (call->records_baseline)
        fprintf(out, "This is now the baseline. After an update, run:\n  treeprobe check%s\n",
                text_clean(flag, false));
    const char *page = store_path(&call->store, STORE_LATEST_PAGE);
    if (call->outputs.report)
        fprintf(out, "Result: %s\n", text_clean(call->outputs.result, false));
    fprintf(out, "Report: %s\n", text_clean(text_join(call->outputs.report, " and ", page), false));
    if (!call->records_baseline)
        fprintf(out, "History: %s\n",
                text_clean(store_path(&call->store, STORE_HISTORY_PAGE), false));
}

static bool save(struct call *call, const struct result *answer, struct error *error)
{
    struct store *store = &call->store;
    const char *output = call->outputs.result;
    if (call->records_baseline &&
        !result_save(answer, result_write_json, store_path(store, STORE_BASELINE), error))
        return false;
    if (call->records_baseline)
        kept_answers_replace(&call->answers);
    return result_save(answer, result_write_json, store_path(store, STORE_LATEST), error) &&
           result_save(answer, html_write, store_path(store, STORE_LATEST_PAGE), error) &&
           store_add_to_history(store, &call->suite.result, error) &&
           (!output || result_save(answer, result_write_json, output, error)) &&
           outputs_save_report(&call->outputs, &call->request, answer, error);
}

/* The answer is shown even if it could not be saved. */
static enum exit_code deliver(struct call *call, const struct result *answer, struct error *error)
{
    const struct request *request = &call->request;
    bool is_saved = save(call, answer, error);
    struct error later = {0};
    if (request->json)
        result_write_json(answer, stdout, is_saved ? error : &later);
    else
        terminal_write(answer, request->shows_all, stdout, is_saved ? error : &later);
    if (is_saved)
        say_where(call, request->json ? stderr : stdout);
    return exit_code_of(answer, request);
}

static enum exit_code conclude(struct call *call, struct error *error)
{
    if (call->records_baseline)
        return deliver(call, &call->suite.result, error);
    struct result standing;
    enum exit_code code = EXIT_UNANSWERED;
    if (standing_open(&standing, &call->suite, &call->baseline, error)) {
        kept_answers_judge(&call->answers, &call->request, &standing, error);
        old_side_offer(&call->store, &call->request, flags_for(&call->kept, FOR_AB),
                       flags_for(&call->kept, FOR_LEAK), &standing, error);
        LIST_EACH (row, &standing.comparisons)
            call->suite.result.was_slower |= row->verdict == COMPARISON_SLOWER;
        code = deliver(call, &standing, error);
    }
    standing_close(&standing);
    return code;
}

enum exit_code command_check(const struct command *command, const struct request *request,
                             struct error *error)
{
    struct call call = {0};
    result_init(&call.baseline);
    enum exit_code code = EXIT_UNANSWERED;
    bool is_prepared = prepare(&call, command, request, error);
    if (is_prepared && measure(&call, error))
        code = conclude(&call, error);
    else if (is_prepared)
        outputs_save_failure(&call.outputs, error);
    progress_end(&call.suite.progress);
    kept_answers_close(&call.answers);
    suite_close(&call.suite);
    request_free(&call.request);
    free(call.kept.items);
    result_free(&call.baseline);
    store_close(&call.store);
    return code;
}
