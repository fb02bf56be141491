#include "base/terminal.h"

#include "base/text.h"

#include <stdarg.h>

static void print_tamed(FILE *stream, const char *before, const char *after, const char *format, va_list args)
{
    AUTO_TEXT struct text tamed = {0};
    char *raw;

    if (vasprintf(&raw, format, args) < 0)
        return;
    text_puts(&tamed, before);
    for (const unsigned char *c = (unsigned char *)raw; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            text_printf(&tamed, "\\x%02x", *++c);
        else if ((*c < 0x20 && *c != '\n' && *c != '\t') || *c == 0x7f)
            text_printf(&tamed, "\\x%02x", *c);
        else
            text_add(&tamed, (const char *)c, 1);
    }
    text_puts(&tamed, after);
    fwrite(tamed.data, 1, tamed.length, stream);
    free(raw);
}

void terminal_print(FILE *stream, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_tamed(stream, "", "", format, args);
    va_end(args);
}

void terminal_complain(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_tamed(stderr, "ptxwatch: ", "\n", format, args);
    va_end(args);
}
