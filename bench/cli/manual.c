#include "bench/cli/manual.h"

#include "base/text.h"
#include "bench/cli/option_table.h"

#include <string.h>

#define EXIT_CODES "0 no fault, 1 a fault, 2 bad usage or input, 3 could not be answered"

#define EACH_COMMAND(each)                                                                         \
    for (const struct command *(each) = commands; (each) < commands + count; (each)++)
#define EACH_OPTION(row) for (const struct option_row *(row) = option_rows(); (row)->name; (row)++)

static const char *usage_of(const struct command *command)
{
    return text_format("treeprobe %s [OPTIONS]%s%s", command->name, command->operands ? " " : "",
                       text_or(command->operands, ""));
}

void manual_write_help(const struct command *commands, size_t count, FILE *out)
{
    fputs("Usage: treeprobe COMMAND [OPTIONS]\n\n", out);
    EACH_COMMAND (each)
        fprintf(out, "  %-8s %s\n", each->name, each->summary);
    fputs("\n`treeprobe COMMAND --help` lists a command's options, and `treeprobe --version` gives "
          "the version.\nExit codes: " EXIT_CODES ".\n",
          out);
}

void manual_write_command_help(const struct command *command, FILE *out)
{
    fprintf(out, "Usage: %s\n\n%s\n\n", usage_of(command), command->summary);
    EACH_OPTION (row)
        if (row->commands & command->bit)
            fprintf(out, "  %-39s %s\n",
                    text_format("%s %s", row->name, text_or(row->value_name, "")), row->help);
}

/* In roff, a plain hyphen may become a dash, and a leading quote is a request. */
static void write_roff(FILE *out, const char *before, const char *text)
{
    fprintf(out, "%s\\&", before);
    for (; *text; text++)
        fprintf(out, *text == '-' ? "\\%c" : "%c", *text);
    fputc('\n', out);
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
    }
    fputs(".SH OPTIONS\nLists have commas, and counts may end in k or M.\n", out);
    EACH_OPTION (row) {
        const char *takers = NULL;
        EACH_COMMAND (each)
            if (row->commands & each->bit)
                takers = text_join(takers, ", ", each->name);
        write_roff(out, ".TP\n.B ", text_format("%s %s", row->name, text_or(row->value_name, "")));
        write_roff(out, "", text_format("%s. For: %s.", row->help, takers));
    }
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
            if (row->commands & each->bit)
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
