#include "reports/render/wrap.h"
#include "base/list.h"

#include <criterion/criterion.h>

Test(wrap, lines_break_where_no_meaning_is_lost)
{
    static const struct {
        const char *text;
        struct wrap how;
        const char *wrapped;
    } cases[] = {
        {"it takes 4.06 s", {.width = 14}, "it takes\n4.06 s"},
        {"a table of 10M x 28", {.width = 16}, "a table of\n10M x 28"},
        {"one two three", {.prefix = "> ", .indent = 2, .width = 9}, "> one two\n  three"},
        {"run `a b c d` now", {.width = 10}, "run\n`a b c d`\nnow"},
        {"run `a b c d e f g`", {.width = 10, .has_commands = true}, "run\n`a b c d e f g`"},
        {"do: sudo mv a b c d", {.width = 10, .has_commands = true}, "do:\nsudo mv a b c d"},
        {"`a b c d e f g`", {.width = 10}, "`a b c d\ne f g`"},
        {"/usr/lib/libpocl.so", {.width = 12}, "/usr/lib/\nlibpocl.so"},
        {"東京東京東京", {.width = 5}, "東京\n東京\n東京"},
        {"one two three four", {.width = 12, .most_lines = 1}, "one two..."},
        {"one two", {.width = 7, .most_lines = 1}, "one two"},
        {"`rm a b c d e f` ok", {.width = 9, .most_lines = 1, .has_commands = true}, "..."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(wrap_text(cases[i].text, cases[i].how), cases[i].wrapped);
}
