/* Lines for an ordinary Makefile. Only make can tell what its variables and rules come to, so it is asked. */
#include "base/files.h"
#include "base/path.h"
#include "base/process.h"
#include "base/sentences.h"
#include "base/units.h"
#include "build_edit.h"

#include <errno.h>
#include <string.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
#define SHOW "ptxwatch-show"
enum { MAKE_TIMEOUT_S = 120, LINE_COLUMNS = 100 };

/* A variable, and where the first rule or recipe that uses it begins. */
struct use {
    char *name;
    size_t offset;
    struct strings words; /* of its value */
};

/* Owns everything but `edit`. */
struct makefile {
    const struct build_edit *edit;
    char *folder, *path;
    struct text text;
    VEC(struct use) uses;
};

static void makefile_fini(struct makefile *makefile)
{
    VEC_EACH (use, &makefile->uses) {
        free(use->name);
        strings_fini(&use->words);
    }
    free(makefile->uses.at);
    free(makefile->folder);
    free(makefile->path);
    text_fini(&makefile->text);
}

/* With the variables that the user's own command sets. */
static void ask_make(const struct makefile *makefile, char *const *words, struct text *output)
{
    char *const *build = makefile->edit->build;
    AUTO_STRINGS struct strings argv = {0};

    strings_add_all(&argv, (char *[]){"make", "-s", "-C", makefile->folder, NULL});
    for (char *const *word = build; among(path_base(build[0]), "make gmake") && *word; word++)
        if (**word != '-' && strchr(*word, '='))
            strings_add(&argv, *word);
    strings_add_all(&argv, words);
    text_puts(output, "\n");
    capture_run(argv.at, MAKE_TIMEOUT_S, output);
}

/* Appends the words of the output's line that begins with `name` and `mark`. */
static void read_line(const struct text *output, const char *name, char mark, struct strings *words)
{
    AUTO_FREE char *lead = xformat("\n%s%c", name, mark);

    for (const char *at = strstr(output->data, lead); at; at = strstr(at, lead)) {
        at += strlen(lead);
        for (size_t length; at += strspn(at, " \t\r"), length = strcspn(at, " \t\r\n"), length; at += length)
            strings_add_owned(words, xstrndup(at, length));
    }
}

static void note_uses(struct makefile *makefile, const char *line, const char *end, size_t rule)
{
    for (const char *at = line; (at = memchr(at, '$', (size_t)(end - at))); at++) {
        size_t length = at[1] == '(' || at[1] == '{' ? strspn(at + 2, NAME_BYTES) : 0;
        AUTO_FREE char *name =
            length && (at[2 + length] == ')' || at[2 + length] == '}') ? xstrndup(at + 2, length) : NULL;
        bool is_new = name;

        VEC_EACH (use, &makefile->uses)
            is_new &= !equals(use->name, name);
        if (is_new)
            VEC_PUSH(&makefile->uses, (struct use){xstrdup(name), .offset = rule});
    }
}

/* A rule's offset is that of the comments right above it. */
static void list_uses(struct makefile *makefile)
{
    const char *text = text_string(&makefile->text), *comments = NULL;
    size_t rule = 0;

    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        for (end = line + strcspn(line, "\n");
             *end && end > line && (end[-1] == '\\' || (end[-1] == '\r' && end - line > 1 && end[-2] == '\\'));)
            end += 1 + strcspn(end + 1, "\n");
        const char *mark = line + strcspn(line, ":=#\n");
        bool is_rule = *line != '\t' && *mark == ':' && mark[strspn(mark, ":")] != '=';

        if (is_rule)
            rule = (size_t)((comments ? comments : line) - text);
        if (is_rule || *line == '\t')
            note_uses(makefile, line, end, rule);
        comments = *line != '#' ? NULL : comments ? comments : line;
    }
}

