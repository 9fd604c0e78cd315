static float values[(size_t)ROWS * COLUMNS], targets[ROWS];

static void make_table(void)
{
    const struct formula formula = {SEED, IS_BINARY, CLASSES, ZEROS, MISSING};
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = formula_row(&formula, values + row * COLUMNS, COLUMNS, row);
        targets[row] = CONSTANT_LABELS ? 1 : targets[row];
    }
}

static inline void check_output(size_t index, double output)
{
    if (!isfinite(output))
        QUIT(FAULT, "Output %zu of the predictions is %g.", index, output);
}
