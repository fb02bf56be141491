#include "insight/html.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LETTER_WIDTH 6.4
#define LABEL_MARGIN 4.0
enum { LEAST_LETTERS = 4, MOST_UNBROKEN_BYTES = 36 };

static void add_escaped(struct text *page, const char *string)
{
    for (const unsigned char *c = (const unsigned char *)string; c && *c; c++) {
        if (strchr("<>&\"'", *c))
            text_printf(page, "&#%d;", *c);
        else if (*c < 0x20 && *c != '\n' && *c != '\t')
            text_puts(page, *c == '\r' ? "" : "&#xfffd;");
        else
            text_add(page, (const char *)c, 1);
    }
}

void html_add(struct text *page, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        text_add(page, format, (size_t)(mark - format));
        if (mark[1] == 's')
            add_escaped(page, va_arg(args, const char *));
        else if (mark[1] == 'd')
            text_printf(page, "%d", va_arg(args, int));
        else if (mark[1] == 'f')
            text_printf(page, "%.1f", va_arg(args, double));
        else
            text_puts(page, "%");
    }
    va_end(args);
    text_puts(page, format);
}

void html_add_name(struct text *page, const char *name)
{
    bool is_long = name && strlen(name) > MOST_UNBROKEN_BYTES;

    while (is_long && *name) {
        size_t word = strcspn(name, "</:");
        AUTO_FREE char *part = xstrndup(name, word + strspn(name + word, "</:"));

        name += strlen(part);
        html_add(page, *name ? "%s<wbr>" : "%s", part);
    }
    add_escaped(page, name);
}

void html_add_label(struct text *page, double x, double y, double width, const char *label)
{
    size_t letters = (size_t)(fmax(0, width - 2 * LABEL_MARGIN) / LETTER_WIDTH);

    while (strlen(label) > letters && strcspn(label, ":/") < strcspn(label, "<(, "))
        label += strcspn(label, ":/") + 1;
    bool is_cut = strlen(label) > letters;
    if (is_cut && letters < LEAST_LETTERS)
        return;
    for (letters -= is_cut; is_cut && letters && (label[letters] & 0xc0) == 0x80;) /* not within a character */
        letters--;
    AUTO_FREE char *shown = xstrndup(label, strnlen(label, letters));
    html_add(page, "<text x='%f' y='%f'>%s%s</text>", x + LABEL_MARGIN, y, shown, is_cut ? "…" : "");
}

void html_begin_page(struct text *page, const char *title)
{
    extern const char *const report_styles[];

    text_printf(
        page,
        "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>"
        "<meta name=color-scheme content='light dark'>"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        "<title>%s</title><style>%s</style><body><main>",
        title, report_styles[0]);
}

struct figure html_figure(enum quantity quantity, double value)
{
    struct figure figure;

    if (quantity == AS_BYTES)
        return units_size((int64_t)value);
    if (quantity == AS_SECONDS)
        return units_duration(value);
    snprintf(figure.text, sizeof(figure.text), quantity == AS_COUNT ? "%.0f" : "%.1f µs", value);
    return figure;
}

struct figure html_figure_of(enum quantity quantity, const json_t *object, const char *key)
{
    return json_get_present(object, key) ? html_figure(quantity, json_get_number(object, key))
                                         : (struct figure){"–"};
}

struct figure html_moment(const char *moment)
{
    struct figure figure = {"–"};

    if (moment && strlen(moment) > strlen("2026-01-31T"))
        snprintf(figure.text, sizeof(figure.text), "%.10s %.5s UTC", moment, moment + strlen("2026-01-31T"));
    return figure;
}

double frame_x(const struct frame *frame, double value)
{
    return frame->left + (frame->most_x > 0 ? frame->width * value / frame->most_x : 0);
}

double frame_y(const struct frame *frame, double value)
{
    return frame->top + frame->height - (frame->most_y > 0 ? frame->height * value / frame->most_y : 0);
}

static double round_step(double most, enum quantity quantity, double ticks)
{
    double unit = quantity == AS_SECONDS && most > 300 ? 60 : 1, rough = fmax(most / ticks / unit, 1e-3);
    double decade = pow(10, floor(log10(rough)));

    if (quantity == AS_BYTES)
        return pow(2, ceil(log2(fmax(rough, 1))));
    return unit * decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
}

static struct figure tick_label(enum quantity quantity, double value, double most)
{
    struct figure figure;
    bool large = quantity == AS_BYTES ? most >= 2.0 * GIB : most > 300;

    if (quantity == AS_BYTES)
        snprintf(figure.text, sizeof(figure.text), "%g %s", value / (double)(large ? GIB : MIB),
                 large ? "GiB" : "MiB");
    else if (quantity == AS_SECONDS)
        snprintf(figure.text, sizeof(figure.text), "%g %s", large ? value / 60 : value, large ? "min" : "s");
    else
        snprintf(figure.text, sizeof(figure.text), "%g%s", value, quantity == AS_COUNT ? "" : " µs");
    return figure;
}

void frame_draw_x(struct text *page, const struct frame *frame, enum quantity quantity)
{
    double step = round_step(frame->most_x, quantity, frame->width / 90);

    for (int tick = 0; tick * step <= frame->most_x; tick++)
        html_add(page, "<path class=grid d='M%f %fv%f'/><text x='%f' y='%f' text-anchor=middle>%s</text>",
                 frame_x(frame, tick * step), frame->top, frame->height, frame_x(frame, tick * step),
                 frame->top + frame->height + 16, tick_label(quantity, tick * step, frame->most_x).text);
}

void frame_draw_y(struct text *page, const struct frame *frame, enum quantity quantity)
{
    double step = round_step(frame->most_y, quantity, frame->height / 28);

    for (int tick = 0; tick * step <= frame->most_y; tick++)
        html_add(page, "<path class=grid d='M%f %fh%f'/><text x='%f' y='%f' text-anchor=end>%s</text>", frame->left,
                 frame_y(frame, tick * step), frame->width, frame->left - 8, frame_y(frame, tick * step) + 4,
                 tick_label(quantity, tick * step, frame->most_y).text);
}
