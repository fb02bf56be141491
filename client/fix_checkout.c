#include "fix_checkout.h"

#include "base/files.h"
#include "base/key.h"
#include "base/path.h"
#include "base/process.h"
#include "base/units.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MOST_FILE_BYTES (64 * MIB)
#define USUAL_BRANCH "ptxwatch/fix"
#define GIT(...) ((char *[]){__VA_ARGS__, NULL})

/* Runs git with the words and then the paths, which may be NULL. Gives its output without the last line end, which
 * the caller frees; or NULL, with git's complaint. */
static char *git(const struct fix_checkout *checkout, char *const *words, const struct strings *paths,
                 struct error *err)
{
    AUTO_STRINGS struct strings argv = {0};
    AUTO_TEXT struct text output = {0};

    strings_add_all(&argv, GIT("git", "--literal-pathspecs", "-C", checkout->root ? checkout->root : "."));
    strings_add_all(&argv, words);
    strings_add_all(&argv, paths ? paths->at : NULL);
    bool is_done = capture_run(argv.at, 0, &output);
    if (ends_with(output.data, "\n"))
        output.data[--output.length] = '\0';
    if (!is_done)
        error_set(err, -EINVAL, "git %s failed: %s", words[0], output.length ? output.data : "is git installed?");
    return is_done ? text_take(&output) : NULL;
}

static int run_git(const struct fix_checkout *checkout, char *const *words, const struct strings *paths,
                   struct error *err)
{
    AUTO_FREE char *output = git(checkout, words, paths, err);

    return output ? 0 : err->code;
}

static bool has_branch(const struct fix_checkout *checkout, const char *branch)
{
    AUTO_FREE char *reference = xformat("refs/heads/%s", branch);

    return run_git(checkout, GIT("show-ref", "--verify", "--quiet", reference), NULL, &(struct error){0}) == 0;
}

static int choose_branch(struct fix_checkout *checkout, const char *named, struct error *err)
{
    checkout->branch = xstrdup(named ? named : USUAL_BRANCH);
    if (run_git(checkout, GIT("check-ref-format", "--branch", checkout->branch), NULL, err) < 0)
        return error_set(err, -EINVAL, "git doesn't take '%s' as the name of a branch", checkout->branch);
    if (named && has_branch(checkout, named))
        return error_set(err, -EEXIST, "the branch %s exists; give --branch a new name", named);
    for (int number = 2; has_branch(checkout, checkout->branch); number++) {
        free(checkout->branch);
        checkout->branch = xformat(USUAL_BRANCH "-%d", number);
    }
    return 0;
}

int fix_checkout_init(struct fix_checkout *checkout, const char *branch, struct error *err)
{
    *checkout = (struct fix_checkout){0};
    checkout->root = git(checkout, GIT("rev-parse", "--show-toplevel"), NULL, err);
    if (!checkout->root)
        return error_wrap(err, "`fix` makes commits, so run it in the project's git checkout");
    AUTO_FREE char *commit = git(checkout, GIT("rev-parse", "--verify", "HEAD"), NULL, err);
    if (!commit)
        return error_set(err, -EINVAL, "this checkout has no commit yet; commit the project first");
    AUTO_FREE char *changed = git(checkout, GIT("status", "--porcelain", "--untracked-files=no"), NULL, err);
    if (!changed)
        return err->code;
    if (changed[0])
        return error_set(err, -EINVAL, "%.*s has uncommitted changes; commit or stash them first",
                         (int)strcspn(changed + 3, "\n"), changed + 3);
    checkout->start = git(checkout, GIT("symbolic-ref", "--quiet", "--short", "HEAD"), NULL, err);
    checkout->start = checkout->start ? checkout->start : xstrdup(commit);
    return choose_branch(checkout, branch, err);
}

void fix_checkout_fini(struct fix_checkout *checkout)
{
    free(checkout->root);
    free(checkout->start);
    free(checkout->branch);
    strings_fini(&checkout->edits);
}

