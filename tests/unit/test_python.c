#include "check.h"
#include "profile/python_map.h"
#include "search/kinds/ptx_region.h"
#include "source/program.h"
#include "source/python.h"

static const char python[] = "def helper(x):\n"
                             "    return x * x\n"
                             "def kernel(p):\n"
                             "    '''It has ( and\r\n"
                             "for i in static_range'''\n"
                             "    x = load(p, \"\\\")\",  # (\n"
                             "0)\n"
                             "    for i in static_range(8):\n"
                             "# a comment\n"
                             "        x = helper(x) + \\\n"
                             "  1\n"
                             "        x = tl.sum(x)\n"
                             "    store(p, x)";

#define HEAD ".version 8.0\n.entry kernel()\n{\n.reg .f32 %f<9>;\n.loc 1 3 0\n.loc 1 7 0\nld.global.f32 %f1, [0];\n"
#define TAIL \
    ".loc 1 13 4\n// begin inline asm\n.loc 1 2 4\nst.global.f32 [0], %f3;\n// end inline asm\n}\n" \
    ".file 1 \"a b.py\"\n.file 2 \"/lib/triton/language/standard.py\"\n"
#define MULTIPLY "mul.f32 %f2, %f1, %f1;\n"
#define ADD "add.f32 %f3, %f2, %f2;\n"

/* As Triton 3.9, 3.6 and 3.2 tell the same two calls. */
static const char *const samples[] = {
    HEAD ".loc 1 10 12\n.loc 1 2 11, function_name $L__info_string0, inlined_at 1 10 12\n" MULTIPLY
         ".loc 1 12 12\n.loc 2 9 1, function_name $L__info_string0, inlined_at 1 12 12\n" ADD TAIL,
    HEAD ".loc 1 2 11 // a b.py:2:11 @[ a b.py:10:12 ]\n" MULTIPLY
         ".loc 2 5 1 // standard.py:5:1 @[ standard.py:9:1 @[ a b.py:12:12 ] ]\n" ADD TAIL,
    HEAD "$L__tmp1:\n.loc 1 2 11\n" MULTIPLY "$L__tmp2:\n.loc 2 9 1\n" ADD "$L__tmp3:\n" TAIL
         ".section .debug_abbrev\n{\n.b8 4\n.b8 29\n.b8 0\n.b8 89\n.b8 11\n.b8 0\n.b8 0\n"
         ".b8 5\n.b8 29\n.b8 0\n.b8 89\n.b8 5\n.b8 0\n.b8 0\n.b8 0\n}\n.section .debug_info\n{\n"
         ".b8 4\n.b32 50\n.b64 $L__tmp1\n.b64 $L__tmp2\n.b8 1\n.b8 10\n.b8 12\n"
         ".b8 5\n.b32 50\n.b64 $L__tmp2\n.b64 $L__tmp3\n.b8 1\n.b8 12\n.b8 0\n.b8 12\n.b8 0\n}\n",
};

struct mapped {
    struct snapshot snapshot;
    struct program program;
    struct python_map map;
};

static void add_file(struct snapshot *snapshot, const char *path, const char *text)
{
    struct snapshot_file file = {.path = xstrdup(path)};

    text_puts(&file.content, text);
    VEC_PUSH(&snapshot->files, file);
}

static void map(struct mapped *mapped, const char *ptx, const char *source)
{
    *mapped = (struct mapped){0};
    add_file(&mapped->snapshot, "/src/k.ptx", ptx);
    add_file(&mapped->snapshot, "/src/a b.py", source);
    program_init(&mapped->program, &mapped->snapshot);
    program_parse(&mapped->program, NULL);
    python_map_read(&mapped->map, &mapped->program, mapped->program.sources.at[0], "/src");
}

static void forget(struct mapped *mapped)
{
    python_map_fini(&mapped->map);
    program_fini(&mapped->program);
    snapshot_fini(&mapped->snapshot);
}

TEST(each_release_gives_the_same_statements)
{
    for (size_t i = 0; i < COUNT(samples); i++) {
        const struct python_map *lines;
        struct text chains = {0};
        struct mapped mapped;

        map(&mapped, samples[i], python);
        lines = &mapped.map;
        for (int at = 0; at < lines->ptx->code_count; at++) {
            for (int frame = lines->by_token[at]; frame >= 0; frame = lines->frames.at[frame].parent) {
                struct place place = lines->lines.at[lines->frames.at[frame].line].place;

                text_printf(&chains, "%d-%d%s", place.first, place.last,
                            lines->frames.at[frame].parent < 0 ? "; " : " in ");
            }
        }
        assert_and_free(text_take(&chains), "6-7; 2-2 in 10-11 in 8-8; 12-12 in 8-8; 13-13; ");
        assert_int_equal(lines->kernel.last, 13);
        forget(&mapped);
    }
}

TEST(thinning_bridges_what_stays)
{
    AUTO_EDITS edit_list edits = {0};
    AUTO_TEXT struct text thinned = {0};
    struct mapped mapped;

    map(&mapped, samples[0], python);
    const struct source *ptx = mapped.map.ptx;
    AUTO_FREE bool *is_removed = xcalloc(ptx->tokens.count, sizeof(bool));
    for (int at = 0; at < ptx->code_count; at++)
        is_removed[at] = starts_with(token_text(ptx, at), "mul") || starts_with(token_text(ptx, at), "add");
    ptx_region_thin_out(mapped.map.body, is_removed, &edits);
    edits_settle(&edits);
    edits_apply(&edits, ptx, 0, ptx->length, &thinned);
    assert_non_null(strstr(thinned.data, "st.volatile.global.b32 [ptxwatch_cell], %f1;"));
    assert_non_null(strstr(thinned.data, "ld.volatile.global.b32 %f3,"));
    assert_null(strstr(thinned.data, "%f2"));
    forget(&mapped);
}

TEST(any_text_gives_places_within_the_file_that_share_the_weight)
{
    for (int round = 0; round < 6000; round++) {
        AUTO_FREE char *ptx = mangle(samples[round % COUNT(samples)], "{}\n;:\"@[-9$."),
                       *source = mangle(python, "([)'\"\\#\n \t\r");
        struct mapped mapped;
        double weight = 0;

        map(&mapped, ptx, source);
        VEC_EACH (line, &mapped.map.lines) {
            assert_in_range(line->place.first, 1, line->place.last);
            assert_true((size_t)line->place.last <= line->place.source->lines.count);
            assert_true(line->own_weight <= line->weight + 1e-9 && line->weight <= mapped.map.weight + 1e-9);
            weight += line->own_weight;
        }
        assert_float_equal(weight, mapped.map.weight, 1e-4);
        forget(&mapped);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_release_gives_the_same_statements),
        cmocka_unit_test(thinning_bridges_what_stays),
        cmocka_unit_test(any_text_gives_places_within_the_file_that_share_the_weight),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
