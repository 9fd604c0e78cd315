#include "base/os/descriptor.h"
#include "base/text.h"
#include "bench/worker/table/read.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>

static void check(const struct table *table)
{
    for (size_t i = 0; i < table->rows * table->columns; i++)
        if (isinf(table->values[i]) || !isfinite(table->targets[i / table->columns]))
            abort();
}

/* The size picks the flags, so that any table is a seed. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct table_options options = {
        .target = size % 5 ? NULL : "1",
        .ignore = size % 7 ? NULL : "2",
        .delimiter = size % 11 ? 0 : ' ',
        .header = size % 3,
        .decimal = size / 3 % 3,
        .objective = size / 9 % 4,
    };
    struct text_scope scope = text_scope_open();
    struct dataset dataset = {0};
    struct data_summary summary = {0};
    struct error error = {0};
    int descriptor = descriptor_open_memory("table", bytes, size, &error);
    struct handover handover = {.descriptor = NO_DESCRIPTOR};
    bool ok = table_read(descriptor, &options, &handover, &dataset, &summary, &error);
    if (ok != (error.kind == ERROR_NONE))
        abort();
    if (ok) {
        check(&dataset.training);
        check(&dataset.held_out);
    }
    dataset_free(&dataset);
    text_scope_close(scope);
    return 0;
}
