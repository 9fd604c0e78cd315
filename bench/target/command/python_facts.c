#include "bench/target/command/python_facts.h"

#include "bench/environment/work_environment.h"

#include <stdlib.h>

static const char *const EXECUTABLE = "python.executable";

static void add_missing(const fact_list *from, fact_list *to, struct error *error)
{
    LIST_EACH (fact, from)
        if (!fact_text(to, fact->key))
            fact_add_text(to, fact->key, fact->text, error);
}

void python_facts_add(struct python_facts *known, const char *lines, bool has_calls,
                      const struct environment *environment, struct error *error)
{
    fact_list facts = {0};
    for (const char *rest = lines; !text_is_empty(rest);) {
        const char *line = text_split(&rest, '\n');
        fact_add_text(&facts, setting_name(line), setting_text(line), error);
    }
    const char *executable = fact_text(&facts, EXECUTABLE);
    bool is_active = python_lies_in(executable, environment_get(environment, "VIRTUAL_ENV")) ||
                     python_lies_in(executable, environment_get(environment, "CONDA_PREFIX"));
    int rank = (has_calls ? 2 : 0) + (is_active ? 1 : 0);
    bool is_same = text_equal(executable, fact_text(&known->facts, EXECUTABLE));
    if (executable && (is_same || rank >= known->rank)) {
        if (!is_same)
            known->facts.count = 0;
        add_missing(&facts, &known->facts, error);
        known->rank = MAX_OF(known->rank, rank);
    }
    free(facts.items);
}

void python_facts_give(const struct python_facts *known, fact_list *facts, struct error *error)
{
    add_missing(&known->facts, facts, error);
}
