#include "kernels/gbt/keys.h"

#ifdef __x86_64__

#include "base/list.h"

#include <immintrin.h>

enum { LANES = 16 };

_Static_assert((int)GBT_TILE_COLUMNS == LANES, "a tile's row is one vector");

AVX512 static inline __m512i keys_of(__m512 values)
{
    __m512i bits = _mm512_castps_si512(_mm512_add_ps(values, _mm512_setzero_ps()));
    __m512i flips = _mm512_or_epi32(_mm512_srai_epi32(bits, 31), _mm512_set1_epi32(INT32_MIN));
    return _mm512_maskz_xor_epi32(_mm512_cmp_ps_mask(values, values, _CMP_ORD_Q), bits, flips);
}

/* Interleaves the first half of the square with the second. Four times over, that transposes it. */
AVX512 GBT_INLINE void interleave(const __m512 from[LANES], __m512 to[LANES])
{
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(LANES / 2));
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES / 2; i++) {
        to[2 * i] = _mm512_permutex2var_ps(from[i], low, from[i + LANES / 2]);
        to[2 * i + 1] = _mm512_permutex2var_ps(from[i], high, from[i + LANES / 2]);
    }
}

/* Transposing a square of values takes far less time than gathering its columns. */
AVX512 static void load_keys(const struct gbt_tile *tile, unsigned *keys, size_t stride)
{
    const struct gbt_tile own = *tile;
    __mmask16 inside = (__mmask16)((1U << own.columns) - 1);
    for (size_t first = 0; first < own.row_count; first += LANES) {
        __m512 square[LANES];
        __m512 spare[LANES];
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++) {
            size_t row = own.rows[MIN_OF(first + i, own.row_count - 1)];
            square[i] = _mm512_maskz_loadu_ps(inside, own.values + row * own.stride);
        }
        interleave(square, spare);
        interleave(spare, square);
        interleave(square, spare);
        interleave(spare, square);
#pragma GCC unroll 16
        for (size_t column = 0; column < LANES; column++)
            if (column < own.columns)
                _mm512_storeu_si512(keys + column * stride + first, keys_of(square[column]));
    }
}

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
AVX512 static void find_bins(const struct gbt_search_tree *tree, const unsigned keys[GBT_TILE_ROWS],
                             uint8_t bins[GBT_TILE_ROWS])
{
    enum { VECTORS = GBT_TILE_ROWS / LANES, LEVELS = 8 };
    __m512i at[VECTORS];
#pragma GCC unroll 8
    for (size_t i = 0; i < VECTORS; i++)
        at[i] = _mm512_set1_epi32(1);
#pragma GCC unroll 8
    for (unsigned level = 0; level < LEVELS; level++)
#pragma GCC unroll 8
        for (size_t i = 0; i < VECTORS; i++)
            at[i] = descend(at[i], pick_at_level(tree->keys, level, at[i]),
                            _mm512_loadu_si512(keys + LANES * i));
#pragma GCC unroll 8
    for (size_t i = 0; i < VECTORS; i++)
        _mm_storeu_si128((void *)(bins + LANES * i), _mm512_cvtepi32_epi8(at[i]));
}

const struct gbt_key_loops gbt_avx512_key_loops = {
    .load = load_keys, .sort = gbt_avx512_sort_keys, .find_bins = find_bins};

#endif
