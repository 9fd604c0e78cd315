/* Numbers as people read them. An unknown (NaN) one gives "-". */
#pragma once

const char *show_number(double number);   /* three significant digits, or the whole number */
const char *show_count(double count);     /* 1500, 100k, 10M: as the flags take them */
const char *show_seconds(double seconds); /* 12.3 ms */
const char *show_span(double seconds);    /* 45 s, 5 min 3 s, 8 h */
const char *show_bytes(double bytes);     /* 1.50 GiB */
const char *show_share(double share);     /* 45% */
const char *show_rough(double count);     /* 5400 for 5461: two digits, rounded down */
const char *show_quantity(double number, const char *unit);
const char *show_plural(double count, const char *noun); /* 1 thread, 2 threads */
