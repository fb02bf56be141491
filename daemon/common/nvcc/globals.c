#include "nvcc/globals.h"

#include <gelf.h>
#include <string.h>

static bool is_pointed_at_code(Elf *elf, Elf_Data *symbols, const GElf_Sym *variable)
{
    GElf_Shdr header;
    GElf_Sym target;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_info != variable->st_shndx ||
            (header.sh_type != SHT_REL && header.sh_type != SHT_RELA))
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        size_t step = header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
        for (size_t offset = 0; data && data->d_buf && offset + step <= data->d_size; offset += step) {
            Elf64_Rel entry; /* The longer form begins alike. */

            memcpy(&entry, (const char *)data->d_buf + offset, sizeof(entry));
            if (entry.r_offset - variable->st_value < variable->st_size &&
                gelf_getsym(symbols, (int)ELF64_R_SYM(entry.r_info), &target) &&
                GELF_ST_TYPE(target.st_info) == STT_FUNC)
                return true;
        }
    }
    return false;
}

static void read_symbols(Elf *elf, Elf_Data *symbols, size_t names, global_list *globals)
{
    size_t section_names = 0;
    GElf_Shdr header;
    GElf_Sym symbol;

    elf_getshdrstrndx(elf, &section_names);
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        Elf_Scn *section = elf_getscn(elf, symbol.st_shndx);
        const char *name = elf_strptr(elf, names, symbol.st_name);

        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || !symbol.st_size ||
            !gelf_getshdr(section, &header) ||
            !among(elf_strptr(elf, section_names, header.sh_name), ".nv.global .nv.global.init .nv.constant3"))
            continue;
        const Elf_Data *data = header.sh_type == SHT_NOBITS ? NULL : elf_rawdata(section, NULL);
        struct global global = {xstrdup(name), symbol.st_size, NULL, is_pointed_at_code(elf, symbols, &symbol)};
        if (data && data->d_buf && symbol.st_value <= data->d_size &&
            symbol.st_size <= data->d_size - symbol.st_value)
            global.initial =
                memcpy(xrealloc(NULL, global.bytes), (const char *)data->d_buf + symbol.st_value, global.bytes);
        VEC_PUSH(globals, global);
    }
}

void globals_read(const struct text *cubin, global_list *globals)
{
    /* libelf wants an image that it may write to. */
    AUTO_FREE char *image = memcpy(xrealloc(NULL, cubin->length), text_string(cubin), cubin->length);
    GElf_Shdr header;

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image, cubin->length);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            read_symbols(elf, elf_getdata(section, NULL), header.sh_link, globals);
    elf_end(elf);
}

void globals_free(global_list *globals)
{
    VEC_EACH (global, globals) {
        free(global->symbol);
        free(global->initial);
    }
    free(globals->at);
    *globals = (global_list){0};
}
