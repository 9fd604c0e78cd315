#include "base/text.h"
#include "bench/supervisor/inbox.h"
#include "tests/fuzz/fuzz.h"

/* A pipe hands the bytes over in any pieces. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text_scope scope = text_scope_open();
    struct inbox inbox = {0};
    for (size_t at = 0, piece = 1 + size % 97; at < size; at += piece, piece *= 2) {
        inbox_add_messages(&inbox, (const char *)bytes + at, MIN_OF(piece, size - at));
        inbox_add_log(&inbox, (const char *)bytes + at, MIN_OF(piece, size - at));
    }
    inbox_free(&inbox);
    text_scope_close(scope);
    return 0;
}
