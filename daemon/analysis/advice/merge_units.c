#include "advice/merge_units.h"

#include "base/path.h"
#include "search/usage.h"

#include <string.h>

#define MERGED_MACRO "COMPILED_AS_ONE_FILE"

/* A unit in the making. */
struct draft {
    struct merge_unit unit;
    char *key;
    struct table names;
};

/* A macro before an #include may change what the header means, and the header is read only once. */
static bool configures_headers(const struct source *source)
{
    int last = catalog_last_include(source);

    VEC_EACH (name, &source->macros)
        if (token_at(source, *name)->line < last)
            return true;
    return false;
}

static const struct program *mergeable_program(struct advisor *advisor, const struct compile *compile)
{
    const char *path = compile->job.source;
    bool is_candidate = advisor_is_plain(advisor, compile) && !strpbrk(path, "\"\\\r\n") &&
                        compile->shared_s >= MERGED_PARSING_SHARE * compile_cpu_s(compile) &&
                        catalog_is_read_once(&advisor->catalog, path);
    const struct program *program = is_candidate ? catalog_program(&advisor->catalog, path) : NULL;

    /* A file with a main is a program of its own, and may share the others with further programs. */
    return program && !configures_headers(program->sources.at[0]) && !catalog_has_main(&advisor->catalog, compile)
               ? program
               : NULL;
}

/* Equal for compiles with one command whose objects, as far as is known, go into the same programs. */
static char *key_of(const struct catalog *catalog, const struct compile *compile)
{
    const struct command *command = catalog_command(catalog, compile);
    AUTO_FREE char *destination = catalog_destination(catalog, compile);
    struct text key = {0};

    text_printf(&key, "%s\n%s\n%s", command->cwd, command->words.at[command->compiler_word], destination);
    VEC_EACH (argument, &command->arguments) {
        enum role role = argument->role;
        bool is_own = role == ROLE_SOURCE || role == ROLE_OUTPUT || role == ROLE_DEPFILE ||
                      role == ROLE_SIDE_OUTPUT || strstr(command->words.at[argument->first], "-frandom-seed");

        for (size_t i = 0; !is_own && i < argument->count; i++)
            text_printf(&key, "\n%s", command->words.at[argument->first + i]);
    }
    return text_take(&key);
}

/* The name that an outermost node defines for this file, or NO_TOKEN. What is qualified was declared elsewhere. */
static int defined_name(const struct node *node)
{
    const struct source *source = node->source;
    int name = node->name != NO_TOKEN ? node->name : usage_first_name(node);
    bool only_declares =
        node->kind == NODE_DECLARATION &&
        (token_is(source, node->first, "extern template") || token_is(source, node->first + 1, "namespace") ||
         (node->name != NO_TOKEN && !token_is(source, node->first, "static")));

    return node->parent || node->kind == NODE_MACRO || only_declares || token_is(source, name - 1, "::") ? NO_TOKEN
                                                                                                         : name;
}

/* Two of one name either don't compile or, worse, overload each other. */
static bool clashes(const struct draft *draft, const struct program *program)
{
    VEC_EACH (node, &program->nodes)
        if (defined_name(*node) != NO_TOKEN && token_lookup(&draft->names, (*node)->source, defined_name(*node)))
            return true;
    return false;
}

/* The readers of each header that gives every file a variable of its own. Merged, they would share one. */
typedef VEC(const compile_list *) sharer_lists;

static sharer_lists list_sharers(struct catalog *catalog)
{
    sharer_lists sharers = {0};

    VEC_EACH (path, &catalog->paths)
        if (catalog_readers(catalog, *path)->count > 1 &&
            catalog_has_state(catalog, *path, "static __device__ __constant__ __managed__"))
            VEC_PUSH(&sharers, catalog_readers(catalog, *path));
    return sharers;
}

static bool shares_state(const sharer_lists *sharers, const struct draft *draft, const struct compile *compile)
{
    VEC_EACH (readers, sharers)
        if (compiles_hold(*readers, compile))
            VEC_EACH (member, &draft->unit.members)
                if (compiles_hold(*readers, *member))
                    return true;
    return false;
}

static void join(struct draft *draft, const struct compile *compile, const struct program *program)
{
    VEC_PUSH(&draft->unit.members, compile);
    VEC_EACH (node, &program->nodes) {
        int name = defined_name(*node);

        if (name != NO_TOKEN)
            table_set(&draft->names, token_text((*node)->source, name), token_at((*node)->source, name)->length,
                      *node);
    }
}

