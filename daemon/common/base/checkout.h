/* The git checkout that a file lies in, which gives the file a name that holds in every other checkout. */
#pragma once

/* Owns its strings, which are NULL outside a checkout. */
struct checkout {
    char *root;
    /* These two are also NULL when it has no origin. */
    char *repository; /* its origin's address with no protocol, user or port, as in example.org/team/solver */
    char *project;    /* the last word of that */
};

/* `path` is absolute, and needn't exist. */
void checkout_find(struct checkout *checkout, const char *path);
/* Points into `path`: its part below the root, or all of it. */
const char *checkout_name(const struct checkout *checkout, const char *path);
void checkout_fini(struct checkout *checkout);
