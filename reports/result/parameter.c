#include "reports/result/parameter.h"

#include "base/text.h"

#include <math.h>

double parameter_get(const struct case_spec *spec, const struct parameter *parameter)
{
    const void *place = (const char *)spec + parameter->field.offset;
    switch (parameter->field.type) {
    case FIELD_NUMBER:
        return *(const double *)place;
    case FIELD_SIZE:
        return (double)*(const size_t *)place;
    case FIELD_BOOL:
        return *(const bool *)place;
    default:
        return *(const unsigned *)place;
    }
}

void parameter_set(struct case_spec *spec, const struct parameter *parameter, double value)
{
    void *place = (char *)spec + parameter->field.offset;
    switch (parameter->field.type) {
    case FIELD_NUMBER:
        *(double *)place = value;
        break;
    case FIELD_SIZE:
        *(size_t *)place = (size_t)value;
        break;
    case FIELD_BOOL:
        *(bool *)place = value != 0;
        break;
    default:
        *(unsigned *)place = (unsigned)value;
    }
}

const char *parameter_objection(const struct parameter *parameter, double value)
{
    if (parameter->field.type == FIELD_BOOL || parameter->field.type == FIELD_ENUM)
        return NULL;
    if (!(value >= parameter->least && value <= parameter->most))
        return text_format("is outside %.10g to %.10g", parameter->least, parameter->most);
    if (value > 0 && value < parameter->least_above_zero)
        return text_format("must be 0, or at least %g", parameter->least_above_zero);
    return parameter->is_even && fmod(value, 2) != 0 ? "must be even" : NULL;
}

const char *parameter_show(const struct parameter *parameter, double value)
{
    if (parameter->field.type == FIELD_ENUM)
        return field_enum_name(&parameter->field, (unsigned)value);
    return parameter->field.type == FIELD_BOOL ? "" : text_format("%.12g", value);
}
