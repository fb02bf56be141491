#include "profile/python_map.h"

#include "base/path.h"
#include "nvcc/ptx_origin.h"
#include "source/program.h"
#include "source/python.h"

#include <string.h>

enum { MOST_CALLS = 32, MOST_OPEN_CALLS = 64 };

#define LEAST_ORIGIN_SHARE 0.1 /* of the heaviest line's part in a place */

struct python_file {
    const struct source *source; /* NULL for a library's, and for one that the snapshot lacks */
    struct python_statement *outline;
};

/* A call of the kernel's that the DWARF tells, and the file that its code begins in. */
struct open_call {
    const struct ptx_call *call;
    int file;
};

struct reader {
    struct python_map *map;
    struct ptx_origin origin;
    struct python_file *files;
    struct table lines, frames; /* by file and line, and by parent and line */
    struct table newest;        /* frames, by position */
    ptx_call_list calls;
    struct table calls_by_label;
    VEC(struct open_call) open;
};

static bool is_library(const char *path)
{
    return strstr(path, "/triton/language/") || strstr(path, "/triton/experimental/") ||
           strstr(path, "/torch/_inductor/");
}

static void open_files(struct reader *reader, const struct program *program)
{
    reader->files = xcalloc(reader->origin.files.count, sizeof(*reader->files));
    for (int i = 0; i < (int)reader->origin.files.count; i++) {
        const char *path = ptx_origin_file(&reader->origin, i);
        const struct source *source =
            path && (i == reader->origin.definition.file || !is_library(path)) ? program_find(program, path) : NULL;

        reader->files[i] = (struct python_file){source, source ? python_outline(source) : NULL};
    }
}

/* No place for a position outside the user's statements. */
static struct place place_at(const struct reader *reader, int number, int line)
{
    const struct python_file *file = ptx_origin_file(&reader->origin, number) ? &reader->files[number] : NULL;

    if (!file || !file->source || line < 1 || (size_t)line > file->source->lines.count ||
        !file->outline[line].first)
        return (struct place){0};
    const struct python_statement *statement = &file->outline[line];
    return (struct place){file->source, statement->first, statement->last, statement->indent + 1};
}

static bool is_unrolled(struct place place)
{
    return python_starts_with(place, "for") && python_mentions(place, "static_range loop_unroll_factor");
}

static int frame_of(struct reader *reader, int parent, int file, struct place place)
{
    struct python_map *map = reader->map;
    int line_key[] = {file, place.first}, line = table_get_index(&reader->lines, line_key, sizeof(line_key));

    if (line < 0) {
        table_set_index(&reader->lines, line_key, sizeof(line_key), line = (int)map->lines.count);
        VEC_PUSH(&map->lines, (struct python_line){place, is_unrolled(place), .frame = (int)map->frames.count});
    }
    int key[] = {parent, line}, frame = table_get_index(&reader->frames, key, sizeof(key));
    if (frame < 0) {
        table_set_index(&reader->frames, key, sizeof(key), frame = (int)map->frames.count);
        VEC_PUSH(&map->frames, (struct python_frame){parent, line, 0});
    }
    return frame;
}

/* Gives the frame of a position in a function that `caller` calls, which is `caller` itself for a library's. */
static int enter(struct reader *reader, int caller, struct ptx_position position)
{
    struct place nest[MOST_CALLS], place = place_at(reader, position.file, position.line);
    size_t depth = 0;

    for (; place.source && depth < MOST_CALLS && (!depth || !python_starts_with(place, "def"));
         place = place_at(reader, position.file, reader->files[position.file].outline[place.first].outer))
        if (!depth || is_unrolled(place))
            nest[depth++] = place;
    while (depth > 0)
        caller = frame_of(reader, caller, position.file, nest[--depth]);
    return caller;
}

static bool is_in_kernel(const struct reader *reader, struct ptx_position position)
{
    struct place place = place_at(reader, position.file, position.line);

    while (place.source && !python_starts_with(place, "def"))
        place = place_at(reader, position.file, reader->files[position.file].outline[place.first].outer);
    return places_start_together(place, reader->map->kernel);
}

static int file_named(const struct reader *reader, const char *name, size_t length)
{
    for (int i = 0; i < (int)reader->origin.files.count; i++) {
        const char *base = path_base(reader->origin.files.at[i]);

        if (strlen(base) == length && strncmp(base, name, length) == 0)
            return i;
    }
    return -1;
}

