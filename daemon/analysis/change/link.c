#include "change/link.h"

#include "base/files.h"
#include "base/path.h"
#include "probe/confine.h"

#include <string.h>

char *link_name_file(const char *cwd, const char *path)
{
    AUTO_FREE char *resolved = path_resolve(cwd, path);

    return path_behind_links(resolved);
}

static bool is_input(const char *word)
{
    return word[0] != '-' && (among(path_suffix(word), ".o .obj .lo .a .so .cubin .fatbin .cu .cpp .cc .cxx .c") ||
                              strstr(path_base(word), ".so."));
}

/* The value of an option such as -L, joined to it or in the next word; or NULL. */
static const char *value_of(char *const *word, const char *option)
{
    const char *rest = starts_with(*word, option) ? *word + strlen(option) : NULL;

    return !rest ? NULL : *rest ? rest + (*rest == '=') : word[1];
}

/* The file that -l`name` stands for, if it is in one of the link's own -L folders. The caller frees it. */
static char *find_library(const struct link *link, const char *name)
{
    VEC_EACH (word, &link->words) {
        const char *folder = value_of(word, "-L");

        for (int i = 0; folder && i < 2; i++) {
            AUTO_FREE char *path = name[0] == ':' ? xformat("%s/%s", folder, name + 1)
                                                  : xformat("%s/lib%s.%s", folder, name, i ? "a" : "so");
            AUTO_FREE char *file = link_name_file(link->cwd, path);

            if (files_is_regular(file))
                return xstrdup(file);
        }
    }
    return NULL;
}

/* -Wl, and -Xlinker= pass on a list, which may hold inputs. */
static bool is_list(const char *word)
{
    return starts_with(word, "-Wl,") || starts_with(word, "-Xlinker=");
}

static void list_inputs(struct link *link)
{
    for (char **word = link->words.at + 1; *word; word++) {
        AUTO_STRINGS struct strings parts = {0};
        char *library = value_of(word, "-l") ? find_library(link, value_of(word, "-l")) : NULL;

        if (library)
            strings_add_owned(&link->inputs, library);
        if (is_list(*word))
            strings_add_split(&parts, *word, ',');
        else if (!among(word[-1], "-o --output-file"))
            strings_add(&parts, *word);
        VEC_EACH (part, &parts)
            if (is_input(*part) && !(part > parts.at && among(part[-1], "-soname -h")))
                strings_add_owned(&link->inputs, link_name_file(link->cwd, *part));
    }
}

static void link_fini(struct link *link)
{
    strings_fini(&link->words);
    strings_fini(&link->inputs);
    free(link->cwd);
    free(link->output);
}

static void add_link(link_list *links, struct link link)
{
    VEC_EACH (known, links) {
        if (!equals(known->output, link.output))
            continue;
        for (size_t i = 0; known->is_archive && i < link.inputs.count; i++)
            strings_add_new(&known->inputs, link.inputs.at[i]);
        link_fini(known->is_archive ? &link : known);
        *known = known->is_archive ? *known : link;
        return;
    }
    VEC_PUSH(links, link);
}

void links_add_command(link_list *links, const struct command *command)
{
    bool compiles_only = command->mode && !equals(command->mode, "-lib") && !command_find(command, "-dlink");

    if (compiles_only || command_library(command) || command->compiler == COMPILER_PTXAS ||
        command->compiler == COMPILER_NONE)
        return;
    struct link link = {
        .cwd = xstrdup(command->cwd),
        .output = link_name_file(command->cwd, command->outputs.count ? command->outputs.at[0] : "a.out")};
    strings_add_all(&link.words, command->words.at + command->compiler_word);
    list_inputs(&link);
    add_link(links, link);
}

bool links_is_archiver(const char *program)
{
    const char *name = path_base(program);

    return equals(name, "ar") || ends_with(name, "-ar") || strstr(name, "-ar-");
}

/* The first operand says what to do, and r and q add members. The archive follows, and then those. */
void links_add_archiver(link_list *links, char *const *argv, const char *cwd)
{
    struct link link = {.is_archive = true};
    bool adds = false;

    for (char *const *word = argv + 1; *word; word++) {
        if (!link.output && !ends_with(*word, ".a"))
            adds |= !starts_with(*word, "--") && !strchr(*word, '/') && strpbrk(*word, "rq");
        else if (!link.output)
            link.output = link_name_file(cwd, *word);
        else
            strings_add_owned(&link.inputs, link_name_file(cwd, *word));
    }
    strings_add(&link.words, argv[0]);
    link.cwd = xstrdup(cwd);
    if (adds && link.output)
        add_link(links, link);
    else
        link_fini(&link);
}

