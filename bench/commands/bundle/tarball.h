/* A tarball is a gzipped tar file. libarchive reads and writes it. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Packs these files under one folder's name, without their owner. It follows links. */
bool tarball_pack(const char *path, const char *folder_name, const text_list *files,
                  struct error *error);

/* Fills an empty buffer with one regular file of it. It writes nothing to the disk. */
bool tarball_read(const char *path, const char *member, size_t most_bytes, struct buffer *bytes,
                  struct error *error);
