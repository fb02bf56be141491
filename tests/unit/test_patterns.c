#include "check.h"
#include "protocol/patterns.h"

TEST(a_mangled_line_is_read_or_doubted_and_refused_only_for_its_beginning)
{
    static const char sample[] = "kernels/**/*.{cu,ptx}, !old\\*.cu '^(a|b)+\\.cu$' ${HOME}/x \"y z/\"";

    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *value = mangle(sample, "!\"'$(){}[]\\|*, ./~^");
        const char *first = value + strspn(value, "\"'");
        AUTO_STRINGS struct strings doubts = {0};
        pattern_list patterns = {0};
        struct error err;

        if (patterns_add(&patterns, value, &doubts, &err) < 0)
            assert_true(!value[0] || starts_with(first, "../") || starts_with(first, "~/"));
        else
            assert_true(patterns.count + doubts.count > 0);
        assert_int_equal(patterns_add(&patterns, "*.cu, !no.cu", &doubts, &err), 0);
        assert_true(patterns_match(&patterns, "/src/yes.cu"));
        assert_false(patterns_match(&patterns, "/src/no.cu"));
        patterns_match(&patterns, "/src/kernels/a.ptx"); /* This one reaches the mangled patterns. */
        patterns_fini(&patterns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mangled_line_is_read_or_doubted_and_refused_only_for_its_beginning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
