#include "compare/host_code.h"

#include <errno.h>
#include <gelf.h>
#include <string.h>

enum { X86_CALL = 0xe8, X86_JUMP = 0xe9, X86_MOV = 0x8b, X86_LEA = 0x8d, X86_DISPLACEMENT_BYTES = 4 };

/* A piece, and where it begins in its section. */
struct cut {
    uint64_t start;
    struct piece *piece;
};

struct symbol {
    const char *name;
    GElf_Sym entry;
    size_t section;
    struct piece *external; /* for one that is undefined, once something refers to it */
};

struct section {
    const char *name;
    GElf_Shdr header;
    const char *bytes; /* NULL for zeros */
    VEC(struct symbol *) symbols;
    VEC(struct cut) cuts; /* by their starts; none for a section that is no part of the program */
};

struct reader {
    struct pieces *pieces;
    Elf *elf;
    bool is_x86;
    VEC(struct section) sections;
    VEC(struct symbol) symbols;
};

static bool is_named(const struct section *section, const char *stems)
{
    return bytes_among(section->name, 1 + strcspn(section->name + (section->name[0] != '\0'), "."), stems);
}

static bool is_code(const struct section *section)
{
    return section->header.sh_flags & SHF_EXECINSTR;
}

static bool is_list_of_functions(const struct section *section)
{
    return is_named(section, ".init_array .fini_array .preinit_array .ctors .dtors");
}

/* The device code and its bookkeeping are read apart. Unwinding tables follow from the code, and so do the .nvHR
 * lists, which tell nvlink what the host refers to. */
static bool is_left_out(const struct section *section)
{
    return !(section->header.sh_flags & SHF_ALLOC) || is_named(section, ".eh_frame .sframe .note") ||
           starts_with(section->name, ".nvHR") ||
           among(section->name, ".nv_fatbin .nvFatBinSegment __nv_module_id __nv_relfatbin");
}

/* A program can walk through a section of its own naming, so all of that counts, whether or not it is referred to.
 */
static bool is_walked(const struct section *section)
{
    return !is_named(section, ".text .data .bss .rodata .tdata .tbss .ldata .lbss .lrodata .gcc_except_table "
                              "__nv_managed_data__");
}

static enum piece_kind kind_of(const struct section *section)
{
    bool is_written = (section->header.sh_flags & SHF_WRITE) && !starts_with(section->name, ".data.rel.ro") &&
                      !is_list_of_functions(section);

    return is_code(section) ? PIECE_CODE : is_written ? PIECE_VARIABLE : PIECE_CONSTANT;
}

static int by_value(const void *first, const void *second)
{
    const GElf_Sym *a = &(*(struct symbol *const *)first)->entry, *b = &(*(struct symbol *const *)second)->entry;

    return a->st_value != b->st_value ? (a->st_value < b->st_value ? -1 : 1)
                                      : (a->st_size < b->st_size) - (a->st_size > b->st_size);
}

static bool is_label(const struct symbol *symbol)
{
    return !symbol->name[0] || starts_with(symbol->name, ".L") || symbol->name[0] == '$';
}

static void add_cut(struct reader *reader, struct section *section, uint64_t start)
{
    VEC_PUSH(&section->cuts, (struct cut){start, pieces_add(reader->pieces, kind_of(section), NULL, "")});
}

/* Code refers to its own section without relocations, and so do tables of handlers, so those stay whole. */
static void cut_section(struct reader *reader, struct section *section)
{
    bool stays_whole = is_code(section) || is_named(section, ".gcc_except_table");
    uint64_t end = 1;

    VEC_SORT(&section->symbols, by_value);
    add_cut(reader, section, 0);
    for (uint64_t at = sizeof(Elf64_Addr); is_list_of_functions(section) && at < section->header.sh_size;
         at += sizeof(Elf64_Addr))
        add_cut(reader, section, at);
    VEC_EACH (entry, &section->symbols) {
        const GElf_Sym *symbol = &(*entry)->entry;

        if (!stays_whole && !is_list_of_functions(section) && symbol->st_value >= end &&
            symbol->st_value < section->header.sh_size)
            add_cut(reader, section, symbol->st_value);
        struct piece *piece = section->cuts.at[section->cuts.count - 1].piece;
        if (!piece->name && !is_label(*entry)) {
            piece->name = xstrdup((*entry)->name);
            piece->size = stays_whole ? 0 : symbol->st_size;
        }
        uint64_t its_end = symbol->st_value + (symbol->st_size ? symbol->st_size : 1);
        end = its_end > end ? its_end : end;
    }
}

