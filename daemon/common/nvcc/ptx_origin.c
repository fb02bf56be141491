#include "nvcc/ptx_origin.h"

#include "base/path.h"

#include <string.h>

enum { MOST_FILES = 1024 };
enum { TAG_INLINED_SUBROUTINE = 0x1d, AT_CALL_LINE = 0x59, FORM_DATA2 = 0x05, MOST_ABBREVIATIONS = 128 };

static void read_files(struct strings *files, const char *ptx, const char *cwd)
{
    int number;

    for (const char *at = ptx; (at = strstr(at, ".file"));) {
        struct ptx_item item = {PTX_LINE, at, strcspn(at, "\n"), 0};
        AUTO_FREE char *path = ptx_read_file(&item, &number);

        at += item.length;
        if (!ends_with(path, ".py") || number < 0 || number >= MOST_FILES)
            continue;
        while (files->count <= (size_t)number)
            strings_add(files, "");
        free(files->at[number]);
        files->at[number] = path_resolve(cwd, path);
    }
}

void ptx_origin_read(struct ptx_origin *origin, const char *ptx, const char *cwd)
{
    struct ptx_reader reader = {.at = ptx};
    struct ptx_position inlined_at;
    struct ptx_item item;

    *origin = (struct ptx_origin){0};
    read_files(&origin->files, ptx, cwd);
    while (!origin->kernel && ptx_next(&reader, &item))
        if (item.kind == PTX_FUNCTION && ptx_is_entry(&item))
            origin->kernel = ptx_function_name(&item);
    while (origin->files.count && !origin->definition.line && reader.in_function && ptx_next(&reader, &item))
        ptx_read_loc(&item, &origin->definition, &inlined_at);
}

const char *ptx_origin_file(const struct ptx_origin *origin, int number)
{
    return number >= 0 && (size_t)number < origin->files.count && origin->files.at[number][0]
               ? origin->files.at[number]
               : NULL;
}

void ptx_origin_fini(struct ptx_origin *origin)
{
    free(origin->kernel);
    strings_fini(&origin->files);
}

/* A directive of a section, such as `.b8 17`. */
struct datum {
    const char *text, *operand;
    int byte;
};

typedef VEC(struct datum) datum_list;

static void read_section(const char *ptx, const char *name, datum_list *data)
{
    struct ptx_reader reader = {.at = ptx};
    struct ptx_item item;

    for (bool found = false; !found; reader.at += strcspn(reader.at, "\n")) {
        if (!(reader.at = strstr(reader.at, ".section")))
            return;
        reader.at += strlen(".section");
        found = starts_with(reader.at + strspn(reader.at, " \t"), name);
    }
    while (ptx_next(&reader, &item) && reader.depth > 0) {
        const char *operand = item.text + strcspn(item.text, " \t\n");

        operand += strspn(operand, " \t");
        if (item.kind == PTX_LINE)
            VEC_PUSH(data, (struct datum){item.text, operand, (int)(strtoul(operand, NULL, 10) & 0xff)});
    }
}

static unsigned read_leb128(const datum_list *data, size_t *at)
{
    unsigned value = 0;

    for (unsigned shift = 0; *at < data->count && shift < 28; shift += 7) {
        value |= (unsigned)(data->at[*at].byte & 0x7f) << shift;
        if (data->at[(*at)++].byte < 0x80)
            break;
    }
    return value;
}

/* For the abbreviation of each inlined call, how many bytes its line has. */
static void read_line_sizes(const char *ptx, int sizes[MOST_ABBREVIATIONS])
{
    datum_list data = {0};

    read_section(ptx, ".debug_abbrev", &data);
    for (size_t at = 0; at < data.count;) {
        unsigned code = read_leb128(&data, &at), tag = read_leb128(&data, &at), attribute;

        at++; /* whether it has children */
        do {
            attribute = read_leb128(&data, &at);
            unsigned form = read_leb128(&data, &at);
            if (tag == TAG_INLINED_SUBROUTINE && attribute == AT_CALL_LINE && code < MOST_ABBREVIATIONS)
                sizes[code] = form == FORM_DATA2 ? 2 : 1;
        } while (attribute);
    }
    free(data.at);
}

/* LLVM writes a call as its abbreviation, the callee, two labels, the file and the line. */
void ptx_origin_read_calls(const char *ptx, ptx_call_list *calls)
{
    int sizes[MOST_ABBREVIATIONS] = {0};
    datum_list data = {0};

    read_line_sizes(ptx, sizes);
    read_section(ptx, ".debug_info", &data);
    for (size_t i = 0; i + 6 < data.count; i++) {
        const struct datum *entry = &data.at[i];
        int size = entry->byte < MOST_ABBREVIATIONS ? sizes[entry->byte] : 0;

        if (size && starts_with(entry[1].text, ".b32") && starts_with(entry[2].text, ".b64") &&
            starts_with(entry[3].text, ".b64"))
            VEC_PUSH(calls,
                     (struct ptx_call){entry[2].operand,
                                       entry[3].operand,
                                       {entry[4].byte, entry[5].byte + (size - 1) * 256 * entry[6].byte, 0}});
    }
    free(data.at);
}
