#include "bench/data/cell.h"

#include "reports/result/list.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 400 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static const char *read_digits(const char *text, uint64_t *digits)
{
    for (; is_digit(*text); text++)
        *digits = 10 * *digits + (uint64_t)(*text - '0');
    return text;
}

/* For exponents and long numbers. It gives what the short way would, only more slowly. */
static bool read_with_strtod(const char *text, double *number)
{
    char copy[LONGEST_NUMBER];
    size_t length = strlen(text);
    if (length >= sizeof copy || text[strspn(text, DIGITS ".,eE+-")])
        return false;
    memcpy(copy, text, length + 1);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    char *end = NULL;
    *number = strtod(copy, &end);
    return *end == '\0';
}

static bool read_unsigned_number(const char *text, struct cell *cell)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t digits = 0;
    const char *end = read_digits(text, &digits);
    size_t whole = (size_t)(end - text);
    size_t decimals = 0;
    if (*end == '.' || *end == ',') {
        cell->decimal_mark = *end;
        end = read_digits(end + 1, &digits);
        decimals = (size_t)(end - text) - whole - 1;
        cell->could_be_thousands =
            decimals == 3 && whole >= 1 && whole <= 3 && *text != '0' && !*end;
    }
    if (whole + decimals == 0) {
        cell->number = INFINITY;
        return strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0;
    }
    if (*end || whole + decimals > EXACT_DIGITS)
        return read_with_strtod(text, &cell->number);
    cell->number = (double)digits / powers[decimals]; /* both exact, so rounded once */
    return true;
}

static bool read_number(const char *text, struct cell *cell)
{
    size_t minus = *text == '-';
    if (*text == *MINUS_SIGN && strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0)
        minus = strlen(MINUS_SIGN);
    if (!read_unsigned_number(text + minus + (*text == '+'), cell))
        return false;
    cell->number = minus ? -cell->number : cell->number;
    return true;
}

static bool means_missing(const char *text)
{
    static const char *const spellings[] = {
        "",     "?",       "-",    "--",           ".",           "NA",   "N/A",
        "n.a.", "#N/A",    "<NA>", "NaN",          "-NaN",        "null", "None",
        "nil",  "missing", "\\N",  "\xE2\x80\x93", "\xE2\x80\x94"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(text, spellings[i]) == 0)
            return true;
    return false;
}

/* Three groups of digits around one separator, a time of day, or digits around a month's name. */
static bool is_date(const char *text)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    size_t first = strspn(text, DIGITS);
    if (first > 0 && first <= 4 && text[first] && strchr("-/.:", text[first])) {
        size_t second = strspn(text + first + 1, DIGITS);
        if (second > 0 && second <= 2 &&
            (text[first] == ':' || text[first + 1 + second] == text[first]))
            return true;
    }
    const char *word = text + strspn(text, DIGITS " -/.");
    bool ends_in_digit = is_digit(text[strlen(text) - 1]);
    for (size_t i = 0; ends_in_digit && i < COUNT_OF(months); i++)
        if (strncasecmp(word, months[i], 3) == 0 && strpbrk(word, " -/") != NULL)
            return true;
    return false;
}

static bool is_decorated_number(const char *text)
{
    /* The bytes of the euro, pound and yen signs, of typographic spaces, and of the apostrophe. */
    const char *decoration = DIGITS " .,'_%$()+=\"\xE2\x82\xAC\xC2\xA3\xA5\xA0\x80\xAF\x99";
    const char *rest = text + (*text == '-');
    rest += strspn(rest, decoration);
    return strpbrk(text, DIGITS) && (!*rest || strcmp(rest, "-") == 0);
}

struct cell cell_read(const char *text)
{
    struct cell cell = {.kind = CELL_NUMBER};
    if (read_number(text, &cell))
        return cell;
    if (means_missing(text))
        return (struct cell){.kind = CELL_MISSING, .number = NAN};
    if (is_date(text))
        return (struct cell){.kind = CELL_DATE, .number = NAN};
    return (struct cell){.kind = is_decorated_number(text) ? CELL_DECORATED : CELL_TEXT,
                         .number = NAN};
}
