/* Writing HTML and SVG in which other people's text stays text. */
#pragma once

#include "base/json.h"
#include "base/units.h"

/* As text_printf, except that every %s is escaped, and NULL is "". It knows %s, %d, %f (one decimal) and %%. */
void html_add(struct text *page, const char *format, ...);
/* A long name, which the browser may then break after its scopes, brackets and folders. */
void html_add_name(struct text *page, const char *name);
/* The label inside a chart's box of this width, without its scopes or its end if need be; or nothing. */
void html_add_label(struct text *page, double x, double y, double width, const char *label);

/* Up to and with <main>. The page may hold no script, and fetch nothing. */
void html_begin_page(struct text *page, const char *title);

enum quantity { AS_COUNT, AS_BYTES, AS_SECONDS, AS_MICROSECONDS };

struct figure html_figure(enum quantity quantity, double value);
/* One key of an object, or a dash when it is unknown. */
struct figure html_figure_of(enum quantity quantity, const json_t *object, const char *key);
/* A timestamp, to the minute. */
struct figure html_moment(const char *moment);

/* The drawing area of a chart, and the figures at its right and top edges. Both axes begin at 0. */
struct frame {
    double left, top, width, height, most_x, most_y;
};

double frame_x(const struct frame *frame, double value);
double frame_y(const struct frame *frame, double value);
/* Grid lines at round figures, with their labels. */
void frame_draw_x(struct text *page, const struct frame *frame, enum quantity quantity);
void frame_draw_y(struct text *page, const struct frame *frame, enum quantity quantity);
