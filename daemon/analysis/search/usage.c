#include "search/usage.h"

#include "nvcc/demangle.h"
#include "source/macros.h"

#include <ctype.h>
#include <string.h>

static bool has_word(const struct node *node, int end, const char *words)
{
    return tokens_find(node->source, node->first, end, words) != NO_TOKEN;
}

/* The next token after `at` that gives a name to what the node declares, or NO_TOKEN. */
static int next_name(const struct node *node, int at)
{
    const struct source *source = node->source;
    bool is_enum = has_word(node, node->last, "enum");

    /* An operator goes with the types that it takes, and a method with its class. */
    if (node->name != NO_TOKEN && token_is(source, node->name, "operator"))
        for (at = at < node->open ? node->open : at + 1; at < token_at(source, node->open)->partner; at++)
            if (token_is_word(source, at) && !token_is(source, at, "const") && token_is(source, at + 1, "& < ::"))
                return at;
    if (node->name != NO_TOKEN && at < node->name - 2 && token_is(source, node->name - 1, "::"))
        return node->name - 2;
    if (node->name != NO_TOKEN)
        return at < node->name ? node->name : NO_TOKEN;
    for (at = at < node->first ? node->first : at + 1; at < node->last;
         at = is_enum ? at + 1 : token_after(source, at)) {
        at = token_skip_angles(source, at);
        if (token_is_word(source, at) && token_is(source, at + 1, "= ; [ , { } :"))
            return at;
    }
    return NO_TOKEN;
}

int usage_first_name(const struct node *node)
{
    return next_name(node, NO_TOKEN);
}

bool usage_mentions(const struct node *node, const struct node *other)
{
    for (int name = usage_first_name(other); name != NO_TOKEN; name = next_name(other, name))
        for (int at = node->first; at <= node->last; at++)
            if (tokens_equal(node->source, at, other->source, name))
                return true;
    return false;
}

/* Whether it does something by being there, such as defining a symbol that other files link to. */
static bool stands_alone(const struct program *program, const struct node *node)
{
    const struct source *source = node->source;
    bool is_template = token_is(source, node->first, "template") && token_is(source, node->first + 1, "<") &&
                       !token_is(source, node->first + 2, ">");

    if (node->kind == NODE_MACRO || node->kind == NODE_CLASS || is_template)
        return false;
    if (node->kind == NODE_FUNCTION)
        return macros_find_mention(program, source, node->first, node->name,
                                   "inline static constexpr __forceinline__ __inline__") == NO_TOKEN;
    if (token_is(source, node->first, "template") || macros_is_complete(program, source, node->first))
        return true;
    return node->name == NO_TOKEN && node->first < node->last &&
           !has_word(node, node->last,
                     "extern using namespace typedef enum struct class constexpr const template static_assert");
}

static void use(struct usage *usage, struct node *node, struct table *words)
{
    VEC_PUSH(&usage->used, node);
    for (int at = node->first; at <= node->last; at++)
        if (token_is_word(node->source, at))
            table_set(words, token_text(node->source, at), token_at(node->source, at)->length, node);
}

static bool is_named(const struct node *node, const struct table *words)
{
    for (int name = usage_first_name(node); name != NO_TOKEN; name = next_name(node, name))
        if (token_lookup(words, node->source, name))
            return true;
    return false;
}

/* "a::b::", of the namespace whose name begins at the token. The caller frees it. */
static char *namespace_at(const struct source *source, int at)
{
    struct text name = {0};

    for (; token_is_word(source, at); at += 2) {
        text_printf(&name, "%.*s::", (int)token_at(source, at)->length, token_text(source, at));
        if (!token_is(source, at + 1, "::"))
            break;
    }
    return text_take(&name);
}

static void note_namespaces(struct usage *usage, const struct source *source)
{
    for (int at = 0; at < source->code_count; at++) {
        if (!token_is(source, at, "namespace"))
            continue;
        if (token_is(source, at - 1, "using")) {
            strings_add_owned(&usage->opened, namespace_at(source, at + 1));
        } else if (token_is(source, at + 2, "=")) {
            strings_add_owned(&usage->aliased, namespace_at(source, at + 3 + token_is(source, at + 3, "::")));
            table_set(&usage->aliases, token_text(source, at + 1), token_at(source, at + 1)->length,
                      usage->aliased.at[usage->aliased.count - 1]);
        }
    }
}

void usage_init(struct usage *usage, const struct unit *unit, const struct program *program,
                const struct source *main_source)
{
    struct table words = {0};

    *usage = (struct usage){.unit = unit, .program = program};
    VEC_EACH (source, &program->sources)
        if (!(*source)->is_library)
            note_namespaces(usage, *source);
    VEC_EACH (entry, &program->nodes) {
        struct node *node = *entry;

        if (node->parent || node->source->is_library)
            continue;
        if (node->source == main_source || stands_alone(program, node))
            use(usage, node, &words);
        else
            VEC_PUSH(&usage->unused, node);
    }
    for (size_t known = 0; known < usage->used.count;) {
        size_t kept = 0;

        known = usage->used.count;
        VEC_EACH (node, &usage->unused) {
            if (is_named(*node, &words))
                use(usage, *node, &words);
            else
                usage->unused.at[kept++] = *node;
        }
        usage->unused.count = kept;
    }
    table_fini(&words);
}

