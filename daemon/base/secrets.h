/*
 * Masking secrets in what people share: a URL's password, and the value of a macro, variable or option that is
 * named like a key, a token, a secret or a password. Masking twice changes nothing more.
 */
#pragma once

#include "base/json.h"

/* Of words that are quoted as for a shell. Those without a secret stay as they are. The caller frees it. */
char *secrets_mask_flags(const char *flags);
/* Masks a job, an answer or an array of them in place. Kernels, paths and quoted source lines stay. */
void secrets_mask_record(json_t *record);
