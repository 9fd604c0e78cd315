#include "reports/compare/answer.h"

#include "base/units.h"

const char *comparison_headline(const struct result *summary, enum severity *severity)
{
    size_t faults = finding_count(&summary->findings, SEVERITY_FAULT);
    *severity = summary->unanswered ? SEVERITY_WARNING : SEVERITY_NOTE;
    if (faults == 0)
        return summary->unanswered ? "The question is still open." : "Nothing got worse.";
    *severity = SEVERITY_FAULT;
    return text_format("Something got worse: %s found.", show_plural((double)faults, "fault"));
}

void comparison_grounds(const struct result *summary, text_list *sentences, struct error *error)
{
    text_list_add(sentences, text_format("The threshold is %g%%.", 100 * summary->threshold),
                  error);
}
