#include "render.h"

#include "base/clock.h"
#include "base/path.h"
#include "protocol/job_text.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

enum { PAGE_COLUMNS = 100, MOST_SUBJECT_BYTES = 70, MOST_COLUMNS = 16 };

struct figure render_size(const json_t *object, const char *key)
{
    return json_get_present(object, key) ? units_size(json_get_integer(object, key)) : (struct figure){"-"};
}

struct figure render_duration(const json_t *object, const char *key)
{
    return json_get_present(object, key) ? units_duration(json_get_number(object, key)) : (struct figure){"-"};
}

struct figure render_count(const json_t *object, const char *key)
{
    struct figure figure = {"-"};

    if (json_get_present(object, key))
        snprintf(figure.text, sizeof(figure.text), "%lld", (long long)json_get_integer(object, key));
    return figure;
}

const char *render_text(const json_t *object, const char *key)
{
    return json_get_string(object, key) ? json_get_string(object, key) : "-";
}

const char *render_name(const json_t *object, const char *key)
{
    AUTO_FREE char *short_key = xformat("short_%s", key);

    return render_text(object, json_get_string(object, short_key) ? short_key : key);
}

struct figure render_moment(const json_t *object, const char *key)
{
    struct figure figure = {"-"};
    time_t moment = (time_t)clock_parse(render_text(object, key));
    struct tm parts;

    if (moment)
        strftime(figure.text, sizeof(figure.text), "%F %T", localtime_r(&moment, &parts));
    return figure;
}

struct figure render_commit(const json_t *object)
{
    struct figure figure;

    snprintf(figure.text, sizeof(figure.text), "%.10s%s", render_text(object, "git_commit"),
             json_get_bool(object, "git_dirty") ? "+" : "");
    return figure;
}

char *render_command(const json_t *argv)
{
    AUTO_STRINGS struct strings words = {0};
    struct text line = {0};

    json_to_strings(argv, &words);
    VEC_EACH (word, &words) {
        text_puts(&line, line.length ? " " : "");
        text_add_shell_word(&line, *word);
    }
    return text_take(&line);
}

char *render_path(const char *path, const char *folder)
{
    AUTO_FREE char *cwd = path_current();
    AUTO_FREE char *absolute = path_absolute(folder ? folder : cwd, path);

    return xstrdup(equals(cwd, "/") ? absolute : path_below(cwd, absolute));
}

char *render_subject(const json_t *job)
{
    AUTO_JOB_RECORD struct job_record *record = job_record_read(job);
    AUTO_FREE char *path = job_text_file(record) ? render_path(job_text_file(record), NULL) : NULL;
    char *subject = path ? job_text_title(record, path) : render_command(json_object_get(job, "argv"));

    if (!path && strlen(subject) > MOST_SUBJECT_BYTES)
        memcpy(subject + MOST_SUBJECT_BYTES - 3, "...", 4);
    for (char *newline; (newline = strpbrk(subject, "\n\t"));)
        *newline = ' ';
    return subject;
}

void render_patch_lines(const char *patch)
{
    for (const char *line = patch ? patch : ""; *line;) {
        size_t length = strcspn(line, "\n");

        terminal_print_unbroken(stdout, "    %.*s\n", (int)(length - (length && line[length - 1] == '\r')), line);
        line += length + (line[length] != '\0');
    }
}

void render_paragraph(int indent, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");

        while (text[length] && length + 1 + strcspn(text + length + 1, " ") <= (size_t)(PAGE_COLUMNS - indent))
            length += 1 + strcspn(text + length + 1, " ");
        terminal_print(stdout, "%*s%.*s\n", indent, "", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

void grid_add(struct grid *grid, const char *format, ...)
{
    char *cell;
    va_list args;

    va_start(args, format);
    strings_add_owned(&grid->cells, vasprintf(&cell, format, args) < 0 ? xstrdup("") : cell);
    va_end(args);
}

void grid_print(struct grid *grid, const char *sides, int indent)
{
    grid_print_to(stdout, grid, sides, indent);
}

void grid_print_to(FILE *stream, struct grid *grid, const char *sides, int indent)
{
    size_t columns = strlen(sides);
    int widths[MOST_COLUMNS] = {0};
    AUTO_TEXT struct text rows = {0};

    for (size_t i = 0; i < grid->cells.count; i++)
        if ((int)strlen(grid->cells.at[i]) > widths[i % columns])
            widths[i % columns] = (int)strlen(grid->cells.at[i]);
    for (size_t i = 0; i < grid->cells.count; i++) {
        size_t column = i % columns;
        bool last = column + 1 == columns;
        int width = sides[column] == 'r' ? widths[column] : last ? 0 : -widths[column];

        text_printf(&rows, "%*s%*s%s", column ? 2 : indent, "", width, grid->cells.at[i], last ? "\n" : "");
    }
    terminal_print(stream, "%s", text_string(&rows));
    strings_fini(&grid->cells);
}
