#include "bench/protocol/table_options.h"

/* Bundles hold these keys, so none may be renamed or removed. */
const char *const table_format_names[] = {
    "CSV",    "Parquet", "Feather", ".npy",  ".npz", "libsvm", "Arrow stream", "ORC", "JSON",
    "folder", "zip",     "tar",     "bzip2", "xz",   "zstd",   "lz4",          NULL};

#define OWNER struct table_options
static const struct field table_options_fields[] = {
    TEXT_FIELD_AS("file.target", target, TABLE),     TEXT_FIELD_AS("file.ignore", ignore, TABLE),
    FIELD_AS("file.delimiter", delimiter, UNSIGNED), FIELD_AS("file.header", header, UNSIGNED),
    FIELD_AS("file.decimal", decimal, UNSIGNED),
};
const struct record table_options_record = RECORD_OF(table_options_fields);
#undef OWNER

bool table_delimiter_is_valid(unsigned character)
{
    return character == '\t' || (character >= ' ' && character <= '~' && character != '"');
}

bool table_options_are_sound(const struct table_options *options)
{
    return options->header <= HEADER_NO && options->decimal <= DECIMAL_COMMA &&
           (options->delimiter == 0 || table_delimiter_is_valid(options->delimiter));
}
