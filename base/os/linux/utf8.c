#include "base/os/utf8.h"

#include <iconv.h>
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

size_t utf8_from_utf16(const void *bytes, size_t size, char *out, size_t room)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16LE");
    if ((intptr_t)converter == -1)
        return 0;
    char *in = (char *)bytes;
    size_t left = room;
    size_t status = iconv(converter, &in, &size, &out, &left);
    iconv_close(converter);
    return status == SIZE_MAX ? 0 : room - left;
}
