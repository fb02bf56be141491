/* A change to a build's files and commands. It names files by their paths, so it holds for any of the compiles. */
#pragma once

#include "base/blobs.h"
#include "base/json.h"
#include "source/edit.h"

struct file_edit {
    char *path, *text;
    struct digest version; /* of the file that the offset is in */
    uint32_t offset, length;
};

/* Empty when zeroed. Owns its edits, and borrows the rest. */
struct change {
    VEC(struct file_edit) edits;
    const char *flags;   /* to add, separated by spaces; or NULL */
    const char *dropped; /* the spellings of options to take out, likewise */
};

/* An edit that the change has already is passed over. */
void change_add_edits(struct change *change, const edit_list *edits);
void change_add_change(struct change *change, const struct change *more);
/* The edits alone, to pass from a task to its owner. Reading adds to those that are there. */
json_t *change_edits_json(const edit_list *edits);
void change_read_edits(struct change *change, const json_t *json);
/* Appends the edits of the program's files, settled. False when one of those is another version. */
bool change_edits_for(const struct change *change, const struct program *program, edit_list *edits);
/* Appends each file that it edits, once. */
void change_list_files(const struct change *change, struct strings *paths);
/* Adds a line, or several, after the last one. */
void change_append_line(edit_list *edits, const struct source *source, const char *text);
void change_fini(struct change *change);
#define AUTO_CHANGE __attribute__((cleanup(change_fini)))
