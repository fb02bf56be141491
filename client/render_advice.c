#include "render_advice.h"

#include "base/path.h"
#include "render.h"
#include "render_why.h"
#include "stale.h"

#include <string.h>

enum { MOST_PLACES = 4, MOST_PATCH_LINES = 24, MOST_UNITS = 2, MOST_SOURCES = 4 };

static const json_t *first_with_patch(const json_t *answer)
{
    JSON_EACH (advice, json_object_get(answer, "advice"))
        if (json_get_string(json_object_get(advice, "fix"), "patch"))
            return advice;
    return NULL;
}

static void print_table(const json_t *answer)
{
    struct grid grid = {0};

    strings_add_split(&grid.cells, " ,SAVES,SHARE,ALONE,KIND,CHANGE", ',');
    JSON_EACH (advice, json_object_get(answer, "advice")) {
        bool is_wall = json_get_present(advice, "saves_wall_s");
        const char *mark = json_get_bool(advice, "measured") ? "" : "~";

        grid_add(&grid, "%zu", advice_index + 1);
        grid_add(&grid, "%s%s", mark, render_duration(advice, is_wall ? "saves_wall_s" : "saves_cpu_s").text);
        grid_add(&grid, is_wall ? "wall" : "%.0f%%",
                 100 * json_get_number(advice, "saves_cpu_s") / json_get_number(answer, "cpu_s"));
        grid_add(&grid, "%s%s", is_wall ? "" : mark, is_wall ? "-" : render_duration(advice, "alone_cpu_s").text);
        grid_add(&grid, "%s", render_text(advice, "kind"));
        grid_add(&grid, "%s", render_text(advice, "summary"));
    }
    putchar('\n');
    grid_print(&grid, "rrrrll", 2);
    if (json_array_size(json_object_get(answer, "advice")) > 1)
        render_paragraph(2, "Each saves that much after those above it, so the column adds up.");
}

static void print_places(const json_t *places)
{
    JSON_EACH (place, places) {
        AUTO_FREE char *file = json_get_bytes(place, "file");
        AUTO_FREE char *path = render_path(file, NULL),
                       *text = json_bytes(json_array_get(json_object_get(place, "lines"), 0));

        if (place_index == MOST_PLACES) {
            printf("  and %zu more\n", json_array_size(places) - MOST_PLACES);
            return;
        }
        terminal_print(stdout, "  %s:%s: %s\n", path, render_count(place, "first").text,
                       text ? text + strspn(text, " \t") : "");
    }
}

static void print_patch(const char *patch)
{
    const char *end = patch;
    int more = 0;

    for (int line = 0; line < MOST_PATCH_LINES && *end; line++)
        end += strcspn(end, "\n") + (strchr(end, '\n') != NULL);
    for (const char *at = end; (at = strchr(at, '\n')); at++)
        more++;
    AUTO_FREE char *start = xstrndup(patch, (size_t)(end - patch));
    render_patch_lines(start);
    if (more)
        printf("    ... and %d more line%s\n", more, plural(more));
}

static void print_units(const json_t *units)
{
    JSON_EACH (unit, units) {
        AUTO_FREE char *leader = json_bytes(json_array_get(json_object_get(unit, "sources"), 0));
        AUTO_FREE char *path = render_path(leader, NULL), *lines = json_get_bytes(unit, "append");

        if (unit_index == MOST_UNITS) {
            printf("    ... and %zu more, which --json lists\n", json_array_size(units) - MOST_UNITS);
            return;
        }
        terminal_print(stdout, "    End %s with these lines, and take the files that they name out of the build:\n",
                       path);
        render_patch_lines(lines);
    }
}

/* The caller frees it. */
static char *flags_sentence(const json_t *fix)
{
    const json_t *sources = json_object_get(fix, "sources");
    AUTO_FREE char *flags = render_command(json_object_get(fix, "flags"));
    struct text line = {0};

    JSON_EACH (flag, json_object_get(fix, "remove_flags"))
        text_printf(&line, "%s%s", line.length ? " and " : "remove ", json_string_value(flag));
    if (flags[0])
        text_printf(&line, "add %s for", flags);
    for (size_t i = 0; flags[0] && i < json_array_size(sources) && i < MOST_SOURCES; i++)
        text_printf(&line, "%s %s", i ? "," : "", path_base(json_string_value(json_array_get(sources, i))));
    if (flags[0] && json_array_size(sources) > MOST_SOURCES)
        text_printf(&line, " and the %zu more that --json lists", json_array_size(sources) - MOST_SOURCES);
    return text_take(&line);
}

