/* Edits of an ordinary Makefile. */
#include "base/files.h"
#include "base/path.h"
#include "base/sentences.h"
#include "build_edit.h"
#include "buildfiles/makefile.h"

#include <errno.h>
#include <string.h>

enum { LINE_COLUMNS = 100 };

static const char merging_function[] =
    "# $(call compile_as_one,LIST,UNIT, OBJECTS) puts the unit in the place of the objects, if the list\n"
    "# has them all. The unit's source includes theirs, so the headers that they share are parsed once.\n"
    "compile_as_one = $(if $(filter-out $1,$3),$1,$(patsubst $(firstword $3),$2,\\\n"
    "    $(filter-out $(wordlist 2,$(words $3),$3),$1)))\n";

char *build_edit_find_makefile(const json_t *job, char *const *build)
{
    AUTO_FREE char *folder = json_get_bytes(job, "cwd");
    AUTO_STRINGS struct strings names = {0};

    for (char *const *word = build; among(path_base(build[0]), "make gmake") && *word; word++)
        if (among(*word, "-f --file --makefile") && word[1])
            strings_add(&names, word[1]);
        else if (starts_with(*word, "--file=") || starts_with(*word, "--makefile=") || starts_with(*word, "-f"))
            strings_add(&names, (*word)[1] == 'f' ? *word + strlen("-f") : strchr(*word, '=') + 1);
    strings_add_split(&names, "GNUmakefile makefile Makefile", ' ');
    VEC_EACH (name, &names) {
        AUTO_FREE char *path = path_absolute(folder, *name);

        if (files_is_regular(path))
            return xstrdup(path);
    }
    return NULL;
}

/* Appends each job's object as these words spell it. Returns whether they have them all. */
static bool spell_objects(const struct makefile *makefile, const json_t *jobs, const struct strings *words,
                          struct strings *objects)
{
    JSON_EACH (job, jobs) {
        AUTO_FREE char *object = json_get_bytes(job, "output");

        for (size_t i = 0; i < words->count && objects->count == job_index; i++) {
            AUTO_FREE char *path =
                ends_with(words->at[i], path_base(object)) ? path_resolve(makefile->folder, words->at[i]) : NULL;

            if (equals(path, object))
                strings_add(objects, words->at[i]);
        }
    }
    return objects->count == json_array_size(jobs);
}

static bool holds_all(const struct strings *all, const struct strings *words)
{
    VEC_EACH (word, words)
        if (!strings_contain(all, *word + (starts_with(*word, "./") ? strlen("./") : 0)))
            return false;
    return true;
}

/* The variable that lists the objects, or NULL: the longest that the build linked, or else the shortest. */
static const struct make_variable *find_list(const struct makefile *makefile, const struct build_edit *edit)
{
    const struct make_variable *shortest = NULL, *linked = NULL;
    AUTO_MAKE_RULE struct make_rule links = {0};
    AUTO_STRINGS struct strings products = {0};

    VEC_EACH (product, edit->products)
        strings_add_owned(&products, path_relative(makefile->folder, *product));
    if (products.count)
        makefile_read_rules(makefile, products.at, &links);
    VEC_EACH (variable, &makefile->variables) {
        AUTO_STRINGS struct strings spelled = {0};

        if (!spell_objects(makefile, edit->jobs, &variable->words, &spelled))
            continue;
        if (!shortest || variable->words.count < shortest->words.count)
            shortest = variable;
        if (holds_all(&links.prerequisites, &variable->words) &&
            (!linked || variable->words.count > linked->words.count))
            linked = variable;
    }
    return linked ? linked : shortest;
}

