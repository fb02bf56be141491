#include "source/libraries.h"

#include "base/files.h"
#include "base/path.h"

#include <string.h>

#define VENDOR_FOLDERS \
    "third_party third-party thirdparty 3rdparty 3rd_party ThirdParty external externals extern vendor vendored " \
    "deps _deps dependencies submodules subprojects site-packages dist-packages vcpkg_installed .conan2"
/* Libraries of templates, as an #include begins. */
#define LIBRARY_FOLDERS "cutlass cute thrust cub nv Eigen unsupported boost glm ATen c10 torch pybind11"

/* Whether one of the folders that `path` doesn't share with `source` is for other people's code. */
static bool is_vendored(const char *path, const char *source)
{
    for (const char *at = path, *end; (end = strchr(at, '/')); at = end + 1)
        if (strncmp(path, source, (size_t)(end - path) + 1) != 0 &&
            bytes_among(at, (size_t)(end - at), VENDOR_FOLDERS))
            return true;
    return false;
}

bool libraries_hold(const struct command *command, const char *path)
{
    const char *source = command->sources.at[0];

    VEC_EACH (folder, &command->system_folders)
        if (path_holds(*folder, path) && !path_holds(*folder, source))
            return true;
    VEC_EACH (folder, &command->include_folders) {
        const char *name = path_below(*folder, path);
        size_t top = strcspn(name, "/");

        if (name != path && starts_with(path_base(*folder), "python3.") && !path_holds(*folder, source))
            return true;
        if (name != path && bytes_among(name, top, LIBRARY_FOLDERS) &&
            strncmp(path, source, (size_t)(name - path) + top + 1) != 0)
            return true;
    }
    return is_vendored(path, source);
}

/* Appends the nearest folder from this one up that CMake or Meson builds in, unless that holds the source. */
static void add_build_folder(const char *start, const char *source, struct strings *folders)
{
    AUTO_FREE char *folder = xstrdup(start);

    while (!path_holds(folder, source) && strchr(folder + 1, '/')) {
        AUTO_FREE char *cache = xformat("%s/CMakeCache.txt", folder), *ninja = xformat("%s/build.ninja", folder);

        if (files_is_regular(cache) || files_is_regular(ninja)) {
            strings_add(folders, folder);
            return;
        }
        *strrchr(folder, '/') = '\0';
    }
}

/* An edit of it would be lost in the next build. */
static bool is_generated(const char *path, const struct strings *build_folders)
{
    AUTO_FREE char *template = xformat("%s.in", path);

    VEC_EACH (folder, build_folders)
        if (path_holds(*folder, path))
            return true;
    return files_is_regular(template);
}

void libraries_mark(struct program *program, const struct command *command)
{
    AUTO_STRINGS struct strings build_folders = {0};

    VEC_EACH (folder, &command->include_folders)
        add_build_folder(*folder, command->sources.at[0], &build_folders);
    VEC_EACH (source, &program->sources)
        (*source)->is_library =
            !strings_contain(&command->sources, (*source)->path) &&
            (libraries_hold(command, (*source)->path) || is_generated((*source)->path, &build_folders));
}
