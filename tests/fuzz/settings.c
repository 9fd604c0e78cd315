#include "base/os/descriptor.h"
#include "base/text.h"
#include "bench/settings/file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text_scope scope = text_scope_open();
    struct error error = {0};
    int descriptor = descriptor_open_memory("settings", bytes, size, &error);
    struct settings_file file;
    settings_file_read(text_format("/proc/self/fd/%d", descriptor), &file, &error);
    descriptor_close(&descriptor);
    text_scope_close(scope);
    return 0;
}
