#include "base/terminal.h"

#include "base/text.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#define CONTINUATION "\n    "

enum lines { LINES_BROKEN, LINES_WHOLE };

/* At the last space that leaves something on the line, or else within the word. */
static size_t find_break(const char *line, size_t room)
{
    const char *space = memrchr(line, ' ', room);

    if (space && space > line + strspn(line, " "))
        return (size_t)(space - line);
    while (room > 1 && (line[room] & 0xc0) == 0x80)
        room--;
    return room;
}

static void break_lines(struct text *text)
{
    AUTO_FREE char *whole = text_take(text);
    size_t room = TERMINAL_COLUMNS;

    for (const char *at = whole; *at;) {
        size_t length = strnlen(at, room + 1);
        const char *newline = memchr(at, '\n', length);
        bool fits = newline || length <= room;

        length = newline ? (size_t)(newline + 1 - at) : fits ? length : find_break(at, room);
        text_add(text, at, length);
        text_puts(text, fits ? "" : CONTINUATION);
        at += length + (!fits && at[length] == ' ');
        room = TERMINAL_COLUMNS - (fits ? 0 : strlen(CONTINUATION));
    }
}

static void print_tamed(FILE *stream, enum lines lines, const char *before, const char *after, const char *format,
                        va_list args)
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
    if (lines == LINES_BROKEN && tamed.length > TERMINAL_COLUMNS && (stream != stderr || isatty(STDERR_FILENO)))
        break_lines(&tamed);
    fwrite(tamed.data, 1, tamed.length, stream);
    free(raw);
}

void terminal_print(FILE *stream, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_tamed(stream, LINES_BROKEN, "", "", format, args);
    va_end(args);
}

void terminal_print_unbroken(FILE *stream, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_tamed(stream, LINES_WHOLE, "", "", format, args);
    va_end(args);
}

void terminal_complain(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_tamed(stderr, LINES_BROKEN, "ptxwatch: ", "\n", format, args);
    va_end(args);
}
