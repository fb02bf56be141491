/* Where a program finds NVRTC's calls, as one does that looks for the toolkit's headers beside them. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <nvrtc.h>
#include <stdio.h>

static void describe(void *address)
{
    struct link_map *object = NULL;
    Dl_info info = {0}, more;

    dladdr(address, &info);
    dladdr1(address, &more, (void **)&object, RTLD_DL_LINKMAP);
    printf("%s %s %s\n", info.dli_fname, info.dli_sname, object->l_name);
}

int main(int count, char **words)
{
    void *by_name = dlsym(RTLD_DEFAULT, "nvrtcCompileProgram");
    void *not_linked = dlopen(words[count - 1], RTLD_NOW);

    describe((void *)nvrtcCompileProgram);
    describe(dlsym(not_linked, "nvJitLinkComplete"));
    describe((void *)puts);
    printf("%d\n", by_name == (void *)nvrtcCompileProgram);
}
