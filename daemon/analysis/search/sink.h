/* The line that people blame by mistake: the kernel's last store, without which the cause is dead code. */
#pragma once

#include "search/trial.h"

/* Sets the finding's sink, and gives the probe that shows whether removing it looks like a cure; or NULL. */
struct probe *sink_try(struct trial *trial, struct finding *finding);
