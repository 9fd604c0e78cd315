/* What the answer, the tables and the page say of scores. */
#pragma once

#include "reports/compare/scores.h"
#include "reports/render/answer.h"

#include <stdio.h>

/* score_sheets.c */

/* Indexed by their enums. */
extern const char *const score_device_words[], *const table_class_words[];

/* "GPU, large tables", with the engine's name in front unless it is the reference. */
const char *show_category(const struct category *category);

/* "1.18 (1.15 to 1.22)" */
const char *show_speed(struct speed speed);

/* Whether the summary has scores, and few enough results to name each. */
bool scores_are_shown(const struct result *summary);

/* A sheet with a column of labels, and one for each of a few results. It has its headings. */
struct sheet *sheet_add_for_inputs(sheet_list *sheets, const char *title,
                                   const struct result *summary, char alignment,
                                   struct error *error);

/* The second has only the devices' own work, for a terminal. */
void sheets_for_scores(const struct result *summary, sheet_list *sheets, struct error *error);
void sheets_for_own_scores(const struct result *summary, sheet_list *sheets, struct error *error);

/* hardware_sheet.c: a column for each result. */
void sheets_for_hardware(const struct result *summary, sheet_list *sheets, struct error *error);

/* The GPU with the most memory bandwidth, or else the first; NULL if there is none. */
const struct device *hardware_main_gpu(const struct result *result);

/* "904 million" */
const char *show_rows(double rows);

/* answer_scores.c: it also sets the headline. */
answer_writer answer_scores;

/* score_chart.c: bars in plain HTML, which need no gnuplot. */
void score_chart_write(FILE *out, const struct result *summary, struct error *error);
