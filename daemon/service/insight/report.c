#include "insight/report.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/secrets.h"
#include "insight/charts.h"
#include "insight/report_advice.h"
#include "insight/report_answers.h"
#include "insight/report_projects.h"
#include "protocol/rpc.h"

#include "store/projects.h"
#include "store/summaries.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 12, MOST_TRENDS = 40, MOST_ARTICLES = 50 };

static void add_timeline(struct text *page, const struct timeline *timeline)
{
    const json_t *first = json_array_get(timeline->jobs, 0),
                 *last = json_array_get(timeline->jobs, json_array_size(timeline->jobs) - 1);
    double cpu_s = 0, queued_s = 0;
    int failed = 0;

    if (timeline->build)
        html_add(page, "<section id=build><h2>Build %d <small>%s</small></h2>",
                 (int)json_get_integer(timeline->build, "id"), json_get_string(timeline->build, "name"));
    else
        html_add(page, "<section id=build><h2>The newest jobs</h2>");
    if (!first) {
        html_add(page, "<p>There are none yet. Put ptxwatch in front of a compile: <code>ptxwatch nvcc "
                       "…</code></p></section>");
        return;
    }
    html_add(page, "<p class=note>%s on %s", html_moment(json_get_string(first, "started_at")).text,
             json_get_string(first, "host"));
    if (json_get_string(last, "git_commit"))
        html_add(page, " · commit %s", charts_point_name(last).text);
    if (json_get_string(first, "toolkit"))
        html_add(page, " · CUDA %s", json_get_string(first, "toolkit"));
    JSON_EACH (job, timeline->jobs) {
        cpu_s += json_get_number(job, "cpu_s");
        queued_s += json_get_number(job, "queued_s");
        failed += !equals(json_get_string(job, "outcome"), "ok");
    }
    html_add(page,
             "</p><p class=facts><span><b>%d</b> job%s</span><span><b class='%s'>%d</b> failed or stopped</span>"
             "<span><b>%s</b> wall time</span><span><b>%s</b> CPU time</span><span><b>%s</b> peak memory</span>"
             "<span><b>%s</b> spent waiting</span></p>",
             (int)json_array_size(timeline->jobs), plural((long long)json_array_size(timeline->jobs)),
             failed ? "bad" : "", failed, units_duration(timeline->wall_s).text, units_duration(cpu_s).text,
             units_size((int64_t)timeline->peak_bytes).text, units_duration(queued_s).text);
    charts_timeline(page, timeline);
    html_add(page, "<p class=note>The memory of all jobs together, above the jobs. Red ones were stopped at a "
                   "limit.</p></section>");
}

static void add_bar(struct text *page, const json_t *rows, const json_t *row, const char *key,
                    enum quantity quantity)
{
    double most = 1e-9;

    JSON_EACH (other, rows)
        most = fmax(most, json_get_number(other, key));
    html_add(page, "<td>%s<span class=bar><i style='width:%f%%'></i></span>",
             html_figure_of(quantity, row, key).text, 100 * json_get_number(row, key) / most);
}

static void add_registers(struct text *page, const json_t *row)
{
    html_add(page, "<td>%s<td class='%s'>%s", html_figure_of(AS_COUNT, row, "registers").text,
             json_get_integer(row, "spill_count") ? "bad" : "", html_figure_of(AS_COUNT, row, "spill_count").text);
}

static void add_file_cell(struct text *page, const json_t *row)
{
    const char *label = json_get_string(row, "label") ? json_get_string(row, "label") : timeline_label(row),
               *base = path_base(label);
    AUTO_FREE char *folder = xstrndup(label, (size_t)(base - label));

    html_add(page, "<td class=name title='%s\n%s'><small>%s</small>%s", json_get_string(row, "file"),
             json_get_string(row, "flags"), folder, base);
}

static void add_file_name(struct text *page, const json_t *file)
{
    const char *outcome = json_get_string(file, "outcome");

    html_add(page, "<tr>");
    add_file_cell(page, file);
    html_add(page, " <span class=bad>%s</span>",
             !equals(outcome, "ok")                 ? outcome
             : json_get_string(file, "retry_flags") ? "retried with cheaper flags"
                                                    : "");
    if (!json_get_integer(file, "is_counted"))
        html_add(page, " <span class=tag>not in the total</span>");
}

