#include "reports/answers/recording.h"

#include "base/os/descriptor.h"
#include "base/os/file.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_EVENT_BYTES = 16 << 20, /* of a whole recording */
    LONGEST_LINE = 2 << 20,
    MOST_PARTS = 100000,
    MOST_STORED = 1 << 22,
    MOST_RUNS = 16,
    LONGEST_TEXT = 400,
};

#define OWNER struct recorded_run
static const struct field run_fields[] = {FIELD(has_worked, BOOL), FIELD(is_traced, BOOL),
                                          FIELD(file, TEXT), FIELD(file_digest, TEXT),
                                          FIELD(file_bytes, SIZE)};
const struct record recorded_run_record = RECORD_OF(run_fields);
#undef OWNER

struct reader {
    struct recording_of_run *recording;
    size_t bytes_left, parts;
    const char *values_path;
    double spent_s; /* by the present process */
    struct error *error;
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && strlen(text) > LONGEST_TEXT ? text_part(text, LONGEST_TEXT) : text_copy(text);
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : (double)NAN;
}

static size_t size_or(double number, size_t otherwise)
{
    return number >= 0 && number < 1e18 ? (size_t)number : otherwise;
}

static bool is_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static unsigned index_of(const char *name, const char *const *names, size_t count)
{
    for (unsigned i = 0; i < count; i++)
        if (text_equal(names[i], name))
            return i;
    return 0;
}

static void read_shape(const json_t *shape, struct part *part)
{
    enum { MOST_AXES = 32 };
    size_t axes = MIN_OF(json_array_size(shape), MOST_AXES);
    part->columns = 1;
    for (size_t i = 0; i < axes; i++) {
        size_t size = size_or(json_number_value(json_array_get(shape, i)), 0);
        part->shape = text_join(part->shape, " x ", text_format("%zu", size));
        part->columns = i > 0 ? MAX_OF(size, 1) : 1;
    }
}

static bool read_part(const json_t *json, struct part *part)
{
    static const char *const kinds[] = {"opaque", "numbers", "texts"};
    *part = (struct part){.kind = index_of(text_at(json, "kind"), kinds, COUNT_OF(kinds)),
                          .path = text_or(text_at(json, "path"), ""),
                          .type = text_or(text_at(json, "type"), "?"),
                          .digest = text_at(json, "digest"),
                          .text = text_at(json, "text"),
                          .count = size_or(number_at(json, "count"), 0),
                          .stored = size_or(number_at(json, "stored"), 0),
                          .nans = size_or(number_at(json, "nans"), 0),
                          .offset = size_or(number_at(json, "offset"), SIZE_MAX),
                          .block_sums = size_or(number_at(json, "block_sums"), SIZE_MAX),
                          .low = number_at(json, "low"),
                          .high = number_at(json, "high"),
                          .is_probability = is_true_at(json, "is_probability")};
    read_shape(json_object_get(json, "shape"), part);
    return part->kind == PART_OPAQUE ||
           (!text_is_empty(part->digest) && part->stored <= MIN_OF(part->count, MOST_STORED));
}

static void read_parts(struct reader *reader, const json_t *parts, struct event *event)
{
    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct part *part = LIST_ADD(&event->parts, reader->error);
        if (!part)
            return;
        reader->recording->is_damaged |= !read_part(json_array_get(parts, i), part);
        event->size += isfinite(part->low + part->high) ? part->low + 2 * part->high : 0;
    }
    reader->parts += event->parts.count;
}

static void read_event(struct reader *reader, const json_t *json)
{
    static const char *const roles[] = {"",           "returned", "file",  "fit-input",
                                        "fit-label",  "settings", "model", "predict-input",
                                        "prediction", "warning",  "load"};
    struct event *event = LIST_ADD(&reader->recording->events, reader->error);
    if (!event)
        return;
    *event = (struct event){.role = index_of(text_at(json, "role"), roles, COUNT_OF(roles)),
                            .line = text_at(json, "line"),
                            .library = text_at(json, "library"),
                            .function = text_at(json, "function"),
                            .text = text_at(json, "text"),
                            .call = size_or(number_at(json, "call"), 0),
                            .at = fmax(number_at(json, "at"), 0),
                            .values_path = reader->values_path,
                            .is_cut_short = is_true_at(json, "is_cut_short"),
                            .is_pooled = is_true_at(json, "is_pooled"),
                            .made_by = text_at(json, "made_by"),
                            .version = text_at(json, "version"),
                            .is_pickle = text_equal(text_at(json, "format"), "pickle"),
                            .has_seed = is_true_at(json, "has_seed"),
                            .is_random = is_true_at(json, "is_random"),
                            .threads = number_at(json, "threads")};
    reader->spent_s += fmax(number_at(json, "spent_s"), 0);
    reader->parts++;
    read_parts(reader, json_object_get(json, "parts"), event);
}

