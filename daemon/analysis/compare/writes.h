/*
 * Which device variables may be written. PTX doesn't say what is const, and files that are compiled as one may
 * share a table only if nothing writes to it.
 */
#pragma once

#include "compare/pieces.h"
#include "nvcc/ptx.h"

/* Makes a named piece of data a variable. */
void writes_note(struct piece *piece);
/* Notes each of the module's pieces whose address this function does more with than to load from it. */
void writes_find(struct ptx_reader body, const struct table *by_name);