void usage_fini(struct usage *usage)
{
    free(usage->used.at);
    free(usage->unused.at);
    strings_fini(&usage->opened);
    strings_fini(&usage->aliased);
    table_fini(&usage->aliases);
}

static bool add_need(need_list *needs, int file, const char *name)
{
    const char *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;

    VEC_EACH (need, needs)
        if (need->file == file && equals(need->name, last))
            return true;
    if (file != NO_FILE)
        VEC_PUSH(needs, (struct need){file, xstrdup(last)});
    return file != NO_FILE;
}

/* Tries "a", "a::b", "a::b::c" within the namespace, and stops at the first that a library defines. */
static bool add_qualified(const struct usage *usage, const char *within, const struct source *source, int at,
                          need_list *needs)
{
    AUTO_TEXT struct text name = {0};

    text_puts(&name, within);
    for (; token_is_word(source, at); at += 2) {
        text_add(&name, token_text(source, at), token_at(source, at)->length);
        add_need(needs, unit_find_opener(usage->unit, name.data), name.data);
        if (add_need(needs, unit_find_definition(usage->unit, name.data), name.data))
            return true;
        if (!token_is(source, at + 1, "::"))
            break;
        text_puts(&name, "::");
    }
    /* A namespace may take its names from others in more than one step. */
    return !within[0] && strstr(name.data, "::") &&
           unit_is_library_namespace(usage->unit, name.data, strcspn(name.data, ":")) &&
           add_need(needs, unit_guess_definition(usage->unit, name.data), name.data);
}

/* A word that may as well be a variable of the user's is left for the compiler to ask for. */
void usage_add_needs(const struct usage *usage, const struct node *node, need_list *needs)
{
    const struct source *source = node->source;
    const struct program *program = usage->program;

    for (int at = node->first; at <= node->last; at++) {
        const struct node *function = token_lookup(&program->functions, source, at),
                          *class = token_lookup(&program->classes, source, at);
        bool is_inner =
            token_is(source, at - 1, ". ->") || (token_is(source, at - 1, "::") && token_is_word(source, at - 2));
        bool is_own = (function && !function->source->is_library) || (class && !class->source->is_library);
        bool is_used = token_is(source, at + 1, ":: < (") || token_is_word(source, at + 1) ||
                       isupper((unsigned char)*token_text(source, at));
        const char *aliased = token_is(source, at + 1, "::") ? token_lookup(&usage->aliases, source, at) : NULL;

        if (aliased && !is_inner)
            add_qualified(usage, aliased, source, at + 2, needs);
        if (!token_is_word(source, at) || is_inner || is_own || !is_used ||
            add_qualified(usage, "", source, at, needs))
            continue;
        VEC_EACH (opened, &usage->opened)
            add_qualified(usage, *opened, source, at, needs);
    }
}

static size_t name_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == ':')
        length++;
    return length;
}

void usage_add_tested_macros(const struct usage *usage, need_list *needs)
{
    VEC_EACH (file, &usage->unit->files) {
        for (size_t i = 0; file->is_own && i < file->source->lines.count; i++) {
            const char *at = file->source->text + file->source->lines.at[i];

            at += strspn(at, " \t");
            if (*at != '#' || !(starts_with(at + 1 + strspn(at + 1, " \t"), "if") ||
                                starts_with(at + 1 + strspn(at + 1, " \t"), "elif")))
                continue;
            for (const char *end = at + strcspn(at, "\n"); at < end; at += name_length(at) + 1) {
                AUTO_FREE char *name = xstrndup(at, name_length(at));

                add_need(needs, unit_find_definition(usage->unit, name), name);
            }
        }
    }
}

/* The last quoted name of each error: `namespace "cub" has no member "Sum"`, or gcc's `'sort' is not a member of
 * 'std'`. */
void usage_add_missing(const struct usage *usage, const char *messages, need_list *needs)
{
    for (const char *error = messages; (error = strstr(error, "error"));) {
        const char *end = strchrnul(error, '\n');
        AUTO_FREE char *scope = NULL;

        for (const char *at = error + 1; at < end; at++) {
            if (!strchr("\"'\x98", at[-1]) || !name_length(at))
                continue;
            AUTO_FREE char *quoted = xstrndup(at, name_length(at));
            AUTO_FREE char *name = demangle_unversioned(quoted);
            AUTO_FREE char *member = xformat("%s::%s", scope ? scope : "", name);
            bool is_scope = unit_is_library_namespace(usage->unit, name, strcspn(name, ":")) && !scope &&
                            starts_with(at - strlen("namespace \""), "namespace");

            if (is_scope)
                scope = xstrdup(name);
            else if (!add_need(needs, unit_find_definition(usage->unit, member), name) &&
                     !add_need(needs, unit_find_definition(usage->unit, name), name))
                add_need(needs, unit_guess_definition(usage->unit, name), name);
        }
        error = end;
    }
}

void usage_free_needs(need_list *needs)
{
    VEC_EACH (need, needs)
        free(need->name);
    free(needs->at);
    *needs = (need_list){0};
}
