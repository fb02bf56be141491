#include "advice/merge_units.h"

#include "advice/merge_blockers.h"
#include "base/files.h"
#include "base/path.h"
#include "source/conditionals.h"

#include <string.h>

/* A unit in the making. */
struct draft {
    compile_list members;
    char *key;
    struct table names;
    struct strings stateful; /* its headers that may give each file a variable */
};

static const struct program *mergeable_program(struct catalog *catalog, const struct compile *compile)
{
    const char *path = compile->job.source;
    bool is_candidate = advisor_is_plain(compile) && !strpbrk(path, "\"\\\r\n") &&
                        compile->shared_s >= MERGED_PARSING_SHARE * compile_cpu_s(compile) &&
                        catalog_readers(catalog, path)->count == 1;

    return is_candidate ? catalog_program(catalog, path) : NULL;
}

/* Equal for compiles with one command whose objects go into the same programs; NULL when those aren't known. */
static char *key_of(const struct catalog *catalog, const struct compile *compile)
{
    const struct command *command = &compile->command;
    AUTO_FREE char *destination = catalog_destination(catalog, compile);
    struct text key = {0};

    if (!destination)
        return NULL;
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

/* Two of one name would most likely waste a trial, unless the later one can be renamed. */
static bool clashes(const struct draft *draft, const struct program *program)
{
    AUTO_STRINGS struct strings names = {0};

    return !merge_blockers_list_clashes(&draft->names, program, &names) || names.count > MOST_RENAMES;
}

/* The judge sees only the variables of this configuration. `verdicts` keeps what is known of each header. */
static void list_stateful_headers(struct catalog *catalog, const struct compile *compile, struct table *verdicts,
                                  struct strings *headers)
{
    VEC_EACH (path, catalog_files_of(catalog, compile)) {
        if (table_get_index(verdicts, *path, strlen(*path)) < 0) {
            const struct program *program = catalog_program(catalog, *path);

            table_set_index(verdicts, *path, strlen(*path), program && conditionals_hold_static_variable(program));
        }
        if (table_get_index(verdicts, *path, strlen(*path)))
            strings_add(headers, *path);
    }
}

static bool shares_state(const struct draft *draft, const struct strings *headers)
{
    VEC_EACH (header, headers)
        if (strings_contain(&draft->stateful, *header))
            return true;
    return false;
}

static int by_path(const void *first, const void *second)
{
    return strcmp((*(const struct compile *const *)first)->job.source,
                  (*(const struct compile *const *)second)->job.source);
}

void merge_units_plan(struct catalog *catalog, const compile_list *compiles, merge_plan *plan)
{
    AUTO_COMPILES compile_list sorted = {0};
    VEC(struct draft) drafts = {0};
    struct table verdicts = {0};

    VEC_EACH (compile, compiles)
        VEC_PUSH(&sorted, *compile);
    VEC_SORT(&sorted, by_path); /* Neighbours tend to share their headers, and to be edited together. */
    VEC_EACH (compile, &sorted) {
        const struct program *program = mergeable_program(catalog, *compile);
        AUTO_FREE char *key = program ? key_of(catalog, *compile) : NULL;
        size_t i = drafts.count > MOST_MERGED ? drafts.count - MOST_MERGED : 0;
        AUTO_STRINGS struct strings stateful = {0};

        if (!key)
            continue;
        list_stateful_headers(catalog, *compile, &verdicts, &stateful);
        while (i < drafts.count && (drafts.at[i].members.count == MOST_MERGED || !equals(drafts.at[i].key, key) ||
                                    clashes(&drafts.at[i], program) || shares_state(&drafts.at[i], &stateful)))
            i++;
        if (i == drafts.count)
            VEC_PUSH(&drafts, (struct draft){.key = xstrdup(key)});
        VEC_PUSH(&drafts.at[i].members, *compile);
        strings_add_all(&drafts.at[i].stateful, stateful.at);
        merge_blockers_enter_names(program, &drafts.at[i].names);
    }
    VEC_EACH (draft, &drafts) {
        if (draft->members.count > 1)
            VEC_PUSH(plan, draft->members);
        else
            compiles_fini(&draft->members);
        free(draft->key);
        strings_fini(&draft->stateful);
        table_fini(&draft->names);
    }
    free(drafts.at);
    table_fini(&verdicts);
}

void merge_units_fini(merge_plan *plan)
{
    VEC_EACH (members, plan)
        compiles_fini(members);
    free(plan->at);
    *plan = (merge_plan){0};
}

/* A member's macros end with it, where a later member has the word. */
static void add_undefinitions(struct catalog *catalog, const compile_list *members, size_t index,
                              struct text *lines)
{
    const struct source *source = catalog_source(catalog, members->at[index]->job.source);
    AUTO_STRINGS struct strings ended = {0};

    VEC_EACH (token, &source->macros) {
        AUTO_FREE char *name = tokens_text(source, *token, *token);

        for (size_t i = index + 1; i < members->count && !strings_contain(&ended, name); i++) {
            if (strstr(catalog_source(catalog, members->at[i]->job.source)->text, name)) {
                text_printf(lines, "#undef %s\n", name);
                strings_add(&ended, name);
            }
        }
    }
}

/* Beside the first member and named after it, so that no two units get one name. */
static char *name_file(const char *first)
{
    int stem = (int)(path_suffix(first) - first);
    char *file = xformat("%.*s_unity.cu", stem, first);

    for (int number = 2; files_is_regular(file); number++) {
        free(file);
        file = xformat("%.*s_unity%d.cu", stem, first, number);
    }
    return file;
}

struct unity merge_units_write(struct catalog *catalog, const compile_list *members)
{
    const char *first = members->at[0]->job.source;
    AUTO_FREE char *folder = path_folder(first);
    AUTO_TEXT struct text rest = {0};
    struct unity unity = {.file = name_file(first)};

    compiles_join(&unity.members, members);
    catalog_list_products(catalog, members->at[0], &unity.products);
    for (size_t i = 0; i < members->count; i++) {
        AUTO_FREE char *name = path_relative(folder, members->at[i]->job.source);

        if (i > 0)
            text_printf(&rest, "#include \"%s\"\n", name);
        add_undefinitions(catalog, members, i, &rest);
    }
    unity.text = xformat("// These files share their headers, so they are compiled as one.\n#include \"%s\"\n%s",
                         path_base(first), rest.data);
    unity.append = xstrndup(rest.data, rest.length - 1);
    return unity;
}
