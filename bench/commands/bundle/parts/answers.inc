/* Of `count` records from `first` on, the first whose leading int is the highest. */
const char *best_of(size_t first, size_t count, size_t size)
{
    const char *best = found + first * size;
    for (size_t i = first + 1; i < first + count; i++)
        if (*(const int *)(found + i * size) > *(const int *)best)
            best = found + i * size;
    return best;
}

void expect_bytes(const char *got, const char *expected, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 4) {
        unsigned words[2] = {0};
        memcpy(&words[0], got + at, bytes - at < 4 ? bytes - at : 4);
        memcpy(&words[1], expected + at, bytes - at < 4 ? bytes - at : 4);
        if (words[0] != words[1])
            QUIT(FAULT, "Word %zu of the output is %u, not %u.", at / 4, words[0], words[1]);
    }
}

void expect_real(size_t index, size_t size, double value, double tolerance)
{
    double got = size == sizeof(float) ? (double)((float *)found)[index] : ((double *)found)[index];
    if (!(fabs(got - value) <= tolerance))
        QUIT(FAULT, "Element %zu of the output is %a, not %a.", index, got, value);
}
