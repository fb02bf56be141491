/* C++ text to tokens. */
#pragma once

#include "source/source.h"

/* Fills the source's tokens and macros,
 * leaving out the branches of #if that its line_order shows to be inactive. */
void lexer_run(struct source *source);
