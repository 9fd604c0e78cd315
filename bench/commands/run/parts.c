#include "bench/commands/run/parts.h"

#include "bench/commands/leak/stage.h"
#include "bench/commands/libraries/stage.h"
#include "bench/commands/timing/stage.h"
#include "bench/commands/verify/stage.h"

static const struct part {
    const char *name;
    suite_stage *run;
    bool bears_on_a_call;
} parts[] = {{"verify", stage_verify, false},
             {"bench", stage_bench, true},
             {"libraries", stage_libraries, false},
             {"leak", stage_leak, true}};

bool part_check_name(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (text_equal(parts[i].name, name))
            return true;
    return FAIL(error, ERROR_USAGE, "\"%s\" is not verify, bench, libraries or leak", name);
}

static bool is_asked_for(const struct request *request, const struct part *part)
{
    LIST_EACH (name, &request->parts)
        if (text_equal(*name, part->name))
            return true;
    return request->parts.count == 0 && (!request->call || part->bears_on_a_call);
}

bool stage_parts(struct suite *suite, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (is_asked_for(suite->request, &parts[i]) && !parts[i].run(suite, error))
            return false;
    return true;
}
