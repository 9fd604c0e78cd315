#include "reports/result/finding.h"

#include "base/text.h"

void finding_add(finding_list *findings, struct finding finding, struct error *error)
{
    LIST_EACH (known, findings)
        if (text_equal(known->id, finding.id) && text_equal(known->message, finding.message))
            return;
    struct finding *added = LIST_ADD(findings, error);
    if (!added)
        return;
    *added = finding;
    added->advice = text_or(finding.advice, "");
}

size_t finding_count(const finding_list *findings, enum severity severity)
{
    size_t count = 0;
    LIST_EACH (finding, findings)
        count += finding->severity == severity;
    return count;
}
