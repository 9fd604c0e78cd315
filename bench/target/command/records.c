#include "bench/target/command/records.h"

#include "base/intern.h"
#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "bench/supervisor/python_files.h"
#include "probes/counters/tree.h"
#include "reports/result/schema.h"

#include <stdlib.h>
#include <string.h>

/* The first row of a record's counters. */
struct process_row {
    double busy_s;
    double busy_since, busy_row; /* of the call that is under way; the first is 0 without one */
    double imports, unused;
};

/* Each later row. */
struct site_row {
    double count, seconds, made, alive, most_alive;
};

void records_prepare(struct site *site, struct environment *environment, struct error *error)
{
    struct error cause = {0};
    if (python_files_write(&site->python_folder, environment, &cause) &&
        text_has(site->python_folder, PATH_LIST_SEPARATOR))
        error_set(&cause, ERROR_USAGE,
                  TEMPORARY_VARIABLE " has a \"" PATH_LIST_SEPARATOR
                                     "\", which PYTHONPATH cannot hold");
    if (cause.kind != ERROR_NONE) {
        site->result->watch.python_unknown = intern(cause.message);
        return;
    }
    const char *path = environment_get(environment, "PYTHONPATH");
    environment_set(environment, "PYTHONPATH",
                    text_is_empty(path)
                        ? site->python_folder
                        : text_format("%s" PATH_LIST_SEPARATOR "%s", site->python_folder, path),
                    error);
}

struct records records_open(const struct site *site, const struct environment *environment,
                            struct error *error)
{
    struct records records = {.environment = environment};
    if (!site->result->watch.python_unknown) {
        records.folder = intern(text_format("%s/records", site->python_folder));
        folder_make(records.folder, error);
    }
    records.sampled_at = clock_seconds();
    return records;
}

void records_close(struct records *records)
{
    scratch_remove(records->folder);
    free(records->ended.sites.items);
    free(records->python.facts.items);
}

/* A record that is still being made leaves the row as it is. */
static void read_row(const char *record, size_t index, void *row)
{
    int counters = descriptor_open(text_format("%s/counters", record));
    descriptor_read_at(counters, index * sizeof(struct site_row), row, sizeof(struct site_row));
    descriptor_close(&counters);
}

static double unfinished_seconds(const struct process_row *process, double until)
{
    return process->busy_since > 0 ? fmax(until - process->busy_since, 0) : 0;
}

static const char *read_text(const char *path, struct error *error)
{
    struct buffer contents = {0};
    file_contents(path, &contents, error);
    return buffer_finish(&contents);
}

static const char *from_here(const char *place)
{
    const char *rest = path_below(path_resolve("."), place);
    return rest ? intern(rest) : place;
}

static bool read_description(const char *path, struct call_site *site, struct error *error)
{
    json_t *json = json_loads(text_or(read_text(path, error), ""), 0, NULL);
    record_init(&call_site_record, site);
    bool ok = json && record_from_json(&call_site_record, json, site, &(struct error){0});
    json_decref(json);
    site->caller = from_here(site->caller);
    site->callable = from_here(site->callable);
    return ok;
}

/* The description of the process that spent the most time there stands for all. */
static void merge_site(struct call_site *known, struct call_site site)
{
    struct call_site sum = site.seconds > known->seconds / known->processes ? site : *known;
    sum.count = known->count + site.count;
    sum.seconds = known->seconds + site.seconds;
    sum.processes = known->processes + site.processes;
    sum.made = known->made + site.made;
    sum.alive = known->alive + site.alive;
    sum.most_alive = fmax(known->most_alive, site.most_alive);
    const struct call_site *larger = site.rows > known->rows || isnan(known->rows) ? &site : known;
    sum.rows = larger->rows;
    sum.columns = larger->columns;
    *known = sum;
}

static void add_site(call_site_list *sites, struct call_site site, struct error *error)
{
    LIST_EACH (known, sites)
        if (text_equal(known->caller, site.caller) && text_equal(known->library, site.library) &&
            text_equal(known->function, site.function)) {
            merge_site(known, site);
            return;
        }
    struct call_site *added = LIST_ADD(sites, error);
    if (added)
        *added = site;
}

