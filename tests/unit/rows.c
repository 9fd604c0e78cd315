#include "bench/worker/table/rows.h"
#include "base/text.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>
#include <stdio.h>

static bool print_row(void *context, const struct text_row *row, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < row->count; i++)
        fprintf(context, "[%s]", row->cells[i]);
    return fprintf(context, " %zu filled\n", row->filled) > 0;
}

static const char *cells_of(const char *text, char delimiter)
{
    char printed[1024] = "";
    struct error error = {0};
    FILE *stream = fmemopen(printed, sizeof printed, "w");
    bool ok = rows_walk(text, strlen(text), delimiter, print_row, stream, &error);
    fclose(stream);
    return ok ? text_copy(printed) : "refused";
}

Test(rows, cells_lose_their_quotes_and_blanks)
{
    cr_assert_str_eq(cells_of(" a ,\" b,c \",,\"\"\n\"d\"\"e\",f g\n", ','),
                     "[a][b,c][][] 2 filled\n[d\"e][f g] 2 filled\n");
}

/* A line that ends in two carriage returns always goes to libcsv. */
Test(rows, the_short_way_agrees_with_libcsv)
{
    uint64_t state = 1;
    for (int trial = 0; trial < 20000; trial++) {
        char line[12] = "";
        for (int i = 0; i < trial % 12; i++)
            line[i] = "a1,,\"\" \t"[(int)(8 * random_share(&state))];
        char delimiter = trial % 5 ? ',' : '\t';
        cr_assert_str_eq(cells_of(text_format("%s\n", line), delimiter),
                         cells_of(text_format("%s\r\r\n", line), delimiter), "<%s>", line);
    }
}
