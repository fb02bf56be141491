#include "fix_build_files.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "buildfiles/cmake_list.h"
#include "buildfiles/makefile.h"

#include <errno.h>

static bool is_cmake(const char *path)
{
    return equals(path_base(path), "CMakeLists.txt") || ends_with(path, ".cmake");
}

static bool is_make(const char *path)
{
    static const char *const names[] = {"Makefile", "makefile", "GNUmakefile", "make."};

    return starts_with_any(path_base(path), names, COUNT(names)) || among(path_suffix(path), ".mk .make .mak");
}

/* A file that can't be read says nothing. The caller frees the text. */
static char *read_tracked(const struct fix_checkout *checkout, const char *name)
{
    AUTO_FREE char *path = path_absolute(checkout->root, name);
    struct text text = {0};

    files_read(path, 64 * MIB, &text, &(struct error){0});
    return text_take(&text);
}

void fix_build_files_list_singled_out(const struct fix_checkout *checkout, struct strings *stems)
{
    AUTO_STRINGS struct strings names = {0};

    fix_checkout_list_files(checkout, &names);
    VEC_EACH (name, &names) {
        AUTO_FREE char *text = is_cmake(*name) || is_make(*name) ? read_tracked(checkout, *name) : NULL;

        if (text)
            (is_cmake(*name) ? cmake_list_singled_out : makefile_singled_out)(text, stems);
    }
}

int fix_build_files_check_languages(const struct fix_checkout *checkout, struct error *err)
{
    AUTO_STRINGS struct strings names = {0};

    fix_checkout_list_files(checkout, &names);
    VEC_EACH (name, &names) {
        AUTO_FREE char *text = is_cmake(*name) ? read_tracked(checkout, *name) : NULL;

        if (text && cmake_list_varies_by_language(text))
            return error_set(err, -ENOTSUP, "%s may give CUDA and C++ different options in another configuration",
                             *name);
    }
    return 0;
}
