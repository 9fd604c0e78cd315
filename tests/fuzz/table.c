#include "bench/worker/table/file.h"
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
    struct table_file file = {"table.csv", size % 5 ? NULL : "1", size % 7 ? NULL : "2",
                              size % 3,    size / 3 % 3,          size / 9 % 3};
    struct dataset dataset = {0};
    struct data_summary summary;
    struct error error = {0};
    bool ok = table_text_read(&file, (const char *)bytes, size, &dataset, &summary, &error);
    if (ok != (error.kind == ERROR_NONE))
        abort();
    if (ok) {
        check(&dataset.training);
        check(&dataset.held_out);
    }
    dataset_free(&dataset);
    return 0;
}
