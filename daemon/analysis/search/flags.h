/* Flags that make a compile cheap, for a cause that no edit of the source cures. */
#pragma once

#include "search/trial.h"

/* Proposes the mildest that works as the finding's fix; with a GPU to choose, all that do. */
void flags_propose(struct trial *trial, struct finding *finding);
