#include "keeper/naming.h"

#include "base/checkout.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/ptx_origin.h"
#include "nvcc/traits.h"

#include <string.h>

#define MOST_PTX_BYTES (256 * MIB)
enum { LEAST_HASH_LENGTH = 32 };

/* As Python's tempfile names them. */
static bool is_temporary(const char *path)
{
    const char *name = path_base(path);

    return starts_with(name, "tmp") && ends_with(name, ".ptx") && strlen(name) == strlen("tmp12345678.ptx");
}

/* Inductor names its files, and Jupyter its cells, by a hash that changes with every edit. */
static bool is_hashed(const char *path)
{
    const char *name = path_base(path);
    size_t length = (size_t)(path_suffix(name) - name);

    return strspn(name, "0123456789") == length ||
           (length >= LEAST_HASH_LENGTH && strspn(name, "0123456789abcdefghijklmnopqrstuvwxyz") == length);
}

static void rename_job(struct job_record *record, const struct command *command, const char *python,
                       const char *kernel)
{
    bool is_generated = !python || is_hashed(python);
    AUTO_FREE char *generated = xformat("generated/%s", kernel), *here = path_absolute(command->cwd, "file");
    struct checkout checkout;

    checkout_find(&checkout, is_generated ? here : python);
    AUTO_FREE char *own = traits_flags(command, checkout.root, NULL, NULL);
    AUTO_FREE char *flags = xformat(JOB_KERNEL_FLAG "%s%s%s", kernel, own[0] ? " " : "", own);
    if (python)
        job_record_set(&record->source, python);
    job_record_set(&record->file, is_generated ? generated : checkout_name(&checkout, python));
    job_record_set(&record->project, checkout.project);
    job_record_set(&record->repository, checkout.repository);
    job_record_set(&record->flags, flags);
    checkout_fini(&checkout);
}

void naming_apply(struct job_record *record, const struct command *command)
{
    AUTO_TEXT struct text ptx = {0};
    struct ptx_origin origin;

    if (command->compiler != COMPILER_PTXAS || command->sources.count != 1 ||
        !is_temporary(command->sources.at[0]) ||
        files_read(command->sources.at[0], MOST_PTX_BYTES, &ptx, &(struct error){0}) < 0)
        return;
    ptx_origin_read(&origin, text_string(&ptx), command->cwd);
    if (origin.kernel)
        rename_job(record, command, ptx_origin_file(&origin, origin.definition.file), origin.kernel);
    ptx_origin_fini(&origin);
}
