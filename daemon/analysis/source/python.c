#include "source/python.h"

#include <string.h>

/* What a line leaves open for the next. */
struct open {
    int brackets;
    const char *quote;
    size_t quote_length;
    bool backslash;
};

static void read_line(const char *at, const char *end, struct open *open)
{
    open->backslash = false;
    for (; at < end && (open->quote || *at != '#'); at++) {
        if (*at == '\\') {
            open->backslash = ++at == end;
        } else if (open->quote) {
            bool closes = strncmp(at, open->quote, open->quote_length) == 0;

            at += closes ? open->quote_length - 1 : 0;
            open->quote = closes ? NULL : open->quote;
        } else if (*at == '"' || *at == '\'') {
            open->quote = at;
            open->quote_length = at[1] == *at && at[2] == *at ? 3 : 1;
            at += open->quote_length - 1;
        } else if (*at == '(' || *at == '[' || *at == '{') {
            open->brackets++;
        } else if (*at == ')' || *at == ']' || *at == '}') {
            open->brackets -= open->brackets > 0;
        }
    }
    if (open->quote_length == 1 && !open->backslash)
        open->quote = NULL;
}

struct python_statement *python_outline(const struct source *source)
{
    int count = (int)source->lines.count, newest = 0;
    struct python_statement *lines = xcalloc((size_t)count + 1, sizeof(*lines));
    struct open open = {0};

    for (int line = 1; line <= count; line++) {
        size_t length;
        const char *text = source_line(source, line, &length);
        size_t indent = strspn(text, " \t\f");

        if (!open.brackets && !open.quote && !open.backslash) {
            if (indent >= length || text[indent] == '#')
                continue;
            int outer = newest;
            while (outer && lines[outer].indent >= (int)indent)
                outer = lines[outer].outer;
            lines[newest = line] = (struct python_statement){line, line, (int)indent, outer};
        }
        lines[line].first = newest;
        lines[newest].last = line;
        read_line(text, text + length, &open);
    }
    for (int line = 1; line <= count; line++)
        lines[line] = lines[lines[line].first];
    return lines;
}

bool python_starts_with(struct place place, const char *word)
{
    size_t length;
    const char *text = source_line(place.source, place.first, &length);

    text += strspn(text, " \t\f");
    return starts_with(text, word) && text[strlen(word)] && strchr(" \t(", text[strlen(word)]);
}

bool python_mentions(struct place place, const char *texts)
{
    for (int line = place.first; line <= place.last; line++) {
        size_t length;
        const char *text = source_line(place.source, line, &length), *comment = memchr(text, '#', length);

        for (const char *wanted = texts; *wanted; wanted += strspn(wanted, " ")) {
            size_t size = strcspn(wanted, " ");

            if (memmem(text, comment ? (size_t)(comment - text) : length, wanted, size))
                return true;
            wanted += size;
        }
    }
    return false;
}