static void fill_pieces(struct reader *reader, const struct section *section)
{
    VEC_EACH (cut, &section->cuts) {
        bool is_last = cut + 1 == section->cuts.at + section->cuts.count;
        size_t length = (is_last ? section->header.sh_size : cut[1].start) - cut->start;
        struct piece *piece = cut->piece;

        if (is_code(section) && section->bytes)
            text_add(&piece->bytes, section->bytes, length);
        else
            piece_set_data(piece, section->bytes ? section->bytes + cut->start : NULL, length);
        /* A section that several share has the alignment of the neediest. */
        if (!is_code(section) && piece->name && strstr(section->name, piece->name))
            piece->layout = section->header.sh_addralign << 1;
        piece->is_inline = section->header.sh_flags & SHF_GROUP;
        piece->layout |= (section->header.sh_flags & SHF_TLS) != 0;
        if (is_walked(section))
            VEC_PUSH(&reader->pieces->elements, (struct table_element){xstrdup(section->name), piece});
    }
}

static const struct cut *cut_at(const struct section *section, int64_t offset)
{
    size_t low = 0, high = section->cuts.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *((int64_t)section->cuts.at[middle].start <= offset ? &low : &high) = middle;
    }
    return section->cuts.count ? &section->cuts.at[low] : NULL;
}

static const struct section *section_of(const struct reader *reader, const struct symbol *symbol)
{
    return &reader->sections.at[symbol->section];
}

static void export_symbol(struct reader *reader, const struct symbol *symbol)
{
    const struct cut *cut = cut_at(section_of(reader, symbol), (int64_t)symbol->entry.st_value);
    int binding = GELF_ST_BIND(symbol->entry.st_info);
    struct exported export = {.linkage = binding == STB_LOCAL    ? LINKAGE_LOCAL
                                         : binding == STB_GLOBAL ? LINKAGE_STRONG
                                                                 : LINKAGE_WEAK,
                              .visibility = GELF_ST_VISIBILITY(symbol->entry.st_other)};

    if (cut) {
        export.piece = cut->piece;
        export.offset = (int64_t)(symbol->entry.st_value - cut->start);
    } else if (symbol->entry.st_shndx == SHN_COMMON || symbol->entry.st_shndx == SHN_ABS) {
        export.piece = pieces_add(reader->pieces, PIECE_VARIABLE, symbol->name, "");
        export.piece->size = symbol->entry.st_size;
        export.piece->layout = symbol->entry.st_value;
    }
    if (export.piece)
        pieces_export(reader->pieces, symbol->name, export);
}

/* The linker does the same for a symbol that turns out to be in the program, so it is no difference. */
static int plain_x86_type(int type, struct piece *piece, uint64_t offset)
{
    bool loads_address = (type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX) && offset >= 2 &&
                         offset <= piece->bytes.length && (unsigned char)piece->bytes.data[offset - 2] == X86_MOV;

    if (loads_address)
        piece->bytes.data[offset - 2] = (char)X86_LEA;
    return loads_address || type == R_X86_64_PLT32 ? R_X86_64_PC32 : type;
}

/* A local target is given as its section and an offset. x86 code counts that from the end of the displacement. */
static struct reference resolve(struct reader *reader, const struct section *from, const GElf_Rela *relocation)
{
    struct symbol *symbol = &reader->symbols.at[GELF_R_SYM(relocation->r_info)];
    struct reference reference = {.type = (int)GELF_R_TYPE(relocation->r_info), .addend = relocation->r_addend};
    int64_t offset = (int64_t)symbol->entry.st_value;
    bool is_displaced = reader->is_x86 && is_code(from) && reference.type == R_X86_64_PC32;

