#include "insight/charts.h"

#include "base/path.h"
#include "protocol/job_record.h"

#include <math.h>
#include <stdio.h>

static void draw_job(struct text *page, const struct frame *frame, const json_t *job, double lane_height)
{
    const char *outcome = json_get_string(job, "outcome"), *label = path_base(timeline_label(job));
    double x = frame_x(frame, json_get_number(job, "start_s")),
           y = frame->top + lane_height * json_get_number(job, "lane");
    double width = fmax(1, frame_x(frame, json_get_number(job, "wall_s")) - frame->left - 1);

    html_add(page,
             "<g class='job %s'><title>job %d: %s\n%s, %s, %s; waited %s</title><rect x='%f' y='%f' width='%f' "
             "height='%f' rx='2'/>",
             equals(outcome, "ok")                              ? "ok"
             : job_outcome_is_limit(job_outcome_named(outcome)) ? "limit"
                                                                : "failed",
             (int)json_get_integer(job, "id"), timeline_label(job), outcome,
             html_figure_of(AS_SECONDS, job, "wall_s").text, html_figure_of(AS_BYTES, job, "peak_bytes").text,
             html_figure_of(AS_SECONDS, job, "queued_s").text, x, y, width, lane_height * 0.86);
    if (lane_height >= 16)
        html_add_label(page, x, y + lane_height * 0.43 + 4, width, label);
    html_add(page, "</g>");
}

void charts_timeline(struct text *page, const struct timeline *timeline)
{
    enum { STEPS_A_POINT = 4 };
    double lane_height = fmax(2, fmin(26, 420.0 / timeline->lanes));
    struct frame memory = {66, 10, 960, 130, timeline->wall_s, 1.08 * timeline->peak_bytes}, lanes = memory,
                 both = memory;

    lanes.top = memory.top + memory.height + 16;
    both.height = lanes.top - both.top + lane_height * timeline->lanes;
    html_add(page, "<svg id=timeline viewBox='0 0 1050 %f' role=img aria-label='Memory and jobs over time'>",
             both.height + 34);
    frame_draw_x(page, &both, AS_SECONDS);
    frame_draw_y(page, &memory, AS_BYTES);
    html_add(page, "<text x='58' y='%f' text-anchor=end>jobs</text><path class=area d='M%f %f", lanes.top + 15,
             memory.left, frame_y(&memory, 0));
    for (int step = 0; step < TIMELINE_STEPS; step += STEPS_A_POINT) {
        double bytes = 0;

        for (int i = 0; i < STEPS_A_POINT; i++)
            bytes = fmax(bytes, timeline->bytes[step + i]);
        html_add(page, "L%f %f", memory.left + memory.width * step / (TIMELINE_STEPS - STEPS_A_POINT),
                 frame_y(&memory, bytes));
    }
    html_add(page, "V%fz'/>", frame_y(&memory, 0));
    JSON_EACH (job, timeline->jobs)
        draw_job(page, &lanes, job, lane_height);
    html_add(page, "</svg>");
}

struct figure charts_point_name(const json_t *point)
{
    struct figure name;

    if (json_get_string(point, "git_commit"))
        snprintf(name.text, sizeof(name.text), "%.7s%s", json_get_string(point, "git_commit"),
                 json_get_integer(point, "git_dirty") ? "+" : "");
    else
        snprintf(name.text, sizeof(name.text), "job %lld", (long long)json_get_integer(point, "id"));
    return name;
}

static double most_of(const json_t *rows, const char *key)
{
    double most = 0;

    JSON_EACH (row, rows)
        most = fmax(most, json_get_number(row, key));
    return most;
}

void charts_trend(struct text *page, const json_t *points, const char *key, enum quantity quantity)
{
    struct frame frame = {4, 4, 132, 28, (double)json_array_size(points) - 1, most_of(points, key)};
    const char *move = "M";

    html_add(page, "<svg class=trend viewBox='0 0 140 36'><path class=grid d='M4 32h132'/><path class=line d='");
    JSON_EACH (point, points) {
        if (json_get_present(point, key)) {
            html_add(page, "%s%f %f", move, frame_x(&frame, (double)point_index),
                     frame_y(&frame, json_get_number(point, key)));
            move = "L";
        }
    }
    html_add(page, "'/>");
    JSON_EACH (point, points)
        if (json_get_present(point, key))
            html_add(page, "<circle cx='%f' cy='%f' r='2.2'><title>%s: %s</title></circle>",
                     frame_x(&frame, (double)point_index), frame_y(&frame, json_get_number(point, key)),
                     charts_point_name(point).text, html_figure_of(quantity, point, key).text);
    html_add(page, "</svg>");
}

void charts_pareto(struct text *page, const json_t *answer)
{
    const json_t *variants = json_object_get(answer, "variants");
    bool timed = json_get_present(answer, "device");
    const char *key = timed ? "median_us" : "registers";
    enum quantity quantity = timed ? AS_MICROSECONDS : AS_COUNT;
    struct frame frame = {62, 28, 420, 240, 1.1 * most_of(variants, "cpu_s"), 1.1 * most_of(variants, key)};

    html_add(page,
             "<svg class=pareto viewBox='0 0 500 312' role=img aria-label='Variants'><text x='4' y='12'>%s</text>"
             "<text x='482' y='306' text-anchor=end>compile time (CPU)</text>",
             timed ? "kernel time" : "registers");
    frame_draw_x(page, &frame, AS_SECONDS);
    frame_draw_y(page, &frame, quantity);
    for (int layer = 0; layer < 3; layer++) {
        JSON_EACH (variant, variants) {
            bool best =
                json_get_present(answer, "best") && (size_t)json_get_integer(answer, "best") == variant_index;
            double x = frame_x(&frame, json_get_number(variant, "cpu_s")),
                   y = frame_y(&frame, json_get_number(variant, key));

            if (!json_get_present(variant, key) || layer != (best ? 2 : json_get_bool(variant, "pareto")))
                continue;
            html_add(page, "<circle class='%s' cx='%f' cy='%f' r='%d'><title>%s\n%s, %s</title></circle>",
                     best                                    ? "best"
                     : layer                                 ? "front"
                     : json_get_present(variant, "rejected") ? "rejected"
                                                             : "behind",
                     x, y, 4 + layer, json_get_string(variant, "label"),
                     html_figure_of(AS_SECONDS, variant, "cpu_s").text,
                     html_figure_of(quantity, variant, key).text);
            if (variant_index == 0)
                html_add(page, "<text x='%f' y='%f' text-anchor=middle>as written</text>", x, y - 10);
        }
    }
    html_add(page, "</svg>");
}
