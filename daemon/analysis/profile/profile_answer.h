/* `profile`: the profile of one compile, as JSON. */
#pragma once

#include "profile/profile.h"

const char *profile_phase_name(enum phase phase);
json_t *profile_json(const struct profile *profile, const struct subject *subject);
/* Gives the answer, or NULL for a question that can't be asked. */
json_t *profile_answer(const struct question *question, struct error *err);