static int makefile_init(struct makefile *makefile, const struct build_edit *edit, struct error *err)
{
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    AUTO_TEXT struct text rule = {0}, output = {0};

    *makefile = (struct makefile){edit, .folder = json_get_bytes(json_array_get(edit->jobs, 0), "cwd")};
    for (size_t i = 0; i < COUNT(names) && !(makefile->path && files_is_regular(makefile->path)); i++) {
        free(makefile->path);
        makefile->path = xformat("%s/%s", makefile->folder, names[i]);
    }
    if (files_read(makefile->path, 64 * MIB, &makefile->text, err) < 0)
        return error_set(err, -ENOENT,
                         "the build is neither CMake's nor a Makefile's, so its files can't be edited");
    list_uses(makefile);
    text_puts(&rule, "--eval=" SHOW ": ; @:");
    VEC_EACH (use, &makefile->uses)
        text_printf(&rule, " $(info %1$s=$(%1$s))", use->name);
    ask_make(makefile, (char *[]){rule.data, SHOW, NULL}, &output);
    VEC_EACH (use, &makefile->uses)
        read_line(&output, use->name, '=', &use->words);
    return 0;
}

/* Appends each job's object as the variable spells it. Returns whether it has them all. */
static bool spell_objects(const struct makefile *makefile, const struct use *use, struct strings *objects)
{
    JSON_EACH (job, makefile->edit->jobs) {
        AUTO_FREE char *object = json_get_bytes(job, "output");

        for (size_t i = 0; i < use->words.count && objects->count == job_index; i++) {
            AUTO_FREE char *path = path_resolve(makefile->folder, use->words.at[i]);

            if (equals(path, object))
                strings_add(objects, use->words.at[i]);
        }
    }
    return objects->count == json_array_size(makefile->edit->jobs);
}

/* The variable that lists the objects, or NULL. Of several, the shortest is the list of their own program. */
static const struct use *find_list(const struct makefile *makefile, struct strings *objects)
{
    const struct use *list = NULL;

    VEC_EACH (use, &makefile->uses) {
        AUTO_STRINGS struct strings spelled = {0};

        if (spell_objects(makefile, use, &spelled) && (!list || use->words.count < list->words.count))
            list = use;
    }
    if (list)
        spell_objects(makefile, list, objects);
    return list;
}

static void add_words(struct text *lines, const struct strings *words)
{
    VEC_EACH (word, words) {
        const char *line = strrchr(text_string(lines), '\n');
        size_t column = line ? strlen(line) : lines->length;

        text_printf(lines, "%s%s",
                    column + strlen(*word) > LINE_COLUMNS ? " \\\n    "
                    : column > 1                          ? " "
                                                          : "",
                    *word);
    }
}

/* The file of the same name in the folder `unity` beside it. The caller frees it. */
static char *in_unity_folder(const char *path)
{
    return xformat("%.*sunity/%s", (int)(path_base(path) - path), path, path_base(path));
}

/* Where the compiler writes the headers that it read, if the job's command asks for that; or NULL. */
static char *name_dependency_file(const json_t *job, const char *object)
{
    AUTO_STRINGS struct strings argv = {0};

    json_to_strings(json_object_get(job, "argv"), &argv);
    VEC_EACH (word, &argv)
        if (equals(*word, "-MF") && word[1])
            return in_unity_folder(word[1]);
    return strings_contain(&argv, "-MD") || strings_contain(&argv, "-MMD")
               ? xformat("%.*s.d", (int)(path_suffix(object) - object), object)
               : NULL;
}

/* An edit of a member, or of anything that its object depended on, must rebuild the unit. */
static void add_prerequisites(const struct makefile *makefile, const struct strings *objects, const char *unit,
                              struct text *lines)
{
    AUTO_STRINGS struct strings goals = {0}, old = {0}, given = {0}, more = {0};
    AUTO_FREE char *dependencies = name_dependency_file(json_array_get(makefile->edit->jobs, 0), unit);
    AUTO_FREE char *source = path_folder(makefile->edit->unity), *path = path_resolve(makefile->folder, unit),
                   *folder = path_folder(path);
    AUTO_TEXT struct text rules = {0};

