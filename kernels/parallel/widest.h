/* A function marked WIDEST_VECTORS is compiled for several vector widths. The widest that the CPU
 * supports is picked when the program loads. */
#pragma once

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif
