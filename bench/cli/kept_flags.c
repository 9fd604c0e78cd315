#include "bench/cli/kept_flags.h"

#include "base/os/escape.h"
#include "base/os/file.h"
#include "bench/cli/option_table.h"
#include "bench/cli/options.h"
#include "bench/cli/settings_flags.h"
#include "bench/engines/engine.h"

#include <string.h>

static bool holds_for_one_call(const char *name)
{
    static const char *const names[] = {"--store",    "--accept",   "--json",    "-o",
                                        "--all",      "--name",     "--fail-on", "--timeout",
                                        "--duration", "--threshold"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(names[i], name))
            return true;
    return false;
}

static bool takes_value(const char *name)
{
    const struct option_row *row = option_rows();
    while (row->name && !text_equal(row->name, name))
        row++;
    return row->type != OPTION_FLAG;
}

static const char *with_absolute_engines(const char *list)
{
    const char *engines = NULL;
    for (const char *rest = list; rest;) {
        const char *word = text_split(&rest, ',');
        word += strspn(word, " ");
        if (engine_word_is_plugin(word))
            word = path_absolute(word);
        else if (strchr(word, '='))
            word = text_format("%s=%s", setting_name(word), path_absolute(setting_text(word)));
        engines = text_join(engines, ",", word);
    }
    return engines;
}

struct sorted_flags flags_sort(const char *const *arguments, struct error *error)
{
    struct sorted_flags flags = {0};
    while (*arguments) {
        const char *word = *arguments++;
        const char *name = setting_name(word);
        if (takes_value(name)) {
            const char *value = strchr(word, '=') ? setting_text(word) : *arguments++;
            if (text_equal(name, "--data") ||
                (text_equal(name, "--python") && path_has_folder(value)))
                value = path_absolute(value);
            if (text_equal(name, "--call"))
                value =
                    text_format("%s%s", path_absolute(call_file_of(value)), strrchr(value, ':'));
            if (text_equal(name, "--params"))
                value = settings_flag_with_absolute_path(value);
            if (text_equal(name, "--engine"))
                value = with_absolute_engines(value);
            word = text_format("%s=%s", name, value);
        }
        text_list_add(holds_for_one_call(name) ? &flags.this_call : &flags.kept, word, error);
    }
    return flags;
}

bool flag_is_replaced(const text_list *flags, const char *const *flag)
{
    const char *subject = option_subject(setting_name(*flag), setting_text(*flag));
    for (flag++; subject && flag < flags->items + flags->count; flag++)
        if (text_equal(option_subject(setting_name(*flag), setting_text(*flag)), subject))
            return true;
    return false;
}

static bool has_all(const text_list *list, const text_list *wanted)
{
    LIST_EACH (flag, wanted) {
        bool found = false;
        LIST_EACH (other, list)
            found |= text_equal(*flag, *other);
        if (!found)
            return false;
    }
    return true;
}

bool flags_are_same(const text_list *a, const text_list *b)
{
    return has_all(a, b) && has_all(b, a);
}

const char *flags_show(const text_list *flags)
{
    struct buffer line = {0};
    LIST_EACH (flag, flags) {
        buffer_join(&line, " ", setting_name(*flag));
        if (strchr(*flag, '='))
            buffer_join(&line, " ", text_for_shell(setting_text(*flag)));
    }
    return text_or(buffer_finish(&line), "no flags");
}
