/* Whether treeprobe wrote a file. A file that the user did not name as the output, such as the page
 * beside a result, is replaced only if it did. */
#pragma once

#include <stdbool.h>

/* These look at the start of the file, which every release has written alike. So a file that was
 * cut short is still known. */
bool is_own_result(const char *path);
bool is_own_page(const char *path);

/* Whether it opens as a result, even one that another program has reformatted. */
bool holds_result(const char *path);

/* A path for a file beside a result, such as "run.html" for "run.json" and ".html". If somebody
 * else's file is there, it gives "run.treeprobe.html", and then "run.treeprobe-2.html". */
const char *path_beside(const char *result_path, const char *ending, bool (*is_own)(const char *));
