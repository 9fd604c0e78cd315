/* FLOAT and DOUBLE are the device's preferred vectors. All kernels take the same arguments. */

/* Eight chains hide the latency of a multiply-add; a trip makes 256 of them. With three different
 * operands, fetching them would hold fp64 back. */
#define EIGHT(statement)                                                                           \
    statement(0) statement(1) statement(2) statement(3) statement(4) statement(5) statement(6)     \
        statement(7)
#define START(i) vector x##i = (vector)(seed + i + get_local_id(0));
#define STEP(i) x##i = mad(x##i, a, a);
#define SUM(i) +x##i
#define FOUR_ROUNDS EIGHT(STEP) EIGHT(STEP) EIGHT(STEP) EIGHT(STEP)
#define HALF_TRIP FOUR_ROUNDS FOUR_ROUNDS FOUR_ROUNDS FOUR_ROUNDS
#define ARITHMETIC(name, type, scalar)                                                             \
    KERNEL name(__global type *out, uint trips, uint seed)                                         \
    {                                                                                              \
        typedef type vector;                                                                       \
        vector a = (vector)((scalar)seed / 2);                                                     \
        EIGHT(START)                                                                               \
        for (uint trip = 0; trip < trips; trip++) {                                                \
            HALF_TRIP HALF_TRIP                                                                    \
        }                                                                                          \
        out[get_global_id(0)] = EIGHT(SUM);                                                        \
    }

ARITHMETIC(fp32, FLOAT, float)
#ifdef HAS_FP64
ARITHMETIC(fp64, DOUBLE, double)
#endif

KERNEL local_atomics(__global uint *out, uint trips, uint seed)
{
    __local uint counters[4 * GROUP];
    uint item = get_local_id(0);
    for (uint i = 0; i < 4; i++)
        counters[i * GROUP + item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint trip = 0; trip < trips; trip++)
#pragma unroll
        for (uint i = 0; i < 16; i++)
            atomic_add(&counters[i % 4 * GROUP + (item + i) % GROUP], trip + seed);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = counters[item] + counters[GROUP + item] + counters[2 * GROUP + item] +
                            counters[3 * GROUP + item];
}

/* A GPU wants neighbouring work-items on neighbouring words, and a CPU each on a run of its own. */
static inline size_t place_of(uint i)
{
    size_t first = get_group_id(0) * GROUP * READS_PER_ITEM;
    return first + (IS_CPU ? get_local_id(0) * READS_PER_ITEM + i : i * GROUP + get_local_id(0));
}

KERNEL fill_memory(__global uint4 *words, uint trips, uint seed)
{
    for (uint i = 0; i < READS_PER_ITEM; i++)
        words[place_of(i)] = (uint4)(2, 6, 10, 14) * ((uint)place_of(i) * 0x9E3779B1U);
}

/* All the words are even, so their sum is never `seed`, which the compiler cannot know. */
KERNEL read_memory(__global uint4 *words, uint trips, uint seed)
{
    uint4 sum = (uint4)(0);
#pragma unroll
    for (uint i = 0; i < READS_PER_ITEM; i++)
        sum += words[place_of(i)];
    if (sum.x + sum.y + sum.z + sum.w == seed)
        words[0] = sum;
}

KERNEL nothing(__global uint *out, uint trips, uint seed)
{
}
