/* Changes to the snapshot's files. */
#pragma once

#include "source/source.h"

struct edit {
    const struct source *source;
    uint32_t offset, length; /* the bytes that go */
    char *text;
    size_t order; /* of two at one offset, the earlier one comes first */
};

/* Empty when zeroed. Owns the texts. */
typedef VEC(struct edit) edit_list;

/* Takes `text`. */
void edits_add(edit_list *edits, const struct source *source, uint32_t offset, uint32_t length, char *text);
void edits_replace(edit_list *edits, const struct source *source, int first, int last, const char *text);
void edits_insert_before(edit_list *edits, const struct source *source, int token, const char *text);
void edits_insert_after(edit_list *edits, const struct source *source, int token, const char *text);
/* Blanks the tokens, and keeps the lines and any directives between them. */
void edits_erase(edit_list *edits, const struct source *source, int first, int last);
/* Puts `text` before a line, as a line of its own with the file's line end. */
void edits_add_line(edit_list *edits, const struct source *source, int line, const char *text);
/* The same for several, which are separated by line feeds. */
void edits_add_lines(edit_list *edits, const struct source *source, int line, const char *text);

/* Adds a line, or several, after the last one. */
void edits_append_line(edit_list *edits, const struct source *source, const char *text);
/* Takes a line out, with its end. */
void edits_remove_line(edit_list *edits, const struct source *source, int line);
void edits_copy(edit_list *to, const edit_list *from);
/* Sorts them by file and offset, and drops any that overlaps an earlier one. */
void edits_settle(edit_list *edits);
/* Appends the source's bytes from `from` to `to`, as the settled edits leave them. */
void edits_apply(const edit_list *edits, const struct source *source, size_t from, size_t to, struct text *out);
void edits_fini(edit_list *edits);
#define AUTO_EDITS __attribute__((cleanup(edits_fini)))