    if (GELF_ST_TYPE(symbol->entry.st_info) == STT_SECTION)
        offset = (int64_t)((uint64_t)relocation->r_addend + (is_displaced ? X86_DISPLACEMENT_BYTES : 0));
    const struct cut *cut = cut_at(section_of(reader, symbol), offset);
    if (cut) {
        reference.target = cut->piece;
        reference.addend = (int64_t)((uint64_t)reference.addend + symbol->entry.st_value - cut->start);
        return reference;
    }
    if (!symbol->external) {
        symbol->external = pieces_add(reader->pieces, PIECE_EXTERNAL, symbol->name, "");
        symbol->external->layout = GELF_ST_BIND(symbol->entry.st_info) == STB_WEAK; /* It may stay undefined. */
    }
    reference.target = symbol->external;
    return reference;
}

/* An entry of .eh_frame names a function, and then the table of its exception handlers if it has one. */
static void attach_handlers(struct piece **function, const struct section *target, struct reference reference)
{
    if (is_code(target))
        *function = reference.target;
    else if (*function && is_named(target, ".gcc_except_table"))
        VEC_PUSH(&(*function)->references,
                 (struct reference){reference.target, reference.addend, 0, REFERENCE_TO_HANDLERS});
}

static bool is_call(const struct reader *reader, const struct piece *from, struct reference reference)
{
    if (!reader->is_x86)
        return reference.type == R_AARCH64_CALL26 || reference.type == R_AARCH64_JUMP26;
    bool has_opcode = from->kind == PIECE_CODE && reference.offset > 0 && reference.offset <= from->bytes.length;
    unsigned char opcode = has_opcode ? (unsigned char)from->bytes.data[reference.offset - 1] : 0;
    return opcode == X86_CALL || opcode == X86_JUMP;
}

static bool read_relocations(struct reader *reader, Elf_Scn *table, const struct section *from)
{
    Elf_Data *data = elf_getdata(table, NULL);
    struct piece *function = NULL;
    GElf_Rela relocation;

    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        if (GELF_R_SYM(relocation.r_info) >= reader->symbols.count)
            return false;
        struct reference reference = resolve(reader, from, &relocation);
        const struct cut *cut = cut_at(from, (int64_t)relocation.r_offset);
        if (!cut) {
            attach_handlers(&function, section_of(reader, &reader->symbols.at[GELF_R_SYM(relocation.r_info)]),
                            reference);
            continue;
        }
        reference.offset = relocation.r_offset - cut->start;
        if (reader->is_x86)
            reference.type = plain_x86_type(reference.type, cut->piece, reference.offset);
        /* A switch's table points into its function, past the start. */
        reference.target->is_pointed_to |= reference.target->kind == PIECE_CODE && reference.addend <= 0 &&
                                           !is_call(reader, cut->piece, reference);
        VEC_PUSH(&cut->piece->references, reference);
    }
    return true;
}

/* The compiler makes all variants of a destructor as one group of sections, whichever of them is called. */
static void read_group(struct reader *reader, const Elf_Data *group)
{
    const Elf32_Word *words = group ? group->d_buf : NULL;
    struct piece *first = NULL;

    for (size_t i = 1; words && i < group->d_size / sizeof(*words); i++) {
        const struct section *member = words[i] < reader->sections.count ? &reader->sections.at[words[i]] : NULL;
        struct piece *piece = member && member->cuts.count ? member->cuts.at->piece : NULL;

        if (piece) {
            first = first ? first : piece;
            piece->twin = first->twin ? first->twin : first;
            first->twin = piece;
        }
    }
}

static bool read_sections(struct reader *reader)
{
    size_t names, count;

    if (elf_getshdrstrndx(reader->elf, &names) < 0 || elf_getshdrnum(reader->elf, &count) < 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        Elf_Scn *found = elf_getscn(reader->elf, i);
        struct section section = {0};

        if (!gelf_getshdr(found, &section.header) || section.header.sh_type == SHT_REL ||
            !(section.name = elf_strptr(reader->elf, names, section.header.sh_name)))
            return false;
        if (!is_left_out(&section) && section.header.sh_type != SHT_NOBITS && section.header.sh_size) {
            const Elf_Data *data = elf_rawdata(found, NULL);

            if (!data || !data->d_buf || data->d_size != section.header.sh_size)
                return false;
            section.bytes = data->d_buf;
        }
        if (is_list_of_functions(&section) && section.header.sh_type == SHT_NOBITS)
            return false;
        VEC_PUSH(&reader->sections, section);
    }
    return count > 0 && is_left_out(reader->sections.at);
}

