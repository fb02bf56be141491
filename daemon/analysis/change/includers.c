#include "change/includers.h"

#include "base/checkout.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/headers.h"

#include <fts.h>
#include <string.h>

#define SOURCE_SUFFIXES ".cu .cpp .cc .cxx .c"
#define FOREIGN_SUFFIXES ".in .C .CC .CPP .c++ .cp .cppm .ixx .hip .m .mm"
#define BUILD_FILES "Makefile makefile GNUmakefile CMakeLists.txt meson.build setup.py BUILD"
#define BUILD_SUFFIXES ".mk .make .cmake .am .bazel .bzl"
#define HEADER_SUFFIXES ".H .h++ .txx .cuh .h .hpp .hh .hxx .inl .inc .ipp .tpp .tcc .def"
#define MOST_FILE_BYTES (64 * MIB)

/* Outside a checkout, the folder may be a home or /tmp, with nothing of the project's in most of it. */
enum { MOST_ENTRIES_OUTSIDE_CHECKOUT = 20000 };

struct include_line {
    int file, next; /* the one that has the line, and the line before with the same name or -1 */
    char *name;
    bool is_quoted;
};

static int exchange_index(struct table *table, const char *path, int index)
{
    const char *name = path_base(path);
    int earlier = table_get_index(table, name, strlen(name));

    table_set_index(table, name, strlen(name), index);
    return earlier;
}

void includers_add_file(struct includers *includers, const char *path)
{
    AUTO_TEXT struct text content = {0};
    int file = (int)includers->files.count;

    if (table_get_index(&includers->by_path, path, strlen(path)) >= 0 ||
        files_read(path, MOST_FILE_BYTES, &content, &(struct error){0}) < 0)
        return;
    strings_add(&includers->files, path);
    table_set_index(&includers->by_path, path, strlen(path), file);
    VEC_PUSH(&includers->namesakes, exchange_index(&includers->files_by_name, path, file));
    for (const char *at = text_string(&content); (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        /* A macro that holds a file's name may be what a later #include reads. */
        if (starts_with(at, "include"))
            at += strlen("include");
        else if (starts_with(at, "define"))
            at += strcspn(at, "\"<\n");
        else
            continue;
        at += strspn(at, " \t");
        size_t length = headers_spelling_length(at);
        char *name = length ? xstrndup(at + 1, length - 2) : NULL;
        if (name)
            VEC_PUSH(&includers->lines,
                     (struct include_line){
                         file, exchange_index(&includers->lines_by_name, name, (int)includers->lines.count), name,
                         *at == '"'});
    }
}

static void add_build_file(struct includers *includers, const char *path)
{
    AUTO_STRINGS struct strings lines = {0};
    AUTO_TEXT struct text content = {0};

    files_read(path, MOST_FILE_BYTES, &content, &(struct error){0});
    strings_add_split(&lines, text_string(&content), '\n');
    VEC_EACH (line, &lines)
        if (strstr(*line, "-include") || strstr(*line, "-D") || strcasestr(*line, "precompile") ||
            strcasestr(*line, "definitions"))
            text_printf(&includers->forcing, "%s\n", *line);
}

bool includers_may_force(const struct includers *includers, const char *path)
{
    return strstr(text_string(&includers->forcing), path_base(path));
}

bool includers_is_foreign_source(const char *path)
{
    return among(path_suffix(path), FOREIGN_SUFFIXES);
}

/* Hidden folders hold tools' own files, and another checkout or a Python environment is another project. */
static bool is_foreign(const FTSENT *folder)
{
    AUTO_FREE char *git = xformat("%s/.git/HEAD", folder->fts_path);

    return folder->fts_name[0] == '.' || among(folder->fts_name, "site-packages node_modules CMakeFiles") ||
           files_is_regular(git);
}

void includers_add_project(struct includers *includers, const char *path, const char *folder)
{
    struct checkout checkout;

    checkout_find(&checkout, path);
    AUTO_FREE char *root = xstrdup(checkout.root ? checkout.root : folder);
    size_t entries_left = checkout.root ? SIZE_MAX : MOST_ENTRIES_OUTSIDE_CHECKOUT;
    checkout_fini(&checkout);
    if (strings_contain(&includers->roots, root))
        return;
    strings_add(&includers->roots, root);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_COMFOLLOW, NULL);
    for (FTSENT *entry; walk && entries_left-- && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && is_foreign(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (among(path_suffix(entry->fts_name), SOURCE_SUFFIXES " " FOREIGN_SUFFIXES " " HEADER_SUFFIXES))
            includers_add_file(includers, entry->fts_path);
        else if (among(entry->fts_name, BUILD_FILES) || among(path_suffix(entry->fts_name), BUILD_SUFFIXES))
            add_build_file(includers, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
}

/* A quoted name that lies beside its file is certain. Any other may lead to each file whose path ends in it. */
static bool may_name(const struct includers *includers, const struct include_line *line, const char *path)
{
    AUTO_FREE char *folder = path_folder(includers->files.at[line->file]);
    AUTO_FREE char *beside = path_resolve(folder, line->name), *ending = path_absolute("/", line->name);

    return line->is_quoted && files_is_regular(beside) ? equals(beside, path) : ends_with(path, ending);
}

void includers_list_sources(const struct includers *includers, const char *path, struct strings *sources)
{
    AUTO_FREE bool *is_found = xcalloc(includers->files.count + 1, sizeof(bool));
    VEC(const char *) found = {0};

    VEC_PUSH(&found, path);
    for (size_t i = 0; i < found.count; i++) {
        const char *name = path_base(found.at[i]);

        if (among(path_suffix(name), SOURCE_SUFFIXES " " FOREIGN_SUFFIXES))
            strings_add(sources, found.at[i]);
        for (int at = table_get_index(&includers->lines_by_name, name, strlen(name)); at >= 0;
             at = includers->lines.at[at].next) {
            const struct include_line *line = &includers->lines.at[at];

            if (!is_found[line->file] && may_name(includers, line, found.at[i])) {
                is_found[line->file] = true;
                VEC_PUSH(&found, includers->files.at[line->file]);
            }
        }
    }
    free(found.at);
}

bool includers_know_namesake(const struct includers *includers, const char *path)
{
    const char *name = path_base(path);

    for (int at = table_get_index(&includers->files_by_name, name, strlen(name)); at >= 0;
         at = includers->namesakes.at[at])
        if (!equals(includers->files.at[at], path))
            return true;
    return false;
}

void includers_fini(struct includers *includers)
{
    VEC_EACH (line, &includers->lines)
        free(line->name);
    free(includers->lines.at);
    text_fini(&includers->forcing);
    free(includers->namesakes.at);
    strings_fini(&includers->files);
    strings_fini(&includers->roots);
    table_fini(&includers->by_path);
    table_fini(&includers->lines_by_name);
    table_fini(&includers->files_by_name);
}
