#pragma once

#include "base/list.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_FAULT };

/* The ids are a contract, and docs/findings.md describes each. */
struct finding {
    const char *id;
    enum severity severity;
    const char *message;
    const char *advice;
};

typedef LIST(struct finding) finding_list;

/* Adds it unless the same is there already. Only sets the error on failure. */
void finding_add(finding_list *findings, struct finding finding, struct error *error);
size_t finding_count(const finding_list *findings, enum severity severity);
