/* A quicksort whose partitions move whole vectors from one array to the other. Short ranges are
 * finished by a bitonic network in registers. */
#include "kernels/gbt/keys.h"

#ifdef __x86_64__

#include "base/list.h"

#include <immintrin.h>

enum {
    LANE_BITS = 4,
    LANES = 1 << LANE_BITS,
    NETWORK_VECTOR_BITS = 3,
    NETWORK_VECTORS = 1 << NETWORK_VECTOR_BITS,
    THREE_WAY_XOR = 0x96,
    /* Only unlucky pivots lead this deep, and the radix sort then takes over. It is even, so that
     * the keys are back in their own array. */
    MOST_LEVELS = 32,
};

/* Keys that belong where they lie, but not yet in their order. */
struct range {
    size_t first, count;
    unsigned level; /* an odd level lies in the spare array */
};

AVX512 static inline __m512i lane_numbers(void)
{
    return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

static inline __mmask16 first_lanes(size_t count)
{
    return (__mmask16)((1U << MIN_OF(count, LANES)) - 1);
}

/* The lanes of a vector whose place in the network has this bit set. */
GBT_INLINE unsigned lanes_with_bit(unsigned vector, unsigned bit)
{
    static const unsigned within_vector[LANE_BITS] = {0xAAAA, 0xCCCC, 0xF0F0, 0xFF00};
    if (bit < LANE_BITS)
        return within_vector[bit];
    return vector >> (bit - LANE_BITS) & 1 ? 0xFFFF : 0;
}

/* An exclusive or turns the lower key into the higher, and more units can do that than a maximum.
 */
AVX512 GBT_INLINE __m512i lower_or_higher(__m512i keys, __m512i others, __mmask16 higher)
{
    __m512i lower = _mm512_min_epu32(keys, others);
    if (higher == 0)
        return lower;
    return _mm512_mask_ternarylogic_epi32(lower, higher, keys, others, THREE_WAY_XOR);
}

/* Orders each pair of places that differ in `bit` alone. They fall where `falling_bit` is set. */
AVX512 GBT_INLINE void exchange(__m512i *keys, unsigned vectors, unsigned bit, unsigned falling_bit)
{
    const __m512i partners = _mm512_xor_epi32(lane_numbers(), _mm512_set1_epi32(1 << bit));
    __m512i others[NETWORK_VECTORS];
#pragma GCC unroll 16
    for (unsigned i = 0; i < vectors; i++)
        others[i] = bit < LANE_BITS ? _mm512_permutexvar_epi32(partners, keys[i])
                                    : keys[i ^ 1U << (bit - LANE_BITS)];
#pragma GCC unroll 16
    for (unsigned i = 0; i < vectors; i++) {
        __mmask16 higher = (__mmask16)(lanes_with_bit(i, bit) ^ lanes_with_bit(i, falling_bit));
        keys[i] = lower_or_higher(keys[i], others[i], higher);
    }
}

AVX512 GBT_INLINE void sort_vectors(__m512i *keys, unsigned vector_bits)
{
    unsigned all_bits = LANE_BITS + vector_bits;
#pragma GCC unroll 8
    for (unsigned run_bits = 1; run_bits <= all_bits; run_bits++)
#pragma GCC unroll 8
        for (unsigned step = 1; step <= run_bits; step++)
            exchange(keys, 1U << vector_bits, run_bits - step, run_bits);
}

/* The places beyond `count` get the highest key, so they stay at the end. */
AVX512 GBT_INLINE void sort_by_network(const unsigned *from, unsigned *to, size_t count,
                                       unsigned vector_bits)
{
    __m512i keys[NETWORK_VECTORS];
    __mmask16 inside[NETWORK_VECTORS];
    unsigned vectors = 1U << vector_bits;
#pragma GCC unroll 16
    for (size_t i = 0; i < vectors; i++) {
        inside[i] = first_lanes(count - MIN_OF(count, LANES * i));
        keys[i] = _mm512_mask_loadu_epi32(_mm512_set1_epi32(-1), inside[i], from + LANES * i);
    }
    sort_vectors(keys, vector_bits);
#pragma GCC unroll 16
    for (size_t i = 0; i < vectors; i++)
        _mm512_mask_storeu_epi32(to + LANES * i, inside[i], keys[i]);
}

AVX512 static void sort_short_range(const unsigned *from, unsigned *to, size_t count)
{
    if (count <= NETWORK_VECTORS * LANES / 2)
        sort_by_network(from, to, count, NETWORK_VECTOR_BITS - 1);
    else
        sort_by_network(from, to, count, NETWORK_VECTOR_BITS);
}

/* The median of a vector of evenly spaced keys. */
AVX512 static unsigned choose_pivot(const unsigned *keys, size_t count)
{
    __m512i places = _mm512_mullo_epi32(lane_numbers(), _mm512_set1_epi32((int)(count / LANES)));
    __m512i sample = _mm512_i32gather_epi32(places, keys, sizeof *keys);
    sort_vectors(&sample, 0);
    return (unsigned)_mm_cvtsi128_si32(_mm512_extracti32x4_epi32(sample, 2));
}

/* Compressing straight into memory is very slow on some CPUs. */
AVX512 static inline void store_chosen(unsigned *to, __mmask16 chosen, size_t count, __m512i keys)
{
    _mm512_mask_storeu_epi32(to, (__mmask16)((1U << count) - 1),
                             _mm512_maskz_compress_epi32(chosen, keys));
}

/* Writes the keys below the pivot from the front, and the others from the back. Returns how many
 * are below. */
AVX512 static size_t partition(const unsigned *from, unsigned *to, size_t count, unsigned pivot)
{
    const __m512i pivots = _mm512_set1_epi32((int)pivot);
    size_t front = 0;
    size_t back = count;
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        __m512i keys = _mm512_loadu_si512(from + done);
        __mmask16 below = _mm512_cmplt_epu32_mask(keys, pivots);
        size_t lower = (size_t)__builtin_popcount(below);
        /* There is room for a whole vector at the front. */
        _mm512_storeu_si512(to + front, _mm512_maskz_compress_epi32(below, keys));
        front += lower;
        back -= LANES - lower;
        store_chosen(to + back, _knot_mask16(below), LANES - lower, keys);
    }
    __mmask16 inside = first_lanes(count - done);
    __m512i keys = _mm512_maskz_loadu_epi32(inside, from + done);
    __mmask16 below = _mm512_mask_cmplt_epu32_mask(inside, keys, pivots);
    size_t lower = (size_t)__builtin_popcount(below);
    store_chosen(to + front, below, lower, keys);
    store_chosen(to + front + lower, inside ^ below, count - done - lower, keys);
    return front + lower;
}

