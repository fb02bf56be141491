/* What a statement asks the compiler to instantiate or evaluate. */
#pragma once

#include "search/site.h"

extern const struct kind kind_instantiation, kind_recursion;

/* The user's templates and constexpr functions that the node names, directly or through aliases and constants. */
void templates_named_by(const struct program *program, const struct node *node, node_list *named);
/* Of all that the node leads to, those that call for themselves, or that loop at compile time. */
void templates_find_engines(const struct program *program, const struct node *node, node_list *engines);
bool templates_is_recursive(const struct node *definition);
/* Whether the statement calls a parameter of its function, so that the caller chooses what is instantiated. */
bool templates_calls_back(const struct node *statement);
/* Whether a template that the node names is instantiated in several other places too. */
bool templates_has_siblings(const struct program *program, const struct node *node);
