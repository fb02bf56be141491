/* Which of the user's declarations this compile uses, and which headers of the libraries those need. By names
 * alone. */
#pragma once

#include "nvcc/diagnostics.h"
#include "profile/unit.h"

/* A file of a library's that defines something in use, and the last part of that name. */
struct need {
    int file;
    char *name;
};

/* Owns the names. */
typedef VEC(struct need) need_list;

/* Owns its lists. The nodes are the user's outermost ones. */
struct uses {
    const struct unit *unit;
    const struct program *program;
    node_list used, unused; /* the source leads to the first, and not to the second */
    bool *has_used;         /* by file: whether it is the source, or holds one of the first */
    struct table tested;    /* the names that the #ifs of those files test */
    struct strings opened;  /* by `using namespace`, each with its "::" */
    struct table file_by_source;
    struct table aliases; /* as in `namespace cg = cooperative_groups`; they lead into `aliased` */
    struct strings aliased;
};

void uses_init(struct uses *uses, const struct unit *unit, const struct program *program,
               const struct source *main_source);
void uses_fini(struct uses *uses);
void uses_add_needs(const struct uses *uses, const struct node *node, need_list *needs);
/* Of the code that only another configuration compiles. */
void uses_add_left_out(const struct uses *uses, const struct source *source, need_list *needs);
/* Of the macros that the user's #if lines test. */
void uses_add_tested_macros(const struct uses *uses, need_list *needs);
/* Of the names that a compiler's errors quote. */
void uses_add_missing(const struct uses *uses, const failure_list *errors, need_list *needs);
/* Tables of words. The first enters those that the node has, and the second those that it declares. */
void uses_enter_words(const struct node *node, struct table *words);
void uses_enter_names(const struct node *node, struct table *names);
bool uses_has_word(const struct node *node, const struct table *names);
bool uses_declares_word(const struct node *node, const struct table *words);
/* The file of the unit that holds it, or NO_FILE. */
int uses_file_of(const struct uses *uses, const struct node *node);
/* The first name that a declaration gives, or NO_TOKEN. */
int uses_first_name(const struct node *node);
void uses_free_needs(need_list *needs);
