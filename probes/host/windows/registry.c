#include "probes/host/windows/registry.h"

#include <math.h>

const char *registry_text(HKEY key, const char *path, const char *name)
{
    wchar_t text[WIDE_ROOM];
    LSTATUS status =
        RegGetValueW(key, wide_of(path).text, wide_of(name).text,
                     RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, NULL, text, &(DWORD){sizeof text});
    return status == ERROR_SUCCESS ? text_of_wide(text) : NULL;
}

double registry_number(HKEY key, const char *path, const char *name)
{
    unsigned long long number = 0;
    DWORD types = RRF_RT_REG_DWORD | RRF_RT_REG_QWORD | RRF_RT_REG_BINARY;
    LSTATUS status = RegGetValueW(key, wide_of(path).text, wide_of(name).text, types, NULL, &number,
                                  &(DWORD){sizeof number});
    return status == ERROR_SUCCESS ? (double)number : (double)NAN;
}