/* As that variable spells them, or else from the Makefile's folder. */
static void name_objects(const struct makefile *makefile, const struct make_variable *list, const json_t *jobs,
                         struct strings *objects)
{
    if (list && spell_objects(makefile, jobs, &list->words, objects))
        return;
    JSON_EACH (job, jobs) {
        AUTO_FREE char *object = json_get_bytes(job, "output");

        strings_add_owned(objects, path_relative(makefile->folder, object));
    }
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

/* Puts lines into the Makefile. Where a variable names the folder of the object `model`, they name it so too. */
static int insert(struct fix_checkout *checkout, const struct makefile *makefile, const char *model, size_t offset,
                  const char *lines, struct error *err)
{
    const struct make_variable *folder = NULL;
    AUTO_TEXT struct text spelled = {0};
    size_t length = 0;

    VEC_EACH (variable, &makefile->variables) {
        size_t own = variable->words.count == 1 ? strlen(variable->words.at[0]) : 0;

        if (own > length && starts_with(model, variable->words.at[0]) && model[own] == '/') {
            folder = variable;
            length = own;
        }
    }
    for (const char *at = lines; *at;) {
        bool is_folder = folder && (at == lines || strchr(" ,\n", at[-1])) && strncmp(at, model, length + 1) == 0;

        if (is_folder)
            text_printf(&spelled, "$(%s)", folder->name);
        else
            text_add(&spelled, at, 1);
        at += is_folder ? length : 1;
    }
    return fix_checkout_insert(checkout, makefile->path, offset, text_string(&spelled), err);
}

static const char *new_source_of(const struct build_edit *edit)
{
    return edit->unity ? edit->unity : edit->part;
}

/* What stands to the new source as `path` does to the first old one. The caller frees it. */
static char *name_for_new_source(const struct build_edit *edit, const char *path)
{
    AUTO_FREE char *source = json_get_bytes(json_array_get(edit->jobs, 0), "source"), *folder = path_folder(source),
                   *new = path_relative(folder, new_source_of(edit));
    const char *base = path_base(path);
    size_t stem = (size_t)(path_suffix(source) - path_base(source));

    return xformat("%.*s%.*s%s", (int)(base - path), path, (int)(path_suffix(new) - new), new,
                   strncmp(base, path_base(source), stem) == 0 ? base + stem : path_suffix(base));
}

/* Where the compiler writes the headers that it read, if the job's command asks for that; or NULL. */
static char *name_dependency_file(const struct build_edit *edit, const char *unit)
{
    AUTO_STRINGS struct strings argv = {0};

    json_to_strings(json_object_get(json_array_get(edit->jobs, 0), "argv"), &argv);
    VEC_EACH (word, &argv)
        if (equals(*word, "-MF") && word[1])
            return name_for_new_source(edit, word[1]);
    return strings_contain(&argv, "-MD") || strings_contain(&argv, "-MMD")
               ? xformat("%.*s.d", (int)(path_suffix(unit) - unit), unit)
               : NULL;
}

static bool names_output(const struct build_edit *edit)
{
    JSON_EACH (word, json_object_get(json_array_get(edit->jobs, 0), "argv"))
        if (among(json_string_value(word), "-o --output-file") || starts_with(json_string_value(word), "-o=") ||
            starts_with(json_string_value(word), "--output-file="))
            return true;
    return false;
}

/* What the members' objects were made from, and how the first was. It is read before any list is edited. */
struct old_rules {
    struct make_rule all, first;
};

static struct old_rules read_old_rules(const struct makefile *makefile, const struct strings *objects)
{
    struct old_rules old = {0};

    makefile_read_rules(makefile, objects->at, &old.all);
    makefile_read_rules(makefile, (char *[]){objects->at[0], NULL}, &old.first);
    return old;
}

static void old_rules_fini(struct old_rules *old)
{
    makefile_rule_fini(&old->all);
    makefile_rule_fini(&old->first);
}

/* The first member's recipe, with the new names. */
static void add_recipe(const struct makefile *makefile, const struct build_edit *edit, const char *first,
                       const struct make_rule *rule, struct text *lines)
{
    AUTO_FREE char *source = json_get_bytes(json_array_get(edit->jobs, 0), "source"),
                   *name = path_relative(makefile->folder, source);
    AUTO_TEXT struct text with_source = {0};

    text_add_replacing(&with_source, text_string(&rule->recipe), name, "$<");
    text_add_replacing(lines, text_string(&with_source), first, "$@");
    if (!names_output(edit) && with_source.length) {
        lines->data[--lines->length] = '\0';
        text_puts(lines, " -o $@\n");
    }
}

/* An edit of a member, or of anything that its object depended on, must rebuild the unit. */
static void add_rule(const struct makefile *makefile, const struct build_edit *edit, const char *first,
                     const struct old_rules *old, char *unit, struct text *lines)
{
    AUTO_FREE char *dependencies = name_dependency_file(edit, unit), *source = path_folder(new_source_of(edit)),
                   *path = path_resolve(makefile->folder, unit), *folder = path_folder(path),
                   *folder_name = xstrndup(unit, (size_t)(path_base(unit) - unit));
    AUTO_MAKE_RULE struct make_rule given = {0};
    AUTO_STRINGS struct strings more = {0};

    makefile_read_rules(makefile, (char *[]){unit, NULL}, &given);
    /* Without -o, nvcc would write the object into the current folder. */
    bool needs_recipe = !given.recipe.length || (edit->unity && !names_output(edit));
    if (needs_recipe)
        strings_add_owned(&more, path_relative(makefile->folder, new_source_of(edit)));
    VEC_EACH (word, &old->all.prerequisites) {
        AUTO_FREE char *file = path_resolve(makefile->folder, *word);
        bool is_listed_by_compiler = dependencies && !ends_with(*word, ".cu");

        if (files_is_regular(file) && !is_listed_by_compiler &&
            (needs_recipe || !strings_contain(&given.prerequisites, *word)))
            strings_add_new(&more, *word);
    }
    text_printf(lines, "%s%s:", ends_with(makefile->text.data, "\n\n") ? "" : "\n", unit);
    add_words(lines, &more);
    bool needs_folder = edit->unity && !equals(source, folder);
    text_printf(lines, "%s%s\n", needs_folder ? " | " : "", needs_folder ? folder_name : "");
    if (needs_recipe)
        add_recipe(makefile, edit, first, &old->first, lines);
    AUTO_FREE char *folder_rule = xformat("%s:\n\tmkdir -p $@\n", folder_name);
    if (needs_folder && !strstr(makefile->text.data, folder_rule))
        text_puts(lines, folder_rule);
    if (dependencies)
        text_printf(lines, "-include %s\n", dependencies);
}

/* The usual patterns of `make clean` miss the new folder. */
static void add_cleaning(const struct makefile *makefile, const struct build_edit *edit, const char *unit,
                         struct text *lines)
{
    AUTO_FREE char *dependencies = name_dependency_file(edit, unit);
    const char *text = makefile->text.data;

