#include "shims.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Triton's PTX is for the ptxas in its own package, which lies beside the library that the caller has loaded. */
#define FIND_TRITONS_PTXAS \
    "for pid in $PPID $(sed -n 's/^PPid:[[:space:]]*//p' /proc/$PPID/status); do\n" \
    "    own=$(sed -n 's|^[^/]*\\(/.*\\)/_C/libtriton[^/]*$|\\1/backends/nvidia/bin/ptxas|p' /proc/$pid/maps " \
    "2>/dev/null | head -n 1)\n" \
    "    [ -x \"$own\" ] && real=$own && break\n" \
    "done\n"

/* The real program may be a wrapper, such as ccache's link, that looks for the next of its name. */
#define LEAVE_PATH \
    "rest=$PATH: PATH=\n" \
    "while [ -n \"$rest\" ]; do\n" \
    "    case ${rest%%:*} in \"$shims\"/*) ;; *) PATH=${PATH:+$PATH:}${rest%%:*} ;; esac\n" \
    "    rest=${rest#*:}\n" \
    "done\n"

/* What Makefiles set with ?=, and so must not find in their environment because of us. */
#define FOR_PYTHON "NVCC CUDA_HOME CUDA_PATH CUDAToolkit_ROOT"
#define TOOLKIT_PARTS \
    "include nvvm targets extras version.json bin/crt bin/ptxas bin/nvlink bin/fatbinary bin/bin2c bin/cuobjdump " \
    "bin/nvdisasm bin/nvprune bin/cu++filt"
#define TRITON "/triton/ptxas"

struct shims {
    char *folder, *self, *cwd;
};

/* Each has a folder to itself, for PATH. The caller frees it. */
static char *shim_path(const struct shims *shims, const char *name)
{
    return xformat("%s%s/bin/%s", shims->folder, name, path_base(name));
}

/* Gives the path, which the caller frees. */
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

static bool link_part(const char *from, const char *to, const char *part)
{
    AUTO_FREE char *target = path_absolute(from, part), *link = path_absolute(to, part);

    return access(target, F_OK) == 0 && symlink(target, link) == 0;
}

/* Not the folder itself: CMake looks for packages around each folder on PATH, and this may be all of conda's. */
static void link_libraries(const char *root, const char *shadow, const char *name)
{
    AUTO_FREE char *from = path_absolute(root, name), *to = path_absolute(shadow, name);
    DIR *listing = opendir(from);

    if (!listing)
        return;
    mkdir(to, 0700);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (equals(entry->d_name, "stubs") || ends_with(entry->d_name, ".a") || strstr(entry->d_name, ".so"))
            link_part(from, to, entry->d_name);
    closedir(listing);
}

/* Builds take the toolkit to lie around the nvcc that they were given, so its parts are linked around the shim. */
static void link_toolkit(const char *shim, const char *nvcc)
{
    AUTO_FREE char *root = path_absolute(nvcc, "../.."), *shadow = path_absolute(shim, "../..");
    AUTO_STRINGS struct strings parts = {0};

    strings_add_split(&parts, TOOLKIT_PARTS, ' ');
    VEC_EACH (part, &parts)
        link_part(root, shadow, *part);
    link_libraries(root, shadow, "lib");
    link_libraries(root, shadow, "lib64");
}

/* The caller frees the shim's path. */
static char *write_shim(const struct shims *shims, const char *name, const char *real, const char *preamble,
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
    char *shim = publish(shims, name, &script, err);
    if (shim && ends_with(real, "/bin/nvcc"))
        link_toolkit(shim, real);
    return shim;
}

/* The program that `name` stands for, even within another `ptxwatch exec`; NULL if there is none. */
static char *find_real(const struct shims *shims, const char *name)
{
    AUTO_FREE char *found = name ? path_find_program(name, getenv("PATH"), shims->cwd) : NULL;

    if (!found || path_below(shims->folder, found) == found)
        return found ? xstrdup(found) : NULL;
    AUTO_FREE char *beside = path_absolute(found + strlen(shims->folder), "../../.."); /* Undoes shim_path. */
    return path_absolute(beside, path_base(found));
}

static char *find_in_toolkit(const struct shims *shims, const char *program)
{
    const char *root = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    AUTO_FREE char *chosen = root ? xformat("%s/bin/%s", root, program) : NULL,
                   *usual = xformat("/usr/local/cuda/bin/%s", program);
    char *real = find_real(shims, chosen);

    real = real ? real : find_real(shims, program);
    return real ? real : find_real(shims, usual);
}

/* A value that is more than one program, such as "ccache nvcc", stays: its nvcc is found on PATH. */
static int redirect(const struct shims *shims, const char *variable, const char *usual, struct error *err)
{
    AUTO_FREE char *real = find_real(shims, getenv(variable) ? getenv(variable) : usual);
    AUTO_FREE char *shim = real ? write_shim(shims, real, real, "", err) : NULL;

    if (shim)
        setenv(variable, shim, 1);
    return real && !shim ? err->code : 0;
}

