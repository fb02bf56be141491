/* Taking instructions out of PTX, with what they read kept alive and what they leave made unknown. */
#pragma once

#include "source/edit.h"

/* For instructions anywhere in a function's body. `is_removed` goes by token; jumps and returns stay. */
void ptx_region_thin_out(const struct node *body, const bool *is_removed, edit_list *edits);
