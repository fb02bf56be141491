#include "nvcc/images.h"

#include "base/files.h"
#include "base/units.h"

#include <ar.h>
#include <ctype.h>
#include <errno.h>
#include <gelf.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50u
#define MOST_IMAGE_BYTES GIB

enum { PACKED_LZ4 = 0x2000, PACKED_ZSTD = 0x8000, ARCH_SPECIFIC = 0x100000, FAMILY_SPECIFIC = 0x200000 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t payload_bytes;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t payload_bytes;
    uint32_t packed_bytes, unused1, code_version, arch, name_offset, name_bytes;
    uint64_t flags, unused2, unpacked_bytes;
};

static int damaged(struct error *err)
{
    return error_set(err, -EINVAL, "the fatbin is truncated or damaged; compile it again");
}

static void add_image(image_list *images, struct image image, const char *bytes, size_t length)
{
    text_add(&image.bytes, bytes, length);
    VEC_PUSH(images, image);
}

static int add_entry(const struct entry_header *entry, const char *payload, size_t unit, image_list *images,
                     struct error *err)
{
    struct image image = {.kind = entry->kind, .arch = entry->arch, .unit = unit};

    if (entry->flags & (ARCH_SPECIFIC | FAMILY_SPECIFIC))
        image.suffix = entry->flags & ARCH_SPECIFIC ? 'a' : 'f';
    if (!(entry->flags & (PACKED_LZ4 | PACKED_ZSTD))) {
        add_image(images, image, payload, entry->payload_bytes);
        return 0;
    }
    if (entry->packed_bytes > entry->payload_bytes || entry->unpacked_bytes > (uint64_t)MOST_IMAGE_BYTES)
        return damaged(err);
    AUTO_FREE char *plain = xrealloc(NULL, entry->unpacked_bytes);
    size_t length =
        entry->flags & PACKED_ZSTD
            ? ZSTD_decompress(plain, entry->unpacked_bytes, payload, entry->packed_bytes)
            : (size_t)LZ4_decompress_safe(payload, plain, (int)entry->packed_bytes, (int)entry->unpacked_bytes);
    if (length > entry->unpacked_bytes)
        return damaged(err);
    add_image(images, image, plain, length);
    return 0;
}

static int unpack_entries(const char *at, size_t left, unsigned kinds, image_list *images, struct error *err)
{
    size_t unit = images->count;
    struct entry_header entry;

    while (left >= sizeof(entry)) {
        memcpy(&entry, at, sizeof(entry));
        if (entry.header_bytes < sizeof(entry) || entry.header_bytes > left ||
            entry.payload_bytes > left - entry.header_bytes)
            return damaged(err);
        bool wanted = (entry.kind == IMAGE_PTX || entry.kind == IMAGE_CUBIN) && (entry.kind & kinds);
        if (wanted && add_entry(&entry, at + entry.header_bytes, unit, images, err) < 0)
            return err->code;
        at += entry.header_bytes + entry.payload_bytes;
        left -= entry.header_bytes + entry.payload_bytes;
    }
    return 0;
}

/* The linker joins the fatbins of several objects end to end, with padding between. */
static int unpack_fatbins(const char *bytes, size_t length, unsigned kinds, image_list *images, struct error *err)
{
    struct fatbin_header header;

    for (size_t offset = 0; offset + sizeof(header) <= length;) {
        memcpy(&header, bytes + offset, sizeof(header));
        if (header.magic != FATBIN_MAGIC) {
            offset += 8;
            continue;
        }
        offset += header.header_bytes;
        if (header.header_bytes < sizeof(header) || offset > length || header.payload_bytes > length - offset)
            return damaged(err);
        if (unpack_entries(bytes + offset, header.payload_bytes, kinds, images, err) < 0)
            return err->code;
        offset += header.payload_bytes;
    }
    return 0;
}

static const Elf_Data *section_named(Elf *elf, const char *name)
{
    GElf_Shdr header;
    size_t names;

    if (elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && equals(elf_strptr(elf, names, header.sh_name), name))
            return elf_rawdata(section, NULL);
    return NULL;
}

