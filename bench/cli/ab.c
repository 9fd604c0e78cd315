/* ab: which of two environments is faster? */
#include "bench/cli/command.h"
#include "bench/cli/pairs.h"

bool stage_ab(struct suite *suite, struct error *error)
{
    const struct request *request = suite->request;
    if (!request->side_a && !request->side_b)
        return FAIL(error, ERROR_USAGE,
                    "ab needs --a or --b, such as --b 'OMP_WAIT_POLICY=passive'");
    struct side a = {0};
    struct side b = {0};
    bool ok = side_read(suite, "--a", request->side_a, &a, error) &&
              side_read(suite, "--b", request->side_b, &b, error) &&
              pairs_compare(suite, &a, &b, error);
    side_free(&a);
    side_free(&b);
    return ok;
}
