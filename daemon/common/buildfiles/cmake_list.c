#include "buildfiles/cmake_list.h"

#include "base/path.h"
#include "buildfiles/word_swap.h"

#include <string.h>
#include <strings.h>

#define SPACE " \t\r\n"

/* Appends the arguments of a command, from after its parenthesis, and gives its end. */
static size_t read_arguments(const char *text, size_t at, word_list *words)
{
    for (int depth = 1; depth && text[at += strspn(text + at, SPACE)];) {
        size_t length = text[at] == '"' ? 1 + strcspn(text + at + 1, "\"") : strcspn(text + at, SPACE "()#");

        if (text[at] == '#')
            at += strcspn(text + at, "\n");
        else if (!length)
            depth += text[at++] == '(' ? 1 : -1;
        length += text[at] == '"' && length && text[at + length];
        if (length)
            VEC_PUSH(words, (struct word){at, length});
        at += length;
    }
    return at;
}

/* The file that an argument names, if it has no variable but the folder's own. The caller frees it. */
static char *resolve_argument(const char *text, struct word word, const char *folder)
{
    static const char *const own_folders[] = {"${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"};
    bool is_quoted = text[word.offset] == '"' && word.length > 1;
    AUTO_FREE char *name = xstrndup(text + word.offset + is_quoted, word.length - (is_quoted ? 2 : 0));

    return path_resolve(folder,
                        starts_with_any(name, own_folders, COUNT(own_folders)) ? strchr(name, '/') + 1 : name);
}

/* Appends the argument that names each source, as far as there is one. */
static void find_sources(const char *text, const word_list *arguments, const struct strings *sources,
                         const char *folder, word_list *found)
{
    AUTO_STRINGS struct strings paths = {0};

    VEC_EACH (argument, arguments)
        strings_add_owned(&paths, resolve_argument(text, *argument, folder));
    for (size_t i = 0; i < sources->count && found->count == i; i++)
        for (size_t k = 0; k < paths.count && found->count == i; k++)
            if (equals(paths.at[k], sources->at[i]))
                VEC_PUSH(found, arguments->at[k]);
}

static bool lists_sources(const char *command)
{
    static const char *const names[] = {"add_library", "add_executable", "target_sources", "cuda_add_library",
                                        "cuda_add_executable"};

    for (size_t i = 0; i < COUNT(names); i++)
        if (strncasecmp(command, names[i], strlen(names[i])) == 0 && strchr(" \t(", command[strlen(names[i])]))
            return true;
    return false;
}

bool cmake_list_swap(struct text *list, const char *folder, const struct strings *sources, const char *new)
{
    const char *text = text_string(list);
    word_list members = {0};
    int lists = 0;

    for (size_t at = 0; text[at += strspn(text + at, SPACE)];) {
        word_list arguments = {0}, found = {0};
        const char *command = text + at;

        at += strcspn(command, *command == '#' ? "\n" : "(\n");
        if (text[at] == '(')
            at = read_arguments(text, at + 1, &arguments);
        if (lists_sources(command))
            find_sources(text, &arguments, sources, folder, &found);
        lists += found.count > 0;
        if (found.count == sources->count && !members.count)
            members = found;
        else
            free(found.at);
        free(arguments.at);
    }
    bool is_plain = lists == 1 && members.count;
    if (is_plain)
        word_swap(list, &members, new);
    free(members.at);
    return is_plain;
}
