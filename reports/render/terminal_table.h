/* A sheet as a table for a terminal. Wide cells wrap within their columns. A table with too many
 * columns is split into blocks, each of which repeats the columns that name a row. */
#pragma once

#include "reports/render/sheet.h"

#include <stdio.h>

/* Writes the rows, and not the title or the note. */
void terminal_write_table(const struct sheet *sheet, FILE *out);
