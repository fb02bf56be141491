/*
 * The text file that `capture --used` writes, and `--used` reads. Each line is a kernel's name and, after tabs, its
 * launches and its microseconds on the GPU. The figures may be missing, and a line that begins with # is a comment.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct used_entry {
    char *name;
    uint64_t launches;
    double gpu_us;
};

/* Empty when zeroed. Owns everything in it. */
struct used_list {
    VEC(struct used_entry) entries;
    struct text comments; /* the user's own */
};

void used_list_add(struct used_list *list, const char *name, uint64_t launches, double gpu_us);

/* Both add to the list. */
int used_list_parse(struct used_list *list, const struct text *content, struct error *err);
int used_list_read(struct used_list *list, const char *path, struct error *err);

/* Sorts the entries by name, and adds up those that share one. */
void used_list_settle(struct used_list *list);

/* Appends the file's text. */
void used_list_format(const struct used_list *list, struct text *content);
void used_list_fini(struct used_list *list);
