/* One floating-point operation on each three inputs, in the order of floats.c's table. */
#pragma OPENCL FP_CONTRACT OFF

#define OPERATE(type)                                                                              \
    KERNEL operate_on_##type(__global type *out, __global const type *in, uint operation)          \
    {                                                                                              \
        size_t i = get_global_id(0);                                                               \
        type a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                                  \
        type results[] = {a + b,         a * b,  fma(a, b, c), a / b,                              \
                          sqrt(fabs(a)), exp(a), log(fabs(a)), sin(a)};                            \
        out[i] = results[operation];                                                               \
    }

OPERATE(float)
#ifdef HAS_FP64
OPERATE(double)
#endif
