/* What is shown to someone who waits for the answer, as soon as it is known. Each is shown once, in this order. */
#pragma once

#include "search/search.h"

/* The stages and the largest kernels. It needs no probe, and shows nothing of a short compile. */
void preview_compile(const struct subject *subject, const struct measurement *compile);
void preview_profile(struct search *search);
/* The site that is being tried first. */
void preview_suspect(struct search *search, const struct site *site);
/* A cause, while others are still looked for. */
void preview_cause(struct search *search, const struct finding *finding);
