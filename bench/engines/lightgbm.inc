const char *LGBM_GetLastError(void);
int LGBM_DatasetCreateFromMat(const void *, int, int32_t, int32_t, int, const char *, void *,
                              void **);
int LGBM_DatasetSetField(void *, const char *, const void *, int, int);
int LGBM_DatasetFree(void *);
int LGBM_BoosterCreate(void *, const char *, void **);
int LGBM_BoosterUpdateOneIter(void *, int *);
int LGBM_BoosterPredictForMat(void *, const void *, int, int32_t, int32_t, int, int, int, int,
                              const char *, int64_t *, double *);
int LGBM_BoosterCalcNumPredict(void *, int, int, int, int, int64_t *);
int LGBM_BoosterFree(void *);

#define CALL(name, ...)                                                                            \
    (LGBM_##name(__VA_ARGS__) ? QUIT(FAULT, "LGBM_" #name ": %s", LGBM_GetLastError()) : (void)0)

static char parameters[sizeof PARAMETERS + 8192];

/* Of two settings of one parameter LightGBM keeps the first. */
static void set_up(void)
{
    snprintf(parameters, sizeof parameters, "%s verbosity=-1 %s", argument, PARAMETERS);
    make_table();
}

#define HAS_CYCLE
static void cycle(void)
{
    void *dataset = NULL;
    void *booster = NULL;
    int found_no_split = 0;
    int64_t count = 0;
    double start = seconds_now();
    CALL(DatasetCreateFromMat, values, 0, ROWS, COLUMNS, 1, parameters, NULL, &dataset);
    CALL(DatasetSetField, dataset, "label", targets, ROWS, 0);
    CALL(BoosterCreate, dataset, parameters, &booster);
    for (int round = 0; round < TREES; round++)
        CALL(BoosterUpdateOneIter, booster, &found_no_split);
    timed_s = seconds_now() - start;
    CALL(BoosterCalcNumPredict, booster, ROWS, 1, 0, -1, &count);
    double *outputs = malloc(count * sizeof *outputs);
    if (!outputs)
        QUIT(CANNOT_RUN, "There is no memory for the predictions.");
    CALL(BoosterPredictForMat, booster, values, 0, ROWS, COLUMNS, 1, 1, 0, -1, "", &count, outputs);
    for (int64_t i = 0; i < count; i++)
        check_output(i, outputs[i]);
    free(outputs);
    CALL(BoosterFree, booster);
    CALL(DatasetFree, dataset);
}
