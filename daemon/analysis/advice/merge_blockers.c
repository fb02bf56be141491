#include "advice/merge_blockers.h"

#include "base/path.h"
#include "base/sentences.h"
#include "includes/uses.h"

#include <ctype.h>
#include <string.h>

/* The name that an outermost node defines for this file, or NO_TOKEN. What is qualified was declared elsewhere. */
static int defined_name(const struct node *node)
{
    const struct source *source = node->source;
    int name = node->name != NO_TOKEN ? node->name : uses_first_name(node);
    bool only_declares =
        node->kind == NODE_DECLARATION &&
        (token_is(source, node->first, "extern template") || token_is(source, node->first + 1, "namespace") ||
         (node->name != NO_TOKEN && !token_is(source, node->first, "static")));

    return node->parent || node->kind == NODE_MACRO || only_declares || token_is(source, name - 1, "::") ? NO_TOKEN
                                                                                                         : name;
}

void merge_blockers_enter_names(const struct program *program, struct table *names)
{
    VEC_EACH (node, &program->nodes) {
        int name = defined_name(*node);

        if (name != NO_TOKEN)
            table_set(names, token_text((*node)->source, name), token_at((*node)->source, name)->length, *node);
    }
}

static bool is_file_local(const struct node *node)
{
    const char *keywords = node->kind == NODE_FUNCTION ? "static" : "static const constexpr";

    return tokens_find(node->source, node->first, defined_name(node), keywords) != NO_TOKEN;
}

bool merge_blockers_list_clashes(const struct table *names, const struct program *program, struct strings *clashes)
{
    VEC_EACH (node, &program->nodes) {
        int token = defined_name(*node);

        if (token == NO_TOKEN || !token_lookup(names, (*node)->source, token))
            continue;
        if (!is_file_local(*node))
            return false;
        AUTO_FREE char *name = tokens_text((*node)->source, token, token);
        strings_add_new(clashes, name);
    }
    return true;
}

void merge_blockers_list_readers(const struct catalog *catalog, const compile_list *members, const char *path,
                                 compile_list *readers)
{
    VEC_EACH (member, members)
        if (compiles_hold(catalog_readers(catalog, path), *member))
            VEC_PUSH(readers, *member);
}

bool merge_blockers_lacks_guard(struct catalog *catalog, const char *header)
{
    const struct source *source = catalog_source(catalog, header);

    return source && !strstr(source->text, "#pragma once");
}

/* The first line after the comments at the file's head, which may hold its licence. */
static int first_line_of_code(const struct source *source)
{
    const char *at = source->text + (starts_with(source->text, "\xef\xbb\xbf") ? 3 : 0);

    for (;;) {
        at += strspn(at, " \t\r\n");
        if (starts_with(at, "//"))
            at += strcspn(at, "\n");
        else if (starts_with(at, "/*") && strstr(at, "*/"))
            at = strstr(at, "*/") + 2;
        else
            return source_line_at(source, (size_t)(at - source->text));
    }
}

/* The name with its file's after it, in the name's own case. The caller frees it. */
static char *new_name(const struct source *source, const char *name)
{
    const char *base = path_base(source->path);
    char *renamed = xformat("%s_%.*s", name, (int)(path_suffix(base) - base), base);
    bool is_upper = !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");

    for (char *at = renamed + strlen(name); *at; at++)
        *at = (char)(!isalnum((unsigned char)*at) ? '_' : is_upper ? toupper((unsigned char)*at) : *at);
    return renamed;
}

/* The file was parsed with every branch of its #ifs, so each configuration gets the new name. */
static void rename_in(const struct source *source, const char *name, edit_list *edits)
{
    AUTO_FREE char *renamed = new_name(source, name);

    for (int i = 0; i < (int)source->tokens.count; i++)
        if (token_is(source, i, name) && !token_is(source, i - 1, ". ->"))
            edits_replace(edits, source, i, i, renamed);
}

static void rename_clashes(struct catalog *catalog, const struct unity *unity, edit_list *edits,
                           struct strings *all)
{
    struct table names = {0};

    VEC_EACH (member, &unity->members) {
        const struct program *program = catalog_program(catalog, (*member)->job.source);
        AUTO_STRINGS struct strings clashes = {0};

        merge_blockers_list_clashes(&names, program, &clashes);
        VEC_EACH (name, &clashes) {
            rename_in(program->sources.at[0], *name, edits);
            strings_add_new(all, *name);
        }
        merge_blockers_enter_names(program, &names);
    }
    table_fini(&names);
}

static bool is_read_twice(const struct catalog *catalog, const struct change *change, const char *header)
{
    VEC_EACH (unity, &change->unities) {
        AUTO_COMPILES compile_list readers = {0};

        merge_blockers_list_readers(catalog, &unity->members, header, &readers);
        if (readers.count > 1)
            return true;
    }
    return false;
}

char *merge_blockers_remove(struct catalog *catalog, const struct strings *unguarded, struct change *change)
{
    AUTO_STRINGS struct strings guarded = {0}, renamed = {0};
    AUTO_EDITS edit_list edits = {0};

    VEC_EACH (header, unguarded) {
        const struct source *source = catalog_source(catalog, *header);

        if (is_read_twice(catalog, change, *header)) {
            edits_add_line(&edits, source, first_line_of_code(source), "#pragma once");
            strings_add(&guarded, path_base(*header));
        }
    }
    VEC_EACH (unity, &change->unities)
        rename_clashes(catalog, unity, &edits, &renamed);
    change_add_edits(change, &edits);
    AUTO_FREE char *headers = sentences_list(&guarded), *names = sentences_list(&renamed);
    if (!edits.count)
        return NULL;
    return xformat("For that, the change %s%s%s%s%s%s.", guarded.count ? "adds #pragma once to " : "", headers,
                   guarded.count && renamed.count ? ", and " : "", renamed.count ? "renames " : "", names,
                   renamed.count ? " where several files have it" : "");
}
