#include "fix_build.h"

#include "ask.h"
#include "base/key.h"
#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MOST_JOBS_A_PAGE = 10000, MOST_QUOTED_BYTES = 700 };

static int run(const char *what, char *const *argv, struct error *err)
{
    AUTO_TEXT struct text output = {0};

    if (capture_run(argv, 0, &output))
        return 0;
    const char *all = text_string(&output), *summary = strstr(all, "ptxwatch: build ");
    size_t end = summary ? (size_t)(summary - all) : output.length,
           start = end > MOST_QUOTED_BYTES ? end - MOST_QUOTED_BYTES : 0;
    return error_set(err, -ECHILD, "%s fails%s%.*s", what, end ? ", and ends with:\n" : "", (int)(end - start),
                     all + start);
}

static int read_jobs(struct fix_build *build, struct error *err)
{
    build->jobs = json_array();
    for (size_t known = 0;; known = json_array_size(build->jobs)) {
        json_auto_t *page =
            ask_quietly("history",
                        json_pack("{s:O,s:b,s:i,s:I}", "build", json_object_get(build->summary, "id"), "brief",
                                  true, "limit", MOST_JOBS_A_PAGE, "offset", (json_int_t)known),
                        err);

        if (!json_array_size(page))
            return page ? 0 : err->code;
        json_array_extend(build->jobs, page);
    }
}

int fix_build_run(struct fix_build *build, char *const *argv, const char *test, struct error *err)
{
    AUTO_FREE char *name = xformat("fix-%s", key_new().text);
    AUTO_STRINGS struct strings words = {0};

    /* What a cache serves has no cost to measure. */
    strings_add_all(&words,
                    (char *[]){"env", "CCACHE_DISABLE=1", "SCCACHE_RECACHE=1", "PTXWATCH_AUTO_WHY=0", NULL});
    strings_add_owned(&words, path_beside_self("ptxwatch"));
    strings_add_all(&words, (char *[]){"exec", "--name", name, "--", NULL});
    strings_add_all(&words, argv);
    if (run("the build", words.at, err) < 0)
        return err->code;
    build->summary = ask_quietly("build", json_pack("{s:s}", "build", name), err);
    if (!build->summary)
        return error_set(err, -ENOENT,
                         "the build compiled no CUDA source; clean it first, or give a command that does");
    if (read_jobs(build, err) < 0)
        return err->code;
    return test ? run("the test", (char *[]){"sh", "-c", (char *)test, NULL}, err) : 0;
}

void fix_build_fini(struct fix_build *build)
{
    json_decref(build->summary);
    json_decref(build->jobs);
    *build = (struct fix_build){0};
}

const json_t *fix_build_find(const struct fix_build *build, const char *source)
{
    JSON_EACH (job, build->jobs) {
        AUTO_FREE char *its_source = json_get_bytes(job, "source");

        if (equals(its_source, source))
            return job;
    }
    return NULL;
}

void fix_build_remove_objects(const struct fix_build *build)
{
    JSON_EACH (job, build->jobs) {
        AUTO_FREE char *output = json_get_bytes(job, "output");

        if (output && json_get_present(job, "source") && among(path_suffix(output), ".o .obj"))
            unlink(output);
    }
}

json_t *fix_build_figures(const struct fix_build *build)
{
    json_t *figures = json_object();

    json_copy_keys(figures, build->summary, "cpu_s wall_s peak_bytes");
    return figures;
}
