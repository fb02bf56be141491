/* Tokens to nodes. */
#pragma once

#include "source/source.h"

/* Enters the source's macros in the program. All sources need this before any is parsed. */
void parser_declare_macros(struct program *program, struct source *source);
void parser_run(struct program *program, struct source *source);
/* Reads PTX instead: functions whose bodies hold one statement for each instruction. */
void parser_run_ptx(struct program *program, struct source *source);
