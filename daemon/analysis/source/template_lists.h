/* The parameters of a template, and the arguments that it is given where it is named. */
#pragma once

#include "source/source.h"

/* `first` is NO_TOKEN for none. */
struct token_range {
    int first, last;
};
typedef VEC(struct token_range) range_list;

/* Appends what lies between two brackets, divided at its own commas. */
void template_lists_split(const struct source *source, int open, int close, range_list *items);

/* Appends the parameters of a definition that begins with `template`. */
void template_lists_parameters(const struct node *definition, range_list *parameters);

struct token_range template_lists_parameter(const struct node *definition, int position);

/* The token that names such a parameter, or NO_TOKEN. */
int template_lists_name(const struct source *source, struct token_range parameter);

/* The member that a class sets to one of its parameters, as in `static constexpr int kN = kN_;`; or NO_TOKEN. */
int template_lists_member(const struct node *class, int position);

/* The name of a template, somewhere else than in its definition's header. */
struct template_use {
    const struct source *source;
    int name;
    int end; /* the '>' after its arguments, or `name` where it has none */
};
typedef VEC(struct template_use) use_list;

struct template_use template_use_at(const struct source *source, int name);

/* Appends those in the user's files and macros, in order. They go by the name alone, since a macro may declare it.
 */
void template_uses_find(const struct program *program, const struct node *definition, const char *name,
                        use_list *uses);

struct token_range template_use_argument(struct template_use use, int position);

/* The use of `class` that such an argument is, itself or through an alias in its function. `source` may be NULL. */
struct template_use template_use_behind(struct template_use use, int position, const struct node *class);

/*
 * The parenthesis that opens the arguments of a call or a launch, or NO_TOKEN. A kernel may also be launched
 * through the `auto` variable that it initialises.
 */
int template_use_call(struct template_use use);
