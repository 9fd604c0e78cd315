#include "bench/worker/table/input.h"

#include "base/os/descriptor.h"
#include "bench/worker/table/format.h"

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

static bool add_text(struct buffer *text, const char *chunk, size_t size, struct error *error)
{
    if (memchr(chunk, '\0', size))
        return FAIL(
            error, ERROR_USAGE,
            "it is not UTF-8 text (a workbook, a pickle or UTF-16, perhaps); save it as CSV "
            "in UTF-8, or as Parquet");
    size_t before = text->length;
    buffer_add_bytes(text, chunk, size);
    return text->length > before ||
           FAIL(error, ERROR_UNAVAILABLE, "out of memory after %zu MiB of it", before >> 20);
}

static bool hand_over(int descriptor, const char *chunk, size_t size, struct error *error)
{
    return descriptor_write(descriptor, chunk, size) ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot hold it in memory: %s", strerror(errno));
}

static bool read_chunks(gzFile file, struct buffer *text, struct handover *handover,
                        struct error *error)
{
    char chunk[CHUNK_BYTES + 1];
    int count = gzread(file, chunk, CHUNK_BYTES);
    if (count <= 0)
        return check_end(file, error) && FAIL(error, ERROR_USAGE, "it is empty");
    chunk[count] = '\0';
    handover->format = format_recognise(chunk, (size_t)count);
    for (; count > 0; count = gzread(file, chunk, CHUNK_BYTES)) {
        bool is_kept = handover->format == FORMAT_DELIMITED
                           ? add_text(text, chunk, (size_t)count, error)
                           : hand_over(handover->descriptor, chunk, (size_t)count, error);
        if (!is_kept)
            return false;
    }
    return check_end(file, error);
}

bool input_read(int descriptor, struct buffer *text, struct handover *handover, struct error *error)
{
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        descriptor_close(&descriptor);
        return FAIL(error, ERROR_UNAVAILABLE, "out of memory before reading it");
    }
    bool ok = read_chunks(file, text, handover, error);
    gzclose(file);
    return ok;
}
