/* Which of the user's declarations this compile uses, and which headers of the libraries those need. By names
 * alone. */
#pragma once

#include "profile/unit.h"

/* A file of a library's that defines something in use, and the last part of that name. */
struct need {
    int file;
    char *name;
};

/* Owns the names. */
typedef VEC(struct need) need_list;

/* Owns its lists. The nodes are the user's outermost ones. */
struct usage {
    const struct unit *unit;
    const struct program *program;
    node_list used, unused; /* the source leads to the first, and not to the second */
    struct strings opened;  /* by `using namespace`, each with its "::" */
    struct table aliases;   /* as in `namespace cg = cooperative_groups`; they lead into `aliased` */
    struct strings aliased;
};

void usage_init(struct usage *usage, const struct unit *unit, const struct program *program,
                const struct source *main_source);
void usage_fini(struct usage *usage);
void usage_add_needs(const struct usage *usage, const struct node *node, need_list *needs);
/* Of the macros that the user's #if lines test. */
void usage_add_tested_macros(const struct usage *usage, need_list *needs);
/* Of the names that a compiler's errors quote. */
void usage_add_missing(const struct usage *usage, const char *messages, need_list *needs);
/* Whether `node` has a word that `other` declares. */
bool usage_mentions(const struct node *node, const struct node *other);
/* The first name that a declaration gives, or NO_TOKEN. */
int usage_first_name(const struct node *node);
void usage_free_needs(need_list *needs);
