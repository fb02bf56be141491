#include "base/sentences.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NAMED = 3 };

void sentences_add(char **text, const char *format, va_list arguments)
{
    AUTO_FREE char *sentence = NULL;
    char *said = *text;

    if (vasprintf(&sentence, format, arguments) < 0)
        abort();
    if (said && strstr(said, sentence))
        return;
    *text = xformat("%s%s%s", said ? said : "", said ? " " : "", sentence);
    free(said);
}

char *sentences_list(const struct strings *names)
{
    size_t named = names->count > MOST_NAMED + 1 ? MOST_NAMED : names->count;
    struct text list = {0};

    for (size_t i = 0; i < named; i++)
        text_printf(&list, "%s%s", !i ? "" : i + 1 == names->count ? " and " : ", ", names->at[i]);
    if (named < names->count)
        text_printf(&list, " and %zu more", names->count - named);
    return text_take(&list);
}

char *sentences_join(const struct strings *parts, const char *separator)
{
    struct text joined = {0};

    VEC_EACH (part, parts)
        text_printf(&joined, "%s%s", part > parts->at ? separator : "", *part);
    return text_take(&joined);
}
