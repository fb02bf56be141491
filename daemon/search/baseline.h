/* Measuring the blown compile, and narrowing to the stage, architecture and kernel that pay. */
#pragma once

#include "search/search.h"

/* Takes the job's own figures where they say enough, and compiles it, under a cap, where they don't. */
void baseline_measure(struct search *search);
/* Compiles a baseline that was stopped again, with a higher cap. Returns false when that would not help. */
bool baseline_extend(struct search *search);
/* Whether there is enough of the symptom to search for. */
bool baseline_is_ill(const struct search *search);