    strings_add_all(&goals, (char *[]){"-pqk", (char *)unit, NULL});
    strings_add_all(&goals, objects->at);
    ask_make(makefile, goals.at, &rules);
    read_line(&rules, unit + (starts_with(unit, "./") ? 2 : 0), ':', &given);
    VEC_EACH (object, objects)
        read_line(&rules, *object + (starts_with(*object, "./") ? 2 : 0), ':', &old);
    VEC_EACH (word, &old) {
        AUTO_FREE char *file = path_resolve(makefile->folder, *word);
        bool is_listed_by_compiler = dependencies && !ends_with(*word, ".cu");

        if (files_is_regular(file) && !is_listed_by_compiler && !strings_contain(&given, *word) &&
            !strings_contain(&more, *word))
            strings_add(&more, *word);
    }
    text_printf(lines, "%s%s:", ends_with(makefile->text.data, "\n\n") ? "" : "\n", unit);
    add_words(lines, &more);
    if (!equals(source, folder)) {
        AUTO_FREE char *name = xstrndup(unit, (size_t)(path_base(unit) - unit));

        text_printf(lines, " | %s", name);
        if (!strstr(makefile->text.data, "/:\n\tmkdir -p $@"))
            text_printf(lines, "\n%s:\n\tmkdir -p $@", name);
    }
    text_puts(lines, "\n");
    if (dependencies)
        text_printf(lines, "-include %s\n", dependencies);
    /* The usual patterns of `make clean` miss the new folder. */
    if (strstr(makefile->text.data, "\nclean:") && !strstr(makefile->text.data, "clean-unity"))
        text_printf(lines, ".PHONY: clean-unity\nclean%s clean-unity\n",
                    strstr(makefile->text.data, "\nclean::") ? "::" : ":");
    if (strstr(makefile->text.data, "\nclean:"))
        text_printf(lines, "clean-unity::\n\trm -f %s\n", unit);
}

static int merge(struct fix_checkout *checkout, const struct makefile *makefile, const struct use *list,
                 const struct strings *objects, struct error *err)
{
    AUTO_FREE char *unit = in_unity_folder(objects->at[0]);
    AUTO_TEXT struct text swap = {0}, rule = {0};

    text_puts(&swap, list->offset > 1 && makefile->text.data[list->offset - 2] != '\n' ? "\n" : "");
    text_printf(&swap, "# %s stands in for these objects, whose sources share their headers.\nMERGED :=", unit);
    add_words(&swap, objects);
    text_printf(
        &swap, "\nifeq ($(filter-out $(%1$s),$(MERGED)),)\n%1$s := %2$s $(filter-out $(MERGED),$(%1$s))\nendif\n\n",
        list->name, unit);
    add_prerequisites(makefile, objects, unit, &rule);
    return fix_checkout_insert(checkout, makefile->path, SIZE_MAX, rule.data, err) < 0
               ? err->code
               : fix_checkout_insert(checkout, makefile->path, list->offset, swap.data, err);
}

/* The variable with the most options that are all in the job's command, or NULL. */
static const struct use *find_options(const struct makefile *makefile)
{
    AUTO_STRINGS struct strings argv = {0};
    const struct use *best = NULL;
    size_t most = 0;

    json_to_strings(json_object_get(json_array_get(makefile->edit->jobs, 0), "argv"), &argv);
    VEC_EACH (use, &makefile->uses) {
        size_t count = 0;

        VEC_EACH (word, &use->words)
            count += **word == '-' && strings_contain(&argv, *word);
        best = count > most ? use : best;
        most = count > most ? count : most;
    }
    return best;
}

static int add_flags(struct fix_checkout *checkout, const struct makefile *makefile, const struct strings *objects,
                     struct error *err)
{
    const struct use *options = find_options(makefile);
    AUTO_FREE char *flags = sentences_join(makefile->edit->flags, " ");
    AUTO_TEXT struct text lines = {0};

    if (!options)
        return error_set(err, -ENOENT, "no variable of %s holds the compiler's options", path_base(makefile->path));
    text_puts(&lines, "\n# These files compile sooner with these options.\n");
    add_words(&lines, objects);
    text_printf(&lines, ": %s += %s\n", options->name, flags);
    return fix_checkout_insert(checkout, makefile->path, SIZE_MAX, lines.data, err);
}

int build_edit_make(struct fix_checkout *checkout, const struct build_edit *edit, struct error *err)
{
    __attribute__((cleanup(makefile_fini))) struct makefile makefile;
    AUTO_STRINGS struct strings objects = {0};

    if (makefile_init(&makefile, edit, err) < 0)
        return err->code;
    const struct use *list = find_list(&makefile, &objects);
    if (!list || !objects.count)
        return error_set(err, -ENOENT, "no variable of %s lists their objects", path_base(makefile.path));
    return edit->unity ? merge(checkout, &makefile, list, &objects, err)
                       : add_flags(checkout, &makefile, &objects, err);
}
