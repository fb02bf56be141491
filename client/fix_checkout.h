/* The user's git checkout while `fix` works in it. It only ever touches the files of the change at hand. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Owns everything in it. */
struct fix_checkout {
    char *root;
    char *start;          /* the branch that the user was on, or else the commit */
    char *branch;         /* that takes the commits */
    struct strings edits; /* the files of the change that isn't committed yet, from the root */
};

/* Refuses a checkout with uncommitted changes. `branch` may be NULL. Needs fix_checkout_fini even when it fails. */
int fix_checkout_init(struct fix_checkout *checkout, const char *branch, struct error *err);
void fix_checkout_fini(struct fix_checkout *checkout);
int fix_checkout_begin_branch(const struct fix_checkout *checkout, struct error *err);
/* Where the user was, as a word for a shell. The caller frees it. */
char *fix_checkout_quote_start(const struct fix_checkout *checkout);
bool fix_checkout_tracks(const struct fix_checkout *checkout, const char *path);

/* Appends those that git tracks, from the root. */
void fix_checkout_list_files(const struct fix_checkout *checkout, struct strings *names);

/* These add to the change at hand. The patch is for `patch -p1` in `folder`. */
int fix_checkout_apply(struct fix_checkout *checkout, const char *patch, const char *folder, struct error *err);
int fix_checkout_write(struct fix_checkout *checkout, const char *path, const struct text *content,
                       struct error *err);
/* Makes a new file, with the line ends of the file `model`. */
int fix_checkout_create(struct fix_checkout *checkout, const char *path, const char *lines, const char *model,
                        struct error *err);
/* Puts lines into a tracked file, in its own line ends, at this offset or else at its end. */
int fix_checkout_insert(struct fix_checkout *checkout, const char *path, size_t offset, const char *lines,
                        struct error *err);
/* Gives the commit's hash, which the caller frees, or NULL. */
char *fix_checkout_commit(struct fix_checkout *checkout, const char *message, struct error *err);
/* Returns whether someone else had edited its files meanwhile, and so they are now in the stash. */
bool fix_checkout_back_out(struct fix_checkout *checkout);