/* An object with over 65,279 sections keeps its symbols' section numbers in a table of their own. */
static bool read_symbols(struct reader *reader)
{
    Elf_Data *entries = NULL, *numbers = NULL;
    struct symbol symbol = {0};
    size_t names = 0;
    Elf32_Word number;

    for (size_t i = 0; i < reader->sections.count; i++) {
        const GElf_Shdr *header = &reader->sections.at[i].header;

        if (header->sh_type == SHT_SYMTAB || header->sh_type == SHT_SYMTAB_SHNDX)
            *(header->sh_type == SHT_SYMTAB ? &entries : &numbers) = elf_getdata(elf_getscn(reader->elf, i), NULL);
        names = header->sh_type == SHT_SYMTAB ? header->sh_link : names;
    }
    for (int i = 0; gelf_getsymshndx(entries, numbers, i, &symbol.entry, &number); i++) {
        size_t given = symbol.entry.st_shndx;

        symbol.section = given == SHN_XINDEX ? number : given < SHN_LORESERVE ? given : SHN_UNDEF;
        symbol.name = elf_strptr(reader->elf, names, symbol.entry.st_name);
        if (!symbol.name || symbol.section >= reader->sections.count)
            return false;
        VEC_PUSH(&reader->symbols, symbol);
    }
    VEC_EACH (known, &reader->symbols)
        VEC_PUSH(&reader->sections.at[known->section].symbols, known);
    return true;
}

static bool read_object(struct reader *reader)
{
    GElf_Ehdr header;

    if (!gelf_getehdr(reader->elf, &header) || header.e_type != ET_REL || !read_sections(reader) ||
        !read_symbols(reader))
        return false;
    reader->is_x86 = header.e_machine == EM_X86_64;
    VEC_EACH (section, &reader->sections) {
        /* Objects for link-time optimisation hold no machine code to compare. */
        if (starts_with(section->name, ".gnu.lto_"))
            return false;
        if (!is_left_out(section) && (section->header.sh_size || !is_walked(section))) {
            cut_section(reader, section);
            fill_pieces(reader, section);
        }
    }
    VEC_EACH (symbol, &reader->symbols)
        export_symbol(reader, symbol);
    for (size_t i = 0; i < reader->sections.count; i++) {
        const GElf_Shdr *table = &reader->sections.at[i].header;
        const struct section *from = table->sh_type == SHT_RELA && table->sh_info < reader->sections.count
                                         ? &reader->sections.at[table->sh_info]
                                         : NULL;

        if (from && (from->cuts.count || equals(from->name, ".eh_frame")) &&
            !read_relocations(reader, elf_getscn(reader->elf, i), from))
            return false;
    }
    for (size_t i = 0; i < reader->sections.count; i++)
        if (reader->sections.at[i].header.sh_type == SHT_GROUP)
            read_group(reader, elf_getdata(elf_getscn(reader->elf, i), NULL));
    return true;
}

int host_code_read(struct pieces *pieces, const struct text *object, struct error *err)
{
    /* libelf wants an aligned image that it may write to. */
    AUTO_FREE char *image = memcpy(xcalloc(object->length + 1, 1), text_string(object), object->length);

    elf_version(EV_CURRENT);
    struct reader reader = {pieces, .elf = elf_memory(image, object->length)};
    bool is_read = read_object(&reader);
    VEC_EACH (section, &reader.sections) {
        free(section->symbols.at);
        free(section->cuts.at);
    }
    free(reader.sections.at);
    free(reader.symbols.at);
    elf_end(reader.elf);
    return is_read ? 0 : error_set(err, -EINVAL, "its object isn't of a kind that can be compared");
}
