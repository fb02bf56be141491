/* The answer of `check`, for a terminal, a pull request and a code scanner. The caller frees every `char *`. */
#pragma once

#include "base/json.h"

void findings_print(const json_t *answer);
/* As the workflow commands of GitHub Actions. */
void findings_print_annotations(const json_t *answer);
char *findings_markdown(const json_t *answer);
char *findings_sarif(const json_t *answer);

/* What those share. */
char *findings_verdict(const json_t *answer);
/* A new array of the findings, in which the first of many like ones in a template stands for its "alike" others. */
json_t *findings_folded(const json_t *answer);
/* The kernel or template that a finding is about, or NULL. */
char *findings_subject(const json_t *finding);
/* That and the message, on one line. */
char *findings_describe(const json_t *finding);
/* Of a cause's fix, or else its suggestion; NULL if it has neither. The caller frees it. */
char *findings_describe_fix(const json_t *cause);
/* A file's name from the root of the checkout, where code hosts look for it. Absolute for one outside. */
char *findings_name_in_checkout(const char *file);