    if (!strstr(text, "\nclean:"))
        return;
    if (!strstr(text, "clean-unity"))
        text_printf(lines, ".PHONY: clean-unity\nclean%s clean-unity\n", strstr(text, "\nclean::") ? "::" : ":");
    text_printf(lines, "clean-unity::\n\trm -f %s%s%s\n", unit, dependencies ? " " : "",
                dependencies ? dependencies : "");
}

static int swap(struct fix_checkout *checkout, const struct makefile *makefile, const struct make_variable *list,
                const struct strings *objects, const char *unit, struct error *err)
{
    const char *text = text_string(&makefile->text), *function = strstr(text, "\ncompile_as_one =");
    AUTO_TEXT struct text edited = {0}, lines = {0};

    text_add(&edited, text, makefile->text.length);
    if (makefile_swap(&edited, objects, unit))
        return fix_checkout_write(checkout, makefile->path, &edited, err);
    if (!list)
        return error_set(err, -ENOENT, "no variable or rule of %s lists their objects", path_base(makefile->path));
    text_puts(&lines, list->offset > 2 && !strchr("\r\n", text[list->offset - 2]) ? "\n" : "");
    text_puts(&lines, function && function < text + list->offset ? "" : merging_function);
    text_printf(&lines, "%1$s := $(call compile_as_one,$(%1$s),%2$s,", list->name, unit);
    add_words(&lines, objects);
    text_puts(&lines, ")\n\n");
    return insert(checkout, makefile, unit, list->offset, lines.data, err);
}

static size_t count_held(const struct make_variable *variable, const struct strings *objects)
{
    size_t count = 0;

    VEC_EACH (object, objects)
        count += strings_contain(&variable->words, *object);
    return count;
}

/* A list for another program may be cut from this one, and the user's build may never make that program. */
static int check_other_lists(const struct makefile *before, const struct strings *objects, const char *unit,
                             struct error *err)
{
    AUTO_MAKEFILE struct makefile after;

