#include "kernels/gbt/cpu/plain_loops.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

PLAIN_LOOPS(AVX2)

enum { LANES = 8, ALL_LANES = (1 << LANES) - 1 };

/* For each set of 16-bit lanes, the shuffle that moves them to the front. */
static _Alignas(16) uint8_t shuffles[ALL_LANES + 1][2 * LANES];

__attribute__((constructor)) static void make_shuffles(void)
{
    for (unsigned chosen = 0; chosen <= ALL_LANES; chosen++) {
        unsigned filled = 0;
        for (unsigned byte = 0; byte < 2 * LANES; byte++)
            if (chosen >> byte / 2 & 1)
                shuffles[chosen][filled++] = (uint8_t)byte;
    }
}

AVX2 static void store_chosen(uint16_t *to, unsigned chosen, __m128i batch)
{
    __m128i shuffle = _mm_load_si128((const void *)shuffles[chosen]);
    _mm_storeu_si128((void *)to, _mm_shuffle_epi8(batch, shuffle));
}

/* Single loads are used, as a gather is slow on many CPUs that lack AVX-512. */
AVX2 static __m128i bins_of(const uint16_t *rows, const uint8_t *column)
{
    return _mm_setr_epi16(column[rows[0]], column[rows[1]], column[rows[2]], column[rows[3]],
                          column[rows[4]], column[rows[5]], column[rows[6]], column[rows[7]]);
}

AVX2 static size_t partition(uint16_t *rows, size_t count, const uint8_t *column, unsigned split,
                             uint16_t *spare)
{
    /* This is gbt_goes_right, moved by half of the range, as AVX2 compares only signed numbers. */
    short offset = gbt_split_missing_right(split) ? INT16_MAX : INT16_MIN;
    const __m128i offsets = _mm_set1_epi16(offset);
    const __m128i last_left = _mm_add_epi16(_mm_set1_epi16((short)gbt_split_bin(split)), offsets);
    size_t right = 0;
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        __m128i batch = _mm_loadu_si128((const void *)(rows + done));
        __m128i bins = bins_of(rows + done, column);
        __m128i is_right = _mm_cmpgt_epi16(_mm_add_epi16(bins, offsets), last_left);
        unsigned goes_right =
            (unsigned)_mm_movemask_epi8(_mm_packs_epi16(is_right, _mm_setzero_si128()));
        store_chosen(rows + done - right, goes_right ^ ALL_LANES, batch);
        store_chosen(spare + right, goes_right, batch);
        right += (size_t)__builtin_popcount(goes_right);
    }
    return plain_partition_rest(rows, count, column, split, spare, done - right, right);
}

static bool supported(void)
{
    return __builtin_cpu_supports("avx2");
}

const struct gbt_loops gbt_avx2_loops = {
    .name = "avx2",
    .supported = supported,
    .keys = &gbt_portable_key_loops,
    .gradients = gradients,
    .add_up = add_up,
    .add_lanes = add_lanes,
    .accumulate = gbt_portable_accumulate,
    .subtract = subtract,
    .search = search,
    .partition = partition,
};

#endif