static void read_line(struct reader *reader, const char *line, size_t length)
{
    if (length > LONGEST_LINE || reader->parts > MOST_PARTS) {
        reader->recording->is_cut = true;
        return;
    }
    json_t *json = json_loadb(line, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    if (json_is_object(json))
        read_event(reader, json);
    else
        reader->recording->is_damaged = true;
    json_decref(json);
}

/* A last line without its end is of a process that was killed, or is still writing. */
static void read_process(struct reader *reader, const char *path)
{
    struct file_info info = file_info(path);
    size_t size = info.kind == FILE_REGULAR ? MIN_OF(info.bytes, reader->bytes_left) : 0;
    reader->recording->is_cut |= size < info.bytes;
    reader->bytes_left -= size;
    reader->values_path = text_format("%s.bin", text_part(path, strlen(path) - strlen(".jsonl")));
    reader->spent_s = 0;
    char *bytes = size ? allocate(size, 1, reader->error) : NULL;
    if (!bytes)
        return;
    int file = descriptor_open(path);
    reader->recording->is_damaged |= !descriptor_read_at(file, 0, bytes, size);
    descriptor_close(&file);
    const char *line = bytes;
    for (const char *end = NULL; (end = memchr(line, '\n', size - (size_t)(line - bytes)));
         line = end + 1)
        read_line(reader, line, (size_t)(end - line));
    free(bytes);
    reader->recording->spent_s = fmax(reader->recording->spent_s, reader->spent_s);
}

static void read_run(struct recording_of_run *recording, struct error *error)
{
    const char *path = text_format("%s/" RECORDING_RUN_FILE, recording->folder);
    struct buffer text = {0};
    if (file_is_regular(path) && file_info(path).bytes < LONGEST_LINE)
        file_contents(path, &text, error);
    json_t *json = json_loads(text_or(buffer_finish(&text), ""), 0, NULL);
    recording->is_damaged =
        !json || !record_from_json(&recorded_run_record, json, &recording->run, &(struct error){0});
    json_decref(json);
}

static void add_file_bytes(struct recording_of_run *recording, struct error *error)
{
    struct event *event = LIST_ADD(&recording->events, error);
    struct part *part = event ? LIST_ADD(&event->parts, error) : NULL;
    if (!part)
        return;
    event->role = EVENT_FILE_BYTES;
    *part = (struct part){.kind = PART_BYTES,
                          .path = "",
                          .digest = recording->run.file_digest,
                          .count = recording->run.file_bytes};
}

void recording_read(const char *folder, bool lines_may_move, struct recording_of_run *recording,
                    struct error *error)
{
    *recording = (struct recording_of_run){.folder = folder};
    struct reader reader = {.recording = recording, .bytes_left = MOST_EVENT_BYTES, .error = error};
    text_list paths = {0};
    read_run(recording, error);
    folder_list(folder, "*.jsonl", &paths, error);
    LIST_EACH (path, &paths)
        read_process(&reader, *path);
    free(paths.items);
    if (recording->run.file_digest)
        add_file_bytes(recording, error);
    LIST_EACH (event, &recording->events)
        if (event->role == EVENT_FILE || event->role == EVENT_FILE_BYTES)
            event->text = recording->run.file;
    recording_index(recording, lines_may_move, error);
}

void recording_free(struct recording_of_run *recording)
{
    LIST_EACH (event, &recording->events)
        free(event->parts.items);
    free(recording->events.items);
    free(recording->parts.items);
}

recording_list recordings_read(const char *folder, bool lines_may_move, struct error *error)
{
    recording_list recordings = {0};
    text_list runs = {0};
    if (folder)
        folder_list(folder, "run-*", &runs, error);
    LIST_EACH (run, &runs) {
        bool has_ended = file_is_regular(text_format("%s/" RECORDING_RUN_FILE, *run));
        struct recording_of_run *added =
            has_ended && recordings.count < MOST_RUNS ? LIST_ADD(&recordings, error) : NULL;
        if (added)
            recording_read(*run, lines_may_move, added, error);
    }
    free(runs.items);
    return recordings;
}

void recordings_free(recording_list *recordings)
{
    LIST_EACH (recording, recordings)
        recording_free(recording);
    free(recordings->items);
}

static double *read_numbers(const struct part *part, size_t offset, size_t count)
{
    const char *path = part->event->values_path;
    size_t size = count * sizeof(double);
    if (!file_is_regular(path) || offset > file_info(path).bytes)
        return NULL;
    double *values = allocate(count + 1, sizeof *values, &(struct error){0});
    int file = descriptor_open(path);
    if (values && size && !descriptor_read_at(file, offset, values, size)) {
        free(values);
        values = NULL;
    }
    descriptor_close(&file);
    return values;
}

double *part_read_values(const struct part *part)
{
    return read_numbers(part, part->offset, part->stored);
}

double *part_read_block_sums(const struct part *part)
{
    return read_numbers(part, part->block_sums, BLOCK_SUMS);
}