void links_fini(link_list *links)
{
    VEC_EACH (link, links)
        link_fini(link);
    free(links->at);
    *links = (link_list){0};
}

bool link_reads_archive(const struct link *link)
{
    bool does = false;

    VEC_EACH (input, &link->inputs)
        does |= ends_with(*input, ".a");
    return does && !link->is_archive && !among(path_suffix(link->output), ".o .a .cubin .fatbin");
}

/* GNU ld prints (libx.a)member.o, and gold and lld libx.a(member.o). */
void link_list_members(const struct link *link, const char *messages, struct strings *members)
{
    VEC_EACH (input, &link->inputs) {
        const char *archive = path_base(*input);

        /* CUDA's runtime does nothing until it is called, so a program that no longer needs it is no other. */
        bool counts = ends_with(archive, ".a") && !among(archive, "libcudart_static.a libcudadevrt.a");
        for (const char *at = messages; counts && (at = strstr(at, archive));) {
            at += strlen(archive);
            AUTO_FREE char *member = *at == '(' || *at == ')' ? xstrndup(at + 1, strcspn(at + 1, ")\n")) : NULL;
            if (member && !strings_contain(members, member))
                strings_add(members, member);
        }
    }
}

/* What is read in an input's place, or "". The caller frees it. */
static char *replace(const struct link *link, const struct table *replacements, const char *path)
{
    AUTO_FREE char *file = link_name_file(link->cwd, path);
    const char *replacement = table_get(replacements, file, strlen(file));

    return replacement ? xstrdup(replacement) : path_resolve(link->cwd, path);
}

static void add_input(const struct link *link, const struct table *replacements, const char *path,
                      struct strings *argv)
{
    AUTO_FREE char *input = replace(link, replacements, path);

    if (input[0])
        strings_add(argv, input);
}

static char *replay_list(const struct link *link, const struct table *replacements, const char *word,
                         struct confinement *confinement)
{
    AUTO_STRINGS struct strings parts = {0};
    struct text list = {0};

    strings_add_split(&parts, word, ',');
    VEC_EACH (part, &parts) {
        bool is_file = is_input(*part) && !among(part[-1], "-soname -h");
        AUTO_FREE char *replayed = is_file ? replace(link, replacements, *part) : confine_word(confinement, *part);

        if (replayed[0])
            text_printf(&list, "%s%s", list.length ? "," : "", replayed);
    }
    return text_take(&list);
}

static void replay_words(const struct link *link, const struct table *replacements, struct confinement *confinement,
                         struct strings *argv)
{
    for (char **word = link->words.at + 1; *word; word++) {
        AUTO_FREE char *library = value_of(word, "-l") ? find_library(link, value_of(word, "-l")) : NULL;

        if (among(*word, "-o --output-file") && word[1]) {
            word++;
        } else if (library && table_get(replacements, library, strlen(library))) {
            add_input(link, replacements, library, argv);
            word += equals(*word, "-l");
        } else if (is_list(*word)) {
            strings_add_owned(argv, replay_list(link, replacements, *word, confinement));
        } else if (is_input(*word) && !confinement->reads_next) {
            add_input(link, replacements, *word, argv);
        } else if (!starts_with(*word, "-o=") && !starts_with(*word, "--output-file=") &&
                   !among(*word, "-run --run")) {
            strings_add_owned(argv, confine_word(confinement, *word));
        }
    }
}

void link_replay(const struct link *link, const struct table *replacements, const char *folder,
                 struct replay *replay)
{
    AUTO_FREE char *tree = xformat("%s/tree", folder);
    struct confinement confinement = {.cwd = link->cwd, .tree = tree};
    const char *program = link->words.at[0];

    *replay = (struct replay){.cwd = xformat("%s%s", tree, link->cwd),
                              .output = xformat("%s/%s", folder, path_base(link->output))};
    strings_add_owned(&replay->argv, strchr(program, '/') ? path_absolute(link->cwd, program) : xstrdup(program));
    if (link->is_archive) {
        strings_add_all(&replay->argv, (char *[]){"qcs", replay->output, NULL});
        VEC_EACH (input, &link->inputs)
            add_input(link, replacements, *input, &replay->argv);
    } else {
        replay_words(link, replacements, &confinement, &replay->argv);
        strings_add_all(&replay->argv, (char *[]){"-o", replay->output, NULL});
    }
    if (link_reads_archive(link))
        strings_add_all(&replay->argv, (char *[]){"-Xlinker", "-t", "-Xlinker", "-t", NULL});
    replay->folders = confinement.folders;
    strings_add(&replay->folders, replay->cwd);
}
