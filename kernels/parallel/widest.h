#pragma once

/* Compiles a function for several vector widths, and picks the widest at load time. */
#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif
