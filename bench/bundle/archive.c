#include "bench/bundle/archive.h"

#include "base/os/command.h"
#include "base/text.h"
#include "bench/run/scratch.h"

#include <errno.h>
#include <glob.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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
    return mkdir(folder, 0755) == 0 || file_cannot_write(folder, error) ? folder : NULL;
}

FILE *archive_open_file(const char *folder, const char *name, struct error *error)
{
    const char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "we");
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

static void list_files(const char *folder, struct manifest *manifest, struct error *error)
{
    glob_t paths = {0};
    glob(text_format("%s/*", folder), 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char hash[SHA256_DIGEST_STRING_LENGTH];
        struct stat status = {0};
        stat(paths.gl_pathv[i], &status);
        if (status.st_size > (off_t)MAX_MEMBER_MIB << 20)
            error_set(error, ERROR_USAGE,
                      "a file of a bundle may have at most %d MiB, and %s has more", MAX_MEMBER_MIB,
                      basename(paths.gl_pathv[i]));
        struct bundled_file *file = LIST_ADD(&manifest->files, error);
        if (file)
            *file = (struct bundled_file){text_copy(basename(paths.gl_pathv[i])),
                                          text_copy(SHA256File(paths.gl_pathv[i], hash)),
                                          (size_t)status.st_size};
    }
    globfree(&paths);
}

struct bytes {
    char *start;
    size_t size;
};

static bool write_bytes(const void *context, FILE *out, struct error *error)
{
    const struct bytes *bytes = context;
    (void)error;
    fwrite(bytes->start, 1, bytes->size, out);
    return true;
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
    /* The owner's name is not the vendor's business. */
    const char *const command[] = {
        "tar",         "--create",        "--gzip",      "--file=-",    "--owner=0",
        "--group=0",   "--numeric-owner", "--mode=a+rX", "--sort=name", "--dereference",
        "--directory", scratch,           FOLDER,        NULL};
    struct bytes packed = {0};
    if (archive_close_file(file, error) && error->kind == ERROR_NONE) {
        struct buffer output = {0};
        command_output(
            &(struct command_call){.arguments = command, .environment = own_environment()}, &output,
            error);
        packed = (struct bytes){.start = output.bytes, .size = output.length};
    }
    bool ok = packed.start && file_save(&packed, write_bytes, path, error);
    free(packed.start);
    return ok;
}

/* The limit on a file's size stops tar if the member is larger than it should be. */
static struct bytes extract(const char *path, const char *name, size_t most_bytes,
                            struct error *error)
{
    const char *const command[] = {"tar",
                                   "--extract",
                                   "--gzip",
                                   "--to-stdout",
                                   "--force-local",
                                   "--no-wildcards",
                                   "--no-recursion",
                                   text_format("--file=%s", path),
                                   text_format(FOLDER "/%s", name),
                                   NULL};
    struct buffer output = {0};
    struct error cause = {0};
    command_output(&(struct command_call){.arguments = command,
                                          .environment = own_environment(),
                                          .max_output_bytes = most_bytes + 4096},
                   &output, &cause);
    struct bytes bytes = {.start = output.bytes, .size = output.length};
    if (!bytes.start)
        error_set(error, cause.kind == ERROR_FAILED ? ERROR_USAGE : cause.kind,
                  "%s is not a whole bundle: cannot read %s in it (%.*s)", path, name,
                  (int)strcspn(cause.message + 1, "\n") + 1, cause.message);
    return bytes;
}

static struct bytes extract_checked(const char *path, const struct bundled_file *file,
                                    struct error *error)
{
    char hash[SHA256_DIGEST_STRING_LENGTH];
    struct bytes bytes = extract(path, text_or(file->path, "?"), file->bytes, error);
    if (bytes.start &&
        !text_equal(SHA256Data((const void *)bytes.start, bytes.size, hash), file->sha256))
        error_set(error, ERROR_USAGE, "%s is damaged: %s does not match its checksum", path,
                  text_or(file->path, "?"));
    return bytes;
}

static bool decode(const char *path, struct bytes text, struct manifest *manifest,
                   struct error *error)
{
    struct error cause = {0};
    json_t *json = json_loadb(text.start, text.size, 0, NULL);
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
                    access(path, R_OK) ? strerror(errno) : "it is not a regular file");
    struct bytes text = extract(path, MANIFEST, (size_t)MAX_MANIFEST_MIB << 20, error);
    bool ok = text.start && decode(path, text, manifest, error);
    free(text.start);
    for (size_t i = 0; ok && i < manifest->files.count && error->kind == ERROR_NONE; i++)
        free(extract_checked(path, &manifest->files.items[i], error).start);
    return error->kind == ERROR_NONE;
}

const char *archive_member(const char *path, const struct manifest *manifest, const char *name,
                           struct error *error)
{
    LIST_EACH (file, &manifest->files)
        if (text_equal(file->path, name)) {
            struct bytes bytes = extract_checked(path, file, error);
            const char *copy = error->kind == ERROR_NONE
                                   ? scratch_memory_file(name, bytes.start, bytes.size, error)
                                   : NULL;
            free(bytes.start);
            return copy;
        }
    return NULL;
}
