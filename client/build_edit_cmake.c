/* Edits of the CMakeLists.txt that defines a target. */
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "build_edit.h"
#include "buildfiles/cmake_list.h"

#include <errno.h>
#include <string.h>

#define OBJECT_FOLDER "/CMakeFiles/"
#define HOME_KEY "\nCMAKE_HOME_DIRECTORY:INTERNAL="

static const char merging_function[] = "\n"
                                       "# Builds the unity file in the place of the sources that it includes, in "
                                       "each configuration that has them all.\n"
                                       "function(compile_as_one target unity)\n"
                                       "  if(NOT TARGET ${target})\n"
                                       "    return()\n"
                                       "  endif()\n"
                                       "  get_target_property(sources ${target} SOURCES)\n"
                                       "  foreach(member IN LISTS ARGN)\n"
                                       "    list(FIND sources \"${member}\" index)\n"
                                       "    if(index LESS 0)\n"
                                       "      get_filename_component(path \"${member}\" ABSOLUTE)\n"
                                       "      list(FIND sources \"${path}\" index)\n"
                                       "    endif()\n"
                                       "    if(index LESS 0)\n"
                                       "      return()\n"
                                       "    elseif(NOT unity IN_LIST sources)\n"
                                       "      list(INSERT sources ${index} \"${unity}\")\n"
                                       "      math(EXPR index \"${index} + 1\")\n"
                                       "    endif()\n"
                                       "    list(REMOVE_AT sources ${index})\n"
                                       "  endforeach()\n"
                                       "  set_property(TARGET ${target} PROPERTY SOURCES ${sources})\n"
                                       "endfunction()\n";

/* CMake keeps a target's objects in CMakeFiles/TARGET.dir.  */
char *build_edit_name_cmake_target(const json_t *job)
{
    AUTO_FREE char *object = json_get_bytes(job, "output");
    const char *objects = object ? strstr(object, OBJECT_FOLDER) : NULL;
    const char *name = objects ? objects + strlen(OBJECT_FOLDER) : "", *end = strstr(name, ".dir/");

    return end ? xstrndup(name, (size_t)(end - name)) : NULL;
}

/* Appends the cache of the build that the folder lies in. Gives the length of that build's own path, or 0. */
static size_t read_cache(const char *folder, struct text *cache)
{
    AUTO_FREE char *top = xstrdup(folder);

    for (; top[0] == '/'; *strrchr(top, '/') = '\0') {
        AUTO_FREE char *path = xformat("%s/CMakeCache.txt", top);

        if (files_read(path, 64 * MIB, cache, &(struct error){0}) == 0)
            return strlen(top);
    }
    return 0;
}

/* A build's folders mirror those of its sources, whose top its cache names. */
char *build_edit_find_cmake_list(const json_t *job)
{
    AUTO_FREE char *target = build_edit_name_cmake_target(job), *folder = json_get_bytes(job, "output");
    AUTO_TEXT struct text cache = {0};

    if (!target)
        return NULL;
    *strstr(folder, OBJECT_FOLDER) = '\0';
    size_t top = read_cache(folder, &cache);
    const char *home = strstr(text_string(&cache), HOME_KEY);
    if (!home)
        return NULL;
    home += strlen(HOME_KEY);
    AUTO_FREE char *list = xformat("%.*s%s/CMakeLists.txt", (int)strcspn(home, "\r\n"), home, folder + top);
    return path_resolve("/", list);
}

static bool has_cpp(const json_t *job)
{
    AUTO_FREE char *object = json_get_bytes(job, "output");
    AUTO_TEXT struct text cache = {0};

    read_cache(object, &cache);
    return strstr(text_string(&cache), "\nCMAKE_CXX_COMPILER:");
}

static void add_argument(struct text *lines, const char *lead, const char *word)
{
    const char *quote = strpbrk(word, " \t#()\"$\\;") ? "\"" : "";

    text_printf(lines, "%s%s", lead, quote);
    for (const char *at = word; *at; at++)
        text_printf(lines, "%s%c", strchr("\"$\\", *at) ? "\\" : "", *at);
    text_puts(lines, quote);
}

static void add_sources(struct text *lines, const struct build_edit *edit, const char *folder)
{
    JSON_EACH (job, edit->jobs) {
        AUTO_FREE char *source = json_get_bytes(job, "source"), *name = path_relative(folder, source);

        add_argument(lines, "\n  ", name);
    }
}

/* A list that is written out is edited where it stands. Any other is changed at the file's end, once it is known.
 */
static int merge(struct fix_checkout *checkout, const char *path, struct text *list, const struct build_edit *edit,
                 struct error *err)
{
    AUTO_FREE char *folder = path_folder(path), *unity = path_relative(folder, edit->unity),
                   *target = build_edit_name_cmake_target(json_array_get(edit->jobs, 0));
    AUTO_STRINGS struct strings sources = {0};
    AUTO_TEXT struct text lines = {0}, word = {0};

