#include "nvcc/symbols.h"

#include "base/table.h"
#include "nvcc/demangle.h"

#include <gelf.h>
#include <string.h>

enum linkage { NEEDED, SHARED, OWNED }; /* undefined, weak and strong */

struct symbol {
    char *name, *unversioned;
    enum linkage linkage;
};

struct symbols {
    VEC(struct symbol) all;
    struct table by_name, by_unversioned;
};

static void add(struct symbols *symbols, const char *mangled, const GElf_Sym *entry)
{
    /* nvcc's own symbols hold a hash of the source's path. */
    if (!mangled || GELF_ST_BIND(entry->st_info) == STB_LOCAL || starts_with(mangled, "__") ||
        strstr(mangled, "_INTERNAL_") || strstr(mangled, "_GLOBAL__N_"))
        return;
    struct symbol symbol = {demangle(mangled), demangle_comparable(mangled),
                            entry->st_shndx == SHN_UNDEF                 ? NEEDED
                            : GELF_ST_BIND(entry->st_info) == STB_GLOBAL ? OWNED
                                                                         : SHARED};
    table_set_index(&symbols->by_name, symbol.name, strlen(symbol.name), (int)symbol.linkage);
    table_set_index(&symbols->by_unversioned, symbol.unversioned, strlen(symbol.unversioned), 0);
    VEC_PUSH(&symbols->all, symbol);
}

static bool read_symbols(const struct text *object, struct symbols *symbols)
{
    AUTO_FREE char *copy = memcpy(xcalloc(object->length + 1, 1), text_string(object), object->length);
    bool has_table = false;

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(copy, object->length);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym entry;

        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        has_table = true;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &entry); i++)
            add(symbols, elf_strptr(elf, header.sh_link, entry.st_name), &entry);
    }
    elf_end(elf);
    return has_table;
}

static void free_symbols(struct symbols *symbols)
{
    VEC_EACH (symbol, &symbols->all) {
        free(symbol->name);
        free(symbol->unversioned);
    }
    free(symbols->all.at);
    table_fini(&symbols->by_name);
    table_fini(&symbols->by_unversioned);
}

static int linkage_in(const struct symbols *symbols, const struct symbol *symbol)
{
    return table_get_index(&symbols->by_name, symbol->name, strlen(symbol->name));
}

bool symbols_can_replace(const struct text *object, const struct text *old)
{
    struct symbols now = {0}, before = {0};
    bool are_objects = read_symbols(object, &now) && read_symbols(old, &before), fits = true;

    VEC_EACH (symbol, &before.all)
        fits &= symbol->linkage != OWNED || linkage_in(&now, symbol) > NEEDED;
    VEC_EACH (symbol, &now.all)
        fits &= symbol->linkage != NEEDED || linkage_in(&before, symbol) == NEEDED ||
                table_get_index(&before.by_unversioned, symbol->unversioned, strlen(symbol->unversioned)) < 0;
    free_symbols(&now);
    free_symbols(&before);
    return !are_objects || fits;
}
