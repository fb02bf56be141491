#include "preload.h"

#include "base/files.h"
#include "base/key.h"
#include "base/path.h"
#include "base/units.h"
#include "protocol/jit_wire.h"
#include "protocol/launch_wire.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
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

/* Whatever the umask, since a step of the build may run as another user. */
static int make_public_folder(const char *path, struct error *err)
{
    struct stat status;

    mkdir(path, 0755);
    if (lstat(path, &status) < 0)
        return error_from_errno(err, "cannot make %s", path);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & S_IWOTH))
        return error_set(err, -EACCES, "%s is not a folder of this user alone, so remove it", path);
    return chmod(path, 0755) < 0 ? error_from_errno(err, "cannot make %s readable", path) : 0;
}

/* Another build may be using the file, so it is never missing or in part. */
static int publish_file(const char *path, const void *bytes, size_t length, struct error *err)
{
    AUTO_FREE char *fresh = xformat("%s.%s", path, key_new().text);
    AUTO_TEXT struct text present = {0};

    if (files_read(path, GIB, &present, err) == 0 && present.length == length &&
        memcmp(present.data, bytes, length) == 0)
        return 0;
    if (files_publish(fresh, bytes, length, err) < 0)
        return err->code;
    return chmod(fresh, 0644) < 0 || rename(fresh, path) < 0 ? error_from_errno(err, "cannot make %s", path) : 0;
}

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

    return publish_file(path, &library, sizeof(library), err);
}

static int publish_link(const char *target, const char *path, struct error *err)
{
    AUTO_FREE char *fresh = xformat("%s.%s", path, key_new().text);

    if (files_is_still(path, files_id(target)))
        return 0;
    return symlink(target, fresh) < 0 || rename(fresh, path) < 0 ? error_from_errno(err, "cannot make %s", path)
                                                                 : 0;
}

/*
 * glibc's loader puts its processor's name for ${PLATFORM}, which leads a 32-bit program to a library that it can
 * load without a complaint. musl's leaves it, finds nothing and says nothing. A makefile may expand it to nothing.
 */
static int fill_folder(const char *folder, const char *library, const char *platform, struct error *err)
{
    const char *const platforms[] = {"", platform, "haswell", "xeon_phi", "i586", "i686"};

    for (size_t i = 0; i < COUNT(platforms); i++) {
        AUTO_FREE char *below = path_absolute(folder, platforms[i]), *path = path_absolute(below, LINK_NAME);
        bool is_32_bit = among(platforms[i], "i586 i686");

        if (make_public_folder(below, err) < 0 ||
            (is_32_bit ? write_empty_library(path, err) : publish_link(library, path, err)) < 0)
            return err->code;
    }
    return 0;
}

/* Only root can run a step as another user, whose loader complains of a library that it can't read. */
static bool may_change_user(void)
{
    return geteuid() == 0;
}

/*
 * The state folder is best, since the other nodes of a cluster often share it. But it is private, and its name may
 * not fit into LD_PRELOAD. The caller frees the path.
 */
static char *choose_root(const struct home *home, struct error *err)
{
    static const char *const shared[] = {"/var/tmp", "/tmp"};
    bool state_fits = !strpbrk(home->state, UNQUOTABLE);

    for (size_t i = 0; i < COUNT(shared) && (may_change_user() || !state_fits); i++) {
        AUTO_FREE char *root = xformat("%s/ptxwatch-preload-%d", shared[i], (int)geteuid());

        if (make_public_folder(root, err) == 0)
            return xstrdup(root);
    }
    AUTO_FREE char *root = xformat("%s/preload", home->state);
    return state_fits && home_prepare_state(home, err) == 0 && make_public_folder(root, err) == 0 ? xstrdup(root)
                                                                                                  : NULL;
}

/* The library to link to: for other users a copy, since the install may be in root's home. The caller frees it. */
static char *make_readable(const char *library, const char *folder, struct error *err)
{
    AUTO_FREE char *copy = path_absolute(folder, path_base(library));
    AUTO_TEXT struct text content = {0};
    struct statvfs mount;

    if (!may_change_user() || statvfs(folder, &mount) < 0 || (mount.f_flag & ST_NOEXEC))
        return xstrdup(library);
    return files_read(library, GIB, &content, err) < 0 || publish_file(copy, content.data, content.length, err) < 0
               ? NULL
               : xstrdup(copy);
}

/* It takes the place of the entry of an `exec` around this one, which may be another user's. */
static void add_to_preloaded(const char *entry)
{
    AUTO_STRINGS struct strings before = {0};
    AUTO_TEXT struct text spaced = {0}, all = {0};

    text_add_replacing(&spaced, getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "", ":", " ");
    strings_add_split(&before, text_string(&spaced), ' ');
    VEC_EACH (other, &before)
        if (**other && !ends_with(*other, LINK_NAME))
            text_printf(&all, "%s:", *other);
    text_puts(&all, entry);
    setenv("LD_PRELOAD", all.data, 1);
}

char *preload_find_library(struct error *err)
{
    char *library = path_find_library("preload");

    if (!library)
        error_set(err, -ENOENT, "libptxwatch-preload.so is missing, so install ptxwatch again");
    return library;
}

int preload_enable(const struct home *home, struct error *err)
{
    AUTO_FREE char *library = preload_find_library(err);
    AUTO_FREE char *root = library ? choose_root(home, err) : NULL;

    if (!root)
        return err->code;
    AUTO_FREE char *install = path_folder(library);
    struct file_id id = files_id(install); /* Each install has a folder of its own. */
    AUTO_FREE char *folder =
        xformat("%s/%llx-%llx", root, (unsigned long long)id.device, (unsigned long long)id.inode);
    AUTO_FREE char *target = make_public_folder(folder, err) < 0 ? NULL : make_readable(library, folder, err);
    const char *platform = (const char *)getauxval(AT_PLATFORM); /* NOLINT(performance-no-int-to-ptr) */

    if (!target || fill_folder(folder, target, platform ? platform : "", err) < 0)
        return err->code;
    AUTO_FREE char *entry = xformat("%s/%s" LINK_NAME, folder, platform ? "${PLATFORM}/" : "");
    AUTO_FREE char *launcher = path_beside_self("ptxwatch"), *keeper = path_beside_self("ptxwatchd");
    add_to_preloaded(entry);
    setenv(LAUNCH_VARIABLE, launcher, 1);
    setenv(JIT_KEEPER_VARIABLE, keeper, 1);
    return 0;
}
