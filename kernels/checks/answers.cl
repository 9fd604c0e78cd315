/* Integer work with one right answer. `out` starts as zeros, and `trips` is an argument so that no
 * loop can be worked out at compile time. answers.c has each kernel's C twin. */

KERNEL local_atomics(__global uint *out, __global const uint *in, uint trips)
{
    __local uint counters[4];
    uint item = get_local_id(0);
    for (uint i = item; i < 4; i += GROUP)
        counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint trip = 0; trip < trips; trip++)
        atomic_add(&counters[(item + trip) % 4], in[get_global_id(0)] + trip);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < 4; i += GROUP)
        out[get_group_id(0) * 4 + i] = counters[i];
}

KERNEL global_atomics(__global uint *out, __global const uint *in, uint trips)
{
    uint item = get_global_id(0);
    for (uint trip = 0; trip < trips; trip++)
        atomic_add(&out[(item + trip) % 4], in[item] + trip);
    atomic_max(&out[4], in[item]);
    atomic_inc(&out[5]);
}

KERNEL barriers(__global uint *out, __global const uint *in, uint trips)
{
    __local uint passed[GROUP];
    uint item = get_local_id(0);
    uint value = in[get_global_id(0)];
    for (uint trip = 0; trip < trips; trip++) {
        passed[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = 3 * value + passed[(item + 37 * trip + 1) % GROUP];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = value;
}

KERNEL long_loops(__global uint *out, __global const uint *in, uint trips)
{
    uint value = in[get_global_id(0)];
    uint done = 0;
    for (; done < trips; done++)
        value = (value ^ value >> 7) * 2654435761U + 1;
    out[2 * get_global_id(0)] = done;
    out[2 * get_global_id(0) + 1] = value;
}

KERNEL integers_64(__global uint *out, __global const uint *in, uint trips)
{
    ulong value = in[get_global_id(0)];
    for (uint trip = 0; trip < trips; trip++) {
        value = value * 6364136223846793005UL + 1442695040888963407UL;
        value ^= value / ((value >> 29) + 1) + (ulong)((long)value >> (trip % 64));
    }
    out[2 * get_global_id(0)] = (uint)value;
    out[2 * get_global_id(0) + 1] = (uint)(value >> 32);
}
