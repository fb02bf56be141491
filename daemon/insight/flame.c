#include "insight/flame.h"

#include "base/path.h"
#include "insight/html.h"

#include <errno.h>
#include <string.h>

#define WIDTH 1080.0
#define LEVEL_HEIGHT 26.0
#define LETTER_WIDTH 6.4
enum { LEVELS = 4, MOST_ROWS = 40, LEAST_LETTERS = 4 };

static const char *const kinds[] = {"include", "template", "kernels", "host", "floor", "other"};

struct graph {
    struct text *page;
    double total_s;
};

/* The root is at the top. Returns where the next box of its level starts. */
static double draw_box(const struct graph *graph, int level, double start_s, double cpu_s, const char *kind,
                       const char *label)
{
    double x = WIDTH * start_s / graph->total_s, width = WIDTH * cpu_s / graph->total_s, y = LEVEL_HEIGHT * level;
    size_t letters = width > 8 ? (size_t)((width - 8) / LETTER_WIDTH) : 0;

    if (width < 0.5)
        return start_s + cpu_s;
    while (letters && letters < strlen(label) && (label[letters] & 0xc0) == 0x80) /* not within a character */
        letters--;
    AUTO_FREE char *shown = xstrndup(label, strnlen(label, letters));
    html_add(graph->page,
             "<g class='job %s'><title>%s\n%s, %f%%</title><rect x='%f' y='%f' width='%f' height='%f' rx='2'/>",
             kind, label, html_figure(AS_SECONDS, cpu_s).text, 100 * cpu_s / graph->total_s, x, y,
             width > 1.5 ? width - 1 : width, LEVEL_HEIGHT - 2);
    if (letters >= LEAST_LETTERS)
        html_add(graph->page, "<text x='%f' y='%f'>%s</text>", x + 4, y + 16, shown);
    html_add(graph->page, "</g>");
    return start_s + cpu_s;
}

static const char *name_of(const json_t *object)
{
    return json_get_string(object, "name") ? json_get_string(object, "name") : "";
}

static double draw_row(const struct graph *graph, double start_s, const json_t *row, const char *kind)
{
    const char *file = json_get_string(row, "file");
    AUTO_FREE char *label =
        file ? xformat("%s, %s:%d", name_of(row), path_base(file), (int)json_get_integer(row, "line"))
             : xstrdup(name_of(row));
    double part_s = start_s;

    JSON_EACH (part, json_object_get(row, "parts"))
        part_s = draw_box(graph, 3, part_s, json_get_number(part, "cpu_s"), kind, name_of(part));
    return draw_box(graph, 2, start_s, json_get_number(row, "cpu_s"), kind, label);
}

static void draw_graph(struct text *page, const json_t *profile, const char *title)
{
    struct graph graph = {page, json_get_number(profile, "cpu_s")};
    double start_s = 0;

    html_add(
        page,
        "<section><h2>Where the time goes</h2><svg id=flame viewBox='0 0 %f %f' role=img aria-label='Flame graph'>",
        WIDTH, LEVELS * LEVEL_HEIGHT);
    draw_box(&graph, 0, 0, graph.total_s, "other", title);
    for (size_t i = 0; i < COUNT(kinds); i++) {
        double end_s = start_s;

        JSON_EACH (row, json_object_get(profile, "rows"))
            if (equals(json_get_string(row, "kind"), kinds[i]))
                end_s = draw_row(&graph, end_s, row, kinds[i]);
        start_s = draw_box(&graph, 1, start_s, end_s - start_s, kinds[i], kinds[i]);
    }
    html_add(page, "</svg><p class=note>From the top: the kind of cost, your line, and the headers or kernels in "
                   "it.</p></section>");
}

static void add_rows(struct text *page, const json_t *profile)
{
    html_add(page, "<section><h2>Rows</h2><table><tr><th>Name<th class=text>Kind<th "
                   "class=text>Line<th>Count<th>CPU<th>Memory<th>Code");
    JSON_EACH (row, json_object_get(profile, "rows")) {
        AUTO_FREE char *line = json_get_string(row, "file") ? xformat("%s:%d", json_get_string(row, "file"),
                                                                      (int)json_get_integer(row, "line"))
                                                            : NULL;

        if (row_index < MOST_ROWS)
            html_add(page,
                     "<tr><td class=name>%s<td class=text>%s<td class=name>%s<td>%s<td>%s<span class=bar><i "
                     "style='width:%f%%'></i></span><td>%s<td>%s",
                     name_of(row), json_get_string(row, "kind"), line, html_figure_of(AS_COUNT, row, "count").text,
                     html_figure_of(AS_SECONDS, row, "cpu_s").text,
                     100 * json_get_number(row, "cpu_s") / json_get_number(profile, "cpu_s"),
                     html_figure_of(AS_BYTES, row, "peak_bytes").text,
                     html_figure_of(AS_BYTES, row, "code_bytes").text);
    }
    html_add(
        page,
        "</table></section><section><h2>Stages</h2><table><tr><th>Stage<th class=text>Program<th>CPU<th>Memory");
    JSON_EACH (stage, json_object_get(profile, "stages"))
        html_add(page, "<tr><td>%s<td class=text>%s %s<td>%s<td>%s", name_of(stage), json_get_string(stage, "tool"),
                 json_get_string(stage, "arch"), html_figure_of(AS_SECONDS, stage, "cpu_s").text,
                 html_figure_of(AS_BYTES, stage, "peak_bytes").text);
    html_add(page, "</table></section>");
}

json_t *flame_html(const json_t *profile, struct error *err)
{
    const char *source = json_get_string(profile, "source"), *title = source ? path_base(source) : "the link";
    AUTO_TEXT struct text page = {0};

    if (!(json_get_number(profile, "cpu_s") > 0)) {
        error_set(err, -EINVAL, "profile must be an answer of the method `profile`");
        return NULL;
    }
    html_begin_page(&page, "ptxwatch profile");
    html_add(&page, "<h1>%s</h1><p class=note>%s%s of CPU and %s of memory.</p>", title,
             json_get_bool(profile, "stopped") ? "Stopped after " : "",
             html_figure_of(AS_SECONDS, profile, "cpu_s").text,
             html_figure_of(AS_BYTES, profile, "peak_bytes").text);
    draw_graph(&page, profile, title);
    add_rows(&page, profile);
    html_add(&page, "</main></body></html>\n");
    return json_pack("{s:o}", "html", json_of_bytes(page.data, page.length));
}
