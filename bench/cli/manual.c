#include "bench/cli/manual.h"

#include "base/text.h"
#include "bench/cli/option_help.h"
#include "reports/render/wrap.h"

#include <string.h>

#define EXIT_CODES "0 no fault, 1 a fault, 2 bad usage or input, 3 no answer"

enum { SUMMARY_COLUMN = 10, HELP_COLUMN = 24 };

#define EACH_COMMAND(each)                                                                         \
    for (const struct command *(each) = commands; (each) < commands + count; (each)++)
#define EACH_OPTION(row) for (const struct option_row *(row) = option_rows(); (row)->name; (row)++)

static const char *usage_of(const struct command *command)
{
    return text_format("treeprobe %s [OPTIONS]%s%s", command->name, command->operands ? " " : "",
                       text_or(command->operands, ""));
}

static const char *usage_of_option(const struct option_row *row)
{
    return row->value_name ? text_format("%s %s", row->name, row->value_name) : row->name;
}

static const char *command_line_of(const struct command *command, const struct example *example)
{
    return text_format("treeprobe %s%s%s", command->name, *example->arguments ? " " : "",
                       example->arguments);
}

/* A term that reaches the column of the words has a line of its own. */
static void write_entry(FILE *out, const char *term, size_t column, const char *words)
{
    const char *prefix = text_format("  %s ", term);
    if (wrap_columns(prefix) > column) {
        fprintf(out, "  %s\n", term);
        prefix = "";
    }
    wrap_write(out, words, (struct wrap){.prefix = wrap_pad(prefix, column), .indent = column});
}

void manual_write_help(const struct command *commands, size_t count, FILE *out)
{
    fputs("Usage: treeprobe COMMAND [OPTIONS]\n\n", out);
    EACH_COMMAND (each)
        write_entry(out, each->name, SUMMARY_COLUMN, each->summary);
    fputs("\nStart with `treeprobe run --quick`.\n"
          "`treeprobe COMMAND --help` gives a command's options and examples.\n"
          "`treeprobe --version` gives the version.\n",
          out);
    wrap_write(out, "Exit codes: " EXIT_CODES ".", (struct wrap){.indent = 2});
}

void manual_write_command_help(const struct command *command, FILE *out)
{
    fprintf(out, "Usage: %s\n\n", usage_of(command));
    wrap_write(out, command->summary, (struct wrap){0});
    fputs("\nOptions, with their defaults in brackets:\n", out);
    EACH_OPTION (row) {
        const char *help = option_help(row, command->bit);
        if (help)
            write_entry(out, usage_of_option(row), HELP_COLUMN, help);
    }
    fputs("\nExamples:\n", out);
    for (size_t i = 0; i < COUNT_OF(command->examples); i++)
        fprintf(out, "  # %s\n  %s\n", command->examples[i].purpose,
                command_line_of(command, &command->examples[i]));
}

/* In roff, a plain hyphen may become a dash, and a leading quote is a request. */
static void write_roff(FILE *out, const char *before, const char *text)
{
    fprintf(out, "%s\\&", before);
    for (; *text; text++)
        fprintf(out, *text == '-' ? "\\%c" : "%c", *text);
    fputc('\n', out);
}

/* Commands for which the option has the same words share a line. */
static void write_roff_option(const struct command *commands, size_t count,
                              const struct option_row *row, FILE *out)
{
    write_roff(out, ".TP\n.B ", usage_of_option(row));
    unsigned described = 0;
    EACH_COMMAND (first) {
        const char *help = option_help(row, first->bit);
        if (!help || (described & first->bit))
            continue;
        const char *before = described ? ".br\n" : "";
        const char *takers = NULL;
        EACH_COMMAND (each)
            if (text_equal(option_help(row, each->bit), help)) {
                takers = text_join(takers, ", ", each->name);
                described |= each->bit;
            }
        write_roff(out, before, text_format("For %s: %s.", takers, help));
    }
}

void manual_write_page(const struct command *commands, size_t count, FILE *out)
{
    fputs(".TH TREEPROBE 1 \"\" \"treeprobe " TREEPROBE_VERSION "\"\n.SH NAME\n"
          "treeprobe \\- benchmarks and diagnostics for boosted-tree training\n.SH SYNOPSIS\n.B "
          "treeprobe\nCOMMAND [OPTIONS]\n"
          ".SH DESCRIPTION\ntreeprobe says whether this machine trains boosted trees correctly, "
          "how fast, and without leaking;\n"
          "what changed since an update; and gives a vendor the proof.\n.SH COMMANDS\n",
          out);
    EACH_COMMAND (each) {
        write_roff(out, ".TP\n.B ", usage_of(each));
        write_roff(out, "", each->summary);
        for (size_t i = 0; i < COUNT_OF(each->examples); i++) {
            write_roff(out, ".br\n", text_format("%s:", each->examples[i].purpose));
            write_roff(out, ".B ", command_line_of(each, &each->examples[i]));
        }
    }
    fputs(".SH OPTIONS\nLists have commas, and counts may end in k or M.\n", out);
    EACH_OPTION (row)
        write_roff_option(commands, count, row, out);
    fputs(".SH EXIT STATUS\n" EXIT_CODES
          ".\n.SH SEE ALSO\nThe whole manual is in share/doc/treeprobe, under the prefix that this "
          "page is in.\n",
          out);
}

/* An option with no known values falls back on file names. */
void manual_write_completion(const struct command *commands, size_t count, FILE *out)
{
    fputs("_treeprobe() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n    if ((COMP_CWORD == "
          "1)); then\n        words='--help --version",
          out);
    EACH_COMMAND (each)
        fprintf(out, " %s", each->name);
    fputs("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in\n", out);
    EACH_COMMAND (each) {
        fprintf(out, "        %s) words='--help", each->name);
        EACH_OPTION (row)
            if (option_help(row, each->bit))
                fprintf(out, " %s", row->name);
        fputs("' ;;\n", out);
    }
    fputs("        esac\n    else\n        case ${COMP_WORDS[COMP_CWORD - 1]} in\n", out);
    EACH_OPTION (row)
        if (row->type == OPTION_CHOICE || text_has(row->value_name, "|"))
            fprintf(out, "        %s) words='%.*s' ;;\n", row->name,
                    (int)strcspn(row->value_name, ","), row->value_name);
    fputs("        esac\n    fi\n    COMPREPLY=($(compgen -W \"${words//|/ }\" -- "
          "\"$word\"))\n}\ncomplete -o default -F _treeprobe treeprobe\n",
          out);
}
