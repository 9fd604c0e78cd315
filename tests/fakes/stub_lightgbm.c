/* Has LightGBM's functions, and trains nothing. It is built for the CPU alone, unless the fault
 * "falls-back" makes it accept any device without a word. The fault "hangs" stops its first round.
 */
#include "tests/fakes/fault.h"

#include <stdint.h>
#include <unistd.h>

#define SUCCEEDS(name)                                                                             \
    int LGBM_##name(void)                                                                          \
    {                                                                                              \
        return 0;                                                                                  \
    }

SUCCEEDS(RegisterLogCallback)
SUCCEEDS(DatasetCreateFromMat)
SUCCEEDS(DatasetSetField)
SUCCEEDS(DatasetFree)
SUCCEEDS(BoosterPredictForMat)
SUCCEEDS(BoosterDumpModel)
SUCCEEDS(BoosterFree)

const char *LGBM_GetLastError(void)
{
    return "GPU Tree Learner was not enabled in this build.\nPlease recompile.";
}

int LGBM_BoosterCreate(void *dataset, const char *parameters)
{
    (void)dataset;
    return strstr(parameters, "device_type=cpu") || fault("falls-back") ? 0 : -1;
}

int LGBM_BoosterUpdateOneIter(void)
{
    while (fault("hangs"))
        pause();
    return 0;
}

int LGBM_BoosterCalcNumPredict(void *booster, int rows, int kind, int first_round, int rounds,
                               int64_t *count)
{
    (void)booster, (void)kind, (void)first_round, (void)rounds;
    *count = rows;
    return 0;
}
