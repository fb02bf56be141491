/* Lines for the end of the CMakeLists.txt that defines a target. */
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "build_edit.h"

#include <errno.h>
#include <string.h>

#define OBJECT_FOLDER "/CMakeFiles/"
#define HOME_KEY "\nCMAKE_HOME_DIRECTORY:INTERNAL="

static const char merging_function[] =
    "\n"
    "# Builds the unity file in place of the sources that it includes, in each configuration that has them all.\n"
    "function(compile_as_one target unity)\n"
    "  if(NOT TARGET ${target})\n"
    "    return()\n"
    "  endif()\n"
    "  get_target_property(sources ${target} SOURCES)\n"
    "  foreach(member IN LISTS ARGN)\n"
    "    get_filename_component(path \"${member}\" ABSOLUTE)\n"
    "    set(before \"${sources}\")\n"
    "    list(REMOVE_ITEM sources \"${member}\" \"./${member}\" \"${path}\")\n"
    "    if(sources STREQUAL before)\n"
    "      return()\n"
    "    endif()\n"
    "  endforeach()\n"
    "  set_property(TARGET ${target} PROPERTY SOURCES ${sources} \"${unity}\")\n"
    "endfunction()\n";

bool build_edit_is_for_cmake(const struct build_edit *edit)
{
    const char *object = json_get_string(json_array_get(edit->jobs, 0), "output");
    const char *objects = object ? strstr(object, OBJECT_FOLDER) : NULL;

    return objects && strstr(objects + strlen(OBJECT_FOLDER), ".dir/");
}

/* A build's folders mirror those of its sources, whose top its cache names. Gives the mirror, or NULL. */
static char *find_source_folder(const char *build_folder)
{
    AUTO_FREE char *top = xstrdup(build_folder);

    for (; top[0]; *strrchr(top, '/') = '\0') {
        AUTO_FREE char *path = xformat("%s/CMakeCache.txt", top);
        AUTO_TEXT struct text cache = {0};

        files_read(path, 64 * MIB, &cache, &(struct error){0});
        const char *home = strstr(text_string(&cache), HOME_KEY);
        if (home) {
            home += strlen(HOME_KEY);
            AUTO_FREE char *folder =
                xformat("%.*s%s", (int)strcspn(home, "\r\n"), home, build_folder + strlen(top));
            return path_behind_links(folder);
        }
    }
    return NULL;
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

static void add_merge(struct text *lines, const struct build_edit *edit, const char *folder, const char *target,
                      const struct text *list)
{
    AUTO_FREE char *unity = path_relative(folder, edit->unity);

    text_puts(lines, strstr(text_string(list), "function(compile_as_one ") ? "" : merging_function);
    text_printf(lines, "\ncompile_as_one(%s", target);
    add_argument(lines, " ", unity);
    add_sources(lines, edit, folder);
    text_puts(lines, ")\n");
}

static void add_flags(struct text *lines, const struct build_edit *edit, const char *folder)
{
    text_puts(lines, "\n# These files compile sooner with these options.\nset_property(SOURCE");
    add_sources(lines, edit, folder);
    text_puts(lines, "\n  APPEND PROPERTY COMPILE_OPTIONS");
    VEC_EACH (flag, edit->flags)
        text_printf(lines, " \"$<$<CUDA_COMPILER_ID:NVIDIA>:%s>\"", *flag);
    text_puts(lines, ")\n");
}

int build_edit_cmake(struct fix_checkout *checkout, const struct build_edit *edit, struct error *err)
{
    AUTO_FREE char *object = json_get_bytes(json_array_get(edit->jobs, 0), "output");
    char *objects = strstr(object, OBJECT_FOLDER), *target = objects + strlen(OBJECT_FOLDER);
    AUTO_TEXT struct text list = {0}, lines = {0};

    *strstr(target, ".dir/") = '\0';
    *objects = '\0';
    AUTO_FREE char *folder = find_source_folder(object), *path = xformat("%s/CMakeLists.txt", folder ? folder : "");
    if (!folder || files_read(path, 64 * MIB, &list, err) < 0)
        return error_set(err, -ENOENT, "the CMakeLists.txt of the target %s wasn't found", target);
    if (edit->unity)
        add_merge(&lines, edit, folder, target, &list);
    else
        add_flags(&lines, edit, folder);
    return fix_checkout_insert(checkout, path, list.length, lines.data, err);
}