int fix_checkout_begin_branch(const struct fix_checkout *checkout, struct error *err)
{
    return run_git(checkout, GIT("checkout", "--quiet", "-b", checkout->branch), NULL, err);
}

char *fix_checkout_quote_start(const struct fix_checkout *checkout)
{
    struct text word = {0};

    text_add_shell_word(&word, checkout->start);
    return text_take(&word);
}

bool fix_checkout_tracks(const struct fix_checkout *checkout, const char *path)
{
    return run_git(checkout, GIT("ls-files", "--error-unmatch", "--", (char *)path), NULL, &(struct error){0}) == 0;
}

void fix_checkout_list_files(const struct fix_checkout *checkout, struct strings *names)
{
    AUTO_FREE char *listing =
        git(checkout, GIT("-c", "core.quotePath=false", "ls-files"), NULL, &(struct error){0});

    strings_add_split(names, listing ? listing : "", '\n');
}

/* Backing out returns the file to the last commit, which would lose what the user has done to it meanwhile. */
static int begin_editing(struct fix_checkout *checkout, const char *name, struct error *err)
{
    AUTO_FREE char *path = path_absolute(checkout->root, name);

    if (strings_contain(&checkout->edits, name))
        return 0;
    if (!path_holds(checkout->root, path) || (access(path, F_OK) == 0 && !fix_checkout_tracks(checkout, name)))
        return error_set(err, -EINVAL, "%s isn't a file of this checkout", name);
    if (run_git(checkout, GIT("diff", "--quiet", "HEAD", "--", (char *)name), NULL, err) < 0)
        return error_set(err, -EINVAL, "%s has changed since the last commit", name);
    strings_add(&checkout->edits, name);
    return 0;
}

static int stage(const struct fix_checkout *checkout, struct error *err)
{
    return run_git(checkout, GIT("add", "--force", "--"), &checkout->edits, err);
}

/* The caller frees the option that makes the patch's names start at the root. */
static char *root_option(const struct fix_checkout *checkout, const char *folder)
{
    int depth = 2;

    if (equals(folder, checkout->root))
        return xstrdup("-p1");
    if (path_holds(checkout->root, folder))
        return xformat("--directory=%s", path_below(checkout->root, folder));
    for (const char *at = path_below(folder, checkout->root) + 1; *at; at++)
        depth += *at == '/';
    return xformat("-p%d", depth);
}

static int apply_file(struct fix_checkout *checkout, char *file, const char *folder, struct error *err)
{
    AUTO_FREE char *option = root_option(checkout, folder);
    AUTO_TEXT struct text listing = {0};

    /* Each entry is two counts and a name, with tabs between them. */
    if (!capture_run(
            GIT("git", "-C", checkout->root, "apply", "--numstat", "-z", "--whitespace=nowarn", option, file), 0,
            &listing))
        return error_set(err, -EINVAL, "git can't read its patch: %s", text_string(&listing));
    for (const char *at = text_string(&listing); at < listing.data + listing.length; at += strlen(at) + 1) {
        at += strspn(at, "0123456789") + 1;
        at += strspn(at, "0123456789") + 1;
        if (begin_editing(checkout, at, err) < 0)
            return err->code;
    }
    return run_git(checkout, GIT("apply", "--whitespace=nowarn", option, file), NULL, err) < 0
               ? err->code
               : stage(checkout, err);
}

int fix_checkout_apply(struct fix_checkout *checkout, const char *patch, const char *folder, struct error *err)
{
    AUTO_FREE char *file = xformat("%s/ptxwatch-%s.patch", path_temp_folder(), key_new().text);
    int rc =
        files_publish(file, patch, strlen(patch), err) < 0 ? err->code : apply_file(checkout, file, folder, err);

    unlink(file);
    return rc;
}

