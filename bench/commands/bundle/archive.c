#include "bench/commands/bundle/archive.h"

#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/text.h"
#include "bench/commands/bundle/tarball.h"

#include <errno.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "treeprobe-bundle"
#define MANIFEST "manifest.json"

enum { MAX_FILES = 64, MAX_MEMBER_MIB = 1024, MAX_MANIFEST_MIB = 1 };

#define OWNER struct bundled_file
static const struct field file_fields[] = {FIELD(path, TEXT), FIELD(bytes, SIZE),
                                           FIELD(sha256, TEXT)};
static const struct record file_record = RECORD_OF(file_fields);
#undef OWNER

#define OWNER struct manifest
static const struct field manifest_fields[] = {FIELD(schema, UNSIGNED), FIELD(version, TEXT),
                                               NESTED_FIELD(fault, RECORD, fault_record),
                                               NESTED_FIELD(files, RECORDS, file_record)};
const struct record manifest_record = RECORD_OF(manifest_fields);
#undef OWNER

const char *archive_begin(const char *scratch, struct error *error)
{
    const char *folder = text_format("%s/" FOLDER, scratch);
    return folder_make(folder, error) ? folder : NULL;
}

FILE *archive_open_file(const char *folder, const char *name, struct error *error)
{
    const char *path = text_format("%s/%s", folder, name);
    FILE *file = file_open_to_write(path);
    if (!file)
        file_cannot_write(path, error);
    return file;
}

bool archive_close_file(FILE *file, struct error *error)
{
    bool was_written = file && !ferror(file);
    return file &&
           ((fclose(file) == 0 && was_written) || file_cannot_write("a file of the bundle", error));
}

static const char *checksum_of(struct buffer bytes)
{
    char hash[SHA256_DIGEST_STRING_LENGTH];
    return text_copy(SHA256Data((const void *)bytes.bytes, bytes.length, hash));
}

static void list_files(const char *folder, struct manifest *manifest, struct error *error)
{
    text_list paths = {0};
    folder_list(folder, "*", &paths, error);
    LIST_EACH (path, &paths) {
        struct buffer bytes = {0};
        if (file_info(*path).bytes > (size_t)MAX_MEMBER_MIB << 20)
            error_set(error, ERROR_USAGE,
                      "a file of a bundle may have at most %d MiB, and %s has more", MAX_MEMBER_MIB,
                      path_name(*path));
        else
            file_contents(*path, &bytes, error);
        struct bundled_file *file = LIST_ADD(&manifest->files, error);
        if (file)
            *file = (struct bundled_file){
                .path = path_name(*path), .sha256 = checksum_of(bytes), .bytes = bytes.length};
        buffer_free(&bytes);
    }
    free(paths.items);
}

static bool write_bytes(const void *context, FILE *out, struct error *error)
{
    const struct buffer *packed = context;
    (void)error;
    if (packed->bytes)
        fwrite(packed->bytes, 1, packed->length, out);
    return true;
}

bool archive_unpack_member(const char *member, const char *path, struct error *error)
{
    struct buffer bytes = {0};
    bool ok = file_contents(member, &bytes, error) && file_save(&bytes, write_bytes, path, error);
    buffer_free(&bytes);
    return ok;
}

bool archive_pack(const char *scratch, struct manifest *manifest, const char *path,
                  struct error *error)
{
    const char *folder = text_format("%s/" FOLDER, scratch);
    list_files(folder, manifest, error);
    json_t *json = record_to_json(&manifest_record, manifest);
    FILE *file = json ? archive_open_file(folder, MANIFEST, error) : NULL;
    if (file)
        json_dumpf(json, file, JSON_INDENT(1));
    json_decref(json);
    text_list paths = {0};
    if (archive_close_file(file, error))
        folder_list(folder, "*", &paths, error);
    bool ok = error->kind == ERROR_NONE && tarball_pack(path, FOLDER, &paths, error);
    free(paths.items);
    return ok;
}

static struct buffer extract(const char *path, const char *name, size_t most_bytes,
                             struct error *error)
{
    struct buffer bytes = {0};
    struct error cause = {0};
    if (!tarball_read(path, text_format(FOLDER "/%s", name), most_bytes, &bytes, &cause))
        error_set(error, cause.kind, "%s is not a whole bundle: cannot read %s in it (%s)", path,
                  name, cause.message);
    return bytes;
}

/* One that has grown a little is read, so that the message can name its checksum. */
static struct buffer extract_checked(const char *path, const struct bundled_file *file,
                                     struct error *error)
{
    struct buffer bytes = extract(path, text_or(file->path, "?"), file->bytes + 4096, error);
    if (bytes.bytes && !text_equal(checksum_of(bytes), file->sha256))
        error_set(error, ERROR_USAGE, "%s is damaged: %s does not match its checksum", path,
                  text_or(file->path, "?"));
    return bytes;
}

static bool decode(const char *path, struct buffer text, struct manifest *manifest,
                   struct error *error)
{
    struct error cause = {0};
    json_t *json = json_loadb(text.bytes, text.length, 0, NULL);
    json_int_t schema = json_integer_value(json_object_get(json, "schema"));
    bool ok = (schema <= BUNDLE_SCHEMA ||
               FAIL(&cause, ERROR_USAGE,
                    "it has schema %lld, and this treeprobe reads up to %d: update it", schema,
                    BUNDLE_SCHEMA)) &&
              (schema >= 1 || FAIL(&cause, ERROR_USAGE, "its manifest is not one")) &&
              record_from_json(&manifest_record, json, manifest, &cause) &&
              fault_is_sound(&manifest->fault, &cause);
    json_decref(json);
    bool fits = manifest->files.count <= MAX_FILES;
    LIST_EACH (file, &manifest->files)
        fits &= file->bytes <= (size_t)MAX_MEMBER_MIB << 20;
    ok = ok && (fits || FAIL(&cause, ERROR_USAGE, "a bundle has at most %d files of %d MiB",
                             MAX_FILES, MAX_MEMBER_MIB));
    return ok || FAIL(error, cause.kind, "%s: %s", path, cause.message);
}

bool archive_read_manifest(const char *path, struct manifest *manifest, struct error *error)
{
    record_init(&manifest_record, manifest);
    if (!file_is_regular(path))
        return FAIL(error, ERROR_USAGE, "cannot read %s: %s", path,
                    file_is_readable(path) ? "it is not a regular file" : strerror(errno));
    struct buffer text = extract(path, MANIFEST, (size_t)MAX_MANIFEST_MIB << 20, error);
    bool ok = text.bytes && decode(path, text, manifest, error);
    free(text.bytes);
    for (size_t i = 0; ok && i < manifest->files.count && error->kind == ERROR_NONE; i++)
        free(extract_checked(path, &manifest->files.items[i], error).bytes);
    return error->kind == ERROR_NONE;
}

const char *archive_member(const char *path, const struct manifest *manifest, const char *name,
                           struct error *error)
{
    LIST_EACH (file, &manifest->files)
        if (text_equal(file->path, name)) {
            struct buffer bytes = extract_checked(path, file, error);
            int copy = NO_DESCRIPTOR;
            if (error->kind == ERROR_NONE)
                copy = descriptor_open_memory(name, bytes.bytes, bytes.length, error);
            buffer_free(&bytes);
            return copy == NO_DESCRIPTOR ? NULL : descriptor_path(copy);
        }
    return NULL;
}
