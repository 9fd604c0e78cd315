#include "base/units.h"

#include "base/list.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

const char *show_number(double number)
{
    if (isnan(number))
        return "-";
    double size = fabs(number);
    if (size >= 99.95 || number == rint(number))
        return text_format("%.0f", number + 0.0);
    return text_format("%#.3g", number);
}

const char *show_count(double count)
{
    if (count >= 1e6 && fmod(count, 1e6) == 0)
        return text_format("%.0fM", count / 1e6);
    if (count >= 1e4 && fmod(count, 1e3) == 0)
        return text_format("%.0fk", count / 1e3);
    return show_number(count);
}

static const char *in_steps(double number, double step, const char *const *units, size_t count)
{
    size_t at = 0;
    for (; fabs(number) >= 999.5 && at + 1 < count; at++)
        number /= step;
    return isnan(number) ? "-" : text_format("%s %s", show_number(number), units[at]);
}

const char *show_seconds(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return seconds == 0 ? "0 s" : in_steps(seconds * 1e9, 1000, units, COUNT_OF(units));
}

const char *show_span(double seconds)
{
    double whole = rint(seconds);
    if (!(whole >= 60))
        return show_seconds(seconds < 1 ? seconds : whole);
    bool has_hours = whole >= 3600;
    double small = has_hours ? rint(whole / 60) : whole;
    const char *text = text_format("%.0f %s", floor(small / 60), has_hours ? "h" : "min");
    if (fmod(small, 60) == 0)
        return text;
    return text_format("%s %.0f %s", text, fmod(small, 60), has_hours ? "min" : "s");
}

const char *show_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return in_steps(bytes, 1024, units, COUNT_OF(units));
}

const char *show_share(double share)
{
    return isnan(share) ? "-" : text_format("%.0f%%", 100 * share);
}

const char *show_quantity(double number, const char *unit)
{
    if (text_equal(unit, "bytes"))
        return show_bytes(number);
    if (text_equal(unit, "s"))
        return show_seconds(number);
    if (text_is_empty(unit) || isnan(number))
        return show_number(number);
    if (strstr(unit, "/s")) {
        const char *units[] = {unit, text_format("k%s", unit), text_format("M%s", unit),
                               text_format("G%s", unit), text_format("T%s", unit)};
        return in_steps(number, 1000, units, COUNT_OF(units));
    }
    return text_format("%s %s", show_number(number), unit);
}

const char *show_plural(double count, const char *noun)
{
    return text_format("%s %s%s", show_count(count), noun, count == 1 ? "" : "s");
}

const char *show_rough(double count)
{
    double step = pow(10, fmax(floor(log10(count)) - 1, 0));
    double rough = floor(count / step) * step;
    return rough >= 1e6 ? text_format("%.15g million", rough / 1e6) : show_number(rough);
}
