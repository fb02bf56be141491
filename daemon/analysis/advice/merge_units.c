#include "advice/merge_units.h"

#include "advice/merge_names.h"
#include "advice/thresholds.h"
#include "base/files.h"
#include "base/path.h"
#include "base/sentences.h"

#include <string.h>

/* A member's macros end with it, where a later member has the word. */
static void add_undefinitions(struct catalog *catalog, const compile_list *members, size_t index,
                              struct text *lines)
{
    const struct source *source = catalog_source(catalog, members->at[index]->job.source);
    AUTO_STRINGS struct strings ended = {0};

    VEC_EACH (token, &source->macros) {
        AUTO_FREE char *name = tokens_text(source, *token, *token);

        for (size_t i = index + 1; i < members->count && !strings_contain(&ended, name); i++) {
            if (catalog_has_text(catalog, members->at[i], name, NULL)) {
                text_printf(lines, "#undef %s\n", name);
                strings_add(&ended, name);
            }
        }
    }
}

/* A few names are changed in their file. Where that would make a large or untidy edit, only the unit changes them.
 */
static bool are_aliased(const struct source *member, const struct strings *clashes)
{
    bool are = clashes->count > MOST_RENAMES;

    VEC_EACH (name, clashes)
        are = are || merge_names_is_untidy(member, *name);
    return are;
}

static void add_inclusion(const struct source *member, const char *folder, const struct strings *clashes,
                          struct text *lines)
{
    AUTO_FREE char *path = path_relative(folder, member->path);
    size_t aliases = are_aliased(member, clashes) ? clashes->count : 0;

    if (aliases)
        text_printf(lines, "%s// Another of these files has the same names.\n",
                    ends_with(lines->data, "\n\n") ? "" : "\n");
    for (size_t i = 0; i < aliases; i++) {
        AUTO_FREE char *alias = merge_names_new_name(member, clashes->at[i]);

        text_printf(lines, "#define %s %s\n", clashes->at[i], alias);
    }
    text_printf(lines, "#include \"%s\"\n", path);
    for (size_t i = 0; i < aliases; i++)
        text_printf(lines, "#undef %s\n%s", clashes->at[i], i + 1 == aliases ? "\n" : "");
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
    struct strings *clashes = merge_names_find_clashes(catalog, members);
    AUTO_FREE char *folder = path_folder(first);
    struct unity unity = {.file = name_file(first)};
    struct text lines = {0};
    size_t rest = 0;

    compiles_join(&unity.members, members);
    catalog_list_products(catalog, members->at[0], &unity.products);
    text_puts(&lines, "// These files share their headers, so they are compiled as one.\n");
    for (size_t i = 0; i < members->count; i++) {
        add_inclusion(catalog_source(catalog, members->at[i]->job.source), folder, &clashes[i], &lines);
        rest = i ? rest : lines.length;
        add_undefinitions(catalog, members, i, &lines);
    }
    if (ends_with(lines.data, "\n\n"))
        lines.data[--lines.length] = '\0';
    unity.append = are_aliased(catalog_source(catalog, first), &clashes[0])
                       ? NULL
                       : xstrndup(lines.data + rest, lines.length - rest - 1);
    unity.text = text_take(&lines);
    merge_names_free(clashes, members->count);
    return unity;
}

void merge_units_list_readers(const struct catalog *catalog, const compile_list *members, const char *path,
                              compile_list *readers)
{
    VEC_EACH (member, members)
        if (compiles_hold(catalog_readers(catalog, path), *member))
            VEC_PUSH(readers, *member);
}

bool merge_units_lacks_guard(struct catalog *catalog, const char *header)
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

static bool is_read_twice(const struct catalog *catalog, const struct change *change, const char *header)
{
    VEC_EACH (unity, &change->unities) {
        AUTO_COMPILES compile_list readers = {0};

        merge_units_list_readers(catalog, &unity->members, header, &readers);
        if (readers.count > 1)
            return true;
    }
    return false;
}

/* Appends the names that it changes in their files, and the files whose names only the unit changes. */
static void rename_clashes(struct catalog *catalog, const compile_list *members, edit_list *edits,
                           struct strings *renamed, struct strings *aliased)
{
    struct strings *clashes = merge_names_find_clashes(catalog, members);

    for (size_t i = 0; i < members->count; i++) {
        const struct source *source = catalog_source(catalog, members->at[i]->job.source);

        if (are_aliased(source, &clashes[i])) {
            strings_add(aliased, path_base(source->path));
            continue;
        }
        VEC_EACH (name, &clashes[i]) {
            merge_names_rename(source, *name, edits);
            strings_add_new(renamed, *name);
        }
    }
    merge_names_free(clashes, members->count);
}

static void say(struct text *sentences, const char *before, const struct strings *names, const char *after)
{
    AUTO_FREE char *list = sentences_list(names);

    if (names->count)
        text_printf(sentences, "%s%s%s%s", sentences->length ? " " : "", before, list, after);
}

char *merge_units_prepare(struct catalog *catalog, const struct strings *unguarded, struct change *change)
{
    AUTO_STRINGS struct strings guarded = {0}, renamed = {0}, aliased = {0};
    AUTO_EDITS edit_list edits = {0};
    struct text sentences = {0};

    VEC_EACH (header, unguarded) {
        const struct source *source = catalog_source(catalog, *header);

        if (is_read_twice(catalog, change, *header)) {
            int line = first_line_of_code(source);
            edits_add_line(&edits, source, line, "#pragma once");
            if (source->code_count && token_at(source, 0)->line == line)
                edits_add_line(&edits, source, line, "");
            strings_add(&guarded, path_base(*header));
        }
    }
    VEC_EACH (unity, &change->unities)
        rename_clashes(catalog, &unity->members, &edits, &renamed, &aliased);
    change_add_edits(change, &edits);
    say(&sentences, "The change adds #pragma once to ", &guarded, ".");
    say(&sentences, "The change renames ", &renamed, " where several files have the name.");
    say(&sentences, "Within the unit, macros add the file's name to the clashing names of ", &aliased,
        ", and a profiler shows those.");
    return sentences.data;
}