static void print_one(const json_t *advice, size_t index)
{
    const json_t *fix = json_get_present(advice, "fix");
    AUTO_FREE char *explanation = json_get_bytes(advice, "explanation"), *patch = json_get_bytes(fix, "patch"),
                   *flags = flags_sentence(fix);
    long long tried = json_get_integer(advice, "tried"), compiles = json_get_integer(advice, "compiles");

    terminal_print(stdout, "\n%zu. %s\n", index + 1, render_text(advice, "summary"));
    print_places(json_object_get(advice, "places"));
    render_paragraph(2, explanation);
    if (!json_get_bool(advice, "measured"))
        render_paragraph(2, "The saving is an estimate.");
    else if (tried < compiles && !patch)
        printf("  Measured on %lld of %lld compiles.\n", tried, compiles);
    if (patch)
        print_patch(patch);
    else
        print_units(json_object_get(fix, "units"));
    render_paragraph(4, flags);
    if (json_get_bool(fix, "same_code"))
        render_paragraph(4, "Every kernel has the machine code that it had.");
    if (json_get_string(fix, "warning"))
        render_paragraph(4, json_get_string(fix, "warning"));
}

static size_t number_of(const json_t *answer, const json_t *advice)
{
    size_t index = 0;

    while (json_array_get(json_object_get(answer, "advice"), index) != advice)
        index++;
    return index + 1;
}

static void print_how_to_apply(const json_t *answer, const json_t *advice)
{
    AUTO_FREE char *folder = json_get_bytes(json_object_get(advice, "fix"), "patch_dir"), *here = path_current();
    AUTO_TEXT struct text line = {0};

    if (!equals(folder, here)) {
        text_puts(&line, " -d ");
        text_add_shell_word(&line, folder);
    }
    terminal_print(stdout, "To apply %zu: ptxwatch why --build %s --patch | patch -p1%s\n",
                   number_of(answer, advice), render_count(answer, "build_id").text, text_string(&line));
}

static void warn_if_stale(const json_t *answer, const json_t *advice)
{
    json_auto_t *as_cause = json_pack("{s:O,s:[O?]}", "cwd", json_object_get(answer, "cwd"), "causes", advice);

    stale_warn(as_cause);
}

void render_advice(const json_t *answer)
{
    const json_t *list = json_object_get(answer, "advice"), *notes = json_object_get(answer, "notes");

    if (json_array_size(list))
        print_table(answer);
    else
        puts(json_get_bool(answer, "complete") ? "\nNothing that was tried saves enough to be worth a change."
                                               : "\nThere is no advice so far.");
    JSON_EACH (advice, list)
        print_one(advice, advice_index);
    putchar('\n');
    JSON_EACH (note, notes)
        render_paragraph(0, json_string_value(note));
    if (!json_get_bool(answer, "complete"))
        puts("Not all was tried. Asking again goes on from here; so does a higher --budget.");
    printf("The trials took %s of CPU, in %s.\n", render_duration(answer, "spent_cpu_s").text,
           render_duration(answer, "elapsed_s").text);
    if (first_with_patch(answer))
        print_how_to_apply(answer, first_with_patch(answer));
    warn_if_stale(answer, json_array_get(list, 0));
}

void render_advice_patch(const json_t *answer)
{
    const json_t *advice = first_with_patch(answer), *fix = json_object_get(advice, "fix");
    json_auto_t *patch_alone = json_object();
    AUTO_FREE char *flags = flags_sentence(fix);

    if (!advice) {
        terminal_complain("there is no patch; `ptxwatch why --build %s` without --patch tells more",
                          render_count(answer, "build_id").text);
        return;
    }
    if (number_of(answer, advice) > 1)
        terminal_complain("this is the patch of advice %zu; what comes before it has none",
                          number_of(answer, advice));
    json_copy_keys(patch_alone, fix, "patch patch_dir warning");
    render_patch_alone(patch_alone, json_get_string(answer, "cwd"));
    if (flags[0])
        terminal_complain("also %s", flags);
    warn_if_stale(answer, advice);
}
