#include "insight/report_advice.h"

#include "base/path.h"
#include "base/secrets.h"
#include "insight/html.h"
#include "insight/report_answers.h"
#include "protocol/change_text.h"
#include "store/builds.h"

enum { MOST_PLACES = 4 };

static void add_table(struct text *page, const json_t *answer)
{
    html_add(page, "<table><tr><th>Change<th class=text>Kind<th>Saves<th>Alone");
    JSON_EACH (advice, json_object_get(answer, "advice")) {
        bool is_wall = json_get_present(advice, "saves_wall_s");

        html_add(page,
                 "<tr><td class=name>%s<td class=text>%s<td>%s%s%s<span class=bar><i "
                 "style='width:%f%%'></i></span><td>%s",
                 json_get_string(advice, "summary"), json_get_string(advice, "kind"),
                 json_get_bool(advice, "measured") ? "" : "about ",
                 html_figure_of(AS_SECONDS, advice, is_wall ? "saves_wall_s" : "saves_cpu_s").text,
                 is_wall ? " of wall time" : "",
                 100 * json_get_number(advice, "saves_cpu_s") / json_get_number(answer, "cpu_s"),
                 is_wall ? "" : html_figure_of(AS_SECONDS, advice, "alone_cpu_s").text);
    }
    html_add(page, "</table>");
}

static void add_details(struct text *page, const json_t *advice, const char *folder, bool is_first)
{
    const json_t *fix = change_text_choose(advice);

    html_add(page, is_first ? "<details open>" : "<details>");
    html_add(page, "<summary>%s</summary><p>%s %s</p><p>", json_get_string(advice, "summary"),
             json_get_string(advice, "explanation"),
             json_get_string(advice, "effect") ? json_get_string(advice, "effect") : "");
    JSON_EACH (place, json_object_get(advice, "places"))
        if (place_index < MOST_PLACES)
            html_add(page, "%s<code>%s:%d</code>", place_index ? ", " : "",
                     path_below(folder, json_get_string(place, "file")), (int)json_get_integer(place, "first"));
    html_add(page, "</p>");
    if (fix) {
        html_add(page, "<details><summary>The change</summary>");
        report_change(page, fix, folder);
        html_add(page, "</details>");
    }
    html_add(page, "</details>");
}

int report_advice(struct text *page, struct store *store, const json_t *build, struct error *err)
{
    json_auto_t *found = build ? builds_known_advice(store, build, err) : json_object();
    json_t *answer = json_get_present(found, "answer");
    const json_t *list = json_object_get(answer, "advice");

    if (!found || !build)
        return found ? 0 : err->code;
    secrets_mask_record(answer);
    html_add(page, "<section id=advice><h2>What to change first</h2><p class=note>");
    if (!answer)
        html_add(page,
                 "<code>ptxwatch why --build %d</code> tries changes on this build, and the next report opens with "
                 "what they save.</p>",
                 (int)json_get_integer(build, "id"));
    else if (!json_array_size(list))
        html_add(page, "Nothing that was tried saves enough to be worth a change.</p>");
    else
        html_add(page, "Of the %s of CPU in build %d. Each change saves that much after those above it.</p>",
                 html_figure_of(AS_SECONDS, answer, "cpu_s").text, (int)json_get_integer(build, "id"));
    if (json_array_size(list))
        add_table(page, answer);
    JSON_EACH (advice, list)
        add_details(page, advice, json_get_string(answer, "cwd"), advice_index == 0);
    html_add(page, "</section>");
    return 0;
}
