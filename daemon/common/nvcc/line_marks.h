/* The `#line` directives by which generated code says what it was generated from. */
#pragma once

#include "base/text.h"

struct line_mark {
    int line;        /* its own */
    int origin_line; /* of the line after it */
    char *file;      /* as written, or as in the mark before; NULL when none has named one */
};

/* Owns its marks, which are in order. */
typedef VEC(struct line_mark) line_mark_list;

void line_marks_read(line_mark_list *marks, const char *text);
/* The mark that holds for the line, or NULL. */
const struct line_mark *line_marks_find(const line_mark_list *marks, int line);
void line_marks_fini(line_mark_list *marks);
