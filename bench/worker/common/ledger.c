#include "bench/worker/common/ledger.h"

#include "base/os/library.h"
#include "probes/opencl/loader.h"

#include <CL/cl_icd.h>

struct ledger *ledger_find(void)
{
    return library_find_symbol("treeprobe_ledger");
}

bool ledger_wrap_own_calls(struct error *error)
{
    static cl_icd_dispatch loader;
    struct ledger *ledger = ledger_find();
    if (!opencl_load(error) || !ledger || loader.clFinish)
        return error->kind == ERROR_NONE;
    const cl_icd_dispatch *layer = ledger->install_layer(&loader);
#define SPLICE(name)                                                                               \
    loader.cl##name = cl.name;                                                                     \
    if (layer->cl##name)                                                                           \
        cl.name = layer->cl##name;
    OPENCL_FUNCTIONS(SPLICE)
#undef SPLICE
    return true;
}
