#include "reports/render/terminal.h"

#include "base/os/escape.h"
#include "base/os/self.h"
#include "base/text.h"
#include "reports/render/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 2, GAP = 2 };

#define BOLD "1"

static const char *const severity_colours[] = {"1;32", "1;33", "1;31"};

static const char *styled(FILE *out, const char *style, const char *text)
{
    bool colour = stream_is_terminal(out) && text_is_empty(getenv("NO_COLOR"));
    return colour ? text_format("\033[%sm%s\033[0m", style, text) : text;
}

static int width_of(const char *text, size_t length)
{
    int characters = 0;
    for (size_t i = 0; i < length; i++)
        characters += (text[i] & 0xC0) != 0x80;
    return characters;
}

/* Writes words from column `at` on, and starts further lines at `margin`. */
static void write_wrapped(FILE *out, const char *text, int at, int margin)
{
    for (bool first = true; *(text += strspn(text, " ")); first = false) {
        size_t length = strcspn(text, " ");
        if (!first && at + 1 + width_of(text, length) > LINE_WIDTH)
            at = fprintf(out, "\n%*s", margin, "") - 1;
        else if (!first)
            at += fprintf(out, " ");
        fwrite(text, 1, length, out);
        at += width_of(text, length);
        text += length;
    }
    fputc('\n', out);
}

static void write_row(FILE *out, const struct sheet *sheet, const struct sheet_row *row,
                      const int *widths)
{
    size_t columns = strlen(sheet->alignment);
    int at = fprintf(out, "%*s", INDENT, "");
    for (size_t i = 0; i < columns; i++) {
        const char *cell = row->cells[i];
        int padding = widths[i] - width_of(cell, strlen(cell));
        if (sheet->alignment[i] == 'r') {
            fprintf(out, "%*s%s", padding, "", cell);
        } else if (i + 1 == columns) {
            /* After wide columns there is no room to wrap in, so the words go on underneath. */
            write_wrapped(out, cell, at, at < LINE_WIDTH / 2 ? at : 3 * INDENT);
            return;
        } else {
            fprintf(out, "%s%*s", cell, padding, "");
        }
        at += widths[i] + fprintf(out, "%*s", i + 1 < columns ? GAP : 0, "");
    }
    fputc('\n', out);
}

static void write_sheet(FILE *out, const struct sheet *sheet)
{
    int widths[SHEET_MAX_COLUMNS] = {0};
    LIST_EACH (row, &sheet->rows)
        for (size_t i = 0; i < SHEET_MAX_COLUMNS; i++)
            widths[i] = MAX_OF(widths[i], width_of(row->cells[i], strlen(row->cells[i])));
    fprintf(out, "%s\n", styled(out, BOLD, sheet->title));
    if (sheet->note)
        write_wrapped(out, sheet->note, fprintf(out, "%*s", INDENT, ""), INDENT);
    LIST_EACH (row, &sheet->rows)
        write_row(out, sheet, row, widths);
    fputc('\n', out);
}

static void write_explanations(FILE *out, const struct result *result)
{
    if (result->explanations.count == 0)
        return;
    fprintf(out, "%s\n", styled(out, BOLD, "What the numbers mean"));
    LIST_EACH (explanation, &result->explanations)
        write_wrapped(out, text_clean(explanation->text, false), fprintf(out, "  - "), 2 * INDENT);
    fputc('\n', out);
}

/* The gravest come last, where the eye rests. */
static void write_findings(FILE *out, const struct result *result)
{
    for (enum severity severity = SEVERITY_NOTE; severity <= SEVERITY_FAULT; severity++)
        LIST_EACH (finding, &result->findings) {
            if (finding->severity != severity)
                continue;
            const char *label = text_format("%s [%s]", severity_names[severity],
                                            text_clean(finding_name(finding), false));
            fprintf(
                out, "%s ",
                styled(out, severity == SEVERITY_NOTE ? BOLD : severity_colours[severity], label));
            write_wrapped(out, text_clean(finding->message, false), (int)strlen(label) + 1, INDENT);
            if (!text_is_empty(finding->advice))
                fprintf(out, "  -> %s\n",
                        text_clean(finding->advice, false)); /* whole, to be pasted */
        }
    enum severity severity = SEVERITY_NOTE;
    const char *headline = result_headline(result, &severity);
    fprintf(out, "%s%s\n", result->findings.count ? "\n" : "",
            styled(out, severity_colours[severity], headline));
}

bool terminal_write(const struct result *result, enum machine_detail detail, FILE *out,
                    struct error *error)
{
    sheet_list sheets = {0};
    if (detail == MACHINE_OVERVIEW)
        sheets_for_overview(result, &sheets, error);
    else
        sheets_for_machine(result, &sheets, error);
    sheets_for_measurements(result, &sheets, error);
    LIST_EACH (sheet, &sheets)
        if (!sheet->is_detail || detail == MACHINE_ALL_FACTS)
            write_sheet(out, sheet);
    sheets_free(&sheets);
    write_explanations(out, result);
    write_findings(out, result);
    return error->kind == ERROR_NONE;
}
