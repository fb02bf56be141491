#include "nvcc/diagnostics.h"

#include "base/path.h"

#include <ctype.h>
#include <string.h>

#define OLIMIT_PHRASE "Olimit was exceeded"

static const struct {
    const char *phrase;
    enum failure_kind kind;
} phrases[] = {
    {OLIMIT_PHRASE, FAILURE_OLIMIT},
    {"too much shared data", FAILURE_SHARED_MEMORY},
    {"too much global constant data", FAILURE_CONSTANT_MEMORY},
    {"too much constant", FAILURE_CONSTANT_MEMORY},
    {"parameter space", FAILURE_PARAMETER_SPACE},
    {"Insufficient registers", FAILURE_REGISTERS},
    {"Register allocation failed", FAILURE_REGISTERS},
    {"died due to signal", FAILURE_CRASH},
    {"died with status", FAILURE_CRASH},
    {"Segmentation fault", FAILURE_CRASH},
    {"Internal Compiler Error", FAILURE_CRASH},
    {"Internal error", FAILURE_CRASH},
    {"LLVM ERROR", FAILURE_CRASH},
    {"error:", FAILURE_OTHER},
    {"error #", FAILURE_OTHER},
    {"error   :", FAILURE_OTHER},
    {"fatal   :", FAILURE_OTHER},
};

static enum failure_kind classify(const char *line)
{
    for (size_t i = 0; i < COUNT(phrases); i++)
        if (strcasestr(line, phrases[i].phrase))
            return phrases[i].kind;
    return FAILURE_NONE;
}

static char *name_after(const char *line, const char *phrase)
{
    const char *at = strstr(line, phrase);

    if (!at)
        return NULL;
    at += strlen(phrase);
    at += strspn(at, " '\"");
    size_t length = strcspn(at, " '\";,:(");
    while (length && at[length - 1] == '.')
        length--;
    return length ? xstrndup(at, length) : NULL;
}

/* The first number above zero that follows `phrase`, or -1. */
static int64_t number_after(const char *text, const char *phrase)
{
    for (const char *at = text; (at = strcasestr(at, phrase));) {
        at += strlen(phrase);
        at += strspn(at, " =:(");
        int64_t number = isdigit((unsigned char)*at) ? strtoll(at, NULL, 0) : 0;
        if (number > 0)
            return number;
    }
    return -1;
}

/* The front end writes "file(12): …", ptxas "ptxas file, line 12; …" and host compilers "file:12:3: …". */
static void read_position(const char *line, struct failure *failure)
{
    const char *start = starts_with(line, "ptxas ") ? line + 6 : line;

    for (const char *at = start; *at && !starts_with(at, ": "); at++) {
        size_t lead = starts_with(at, ", line ") ? 7 : *at == '(' || *at == ':' ? 1 : 0;
        size_t digits = strspn(at + lead, "0123456789");

        if (lead && digits && digits < 9 && at > start && at[lead + digits] && strchr("):;", at[lead + digits])) {
            failure->file = xstrndup(start, (size_t)(at - start));
            failure->line = (int)strtol(at + lead, NULL, 10);
            return;
        }
    }
}

static void read_sizes(const char *line, struct failure *failure)
{
    if (failure->kind == FAILURE_SHARED_MEMORY || failure->kind == FAILURE_CONSTANT_MEMORY) {
        failure->size = number_after(line, " data");
        failure->limit = number_after(line, "bytes,");
    } else if (failure->kind == FAILURE_PARAMETER_SPACE) {
        failure->size = number_after(line, "(");
        failure->limit = number_after(line, "max") > 0 ? number_after(line, "max") : number_after(line, "bytes,");
    } else if (failure->kind == FAILURE_OLIMIT) {
        /* Open64 gave the function's size as the -OPT:Olimit=N that would admit it. */
        int64_t size = number_after(line, "size"), option = number_after(line, "Olimit");

        failure->size = size > 0 ? size : option;
        failure->limit = number_after(line, " limit");
        if (failure->limit < 0 && size > 0 && option != size)
            failure->limit = option;
    }
}

