#include "bench/worker/burn_in/copies.h"

#include <string.h>

static size_t value_bytes(const struct table *table)
{
    return table->rows * table->columns * sizeof *table->values;
}

static size_t target_bytes(const struct table *table)
{
    return table->rows * sizeof *table->targets;
}

static bool make_on_cpu(struct copy *copy, const struct original *original, struct error *error)
{
    const struct table *table = original->table;
    if (!table_allocate(&copy->table, table->rows, table->columns, error))
        return false;
    memcpy(copy->table.values, table->values, value_bytes(table));
    memcpy(copy->table.targets, table->targets, target_bytes(table));
    return true;
}

static bool begin_on_cpu(struct copy *copy, const struct original *original, struct error *error)
{
    gbt_model_free(&copy->model);
    copy->on_cpu = gbt_cpu_load(&copy->model, &copy->table, original->training, gbt_find_loops(""),
                                original->pool, NULL, error);
    return copy->on_cpu != NULL;
}

static bool boost_on_cpu(struct copy *copy, unsigned rounds, struct error *error)
{
    (void)error;
    gbt_cpu_boost(copy->on_cpu, rounds);
    return true;
}

static bool finish_on_cpu(struct copy *copy, const struct original *original, bool *is_intact,
                          struct error *error)
{
    (void)error;
    const struct table *table = original->table;
    gbt_cpu_free(copy->on_cpu);
    copy->on_cpu = NULL;
    *is_intact = memcmp(copy->table.values, table->values, value_bytes(table)) == 0 &&
                 memcmp(copy->table.targets, table->targets, target_bytes(table)) == 0;
    return true;
}

static double bytes_on_cpu(const struct original *original)
{
    return (double)(value_bytes(original->table) + target_bytes(original->table));
}

static bool make_on_device(struct copy *copy, const struct original *original, struct error *error)
{
    copy->on_device = gbt_opencl_load(&copy->model, original->table, original->training,
                                      original->program, original->pool, NULL, error);
    return copy->on_device && gbt_opencl_checksum(copy->on_device, &copy->checksum, error);
}

/* The table is not binned and sent again, as the device would have to wait for that. */
static bool begin_on_device(struct copy *copy, const struct original *original, struct error *error)
{
    (void)original;
    return copy->model.grown == 0 || gbt_opencl_rewind(copy->on_device, error);
}

static bool boost_on_device(struct copy *copy, unsigned rounds, struct error *error)
{
    return gbt_opencl_boost(copy->on_device, rounds, error);
}

static bool finish_on_device(struct copy *copy, const struct original *original, bool *is_intact,
                             struct error *error)
{
    (void)original;
    cl_uint checksum = 0;
    bool ok = gbt_opencl_checksum(copy->on_device, &checksum, error);
    *is_intact = checksum == copy->checksum;
    return ok;
}

static double bytes_on_device(const struct original *original)
{
    const struct table *table = original->table;
    return gbt_opencl_needs(table->rows, table->columns, original->training).device_bytes;
}

static void release(struct copy *copy)
{
    gbt_cpu_free(copy->on_cpu);
    gbt_opencl_free(copy->on_device);
    gbt_model_free(&copy->model);
    table_free(&copy->table);
    *copy = (struct copy){0};
}

const struct copy_type copies_on_cpu = {.make = make_on_cpu,
                                        .begin = begin_on_cpu,
                                        .boost = boost_on_cpu,
                                        .finish = finish_on_cpu,
                                        .release = release,
                                        .bytes = bytes_on_cpu};

const struct copy_type copies_on_device = {.make = make_on_device,
                                           .begin = begin_on_device,
                                           .boost = boost_on_device,
                                           .finish = finish_on_device,
                                           .release = release,
                                           .bytes = bytes_on_device};
