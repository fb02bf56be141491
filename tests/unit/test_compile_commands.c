#include "base/files.h"
#include "base/path.h"
#include "check.h"
#include "nvcc/compile_commands.h"

static struct error err;

/* The words, each in brackets, or NULL when the line is refused. */
static char *split(const char *line)
{
    AUTO_STRINGS struct strings argv = {0};
    AUTO_TEXT struct text shown = {0};

    if (!compile_commands_split(line, &argv))
        return NULL;
    VEC_EACH (word, &argv)
        text_printf(&shown, "[%s]", *word);
    return text_take(&shown);
}

static void write_database(const char *folder, const char *text)
{
    AUTO_FREE char *here = path_current();
    AUTO_FREE char *path = xformat("%s/%s/compile_commands.json", here, folder);

    assert_int_equal(files_publish(path, text, strlen(text), &err), 0);
}

TEST(only_quotes_and_backslashes_are_special)
{
    assert_and_free(split("nvcc -DW={2}  -DA=[1] * ~ $HOME -DB=a|b (c);\r\n"),
                    "[nvcc][-DW={2}][-DA=[1]][*][~][$HOME][-DB=a|b][(c);]");
    assert_and_free(split("-DB=\"\\$$HOME\" -DC=\"'x'\" -DD=\"\\\"a b\\\\n\\\"\" \"a\\b\" a\\ b \"\" \"&&\""),
                    "[-DB=$HOME][-DC='x'][-DD=\"a b\\n\"][a\\b][a b][][&&]");
    assert_and_free(split("'-DS=\"a b\"' it's"), "[-DS=\"a b\"][it's]");
    assert_null(split("nvcc \"a.cu"));
    assert_null(split("cd x && nvcc a.cu"));
}

TEST(a_quoted_word_comes_back_whatever_it_holds)
{
    for (int round = 0; round < 2000; round++) {
        AUTO_FREE char *word = mangle("-DX=\"a b\" {$HOME} it's", "\"'\\$` \t&|{}\xe9");
        AUTO_FREE char *expected = xformat("[%s][%s]", word, word);
        AUTO_TEXT struct text line = {0};

        text_add_shell_word(&line, word);
        text_puts(&line, " \"");
        for (const char *at = word; *at; at++)
            text_printf(&line, "%s%c", strchr("\"\\$`", *at) ? "\\" : "", *at);
        text_puts(&line, "\"");
        assert_and_free(split(line.data), expected);
        free(split(word));
    }
}

TEST(all_commands_come_from_the_file_that_lists_the_source)
{
    AUTO_FREE char *here = path_current();
    AUTO_FREE char *source = xformat("%s/caf\xe9.cu", here);

    write_database("aside", "[{\"directory\": \"..\", \"file\": \"c.cu\", \"command\": \"nvcc c.cu\"}]");
    write_database("build",
                   "\xef\xbb\xbf[{\"directory\": \"..\", \"file\": \"b.cc\", \"arguments\": [\"c++\"]},\r\n"
                   "{\"directory\": \"..\", \"file\": \"phony\", \"command\": \"\"},\r\n"
                   "{\"directory\": \"..\", \"file\": \"caf\xe9.cu\", \"command\": \"nvcc caf\xe9.cu\"}]");
    json_auto_t *all = compile_commands_all(source, here);
    json_auto_t *found = compile_commands_find(source, here, &err);

    assert_int_equal(json_array_size(all), 2);
    assert_and_free(json_get_bytes(json_array_get(all, 0), "cwd"), here);
    assert_true(json_equal(json_array_get(all, 1), found));
    assert_and_free(json_bytes(json_array_get(json_object_get(found, "argv"), 1)), "caf\xe9.cu");
}

TEST(a_broken_file_is_not_replaced_by_another_folders)
{
    static const char *const broken[] = {
        "",
        "{}",
        "[{\"directory\": \"..\", \"fi",
        "[{\"directory\": \"..\", \"file\": \"a.cu\"}]",
        "[{\"directory\": \"..\", \"file\": \"a.cu\", \"arguments\": [\"nvcc\", 3]}]",
        "[{\"directory\": \"..\", \"file\": \"a.cu\", \"command\": \"nvcc \\\"a.cu\"}]",
    };
    AUTO_FREE char *here = path_current();
    AUTO_FREE char *source = xformat("%s/a.cu", here);

    write_database("build-debug", "[{\"directory\": \"..\", \"file\": \"a.cu\", \"command\": \"nvcc -G a.cu\"}]");
    for (size_t i = 0; i < COUNT(broken); i++) {
        write_database("build", broken[i]);
        json_auto_t *all = compile_commands_all(source, here);

        assert_null(compile_commands_find(source, here, &err));
        assert_non_null(strstr(err.message, "/build/compile_commands.json"));
        assert_true(json_is_array(all) && json_array_size(all) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_quotes_and_backslashes_are_special),
        cmocka_unit_test(a_quoted_word_comes_back_whatever_it_holds),
        cmocka_unit_test(all_commands_come_from_the_file_that_lists_the_source),
        cmocka_unit_test(a_broken_file_is_not_replaced_by_another_folders),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
