#include "bench/worker/table/cell.h"

#include "base/list.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { MOST_DIGITS = 19, MOST_POWER = 22, LONGEST_NUMBER = 400 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* In any case. Most words differ at once, which saves the call. */
static bool starts_alike(const char *text, const char *word, size_t length)
{
    return ((*text ^ *word) & ~('a' - 'A')) == 0 && strncasecmp(text, word, length) == 0;
}

bool cell_is_word(const char *text, const char *word)
{
    return starts_alike(text, word, SIZE_MAX);
}

static const char *read_digits(const char *text, uint64_t *digits)
{
    uint64_t value = *digits; /* a copy, as the text could alias it */
    for (; is_digit(*text); text++)
        value = 10 * value + (uint64_t)(*text - '0');
    *digits = value;
    return text;
}

/* For whatever the short way cannot be sure of. */
__attribute__((noinline)) static bool read_with_strtod(const char *text, double *number)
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

/* Three roundings put the number within four units of the right double. That gives the right float,
 * unless it lies about halfway between two. */
static bool scale(uint64_t digits, long exponent, double *number)
{
    static const double powers[2 * MOST_POWER + 1] = {
        1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14, 1e-13, 1e-12, 1e-11,
        1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,   1e1,
        1e2,   1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10,  1e11,  1e12,  1e13,
        1e14,  1e15,  1e16,  1e17,  1e18,  1e19,  1e20,  1e21,  1e22};
    const uint64_t halfway = 1U << 28;
    if (exponent < -MOST_POWER || exponent > MOST_POWER)
        return false;
    *number = (double)digits * powers[MOST_POWER + exponent];
    uint64_t bits = 0;
    memcpy(&bits, number, sizeof bits);
    return (bits - halfway + 4) % (2 * halfway) > 8;
}

/* Of up to three digits; anything else is left where it is. */
static const char *read_exponent(const char *text, long *exponent)
{
    if (*text != 'e' && *text != 'E')
        return text;
    uint64_t size = 0;
    const char *first = text + 1 + (text[1] == '-' || text[1] == '+');
    const char *end = read_digits(first, &size);
    if (end == first || end > first + 3)
        return text;
    *exponent += text[1] == '-' ? -(long)size : (long)size;
    return end;
}

static bool read_unsigned_number(const char *text, struct cell *cell)
{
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
        return cell_is_word(text, "inf") || cell_is_word(text, "infinity");
    }
    long exponent = -(long)decimals;
    bool is_short = !*read_exponent(end, &exponent) && whole + decimals <= MOST_DIGITS;
    return (is_short && scale(digits, exponent, &cell->number)) ||
           read_with_strtod(text, &cell->number);
}

static bool read_number(const char *text, struct cell *cell)
{
    size_t minus = *text == '-';
    if (*text == *MINUS_SIGN && strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0)
        minus = strlen(MINUS_SIGN);
    if (!read_unsigned_number(text + minus + (*text == '+'), cell))
        return false;
    /* A branch here would be guessed wrong half of the time. */
    static const double signs[] = {1, -1};
    cell->number *= signs[minus > 0];
    return true;
}

static bool means_missing(const char *text)
{
    static const char spellings[][sizeof "missing"] = {
        "",     "?",       "-",    "--",           ".",           "NA",   "N/A",
        "n.a.", "#N/A",    "<NA>", "NaN",          "-NaN",        "null", "None",
        "nil",  "missing", "\\N",  "\xE2\x80\x93", "\xE2\x80\x94"};
    bool is_short = strnlen(text, sizeof *spellings) < sizeof *spellings;
    for (size_t i = 0; is_short && i < COUNT_OF(spellings); i++)
        if (cell_is_word(text, spellings[i]))
            return true;
    return false;
}

static size_t count_digits(const char *text)
{
    uint64_t digits = 0;
    return (size_t)(read_digits(text, &digits) - text);
}

/* Three groups of digits around one separator, a time of day, or digits around a month's name. */
static bool is_date(const char *text)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    size_t first = count_digits(text);
    if (first > 0 && first <= 4 && text[first] && strchr("-/.:", text[first])) {
        size_t second = count_digits(text + first + 1);
        if (second > 0 && second <= 2 &&
            (text[first] == ':' || text[first + 1 + second] == text[first]))
            return true;
    }
    if (!is_digit(text[strlen(text) - 1]))
        return false;
    const char *word = text + strspn(text, DIGITS " -/.");
    for (size_t i = 0; i < COUNT_OF(months); i++)
        if (starts_alike(word, months[i], 3) && strpbrk(word, " -/") != NULL)
            return true;
    return false;
}

static bool is_decorated_number(const char *text)
{
    /* The bytes of the euro, pound and yen signs, of typographic spaces, and of the apostrophe. */
    const char *decoration = DIGITS " .,'_%$()+=\"\xE2\x82\xAC\xC2\xA3\xA5\xA0\x80\xAF\x99";
    const char *rest = text + (*text == '-');
    if (isalpha((unsigned char)*rest))
        return false;
    rest += strspn(rest, decoration);
    return strpbrk(text, DIGITS) && (!*rest || strcmp(rest, "-") == 0);
}

__attribute__((noinline)) static enum cell_kind kind_of_other(const char *text)
{
    if (means_missing(text))
        return CELL_MISSING;
    if (is_date(text))
        return CELL_DATE;
    return is_decorated_number(text) ? CELL_DECORATED : CELL_TEXT;
}

void cell_read(const char *text, struct cell *cell)
{
    *cell = (struct cell){.kind = CELL_NUMBER};
    if (!read_number(text, cell))
        *cell = (struct cell){.kind = kind_of_other(text), .number = NAN};
}

enum cell_kind cell_kind_of(const char *text)
{
    struct cell cell;
    cell_read(text, &cell);
    return cell.kind;
}