/* Partitions a long range, and returns how many parts of it are left in `parts`. */
AVX512 static size_t divide(unsigned *const arrays[2], struct range range, struct range parts[2])
{
    const unsigned *from = arrays[range.level % 2] + range.first;
    unsigned *to = arrays[(range.level + 1) % 2] + range.first;
    unsigned pivot = choose_pivot(from, range.count);
    size_t lower = partition(from, to, range.count, pivot);
    bool is_lowest = lower == 0;
    if (is_lowest) { /* Then the keys that equal the pivot are done. No key is UINT_MAX. */
        lower = partition(from, to, range.count, pivot + 1);
        for (size_t i = 0; i < lower; i++)
            arrays[0][range.first + i] = pivot;
    }
    parts[0] = (struct range){range.first + lower, range.count - lower, range.level + 1};
    parts[1] = (struct range){range.first, lower, range.level + 1};
    return is_lowest ? 1 : 2;
}

AVX512 void gbt_avx512_sort_keys(unsigned *keys, unsigned *spare, size_t count)
{
    unsigned *const arrays[2] = {keys, spare};
    struct range waiting[MOST_LEVELS + 1] = {{.count = count}};
    for (size_t left = 1; left > 0;) {
        struct range range = waiting[--left];
        if (range.count <= (size_t)NETWORK_VECTORS * LANES)
            sort_short_range(arrays[range.level % 2] + range.first, keys + range.first,
                             range.count);
        else if (range.level == MOST_LEVELS)
            gbt_portable_key_loops.sort(keys + range.first, spare + range.first, range.count);
        else
            left += divide(arrays, range, waiting + left);
    }
}

#endif
