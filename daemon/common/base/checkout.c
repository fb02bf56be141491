#include "base/checkout.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LOCAL_CLONES = 8 };

/* A worktree or submodule has a file in place of .git, and a worktree shares the config of the main one. */
static char *config_path(const char *root)
{
    AUTO_FREE char *git = xformat("%s/.git", root);
    AUTO_TEXT struct text link = {0};
    struct error err;

    if (files_read(git, MIB, &link, &err) < 0 || !starts_with(link.data, "gitdir: "))
        return xformat("%s/config", git);
    link.data[strcspn(link.data, "\r\n")] = '\0';
    AUTO_FREE char *folder = path_absolute(root, link.data + strlen("gitdir: "));
    AUTO_FREE char *parent = path_folder(folder);
    return path_absolute(folder, ends_with(parent, "/worktrees") ? "../../config" : "config");
}

/* The caller frees it; NULL without an origin. */
static char *origin_url(const char *root)
{
    AUTO_FREE char *path = config_path(root);
    AUTO_TEXT struct text config = {0};
    AUTO_STRINGS struct strings lines = {0};
    bool is_in_origin = false;

    files_read(path, MIB, &config, &(struct error){0});
    strings_add_split(&lines, text_string(&config), '\n');
    VEC_EACH (line, &lines) {
        const char *key = *line + strspn(*line, " \t"), *value = key + strcspn(key, " \t=");

        if (key[0] == '[')
            is_in_origin = starts_with(key, "[remote \"origin\"]");
        else if (is_in_origin && bytes_among(key, (size_t)(value - key), "url")) {
            value += strspn(value, " \t=\"");
            return xstrndup(value, strcspn(value, "\"?\r"));
        }
    }
    return NULL;
}

/* Gives one spelling to https://user:password@host:443/team/x and git@host:team/x. The caller frees it. */
static char *remote_address(const char *url)
{
    const char *scheme_end = strstr(url, "://"), *host = scheme_end ? scheme_end + 3 : url;
    const char *at = strrchr(host, '@');

    host = at ? at + 1 : host;
    int host_length = (int)strcspn(host, ":/");
    const char *path = host + (scheme_end ? (int)strcspn(host, "/") : host_length);
    char *address = xformat("%.*s/%s", host_length, host, path + strspn(path, ":/"));
    for (int i = 0; i < host_length; i++)
        address[i] = (char)tolower((unsigned char)address[i]);
    return address;
}

static void cut_suffix(char *text, const char *suffix)
{
    while (ends_with(text, suffix))
        text[strlen(text) - strlen(suffix)] = '\0';
}

/* A clone of another checkout on this machine belongs to that one's repository. The caller frees the result. */
static char *repository_of(const char *root, int clones_left)
{
    AUTO_FREE char *url = origin_url(root);

    if (!url)
        return NULL;
    cut_suffix(url, "/");
    const char *local = starts_with(url, "file://") ? url + strlen("file://") : url;
    bool is_remote = local[strcspn(local, ":/")] == ':';
    AUTO_FREE char *folder = path_absolute(root, local);
    cut_suffix(folder, "/.git");
    char *address = is_remote ? remote_address(url) : clones_left ? repository_of(folder, clones_left - 1) : NULL;
    address = address ? address : xformat("file:%s", folder);
    cut_suffix(address, ".git");
    cut_suffix(address, "/");
    return address;
}

void checkout_find(struct checkout *checkout, const char *path)
{
    AUTO_FREE char *folder = xstrdup(path);

    *checkout = (struct checkout){0};
    for (char *slash; !checkout->root && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        AUTO_FREE char *git = xformat("%s/.git", folder);

        if (access(git, F_OK) == 0)
            *checkout = (struct checkout){xstrdup(folder), repository_of(folder, MOST_LOCAL_CLONES), NULL};
    }
    if (checkout->repository)
        checkout->project = xstrdup(path_base(checkout->repository));
}

const char *checkout_name(const struct checkout *checkout, const char *path)
{
    return checkout->root ? path_below(checkout->root, path) : path;
}

void checkout_fini(struct checkout *checkout)
{
    free(checkout->root);
    free(checkout->repository);
    free(checkout->project);
}