void diagnostics_read_line(const char *line, size_t length, struct failure *failure)
{
    static const char *const tools[] = {"ptxas", "nvlink", "cicc", "cudafe++"};
    char *message = xstrndup(line, length - (length && line[length - 1] == '\r'));
    enum failure_kind kind = classify(message);

    *failure = (struct failure){.kind = kind ? kind : FAILURE_OTHER, .message = message, .size = -1, .limit = -1};
    for (size_t i = 0; i < COUNT(tools) && !failure->tool; i++) {
        AUTO_FREE char *quoted = xformat("%s'", tools[i]);

        if (starts_with(message, tools[i]) || strstr(message, quoted))
            failure->tool = xstrdup(tools[i]);
    }
    failure->function = name_after(message, kind == FAILURE_OTHER ? "function '" : "function ");
    read_position(message, failure);
    read_sizes(message, failure);
}

/* Gives what follows the line of the first failure, or NULL when there is none. */
static const char *read_next(const char *output, struct failure *failure)
{
    *failure = (struct failure){.size = -1, .limit = -1};
    for (const char *line = output; *line;) {
        size_t length = strcspn(line, "\n");
        AUTO_FREE char *copy = xstrndup(line, length);
        enum failure_kind kind = classify(copy);

        if (kind != FAILURE_NONE && (kind == FAILURE_OLIMIT || !strcasestr(copy, "warning"))) {
            diagnostics_read_line(line, length, failure);
            if (kind == FAILURE_OLIMIT && failure->size < 0)
                read_sizes(line, failure); /* The advice may be wrapped onto the next lines. */
            return line + length;
        }
        line += length + (line[length] != '\0');
    }
    return NULL;
}

void diagnostics_find_failure(const char *output, struct failure *failure)
{
    read_next(output, failure);
}

void diagnostics_list(const char *output, failure_list *failures)
{
    for (struct failure failure; (output = read_next(output, &failure));)
        VEC_PUSH(failures, failure);
}

bool diagnostics_blame(const failure_list *failures, const char *path, int first_line, int last_line)
{
    VEC_EACH (failure, failures) {
        AUTO_FREE char *file = failure->file ? path_absolute("/", failure->file) : NULL;

        if (equals(file, path) && failure->line >= first_line && failure->line <= last_line)
            return true;
    }
    return false;
}

void diagnostics_free_list(failure_list *failures)
{
    VEC_EACH (failure, failures)
        diagnostics_fini(failure);
    free(failures->at);
    *failures = (failure_list){0};
}

void diagnostics_fini(struct failure *failure)
{
    free(failure->message);
    free(failure->tool);
    free(failure->function);
    free(failure->file);
    *failure = (struct failure){0};
}

static char *gist(const struct failure *failure)
{
    const char *colon = strstr(failure->message, ": ");
    struct text letters = {0};

    for (const char *at = colon ? colon : failure->message; *at; at++)
        if (isalpha((unsigned char)*at))
            text_add(&letters, at, 1);
    return text_take(&letters);
}

bool diagnostics_alike(const struct failure *a, const struct failure *b)
{
    if (a->kind != FAILURE_OTHER || b->kind != FAILURE_OTHER)
        return a->kind == b->kind;
    AUTO_FREE char *first = gist(a);
    AUTO_FREE char *second = gist(b);
    return equals(first, second);
}

json_t *diagnostics_olimit_json(const char *output)
{
    const char *at = strstr(output, OLIMIT_PHRASE);
    struct failure failure;

    if (!at)
        return json_null();
    diagnostics_find_failure(at, &failure);
    json_t *olimit = json_pack("{s:o,s:o,s:o}", "function", json_of_string(failure.function), "size",
                               json_of_known(failure.size), "limit", json_of_known(failure.limit));
    diagnostics_fini(&failure);
    return olimit;
}
