/* What an answer says of the values that the user's own work gave. */
#include "reports/render/answer.h"

void answer_own_answers(struct answer *answer, const struct result *result, struct error *error)
{
    const struct answers *answers = &result->answers;
    if (answers->verdict == ANSWERS_EXPECTED)
        answer_add_essential(answer, "Answers", answers->summary, error);
    else if (answers->verdict != ANSWERS_DIFFERENT) /* which its finding tells */
        answer_add(answer, "Answers", answers->summary, error);
    answer_add_essential(answer, "Where", answers->parting, error);
    answer_add_essential(answer, "Not tested", answers->not_tested, error);
}

void sheets_for_answers(const struct result *result, sheet_list *sheets, struct error *error)
{
    struct sheet *sheet = NULL;
    if (result->answers.changes.count)
        sheet = sheet_add(sheets, "Answers that differ", "lll", error);
    if (sheet)
        sheet->has_headings = true;
    SHEET_ROW(sheet, "answer", "line", "change");
    LIST_EACH (change, &result->answers.changes)
        SHEET_ROW(sheet, text_or(change->name, "?"), text_or(change->line, "-"),
                  text_or(change->summary, "?"));
    sheet = result->causes.count ? sheet_add(sheets, "Causes", "lllll", error) : NULL;
    if (sheet)
        sheet->has_headings = true;
    SHEET_ROW(sheet, "name", "line", "before", "after", "proven");
    LIST_EACH (cause, &result->causes)
        SHEET_ROW(sheet, text_or(cause->name, "?"), text_or(cause->line, "-"),
                  text_or(cause->before, "-"), text_or(cause->after, "-"),
                  cause->proven ? "yes" : "no");
}
