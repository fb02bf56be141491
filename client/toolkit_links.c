#include "toolkit_links.h"

#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOOLKIT_PARTS \
    "include nvvm targets extras version.json bin/crt bin/ptxas bin/nvlink bin/fatbinary bin/bin2c bin/cuobjdump " \
    "bin/nvdisasm bin/nvprune bin/cu++filt"

static bool link_part(const char *from, const char *to, const char *part)
{
    AUTO_FREE char *target = path_absolute(from, part), *link = path_absolute(to, part);

    return access(target, F_OK) == 0 && symlink(target, link) == 0;
}

/* Not the folder itself: CMake looks for packages around each folder on PATH, and this may be all of conda's. */
static void link_libraries(const char *root, const char *shadow, const char *name)
{
    AUTO_FREE char *from = path_absolute(root, name), *to = path_absolute(shadow, name);
    DIR *listing = opendir(from);

    if (!listing)
        return;
    mkdir(to, 0700);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (equals(entry->d_name, "stubs") || ends_with(entry->d_name, ".a") || strstr(entry->d_name, ".so"))
            link_part(from, to, entry->d_name);
    closedir(listing);
}

void toolkit_links_make(const char *shim, const char *nvcc)
{
    AUTO_FREE char *root = path_absolute(nvcc, "../.."), *shadow = path_absolute(shim, "../..");
    AUTO_STRINGS struct strings parts = {0};

    strings_add_split(&parts, TOOLKIT_PARTS, ' ');
    VEC_EACH (part, &parts)
        link_part(root, shadow, *part);
    link_libraries(root, shadow, "lib");
    link_libraries(root, shadow, "lib64");
}
