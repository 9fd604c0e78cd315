#include "base/os/utf8.h"

#include <limits.h>
#include <windows.h>

size_t utf8_decode(const char *bytes, size_t size, uint32_t *character)
{
    *character = 0;
    for (size_t length = 1; length <= size && length <= 4; length++) {
        wchar_t units[2];
        int count =
            MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, (int)length, units, 2);
        if (count == 0)
            continue;
        *character = units[0];
        if (count == 2)
            *character = 0x10000 + ((units[0] & 0x3FFU) << 10 | (units[1] & 0x3FFU));
        return *character ? length : 0;
    }
    return 0;
}

size_t utf8_from_utf16(const void *bytes, size_t size, char *out, size_t room)
{
    if (size % 2 || size / 2 > INT_MAX)
        return 0;
    return (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, bytes, (int)(size / 2), out,
                                       room < INT_MAX ? (int)room : INT_MAX, NULL, NULL);
}
