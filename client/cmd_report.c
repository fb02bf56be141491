#include "ask.h"

#include <string.h>
#include <unistd.h>

static int write_part(const char *method, json_t *params, const json_t *path)
{
    int status;
    json_auto_t *result = ask_daemon(method, json_incref(params), &status);

    if (!result)
        return status;
    AUTO_FREE char *text = equals(method, "report") ? json_get_bytes(result, "html") : json_line(result);
    return write_output(path, text);
}

/* An origin's address has slashes too. */
static bool names_folder(const char *project)
{
    return project[0] == '/' || among(project, ". ..") || (strchr(project, '/') && access(project, F_OK) == 0);
}

static int run(const struct invocation *invocation)
{
    const json_t *page = json_object_get(invocation->options, "output"),
                 *trace = json_object_get(invocation->options, "trace");
    AUTO_FREE char *build = json_get_bytes(invocation->options, "build");

    if (!page && !trace)
        return misuse("report", "say where it goes, as in -o report.html");
    json_auto_t *params =
        json_pack("{s:o*,s:o}", "build", build ? build_name(build) : NULL, "folder", absolute_path("."));
    AUTO_FREE char *project = json_get_bytes(invocation->options, "project");
    json_copy_keys(params, invocation->options, "project host");
    if (project && names_folder(project))
        json_object_set_new(params, "project", absolute_path(project));
    int status = page ? write_part("report", params, page) : 0;
    if (status == 0 && trace)
        status = write_part("trace", params, trace);
    json_auto_t *written = json_pack("{s:O?,s:O?}", "report", page, "trace", trace);
    if (status == 0 && invocation->json)
        print_json(written);
    return status;
}

const struct cli_command cmd_report = {
    .name = "report",
    .synopsis = "[-o FILE.html] [--trace FILE.json] [--build BUILD] [--project NAME] [--host NAME]",
    .summary = "write the history as one page of HTML, or a build as a trace",
    .help = "  -o, --output FILE  the page\n"
            "  --trace FILE     the build as a Chrome trace, for Perfetto\n"
            "  --build BUILD    an id, a name or `last` (default: the project's newest)\n"
            "  --project NAME   the name or address of a checkout's origin, or its folder (default: the one you "
            "are in)\n"
            "  --host NAME      where it was compiled (default: here)\n",
    .options = (const struct option_spec[]){{"output", OPTION_VALUE},
                                            {"trace", OPTION_VALUE},
                                            {"build", OPTION_VALUE},
                                            {"project", OPTION_VALUE},
                                            {"host", OPTION_VALUE},
                                            {0}},
    .run = run,
};