static void add_costliest(struct text *page, const json_t *files, const json_t *kernels)
{
    html_add(page, "<section id=files><h2>Costliest files</h2><p class=note>The newest compile of each.</p>"
                   "<table><tr><th>File<th>CPU<th>Memory<th>Registers<th>Spills<th>Code");
    JSON_EACH (file, files) {
        if (file_index == MOST_ROWS)
            break;
        add_file_name(page, file);
        add_bar(page, files, file, "cpu_s", AS_SECONDS);
        add_bar(page, files, file, "peak_bytes", AS_BYTES);
        add_registers(page, file);
        html_add(page, "<td>%s", html_figure_of(AS_BYTES, file, "code_bytes").text);
    }
    html_add(page, "</table></section>");
    if (!json_array_size(kernels))
        return;
    html_add(
        page,
        "<section id=kernels><h2>Costliest kernels</h2><p class=note>Those that "
        "spill, then the largest. A template has the figures of its worst instantiation, and the code of all.</p>"
        "<table><tr><th>Kernel<th>Count<th class=text>File<th>Arch<th>Registers<th>Spills<th>Stack<th>Code");
    JSON_EACH (kernel, kernels) {
        int others = (int)json_get_integer(kernel, "jobs") - 1;

        html_add(page, "<tr><td class='name wide' title='%s'>", json_get_string(kernel, "name"));
        html_add_name(page,
                      json_get_string(kernel, json_get_integer(kernel, "names") > 1 ? "template" : "short_name"));
        html_add(page, "<td>%s", html_figure_of(AS_COUNT, kernel, "count").text);
        add_file_cell(page, kernel);
        if (others)
            html_add(page, "<small>and %d more</small>", others);
        html_add(page, "<td>%s", json_get_string(kernel, "arch"));
        add_registers(page, kernel);
        html_add(page, "<td>%s", html_figure_of(AS_BYTES, kernel, "stack_bytes").text);
        add_bar(page, kernels, kernel, "code_bytes", AS_BYTES);
    }
    html_add(page, "</table></section>");
}

/* Names the commit of the largest rise, unless that is within what noise does to such a figure. */
static void add_trend_cell(struct text *page, const json_t *points, const char *key, enum quantity quantity,
                           double noise)
{
    const json_t *before = NULL, *worst = NULL;
    double steepest = noise;

    html_add(page, "<td class=text>");
    charts_trend(page, points, key, quantity);
    JSON_EACH (point, points) {
        if (before && json_get_number(point, key) > 0 &&
            json_get_number(point, key) > steepest * json_get_number(before, key)) {
            steepest = json_get_number(before, key) > 0 ? json_get_number(point, key) / json_get_number(before, key)
                                                        : INFINITY;
            worst = point;
        }
        before = json_get_present(point, key) ? point : before;
    }
    html_add(page, "%s", html_figure_of(quantity, before, key).text);
    if (worst && isinf(steepest))
        html_add(page, " <small class=bad>since %s</small>", charts_point_name(worst).text);
    else if (worst)
        html_add(page, " <small class=bad>×%f at %s</small>", steepest, charts_point_name(worst).text);
}

static int add_trends(struct text *page, struct store *store, const json_t *files, struct error *err)
{
    int rows = 0;

    JSON_EACH (file, files) {
        json_auto_t *points = rows < MOST_ROWS ? summaries_trend(store, file, err) : json_array();

        if (!points)
            return err->code;
        if (json_array_size(points) < 2)
            continue;
        if (!rows++)
            html_add(page, "<section id=trends><h2>Trends by commit</h2><p class=note>A point for each commit, "
                           "oldest first, and the largest rise. "
                           "A + marks uncommitted changes.</p><table><tr><th>File<th class=text>CPU<th "
                           "class=text>Memory<th class=text>Registers<th class=text>Spills<th class=text>Code");
        add_file_name(page, file);
        add_trend_cell(page, points, "cpu_s", AS_SECONDS, 2);
        add_trend_cell(page, points, "peak_bytes", AS_BYTES, 1.2);
        add_trend_cell(page, points, "registers", AS_COUNT, 1.1);
        add_trend_cell(page, points, "spill_count", AS_COUNT, 1.1);
        add_trend_cell(page, points, "code_bytes", AS_BYTES, 1.1);
    }
    html_add(page, rows ? "</table></section>" : "");
    return 0;
}

