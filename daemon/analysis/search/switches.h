/* A family's switches: the lines that choose the values of its parameters, and what each multiplies it by. */
#pragma once

#include "search/forks.h"

/*
 * [{"file", "line", "parameters", "values", "factor", "saves_cpu_s"}], outermost first. The factors multiply to the
 * number of kernels. The saving is that of keeping only the costliest value.
 */
json_t *switches_json(const struct family *family, const struct subject *subject);

/* Appends the lines of the switches that the compiler's chains, and so the forks, leave out. */
void switches_add_unchained(const struct family *family, const struct program *program, place_list *places);

/* The name of the macro whose call around the token `use` binds the word at `name`, as BOOL_SWITCH does; or
 * NO_TOKEN. */
int switches_binding_macro(const struct program *program, const struct source *source, int use, int name);
