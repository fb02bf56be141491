#include "buildfiles/cmake_list.h"

#include "base/path.h"
#include "buildfiles/word_swap.h"

#include <ctype.h>
#include <string.h>

#define LISTING_COMMANDS "add_library add_executable target_sources cuda_add_library cuda_add_executable"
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

/* Empty when zeroed. Its owner frees the arguments. */
struct command {
    char name[32]; /* in lower case */
    const char *start, *end;
    word_list arguments;
};

/* Reads the command after `command`'s end, or the first. Returns whether there is one. */
static bool read_next(const char *text, struct command *command)
{
    size_t at = command->end ? (size_t)(command->end - text) : 0;

    while (text[at += strspn(text + at, SPACE)] == '#')
        at += strcspn(text + at, "\n");
    command->start = text + at;
    command->arguments.count = 0;
    size_t length = strcspn(command->start, SPACE "(");
    memset(command->name, 0, sizeof(command->name));
    for (size_t i = 0; i < length && i + 1 < sizeof(command->name); i++)
        command->name[i] = (char)tolower((unsigned char)command->start[i]);
    at += strcspn(command->start, "(\n");
    command->end = text + (text[at] == '(' ? read_arguments(text, at + 1, &command->arguments) : at);
    if (*command->start)
        return true;
    free(command->arguments.at);
    return false;
}

bool cmake_list_swap(struct text *list, const char *folder, const struct strings *sources, const char *new)
{
    const char *text = text_string(list);
    word_list members = {0};
    int lists = 0;

    for (struct command command = {0}; read_next(text, &command);) {
        word_list found = {0};

        if (among(command.name, LISTING_COMMANDS))
            find_sources(text, &command.arguments, sources, folder, &found);
        lists += found.count > 0;
        if (found.count == sources->count && !members.count)
            members = found;
        else
            free(found.at);
    }
    bool is_plain = lists == 1 && members.count;
    if (is_plain)
        word_swap(list, &members, new);
    free(members.at);
    return is_plain;
}

static bool has(const struct command *command, const char *part)
{
    return memmem(command->start, (size_t)(command->end - command->start), part, strlen(part));
}

void cmake_list_singled_out(const char *text, struct strings *stems)
{
    AUTO_STRINGS struct strings listed = {0};

    for (struct command command = {0}; read_next(text, &command);) {
        bool is_list = among(command.name, LISTING_COMMANDS " set") ||
                       (equals(command.name, "list") && has(&command, "APPEND"));
        AUTO_STRINGS struct strings named = {0};

        VEC_EACH (argument, &command.arguments)
            word_add_stem(text, *argument, &named);
        VEC_EACH (stem, &named)
            if (!is_list || strings_contain(&listed, *stem))
                strings_add_new(stems, *stem);
        strings_add_all(&listed, named.at);
    }
}

/* What is set outright is in force in the build that was tried, where a difference shows. */
bool cmake_list_varies_by_language(const char *text)
{
    bool varies = false;
    int depth = 0;

    for (struct command command = {0}; read_next(text, &command);) {
        AUTO_FREE char *whole = xstrndup(command.start, (size_t)(command.end - command.start));
        bool has_variable = false;

        depth += equals(command.name, "if") - equals(command.name, "endif");
        for (const char *at = whole; (at = strstr(at, "${")); at++)
            has_variable |= !starts_with(at, "${CMAKE_");
        if (has(&command, "CMAKE_CUDA_FLAGS") || has(&command, "CMAKE_CXX_FLAGS") ||
            has(&command, "$<COMPILE_LANG"))
            varies |= depth > 0 || has_variable || has(&command, "_FLAGS_") || has(&command, "$<CONFIG") ||
                      has(&command, "$<BOOL");
    }
    return varies;
}
