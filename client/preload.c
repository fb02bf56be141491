#include "preload.h"

#include "base/files.h"
#include "base/key.h"
#include "base/path.h"
#include "protocol/jit_wire.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* ASan's shared runtime ends a program unless the name of the first library that was loaded holds "libasan.so". */
#define LINK_NAME "ptxwatch-before-libasan.so"
/* The loader splits LD_PRELOAD at the first two and expands the third, with no way to quote them. */
#define UNQUOTABLE " :$"

/* A 32-bit library with nothing in it. */
struct empty_library {
    Elf32_Ehdr header;
    Elf32_Phdr segments[3];
    Elf32_Dyn dynamic[3];
    Elf32_Sym no_symbol;
};

static int write_empty_library(const char *path, struct error *err)
{
    enum { ALL = sizeof(struct empty_library), DYNAMIC = offsetof(struct empty_library, dynamic) };
    static const struct empty_library library = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = EM_386,
                   .e_version = EV_CURRENT,
                   .e_phoff = offsetof(struct empty_library, segments),
                   .e_ehsize = sizeof(Elf32_Ehdr),
                   .e_phentsize = sizeof(Elf32_Phdr),
                   .e_phnum = COUNT(library.segments)},
        .segments = {{PT_LOAD, 0, 0, 0, ALL, ALL, PF_R | PF_W, 4096},
                     {PT_DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC, sizeof(library.dynamic), sizeof(library.dynamic),
                      PF_R | PF_W, 4},
                     {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}},
        .dynamic = {{DT_SYMTAB, {offsetof(struct empty_library, no_symbol)}},
                    {DT_STRTAB, {offsetof(struct empty_library, no_symbol)}}},
    };

    return files_is_regular(path) ? 0 : files_publish(path, &library, sizeof(library), err);
}

/* Another build may be using the link, so it is never missing. */
static int publish_link(const char *target, const char *path, struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *fresh = xformat("%s/%s", folder, key_new().text);

    if (files_is_still(path, files_id(target)))
        return 0;
    if (files_make_folders(folder, 0700, err) < 0)
        return err->code;
    return symlink(target, fresh) < 0 || rename(fresh, path) < 0 ? error_from_errno(err, "cannot make %s", path)
                                                                 : 0;
}

/*
 * glibc's loader puts its processor's name for ${PLATFORM}, which leads a 32-bit program to a library that it can
 * load without a complaint. musl's leaves it, finds nothing and says nothing. A makefile may expand it to nothing.
 */
static int fill_folder(const char *folder, const char *library, const char *platform, struct error *err)
{
    const char *const own[] = {"", platform, "haswell", "xeon_phi"}, *const narrow[] = {"i586", "i686"};

    for (size_t i = 0; i < COUNT(own); i++) {
        AUTO_FREE char *path = xformat("%s/%s/" LINK_NAME, folder, own[i]);

        if (publish_link(library, path, err) < 0)
            return err->code;
    }
    for (size_t i = 0; i < COUNT(narrow); i++) {
        AUTO_FREE char *path = xformat("%s/%s/" LINK_NAME, folder, narrow[i]);

        if (write_empty_library(path, err) < 0)
            return err->code;
    }
    return 0;
}

/* Each install has a folder of its own. The caller frees the path. */
static char *choose_folder(const struct home *home, const char *library, struct error *err)
{
    AUTO_FREE char *libraries = path_folder(library);
    struct file_id install = files_id(libraries);
    AUTO_FREE char *spare = xformat("/tmp/ptxwatch-%d", (int)geteuid());
    const char *root = strpbrk(home->state, UNQUOTABLE) ? spare : home->state;

    if (home_prepare_folder(root, err) < 0)
        return NULL;
    return xformat("%s/preload/%llx-%llx", root, (unsigned long long)install.device,
                   (unsigned long long)install.inode);
}

int preload_enable(const struct home *home, struct error *err)
{
    AUTO_FREE char *library = path_find_library("preload");

    if (!library)
        return error_set(err, -ENOENT, "libptxwatch-preload.so is missing, so install ptxwatch again");
    AUTO_FREE char *folder = choose_folder(home, library, err);
    const char *platform = (const char *)getauxval(AT_PLATFORM); /* NOLINT(performance-no-int-to-ptr) */
    const char *given = getenv("LD_PRELOAD"), *before = given ? given : "";

    if (!folder || fill_folder(folder, library, platform ? platform : "", err) < 0)
        return err->code;
    AUTO_FREE char *keeper = path_beside_self("ptxwatchd");
    setenv(JIT_KEEPER_VARIABLE, keeper, 1);
    if (strstr(before, LINK_NAME)) /* This is within another `exec`. */
        return 0;
    AUTO_FREE char *all =
        xformat("%s%s%s/%s" LINK_NAME, before, before[0] ? ":" : "", folder, platform ? "${PLATFORM}/" : "");
    return setenv("LD_PRELOAD", all, 1);
}
