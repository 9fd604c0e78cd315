#include "bench/supervisor/suite/request.h"

#include <string.h>

number_list request_values(const struct request *request, const struct parameter *parameter)
{
    LIST_EACH (given, &request->parameters)
        if (given->parameter == parameter)
            return given->values;
    return (number_list){0};
}

number_list *request_values_to_fill(struct request *request, const struct parameter *parameter,
                                    struct error *error)
{
    LIST_EACH (given, &request->parameters)
        if (given->parameter == parameter)
            return &given->values;
    struct parameter_values *added = LIST_ADD(&request->parameters, error);
    if (!added)
        return NULL;
    added->parameter = parameter;
    return &added->values;
}

bool request_is_custom(const struct request *request)
{
    LIST_EACH (given, &request->parameters)
        if (given->parameter->is_swept)
            return true;
    return request->table_path || request->call;
}

const char *call_file_of(const char *call)
{
    const char *colon = strrchr(call, ':');
    return colon ? text_part(call, (size_t)(colon - call)) : NULL;
}
