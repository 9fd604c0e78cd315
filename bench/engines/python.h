/* A Python worker is the user's own interpreter, with the worker's C code loaded into it as a
 * library. So every gauge and clock works as in any other worker. This is how that code calls our
 * modules in bench/python:
 *
 *     json_t *answer = python_ask("packages.facts", json_array(), error);
 *
 * That runs facts() of treeprobe_packages.py. A table's numbers go by their address. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* Takes a function's name and its arguments as JSON. The answer lasts until the next call. */
typedef const char *python_handler(const char *function, const char *arguments);

/* The entry point of a Python worker calls it first. */
void python_attach(python_handler *handler);
bool python_is_attached(void);

/* Takes over `arguments`, which is an array. Gives a value for `json_decref`, or NULL. */
json_t *python_ask(const char *function, json_t *arguments, struct error *error);

/* The same for a function whose value is of no interest. */
bool python_do(const char *function, json_t *arguments, struct error *error);

/* An argument from which Python makes an array without a copy (treeprobe_arrays.py). */
json_t *python_address(const void *numbers);

/* Of the first exception, interned; or NULL. */
struct python_exception {
    const char *traceback, *types, *frames; /* as in `struct status` */
};
struct python_exception python_first_exception(void);