static void add_answers(struct text *page, const json_t *blowups, const json_t *unexplained, const json_t *tunings)
{
    if (json_array_size(blowups) || json_array_size(unexplained)) {
        html_add(page, "<section id=blowups><h2>Blowups</h2>");
        JSON_EACH (search, blowups)
            report_blowup(page, search);
        JSON_EACH (job, unexplained)
            report_unexplained(page, job);
        html_add(page, "</section>");
    }
    if (json_array_size(tunings)) {
        html_add(page,
                 "<section id=tunings><h2>Tuning</h2><p class=note>Blue variants are on the Pareto front, and the "
                 "green one is recommended.</p>");
        JSON_EACH (tuning, tunings)
            report_tuning(page, tuning);
        html_add(page, "</section>");
    }
}

/* What the page is about. All of it is owned. */
struct contents {
    json_t *projects; /* the chosen one first */
    json_t *files, *kernels, *blowups, *unexplained, *tunings;
};

/* After one failure, the later reads are skipped. `choice` may have a "project", its "repository" and a "host". */
static json_t *read_rows(struct store *store, store_task *task, const json_t *choice, int limit, int *rc,
                         struct error *err)
{
    json_auto_t *input = json_pack("{s:i}", "limit", limit);

    json_copy_keys(input, choice, "project repository host");
    json_t *rows = *rc < 0 ? NULL : task(store, input, err);
    *rc = rows ? 0 : err->code;

    secrets_mask_record(rows);
    return rows;
}

/* Outside a checkout, a file goes by its path below the project's folder. */
static void label_files(json_t *rows, const char *project)
{
    JSON_EACH (row, rows) {
        const char *file = json_get_string(row, "file");

        if (project && file && path_below(project, file) != file)
            json_set_string(row, "label", path_below(project, file));
    }
}

/* A blowup matters on whichever host it was, so those are of one host only if that was asked for. */
static int read_contents(struct contents *contents, struct store *store, const json_t *input, struct error *err)
{
    contents->projects = projects_rank(store, input, err);
    const json_t *chosen = json_array_get(contents->projects, 0);
    json_auto_t *quoted = json_object();
    int rc = contents->projects ? 0 : err->code;

    json_copy_keys(quoted, chosen, "project repository");
    json_copy_keys(quoted, input, "host");
    contents->files = read_rows(store, summaries_project_files, chosen, MOST_TRENDS, &rc, err);
    contents->kernels = read_rows(store, summaries_project_kernels, chosen, MOST_ROWS, &rc, err);
    contents->blowups = read_rows(store, summaries_blowups, quoted, MOST_ARTICLES, &rc, err);
    contents->unexplained = read_rows(store, summaries_unexplained, quoted, MOST_ARTICLES, &rc, err);
    contents->tunings = read_rows(store, summaries_tunings, quoted, MOST_ROWS, &rc, err);
    label_files(contents->files, json_get_string(chosen, "project"));
    label_files(contents->kernels, json_get_string(chosen, "project"));
    return rc;
}

static void contents_fini(struct contents *contents)
{
    json_t *parts[] = {contents->projects, contents->files,       contents->kernels,
                       contents->blowups,  contents->unexplained, contents->tunings};

    for (size_t i = 0; i < COUNT(parts); i++)
        json_decref(parts[i]);
}

json_t *report_html(struct store *store, const json_t *input, struct error *err)
{
    __attribute__((cleanup(contents_fini))) struct contents contents = {0};
    AUTO_TEXT struct text page = {0};
    struct timeline timeline;

    if (read_contents(&contents, store, input, err) < 0)
        return NULL;
    const json_t *project = json_array_get(contents.projects, 0);
    json_auto_t *choice = timeline_choice(project, input);
    int rc = timeline_load(&timeline, store, choice, err);
    html_begin_page(&page, "ptxwatch report");
    secrets_mask_record(timeline.jobs);
    report_project(&page, project);
    rc = rc < 0 || timeline.is_partial ? rc : report_advice(&page, store, timeline.build, err);
    add_timeline(&page, &timeline);
    timeline_fini(&timeline);
    if (json_array_size(contents.files))
        add_costliest(&page, contents.files, contents.kernels);
    if (rc < 0 || add_trends(&page, store, contents.files, err) < 0)
        return NULL;
    add_answers(&page, contents.blowups, contents.unexplained, contents.tunings);
    report_other_hosts(&page, contents.projects);
    html_add(&page, "<footer>Written by ptxwatch " PTXWATCH_VERSION " at %s.</footer></main></body></html>\n",
             html_moment(clock_timestamp().text).text);
    return json_pack("{s:o}", "html", json_of_bytes(page.data, page.length));
}
