#include "shims.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "protocol/launch_wire.h"
#include "toolkit_links.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Triton's PTX is for the ptxas in its own package, which lies beside the library that the caller has loaded. */
#define FIND_TRITONS_PTXAS \
    "for pid in $PPID $(sed -n 's/^PPid:[[:space:]]*//p' /proc/$PPID/status); do\n" \
    "    own=$(sed -n 's|^[^/]*\\(/.*\\)/_C/libtriton[^/]*$|\\1/backends/nvidia/bin/'\"${0##*/}\"'|p' " \
    "/proc/$pid/maps 2>/dev/null | head -n 1)\n" \
    "    [ -x \"$own\" ] && real=$own && break\n" \
    "done\n"

/* The real program may be a wrapper, such as ccache's link, that looks for the next of its name. */
#define LEAVE_PATH \
    "rest=$PATH: PATH=\n" \
    "while [ -n \"$rest\" ]; do\n" \
    "    case ${rest%%:*} in \"$shims\"/*) ;; *) PATH=${PATH:+$PATH:}${rest%%:*} ;; esac\n" \
    "    rest=${rest#*:}\n" \
    "done\n"

#define TRITON "/triton/"

void shims_init(struct shims *shims, const char *state)
{
    *shims = (struct shims){
        .folder = xformat("%s/shims", state), .self = path_beside_self("ptxwatch"), .cwd = path_current()};
}

void shims_fini(struct shims *shims)
{
    free(shims->folder);
    free(shims->self);
    free(shims->cwd);
    strings_fini(&shims->written);
}

/* Each has a folder to itself, for PATH. The caller frees it. */
static char *shim_path(const struct shims *shims, const char *name)
{
    return xformat("%s%s/bin/%s", shims->folder, name, path_base(name));
}

char *shims_find_real(const struct shims *shims, const char *name)
{
    AUTO_FREE char *found = name ? path_find_program(name, getenv("PATH"), shims->cwd) : NULL;

    if (!found || path_below(shims->folder, found) == found)
        return found ? xstrdup(found) : NULL;
    AUTO_FREE char *beside = path_absolute(found + strlen(shims->folder), "../../.."); /* Undoes shim_path. */
    return path_absolute(beside, path_base(found));
}

static char *publish(const struct shims *shims, const char *name, const struct text *script, struct error *err)
{
    AUTO_FREE char *path = shim_path(shims, name);
    AUTO_TEXT struct text present = {0};

    /* A build tool takes a newer compiler for a reason to start over. */
    files_read(path, MIB, &present, err);
    if (!equals(present.data, script->data) && files_publish(path, script->data, script->length, err) < 0)
        return NULL;
    if (access(path, X_OK) < 0 && (chmod(path, 0700) < 0 || access(path, X_OK) < 0)) {
        error_from_errno(err, "cannot run programs in %s", shims->folder);
        return NULL;
    }
    return xstrdup(path);
}

static char *write_launcher(const struct shims *shims, const char *name, const char *real, const char *preamble,
                            struct error *err)
{
    AUTO_TEXT struct text script = {0};

    text_puts(&script, "#!/bin/sh\nshims=");
    text_add_shell_word(&script, shims->folder);
    text_puts(&script, "\n" LEAVE_PATH "real=");
    text_add_shell_word(&script, real);
    text_printf(&script,
                "\n%scase $1 in --version | -V | --help | -h) exec \"$real\" \"$@\" ;; esac\nptxwatch=", preamble);
    text_add_shell_word(&script, shims->self);
    text_puts(&script, "\n[ -x \"$ptxwatch\" ] || exec \"$real\" \"$@\"\nexec \"$ptxwatch\" -- \"$real\" \"$@\"\n");
    return publish(shims, name, &script, err);
}

char *shims_write_compiler(struct shims *shims, const char *real, struct error *err)
{
    if (strings_contain(&shims->written, real))
        return shim_path(shims, real);
    char *shim = write_launcher(shims, real, real, "", err);
    if (!shim)
        return NULL;
    strings_add(&shims->written, real);
    if (ends_with(real, "/bin/nvcc"))
        toolkit_links_make(shim, real);
    return shim;
}

char *shims_write_triton(const struct shims *shims, const char *program, const char *fallback, struct error *err)
{
    AUTO_FREE char *name = xformat(TRITON "%s", program);

    return write_launcher(shims, name, fallback, FIND_TRITONS_PTXAS, err);
}

bool shims_is_triton(const char *path)
{
    return strstr(path, "/shims" TRITON "ptxas");
}

char *shims_write_make(const struct shims *shims, const char *real, const struct strings *variables,
                       struct error *err)
{
    AUTO_TEXT struct text script = {0};

    /* dash would drop the functions that bash exports, such as `module`. */
    text_printf(&script, "#!%s\n", access("/bin/bash", X_OK) == 0 ? "/bin/bash -p" : "/bin/sh");
    VEC_EACH (name, variables)
        text_printf(&script, "[ \"$%s\" != \"${" LAUNCH_GAVE "%s-/}\" ] || unset %s\n", *name, *name, *name);
    text_puts(&script, "exec ");
    text_add_shell_word(&script, real);
    text_puts(&script, " \"$@\"\n");
    return publish(shims, real, &script, err);
}
