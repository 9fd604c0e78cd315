#include "reports/result/fact.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

static void add(fact_list *facts, struct fact fact, struct error *error)
{
    struct fact *added = LIST_ADD(facts, error);
    if (added)
        *added = (struct fact){.key = intern(fact.key),
                               .number = fact.number,
                               .unit = intern(fact.unit),
                               .text = intern(fact.text),
                               .unknown = intern(fact.unknown)};
}

void fact_add_number(fact_list *facts, const char *key, double number, const char *unit,
                     struct error *error)
{
    add(facts, (struct fact){.key = key, .number = number, .unit = unit}, error);
}

void fact_add_text(fact_list *facts, const char *key, const char *text, struct error *error)
{
    add(facts, (struct fact){.key = key, .number = NAN, .text = text}, error);
}

void fact_add_unknown(fact_list *facts, const char *key, const char *reason, struct error *error)
{
    add(facts, (struct fact){.key = key, .number = NAN, .unknown = reason}, error);
}

static struct fact find(const fact_list *facts, const char *key)
{
    LIST_EACH (fact, facts)
        if (text_equal(fact->key, key))
            return *fact;
    return (struct fact){.number = NAN};
}

double fact_number(const fact_list *facts, const char *key)
{
    return find(facts, key).number;
}

const char *fact_text(const fact_list *facts, const char *key)
{
    return find(facts, key).text;
}

bool fact_is_yes(const fact_list *facts, const char *key)
{
    return text_equal(fact_text(facts, key), "yes");
}

const char *fact_show(const struct fact *fact)
{
    if (fact->unknown)
        return text_format("unknown (%s)", fact->unknown);
    return fact->text ? fact->text : show_quantity(fact->number, fact->unit);
}
