/* The pieces of a host object. It must have a section for each function and variable, and keep its local labels. */
#pragma once

#include "base/error.h"
#include "compare/pieces.h"

/* Appends them, with the initialisers in their order. */
int host_code_read(struct pieces *pieces, const struct text *object, struct error *err);
