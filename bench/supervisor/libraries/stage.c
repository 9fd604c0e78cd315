#include "bench/supervisor/libraries/stage.h"

bool stage_libraries(struct suite *suite, struct error *error)
{
    return suite_checkpoint(suite, error);
}
