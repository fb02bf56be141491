#include "recorder/output.h"

#include "base/clock.h"
#include "base/path.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int output_open(struct output *output, const char *path, struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *hidden = xformat("%s/.ptxwatch-capture-XXXXXX", folder);
    struct stat status;

    *output = (struct output){.path = path};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, -EINVAL, "%s is not a plain file; give -o the name of one", path);
    int fd = mkostemp(hidden, O_CLOEXEC); /* Only its owner can read it. */
    if (fd < 0)
        return error_from_errno(err, "cannot write %s", path);
    output->hidden_path = xstrdup(hidden);
    return chunks_begin(&output->writer, fd, err);
}

static int drop_unused(struct output *output, const json_t *launches, struct error *err)
{
    json_auto_t *digests = json_object();
    struct output smaller;

    chunks_collect(&output->writer, launches, digests);
    if (json_object_size(digests) == json_object_size(output->writer.table))
        return 0;
    if (output_open(&smaller, output->path, err) < 0 ||
        chunks_copy(&smaller.writer, &output->writer, digests, err) < 0) {
        output_fini(&smaller);
        return err->code;
    }
    output_fini(output);
    *output = smaller;
    return 0;
}

int output_finish(struct output *output, json_t *launches, json_t *kernels, struct error *err)
{
    json_auto_t *index = json_pack("{s:s,s:s,s:O,s:O}", "written_by", "ptxwatch " PTXWATCH_VERSION, "written_at",
                                   clock_timestamp().text, "kernels", kernels, "launches", launches);

    if (drop_unused(output, launches, err) < 0 || chunks_finish(&output->writer, index, err) < 0)
        return err->code;
    return rename(output->hidden_path, output->path) < 0 ? error_from_errno(err, "cannot write %s", output->path)
                                                         : 0;
}

void output_fini(struct output *output)
{
    if (!output->hidden_path)
        return;
    unlink(output->hidden_path);
    close(output->writer.fd);
    chunks_writer_fini(&output->writer);
    free(output->hidden_path);
    output->hidden_path = NULL;
}