int fix_checkout_write(struct fix_checkout *checkout, const char *path, const struct text *content,
                       struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);

    if (begin_editing(checkout, path_below(checkout->root, path), err) < 0 ||
        files_make_folders(folder, 0777, err) < 0 ||
        files_write(path, text_string(content), content->length, err) < 0)
        return err->code;
    return stage(checkout, err);
}

static void add_lines(struct text *to, const char *lines, const struct text *model)
{
    text_add_replacing(to, lines, "\n", strstr(text_string(model), "\r\n") ? "\r\n" : "\n");
}

int fix_checkout_create(struct fix_checkout *checkout, const char *path, const char *lines, const char *model,
                        struct error *err)
{
    AUTO_TEXT struct text example = {0}, content = {0};

    if (access(path, F_OK) == 0)
        return error_set(err, -EEXIST, "%s is there already", path);
    if (files_read(model, MOST_FILE_BYTES, &example, err) < 0)
        return err->code;
    add_lines(&content, lines, &example);
    return fix_checkout_write(checkout, path, &content, err);
}

int fix_checkout_insert(struct fix_checkout *checkout, const char *path, size_t offset, const char *lines,
                        struct error *err)
{
    AUTO_TEXT struct text old = {0}, new = {0};

    if (files_read(path, MOST_FILE_BYTES, &old, err) < 0)
        return err->code;
    offset = offset < old.length ? offset : old.length;
    text_add(&new, text_string(&old), offset);
    add_lines(&new, offset && old.data[offset - 1] != '\n' ? "\n" : "", &old);
    add_lines(&new, lines, &old);
    text_add(&new, text_string(&old) + offset, old.length - offset);
    return fix_checkout_write(checkout, path, &new, err);
}

/* The index has each file as the change left it. */
static bool was_edited_meanwhile(const struct fix_checkout *checkout)
{
    return checkout->edits.count &&
           run_git(checkout, GIT("diff", "--quiet", "--"), &checkout->edits, &(struct error){0}) < 0;
}

static void add_identity(const struct fix_checkout *checkout, struct strings *words)
{
    if (run_git(checkout, GIT("var", "GIT_COMMITTER_IDENT"), NULL, &(struct error){0}) < 0)
        strings_add_all(words, GIT("-c", "user.name=ptxwatch", "-c", "user.email=ptxwatch@localhost"));
}

/* A hook might edit what was proven, so none runs. */
char *fix_checkout_commit(struct fix_checkout *checkout, const char *message, struct error *err)
{
    AUTO_STRINGS struct strings words = {0};

    if (was_edited_meanwhile(checkout)) {
        error_set(err, -EBUSY, "one of its files was edited while it was being built");
        return NULL;
    }
    add_identity(checkout, &words);
    strings_add_all(&words,
                    GIT("commit", "--quiet", "--no-verify", "--cleanup=whitespace", "-m", (char *)message, "--"));
    if (run_git(checkout, words.at, &checkout->edits, err) < 0)
        return NULL;
    strings_fini(&checkout->edits);
    return git(checkout, GIT("rev-parse", "HEAD"), NULL, err);
}

bool fix_checkout_back_out(struct fix_checkout *checkout)
{
    bool must_keep = was_edited_meanwhile(checkout);
    AUTO_STRINGS struct strings stash = {0};

    if (must_keep) {
        add_identity(checkout, &stash);
        strings_add_all(&stash, GIT("stash", "push", "--quiet", "-m", "Edits made while ptxwatch fix ran", "--"));
        run_git(checkout, stash.at, &checkout->edits, &(struct error){0});
    }
    for (size_t i = 0; !must_keep && i < checkout->edits.count; i++)
        run_git(checkout, GIT("restore", "--source=HEAD", "--staged", "--worktree", "--", checkout->edits.at[i]),
                NULL, &(struct error){0});
    strings_fini(&checkout->edits);
    return must_keep;
}