/* A call that has not returned counts up to `until`. */
static void add_record(struct records *records, const char *record, double until,
                       struct record_totals *totals, struct error *error)
{
    struct process_row process = {0};
    read_row(record, 0, &process);
    double unfinished_s = unfinished_seconds(&process, until);
    totals->busy_s += process.busy_s + unfinished_s;
    totals->longest_busy_s = fmax(totals->longest_busy_s, process.busy_s + unfinished_s);
    totals->imports += process.imports;
    text_list paths = {0};
    folder_list(record, "*.json", &paths, error);
    LIST_EACH (path, &paths) {
        size_t index = strtoul(path_name(*path), NULL, 10);
        struct site_row row = {0};
        struct call_site site;
        read_row(record, index, &row);
        if (row.count == 0 || !read_description(*path, &site, error))
            continue;
        site.count = row.count;
        site.seconds = row.seconds + ((double)index == process.busy_row ? unfinished_s : 0);
        site.processes = 1;
        site.made = row.made;
        site.alive = row.alive;
        site.most_alive = row.most_alive;
        add_site(&totals->sites, site, error);
    }
    python_facts_add(&records->python, read_text(text_format("%s/facts", record), error),
                     paths.count > 0, records->environment, error);
    free(paths.items);
}

/* A record's name starts with the id of its process. Those of processes that have ended are summed
 * up and removed, as a program may start thousands. */
static text_list living_records(struct records *records, struct error *error)
{
    text_list paths = {0};
    if (records->folder)
        folder_list(records->folder, "[0-9]*", &paths, error);
    size_t living = 0;
    LIST_EACH (path, &paths) {
        if (tree_process_is_alive((int)strtol(path_name(*path), NULL, 10))) {
            paths.items[living++] = *path;
            continue;
        }
        add_record(records, *path, records->sampled_at, &records->ended, error);
        scratch_remove(*path);
    }
    paths.count = living;
    return paths;
}

/* A site whose calls are brief does not say when it is in one, so its time must show that. */
void records_sample(struct records *records, struct moment *moment, struct error *error)
{
    text_list living = living_records(records, error);
    double now = clock_seconds();
    double imports = records->ended.imports;
    double busy_s = records->ended.busy_s;
    double calling = 0;
    LIST_EACH (record, &living) {
        struct process_row process = {0};
        read_row(*record, 0, &process);
        imports += process.imports;
        busy_s += process.busy_s + unfinished_seconds(&process, now);
        calling += process.busy_since > 0;
    }
    double interval_s = now - records->sampled_at;
    double usual = fmin((busy_s - records->busy_s) / interval_s, (double)living.count);
    moment->calling_processes = fmax(calling, floor(usual + 0.25));
    moment->is_importing = imports > records->imports;
    records->sampled_busy_s += moment->calling_processes > 0 ? interval_s : 0;
    records->imports = imports;
    records->busy_s = busy_s;
    records->sampled_at = now;
    free(living.items);
}

static int longest_first(const void *left, const void *right)
{
    const struct call_site *a = left;
    const struct call_site *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void report_sites(call_site_list *sites, struct watch *watch, struct error *error)
{
    watch->fits.count = 0;
    watch->preparations.count = 0;
    if (sites->count > 0)
        qsort(sites->items, sites->count, sizeof *sites->items, longest_first);
    LIST_EACH (site, sites) {
        bool is_fit = site->kind == CALL_TRAIN || site->kind == CALL_PREDICT;
        add_site(is_fit ? &watch->fits : &watch->preparations, *site, error);
    }
}

void records_report(struct records *records, double seconds, struct result *result,
                    struct error *error)
{
    text_list living = living_records(records, error);
    struct record_totals totals = records->ended;
    totals.sites = (call_site_list){0};
    LIST_EACH (site, &records->ended.sites)
        add_site(&totals.sites, *site, error);
    LIST_EACH (record, &living)
        add_record(records, *record, clock_seconds(), &totals, error);
    report_sites(&totals.sites, &result->watch, error);
    if (records->python.facts.count > 0) {
        /* Only the samples show how far processes overlap. For one process the bounds meet. */
        double busy_s = fmin(fmax(records->sampled_busy_s, totals.longest_busy_s), totals.busy_s);
        result->watch.library_s = fmin(busy_s, seconds);
        result->watch.outside_s = seconds - result->watch.library_s;
    }
    free(living.items);
    free(totals.sites.items);
}
