/* Has LightGBM's functions, and aborts in the first round as a failed C++ assertion would. */
#include <stdio.h>
#include <stdlib.h>

#define SUCCEEDS(name)                                                                             \
    int LGBM_##name(void)                                                                          \
    {                                                                                              \
        return 0;                                                                                  \
    }

SUCCEEDS(GetLastError)
SUCCEEDS(RegisterLogCallback)
SUCCEEDS(DatasetCreateFromMat)
SUCCEEDS(DatasetSetField)
SUCCEEDS(DatasetFree)
SUCCEEDS(BoosterCreate)
SUCCEEDS(BoosterPredictForMat)
SUCCEEDS(BoosterCalcNumPredict)
SUCCEEDS(BoosterDumpModel)
SUCCEEDS(BoosterFree)

int LGBM_BoosterUpdateOneIter(void)
{
    fputs("terminate called after throwing an instance of 'std::bad_alloc'\n", stderr);
    abort();
}