/* Triton 3.4 to 3.6 end a .loc with "// inner.py:7:25 @[ outer.py:14:20 ]". Gives -1 without that. */
static int caller_in_comment(struct reader *reader, const struct ptx_item *item)
{
    AUTO_FREE char *text = xstrndup(item->text, item->length);
    struct ptx_position calls[MOST_CALLS];
    size_t count = 0;
    int caller = -1;

    for (const char *at = text; count < MOST_CALLS && (at = strstr(at, "@[ "));) {
        size_t length = strcspn(at += strlen("@[ "), ":");

        if (at[length])
            calls[count++] =
                (struct ptx_position){file_named(reader, at, length), (int)strtol(at + length + 1, NULL, 10), 0};
    }
    while (count > 0)
        caller = enter(reader, caller, calls[--count]);
    return caller;
}

/* The ranges of calls overlap where their code is interleaved, so one that began in the same file is preferred. */
static int caller_in_dwarf(struct reader *reader, struct ptx_position position)
{
    const struct open_call *best = NULL;

    if (is_in_kernel(reader, position))
        return -1;
    VEC_EACH (open, &reader->open) {
        open->file = open->file ? open->file : position.file;
        best = !best || open->file == position.file || best->file != position.file ? open : best;
    }
    return best ? enter(reader, -1, best->call->position) : -1;
}

static void pass_label(struct reader *reader, const char *label)
{
    size_t length = ptx_name_length(label), kept = 0;
    const struct ptx_call *call = table_get(&reader->calls_by_label, label, length);

    VEC_EACH (open, &reader->open)
        if (ptx_name_length(open->call->end) != length || strncmp(open->call->end, label, length) != 0)
            reader->open.at[kept++] = *open;
    reader->open.count = kept;
    if (call && kept < MOST_OPEN_CALLS)
        VEC_PUSH(&reader->open, (struct open_call){call, 0});
}

/* Code that the optimiser merged, and a library's whose caller isn't told, stay with what came before. */
static int read_loc(struct reader *reader, const struct ptx_item *item, int before)
{
    struct ptx_position position, inlined_at;

    if (!ptx_read_loc(item, &position, &inlined_at) || !position.line)
        return before;
    int caller = inlined_at.file ? table_get_index(&reader->newest, &inlined_at, sizeof(inlined_at))
                                 : caller_in_comment(reader, item);
    int frame = enter(reader, caller >= 0 ? caller : caller_in_dwarf(reader, position), position);
    frame = frame >= 0 ? frame : before;
    table_set_index(&reader->newest, &position, sizeof(position), frame);
    return frame;
}

static bool comment_before_says(const struct source *ptx, int token, const char *words)
{
    const char *from = token_text(ptx, token - 1) + token_at(ptx, token - 1)->length;

    return memmem(from, (size_t)(token_text(ptx, token) - from), words, strlen(words));
}

static void read_instructions(struct reader *reader)
{
    struct python_map *map = reader->map;
    int frame = enter(reader, -1, reader->origin.definition);
    bool in_assembly = false;

    for (int at = map->body->first + 1; at <= map->body->last; at++) {
        struct ptx_item item = {PTX_LINE, token_text(map->ptx, at), token_at(map->ptx, at)->length, 0};

        /* Triton 3.9's LLVM counts the lines of inline assembly as if they were the Python's. */
        in_assembly = comment_before_says(map->ptx, at, "begin inline asm") ||
                      (in_assembly && !comment_before_says(map->ptx, at, "end inline asm"));
        if (token_is_word(map->ptx, at)) {
            map->by_token[at] = frame;
            map->frames.at[frame].weight += ptx_cost(&item);
        } else if (*item.text == '$') {
            pass_label(reader, item.text);
        } else if (!in_assembly) {
            frame = read_loc(reader, &item, frame);
        }
    }
}

static void weigh(struct python_map *map)
{
    AUTO_FREE const struct python_frame **counted = xcalloc(map->lines.count, sizeof(*counted));

    VEC_EACH (leaf, &map->frames) {
        struct python_line *line = &map->lines.at[leaf->line];

        map->weight += leaf->weight;
        line->own_weight += leaf->weight;
        line->frame =
            leaf->weight > map->frames.at[line->frame].weight ? (int)(leaf - map->frames.at) : line->frame;
        for (int at = (int)(leaf - map->frames.at); at >= 0; at = map->frames.at[at].parent) {
            int outer = map->frames.at[at].line;

            map->lines.at[outer].weight += counted[outer] == leaf ? 0 : leaf->weight; /* It may be recursive. */
            counted[outer] = leaf;
        }
    }
}

