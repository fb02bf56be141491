/* The comparison of programs, on PTX and on this test's own object; and the reading of links. */
#include "check.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "change/link.h"
#include "compare/compare.h"
#include "compare/object.h"

static const char module[] = ".version 8.4\n.target sm_90\n"
                             ".global .align 4 .u32 counter = 5;\n"
                             ".global .align 1 .b8 $str[5] = {97, 46, 99, 117, 0};\n"
                             ".func helper()\n{\n"
                             "mov.u64 %rd1, $str;\nmov.u32 %r1, 12;\nst.global.u32 [counter], %r1;\nret;\n}\n"
                             ".func unused()\n{\ntrap;\n}\n"
                             ".visible .entry work(.param .u64 work_param_0)\n{\n"
                             "$L__BB2_1:\ncall helper;\nbra $L__BB2_1;\n}\n";

/* The first difference, "same", or "unreadable". The caller frees it. */
static char *compare(const struct text *old, const struct text *new, const line_move_list *moves)
{
    struct pieces before = {0}, after = {0};
    struct differences found = {0};
    struct error err;
    bool is_read = object_read(&before, old, &err) == 0 && object_read(&after, new, &err) == 0;

    if (is_read)
        compare_programs(&before, &after, moves, KERNELS_BY_NAME, &found);
    char *verdict = xstrdup(!is_read ? "unreadable" : found.first ? found.first : "same");
    differences_fini(&found);
    pieces_fini(&before);
    pieces_fini(&after);
    return verdict;
}

static char *compare_edited(const char *old, const char *new, struct line_move move)
{
    AUTO_TEXT struct text before = {0}, after = {0};

    text_puts(&before, module);
    text_add_replacing(&after, module, old, new);
    assert_string_not_equal(before.data, after.data);
    return compare(&before, &after, &(line_move_list){&move, move.file != NULL, 1});
}

TEST(only_what_a_kernel_can_get_at_counts)
{
    const struct line_move none = {0};

    assert_and_free(compare_edited("trap", "ret", none), "same");
    assert_and_free(compare_edited("BB2_1", "BB7_4", none), "same");
    assert_and_free(compare_edited("helper", "renamed", none), "same");
    assert_and_free(compare_edited("= 5", "= 6", none), "counter is no longer the same");
    assert_and_free(compare_edited("{97,", "{98,", none), "work is no longer the same");
    assert_and_free(compare_edited("work", "other", none), "work is no longer defined");
}

TEST(a_number_may_move_only_with_the_lines_of_a_file_that_the_function_names)
{
    assert_and_free(compare_edited(", 12;", ", 11;", (struct line_move){"a.cu", 2, -1}), "same");
    assert_and_free(compare_edited(", 12;", ", 10;", (struct line_move){"a.cu", 2, -1}),
                    "work is no longer the same");
    assert_and_free(compare_edited(", 12;", ", 11;", (struct line_move){"a.cu", 13, -1}),
                    "work is no longer the same");
    assert_and_free(compare_edited(", 12;", ", 11;", (struct line_move){"b.cu", 2, -1}),
                    "work is no longer the same");
}

TEST(mangled_ptx_is_the_same_as_itself)
{
    for (int round = 0; round < 2000; round++) {
        AUTO_FREE char *mangled = mangle(module, "{}();$%.\n ");
        struct text text = {mangled, .length = strlen(mangled)};
        AUTO_FREE char *verdict = compare(&text, &text, &(line_move_list){0});

        assert_true(among(verdict, "same unreadable"));
    }
}

TEST(an_object_is_the_same_as_itself_and_a_damaged_one_does_no_harm)
{
    AUTO_FREE char *path = path_beside_self("../obj/tests/unit/test_compare.o");
    AUTO_TEXT struct text object = {0};
    size_t differing = 0;

    assert_int_equal(files_read(path, 64 * MIB, &object, &(struct error){0}), 0);
    assert_and_free(compare(&object, &object, &(line_move_list){0}), "same");
    for (int round = 0; round < 300; round++) {
        AUTO_TEXT struct text damaged = {0};

        text_add(&damaged, object.data, object.length);
        for (int i = 0; i < 8; i++)
            damaged.data[below(damaged.length)] = (char)below(256);
        AUTO_FREE char *verdict = compare(&object, &damaged, &(line_move_list){0});
        differing += !equals(verdict, "same");
    }
    assert_true(differing > 30);
}

static char *replay_link(const char *line)
{
    AUTO_STRINGS struct strings argv = {0};
    struct table replacements = {0};
    struct text replayed = {0};
    link_list links = {0};
    struct command command;
    struct replay replay;

    strings_add_split(&argv, line, ' ');
    command_parse_for_host(&command, argv.at, "/p");
    if (links_is_archiver(argv.at[0]))
        links_add_archiver(&links, argv.at, "/p");
    else
        links_add_command(&links, &command);
    table_set(&replacements, "/p/a.o", strlen("/p/a.o"), "/new/0.o");
    table_set(&replacements, "/p/b.o", strlen("/p/b.o"), "");
    VEC_EACH (link, &links) {
        link_replay(link, &replacements, "/new", &replay);
        VEC_EACH (word, &replay.argv)
            text_printf(&replayed, "%s%s", replayed.length ? " " : "", *word);
        replay_fini(&replay);
    }
    table_fini(&replacements);
    command_fini(&command);
    links_fini(&links);
    return text_take(&replayed);
}

TEST(a_link_is_replayed_with_the_new_objects_and_writes_only_to_its_folder)
{
    assert_and_free(replay_link("g++ a.o b.o c.o -lm -o bin/app"), "g++ /new/0.o /p/c.o -lm -o /new/app");
    assert_and_free(replay_link("g++ -shared -Wl,-soname,libx.so,a.o -Wl,-Map=/p/x.map -o libx.so"),
                    "g++ -shared -Wl,-soname,libx.so,/new/0.o -Wl,-Map=/new/tree/p/x.map -o /new/libx.so");
    assert_and_free(replay_link("ar rcs libx.a a.o b.o c.o"), "ar qcs /new/libx.a /new/0.o /p/c.o");
    assert_and_free(replay_link("ar t libx.a"), "");
    assert_and_free(replay_link("g++ -c a.cpp"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_a_kernel_can_get_at_counts),
        cmocka_unit_test(a_number_may_move_only_with_the_lines_of_a_file_that_the_function_names),
        cmocka_unit_test(mangled_ptx_is_the_same_as_itself),
        cmocka_unit_test(an_object_is_the_same_as_itself_and_a_damaged_one_does_no_harm),
        cmocka_unit_test(a_link_is_replayed_with_the_new_objects_and_writes_only_to_its_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
