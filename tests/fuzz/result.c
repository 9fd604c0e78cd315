/* Whatever opens is also compared, surveyed, and written in every format that needs no gnuplot. */
#include "base/text.h"
#include "reports/compare/compare.h"
#include "reports/compare/result_set.h"
#include "reports/render/formats.h"
#include "reports/render/plot.h"
#include "reports/render/terminal.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void write_all(const struct result *result, struct error *error)
{
    static const char *const names[] = {"text", "md", "csv", "junit", "gbench"};
    FILE *out = fopen("/dev/null", "we");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        format_named(names[i])->write(result, out, error);
    terminal_write(result, true, out, error);
    fclose(out);
    plot_list plots = {0};
    plots_for_result(result, &plots, error);
    plots_free(&plots);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int file = memfd_create("result", 0);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    const char *path = text_format("/proc/self/fd/%d", file);
    struct error error = {0};
    struct result result;
    if (result_load(&result, path, &error))
        write_all(&result, &error);
    result_free(&result);
    bool compares = size % 2;
    if (error.kind == ERROR_NONE &&
        result_load_inputs(&result, (const char *[]){path, path, path, path}, compares ? 2 : 4,
                           &error)) {
        result.threshold = compares ? DEFAULT_THRESHOLD : result.threshold;
        (compares ? compare_inputs : result_set_conclude)(&result, &error);
        write_all(&result, &error);
    }
    result_free(&result);
    close(file);
    return 0;
}
