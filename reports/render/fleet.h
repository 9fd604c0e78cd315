/* What the answer, the tables and the page say of a fleet. */
#pragma once

#include "reports/render/answer.h"

#include <stdio.h>

/* answer_fleet.c */
answer_writer answer_fleet;

/* fleet_sheets.c. The first has every machine and column. The second is for a terminal. */
void sheets_for_fleet(const struct result *summary, sheet_list *sheets, struct error *error);
void sheets_for_fleet_in_short(const struct result *summary, sheet_list *sheets,
                               struct error *error);

/* A tile for each machine, in plain HTML. */
void fleet_chart_write(FILE *out, const struct result *summary);
