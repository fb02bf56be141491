#include "buildfiles/makefile.h"

#include "base/files.h"
#include "base/path.h"
#include "base/process.h"
#include "base/units.h"
#include "buildfiles/word_swap.h"

#include <string.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
#define WORD_ENDS " \t\r\n\\:;=|"
#define SHOW "ptxwatch-show"
enum { MAKE_TIMEOUT_S = 120 };

void makefile_fini(struct makefile *makefile)
{
    VEC_EACH (variable, &makefile->variables) {
        free(variable->name);
        strings_fini(&variable->words);
    }
    free(makefile->variables.at);
    free(makefile->folder);
    free(makefile->path);
    text_fini(&makefile->text);
}

/* With the variables that the user's own command sets. */
static void ask_make(const struct makefile *makefile, char *const *words, struct text *output)
{
    char *const *build = makefile->build;
    AUTO_STRINGS struct strings argv = {0};

    strings_add_all(&argv, (char *[]){"make", "-s", "-C", makefile->folder, "-f", makefile->path, NULL});
    for (char *const *word = build; among(path_base(build[0]), "make gmake") && *word; word++)
        if (**word != '-' && strchr(*word, '='))
            strings_add(&argv, *word);
    strings_add_all(&argv, words);
    text_puts(output, "\n");
    capture_run(argv.at, MAKE_TIMEOUT_S, output);
}

/* Appends the words up to the line's end, and gives that. */
static const char *read_words(const char *at, struct strings *words)
{
    for (size_t length; at += strspn(at, " \t\r"), length = strcspn(at, " \t\r\n"), length; at += length)
        strings_add_owned(words, xstrndup(at, length));
    return at;
}

static void note_variables(struct makefile *makefile, const char *line, const char *end, size_t rule)
{
    for (const char *at = line; (at = memchr(at, '$', (size_t)(end - at))); at++) {
        size_t length = at[1] == '(' || at[1] == '{' ? strspn(at + 2, NAME_BYTES) : 0;
        AUTO_FREE char *name =
            length && (at[2 + length] == ')' || at[2 + length] == '}') ? xstrndup(at + 2, length) : NULL;
        bool is_new = name;

        VEC_EACH (variable, &makefile->variables)
            is_new &= !equals(variable->name, name);
        if (is_new)
            VEC_PUSH(&makefile->variables, (struct make_variable){xstrdup(name), .offset = rule});
    }
}

/* Past any continuations. */
static const char *line_end(const char *line)
{
    const char *end = line + strcspn(line, "\n");

    while (*end && end > line && (end[-1] == '\\' || (end[-1] == '\r' && end - line > 1 && end[-2] == '\\')))
        end += 1 + strcspn(end + 1, "\n");
    return end;
}

/* A rule's offset is that of the comments right above it. */
void makefile_list_variables(struct makefile *makefile)
{
    const char *text = text_string(&makefile->text), *comments = NULL;
    size_t rule = 0;

    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        const char *mark = line + strcspn(line, ":=#\n");
        bool is_rule = *line != '\t' && *mark == ':' && mark[strspn(mark, ":")] != '=';

        end = line_end(line);
        if (is_rule)
            rule = (size_t)((comments ? comments : line) - text);
        if (is_rule || *line == '\t')
            note_variables(makefile, line, end, rule);
        comments = *line != '#' ? NULL : comments ? comments : line;
    }
}

int makefile_read(struct makefile *makefile, const char *path, const char *folder, char *const *build,
                  struct error *err)
{
    AUTO_TEXT struct text rule = {0}, output = {0};

