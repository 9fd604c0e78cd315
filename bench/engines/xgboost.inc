const char *XGBGetLastError(void);
int XGDMatrixCreateFromMat(const float *, uint64_t, uint64_t, float, void **);
int XGDMatrixSetFloatInfo(void *, const char *, const float *, uint64_t);
int XGDMatrixFree(void *);
int XGBoosterCreate(void *const *, uint64_t, void **);
int XGBoosterSetParam(void *, const char *, const char *);
int XGBoosterUpdateOneIter(void *, int, void *);
int XGBoosterPredictFromDMatrix(void *, void *, const char *, const uint64_t **, uint64_t *,
                                const float **);
int XGBoosterFree(void *);

#define CALL(name, ...)                                                                            \
    (XG##name(__VA_ARGS__) ? QUIT(FAULT, "XG" #name ": %s", XGBGetLastError()) : (void)0)

static void set_up(void)
{
    make_table();
}

static void set_parameters(void *booster)
{
    char list[sizeof PARAMETERS + 8192];
    snprintf(list, sizeof list, "%s %s", PARAMETERS, argument);
    for (char *rest = list, *value = NULL; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (value && strcmp(name, "missing") != 0)
            CALL(BoosterSetParam, booster, name, value);
    }
}

static float missing_value(void)
{
    const char *word = strstr(argument, "missing=");
    if (!word)
        word = strstr(PARAMETERS, "missing=");
    return word ? strtof(word + strlen("missing="), NULL) : NAN;
}

#define HAS_CYCLE
static void cycle(void)
{
    void *matrix = NULL;
    void *booster = NULL;
    const uint64_t *shape = NULL;
    uint64_t dimensions = 0;
    const float *margins = NULL;
    double start = seconds_now();
    CALL(DMatrixCreateFromMat, values, ROWS, COLUMNS, missing_value(), &matrix);
    CALL(DMatrixSetFloatInfo, matrix, "label", targets, ROWS);
    CALL(BoosterCreate, &matrix, 1, &booster);
    set_parameters(booster);
    for (int round = 0; round < TREES; round++)
        CALL(BoosterUpdateOneIter, booster, round, matrix);
    timed_s = seconds_now() - start;
    CALL(BoosterPredictFromDMatrix, booster, matrix,
         "{\"type\":1,\"training\":false,\"iteration_begin\":0,\"iteration_end\":0,\"strict_"
         "shape\":false}",
         &shape, &dimensions, &margins);
    size_t count = 1;
    for (uint64_t i = 0; i < dimensions; i++)
        count *= shape[i];
    for (size_t i = 0; i < count; i++)
        check_output(i, margins[i]);
    CALL(BoosterFree, booster);
    CALL(DMatrixFree, matrix);
}
