#include "bench/worker/common/dataset.h"

#include "base/os/descriptor.h"
#include "bench/worker/common/announce.h"
#include "kernels/gbt/generate.h"

#include <errno.h>
#include <string.h>

/* Progress is shown after each batch of so many cells. */
enum { BATCH_CELLS = 1 << 22 };

static void generate_in_batches(const struct table *table, size_t first_row,
                                const struct training *training, struct pool *pool)
{
    size_t batch_rows = BATCH_CELLS / table->columns;
    for (size_t row = 0; row < table->rows; row += batch_rows) {
        struct table batch = table_rows(table, row, batch_rows);
        worker_announce(PHASE_DATA);
        generate_table(&batch, first_row + row, training->objective, training->seed, pool);
    }
}

static bool generate(const struct case_spec *spec, const struct dataset *dataset,
                     struct error *error)
{
    struct pool *pool = pool_open(spec->threads, POOL_FLOATING, error);
    if (!pool)
        return false;
    generate_in_batches(&dataset->training, 0, &spec->training, pool);
    generate_in_batches(&dataset->held_out, MAX_ROWS, &spec->training, pool);
    pool_close(pool);
    return true;
}

struct array {
    float *numbers;
    size_t count;
};

enum { ARRAYS = 4 };

/* In the order in which they lie in the data file. */
static void list_arrays(const struct dataset *dataset, struct array arrays[ARRAYS])
{
    const struct table *tables[] = {&dataset->training, &dataset->held_out};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct table *table = tables[i];
        *arrays++ = (struct array){.numbers = table->values, .count = table->rows * table->columns};
        *arrays++ = (struct array){.numbers = table->targets, .count = table->rows};
    }
}

bool dataset_share(const struct dataset *dataset, struct error *error)
{
    struct array arrays[ARRAYS];
    list_arrays(dataset, arrays);
    for (size_t i = 0; i < ARRAYS; i++)
        if (!descriptor_write(DATA_DESCRIPTOR, arrays[i].numbers, arrays[i].count * sizeof(float)))
            return FAIL(error, ERROR_UNAVAILABLE, "cannot hold its numbers in memory: %s",
                        strerror(errno));
    return true;
}

/* They are copied, so that a user's table lies in the same kind of pages as a generated one. */
static bool copy_shared(const struct dataset *dataset, struct error *error)
{
    struct array arrays[ARRAYS];
    list_arrays(dataset, arrays);
    size_t offset = 0;
    for (size_t i = 0; i < ARRAYS; i++)
        for (size_t done = 0; done < arrays[i].count; done += BATCH_CELLS) {
            size_t bytes = MIN_OF(arrays[i].count - done, BATCH_CELLS) * sizeof(float);
            worker_announce(PHASE_DATA);
            if (!descriptor_read_at(DATA_DESCRIPTOR, offset, arrays[i].numbers + done, bytes))
                return FAIL(error, ERROR_UNAVAILABLE, "cannot read the table's numbers: %s",
                            strerror(errno));
            offset += bytes;
        }
    return true;
}

bool dataset_for_job(const struct job *job, struct dataset *dataset, struct error *error)
{
    const struct case_spec *spec = &job->spec;
    size_t held_out_rows =
        spec->data_hash ? job->held_out_rows : generate_held_out_rows(spec->rows);
    worker_announce(PHASE_DATA);
    if (!table_allocate(&dataset->training, spec->rows, spec->columns, error) ||
        !table_allocate(&dataset->held_out, held_out_rows, spec->columns, error))
        return false;
    bool ok = spec->data_hash ? copy_shared(dataset, error) : generate(spec, dataset, error);
    for (size_t row = 0; spec->constant_labels && row < spec->rows; row++)
        dataset->training.targets[row] = 1;
    return ok;
}
