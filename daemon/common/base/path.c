#include "base/path.h"

#include "base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_suffix(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');

    return dot ? dot : path + strlen(path);
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_absolute(const char *folder, const char *path)
{
    AUTO_STRINGS struct strings parts = {0};
    struct text clean = {0};

    if (path[0] != '/')
        strings_add_split(&parts, folder, '/');
    strings_add_split(&parts, path, '/');
    VEC_EACH (part, &parts) {
        if (equals(*part, "..") && clean.length) {
            clean.length = (size_t)(strrchr(clean.data, '/') - clean.data);
            clean.data[clean.length] = '\0';
        } else if (!among(*part, ". ..")) {
            text_printf(&clean, "/%s", *part);
        }
    }
    if (!clean.length)
        text_puts(&clean, "/");
    return text_take(&clean);
}

char *path_resolve(const char *folder, const char *path)
{
    AUTO_FREE char *joined = path[0] == '/' ? xstrdup(path) : xformat("%s/%s", folder, path);
    AUTO_FREE char *parent = path_folder(joined);
    AUTO_FREE char *real_parent = realpath(parent, NULL);

    return real_parent ? path_absolute(real_parent, path_base(joined)) : path_absolute(folder, path);
}

char *path_resolve_folder(const char *folder, const char *path)
{
    AUTO_FREE char *inside = xformat("%s/.", path[0] ? path : ".");

    return path_resolve(folder, inside);
}

char *path_behind_links(const char *path)
{
    char *real = realpath(path, NULL);

    return real ? real : xstrdup(path);
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = equals(folder, "/") ? 0 : strlen(folder);

    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

bool path_holds(const char *folder, const char *path)
{
    return equals(folder, path) || path_below(folder, path) != path;
}

char *path_find_program(const char *name, const char *search_path, const char *folder)
{
    AUTO_STRINGS struct strings places = {0};
    struct stat status;

    if (strchr(name, '/'))
        strings_add(&places, ".");
    else
        strings_add_split(&places, search_path ? search_path : "/bin:/usr/bin", ':');
    VEC_EACH (place, &places) {
        AUTO_FREE char *from = path_absolute(folder, *place);
        char *candidate = path_absolute(from, name);

        if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && access(candidate, X_OK) == 0)
            return candidate;
        free(candidate);
    }
    return NULL;
}

char *path_beside_self(const char *name)
{
    char self[4096] = "";

    if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
        return xstrdup(name);
    return xformat("%.*s%s", (int)(path_base(self) - self), self, name);
}

char *path_find_library(const char *name)
{
    static const char *const folders[] = {"", "../lib/ptxwatch/"};

    for (size_t i = 0; i < COUNT(folders); i++) {
        AUTO_FREE char *relative = xformat("%slibptxwatch-%s.so", folders[i], name);
        AUTO_FREE char *path = path_beside_self(relative);

        if (access(path, R_OK) == 0)
            return path_absolute("/", path);
    }
    return NULL;
}

char *path_current(void)
{
    char *folder = getcwd(NULL, 0);

    return folder ? folder : xstrdup("/");
}

const char *path_temp_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && folder[0] == '/' ? folder : "/tmp";
}

char *path_relative(const char *folder, const char *path)
{
    if (equals(folder, "/") || path_below(folder, path) != path)
        return xstrdup(equals(folder, "/") ? path + 1 : path_below(folder, path));
    AUTO_FREE char *parent = path_folder(folder);
    AUTO_FREE char *rest = path_relative(parent, path);
    return xformat("../%s", rest);
}
