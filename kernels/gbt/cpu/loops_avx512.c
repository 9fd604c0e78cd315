#include "kernels/gbt/cpu/plain_loops.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,popcnt")))

PLAIN_LOOPS(AVX512)

/* These pick one key for each lane, from the 32, 64 or 128 at `level`, by the low bits of `at`. */
AVX512 static inline __m512i pick_of_32(const unsigned *level, __m512i at)
{
    return _mm512_permutex2var_epi32(_mm512_loadu_si512(level), at, _mm512_loadu_si512(level + 16));
}

AVX512 static inline __m512i pick_of_64(const unsigned *level, __m512i at)
{
    return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(at, _mm512_set1_epi32(32)),
                                   pick_of_32(level, at), pick_of_32(level + 32, at));
}

AVX512 static inline __m512i pick_of_128(const unsigned *level, __m512i at)
{
    return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(at, _mm512_set1_epi32(64)),
                                   pick_of_64(level, at), pick_of_64(level + 64, at));
}

AVX512 static inline __m512i descend(__m512i at, __m512i edges, __m512i keys)
{
    __m512i left = _mm512_add_epi32(at, at);
    return _mm512_mask_add_epi32(left, _mm512_cmplt_epu32_mask(edges, keys), left,
                                 _mm512_set1_epi32(1));
}

/* The keys of up to 16 values. A missing value gets 0. */
AVX512 static inline __m512i gather_keys(const float *values, size_t stride, int count)
{
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m512i offsets = _mm512_mullo_epi32(lanes, _mm512_set1_epi32((int)stride));
    const __m512 zero = _mm512_setzero_ps();
    __mmask16 inside = _mm512_cmplt_epi32_mask(lanes, _mm512_set1_epi32(count));
    __m512 batch = _mm512_mask_i32gather_ps(zero, inside, offsets, values, 4);
    __m512i bits = _mm512_castps_si512(_mm512_add_ps(batch, zero));
    __m512i flips = _mm512_srai_epi32(bits, 31) | _mm512_set1_epi32(INT32_MIN);
    return _mm512_maskz_xor_epi32(_mm512_cmp_ps_mask(batch, batch, _CMP_ORD_Q), bits, flips);
}

AVX512 static inline __m512i pick_at_level(const unsigned *tree, unsigned level, __m512i at)
{
    if (level < 5)
        return pick_of_32(tree, at);
    if (level == 5)
        return pick_of_32(tree + 32, at);
    return level == 6 ? pick_of_64(tree + 64, at) : pick_of_128(tree + 128, at);
}

/* The whole tree fits in registers, so permutes do what would take gathers. Several vectors descend
 * at once, because each step of one waits for the step before. */
AVX512 static void find_bins(const struct gbt_search_tree *tree, const float *values, size_t stride,
                             size_t count, uint8_t bins[GBT_TILE_ROWS])
{
    enum { VECTORS = 4, LEVELS = 8 };
    _Static_assert(GBT_TILE_ROWS % (16 * VECTORS) == 0, "whole batches are stored");
    for (size_t first = 0; first < count; first += (size_t)16 * VECTORS) {
        __m512i keys[VECTORS];
        __m512i at[VECTORS];
#pragma GCC unroll 4
        for (size_t i = 0; i < VECTORS; i++) {
            size_t row = MIN_OF(first + 16 * i, count);
            keys[i] = gather_keys(values + row * stride, stride, (int)(count - row));
            at[i] = _mm512_set1_epi32(1);
        }
#pragma GCC unroll 8
        for (unsigned level = 0; level < LEVELS; level++)
#pragma GCC unroll 4
            for (size_t i = 0; i < VECTORS; i++)
                at[i] = descend(at[i], pick_at_level(tree->keys, level, at[i]), keys[i]);
#pragma GCC unroll 4
        for (size_t i = 0; i < VECTORS; i++)
            _mm_storeu_si128((void *)(bins + first + 16 * i), _mm512_cvtepi32_epi8(at[i]));
    }
}

AVX512 static void accumulate(gbt_packed *counts, gbt_packed *sums, unsigned slots)
{
    const __m512i zero = _mm512_setzero_si512();
    const __m512i last_lane = _mm512_set1_epi64(7);
    __m512i before = zero;
    for (size_t bin = 0; bin < slots; bin += 8) {
        __m512i running = _mm512_loadu_si512(counts + bin);
        _mm512_storeu_si512(counts + bin, zero);
        running = _mm512_add_epi64(running, _mm512_alignr_epi64(running, zero, 7));
        running = _mm512_add_epi64(running, _mm512_alignr_epi64(running, zero, 6));
        running = _mm512_add_epi64(running, _mm512_alignr_epi64(running, zero, 4));
        _mm512_storeu_si512(sums + bin, _mm512_add_epi64(running, before));
        before = _mm512_add_epi64(before, _mm512_permutexvar_epi64(last_lane, running));
    }
}

AVX512 static void store_chosen(uint16_t *to, __mmask16 chosen, __m512i rows)
{
    __m256i packed = _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32(chosen, rows));
    _mm256_storeu_si256((void *)to, packed);
}

AVX512 static size_t partition(uint16_t *rows, size_t count, const uint8_t *column, unsigned split,
                               uint16_t *spare)
{
    int shift = (int)gbt_split_missing_right(split);
    const __m512i shifts = _mm512_set1_epi32(shift);
    const __m512i last_left = _mm512_set1_epi32((int)gbt_split_bin(split) - shift);
    size_t right = 0;
    size_t done = 0;
    for (; done + 16 <= count; done += 16) {
        __m512i batch = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)(rows + done)));
        __m512i bins = _mm512_i32gather_epi32(batch, column, 1) & _mm512_set1_epi32(255);
        __mmask16 goes_right = _mm512_cmpgt_epu32_mask(_mm512_sub_epi32(bins, shifts), last_left);
        store_chosen(rows + done - right, (__mmask16)~goes_right, batch);
        store_chosen(spare + right, goes_right, batch);
        right += (size_t)__builtin_popcount(goes_right);
    }
    return plain_partition_rest(rows, count, column, split, spare, done - right, right);
}

static bool supported(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

const struct gbt_loops gbt_avx512_loops = {
    .name = "avx512",
    .supported = supported,
    .find_bins = find_bins,
    .gradients = gradients,
    .add_up = add_up,
    .accumulate = accumulate,
    .subtract = subtract,
    .search = search,
    .partition = partition,
};

#endif
