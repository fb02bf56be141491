/* What a compiler's messages say. */
#pragma once

#include "base/json.h"

enum failure_kind {
    FAILURE_NONE,
    FAILURE_SHARED_MEMORY,
    FAILURE_CONSTANT_MEMORY,
    FAILURE_PARAMETER_SPACE,
    FAILURE_REGISTERS,
    FAILURE_CRASH,
    FAILURE_OLIMIT,
    FAILURE_OTHER,
};

/* Owns its strings; those that the message doesn't give are NULL. */
struct failure {
    enum failure_kind kind;
    char *message; /* its line of the output */
    char *tool, *function;
    char *file; /* as printed */
    int line;
    int64_t size, limit; /* -1 when not given */
};

/* The first failure in `output`. "Olimit was exceeded" counts as one, though it is only a warning. */
void diagnostics_find_failure(const char *output, struct failure *failure);
/* Owns its failures. */
typedef VEC(struct failure) failure_list;
/* Appends every failure in `output`, in order. */
void diagnostics_list(const char *output, failure_list *failures);
/* Whether one of them is at these lines of the file, whose path is absolute. */
bool diagnostics_blame(const failure_list *failures, const char *path, int first_line, int last_line);
void diagnostics_free_list(failure_list *failures);
#define AUTO_FAILURES __attribute__((cleanup(diagnostics_free_list)))
/* Reads one line as a failure, whatever it says. */
void diagnostics_read_line(const char *line, size_t length, struct failure *failure);
void diagnostics_fini(struct failure *failure);
/* Whether two messages are the same but for their file, line and figures. */
bool diagnostics_alike(const struct failure *a, const struct failure *b);
/* {"function", "size", "limit"}, or null. */
json_t *diagnostics_olimit_json(const char *output);
