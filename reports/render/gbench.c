/* Google Benchmark's JSON, with a repetition for each sample. Its tools pair benchmarks by name. */
#include "base/os/escape.h"
#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/render/formats.h"

#include <jansson.h>
#include <math.h>

static bool add_case(json_t *rows, const char *name, const struct bench_case *item)
{
    bool ok = true;
    for (size_t i = 0; timings_has_times(item) && i < item->samples.count; i++) {
        const struct sample *sample = &item->samples.items[i];
        double wall = sample->prepare_s + sample->boost_s;
        double cpu = sample->user_s + sample->system_s;
        if (!isfinite(1e3 * wall))
            continue;
        ok &=
            json_array_append_new(
                rows, json_pack("{ss ss ss sI sI si si sf sf ss}", "name", name, "run_name", name,
                                "run_type", "iteration", "repetitions",
                                (json_int_t)item->samples.count, "repetition_index", (json_int_t)i,
                                "threads", 1, "iterations", 1, "real_time", 1e3 * wall, "cpu_time",
                                1e3 * (isfinite(1e3 * cpu) ? cpu : wall), "time_unit", "ms")) == 0;
    }
    return ok;
}

bool gbench_write(const struct result *result, FILE *out, struct error *error)
{
    size_t count = 0;
    const struct result *results = measured_results(result, &count);
    const struct result *last = &results[count - 1];
    const struct result *first = result_is_comparison(result) ? last : results;
    json_t *rows = json_array();
    bool ok = true;
    for (const struct result *each = first; each <= last; each++)
        LIST_EACH (item, &each->cases)
            ok &= add_case(rows,
                           text_clean(first == last
                                          ? item->id
                                          : text_join(each->name, "/", text_or(item->id, "?")),
                                      false),
                           item);
    json_t *json =
        json_pack("{s{ss ss si si} so}", "context", "date", text_clean(last->started, false),
                  "executable", "treeprobe", "num_cpus",
                  (int)fmin(fmax(fact_number(&last->environment, "cpu.usable"), 1), MAX_THREADS),
                  "json_schema_version", 1, "benchmarks", rows);
    ok = ok && json;
    if (ok)
        json_dumpf(json, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    fputc('\n', out);
    json_decref(json);
    return ok || FAIL(error, ERROR_UNAVAILABLE, "out of memory for the benchmarks");
}
