#include "bench/commands/bundle/tarball.h"

#include "base/os/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <time.h>

struct packing {
    const char *folder_name;
    const text_list *files;
};

static bool check(struct archive *archive, bool has_worked, struct error *error)
{
    return has_worked ||
           FAIL(error, ERROR_USAGE, "%s", text_or(archive_error_string(archive), "it is damaged"));
}

static bool add_file(struct archive *archive, const char *name, const char *path,
                     struct error *error)
{
    struct buffer bytes = {0};
    struct archive_entry *entry = archive_entry_new();
    bool ok = (entry || FAIL(error, ERROR_UNAVAILABLE, "out of memory for %s", name)) &&
              file_contents(path, &bytes, error);
    if (ok) {
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)bytes.length);
        archive_entry_set_mtime(entry, time(NULL), 0);
        ok = check(archive,
                   archive_write_header(archive, entry) == ARCHIVE_OK &&
                       archive_write_data(archive, bytes.bytes, bytes.length) >= 0,
                   error);
    }
    archive_entry_free(entry);
    buffer_free(&bytes);
    return ok;
}

static bool write_all(const void *context, FILE *out, struct error *error)
{
    const struct packing *packing = context;
    struct archive *archive = archive_write_new();
    if (!archive)
        return FAIL(error, ERROR_UNAVAILABLE, "out of memory for a tar file");
    bool ok = check(archive,
                    archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                        archive_write_set_format_ustar(archive) == ARCHIVE_OK &&
                        archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                        archive_write_open_FILE(archive, out) == ARCHIVE_OK,
                    error);
    LIST_EACH (file, packing->files)
        ok = ok && add_file(archive, text_format("%s/%s", packing->folder_name, path_name(*file)),
                            *file, error);
    ok = ok && check(archive, archive_write_close(archive) == ARCHIVE_OK, error);
    archive_write_free(archive);
    return ok;
}

bool tarball_pack(const char *path, const char *folder_name, const text_list *files,
                  struct error *error)
{
    return file_save(&(struct packing){.folder_name = folder_name, .files = files}, write_all, path,
                     error);
}

static bool seek_member(struct archive *archive, const char *member, struct error *error)
{
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_OK;
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN)
        if (text_equal(archive_entry_pathname(entry), member) &&
            archive_entry_filetype(entry) == AE_IFREG)
            return true;
    return check(archive, status == ARCHIVE_EOF, error) &&
           FAIL(error, ERROR_USAGE, "it has no such file");
}

static bool read_member(struct archive *archive, size_t most_bytes, struct buffer *bytes,
                        struct error *error)
{
    char block[1 << 16];
    la_ssize_t count = 0;
    buffer_add(bytes, "");
    while ((count = archive_read_data(archive, block, sizeof block)) > 0) {
        if (bytes->length + (size_t)count > most_bytes)
            return FAIL(error, ERROR_USAGE, "it is larger than it should be");
        buffer_add_bytes(bytes, block, (size_t)count);
    }
    return check(archive, count == 0, error);
}

bool tarball_read(const char *path, const char *member, size_t most_bytes, struct buffer *bytes,
                  struct error *error)
{
    FILE *file = file_open_to_read(path);
    if (!file)
        return FAIL(error, ERROR_USAGE, "%s", strerror(errno));
    struct archive *archive = archive_read_new();
    bool ok = (archive || FAIL(error, ERROR_UNAVAILABLE, "out of memory for a tar file")) &&
              check(archive,
                    archive_read_support_filter_gzip(archive) == ARCHIVE_OK &&
                        archive_read_support_format_tar(archive) == ARCHIVE_OK &&
                        archive_read_open_FILE(archive, file) == ARCHIVE_OK,
                    error) &&
              seek_member(archive, member, error) && read_member(archive, most_bytes, bytes, error);
    archive_read_free(archive);
    fclose(file);
    if (!ok)
        buffer_free(bytes);
    return ok;
}
