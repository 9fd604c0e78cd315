static float values[(size_t)ROWS * COLUMNS], targets[ROWS];
static double outputs[ROWS];

static void make_table(void)
{
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = formula_row(values + row * COLUMNS, COLUMNS, row, SEED, IS_BINARY);
        targets[row] = CONSTANT_LABELS ? 1 : targets[row];
    }
}

static void check_outputs(void)
{
    for (size_t row = 0; row < ROWS; row++)
        if (!isfinite(outputs[row]))
            QUIT(FAULT, "The prediction for row %zu is %g.", row, outputs[row]);
}
