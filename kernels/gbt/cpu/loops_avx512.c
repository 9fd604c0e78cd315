#include "kernels/gbt/cpu/plain_loops.h"

#ifdef __x86_64__

#include <immintrin.h>

PLAIN_LOOPS(AVX512)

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
    .keys = &gbt_avx512_key_loops,
    .gradients = gradients,
    .add_up = add_up,
    .add_lanes = add_lanes,
    .accumulate = accumulate,
    .subtract = subtract,
    .search = search,
    .partition = partition,
};

#endif
