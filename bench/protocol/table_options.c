#include "bench/protocol/table_options.h"

/* Bundles hold these keys, so none may be renamed or removed. */
#define OWNER struct table_options
static const struct field table_options_fields[] = {
    FIELD_AS("file.target", target, TEXT),           FIELD_AS("file.ignore", ignore, TEXT),
    FIELD_AS("file.delimiter", delimiter, UNSIGNED), FIELD_AS("file.header", header, UNSIGNED),
    FIELD_AS("file.decimal", decimal, UNSIGNED),
};
const struct record table_options_record = RECORD_OF(table_options_fields);
#undef OWNER
