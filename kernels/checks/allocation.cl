/* Writes and reads a pattern that depends on the whole 64-bit address, one stretch at a time. */

static inline uint4 pattern_at(ulong index, uint salt)
{
    uint word = (uint)index * 0x9E3779B1U + (uint)(index >> 32) * 0x85EBCA77U + salt;
    return (uint4)(word, ~word, word ^ 0x5A5A5A5AU, salt);
}

KERNEL write_pattern(__global uint4 *buffer, ulong first, uint count, uint salt,
                     __global uint *first_bad)
{
    for (uint i = 0; i < 4; i++) {
        uint at = (get_group_id(0) * 4 + i) * GROUP + get_local_id(0);
        if (at < count)
            buffer[first + at] = pattern_at(first + at, salt);
    }
}

KERNEL check_pattern(__global const uint4 *buffer, ulong first, uint count, uint salt,
                     __global uint *first_bad)
{
    for (uint i = 0; i < 4; i++) {
        uint at = (get_group_id(0) * 4 + i) * GROUP + get_local_id(0);
        if (at < count && any(buffer[first + at] != pattern_at(first + at, salt)))
            atomic_min(first_bad, at);
    }
    /* A kernel that never ran must not pass for one that found nothing. */
    if (get_global_id(0) == 0)
        first_bad[1] = salt;
}
