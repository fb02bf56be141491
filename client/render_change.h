/* A change on the terminal, whichever command proposed it. */
#pragma once

#include "protocol/change_text.h"

/* Its patch, or the first `most_lines` of that, and its other steps. */
void render_change_steps(const json_t *change, int most_lines);
/* What is proven of it or must be checked, and its warning. */
void render_change_proof(const json_t *change);
/* Its patch on stdout, byte for byte, proven or not. All else that it needs goes to stderr. */
void render_change_patch(const json_t *change, const char *job_folder);
