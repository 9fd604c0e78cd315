/* What a release saved opens, whole, in every later one. The fixtures are never edited. */
#include "reports/result/store.h"
#include "tests/support/shell.h"

#include <stdlib.h>
#include <string.h>

#define FIXTURES "$SOURCE/tests/fixtures/schema-1"

TestSuite(fixtures, .init = scratch_enter, .fini = scratch_leave);

Test(fixtures, schema_1_results_lose_no_value)
{
    write_file("holds.py", "import json, sys\ndef holds(new, old):\n"
                           "    if isinstance(old, dict): return all(holds(new[key], old[key]) for "
                           "key in old if key != 'schema')\n"
                           "    if isinstance(old, list): return len(new) == len(old) and "
                           "all(map(holds, new, old))\n    return new == old\n"
                           "old = json.load(open(sys.argv[1]))\nsys.exit(not "
                           "holds(json.load(open('again.json')), old))\n");
    static const char *const names[] = {"run", "leak", "watch", "comparison"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path =
            text_format("%s/tests/fixtures/schema-1/%s.json", getenv("SOURCE"), names[i]);
        struct result result;
        struct error error = {0};
        cr_assert(result_load(&result, path, &error) &&
                      result_save(&result, result_write_json, "again.json", &error),
                  "%s", error.message);
        result_free(&result);
        cr_expect_eq(
            shell("python3 holds.py %s && treeprobe report %s -o page.html", path, path).code, 0,
            "%s", names[i]);
    }
}

Test(fixtures, a_schema_1_baseline_still_has_today_s_models)
{
    shell("treeprobe bench --quick --device cpu --threads 1 --rows 100k --repeats 1 -o new.json");
    struct outcome_of_run run = shell("treeprobe compare " FIXTURES
                                      "/run.json new.json --format csv | grep threads=1/100000x28");
    cr_assert(strstr(run.out, ",\"s\",") && !strstr(run.out, "wrong"), "%s", run.out);
}

Test(fixtures, a_schema_1_bundle_replays)
{
    const struct result *result =
        measure(0, "treeprobe replay " FIXTURES "/bundle.tar.gz --device opencl");
    expect_finding(result, "not-reproduced", SEVERITY_NOTE, "answers.long_loops");
    cr_assert_gt(result->changes.count, 0);
}