    *makefile = (struct makefile){build, xstrdup(folder), .path = xstrdup(path)};
    if (files_read(path, 64 * MIB, &makefile->text, err) < 0)
        return err->code;
    makefile_list_variables(makefile);
    text_puts(&rule, "--eval=" SHOW ": ; @:");
    VEC_EACH (variable, &makefile->variables)
        text_printf(&rule, " $(info %1$s=$(%1$s))", variable->name);
    ask_make(makefile, (char *[]){rule.data, SHOW, NULL}, &output);
    VEC_EACH (variable, &makefile->variables) {
        AUTO_FREE char *lead = xformat("\n%s=", variable->name);
        const char *line = strstr(output.data, lead);

        if (line)
            read_words(line + strlen(lead), &variable->words);
    }
    return 0;
}

/* In make's listing a target has its line, then comments, and then its recipe. Its own variables have lines too. */
void makefile_parse_rule(const char *listing, const char *target, struct make_rule *rule)
{
    AUTO_FREE char *lead = xformat("\n%s:", target + (starts_with(target, "./") ? 2 : 0));

    for (const char *at = listing; (at = strstr(at, lead));) {
        at += strlen(lead);
        if (memchr(at, '=', strcspn(at, "\n")))
            continue;
        for (at = read_words(at, &rule->prerequisites); at[0] && (at[1] == '#' || at[1] == '\t');) {
            const char *end = line_end(++at);

            if (*at == '\t')
                text_printf(&rule->recipe, "%.*s\n", (int)(end - at), at);
            at = end;
        }
    }
}

void makefile_read_rules(const struct makefile *makefile, char *const *targets, struct make_rule *rule)
{
    AUTO_STRINGS struct strings words = {0};
    AUTO_TEXT struct text listing = {0};

    strings_add(&words, "-pqk");
    strings_add_all(&words, targets);
    ask_make(makefile, words.at, &listing);
    for (; *targets; targets++)
        makefile_parse_rule(listing.data, *targets, rule);
}

void makefile_rule_fini(struct make_rule *rule)
{
    strings_fini(&rule->prerequisites);
    text_fini(&rule->recipe);
}

/* Appends the place of each object in the line, as far as it has them. */
static void find_in_line(const char *text, const char *line, const char *end, const struct strings *objects,
                         word_list *found)
{
    for (size_t i = 0; i < objects->count && found->count == i; i++)
        for (const char *at = line; found->count == i && (at += strspn(at, WORD_ENDS)) < end;
             at += strcspn(at, WORD_ENDS))
            if (strcspn(at, WORD_ENDS) == strlen(objects->at[i]) && starts_with(at, objects->at[i]))
                VEC_PUSH(found, (struct word){(size_t)(at - text), strlen(objects->at[i])});
}

bool makefile_swap(struct text *text, const struct strings *objects, const char *unit)
{
    bool is_listed = false;

    for (size_t start = 0; start < text->length;) {
        const char *line = text->data + start, *end = line_end(line);
        bool is_recipe = *line == '\t';
        word_list found = {0};

        if (*line != '#')
            find_in_line(text->data, is_recipe ? line : line + strcspn(line, ":=\n"), end, objects, &found);
        if (found.count == objects->count) {
            is_listed |= !is_recipe;
            word_swap(text, &found, unit);
        }
        free(found.at);
        start = (size_t)(line_end(text->data + start) - text->data) + 1;
    }
    return is_listed;
}

void makefile_singled_out(const char *text, struct strings *stems)
{
    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = line_end(line);
        size_t length = (size_t)(end - line);
        const char *colon = memchr(line, ':', length), *assignment = memchr(line, '=', length);
        bool has_own_variable = *line != '\t' && colon && assignment && assignment > colon + strspn(colon, ":");
        const char *last = *line == '#'                                         ? line
                           : memmem(line, length, "(filter", strlen("(filter")) ? end
                           : has_own_variable                                   ? colon
                                                                                : line;

        for (const char *at = line; (at += strspn(at, WORD_ENDS ",)")) < last; at += strcspn(at, WORD_ENDS ",)"))
            word_add_stem(text, (struct word){(size_t)(at - text), strcspn(at, WORD_ENDS ",)")}, stems);
    }
}
