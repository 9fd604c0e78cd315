#include "bench/cli/option_help.h"

#include "base/text.h"

/* A row without words hides an option that is accepted only so that scripts keep working. */
static const struct {
    const char *name;
    unsigned commands;
    const char *help;
} exceptions[] = {
    {.name = "--quick", .commands = FOR_PROBE | FOR_WATCH},
    {.name = "--quick", .commands = FOR_VERIFY, .help = "make the checks and peaks shorter"},
    {.name = "--quick", .commands = FOR_LEAK, .help = "run fewer cycles, and only the main loop"},
    {.name = "--quick", .commands = FOR_BENCH | FOR_AB, .help = "time smaller cases"},
    {.name = "-o",
     .commands = FOR_RUN,
     .help = "save the result and its page; x.md or x.xml gives that report too (a dated name)"},
    {.name = "-o",
     .commands = FOR_WATCH | FOR_AB,
     .help = "save the result and its page; x.md or x.xml gives that report too"},
    {.name = "-o", .commands = FOR_REPORT, .help = "write the report there (standard output)"},
    {.name = "-o",
     .commands = FOR_COMPARE,
     .help = "also write the comparison there, in the format that its ending names"},
    {.name = "-o",
     .commands = FOR_BUNDLE,
     .help = "write the bundle there, such as fault.tar.gz; required"},
    {.name = "--format",
     .commands = FOR_COMPARE,
     .help = "the output's format (by the ending of -o, or else text)"},
    {.name = "--all",
     .commands = FOR_PROBE,
     .help = "print every fact of the host, the platforms and the devices"},
    {.name = "--all", .commands = FOR_VERIFY, .help = "print every check and peak"},
    {.name = "--all",
     .commands = FOR_REPORT,
     .help = "with --format text, print every table, explanation and finding"},
    {.name = "--all",
     .commands = FOR_CHECK | FOR_COMPARE | FOR_AB,
     .help = "print every case, finding and change"},
    {.name = "--duration",
     .commands = FOR_VERIFY,
     .help = "in place of the checks, train on all devices at once for so long, such as 5m or 8h, "
             "check every model, and save a result and a report"},
    {.name = "--duration",
     .commands = FOR_CHECK,
     .help = "the most time to spend measuring doubtful cases again, such as 90 or 5m (60 s; 30 s "
             "with --quick, or 8 s for a quick baseline)"},
    {.name = "--duration",
     .commands = FOR_AB,
     .help = "the most time for a verdict, such as 90 or 5m (50 s; up to 10m for a long command)"},
    {.name = "--duration",
     .commands = FOR_BUNDLE,
     .help = "the most time to spend shrinking the case, such as 90 or 5m; the other steps then "
             "get 20 s more (120 s)"},
    {.name = "--call",
     .commands = FOR_BUNDLE | FOR_REPLAY,
     .help = "the Python function that had the fault, to run it again"},
    {.name = "--repeats", .commands = FOR_WATCH, .help = "how many times to run the command (1)"},
    {.name = "--repeats",
     .commands = FOR_AB,
     .help = "the fewest pairs of processes for each case (1)"},
    {.name = "--timeout",
     .commands = FOR_PROBE | FOR_WATCH,
     .help = "how long a driver may take to list its devices (120)"},
    {.name = "--device",
     .commands = FOR_BUNDLE | FOR_REPLAY,
     .help = "run the fault on this device, in place of the one that it was found on"},
    {.name = "--engine",
     .commands = FOR_BUNDLE | FOR_REPLAY,
     .help = "the library to run the fault with, as NAME=PATH or a plug-in's path"},
    {.name = "--data",
     .commands = FOR_BUNDLE | FOR_REPLAY,
     .help = "the table that the fault was found on"},
};

const char *option_help(const struct option_row *row, unsigned command_bit)
{
    if (!(row->commands & command_bit))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(exceptions); i++)
        if ((exceptions[i].commands & command_bit) && text_equal(exceptions[i].name, row->name))
            return exceptions[i].help;
    return row->help;
}

/* A long list of values would push the words off their line, so the words name the values. */
const char *option_usage(const struct option_row *row)
{
    if (!row->value_name)
        return row->name;
    bool is_list = text_ends_with(row->value_name, ",...") && text_has(row->value_name, "|");
    return text_format("%s %s", row->name, is_list ? "LIST" : row->value_name);
}

/* The commands for which the option has these very words. */
static unsigned commands_with_words(const struct option_row *row, const char *help)
{
    unsigned commands = 0;
    EACH_COMMAND (each)
        if (text_equal(option_help(row, each->bit), help))
            commands |= each->bit;
    return commands;
}

struct option_meaning option_next_meaning(const struct option_row *row, unsigned *described)
{
    EACH_COMMAND (each) {
        const char *help = option_help(row, each->bit);
        if (!help || (*described & each->bit))
            continue;
        unsigned commands = commands_with_words(row, help);
        *described |= commands;
        return (struct option_meaning){.help = help, .commands = commands};
    }
    return (struct option_meaning){0};
}