static int unpack_sections(Elf *elf, unsigned kinds, image_list *images, struct error *err)
{
    /* A device-linked program has both sections, with the same kernels: the linked ones are what runs. */
    const Elf_Data *data = section_named(elf, ".nv_fatbin");

    if (!data)
        data = section_named(elf, "__nv_relfatbin");
    return data && data->d_buf ? unpack_fatbins(data->d_buf, data->d_size, kinds, images, err) : 0;
}

/* An object, or an archive of them. */
static int unpack_host_file(const char *bytes, size_t length, unsigned kinds, image_list *images, struct error *err)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)bytes, length), *member;
    Elf_Cmd next = elf_kind(elf) == ELF_K_AR ? ELF_C_READ_MMAP : ELF_C_NULL;
    int rc = unpack_sections(elf, kinds, images, err);

    while (rc == 0 && (member = elf_begin(-1, next, elf))) {
        rc = unpack_sections(member, kinds, images, err);
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(elf);
    return rc;
}

int images_unpack(const char *bytes, size_t length, unsigned kinds, image_list *images, struct error *err)
{
    uint32_t magic = FATBIN_MAGIC;

    if (cubin_recognise(bytes, length)) {
        if (kinds & IMAGE_CUBIN)
            add_image(images, (struct image){.kind = IMAGE_CUBIN}, bytes, length);
    } else if (length >= SARMAG && (memcmp(bytes, ELFMAG, SELFMAG) == 0 || memcmp(bytes, ARMAG, SARMAG) == 0)) {
        return unpack_host_file(bytes, length, kinds, images, err);
    } else if (length >= sizeof(magic) && memcmp(bytes, &magic, sizeof(magic)) == 0) {
        return unpack_fatbins(bytes, length, kinds, images, err);
    } else if ((kinds & IMAGE_PTX) && memmem(bytes, length, ".version", 8) && memmem(bytes, length, ".target", 7)) {
        add_image(images, (struct image){.kind = IMAGE_PTX}, bytes, length);
    }
    return 0;
}

int images_load(const char *path, unsigned kinds, image_list *images, struct error *err)
{
    AUTO_TEXT struct text content = {0};

    if (files_read(path, MOST_IMAGE_BYTES, &content, err) < 0)
        return err->code;
    return images_unpack(content.data, content.length, kinds, images, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

void images_free(image_list *images)
{
    VEC_EACH (image, images)
        text_fini(&image->bytes);
    free(images->at);
    *images = (image_list){0};
}

int images_read_kernels(const char *path, enum cubin_scope scope, kernel_list *kernels, struct error *err)
{
    image_list images = {0};
    int rc = images_load(path, IMAGE_CUBIN, &images, err);

    for (size_t i = 0; i < images.count && rc == 0; i++)
        rc = cubin_read(images.at[i].bytes.data, images.at[i].bytes.length, scope, kernels, err);
    images_free(&images);
    return rc;
}

/* The stub of _Z1kPf is _Z20__device_stub__Z1kPfPf: the kernel's symbol, less its underscore, inside a name. */
void images_list_kernel_symbols(const char *path, struct strings *symbols)
{
    static const char mark[] = "__device_stub_";
    AUTO_TEXT struct text content = {0};
    struct error err;

    files_read(path, MOST_IMAGE_BYTES, &content, &err);
    const char *start = text_string(&content), *end = start + content.length;
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), mark, strlen(mark))); at += strlen(mark)) {
        const char *digits = at;

        while (digits > start && isdigit((unsigned char)digits[-1]))
            digits--;
        size_t length = digits < at ? strtoul(digits, NULL, 10) : 0;
        AUTO_FREE char *symbol = length > strlen(mark) ? xstrndup(at + strlen(mark), length - strlen(mark)) : NULL;
        if (starts_with(symbol, "_Z") && !strings_contain(symbols, symbol))
            strings_add(symbols, symbol);
    }
}
