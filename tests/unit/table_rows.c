#include "base/buffer.h"
#include "bench/worker/table/rows.h"
#include "kernels/gbt/table.h"

#include <criterion/criterion.h>

static bool print_row(void *context, const struct text_row *row, struct error *error)
{
    (void)error;
    buffer_format(context, "%zu:", row->line);
    for (size_t i = 0; i < row->count; i++)
        buffer_format(context, "[%s]", row->cells[i]);
    buffer_add(context, " ");
    return true;
}

static const char *cells_of(const char *text, char delimiter)
{
    struct buffer printed = {0};
    struct error error = {0};
    cr_assert(rows_walk(text, delimiter, print_row, &printed, &error), "%s", error.message);
    return buffer_finish(&printed);
}

Test(table_rows, cells_lose_their_quotes_and_blanks)
{
    cr_assert_str_eq(cells_of(" a ,\" b,c \",,\"\"\n\"d\"\"e\",f g\n", ','),
                     "1:[a][b,c][][] 2:[d\"e][f g] ");
}

Test(table_rows, spaces_join_but_tabs_do_not)
{
    cr_assert_str_eq(cells_of("  a   \"b c\" \"\" d \n", ' '), "1:[a][b c][][d] ");
    cr_assert_str_eq(cells_of("\ta\t\tb\n", '\t'), "1:[][a][][b] ");
}

Test(table_rows, lines_are_counted_through_quotes_and_blank_rows)
{
    cr_assert_str_eq(cells_of("\"a\nb\"\r\n\r\n,\rc", ','), "1:[a\nb] 5:[c] ");
}
