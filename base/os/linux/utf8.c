#include "base/os/utf8.h"

#include <locale.h>
#include <wchar.h>

size_t utf8_decode(const char *bytes, size_t size, uint32_t *character)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    wchar_t wide = 0;
    size_t length = mbrtowc(&wide, bytes, size, &(mbstate_t){0});
    uselocale(before);
    *character = (uint32_t)wide;
    return length <= size ? length : 0;
}
