#include "check.h"
#include "probe/workload.h"
#include "protocol/used_list.h"

/* Gives the text as it is written back, which the caller frees; or NULL when it is refused. */
static char *rewritten(const char *text)
{
    AUTO_TEXT struct text content = {0};
    struct used_list list = {0};
    struct text again = {0};
    struct error err;

    text_puts(&content, text);
    bool is_read = used_list_parse(&list, &content, &err) == 0;
    used_list_settle(&list);
    if (is_read)
        used_list_format(&list, &again);
    used_list_fini(&list);
    return is_read ? text_take(&again) : NULL;
}

TEST(equal_names_add_up_and_comments_stay)
{
    AUTO_FREE char *text = rewritten("\xef\xbb\xbf"
                                     "b<1>(int)\t2\t0.5\r\n# caf\xe9\r a \n\nb<1>(int)\t3\t1");

    assert_string_equal(strchr(text, '\n') + 1, "# caf\xe9\na\t0\t0.0\nb<1>(int)\t5\t1.5\n");
}

TEST(a_mangled_list_is_refused_or_written_so_that_it_reads_the_same)
{
    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *text = mangle("# ours\nk<4, true>(float*)\t12\t3.5\r\n_Z1kv\n\nk\t1\n", "\t\r\n #-e9.(");
        AUTO_FREE char *once = rewritten(text);

        if (once)
            assert_and_free(rewritten(once), once);
    }
}

TEST(a_kernel_is_known_by_any_of_its_spellings)
{
    static const char *const spellings[] = {"_Z1kILi4EEvPf", "void k<4>(float*)", "k< 4 >", "ops::k<4U>", "k"};
    struct workload workload;

    for (size_t i = 0; i < COUNT(spellings); i++) {
        json_auto_t *names = json_pack("[s]", spellings[i]);

        workload_init(&workload, names);
        assert_true(workload_ran(&workload, "_Z1kILi4EEvPf"));
        assert_true(workload_ran(&workload, "_ZN12_GLOBAL__N_11kILi4EEEvPf"));
        assert_int_equal(workload_ran(&workload, "_Z1kILi8EEvPf"), equals(spellings[i], "k"));
        assert_false(workload_ran(&workload, "_Z2k2ILi4EEvPf"));
        workload_fini(&workload);
    }
}

TEST(a_listed_instantiation_that_a_compile_lacks_is_named)
{
    json_auto_t *names = json_pack("[s,s,s,s]", "k<4>", "k<Size::Large>", "other<8>", "k");
    struct kernel compiled = {.symbol = "_Z1kILi4EEvPf"};
    AUTO_STRINGS struct strings strangers = {0};
    struct workload workload;

    workload_init(&workload, names);
    workload_list_strangers(&workload, &(kernel_list){&compiled, 1, 1}, &strangers);
    assert_int_equal(strangers.count, 1);
    assert_string_equal(strangers.at[0], "k<Size::Large>");
    workload_fini(&workload);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_names_add_up_and_comments_stay),
        cmocka_unit_test(a_mangled_list_is_refused_or_written_so_that_it_reads_the_same),
        cmocka_unit_test(a_kernel_is_known_by_any_of_its_spellings),
        cmocka_unit_test(a_listed_instantiation_that_a_compile_lacks_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
