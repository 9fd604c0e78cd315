static float values[(size_t)ROWS * COLUMNS], targets[ROWS];

static void make_table(void)
{
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = formula_row(values + row * COLUMNS, COLUMNS, row, SEED, IS_BINARY);
        targets[row] = CONSTANT_LABELS ? 1 : targets[row];
    }
}

static void check_output(size_t index, double output)
{
    if (!isfinite(output))
        QUIT(FAULT, "Output %zu of the predictions is %g.", index, output);
}
