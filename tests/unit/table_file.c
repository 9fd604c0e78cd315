#include "base/text.h"
#include "bench/worker/table/file.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#define ROWS "1.5,red,0\n-2.25,blue,1\n,red,0\n4,green,1\n0.125,blue,1\n6e2,red,0\n"
#define CLEAN "size,colour,sold\n" ROWS

static struct dataset dataset;
static struct data_summary summary;

static const char *read_with(const char *text, struct table_file file)
{
    struct error error = {0};
    file.path = "table.csv";
    dataset_free(&dataset);
    summary = (struct data_summary){0};
    return table_text_read(&file, text, strlen(text), &dataset, &summary, &error)
               ? NULL
               : text_copy(error.message);
}

static const char *hash_of(const char *text, struct table_file file)
{
    const char *failure = read_with(text, file);
    cr_assert_null(failure, "%s\nfor\n%s", failure, text);
    return summary.hash;
}

static void expect_refusal(const char *text, struct table_file file, const char *words)
{
    const char *failure = read_with(text, file);
    cr_expect(failure && strstr(failure, words), "expected \"%s\" but got \"%s\" for\n%s", words,
              text_or(failure, "success"), text);
}

Test(table_file, reads_values_and_holds_out_every_fifth_row)
{
    hash_of(CLEAN, (struct table_file){0});
    const float *values = dataset.training.values;
    cr_assert(dataset.training.rows == 5 && dataset.held_out.rows == 1 &&
              dataset.training.columns == 2);
    cr_assert(values[0] == 1.5F && values[2] == -2.25F && isnan(values[4]) && values[8] == 600);
    cr_assert(values[1] == 0 && values[3] == 1 && values[5] == 0 && values[7] == 2);
    cr_assert(dataset.held_out.values[0] == 0.125F && dataset.held_out.targets[0] == 1);
    cr_assert_str_eq(summary.objective, "binary");
    cr_assert_str_eq(summary.target, "\"sold\"");
}

Test(table_file, as_people_save_it_gives_the_same_table)
{
    static const char *const forms[] = {
        ROWS,
        "\xEF\xBB\xBF" CLEAN,
        "Sales in March\n\n" CLEAN "\n\n",
        "Sales,,\n,,\n" CLEAN ",,\n",
        "0,1,2\n" ROWS,
        "size,colour,sold\r\n1.5,red,0\r\n-2.25,blue,1\r\nNA,red,0\r\n\r\n4,green,1\r\n.125,blue,"
        "1\r\n600,red,0",
        "size,colour,sold\r1.5,red,0\r-2.25,blue,1\r?,red,0\r4,green,1\r0.125,blue,1\r600,red,0\r",
        "sep=;\nsize;colour;sold\n1,5;red;0\n-2,25;blue;1\n;red;0\n4;green;1\n0,125;blue;1\n600;"
        "red;0\n",
        "1,5;red;0\n-2,25;blue;1\n#N/A;red;0\n4,0;green;1\n0,125;blue;1\n600,0;red;0\n",
        "size\tcolour\tsold\n1.5\tdark, red\tno\n-2.25\tblue\tyes\n\tdark, "
        "red\tNo\n4\tgreen\tYES\n0.125\tblue\tyes\n600\tdark, red\tno\n",
        "\"size\", \"col\nour\", \"sold\"\n\"1,5\",\"a \"\"b\"\"\",1\n\"\xE2\x88\x92"
        "2,25\", blue ,2\nnull,\"a \"\"b\"\"\",1\n+4,gr\xFCn,2\n\"0,125\",blue\xC2\xA0,2\n600,\"a "
        "\"\"b\"\"\",1\n",
        ",size,day,colour,sold,\n0,1.5,2024-01-02,red,0,\n1,-2.25,3/1/2024,blue,1,\n2,NaN,4 Jan "
        "2024,red,0,\n3,4,,green,1,\n"
        "4,9,,red,,\n5,0.125,5.1.2024,blue,1,\n6,600,2024-01-07,red,0,\n",
    };
    const char *clean = hash_of(CLEAN, (struct table_file){0});
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        cr_expect_str_eq(hash_of(forms[i], (struct table_file){0}), clean, "for\n%s", forms[i]);
    cr_assert(strstr(summary.remarks, "dates or times: \"day\"") &&
              strstr(summary.remarks, "missing target: 1 row"));
}

