#include "base/text.h"
#include "base/units.h"
#include "bench/protocol/table_options.h"
#include "bench/worker/table/grid.h"
#include "reports/result/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <md5.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { HOLD_OUT_EVERY = 5 };

/* Bundles hold these keys, so none may be renamed or removed. */
#define OWNER struct table_file
static const struct field flag_fields[] = {
    FIELD_AS("file.target", target, TEXT),
    FIELD_AS("file.ignore", ignore, TEXT),
    FIELD_AS("file.header", header, UNSIGNED),
    FIELD_AS("file.decimal", decimal, UNSIGNED),
};
const struct record table_flags_record = RECORD_OF(flag_fields);
#undef OWNER

struct labels {
    size_t rows;     /* that have one */
    size_t distinct; /* counted up to 3 */
    float values[3];
    bool binary;
    float positive;
};

static struct labels survey_labels(const struct grid *grid, size_t target)
{
    struct labels labels = {0};
    for (size_t row = 0; row < grid->rows; row++) {
        float value = grid->values[row * grid->layout.columns + target];
        if (isnan(value))
            continue;
        labels.rows++;
        size_t known = 0;
        while (known < labels.distinct && labels.values[known] != value)
            known++;
        if (known == labels.distinct && known < COUNT_OF(labels.values))
            labels.values[labels.distinct++] = value;
    }
    return labels;
}

/* The class that counts as 1 is the larger number, or the later word: "yes" after "no". */
static void choose_positive(const struct grid_column *column, struct labels *labels,
                            struct selection *selection)
{
    const char *const *words = column->words.items;
    float *values = labels->values;
    if (labels->distinct == 1)
        labels->positive = 1;
    else if (words)
        labels->positive = strcasecmp(words[1], words[0]) > 0 ? 1 : 0;
    else
        labels->positive = fmaxf(values[0], values[1]);
    const char *name = words && labels->distinct == 2 ? words[(size_t)labels->positive]
                                                      : text_format("%g", (double)labels->positive);
    if (!text_equal(name, "1"))
        selection->remarks = text_join(selection->remarks, "\n",
                                       text_format("the positive class is \"%.60s\"", name));
}

static bool choose_objective(const struct grid *grid, enum objective_choice choice,
                             struct selection *selection, struct labels *labels,
                             struct error *error)
{
    const struct grid_column *column = &grid->columns[selection->target];
    const char *label = grid_column_label(grid, selection->target);
    if (labels->rows < HOLD_OUT_EVERY)
        return FAIL(error, ERROR_USAGE, "it has %s with a target, and needs at least %d",
                    show_plural((double)labels->rows, "row"), HOLD_OUT_EVERY);
    if (column->words.count && (column->words.count != 2 || choice == CHOOSE_REGRESSION))
        return FAIL(error, ERROR_USAGE,
                    "the target, %s, is text with %s, and text serves only as two classes; "
                    "choose another with --target",
                    label, show_plural((double)column->words.count, "value"));
    if (choice == CHOOSE_BINARY && labels->distinct > 2)
        return FAIL(error, ERROR_USAGE,
                    "--objective binary needs two classes, but %s holds %g, %g, %g and maybe more",
                    label, (double)labels->values[0], (double)labels->values[1],
                    (double)labels->values[2]);
    labels->binary =
        choice == CHOOSE_BINARY || (choice == CHOOSE_OBJECTIVE && labels->distinct == 2);
    if (labels->binary)
        choose_positive(column, labels, selection);
    return true;
}

static bool split_rows(const struct grid *grid, const struct selection *selection,
                       const struct labels *labels, struct dataset *dataset, struct error *error)
{
    size_t columns = selection->features.count;
    size_t held = labels->rows / HOLD_OUT_EVERY;
    if (!table_allocate(&dataset->training, labels->rows - held, columns, error) ||
        !table_allocate(&dataset->held_out, held, columns, error))
        return false;
    for (size_t row = 0, kept = 0; row < grid->rows; row++) {
        const float *values = grid->values + row * grid->layout.columns;
        float target = values[selection->target];
        if (isnan(target))
            continue;
        bool is_held = ++kept % HOLD_OUT_EVERY == 0;
        struct table *table = is_held ? &dataset->held_out : &dataset->training;
        size_t at = (is_held ? kept / HOLD_OUT_EVERY : kept - kept / HOLD_OUT_EVERY) - 1;
        table->targets[at] = labels->binary ? (float)(target == labels->positive) : target + 0.0F;
        for (size_t i = 0; i < columns; i++)
            table->values[at * columns + i] =
                values[selection->features.items[i]] + 0.0F; /* no -0 */
    }
    return true;
}

/* It only tells tables apart, and SHA-256 would take as long as reading them. */
static const char *hash_of(const struct dataset *dataset)
{
    MD5_CTX context;
    MD5Init(&context);
    const struct table *tables[] = {&dataset->training, &dataset->held_out};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        MD5Update(&context, (const void *)tables[i]->values,
                  tables[i]->rows * tables[i]->columns * sizeof(float));
        MD5Update(&context, (const void *)tables[i]->targets, tables[i]->rows * sizeof(float));
    }
    char hash[MD5_DIGEST_STRING_LENGTH];
    return text_part(MD5End(&context, hash), 12);
}

static const char *remark_on_rows(const struct grid *grid, const struct labels *labels,
                                  const char *remarks)
{
    if (grid->layout.title_rows)
        remarks = text_join(
            remarks, "\n",
            text_format("left out as a title: all above line %zu", grid->layout.first_line));
    if (labels->rows < grid->rows)
        remarks = text_join(remarks, "\n",
                            text_format("left out for a missing target: %s",
                                        show_plural((double)(grid->rows - labels->rows), "row")));
    return remarks;
}

static bool build_dataset(const struct grid *grid, const struct table_file *file,
                          struct selection *selection, struct dataset *dataset,
                          struct data_summary *summary, struct error *error)
{
    if (grid->rows == 0)
        return FAIL(error, ERROR_USAGE, "it has a header but no rows");
    if (!grid_select(grid, file, selection, error))
        return false;
    struct labels labels = survey_labels(grid, selection->target);
    if (!choose_objective(grid, file->objective, selection, &labels, error) ||
        !split_rows(grid, selection, &labels, dataset, error))
        return false;
    *summary = (struct data_summary){
        .file = text_copy(basename(file->path)),
        .hash = hash_of(dataset),
        .target = grid_column_label(grid, selection->target),
        .objective = objective_names[labels.binary ? OBJECTIVE_BINARY : OBJECTIVE_REGRESSION],
        .training_rows = dataset->training.rows,
        .held_out_rows = dataset->held_out.rows,
        .columns = dataset->training.columns,
        .remarks = remark_on_rows(grid, &labels, selection->remarks),
    };
    return true;
}

bool table_text_read(const struct table_file *file, const char *text, size_t size,
                     struct dataset *dataset, struct data_summary *summary, struct error *error)
{
    if (memchr(text, '\0', size))
        return FAIL(error, ERROR_USAGE,
                    "it is not UTF-8 text (a workbook, an archive or UTF-16, perhaps); save it as "
                    "CSV in UTF-8");
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0) {
        text += mark;
        size -= mark;
    }
    struct grid grid = {0};
    struct selection selection = {0};
    bool ok = layout_find(text, size, file->header, &grid.layout, error) &&
              grid_read(text, size, &grid, error) &&
              build_dataset(&grid, file, &selection, dataset, summary, error);
    free(selection.features.items);
    grid_free(&grid);
    return ok;
}

static bool read_open_file(const struct table_file *file, int descriptor, struct dataset *dataset,
                           struct data_summary *summary, struct error *error)
{
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return FAIL(error, ERROR_USAGE, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, ERROR_USAGE,
                    "it is not a regular file, which each worker could read anew");
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return FAIL(error, ERROR_USAGE, "it is empty");
    void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    if (text == MAP_FAILED)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot map its %s: %s", show_bytes((double)size),
                    strerror(errno));
    bool ok = table_text_read(file, text, size, dataset, summary, error);
    munmap(text, size);
    return ok;
}

bool table_file_read(const struct table_file *file, struct dataset *dataset,
                     struct data_summary *summary, struct error *error)
{
    struct error cause = {0};
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = read_open_file(file, descriptor, dataset, summary, &cause);
    if (descriptor >= 0)
        close(descriptor);
    return ok || FAIL(error, cause.kind, "%s: %s", file->path, cause.message);
}
