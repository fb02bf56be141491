#include "advice/device_guards.h"

#include "advice/thresholds.h"
#include "base/path.h"
#include "nvcc/diagnostics.h"
#include "source/conditionals.h"

#include <string.h>

static int first_line(const struct node *node)
{
    return token_at(node->source, node->first)->line;
}

static int last_line(const struct node *node)
{
    return token_last_line(node->source, node->last);
}

/* Hiding a virtual function would change its class. */
static bool can_be_hidden(const struct node *function)
{
    const struct source *source = function->source;
    int next = function->last + 1 + token_is(source, function->last + 1, ";");

    return conditionals_around(source, first_line(function)) == conditionals_around(source, last_line(function)) &&
           (!function->first || token_last_line(source, function->first - 1) < first_line(function)) &&
           (next >= source->code_count || token_at(source, next)->line > last_line(function)) &&
           tokens_find(source, function->first, function->body, "virtual override final") == NO_TOKEN;
}

/* This configuration is compiled, but another might call the function from a branch that this one skips. */
static bool is_named_under_condition(const struct source *source, const struct node *function)
{
    for (int at = 0; at < source->code_count; at++)
        if (tokens_equal(source, at, function->source, function->name) &&
            conditionals_around(source, token_at(source, at)->line))
            return true;
    return false;
}

static bool is_or_launches_kernel(const struct node *function)
{
    const char *first = token_text(function->source, function->first),
               *body = token_text(function->source, function->body),
               *last = token_text(function->source, function->last);

    return memmem(first, (size_t)(body - first), "_global__", strlen("_global__")) ||
           memmem(body, (size_t)(last - body), "<<<", strlen("<<<"));
}

/* Without a constructor, an operator or one of several overloads, a later call would quietly mean something else.
 */
static bool has_stand_in(const struct program *program, const struct node *function)
{
    const struct source *source = function->source;

    if (token_is(source, function->name, "operator") ||
        (function->parent && tokens_equal(source, function->name, source, function->parent->name)))
        return true;
    VEC_EACH (other, &program->nodes)
        if (*other != function && (*other)->open != NO_TOKEN && (*other)->parent == function->parent &&
            tokens_equal(source, (*other)->name, source, function->name) && (*other)->kind == NODE_FUNCTION &&
            !is_or_launches_kernel(*other))
            return true;
    return false;
}

static bool holds(const node_list *functions, const struct node *function)
{
    VEC_EACH (known, functions)
        if (*known == function)
            return true;
    return false;
}

static bool add(const struct source *user, const struct program *header, struct node *function,
                node_list *functions)
{
    if (!can_be_hidden(function) || has_stand_in(header, function) || is_named_under_condition(user, function))
        return false;
    if (!holds(functions, function))
        VEC_PUSH(functions, function);
    return functions->count <= MOST_HIDDEN_FUNCTIONS;
}

/* A header that asks whether nvcc reads it has seen to that itself. */
bool device_guards_find(struct catalog *catalog, const struct compile *compile, node_list *functions)
{
    const struct source *user = catalog_source(catalog, compile->job.source);

    VEC_EACH (path, catalog_files_of(catalog, compile)) {
        const struct program *program = catalog_program(catalog, *path);
        const char *text = program ? program->sources.at[0]->text : NULL;
        bool is_source = equals(*path, compile->job.source) || ends_with(*path, ".cu");

        if (!text || !user || (is_source && (strstr(text, "<<<") || strstr(text, "_global__"))))
            return false;
        if (strstr(text, "__CUDACC__") || strstr(text, DEVICE_GUARD_MACRO))
            continue;
        VEC_EACH (node, &program->nodes)
            if ((*node)->kind == NODE_FUNCTION && is_or_launches_kernel(*node) &&
                !add(user, program, *node, functions))
                return false;
    }
    return true;
}

bool device_guards_learn(struct catalog *catalog, const struct compile *compile, const char *messages,
                         node_list *functions)
{
    const struct source *user = catalog_source(catalog, compile->job.source);
    AUTO_FAILURES failure_list errors = {0};
    size_t known = functions->count;

    diagnostics_list(messages, &errors);
    VEC_EACH (path, catalog_files_of(catalog, compile)) {
        if (equals(*path, compile->job.source) || ends_with(*path, ".cu"))
            continue;
        VEC_EACH (node, &catalog_program(catalog, *path)->nodes)
            if ((*node)->kind == NODE_FUNCTION && functions->count < MOST_HIDDEN_FUNCTIONS &&
                diagnostics_blame(&errors, *path, first_line(*node), last_line(*node)))
                add(user, catalog_program(catalog, *path), *node, functions);
    }
    return functions->count > known;
}

/* With the comment right above it, unless that heads the file. */
static int line_before_comment(const struct node *function)
{
    const struct source *source = function->source;
    int line = first_line(function), above = function->first ? token_last_line(source, function->first - 1) : 0;

    for (size_t length; line - 1 > above; line--) {
        const char *text = source_line(source, line - 1, &length);
        size_t indent = strspn(text, " \t");

        if (indent >= length || text[indent] == '#')
            return line;
    }
    return above ? line : first_line(function);
}

/* Whether one of the functions has that token, and no #if lies between it and the neighbour. */
static bool is_hidden_too(const node_list *functions, const struct node *neighbour, int token)
{
    const struct source *source = neighbour->source;
    int line = token_at(source, token)->line;

    VEC_EACH (function, functions)
        if ((*function)->source == source && (*function)->first <= token && token <= (*function)->last)
            return !(token < neighbour->first ? conditionals_divide(source, line, first_line(neighbour))
                                              : conditionals_divide(source, last_line(neighbour), line));
    return false;
}

static bool is_read_by(const struct catalog *catalog, const struct source *header, const compile_list *compiles)
{
    VEC_EACH (reader, catalog_readers(catalog, header->path))
        if (compiles_hold(compiles, *reader))
            return true;
    return false;
}

void device_guards_edit(const struct catalog *catalog, const node_list *functions, const compile_list *compiles,
                        edit_list *edits, struct strings *headers)
{
    VEC_EACH (entry, functions) {
        const struct node *function = *entry;
        const struct source *source = function->source;

        if (!is_read_by(catalog, source, compiles))
            continue;
        strings_add_new(headers, path_base(source->path));
        if (!is_hidden_too(functions, function, function->first - 1))
            edits_add_line(edits, source, line_before_comment(function), "#ifndef " DEVICE_GUARD_MACRO);
        if (is_hidden_too(functions, function, function->last + 1))
            continue;
        if ((size_t)last_line(function) < source->lines.count)
            edits_add_line(edits, source, last_line(function) + 1, "#endif");
        else
            edits_append_line(edits, source, "#endif");
    }
}
