/* The pieces of one module of PTX. */
#pragma once

#include "compare/pieces.h"

/* Appends them, and enters each in `by_name`. `arch` tells this module from the object's others. */
void device_code_read(struct pieces *pieces, const char *text, const char *arch, struct table *by_name);
