#include "bench/engines/python.h"

#include "base/intern.h"
#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>

static python_handler *attached_handler;
static struct python_exception first_exception;

void python_attach(python_handler *handler)
{
    attached_handler = handler;
}

bool python_is_attached(void)
{
    return attached_handler != NULL;
}

static void take_failure(const json_t *answer, struct error *error)
{
    const char *kind_name = json_string_value(json_object_get(answer, "kind"));
    enum error_kind kind = ERROR_FAILED;
    if (text_equal(kind_name, "usage"))
        kind = ERROR_USAGE;
    if (text_equal(kind_name, "unavailable"))
        kind = ERROR_UNAVAILABLE;
    const char *message = json_string_value(json_object_get(answer, "failure"));
    error_set(error, kind, "%s", text_or(message, "Python gave no answer"));
    if (!first_exception.traceback)
        first_exception = (struct python_exception){
            .traceback = intern(json_string_value(json_object_get(answer, "traceback"))),
            .types = intern(json_string_value(json_object_get(answer, "types"))),
            .frames = intern(json_string_value(json_object_get(answer, "frames")))};
}

json_t *python_ask(const char *function, json_t *arguments, struct error *error)
{
    char *request = json_dumps(arguments, JSON_COMPACT);
    json_decref(arguments);
    if (!request || !attached_handler) {
        free(request);
        error_set(error, ERROR_UNAVAILABLE, "cannot call %s in Python", function);
        return NULL;
    }
    json_t *answer = json_loads(attached_handler(function, request), 0, NULL);
    free(request);
    json_t *value = json_incref(json_object_get(answer, "value"));
    if (!value)
        take_failure(answer, error);
    json_decref(answer);
    return value;
}

bool python_do(const char *function, json_t *arguments, struct error *error)
{
    json_t *value = python_ask(function, arguments, error);
    json_decref(value);
    return value != NULL;
}

json_t *python_address(const void *numbers)
{
    return json_integer((json_int_t)(uintptr_t)numbers);
}

struct python_exception python_first_exception(void)
{
    return first_exception;
}
