/* Reading a compiler's output whole: the host's pieces, the device's, and which of the first stand for the second.
 */
#pragma once

#include "base/error.h"
#include "compare/pieces.h"

/* Appends the pieces of a host object with its embedded PTX, or of PTX alone. */
int object_read(struct pieces *pieces, const struct text *output, struct error *err);
