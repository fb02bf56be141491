#include "redirect.h"

#include "base/files.h"
#include "base/path.h"
#include "protocol/launch_wire.h"
#include "shims.h"

#include <string.h>

/* What Makefiles set with ?=, and so must not find in their environment because of us. */
#define FOR_PYTHON "NVCC CUDA_HOME CUDA_PATH CUDAToolkit_ROOT"
#define FOR_JITS "PYTORCH_NVCC TRITON_PTXAS_PATH TRITON_PTXAS_BLACKWELL_PATH FLASHINFER_NVCC_LAUNCHER"
#define MAKES "make gmake"

static char *find_in_toolkit(const struct shims *shims, const char *program)
{
    const char *root = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    AUTO_FREE char *chosen = root ? xformat("%s/bin/%s", root, program) : NULL,
                   *usual = xformat("/usr/local/cuda/bin/%s", program);
    char *real = shims_find_real(shims, chosen);

    real = real ? real : shims_find_real(shims, program);
    return real ? real : shims_find_real(shims, usual);
}

/* A value that is more than one program, such as "ccache nvcc", stays: its nvcc is found on PATH. */
static int redirect(struct shims *shims, const char *variable, const char *usual, struct error *err)
{
    if (getenv(LAUNCH_VARIABLE) && getenv(variable) && launch_is_compiler(path_base(getenv(variable))))
        return 0;
    AUTO_FREE char *real = shims_find_real(shims, getenv(variable) ? getenv(variable) : usual);
    AUTO_FREE char *shim = real ? shims_write_compiler(shims, real, err) : NULL;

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
static int shadow_on_path(struct shims *shims, const char *real, struct error *err)
{
    AUTO_FREE char *shim = real ? shims_write_compiler(shims, real, err) : NULL;

    if (shim)
        put_first_on_path(shim);
    return real && !shim ? err->code : 0;
}

static void list_unset(const char *names, struct strings *unset)
{
    AUTO_STRINGS struct strings all = {0};

    strings_add_split(&all, names, ' ');
    VEC_EACH (name, &all)
        if (!getenv(*name))
            strings_add(unset, *name);
}

static void note_gifts(const struct strings *added)
{
    VEC_EACH (name, added) {
        AUTO_FREE char *note = xformat(LAUNCH_GAVE "%s", *name);
        const char *value = getenv(*name);

        if (value)
            setenv(note, value, 1);
    }
}

/* Has make begin by dropping the variables that still hold the value that we gave them. */
static int hide_from_make(const struct shims *shims, struct error *err)
{
    AUTO_STRINGS struct strings makes = {0}, names = {0};

    strings_add_split(&names, FOR_PYTHON, ' ');
    strings_add_split(&makes, MAKES, ' ');
    VEC_EACH (make, &makes) {
        AUTO_FREE char *real = shims_find_real(shims, *make);
        AUTO_FREE char *shim = real ? shims_write_make(shims, real, &names, err) : NULL;

        if (real && !shim)
            return err->code;
        if (shim)
            put_first_on_path(shim);
    }
    return 0;
}

static int redirect_triton(struct shims *shims, const char *variable, const char *program, struct error *err)
{
    const char *chosen = getenv(variable);

    if (chosen)
        return shims_is_triton(chosen) ? 0 : redirect(shims, variable, NULL, err);
    AUTO_FREE char *toolkits = find_in_toolkit(shims, "ptxas");
    AUTO_FREE char *shim = shims_write_triton(shims, program, toolkits ? toolkits : "ptxas", err);
    return shim ? setenv(variable, shim, 1) : err->code;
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

static void put_first_among_cmakes_launchers(const char *self)
{
    const char *launcher = getenv("CMAKE_CUDA_COMPILER_LAUNCHER");
    AUTO_FREE char *launchers =
        launcher && launcher[0] && !strstr(launcher, "ptxwatch") ? xformat("%s;%s", self, launcher) : NULL;

    setenv("CMAKE_CUDA_COMPILER_LAUNCHER", launchers ? launchers : self, launchers != NULL);
}

static int shadow_toolkit(struct shims *shims, const char *nvcc, const char *on_path, struct error *err)
{
    AUTO_FREE char *ptxas = shims_find_real(shims, "ptxas");

    if (nvcc && !name_toolkit(nvcc))
        name_toolkit("/usr/local/cuda/bin/nvcc");
    return shadow_on_path(shims, on_path, err) < 0 ? err->code : shadow_on_path(shims, ptxas, err);
}

int redirect_compilers(const char *state, const char *build, enum reach reach, struct error *err)
{
    AUTO_SHIMS struct shims shims;
    AUTO_STRINGS struct strings unset = {0};

    shims_init(&shims, state);
    AUTO_FREE char *nvcc = find_in_toolkit(&shims, "nvcc"), *on_path = shims_find_real(&shims, "nvcc");
    list_unset(FOR_PYTHON " " FOR_JITS, &unset);
    if (reach == BY_LIBRARY)
        setenv(LAUNCH_VARIABLE, shims.self, 1);
    put_first_among_cmakes_launchers(shims.self);
    setenv("FLASHINFER_NVCC_LAUNCHER", shims.self, 0);
    bool failed = redirect(&shims, "NVCC", on_path ? on_path : nvcc, err) < 0 ||
                  redirect(&shims, "PYTORCH_NVCC", nvcc, err) < 0 || redirect(&shims, "CUDACXX", NULL, err) < 0 ||
                  redirect_triton(&shims, "TRITON_PTXAS_PATH", "ptxas", err) < 0 ||
                  redirect_triton(&shims, "TRITON_PTXAS_BLACKWELL_PATH", "ptxas-blackwell", err) < 0 ||
                  (reach == BY_SHIMS && shadow_toolkit(&shims, nvcc, on_path, err) < 0) ||
                  hide_from_make(&shims, err) < 0;
    note_gifts(&unset);
    VEC_EACH (name, &unset) /* make may be named in a way that passes its shim by. */
        if (among(path_base(build), MAKES) && among(*name, FOR_PYTHON))
            unsetenv(*name);
    return failed ? err->code : 0;
}