static struct place find_kernel(const struct reader *reader)
{
    struct ptx_position at = reader->origin.definition;
    struct place kernel = place_at(reader, at.file, at.line);

    for (int line = kernel.last + 1; kernel.source && (size_t)line <= kernel.source->lines.count; line++) {
        struct place next = place_at(reader, at.file, line);

        if (next.source && next.column <= kernel.column)
            break;
        kernel.last = next.source ? line : kernel.last;
    }
    return kernel;
}

void python_map_read(struct python_map *map, const struct program *program, const struct source *ptx,
                     const char *cwd)
{
    struct reader reader = {.map = map};

    ptx_origin_read(&reader.origin, ptx->text, cwd);
    open_files(&reader, program);
    struct place kernel = find_kernel(&reader);
    if (kernel.source) {
        const struct node *entry = table_get(&program->entries, reader.origin.kernel, strlen(reader.origin.kernel));

        *map = (struct python_map){ptx, entry->child, kernel, .by_token = xcalloc(ptx->tokens.count, sizeof(int))};
        memset(map->by_token, -1, ptx->tokens.count * sizeof(int));
        ptx_origin_read_calls(ptx->text, &reader.calls);
        VEC_EACH (call, &reader.calls)
            if (is_in_kernel(&reader, call->position))
                table_set(&reader.calls_by_label, call->begin, ptx_name_length(call->begin), call);
        read_instructions(&reader);
        weigh(map);
    }
    for (size_t i = 0; i < reader.origin.files.count; i++)
        free(reader.files[i].outline);
    free(reader.files);
    free(reader.calls.at);
    free(reader.open.at);
    table_fini(&reader.lines);
    table_fini(&reader.frames);
    table_fini(&reader.newest);
    table_fini(&reader.calls_by_label);
    ptx_origin_fini(&reader.origin);
}

bool python_map_is_within(const struct python_map *map, int token, int line)
{
    int frame = map->by_token[token];

    while (frame >= 0 && map->frames.at[frame].line != line)
        frame = map->frames.at[frame].parent;
    return frame >= 0;
}

static int by_own_weight(const void *first, const void *second, void *lines)
{
    int a = *(const int *)first, b = *(const int *)second;
    double difference = ((struct python_line *)lines)[b].own_weight - ((struct python_line *)lines)[a].own_weight;

    return difference != 0 ? (difference > 0) - (difference < 0) : a - b;
}

int *python_map_rank(const struct python_map *map)
{
    int *ranked = xcalloc(map->lines.count, sizeof(int));

    for (int i = 0; i < (int)map->lines.count; i++)
        ranked[i] = i;
    qsort_r(ranked, map->lines.count, sizeof(int), by_own_weight, map->lines.at);
    return ranked;
}

struct place python_map_origin(const struct python_map *map, struct place generated)
{
    if (!map->ptx || generated.source != map->ptx)
        return (struct place){0};
    AUTO_FREE int *counts = xcalloc(map->lines.count, sizeof(int));
    int most = 0;

    for (int at = map->body->first; at <= map->body->last; at++) {
        int line = token_at(map->ptx, at)->line;

        if (map->by_token[at] >= 0 && line >= generated.first && line <= generated.last)
            counts[map->frames.at[map->by_token[at]].line]++;
    }
    for (int i = 0; i < (int)map->lines.count; i++)
        most = counts[i] > counts[most] ? i : most;
    struct place origin = counts[most] ? map->lines.at[most].place : (struct place){0};
    for (size_t i = 0; i < map->lines.count; i++) {
        struct place place = map->lines.at[i].place;

        if (place.source == origin.source && counts[i] >= LEAST_ORIGIN_SHARE * counts[most]) {
            origin.first = place.first < origin.first ? place.first : origin.first;
            origin.last = place.last > origin.last ? place.last : origin.last;
        }
    }
    return origin;
}

void python_map_fini(struct python_map *map)
{
    free(map->lines.at);
    free(map->frames.at);
    free(map->by_token);
    *map = (struct python_map){0};
}
