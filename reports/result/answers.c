/* Keys are a contract, as in schema.c. No text here is for a bundle, unless the user asks. */
#include "reports/result/schema.h"

static const char *const answers_verdict_names[] = {
    "", "not-compared", "recorded", "same", "within-scatter", "different", "expected", NULL};
static const char *const cause_kind_names[] = {"function", "kernel", "package", "setting",
                                               "variable", "input",  NULL};

#define OWNER struct changed_answer
static const struct field changed_answer_fields[] = {
    FIELD(name, TEXT),      FIELD(line, TEXT),       FIELD(summary, TEXT), FIELD(count, NUMBER),
    FIELD(changed, NUMBER), FIELD(new_nans, NUMBER), FIELD(flips, NUMBER),
};
const struct record changed_answer_record = RECORD_OF(changed_answer_fields);
#undef OWNER

#define OWNER struct answers
static const struct field answers_fields[] = {
    ENUM_FIELD(verdict, answers_verdict_names),
    FIELD(values, NUMBER),
    FIELD(summary, TEXT),
    FIELD(parting, TEXT),
    FIELD(not_tested, TEXT),
    NESTED_FIELD(changes, RECORDS, changed_answer_record),
    TEXT_FIELD(recording, LEFT_OUT),
};
const struct record answers_record = RECORD_OF(answers_fields);
#undef OWNER

#define OWNER struct cause
static const struct field cause_fields[] = {
    ENUM_FIELD(kind, cause_kind_names),
    FIELD(name, TEXT),
    FIELD(before, TEXT),
    FIELD(after, TEXT),
    FIELD(line, TEXT),
    FIELD(share, NUMBER),
    FIELD(proven, BOOL),
    FIELD(fix, TEXT),
};
const struct record cause_record = RECORD_OF(cause_fields);
#undef OWNER
