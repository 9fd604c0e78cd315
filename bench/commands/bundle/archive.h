/* An archive is a bundle on disk: a gzipped tar file of one folder, with a manifest. */
#pragma once

#include "bench/search/fault.h"

#include <stdio.h>

enum { BUNDLE_SCHEMA = 1 };

#define BUNDLED_TABLE "table.csv"

struct bundled_file {
    const char *path, *sha256;
    size_t bytes;
};

struct manifest {
    unsigned schema;
    const char *version;
    struct fault fault;
    LIST(struct bundled_file) files;
};

extern const struct record manifest_record;

/* Makes the bundle's folder inside a scratch folder, and gives its path. */
const char *archive_begin(const char *scratch, struct error *error);

/* For a file of the bundle. `archive_close_file` takes the NULL of a failure. */
FILE *archive_open_file(const char *folder, const char *name, struct error *error);
bool archive_close_file(FILE *file, struct error *error);

/* Lists the folder's files in the manifest, adds that, and packs it all. */
bool archive_pack(const char *scratch, struct manifest *manifest, const char *path,
                  struct error *error);

/* Reads the manifest and checks each file against it. Members are only ever read into memory, so no
 * name or link in the archive can reach the disk. The manifest needs `record_free` in any case. */
bool archive_read_manifest(const char *path, struct manifest *manifest, struct error *error);

/* The path of a copy in memory, which lasts as long as this process. NULL, with no error, if the
 * manifest does not list it. */
const char *archive_member(const char *path, const struct manifest *manifest, const char *name,
                           struct error *error);

/* Saves what `archive_member` gave under a path of the caller's choice. */
bool archive_unpack_member(const char *member, const char *path, struct error *error);
