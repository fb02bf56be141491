#include "advice/outlining.h"

#include "advice/thresholds.h"
#include "source/conditionals.h"
#include "source/scopes.h"

#include <string.h>

#define ONLY_IN_HEADERS "template constexpr consteval auto friend __device__ __global__"
#define ONLY_INLINE "inline __inline__ __forceinline__"
#define ONLY_IN_CLASSES "static virtual explicit override final"

/* The folder in a line such as #include <thrust/sort.h>, which the caller frees; or NULL. */
static char *included_folder(const struct source *source, int line)
{
    size_t length;
    const char *text = source_line(source, line, &length), *name = memchr(text, '<', length);
    const char *slash = name ? memchr(name, '/', length - (size_t)(name - text)) : NULL;

    return slash && starts_with(text + strspn(text, "# \t"), "include") && text[strspn(text, " \t")] == '#'
               ? xstrndup(name + 1, (size_t)(slash - name - 1))
               : NULL;
}

static bool can_move(const struct node *function, const scope_list *scopes)
{
    const struct source *source = function->source;

    for (const struct node *outer = function->parent; outer; outer = outer->parent)
        if (outer->kind != NODE_CLASS || outer->name == NO_TOKEN || token_is(source, outer->first, "template"))
            return false;
    return function->open != NO_TOKEN && !scopes_around(scopes, function->first)->is_unnamed &&
           (function->parent || !token_is(source, function->name - 1, "::")) &&
           tokens_find_deep(source, function->first, function->body, ONLY_IN_HEADERS) == NO_TOKEN &&
           !conditionals_around(source, token_at(source, function->first)->line) &&
           !conditionals_around(source, token_last_line(source, function->last));
}

static bool list_functions(struct outlining *outlining)
{
    const struct source *header = outlining->header;
    AUTO_SCOPES scope_list scopes = {0};

    scopes_read(header, &scopes);
    for (int at = 0; at < (int)header->tokens.count; at++) {
        if (!token_is(header, at, outlining->library) ||
            (!token_is(header, at + 1, "::") && !token_is(header, at - 1, "namespace =")))
            continue;
        const struct node *owner = token_at(header, at)->owner;
        struct node *function = owner ? node_enclosing(owner, NODE_FUNCTION) : NULL;
        if (!function || at < function->body || !can_move(function, &scopes))
            return false;
        VEC_PUSH(&outlining->functions, function);
        at = function->last;
    }
    return outlining->functions.count > 0 && outlining->functions.count <= MOST_MOVED_FUNCTIONS;
}

static bool list_lines(struct outlining *outlining)
{
    for (int line = 1; line <= (int)outlining->header->lines.count; line++) {
        AUTO_FREE char *folder = included_folder(outlining->header, line);

        if (!equals(folder, outlining->library))
            continue;
        if (conditionals_around(outlining->header, line))
            return false;
        VEC_PUSH(&outlining->lines, line);
    }
    return true;
}

bool outlining_find(struct outlining *outlining, const struct program *program)
{
    const struct source *header = program->sources.at[0];
    AUTO_STRINGS struct strings folders = {0};

    for (int line = 1; line <= (int)header->lines.count; line++) {
        AUTO_FREE char *folder = included_folder(header, line);

        if (folder)
            strings_add_new(&folders, folder);
    }
    VEC_EACH (folder, &folders) {
        struct outlining tried = {header, .library = xstrdup(*folder)};

        if (list_lines(&tried) && list_functions(&tried)) {
            *outlining = tried;
            return true;
        }
        outlining_fini(&tried);
    }
    return false;
}

void outlining_add_includes(const struct outlining *outlining, const struct source *source, edit_list *edits)
{
    int first = source_find_include(source, FIRST_INCLUDE);

    VEC_EACH (line, &outlining->lines) {
        size_t length;
        const char *text = source_line(outlining->header, *line, &length);
        AUTO_FREE char *directive = xstrndup(text, length);

        if (!strstr(source->text, directive))
            edits_add_line(edits, source, first ? conditionals_line_outside(source, first) : 1, directive);
    }
}

