#include "includes/uses.h"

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

int uses_first_name(const struct node *node)
{
    return next_name(node, NO_TOKEN);
}

static void enter(struct table *table, const struct source *source, const struct token *token)
{
    if (token->kind == TOKEN_WORD)
        table_set(table, source->text + token->offset, token->length, (void *)source);
}

void uses_enter_words(const struct node *node, struct table *words)
{
    for (int at = node->first; at <= node->last; at++)
        enter(words, node->source, token_at(node->source, at));
}

void uses_enter_names(const struct node *node, struct table *names)
{
    for (int name = uses_first_name(node); name != NO_TOKEN; name = next_name(node, name))
        enter(names, node->source, token_at(node->source, name));
}

bool uses_has_word(const struct node *node, const struct table *names)
{
    for (int at = node->first; at <= node->last; at++)
        if (token_is_word(node->source, at) && token_lookup(names, node->source, at))
            return true;
    return false;
}

bool uses_declares_word(const struct node *node, const struct table *words)
{
    for (int name = uses_first_name(node); name != NO_TOKEN; name = next_name(node, name))
        if (token_lookup(words, node->source, name))
            return true;
    return false;
}

int uses_file_of(const struct uses *uses, const struct node *node)
{
    return table_get_index(&uses->file_by_source, &node->source, sizeof(node->source));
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

/* What another configuration compiles of a file that is in use, and what its #ifs test, counts as in use too. */
static void use_file(struct uses *uses, int file, struct table *words)
{
    if (file == NO_FILE || uses->has_used[file] || !uses->unit->files.at[file].source)
        return;
    const struct source *source = uses->unit->files.at[file].source;
    uses->has_used[file] = true;
    VEC_EACH (token, &source->left_out)
        enter(words, source, token);
    VEC_EACH (token, &source->tested) {
        enter(words, source, token);
        enter(&uses->tested, source, token);
    }
}

static void use(struct uses *uses, struct node *node, struct table *words)
{
    VEC_PUSH(&uses->used, node);
    uses_enter_words(node, words);
    use_file(uses, uses_file_of(uses, node), words);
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

static void note_namespaces(struct uses *uses, const struct source *source)
{
    for (int at = 0; at < source->code_count; at++) {
        if (!token_is(source, at, "namespace"))
            continue;
        if (token_is(source, at - 1, "using")) {
            strings_add_owned(&uses->opened, namespace_at(source, at + 1));
        } else if (token_is(source, at + 2, "=")) {
            strings_add_owned(&uses->aliased, namespace_at(source, at + 3 + token_is(source, at + 3, "::")));
            table_set(&uses->aliases, token_text(source, at + 1), token_at(source, at + 1)->length,
                      uses->aliased.at[uses->aliased.count - 1]);
        }
    }
}

void uses_init(struct uses *uses, const struct unit *unit, const struct program *program,
               const struct source *main_source)
{
    struct table words = {0};

    *uses =
        (struct uses){.unit = unit, .program = program, .has_used = xcalloc(unit->files.count + 1, sizeof(bool))};
    VEC_EACH (file, &unit->files)
        if (file->source)
            table_set_index(&uses->file_by_source, &file->source, sizeof(file->source),
                            (int)(file - unit->files.at));
    use_file(uses, unit->files.count ? 0 : NO_FILE, &words);
    VEC_EACH (source, &program->sources)
        if (!(*source)->is_library)
            note_namespaces(uses, *source);
    VEC_EACH (entry, &program->nodes) {
        struct node *node = *entry;

        if (node->parent || node->source->is_library)
            continue;
        if (node->source == main_source || stands_alone(program, node))
            use(uses, node, &words);
        else
            VEC_PUSH(&uses->unused, node);
    }
    for (size_t known = 0; known < uses->used.count;) {
        size_t kept = 0;

        known = uses->used.count;
        VEC_EACH (node, &uses->unused) {
            if (uses_declares_word(*node, &words))
                use(uses, *node, &words);
            else
                uses->unused.at[kept++] = *node;
        }
        uses->unused.count = kept;
    }
    table_fini(&words);
}

void uses_fini(struct uses *uses)
{
    free(uses->used.at);
    free(uses->unused.at);
    strings_fini(&uses->opened);
    strings_fini(&uses->aliased);
    table_fini(&uses->aliases);
    table_fini(&uses->tested);
    table_fini(&uses->file_by_source);
    free(uses->has_used);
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
static bool add_qualified(const struct uses *uses, const char *within, const struct source *source, int at,
                          need_list *needs)
{
    AUTO_TEXT struct text name = {0};

    text_puts(&name, within);
    for (; token_is_word(source, at); at += 2) {
        text_add(&name, token_text(source, at), token_at(source, at)->length);
        add_need(needs, unit_find_opener(uses->unit, name.data), name.data);
        if (add_need(needs, unit_find_definition(uses->unit, name.data), name.data))
            return true;
        if (!token_is(source, at + 1, "::"))
            break;
        text_puts(&name, "::");
    }
    /* A namespace may take its names from others in more than one step. */
    return !within[0] && strstr(name.data, "::") &&
           unit_is_library_namespace(uses->unit, name.data, strcspn(name.data, ":")) &&
           add_need(needs, unit_guess_definition(uses->unit, name.data), name.data);
}

/* A library's type in a prototype, as in check(cublasStatus_t). */
static bool is_bare_type(const struct source *source, int at)
{
    const struct token *token = token_at(source, at);

    return token->length > 2 && memcmp(token_text(source, at) + token->length - 2, "_t", 2) == 0 &&
           token_is(source, at - 1, "( , const <") && token_is(source, at + 1, ") , * & >");
}

/* A word that may as well be a variable of the user's is left for the compiler to ask for. */
void uses_add_needs(const struct uses *uses, const struct node *node, need_list *needs)
{
    const struct source *source = node->source;
    const struct program *program = uses->program;

    for (int at = node->first; at <= node->last; at++) {
        const struct node *function = token_lookup(&program->functions, source, at),
                          *class = token_lookup(&program->classes, source, at);
        bool is_inner =
            token_is(source, at - 1, ". ->") || (token_is(source, at - 1, "::") && token_is_word(source, at - 2));
        bool is_own = (function && !function->source->is_library) || (class && !class->source->is_library);
        bool is_used = token_is(source, at + 1, ":: < (") || token_is_word(source, at + 1) ||
                       isupper((unsigned char)*token_text(source, at)) || is_bare_type(source, at);
        const char *aliased = token_is(source, at + 1, "::") ? token_lookup(&uses->aliases, source, at) : NULL;

        if (aliased && !is_inner)
            add_qualified(uses, aliased, source, at + 2, needs);
        if (!token_is_word(source, at) || is_inner || is_own || !is_used ||
            add_qualified(uses, "", source, at, needs))
            continue;
        VEC_EACH (opened, &uses->opened)
            add_qualified(uses, *opened, source, at, needs);
    }
}

void uses_add_left_out(const struct uses *uses, const struct source *source, need_list *needs)
{
    struct source skipped = {.text = source->text, .tokens = source->left_out};

    if (source->left_out.count)
        uses_add_needs(uses, &(struct node){.source = &skipped, .last = (int)source->left_out.count - 1}, needs);
}

static size_t name_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == ':')
        length++;
    return length;
}

void uses_add_tested_macros(const struct uses *uses, need_list *needs)
{
    VEC_EACH (file, &uses->unit->files) {
        for (size_t i = 0; file->is_own && i < file->source->tested.count; i++) {
            const struct token *word = &file->source->tested.at[i];
            AUTO_FREE char *name = xstrndup(file->source->text + word->offset, word->length);

            add_need(needs, unit_find_definition(uses->unit, name), name);
        }
    }
}

/* The last quoted name of each error: `namespace "cub" has no member "Sum"`, or gcc's `'sort' is not a member of
 * 'std'`. */
void uses_add_missing(const struct uses *uses, const failure_list *errors, need_list *needs)
{
    VEC_EACH (failure, errors) {
        const char *error = strcasestr(failure->message, "error"), *end = error ? error + strlen(error) : NULL;
        AUTO_FREE char *scope = NULL;

        for (const char *at = error; at && ++at < end;) {
            if (!strchr("\"'\x98", at[-1]) || !name_length(at))
                continue;
            AUTO_FREE char *quoted = xstrndup(at, name_length(at));
            AUTO_FREE char *name = demangle_unversioned(quoted);
            AUTO_FREE char *member = xformat("%s::%s", scope ? scope : "", name);
            bool is_scope = unit_is_library_namespace(uses->unit, name, strcspn(name, ":")) && !scope &&
                            starts_with(at - strlen("namespace \""), "namespace");

            if (is_scope)
                scope = xstrdup(name);
            else if (!add_need(needs, unit_find_definition(uses->unit, member), name) &&
                     !add_need(needs, unit_find_definition(uses->unit, name), name))
                add_need(needs, unit_guess_definition(uses->unit, name), name);
        }
    }
}

void uses_free_needs(need_list *needs)
{
    VEC_EACH (need, needs)
        free(need->name);
    free(needs->at);
    *needs = (need_list){0};
}
