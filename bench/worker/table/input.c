#include "bench/worker/table/input.h"

#include "base/os/descriptor.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16 };

static bool check_end(gzFile file, struct error *error)
{
    int status = Z_OK;
    gzerror(file, &status);
    switch (status) {
    case Z_OK:
        return true;
    case Z_ERRNO:
        return FAIL(error, ERROR_USAGE, "%s", strerror(errno));
    case Z_MEM_ERROR:
        return FAIL(error, ERROR_UNAVAILABLE, "out of memory while unpacking it");
    case Z_BUF_ERROR:
        return FAIL(error, ERROR_USAGE, "its gzip data is cut short");
    default:
        return FAIL(error, ERROR_USAGE, "its gzip data is damaged");
    }
}

static bool read_chunks(gzFile file, struct buffer *text, struct error *error)
{
    char chunk[CHUNK_BYTES];
    int count = 0;
    while ((count = gzread(file, chunk, sizeof chunk)) > 0) {
        if (memchr(chunk, '\0', (size_t)count))
            return FAIL(error, ERROR_USAGE,
                        "it is not UTF-8 text (a workbook, an archive or UTF-16, perhaps); save it "
                        "as CSV in UTF-8");
        size_t before = text->length;
        buffer_add_bytes(text, chunk, (size_t)count);
        if (text->length == before)
            return FAIL(error, ERROR_UNAVAILABLE, "out of memory after %zu MiB of it",
                        before >> 20);
    }
    if (!check_end(file, error))
        return false;
    return text->length > 0 || FAIL(error, ERROR_USAGE, "it is empty");
}

bool input_read(int descriptor, struct buffer *text, struct error *error)
{
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        descriptor_close(&descriptor);
        return FAIL(error, ERROR_UNAVAILABLE, "out of memory before reading it");
    }
    bool ok = read_chunks(file, text, error);
    gzclose(file);
    return ok;
}
