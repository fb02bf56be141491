#include "fix_build.h"

#include "ask.h"
#include "base/clock.h"
#include "base/key.h"
#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_JOBS_A_PAGE = 10000, MOST_QUOTED_BYTES = 700, PROGRESS_MS = 100 };

static bool is_running(pid_t pid)
{
    siginfo_t ended = {0};

    return pid && waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid;
}

/* Returns whether it succeeded. */
static bool run_with_progress(const char *what, char *const *argv, struct text *output)
{
    struct capture capture = capture_start(argv, 0);

    for (double started_s = clock_steady_s(); is_running(capture.pid); poll(NULL, 0, PROGRESS_MS)) {
        AUTO_FREE char *line = xformat("%s has run for %.0f s", what, clock_steady_s() - started_s);

        ask_show_progress(line);
    }
    ask_show_progress("");
    return capture_finish(&capture, output);
}

static int run(const char *what, char *const *argv, struct error *err)
{
    AUTO_TEXT struct text output = {0};

    if (run_with_progress(what, argv, &output))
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
    build->by_source = json_object();
    JSON_EACH (job, build->jobs)
        if (json_get_string(job, "source"))
            json_object_set(build->by_source, json_get_string(job, "source"), job);
    return test ? run("the test", (char *[]){"sh", "-c", (char *)test, NULL}, err) : 0;
}

void fix_build_fini(struct fix_build *build)
{
    json_decref(build->summary);
    json_decref(build->jobs);
    json_decref(build->by_source);
    strings_fini(&build->products);
    *build = (struct fix_build){0};
}

const json_t *fix_build_find(const struct fix_build *build, const char *source)
{
    json_auto_t *key = json_of_string(source);

    return json_object_get(build->by_source, json_string_value(key));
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

    json_copy_keys(figures, build->summary, "wall_s peak_bytes");
    json_object_set_new(figures, "cpu_s",
                        json_of_seconds(json_get_number(build->summary, "cpu_s") + build->host_cpu_s));
    return figures;
}