/* Takes out the tokens with the space before them. */
static void remove_tokens(const struct source *source, int first, int last, const char *instead, edit_list *edits)
{
    edits_add(edits, source, token_end_offset(source, first - 1),
              token_end_offset(source, last) - token_end_offset(source, first - 1), xstrdup(instead));
}

static void remove_words(const struct node *function, const char *words, edit_list *edits)
{
    const struct source *source = function->source;

    for (int at = function->first; at < function->body; at = token_after(source, at)) {
        uint32_t start = token_at(source, at)->offset;

        if (token_is(source, at, words) && at > function->open)
            remove_tokens(source, at, at, "", edits);
        else if (token_is(source, at, words))
            edits_add(edits, source, start, token_at(source, at + 1)->offset - start, xstrdup(""));
    }
}

static void remove_default_arguments(const struct node *function, edit_list *edits)
{
    const struct source *source = function->source;
    int close = token_at(source, function->open)->partner;

    for (int at = function->open + 1; (at = tokens_find(source, at, close - 1, "=")) != NO_TOKEN;) {
        int comma = tokens_find(source, at, close - 1, ","), end = comma == NO_TOKEN ? close : comma;

        remove_tokens(source, at, end - 1, "", edits);
        at = end;
    }
}

static void qualify(const struct node *function, edit_list *edits)
{
    const struct source *source = function->source;
    AUTO_FREE char *classes = xstrdup("");

    for (const struct node *outer = function->parent; outer; outer = outer->parent) {
        AUTO_FREE char *name = node_name(outer), *inner = classes;

        classes = xformat("%s::%s", name, inner);
    }
    edits_insert_before(edits, source, function->name - token_is(source, function->name - 1, "~"), classes);
}

/* With line feeds alone, and without the indent that its class gave it. */
static void add_definition(const struct node *function, const scope_list *scopes, struct text *lines)
{
    const struct source *source = function->source;
    const char *scope = scopes_around(scopes, function->first)->name;
    uint32_t start = token_at(source, function->first)->offset,
             line_start = source->lines.at[token_at(source, function->first)->line - 1];
    AUTO_FREE char *indent =
        xformat("\n%.*s", (int)strspn(source->text + line_start, " \t"), source->text + line_start);
    AUTO_TEXT struct text edited = {0}, plain = {0};
    AUTO_EDITS edit_list edits = {0};

    remove_words(function, ONLY_INLINE " " ONLY_IN_CLASSES, &edits);
    remove_default_arguments(function, &edits);
    qualify(function, &edits);
    edits_settle(&edits);
    edits_apply(&edits, source, start, token_end_offset(source, function->last), &edited);
    text_add_replacing(&plain, text_string(&edited), "\r\n", "\n");
    text_puts(lines, lines->length ? "\n" : "");
    if (scope[0])
        text_printf(lines, "\nnamespace %.*s {", (int)(strlen(scope) - strlen("::")), scope);
    text_puts(lines, "\n");
    text_add_replacing(lines, plain.data, indent, "\n");
    text_puts(lines, scope[0] ? "\n}" : "");
}

void outlining_edit(const struct outlining *outlining, const struct source *home, edit_list *edits)
{
    const struct source *header = outlining->header;
    AUTO_TEXT struct text definitions = {0}, in_home = {0};
    AUTO_SCOPES scope_list scopes = {0};

    scopes_read(header, &scopes);
    VEC_EACH (line, &outlining->lines)
        edits_remove_line(edits, header, *line);
    VEC_EACH (entry, &outlining->functions) {
        const struct node *function = *entry;
        int initialisers = tokens_find(header, function->open, function->body, ":");

        remove_words(function, function->parent ? ONLY_INLINE : ONLY_INLINE " static", edits);
        remove_tokens(header, initialisers == NO_TOKEN ? function->body : initialisers, function->last, ";", edits);
        add_definition(function, &scopes, &definitions);
    }
    text_add_replacing(&in_home, text_string(&definitions), "\n", source_line_end(home, 1));
    edits_append_line(edits, home, in_home.data);
}

void outlining_fini(struct outlining *outlining)
{
    free(outlining->library);
    free(outlining->lines.at);
    free(outlining->functions.at);
    *outlining = (struct outlining){0};
}
