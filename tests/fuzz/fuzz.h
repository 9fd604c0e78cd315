/* Each file of this folder is a libFuzzer target for one reader. `make fuzz` runs them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
