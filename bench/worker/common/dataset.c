#include "bench/worker/common/dataset.h"

#include "base/os/descriptor.h"
#include "bench/worker/common/announce.h"
#include "kernels/gbt/formula.h"
#include "kernels/gbt/generate.h"

#include <errno.h>
#include <string.h>

/* Progress is shown after each batch of so many cells, or of so many rows of a subset. */
enum { BATCH_CELLS = 1 << 22, BATCH_ROWS = 1 << 14 };

static void generate_in_batches(const struct table *table, size_t first_row,
                                const struct case_spec *spec, struct pool *pool)
{
    size_t batch_rows = BATCH_CELLS / table->columns;
    for (size_t row = 0; row < table->rows; row += batch_rows) {
        struct table batch = table_rows(table, row, batch_rows);
        worker_announce(PHASE_DATA);
        generate_table(&batch, first_row + row, spec, pool);
    }
}

static bool generate(const struct case_spec *spec, const struct dataset *dataset,
                     struct error *error)
{
    struct pool *pool = pool_open(spec->threads, POOL_FLOATING, error);
    if (!pool)
        return false;
    generate_in_batches(&dataset->training, 0, spec, pool);
    generate_in_batches(&dataset->held_out, MAX_ROWS, spec, pool);
    pool_close(pool);
    return true;
}

struct array {
    float *numbers;
    size_t rows, width;
};

static size_t bytes_of(struct array array)
{
    return array.rows * array.width * sizeof(float);
}

enum { ARRAYS = 4 };

/* In the order in which they lie in the data file, after a size_t with the training rows. */
static void list_arrays(const struct dataset *dataset, struct array arrays[ARRAYS])
{
    const struct table *tables[] = {&dataset->training, &dataset->held_out};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct table *table = tables[i];
        *arrays++ =
            (struct array){.numbers = table->values, .rows = table->rows, .width = table->columns};
        *arrays++ = (struct array){.numbers = table->targets, .rows = table->rows, .width = 1};
    }
}

bool dataset_share(const struct dataset *dataset, struct error *error)
{
    struct array arrays[ARRAYS];
    list_arrays(dataset, arrays);
    bool ok = descriptor_write(DATA_DESCRIPTOR, &dataset->training.rows, sizeof(size_t));
    for (size_t i = 0; ok && i < ARRAYS; i++)
        ok = descriptor_write(DATA_DESCRIPTOR, arrays[i].numbers, bytes_of(arrays[i]));
    return ok ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot hold its numbers in memory: %s", strerror(errno));
}

static bool read_shared(size_t offset, void *bytes, size_t size, struct error *error)
{
    return descriptor_read_at(DATA_DESCRIPTOR, offset, bytes, size) ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot read the table's numbers: %s", strerror(errno));
}

/* Copies, so that a user's table lies in the same kind of pages as a generated one. */
static bool copy_whole(size_t start, struct array array, struct error *error)
{
    size_t count = array.rows * array.width;
    for (size_t done = 0; done < count; done += BATCH_CELLS) {
        size_t bytes = MIN_OF(count - done, BATCH_CELLS) * sizeof(float);
        worker_announce(PHASE_DATA);
        if (!read_shared(start + done * sizeof(float), array.numbers + done, bytes, error))
            return false;
    }
    return true;
}

/* A subset has one row from each of equal stretches, so a sorted table gives a fair one. The place
 * within a stretch is random, so a table that repeats a pattern gives a fair one too. */
static size_t row_of_subset(size_t row, size_t rows, size_t whole_rows)
{
    size_t first = row * whole_rows / rows;
    size_t end = (row + 1) * whole_rows / rows;
    return first + random_word(row) % (end - first);
}

static bool copy_subset(size_t start, size_t whole_rows, struct array array, struct error *error)
{
    size_t row_bytes = array.width * sizeof(float);
    for (size_t row = 0; row < array.rows; row++) {
        size_t offset = start + row_of_subset(row, array.rows, whole_rows) * row_bytes;
        if (row % BATCH_ROWS == 0)
            worker_announce(PHASE_DATA);
        if (!read_shared(offset, array.numbers + row * array.width, row_bytes, error))
            return false;
    }
    return true;
}

/* Fills the dataset from the shared one, of which `whole` has only the sizes. */
static bool copy_shared(const struct dataset *whole, const struct dataset *dataset,
                        struct error *error)
{
    struct array shared[ARRAYS];
    struct array wanted[ARRAYS];
    list_arrays(whole, shared);
    list_arrays(dataset, wanted);
    size_t start = sizeof(size_t);
    bool ok = true;
    for (size_t i = 0; ok && i < ARRAYS; i++) {
        ok = wanted[i].rows < shared[i].rows ? copy_subset(start, shared[i].rows, wanted[i], error)
                                             : copy_whole(start, wanted[i], error);
        start += bytes_of(shared[i]);
    }
    return ok;
}

static bool allocate_tables(const struct case_spec *spec, size_t held_out_rows,
                            struct dataset *dataset, struct error *error)
{
    return table_allocate(&dataset->training, spec->rows, spec->columns, error) &&
           table_allocate(&dataset->held_out, held_out_rows, spec->columns, error);
}

/* A subset holds out no more rows than a generated table of its size, so it needs no more memory.
 */
static bool take_from_users_table(const struct job *job, struct dataset *dataset,
                                  struct error *error)
{
    const struct case_spec *spec = &job->spec;
    struct dataset whole = {.training = {.columns = spec->columns},
                            .held_out = {.rows = job->held_out_rows, .columns = spec->columns}};
    if (!read_shared(0, &whole.training.rows, sizeof(size_t), error))
        return false;
    size_t held_out_rows = whole.held_out.rows;
    if (spec->rows < whole.training.rows)
        held_out_rows = MIN_OF(held_out_rows, generate_held_out_rows(spec->rows));
    return allocate_tables(spec, held_out_rows, dataset, error) &&
           copy_shared(&whole, dataset, error);
}

bool dataset_for_job(const struct job *job, struct dataset *dataset, struct error *error)
{
    const struct case_spec *spec = &job->spec;
    worker_announce(PHASE_DATA);
    bool ok = spec->data_hash
                  ? take_from_users_table(job, dataset, error)
                  : allocate_tables(spec, generate_held_out_rows(spec->rows), dataset, error) &&
                        generate(spec, dataset, error);
    for (size_t row = 0; ok && spec->constant_labels && row < spec->rows; row++)
        dataset->training.targets[row] = 1;
    return ok;
}