    JSON_EACH (job, edit->jobs)
        strings_add_owned(&sources, json_get_bytes(job, "source"));
    add_argument(&word, "", unity);
    if (cmake_list_swap(list, folder, &sources, word.data))
        return fix_checkout_write(checkout, path, list, err);
    text_puts(&lines, strstr(text_string(list), "function(compile_as_one ") ? "" : merging_function);
    text_printf(&lines, "\ncompile_as_one(%s", target);
    add_argument(&lines, " ", unity);
    add_sources(&lines, edit, folder);
    text_puts(&lines, ")\n");
    return fix_checkout_insert(checkout, path, SIZE_MAX, lines.data, err);
}

static int add_part(struct fix_checkout *checkout, const char *path, struct text *list,
                    const struct build_edit *edit, struct error *err)
{
    AUTO_FREE char *folder = path_folder(path), *part = path_relative(folder, edit->part),
                   *target = build_edit_name_cmake_target(json_array_get(edit->jobs, 0));
    AUTO_FREE char *source = json_get_bytes(json_array_get(edit->jobs, 0), "source"),
                   *name = path_relative(folder, source);
    AUTO_TEXT struct text lines = {0}, both = {0};

    add_argument(&both, "", name);
    add_argument(&both, " ", part);
    if (cmake_list_swap(list, folder, &(struct strings){&source, 1, 0}, both.data))
        return fix_checkout_write(checkout, path, list, err);
    text_printf(&lines, "\nif(TARGET %1$s)\n  target_sources(%1$s PRIVATE", target);
    add_argument(&lines, " ", part);
    text_puts(&lines, ")\nendif()\n");
    return fix_checkout_insert(checkout, path, SIZE_MAX, lines.data, err);
}

/* CMake gives nvcc its own -x cu, so only the language can make a source C++. */
static void add_language(struct text *lines, const struct build_edit *edit, const char *folder)
{
    text_puts(lines,
              "\n# These files have no device code, so the host compiler takes them alone.\nset(host_only_sources");
    add_sources(lines, edit, folder);
    text_puts(lines, ")\n"
                     "if(CMAKE_CUDA_COMPILER_ID STREQUAL \"NVIDIA\" AND CMAKE_CXX_COMPILER_ID MATCHES "
                     "\"GNU|Clang\" AND NOT MSVC)\n"
                     "  set_source_files_properties(${host_only_sources} PROPERTIES LANGUAGE CXX)\n"
                     "  set_property(SOURCE ${host_only_sources}\n"
                     "    APPEND PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})\n"
                     "  set_property(SOURCE ${host_only_sources}\n"
                     "    APPEND PROPERTY COMPILE_OPTIONS");
    VEC_EACH (flag, edit->flags)
        add_argument(lines, " ", *flag);
    text_puts(lines, ")\nendif()\n");
}

/* Any compiler takes a definition, but only nvcc is known to take the other options. */
static void add_flags(struct text *lines, const struct build_edit *edit, const char *folder)
{
    bool are_definitions = true;

    VEC_EACH (flag, edit->flags)
        are_definitions &= starts_with(*flag, "-D");
    text_printf(lines, "\n# These files compile sooner with these %s.\nset_property(SOURCE",
                are_definitions ? "definitions" : "options");
    add_sources(lines, edit, folder);
    text_printf(lines, "\n  APPEND PROPERTY COMPILE_%s", are_definitions ? "DEFINITIONS" : "OPTIONS");
    VEC_EACH (flag, edit->flags)
        if (are_definitions)
            add_argument(lines, " ", *flag + strlen("-D"));
        else
            text_printf(lines, " \"$<$<CUDA_COMPILER_ID:NVIDIA>:%s>\"", *flag);
    text_puts(lines, ")\n");
}

int build_edit_cmake(struct fix_checkout *checkout, const char *path, const struct build_edit *edit,
                     struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_TEXT struct text list = {0}, lines = {0};

    if (files_read(path, 64 * MIB, &list, err) < 0)
        return err->code;
    if (edit->unity)
        return merge(checkout, path, &list, edit, err);
    if (edit->part)
        return add_part(checkout, path, &list, edit, err);
    if (strings_contain(edit->flags, "-x") && !has_cpp(json_array_get(edit->jobs, 0)))
        return error_set(err, -ENOTSUP,
                         "the project doesn't have CXX among its languages; add it, and run `fix` again");
    (strings_contain(edit->flags, "-x") ? add_language : add_flags)(&lines, edit, folder);
    return fix_checkout_insert(checkout, path, SIZE_MAX, lines.data, err);
}
