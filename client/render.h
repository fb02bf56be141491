/* Pieces of the text that commands print. */
#pragma once

#include "base/json.h"
#include "base/terminal.h"
#include "base/units.h"

/* One key of an object, or "-" when it is unknown. */
struct figure render_size(const json_t *object, const char *key);
struct figure render_duration(const json_t *object, const char *key);
struct figure render_count(const json_t *object, const char *key);
const char *render_text(const json_t *object, const char *key);
/* The short form of the kernel's name under `key`, where the object has one. */
const char *render_name(const json_t *object, const char *key);

/* A timestamp, in local time. */
struct figure render_moment(const json_t *object, const char *key);
/* A job's or a build's commit, short, with a + when the checkout had changes. */
struct figure render_commit(const json_t *object);

/* The caller frees these. A path is made relative to the current folder when it lies below it. */
char *render_command(const json_t *argv);
char *render_path(const char *path, const char *folder);
/* A job's source, a link's output, or else the command, on one line. */
char *render_subject(const json_t *job);
/* Prints a patch, indented. */
void render_patch_lines(const char *patch);
/* Prints `text` in lines of at most 100 columns, each after `indent` spaces. */
void render_paragraph(int indent, const char *text);

/* Empty when zeroed. Cells are added row by row, and the first row holds the headings. */
struct grid {
    struct strings cells;
};

void grid_add(struct grid *grid, const char *format, ...) PRINTF_LIKE(2);
/* `sides` has an 'l' or an 'r' for each column. Frees the cells. */
void grid_print(struct grid *grid, const char *sides, int indent);
void grid_print_to(FILE *stream, struct grid *grid, const char *sides, int indent);
