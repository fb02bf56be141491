#include "shims.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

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

struct shims {
    char *folder, *self, *cwd;
};

/* The caller frees the shim's path. */
static char *write_shim(const struct shims *shims, const char *name, const char *real, const char *preamble,
                        struct error *err)
{
    AUTO_FREE char *path = xformat("%s%s/%s", shims->folder, name, path_base(name)); /* Alone, for PATH. */
    AUTO_TEXT struct text script = {0}, present = {0};

    text_puts(&script, "#!/bin/sh\nshims=");
    text_add_shell_word(&script, shims->folder);
    text_puts(&script, "\n" LEAVE_PATH "real=");
    text_add_shell_word(&script, real);
    text_printf(&script,
                "\n%scase $1 in --version | -V | --help | -h) exec \"$real\" \"$@\" ;; esac\nptxwatch=", preamble);
    text_add_shell_word(&script, shims->self);
    text_puts(&script, "\n[ -x \"$ptxwatch\" ] || exec \"$real\" \"$@\"\nexec \"$ptxwatch\" -- \"$real\" \"$@\"\n");
    /* A build tool takes a newer compiler for a reason to start over. */
    files_read(path, MIB, &present, err);
    if (!equals(present.data, script.data) && files_publish(path, script.data, script.length, err) < 0)
        return NULL;
    if (access(path, X_OK) < 0 && (chmod(path, 0700) < 0 || access(path, X_OK) < 0)) {
        error_from_errno(err, "cannot run programs in %s", shims->folder);
        return NULL;
    }
    return xstrdup(path);
}

/* The program that `name` stands for, even within another `ptxwatch exec`; NULL if there is none. */
static char *find_real(const struct shims *shims, const char *name)
{
    AUTO_FREE char *found = name ? path_find_program(name, getenv("PATH"), shims->cwd) : NULL;
    bool is_shim = found && path_below(shims->folder, found) != found;

    return is_shim ? path_folder(found + strlen(shims->folder)) : found ? xstrdup(found) : NULL;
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

static int shadow_on_path(const struct shims *shims, const char *program, struct error *err)
{
    AUTO_FREE char *real = find_real(shims, program);
    AUTO_FREE char *shim = real ? write_shim(shims, real, real, "", err) : NULL;

    if (!shim)
        return real ? err->code : 0;
    AUTO_FREE char *folder = path_folder(shim);
    AUTO_FREE char *path = xformat("%s:%s", folder, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    setenv("PATH", path, 1);
    return 0;
}

static int redirect_triton(const struct shims *shims, struct error *err)
{
    AUTO_FREE char *toolkits = find_in_toolkit(shims, "ptxas");

    if (getenv("TRITON_PTXAS_PATH"))
        return ends_with(getenv("TRITON_PTXAS_PATH"), "/shims/triton/ptxas/ptxas")
                   ? 0
                   : redirect(shims, "TRITON_PTXAS_PATH", NULL, err);
    AUTO_FREE char *shim =
        write_shim(shims, "/triton/ptxas", toolkits ? toolkits : "ptxas", FIND_TRITONS_PTXAS, err);
    return shim ? setenv("TRITON_PTXAS_PATH", shim, 1) : err->code;
}

/* Tools that take the toolkit to lie around the nvcc on PATH must be told where it is. */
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

int shims_install(const char *state, struct error *err)
{
    AUTO_FREE char *folder = xformat("%s/shims", state), *self = path_beside_self("ptxwatch"),
                   *cwd = path_current();
    struct shims shims = {folder, self, cwd};
    AUTO_FREE char *nvcc = find_in_toolkit(&shims, "nvcc"), *on_path = find_real(&shims, "nvcc");
    const char *launcher = getenv("CMAKE_CUDA_COMPILER_LAUNCHER");
    AUTO_FREE char *launchers =
        launcher && launcher[0] && !strstr(launcher, "ptxwatch") ? xformat("%s;%s", self, launcher) : NULL;

    setenv("CMAKE_CUDA_COMPILER_LAUNCHER", launchers ? launchers : self, launchers != NULL);
    if (nvcc && !name_toolkit(nvcc))
        name_toolkit("/usr/local/cuda/bin/nvcc");
    if (redirect(&shims, "NVCC", on_path ? on_path : nvcc, err) < 0 ||
        redirect(&shims, "PYTORCH_NVCC", nvcc, err) < 0 || redirect(&shims, "CUDACXX", NULL, err) < 0 ||
        redirect_triton(&shims, err) < 0 || shadow_on_path(&shims, "nvcc", err) < 0 ||
        shadow_on_path(&shims, "ptxas", err) < 0)
        return err->code;
    setenv("FLASHINFER_NVCC_LAUNCHER", self, 0);
    return 0;
}
