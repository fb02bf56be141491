/* The git checkout that a file lies in, which gives the file a name that holds in every other checkout. */
#pragma once

/* Owns its strings, which are NULL outside a checkout. */
struct checkout {
    char *root;
    char *project; /* the last part of its origin's address; NULL also when it has no origin */
};

/* `path` is absolute, and needn't exist. */
void checkout_find(struct checkout *checkout, const char *path);
/* Points into `path`: its part below the root, or all of it. */
const char *checkout_name(const struct checkout *checkout, const char *path);
void checkout_fini(struct checkout *checkout);
