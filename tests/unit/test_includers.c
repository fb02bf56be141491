/* Which files of a project may read a header, and which headers are the user's to edit. It works in the current
 * folder. */
#include "check.h"

#include "base/files.h"
#include "base/path.h"
#include "change/includers.h"
#include "source/libraries.h"
#include "source/program.h"

static char *write_file(const char *name, const char *text)
{
    AUTO_FREE char *here = path_current();
    char *path = path_absolute(here, name);

    assert_int_equal(files_publish(path, text, strlen(text), &(struct error){0}), 0);
    return path;
}

TEST(readers_are_found_through_headers_macros_and_build_files)
{
    static const char *const files[][2] = {
        {"p/mid.h", "# include \"common.h\"\n"}, {"p/a.cu", "#include <mid.h>\n"},
        {"p/old.C", "#include \"common.h\"\n"},  {"p/named.cpp", "#define H \"common.h\"\n#include H\n"},
        {"p/other.cpp", "#include <vector>\n"},  {"p/Makefile", "FLAGS = -include forced.h\nHEADERS = common.h\n"}};
    AUTO_FREE char *header = write_file("p/common.h", ""), *folder = path_folder(header);
    AUTO_STRINGS struct strings sources = {0}, names = {0};
    struct includers includers = {0};

    free(write_file("p/.git/HEAD", ""));
    for (size_t i = 0; i < COUNT(files); i++)
        free(write_file(files[i][0], files[i][1]));
    includers_add_project(&includers, header, folder);
    includers_list_sources(&includers, header, &sources);
    VEC_EACH (source, &sources)
        strings_add(&names, path_base(*source));
    assert_int_equal(names.count, 3);
    assert_true(strings_contain(&names, "a.cu") && strings_contain(&names, "old.C") &&
                strings_contain(&names, "named.cpp"));
    assert_true(includers_may_force(&includers, "/p/forced.h"));
    assert_false(includers_may_force(&includers, header));
    includers_fini(&includers);
}

TEST(a_header_that_the_build_generates_is_not_the_users)
{
    AUTO_FREE char *source =
        write_file("q/a.cu", "#include \"own.h\"\n#include \"beside.h\"\n#include <built.h>\n");
    AUTO_FREE char *folder = path_folder(source);
    static const char *const names[] = {"q/own.h", "q/beside.h", "q/beside.h.in", "q/b/inc/built.h",
                                        "q/b/CMakeCache.txt"};
    struct snapshot snapshot;
    struct command command;
    struct program program;

    for (size_t i = 0; i < COUNT(names); i++)
        free(write_file(names[i], ""));
    command_parse(&command, (char *[]){"nvcc", "-Ib/inc", "-c", "a.cu", NULL}, folder);
    snapshot_take(&snapshot, &command);
    program_init(&program, &snapshot);
    libraries_mark(&program, &command);
    assert_int_equal(program.sources.count, 4);
    VEC_EACH (file, &program.sources)
        assert_int_equal((*file)->is_library, among(path_base((*file)->path), "beside.h built.h"));
    program_fini(&program);
    snapshot_fini(&snapshot);
    command_fini(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_are_found_through_headers_macros_and_build_files),
        cmocka_unit_test(a_header_that_the_build_generates_is_not_the_users),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
