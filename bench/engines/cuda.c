#include "bench/engines/cuda.h"

#include "base/list.h"
#include "base/os/library.h"
#include "base/text.h"

static struct cuda {
    int (*Init)(unsigned flags);
    int (*GetErrorName)(int status, const char **name);
    int (*DeviceGet)(int *device, int number);
    int (*DeviceGetName)(char *name, int size, int device);
    int (*DeviceGetPCIBusId)(char *address, int size, int device);
    int (*DevicePrimaryCtxRetain)(void **context, int device);
    int (*CtxSetCurrent)(void *context);
    int (*CtxSynchronize)(void);
    int (*MemAlloc_v2)(uint64_t *address, size_t bytes);
    int (*MemcpyHtoD_v2)(uint64_t to, const void *from, size_t bytes);
    int (*MemFree_v2)(uint64_t address);
} cuda;

/* The GPU's primary context, which CUDA's runtime uses too. Any number of threads may share it. */
static void *open_context;

static bool check(int status, const char *call, enum error_kind kind, struct error *error)
{
    const char *name = NULL;
    if (status == 0)
        return true;
    cuda.GetErrorName(status, &name);
    return FAIL(error, kind, "%s returned %s (%d)", call, text_or(name, "an error"), status);
}

#define CALL(kind, name, ...) check(cuda.name(__VA_ARGS__), "cu" #name, kind, error)

static bool find_device(int *device, struct error *error)
{
#define SYMBOL(name)                                                                               \
    {                                                                                              \
        "cu" #name, offsetof(struct cuda, name), false                                             \
    }
    static const struct symbol symbols[] = {
        SYMBOL(Init),          SYMBOL(GetErrorName),      SYMBOL(DeviceGet),
        SYMBOL(DeviceGetName), SYMBOL(DeviceGetPCIBusId), SYMBOL(DevicePrimaryCtxRetain),
        SYMBOL(CtxSetCurrent), SYMBOL(CtxSynchronize),    SYMBOL(MemAlloc_v2),
        SYMBOL(MemcpyHtoD_v2), SYMBOL(MemFree_v2),
    };
#undef SYMBOL
    return library_open(CUDA_DRIVER_FILE, symbols, COUNT_OF(symbols), &cuda, error) &&
           CALL(ERROR_UNAVAILABLE, Init, 0) && CALL(ERROR_UNAVAILABLE, DeviceGet, device, 0);
}

const char *cuda_pci_address(struct error *error)
{
    int device = 0;
    char address[64] = "";
    bool ok = find_device(&device, error) &&
              CALL(ERROR_FAILED, DeviceGetPCIBusId, address, sizeof address - 1, device);
    return ok ? text_copy(address) : NULL;
}

bool cuda_open(const char **name, struct error *error)
{
    int device = 0;
    void *context = NULL;
    char text[256] = "";
    bool ok = find_device(&device, error) &&
              CALL(ERROR_FAILED, DeviceGetName, text, sizeof text - 1, device) &&
              CALL(ERROR_FAILED, DevicePrimaryCtxRetain, &context, device) &&
              CALL(ERROR_FAILED, CtxSetCurrent, context);
    open_context = ok ? context : NULL;
    *name = ok ? text_copy(text) : NULL;
    return ok;
}

bool cuda_enter_thread(struct error *error)
{
    return !open_context || CALL(ERROR_FAILED, CtxSetCurrent, open_context);
}

bool cuda_free_bytes(double *bytes, struct error *error)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    int (*get_info)(size_t * free_bytes, size_t * total_bytes) = NULL;
    const struct symbol symbol = {.name = "cuMemGetInfo_v2"};
    bool ok = library_open(CUDA_DRIVER_FILE, &symbol, 1, &get_info, error) &&
              check(get_info(&free_bytes, &total_bytes), symbol.name, ERROR_FAILED, error);
    *bytes = (double)free_bytes;
    return ok;
}

uint64_t cuda_upload(const void *from, size_t bytes, struct error *error)
{
    uint64_t address = 0;
    if (CALL(ERROR_UNAVAILABLE, MemAlloc_v2, &address, bytes) &&
        CALL(ERROR_FAILED, MemcpyHtoD_v2, address, from, bytes))
        return address;
    cuda_free(address);
    return 0;
}

void cuda_free(uint64_t address)
{
    if (address)
        cuda.MemFree_v2(address);
}

bool cuda_finish(struct error *error)
{
    return check(cuda.CtxSynchronize(), "cuCtxSynchronize", ERROR_FAILED, error);
}
