#include "server/ids.h"

#include "base/json.h"

#include <string.h>

#define KEY "\"id\""
#define MARK "\xef\xb7\x90" /* U+FDD0, which Unicode keeps for a program's inner use */

enum { MOST_EXACT_DIGITS = 18 };

static size_t span(const char *at, const char *end, const char *allowed)
{
    size_t length = 0;

    while (at + length < end && at[length] && strchr(allowed, at[length]))
        length++;
    return length;
}

/* 0 unless a number that jansson might change begins here. */
static size_t fragile_length(const char *at, const char *end)
{
    size_t length = span(at, end, "0123456789+-.eE");

    if (length <= MOST_EXACT_DIGITS && span(at, end, "0123456789-") == length)
        return 0;
    json_auto_t *number = json_loadb(at, length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    return number ? length : 0;
}

static const char *after_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at < end ? at + 1 : end;
}

void ids_quote(const char *line, size_t length, struct text *quoted)
{
    const char *end = line + length, *copied = line;
    int depth = 0;

    for (const char *at = line; at < end;) {
        if (*at != '"') {
            depth += (*at == '{') - (*at == '}');
            at++;
            continue;
        }
        const char *string = at;
        at = after_string(at, end);
        /* The second level is the params, where `cancel` names a request. */
        if (depth > 2 || !bytes_among(string, (size_t)(at - string), KEY))
            continue;
        at += span(at, end, " \t\r:");
        size_t digits = fragile_length(at, end);
        if (digits) {
            text_add(quoted, copied, (size_t)(at - copied));
            text_printf(quoted, "\"" MARK "%.*s\"", (int)digits, at);
            copied = at += digits;
        }
    }
    if (quoted->length)
        text_add(quoted, copied, (size_t)(end - copied));
}

void ids_unquote(char *line)
{
    for (char *at = line; (at = strstr(at, KEY ":\"" MARK));) {
        at += strlen(KEY ":");
        char *number = at + strlen("\"" MARK);
        size_t digits = fragile_length(number, number + strlen(number));

        if (digits && number[digits] == '"') {
            memmove(number + digits, number + digits + 1, strlen(number + digits + 1) + 1);
            memmove(at, number, strlen(number) + 1);
        }
    }
}