Test(table_file, names_the_cause_of_what_it_cannot_read)
{
    static const char *const cases[][2] = {
        {CLEAN "7,red\n", "line 8 has 2 cells where the other rows have 3"},
        {CLEAN "7,red,1,9\n", "line 8 has 4 cells"},
        {CLEAN "7 kg,red,1\n", "line 8, column 1 (size): \"7 kg\" is in a column of numbers"},
        {"a,b,c\r\n1,\"x\ny\",0\r\n\r\n" ROWS "$7,red,1\r\n",
         "line 11, column 1 (a): \"$7\" is not a plain number"},
        {CLEAN "1e39,red,1\n", "not finite"},
        {CLEAN "7,12,1\n", "\"12\" is in a column of text"},
        {CLEAN "\"1,234\",red,1\n", "line 8, column 1 (size): \"1,234\" has a comma"},
        {CLEAN "7,\"red,1\n", "line 8: a quote is never closed"},
        {CLEAN "7,5\" disk,1\n", "line 8, column 2: a quote is out of place"},
        {"a,1,2\nb,2,3\nc,3,4\nd,4,5\ne,5,6\nTotal,15,20\n", "line 6 looks like a row of totals"},
        {"a;y\n1,234;0\n2,500;1\n3;0\n4;1\n5;0\n", "--decimal comma"},
        {"a;y\n1.234;0\n2.500;1\n3;0\n4;1\n5;0\n", "--decimal point"},
        {"x,2,3\n1,2,3\n1,2,3\n1,2,3\n1,2,3\n1,2,3\n", "--header yes"},
        {"a,y\n1,x\n2,y\n3,z\n4,x\n5,y\n", "text with 3 values"},
        {"a,y\n1,0\n2,1\n", "2 rows with a target"},
        {"size,colour,sold\n", "no rows"},
        {"1\n2\n3\n4\n5\n6\n", "two or more columns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], (struct table_file){0}, cases[i][1]);
    expect_refusal(CLEAN, (struct table_file){.target = "price"}, "\"size\", \"colour\", \"sold\"");
    expect_refusal(CLEAN, (struct table_file){.target = "4"}, "from 1 to 3");
    expect_refusal("a,a,y\n" ROWS, (struct table_file){.target = "a"}, "2 columns are called");
    expect_refusal(CLEAN, (struct table_file){.target = "size", .objective = CHOOSE_BINARY},
                   "needs two classes");
    expect_refusal(CLEAN, (struct table_file){.ignore = "1,colour"}, "no column is left");
}

Test(table_file, flags_settle_what_is_unclear)
{
    hash_of("a;y\n1,234;0\n2,500;1\n3;0\n4;1\n5;0\n",
            (struct table_file){.decimal = DECIMAL_COMMA});
    cr_assert_eq(dataset.training.values[0], 1.234F);
    hash_of("2019,2020,2021\n" ROWS, (struct table_file){.header = HEADER_YES, .target = "2019"});
    cr_assert(dataset.training.targets[1] == -2.25F && text_equal(summary.objective, "regression"));
    hash_of(CLEAN "7 kg,red,1\n", (struct table_file){.ignore = "SIZE"});
    cr_assert_eq(summary.columns, 1);
}

Test(table_file, each_of_255_words_keeps_its_number_in_any_case_and_one_more_is_free_text)
{
    const char *text = "x,town,y\n";
    for (int i = 0; i < 510; i++)
        text = text_format("%s%d,%s %d,%d\n", text, i, i < 255 ? "town" : "TOWN", i % 255, i % 2);
    hash_of(text, (struct table_file){0});
    for (size_t row = 0; row < dataset.training.rows; row++)
        cr_assert_eq(dataset.training.values[2 * row + 1],
                     fmodf(dataset.training.values[2 * row], 255));
    hash_of(text_format("%s0,another,1\n", text), (struct table_file){0});
    cr_assert_eq(summary.columns, 1);
}

Test(table_file, numbers_round_as_the_c_library_rounds_them)
{
    uint64_t state = 1;
    for (int i = 0; i < 3000; i++) {
        double value = tan(3 * random_share(&state)) * pow(10, i % 7 * (i % 5 - 2));
        if (i % 3 == 0) /* halfway between two floats, where a slip would show */
            value = ((double)(float)value + (double)nextafterf((float)value, 0)) / 2;
        const char *number = text_format(i % 2 ? "%.*f" : "%.*e", 1 + i % 22, value);
        hash_of(text_format("%s,0\n1,1\n2,0\n3,1\n4,0\n", number), (struct table_file){0});
        cr_assert_eq(dataset.training.values[0], (float)strtod(number, NULL), "%s", number);
    }
}

Test(table_file, integers_of_any_length_are_exact_and_their_neighbours_are_not_integers)
{
    static const char *const numbers[] = {"0",          "9",      "007",     "1234",
                                          "90909",      "999999", "9999999", "16777217",
                                          "1234567890", "12e2",   "12.5",    "-12"};
    const char *form = "x,y\n1,1\n%s,0\n2,0\n3,1\n4,0\n";
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        hash_of(text_format(form, numbers[i]), (struct table_file){0});
        cr_assert_eq(dataset.training.values[1], strtof(numbers[i], NULL), "%s", numbers[i]);
    }
    static const char *const others[] = {"12:", "12/", "1x2", "12\xC3\xA9"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        expect_refusal(text_format(form, others[i]), (struct table_file){0}, "line 3, column 1");
}

Test(table_file, a_quoted_delimiter_is_no_cut_wherever_it_stands_in_a_long_line)
{
    const char *rows = "b,c,8,1\nb,c,9,0\nb,c,1,1\nb,c,2,0\n";
    const char *clean = hash_of(text_format("p,q,x,y\na,d,7,0\n%s", rows), (struct table_file){0});
    for (int width = 1; width < 140; width++) {
        const char *text =
            text_format("p,q,x,y\na%0*d,\"d,%0*d,e\",7,0\n%s", width, 0, 140 - width, 0, rows);
        cr_assert_str_eq(hash_of(text, (struct table_file){0}), clean, "%s", text);
    }
}
