/* One row for each case, check and leak check, or for each comparison. Columns are only ever added.
 */
#include "base/os/escape.h"
#include "base/text.h"
#include "reports/analysis/burn_in.h"
#include "reports/analysis/timings.h"
#include "reports/render/formats.h"
#include "reports/result/metric.h"
#include "reports/result/schema.h"
#include "reports/result/workload.h"

#include <csv.h>
#include <math.h>
#include <string.h>

/* A spreadsheet would take some first characters for the start of a formula. */
static void write_texts(FILE *out, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = text_clean(texts[i], false);
        char first = text[strspn(text, " ")];
        if (first && strchr("=+-@", first))
            text = text_format("'%s", text);
        fputs(i ? "," : "", out);
        if (*text)
            csv_fwrite(out, text, strlen(text));
    }
}

static void write_numbers(FILE *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, isfinite(numbers[i]) ? ",%.10g" : ",", numbers[i]);
    fputs("\r\n", out);
}

enum { TEXTS = 8, NUMBERS = 13 };

static void write_case(FILE *out, const char *name, const struct bench_case *item)
{
    const struct case_spec *spec = &item->spec;
    const struct bench_case *timed = timings_has_times(item) ? item : &(struct bench_case){0};
    write_texts(out,
                (const char *[TEXTS]){name, "case", item->id, spec->engine, spec->device,
                                      outcome_names[item->status.outcome], item->used.model_hash,
                                      "s"},
                TEXTS);
    /* A task that has no table gives its size in both columns, as its JSON does. */
    double size = workload_size(spec);
    write_numbers(out,
                  (double[NUMBERS]){timings_total(timed).median, spec->threads, size,
                                    spec->columns ? (double)spec->columns : size,
                                    spec->training.trees, spec->training.depth, spec->training.bins,
                                    (double)timed->samples.count, SAMPLE_MEDIAN(timed, prepare_s),
                                    SAMPLE_MEDIAN(timed, boost_s), SAMPLE_MEDIAN(timed, user_s),
                                    SAMPLE_MEDIAN(timed, system_s), item->loss},
                  NUMBERS);
}

static void write_figure(FILE *out, const char *const texts[TEXTS], double value)
{
    double numbers[NUMBERS] = {value};
    for (size_t i = 1; i < NUMBERS; i++)
        numbers[i] = NAN;
    write_texts(out, texts, TEXTS);
    write_numbers(out, numbers, NUMBERS);
}

static void write_measurements(FILE *out, const struct result *result)
{
    LIST_EACH (item, &result->cases)
        write_case(out, result->name, item);
    LIST_EACH (check, &result->checks)
        write_figure(out,
                     (const char *[TEXTS]){result->name, "check", check->id, NULL, check->device,
                                           outcome_names[check->status.outcome], NULL, check->unit},
                     check->value);
    LIST_EACH (burn_in, &result->burn_ins)
        write_figure(out,
                     (const char *[TEXTS]){result->name, "burn-in", case_id(&burn_in->spec),
                                           burn_in->spec.engine, burn_in->spec.device,
                                           outcome_names[burn_in_verdict(burn_in).outcome],
                                           burn_in->expected_hash, "trainings"},
                     burn_in->trainings);
    LIST_EACH (leak, &result->leaks)
        write_figure(out,
                     (const char *[TEXTS]){result->name, "leak", leak->id, leak->spec.engine,
                                           leak->spec.device, verdict_names[leak->verdict], NULL,
                                           "bytes/cycle"},
                     leak->bytes_per_cycle);
}

static void write_machines(FILE *out, const struct result *result)
{
    fputs("name,status,detail,changes,cpu_ratio,gpu_ratio\r\n", out);
    LIST_EACH (row, &result->machines) {
        const char *texts[] = {row->name, machine_status_names[row->status], row->detail,
                               row->changes};
        write_texts(out, texts, COUNT_OF(texts));
        write_numbers(out, (double[]){row->cpu_ratio, row->gpu_ratio}, 2);
    }
}

bool csv_write_result(const struct result *result, FILE *out, struct error *error)
{
    (void)error;
    if (result->kind == RESULT_FLEET) {
        write_machines(out, result);
        return true;
    }
    if (result_is_comparison(result)) {
        fputs("id,kind,verdict,note,unit,before,after,ratio,ratio_low,ratio_high\r\n", out);
        LIST_EACH (row, &result->comparisons) {
            write_texts(out,
                        (const char *[]){row->id, metrics[row->kind].name,
                                         comparison_names[row->verdict], row->note, row->unit},
                        5);
            write_numbers(
                out,
                (double[]){row->before, row->after, row->ratio, row->ratio_low, row->ratio_high},
                5);
        }
        return true;
    }
    fputs("result,kind,id,engine,device,outcome,model_hash,unit,value,threads,rows,columns,trees,"
          "depth,bins,samples,prepare_s,boost_s,user_s,system_s,loss\r\n",
          out);
    size_t count = 0;
    const struct result *results = measured_results(result, &count);
    for (size_t i = 0; i < count; i++)
        write_measurements(out, &results[i]);
    return true;
}
