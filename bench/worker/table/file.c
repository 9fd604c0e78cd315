#include "bench/worker/table/file.h"

#include "base/text.h"
#include "bench/worker/table/read.h"
#include "reports/result/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* Bundles hold these keys, so none may be renamed or removed. */
#define OWNER struct table_file
static const struct field flag_fields[] = {
    FIELD_AS("file.target", target, TEXT),
    FIELD_AS("file.ignore", ignore, TEXT),
    FIELD_AS("file.header", header, UNSIGNED),
    FIELD_AS("file.decimal", decimal, UNSIGNED),
};
const struct record table_flags_record = RECORD_OF(flag_fields);
#undef OWNER

bool table_file_read(const struct table_file *file, struct dataset *dataset,
                     struct data_summary *summary, struct error *error)
{
    struct table_options options = {.target = file->target,
                                    .ignore = file->ignore,
                                    .header = file->header,
                                    .decimal = file->decimal,
                                    .objective = file->objective};
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, ERROR_USAGE, "%s: %s", file->path, strerror(errno));
    struct error cause = {0};
    summary->file = text_copy(basename(file->path));
    return table_read(descriptor, &options, dataset, summary, &cause) ||
           FAIL(error, cause.kind, "%s: %s", file->path, cause.message);
}
