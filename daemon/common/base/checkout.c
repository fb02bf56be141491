#include "base/checkout.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <string.h>
#include <unistd.h>

/* A worktree or submodule has a file in place of .git, and a worktree shares the config of the main one. */
static char *config_path(const char *root, const char *git)
{
    AUTO_TEXT struct text link = {0};
    struct error err;

    if (files_read(git, MIB, &link, &err) < 0 || !starts_with(link.data, "gitdir: "))
        return xformat("%s/config", git);
    link.data[strcspn(link.data, "\r\n")] = '\0';
    AUTO_FREE char *folder = path_absolute(root, link.data + strlen("gitdir: "));
    AUTO_FREE char *parent = path_folder(folder);
    return path_absolute(folder, ends_with(parent, "/worktrees") ? "../../config" : "config");
}

/* Only the last part is kept, since an address may hold a password. */
static char *origin_name(const char *root, const char *git)
{
    AUTO_FREE char *path = config_path(root, git);
    AUTO_TEXT struct text config = {0};
    struct error err;

    files_read(path, MIB, &config, &err);
    const char *origin = strstr(text_string(&config), "[remote \"origin\"]");
    const char *start = origin ? strstr(origin, "url = ") : NULL;
    if (!start)
        return NULL;
    const char *end = start + strcspn(start, "?\r\n");
    while (end > start && strchr("/.", end[-1]))
        end--;
    end -= end - start > 4 && starts_with(end - 4, ".git") ? 4 : 0;
    end -= end[-1] == '/';
    const char *name = end;
    while (name > start && !strchr("/:@ ", name[-1]))
        name--;
    return xstrndup(name, (size_t)(end - name));
}

void checkout_find(struct checkout *checkout, const char *path)
{
    AUTO_FREE char *folder = xstrdup(path);

    *checkout = (struct checkout){0};
    for (char *slash; !checkout->root && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        AUTO_FREE char *git = xformat("%s/.git", folder);

        if (access(git, F_OK) == 0)
            *checkout = (struct checkout){xstrdup(folder), origin_name(folder, git)};
    }
}

const char *checkout_name(const struct checkout *checkout, const char *path)
{
    return checkout->root ? path_below(checkout->root, path) : path;
}

void checkout_fini(struct checkout *checkout)
{
    free(checkout->root);
    free(checkout->project);
}
