#include "nvcc/line_marks.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LINE = 1000000000 };

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

void line_marks_read(line_mark_list *marks, const char *text)
{
    int line = 1;

    for (const char *at = text; *at; at = strchrnul(at, '\n'), at += *at != '\0', line++) {
        if (*skip_blanks(at) != '#')
            continue;
        const char *word = skip_blanks(skip_blanks(at) + 1);
        const char *digits = starts_with(word, "line") ? skip_blanks(word + strlen("line")) : word;
        char *rest = NULL;
        long number = isdigit((unsigned char)*digits) ? strtol(digits, &rest, 10) : -1;

        if (!rest || number > MOST_LINE)
            continue;
        const char *before = marks->count ? marks->at[marks->count - 1].file : NULL;
        AUTO_TEXT struct text file = {0};
        if (*skip_blanks(rest) == '"')
            text_add_unescaped(&file, skip_blanks(rest) + 1);
        VEC_PUSH(marks, (struct line_mark){line, (int)number,
                                           file.length ? text_take(&file)
                                           : before    ? xstrdup(before)
                                                       : NULL});
    }
}

const struct line_mark *line_marks_find(const line_mark_list *marks, int line)
{
    const struct line_mark *found = NULL;

    VEC_EACH (mark, marks)
        found = mark->line < line ? mark : found;
    return found;
}

void line_marks_fini(line_mark_list *marks)
{
    VEC_EACH (mark, marks)
        free(mark->file);
    free(marks->at);
    *marks = (line_mark_list){0};
}