    if (makefile_read(&after, before->path, before->folder, before->build, err) < 0)
        return err->code;
    VEC_EACH (old, &before->variables)
        VEC_EACH (new, &after.variables)
            if (equals(old->name, new->name) &&
                count_held(old, objects) !=
                    (strings_contain(&new->words, unit) ? objects->count : count_held(new, objects)))
                return error_set(err, -EINVAL, "%s of %s takes only some of their objects", old->name,
                                 path_base(before->path));
    return 0;
}

static int merge(struct fix_checkout *checkout, const struct makefile *makefile, const struct build_edit *edit,
                 const struct make_variable *list, const struct strings *objects, struct error *err)
{
    AUTO_FREE char *unit = name_for_new_source(edit, objects->at[0]);
    AUTO_TEXT struct text lines = {0};
    __attribute__((cleanup(old_rules_fini))) struct old_rules old = read_old_rules(makefile, objects);

    /* A static pattern rule covers the unit only once that is in its list. */
    if (swap(checkout, makefile, list, objects, unit, err) < 0)
        return err->code;
    add_rule(makefile, edit, objects->at[0], &old, unit, &lines);
    add_cleaning(makefile, edit, unit, &lines);
    if (insert(checkout, makefile, unit, SIZE_MAX, lines.data, err) < 0)
        return err->code;
    return check_other_lists(makefile, objects, unit, err);
}

/* A pattern such as *.cu has found the new file by itself. */
static int add_part(struct fix_checkout *checkout, const struct makefile *makefile, const struct build_edit *edit,
                    const struct make_variable *list, const struct strings *objects, struct error *err)
{
    AUTO_FREE char *part = name_for_new_source(edit, objects->at[0]);
    AUTO_TEXT struct text rule = {0};

    if (!list)
        return error_set(err, -ENOENT, "no variable of %s lists its object", path_base(makefile->path));
    __attribute__((cleanup(old_rules_fini))) struct old_rules old = read_old_rules(makefile, objects);
    AUTO_FREE char *line =
        xformat("%1$s := $(patsubst %2$s,%2$s %3$s,$(%1$s))\n\n", list->name, objects->at[0], part);
    if (!strings_contain(&list->words, part) && insert(checkout, makefile, part, list->offset, line, err) < 0)
        return err->code;
    add_rule(makefile, edit, objects->at[0], &old, part, &rule);
    return insert(checkout, makefile, part, SIZE_MAX, rule.data, err);
}

/* Of the variables in the first object's recipe, the one with the most options of its command; or NULL. */
static const struct make_variable *find_options(const struct makefile *makefile, const json_t *job, char *object)
{
    const struct make_variable *best = NULL;
    AUTO_MAKE_RULE struct make_rule rule = {0};
    AUTO_STRINGS struct strings argv = {0};
    size_t most = 0;

    json_to_strings(json_object_get(job, "argv"), &argv);
    makefile_read_rules(makefile, (char *[]){object, NULL}, &rule);
    VEC_EACH (variable, &makefile->variables) {
        AUTO_FREE char *round = xformat("$(%s)", variable->name), *curly = xformat("${%s}", variable->name);
        bool is_used = strstr(text_string(&rule.recipe), round) || strstr(text_string(&rule.recipe), curly);
        size_t count = 0;

        VEC_EACH (word, &variable->words)
            count += is_used && strings_contain(&argv, *word) && (**word == '-' || equals(*word, argv.at[0]))
                         ? 1 + (**word == '-')
                         : 0;
        best = count > most ? variable : best;
        most = count > most ? count : most;
    }
    return best;
}

static int add_flags(struct fix_checkout *checkout, const struct makefile *makefile, const struct build_edit *edit,
                     const struct strings *objects, struct error *err)
{
    const struct make_variable *options = find_options(makefile, json_array_get(edit->jobs, 0), objects->at[0]);
    AUTO_FREE char *flags = sentences_join(edit->flags, " ");
    AUTO_TEXT struct text lines = {0};

    if (!options)
        return error_set(err, -ENOENT, "no variable of %s holds the compiler's options", path_base(makefile->path));
    text_puts(&lines, strings_contain(edit->flags, "-x")
                          ? "\n# These files have no device code, so nvcc hands them to the host compiler.\n"
                          : "\n# These files compile sooner with these options.\n");
    add_words(&lines, objects);
    text_printf(&lines, ": %s += %s\n", options->name, flags);
    return insert(checkout, makefile, objects->at[0], SIZE_MAX, lines.data, err);
}

int build_edit_make(struct fix_checkout *checkout, const char *path, const struct build_edit *edit,
                    struct error *err)
{
    AUTO_STRINGS struct strings objects = {0};
    AUTO_FREE char *folder = json_get_bytes(json_array_get(edit->jobs, 0), "cwd");
    AUTO_MAKEFILE struct makefile makefile;

    if (makefile_read(&makefile, path, folder, edit->build, err) < 0)
        return err->code;
    const struct make_variable *list = find_list(&makefile, edit);
    name_objects(&makefile, list, edit->jobs, &objects);
    if (!objects.count)
        return 0;
    if (edit->unity)
        return merge(checkout, &makefile, edit, list, &objects, err);
    return edit->part ? add_part(checkout, &makefile, edit, list, &objects, err)
                      : add_flags(checkout, &makefile, edit, &objects, err);
}