static void put_first_on_path(const char *shim)
{
    AUTO_FREE char *folder = path_folder(shim);
    AUTO_FREE char *path = xformat("%s:%s", folder, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");

    setenv("PATH", path, 1);
}

/* `real` is NULL for a program that isn't there. */
static int shadow_on_path(const struct shims *shims, const char *real, struct error *err)
{
    AUTO_FREE char *shim = real ? write_shim(shims, real, real, "", err) : NULL;

    if (shim)
        put_first_on_path(shim);
    return real && !shim ? err->code : 0;
}

/* Notes the value that we gave each of the variables, and has make begin by dropping those that still hold it. */
static int hide_from_make(const struct shims *shims, const struct strings *added, struct error *err)
{
    AUTO_FREE char *real = find_real(shims, "make");
    AUTO_STRINGS struct strings names = {0};
    AUTO_TEXT struct text script = {0};

    VEC_EACH (name, added) {
        AUTO_FREE char *note = xformat("PTXWATCH_GAVE_%s", *name);

        if (getenv(*name))
            setenv(note, getenv(*name), 1);
    }
    if (!real)
        return 0;
    /* dash would drop the functions that bash exports, such as `module`. */
    text_printf(&script, "#!%s\n", access("/bin/bash", X_OK) == 0 ? "/bin/bash -p" : "/bin/sh");
    strings_add_split(&names, FOR_PYTHON, ' ');
    VEC_EACH (name, &names)
        text_printf(&script, "[ \"$%s\" != \"${PTXWATCH_GAVE_%s-/}\" ] || unset %s\n", *name, *name, *name);
    text_puts(&script, "exec ");
    text_add_shell_word(&script, real);
    text_puts(&script, " \"$@\"\n");
    AUTO_FREE char *shim = publish(shims, real, &script, err);
    if (shim)
        put_first_on_path(shim);
    return shim ? 0 : err->code;
}

static int redirect_triton(const struct shims *shims, struct error *err)
{
    AUTO_FREE char *toolkits = find_in_toolkit(shims, "ptxas");

    if (getenv("TRITON_PTXAS_PATH"))
        return ends_with(getenv("TRITON_PTXAS_PATH"), "/shims" TRITON "/bin/ptxas")
                   ? 0
                   : redirect(shims, "TRITON_PTXAS_PATH", NULL, err);
    AUTO_FREE char *shim = write_shim(shims, TRITON, toolkits ? toolkits : "ptxas", FIND_TRITONS_PTXAS, err);
    return shim ? setenv("TRITON_PTXAS_PATH", shim, 1) : err->code;
}

/* So that a build remembers the toolkit's own folder, and not the links around a shim. */
static bool name_toolkit(const char *nvcc)
{
    AUTO_FREE char *bin = path_folder(nvcc);
    AUTO_FREE char *root = path_folder(bin);
    AUTO_FREE char *header = xformat("%s/include/cuda.h", root), *profile = xformat("%s/nvcc.profile", bin);

    if (!files_is_regular(header) && !files_is_regular(profile))
        return false;
    setenv("CUDA_HOME", root, 0);
    setenv("CUDA_PATH", root, 0);
    setenv("CUDAToolkit_ROOT", root, 0);
    return true;
}

int shims_install(const char *state, const char *build, struct error *err)
{
    AUTO_FREE char *folder = xformat("%s/shims", state), *self = path_beside_self("ptxwatch"),
                   *cwd = path_current();
    struct shims shims = {folder, self, cwd};
    AUTO_FREE char *nvcc = find_in_toolkit(&shims, "nvcc"), *on_path = find_real(&shims, "nvcc"),
                   *ptxas = find_real(&shims, "ptxas");
    AUTO_STRINGS struct strings names = {0}, unset = {0};
    const char *launcher = getenv("CMAKE_CUDA_COMPILER_LAUNCHER");
    AUTO_FREE char *launchers =
        launcher && launcher[0] && !strstr(launcher, "ptxwatch") ? xformat("%s;%s", self, launcher) : NULL;

    strings_add_split(&names, FOR_PYTHON, ' ');
    VEC_EACH (name, &names)
        if (!getenv(*name))
            strings_add(&unset, *name);
    setenv("CMAKE_CUDA_COMPILER_LAUNCHER", launchers ? launchers : self, launchers != NULL);
    if (nvcc && !name_toolkit(nvcc))
        name_toolkit("/usr/local/cuda/bin/nvcc");
    if (redirect(&shims, "NVCC", on_path ? on_path : nvcc, err) < 0 ||
        redirect(&shims, "PYTORCH_NVCC", nvcc, err) < 0 || redirect(&shims, "CUDACXX", NULL, err) < 0 ||
        redirect_triton(&shims, err) < 0 || shadow_on_path(&shims, on_path, err) < 0 ||
        shadow_on_path(&shims, ptxas, err) < 0 || hide_from_make(&shims, &unset, err) < 0)
        return err->code;
    if (among(path_base(build), "make gmake")) /* It may be named in a way that passes its shim by. */
        VEC_EACH (name, &unset)
            unsetenv(*name);
    setenv("FLASHINFER_NVCC_LAUNCHER", self, 0);
    return 0;
}
