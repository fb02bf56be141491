#include "insight/report_projects.h"

#include "base/path.h"

enum { MOST_HOSTS = 20 };

static const char *bound_of(const json_t *project)
{
    return json_get_integer(project, "stopped") ? "> " : "";
}

void report_project(struct text *page, const json_t *project)
{
    const char *name = json_get_string(project, "project");

    if (!json_get_present(project, "jobs")) {
        html_add(page, "<h1>%s</h1>", name ? path_base(name) : "ptxwatch");
        return;
    }
    html_add(page, "<h1 title='%s'>%s <small>on %s</small></h1><p class=note>%s</p>", name, path_base(name),
             json_get_string(project, "host"),
             json_get_present(project, "build")
                 ? "What a full build costs today, going by the newest build of each file."
                 : "The newest compile of each file. No build tool has built this project here.");
    html_add(page,
             "<div class=tiles id=totals><div><b>%s%s</b>of CPU time</div><div><b>%s</b>compile%s</div>"
             "<div><b>%s</b>of machine code</div><div><b>%s</b>for the largest compile</div></div>",
             bound_of(project), html_figure_of(AS_SECONDS, project, "cpu_s").text,
             html_figure_of(AS_COUNT, project, "jobs").text, plural(json_get_integer(project, "jobs")),
             html_figure_of(AS_BYTES, project, "code_bytes").text,
             html_figure_of(AS_BYTES, project, "largest_bytes").text);
}

static void add_host(struct text *page, const json_t *project)
{
    html_add(page, "<tr><td class=name>%s<td class=name>%s<td>%s<td>%s%s<td>%s<td>%s",
             json_get_string(project, "host"), path_base(json_get_string(project, "costliest")),
             html_figure_of(AS_COUNT, project, "jobs").text, bound_of(project),
             html_figure_of(AS_SECONDS, project, "cpu_s").text,
             html_figure_of(AS_BYTES, project, "code_bytes").text,
             html_moment(json_get_string(project, "started_at")).text);
}

void report_other_hosts(struct text *page, const json_t *projects)
{
    const char *name = json_get_string(json_array_get(projects, 0), "project");
    json_auto_t *hosts = json_array();

    JSON_EACH (project, projects)
        if (project_index && equals(json_get_string(project, "project"), name) &&
            json_get_string(project, "costliest"))
            json_array_append(hosts, project);
    if (!json_array_size(hosts))
        return;
    html_add(page,
             "<section id=projects><h2>Other hosts</h2><p class=note>They are in none of the totals above. To "
             "see one: <code>ptxwatch report --host NAME</code></p><table>"
             "<tr><th>Host<th class=text>Costliest file<th>Compiles<th>CPU<th>Code<th>Newest");
    JSON_EACH (host, hosts)
        if (host_index < MOST_HOSTS)
            add_host(page, host);
    html_add(page, "</table>");
    if (json_array_size(hosts) > MOST_HOSTS)
        html_add(page, "<p class=note>And %d more.</p>", (int)json_array_size(hosts) - MOST_HOSTS);
    html_add(page, "</section>");
}
