/* Clocks: a steady one for measuring, and the calendar for saying when a run started. */
#pragma once

/* Seconds on a clock that never steps, and that stands still while the machine sleeps. All
 * processes share it, and only differences mean anything. */
double clock_seconds(void);

void clock_pause(double seconds);

/* Such as 2026-03-01T14:05:09Z. */
const char *clock_utc_now(void);

/* Seconds since 1970 for such a text, or NaN. */
double clock_parse_utc(const char *text);

/* The local time, for a file's name, such as 20260301-150509. */
const char *clock_local_stamp(void);
