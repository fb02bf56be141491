#include "insight/report_answers.h"

#include "base/path.h"
#include "insight/charts.h"
#include "nvcc/demangle.h"
#include "protocol/change_text.h"
#include "protocol/job_text.h"

#include <string.h>

enum { MOST_PATCH_LINES = 200, MOST_PLACES = 8 };

static void add_place(struct text *page, const json_t *place)
{
    int first = (int)json_get_integer(place, "first"), last = (int)json_get_integer(place, "last");
    const json_t *lines = json_object_get(place, "lines");

    html_add(page, "<code>%s:%d</code><pre>", json_get_string(place, "file"), first);
    JSON_EACH (line, lines)
        html_add(page, "<span><span class=note>%d</span>  %s</span>", first + (int)line_index,
                 json_string_value(line));
    if (first + (int)json_array_size(lines) <= last)
        html_add(page, "<span class=note>… to line %d</span>", last);
    html_add(page, "</pre>");
}

static void add_patch(struct text *page, const char *patch)
{
    html_add(page, "<pre>");
    for (int count = 0; *patch && count < MOST_PATCH_LINES; count++) {
        AUTO_FREE char *line = xstrndup(patch, strcspn(patch, "\n"));
        bool heading = starts_with(line, "--- a/") || starts_with(line, "+++ b/") || line[0] == '@';

        html_add(page,
                 heading          ? "<span class=note>%s\n</span>"
                 : line[0] == '+' ? "<ins>%s\n</ins>"
                 : line[0] == '-' ? "<del>%s\n</del>"
                                  : "<span>%s\n</span>",
                 line);
        patch += strlen(line) + (patch[strlen(line)] != '\0');
    }
    if (*patch)
        html_add(page, "<span class=note>… `ptxwatch why --patch` prints the rest</span>");
    html_add(page, "</pre>");
}

void report_change(struct text *page, const json_t *change, const char *folder)
{
    AUTO_CHANGE_TEXT struct change_text text;

    change_text_init(&text, change, folder ? folder : "/");
    if (text.patch)
        add_patch(page, text.patch);
    VEC_EACH (step, &text.steps) {
        html_add(page, "<p>%s</p>", step->sentence);
        if (step->listing)
            html_add(page, "<pre><code>%s</code></pre>", step->listing);
    }
    html_add(page, text.is_proven ? "<p class=note>%s</p>" : "<p class=bad>%s</p>", text.proof);
    html_add(page, "<p class=bad>%s</p>", text.warning);
}

static void add_figures(struct text *page, const json_t *fix, const char *side)
{
    const json_t *figures = json_object_get(fix, side);
    const char *bound = json_get_bool(figures, "stopped") ? "> " : "";

    html_add(page, "<tr><td>%s<td>%s%s<td>%s%s<td>%s<td>%s<td>%s", side, bound,
             html_figure_of(AS_SECONDS, figures, "cpu_s").text, bound,
             html_figure_of(AS_BYTES, figures, "peak_bytes").text,
             html_figure_of(AS_COUNT, figures, "registers").text,
             html_figure_of(AS_COUNT, figures, "spill_count").text,
             html_figure_of(AS_BYTES, figures, "code_bytes").text);
}

static void add_fix(struct text *page, const json_t *fix)
{
    const json_t *verify = json_get_present(fix, "verify");

    html_add(page, "<div><span class=note>%s, compiled with the same command</span>",
             change_text_is_proven(fix) ? "The fix" : "A suggestion that isn't proven");
    report_change(page, fix, NULL);
    html_add(page, "<table><tr><th><th>CPU<th>Memory<th>Registers<th>Spills<th>Code");
    add_figures(page, fix, "before");
    add_figures(page, fix, "after");
    html_add(page, "</table>");
    if (verify)
        html_add(page, "<p>On the GPU: <b>%s</b>; %s. Kernel time %s → %s.</p>", json_get_string(verify, "status"),
                 json_get_string(verify, "reason"),
                 html_figure_of(AS_MICROSECONDS, verify, "original_median_us").text,
                 html_figure_of(AS_MICROSECONDS, verify, "median_us").text);
    html_add(page, "</div>");
}

void report_blowup(struct text *page, const json_t *search)
{
    const json_t *answer = json_object_get(search, "answer"),
                 *cause = json_array_get(json_object_get(answer, "causes"), 0);
    const char *source = json_get_string(answer, "source");

    html_add(page, "<article><h3>%s<span class=tag>%s</span></h3><p class=note>%s</p><div class=pair><div>",
             source ? path_base(source) : "the link", json_get_string(cause, "kind"),
             json_get_string(answer, "summary"));
    JSON_EACH (place, json_object_get(cause, "places"))
        if (place_index < MOST_PLACES)
            add_place(page, place);
    html_add(page, "<p>%s</p><p class=note>%s</p><p class=note>%s</p></div>", json_get_string(cause, "explanation"),
             json_get_string(json_object_get(answer, "sink"), "explanation"),
             json_get_string(json_object_get(answer, "trigger"), "explanation"));
    if (change_text_choose(cause))
        add_fix(page, change_text_choose(cause));
    html_add(page, "</div></article>");
}

void report_unexplained(struct text *page, const json_t *job)
{
    AUTO_JOB_RECORD struct job_record *record = job_record_read(job);
    AUTO_FREE char *message = job_text_limit_message(record);

    html_add(page, "<article><h3>%s<span class=tag>no cause yet</span></h3><pre><span>%s</span></pre></article>",
             timeline_label(job), message);
}

void report_tuning(struct text *page, const json_t *tuning)
{
    const json_t *answer = json_object_get(tuning, "answer"), *variants = json_object_get(answer, "variants");
    const json_t *best = json_get_present(answer, "best")
                             ? json_array_get(variants, (size_t)json_get_integer(answer, "best"))
                             : NULL;
    AUTO_FREE char *kernel =
        json_get_string(answer, "kernel") ? demangle_short(json_get_string(answer, "kernel")) : NULL;

    html_add(page, "<article><h3>%s<span class=tag>%s</span></h3><div class=pair>", kernel,
             json_get_string(answer, "device") ? json_get_string(answer, "device") : "not timed: no GPU");
    charts_pareto(page, answer);
    html_add(page, "<div><table><tr><th>Variant<th>Compile<th>Registers<th>Kernel");
    JSON_EACH (variant, variants)
        if (variant_index == 0 || variant == best || json_get_bool(variant, "pareto"))
            html_add(page, "<tr class='%s'><td class=name title='%s'>%s<td>%s<td>%s<td>%s",
                     variant == best ? "good" : "", json_get_string(variant, "label"),
                     json_get_string(variant, "label"), html_figure_of(AS_SECONDS, variant, "cpu_s").text,
                     html_figure_of(AS_COUNT, variant, "registers").text,
                     html_figure_of(AS_MICROSECONDS, variant, "median_us").text);
    html_add(page, "</table>");
    if (json_get_integer(best, "changes"))
        report_change(page, best, NULL);
    html_add(page, "</div></div></article>");
}
