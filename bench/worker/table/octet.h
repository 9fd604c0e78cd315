/* Eight bytes of text at a time, where a loop over single bytes would be the reader's cost. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte is the lowest");

#define IN_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (uint8_t)(value))

static inline uint64_t octet_at(const char *text)
{
    uint64_t octet = 0;
    memcpy(&octet, text, sizeof octet);
    return octet;
}

/* Bit i says whether byte i of these 64 is the character. */
static inline uint64_t octets_match(const char *text, char character)
{
    uint64_t matches = 0;
    for (unsigned at = 0; at < 64; at += 8) {
        uint64_t apart = octet_at(text + at) ^ IN_EACH_BYTE(character);
        uint64_t top_bits =
            ~(((apart & IN_EACH_BYTE(0x7F)) + IN_EACH_BYTE(0x7F)) | apart) & IN_EACH_BYTE(0x80);
        matches |= top_bits * UINT64_C(0x0002040810204081) >> 56 << at; /* gathers them */
    }
    return matches;
}

/* Reads a text of one to seven digits, which a float holds exactly. No branch depends on how many
 * there are, as it would be guessed wrong in most cells. */
static inline bool octet_read_integer(const char *text, float *number)
{
    uint64_t digits = octet_at(text) ^ IN_EACH_BYTE('0');
    uint64_t others = (digits | (digits + IN_EACH_BYTE(0x80 - 10))) & IN_EACH_BYTE(0x80);
    unsigned length = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;
    if (length == 0 || text[length])
        return false;
    digits <<= 64 - 8 * length;
    uint64_t pairs = (10 * digits + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (100 * pairs + (pairs >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *number = (float)(uint32_t)(10000 * fours + (fours >> 32));
    return true;
}
