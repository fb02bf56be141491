/*
 * Masking secrets in what people share: a URL's password, and the value of a macro, variable or option that is
 * named like a key, a token, a secret or a password. Masking twice changes nothing more.
 */
#pragma once

#include "base/json.h"

/* Of words that are quoted as for a shell. Those without a secret stay as they are. The caller frees it. */
char *secrets_mask_flags(const char *flags);
/* Masks a job, an answer or an array of them in place. Kernels and paths stay. */
void secrets_mask_record(json_t *record);
/* Of source lines or a patch: strings, and for a name such as API_KEY also numbers and words in comments. A
 * variable's other values stay, as in `key = keys[i]`. The caller frees it. */
char *secrets_mask_source(const char *source);

/* These two are for files that must still compile, so a secret gives way to a placeholder of its form, such as
 * "xxxxxxxx" or 0x11111111. The second also replaces the secrets of `command` in the source. The caller frees both.
 */
char *secrets_replace_in_command(const char *command);
char *secrets_replace_in_source(const char *source, const char *command);