static int by_path(const void *first, const void *second)
{
    return strcmp((*(const struct compile *const *)first)->job.source,
                  (*(const struct compile *const *)second)->job.source);
}

void merge_units_plan(struct advisor *advisor, merge_unit_list *units)
{
    AUTO_COMPILES compile_list compiles = {0};
    VEC(struct draft) drafts = {0};
    sharer_lists sharers = list_sharers(&advisor->catalog);

    VEC_EACH (compile, &advisor->catalog.compiles)
        VEC_PUSH(&compiles, *compile);
    VEC_SORT(&compiles, by_path); /* Neighbours tend to share their headers, and to be edited together. */
    VEC_EACH (compile, &compiles) {
        const struct program *program = mergeable_program(advisor, *compile);
        AUTO_FREE char *key = program ? key_of(&advisor->catalog, *compile) : NULL;
        size_t i = drafts.count > MOST_MERGED ? drafts.count - MOST_MERGED : 0;

        if (!program)
            continue;
        while (i < drafts.count &&
               (drafts.at[i].unit.members.count == MOST_MERGED || !equals(drafts.at[i].key, key) ||
                clashes(&drafts.at[i], program) || shares_state(&sharers, &drafts.at[i], *compile)))
            i++;
        if (i == drafts.count)
            VEC_PUSH(&drafts, (struct draft){.key = xstrdup(key)});
        join(&drafts.at[i], *compile, program);
    }
    VEC_EACH (draft, &drafts) {
        if (draft->unit.members.count > 1)
            VEC_PUSH(units, draft->unit);
        else
            compiles_fini(&draft->unit.members);
        free(draft->key);
        table_fini(&draft->names);
    }
    free(drafts.at);
    free(sharers.at);
}

/* A member's macros end with it, where a later member has the word. */
static void add_undefinitions(struct catalog *catalog, const struct merge_unit *unit, size_t index,
                              struct text *lines)
{
    const struct source *source = catalog_source(catalog, unit->members.at[index]->job.source);
    AUTO_STRINGS struct strings ended = {0};

    VEC_EACH (token, &source->macros) {
        AUTO_FREE char *name = tokens_text(source, *token, *token);

        for (size_t i = index + 1; i < unit->members.count && !strings_contain(&ended, name); i++) {
            if (strstr(catalog_source(catalog, unit->members.at[i]->job.source)->text, name)) {
                text_printf(lines, "\n#undef %s", name);
                strings_add(&ended, name);
            }
        }
    }
}

char *merge_unit_lines(struct catalog *catalog, const struct merge_unit *unit)
{
    AUTO_FREE char *folder = path_folder(unit->members.at[0]->job.source);
    AUTO_TEXT struct text lines = {0};

    for (size_t i = 0; i < unit->members.count; i++) {
        AUTO_FREE char *name = path_relative(folder, unit->members.at[i]->job.source);

        if (i > 0)
            text_printf(&lines, "\n#include \"%s\"", name);
        add_undefinitions(catalog, unit, i, &lines);
    }
    return xstrdup(text_string(&lines) + (lines.length > 0));
}

void merge_unit_edit(struct catalog *catalog, const struct merge_unit *unit, struct change *change)
{
    const char *leader = unit->members.at[0]->job.source;
    AUTO_FREE char *lines = merge_unit_lines(catalog, unit);
    AUTO_FREE char *ending =
        xformat("\n// These share their headers with this file, so they are compiled with it.\n"
                "#define " MERGED_MACRO "\n%s",
                lines);
    AUTO_FREE char *opening = xformat("#ifdef " MERGED_MACRO " // by %s", path_base(leader));
    AUTO_EDITS edit_list edits = {0};

    change_append_line(&edits, catalog_source(catalog, leader), ending);
    for (size_t i = 1; i < unit->members.count; i++) {
        const struct source *source = catalog_source(catalog, unit->members.at[i]->job.source);

        edits_add_line(&edits, source, 1, opening);
        change_append_line(&edits, source, "#endif // " MERGED_MACRO);
    }
    change_add_edits(change, &edits);
}

void merge_units_fini(merge_unit_list *units)
{
    VEC_EACH (unit, units) {
        compiles_fini(&unit->members);
        measurement_fini(&unit->attempt.after);
    }
    free(units->at);
    *units = (merge_unit_list){0};
}
