#include "bench/worker/table/input.h"
#include "base/os/encoding.h"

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

static bool add_bytes(struct buffer *text, const char *chunk, size_t size, struct error *error)
{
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

static bool recognise(const char *bytes, size_t size, struct handover *handover,
                      struct error *error)
{
    handover->format = format_recognise(bytes, size);
    const char *name =
        handover->format == FORMAT_DELIMITED ? format_name_unread(bytes, size) : NULL;
    return !name || FAIL(error, ERROR_USAGE, "it is %s; save the table as CSV or as Parquet", name);
}

static bool check_text(const char *bytes, size_t size, struct error *error)
{
    return !memchr(bytes, '\0', size) ||
           FAIL(error, ERROR_USAGE,
                "it is not UTF-8 text, and has no format that treeprobe knows; save the table as "
                "CSV in UTF-8, or as Parquet");
}

/* The chunk has its first `count` bytes already. */
static bool read_utf16(gzFile file, char *chunk, int count, struct buffer *text,
                       struct handover *handover, struct error *error)
{
    for (; count > 0; count = gzread(file, chunk, CHUNK_BYTES))
        if (!add_bytes(text, chunk, (size_t)count, error))
            return false;
    if (!check_end(file, error) || !utf8_from_marked_text(text, error))
        return false;
    if (text->length == 0)
        return FAIL(error, ERROR_USAGE, "it is empty");
    return check_text(text->bytes, text->length, error) &&
           recognise(text->bytes, text->length, handover, error) &&
           (handover->format == FORMAT_DELIMITED ||
            hand_over(handover->descriptor, text->bytes, text->length, error));
}

static bool read_chunks(gzFile file, struct buffer *text, struct handover *handover,
                        struct error *error)
{
    char chunk[CHUNK_BYTES + 1];
    int count = gzread(file, chunk, CHUNK_BYTES);
    if (count <= 0)
        return check_end(file, error) && FAIL(error, ERROR_USAGE, "it is empty");
    chunk[count] = '\0';
    if (text_is_utf16(chunk))
        return read_utf16(file, chunk, count, text, handover, error);
    if (!recognise(chunk, (size_t)count, handover, error))
        return false;
    for (; count > 0; count = gzread(file, chunk, CHUNK_BYTES)) {
        size_t size = (size_t)count;
        bool is_kept = handover->format == FORMAT_DELIMITED
                           ? check_text(chunk, size, error) && add_bytes(text, chunk, size, error)
                           : hand_over(handover->descriptor, chunk, size, error);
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
