/* Editing the lists of a CMakeLists.txt and a Makefile. */
#include "check.h"

#include "base/sentences.h"
#include "buildfiles/cmake_list.h"
#include "buildfiles/makefile.h"

#define CMAKE_SAMPLE \
    "# add_library(old a.cu b.cu)\nadd_library(parts STATIC\n  \"b.cu\"\n  # The solver.\n  x.cu a.cu\n" \
    "  ${CMAKE_CURRENT_SOURCE_DIR}/c.cu)\nif((A OR B) AND C)\nendif()\n"
#define MAKE_SAMPLE \
    "OBJECTS = x.o \\\n\ta.o \\\n\tb.o \\\n\tc.o\n\n# All.\nprogram: $(OBJECTS)\n\t$(CC) $^\na.o b.o c.o: a.h\n"

/* Gives the text with `unit` in the place of a, b and c, or NULL if it isn't swapped. */
static char *swapped(const char *before, bool is_cmake)
{
    AUTO_STRINGS struct strings names = {0};
    AUTO_TEXT struct text text = {0};

    text_puts(&text, before);
    strings_add_split(&names, is_cmake ? "/p/a.cu /p/b.cu /p/c.cu" : "a.o b.o c.o", ' ');
    return (is_cmake ? cmake_list_swap(&text, "/p", &names, "unit") : makefile_swap(&text, &names, "unit"))
               ? text_take(&text)
               : NULL;
}

TEST(a_targets_list_is_edited_where_it_stands)
{
    assert_and_free(swapped(CMAKE_SAMPLE, true), "# add_library(old a.cu b.cu)\nadd_library(parts STATIC\n"
                                                 "  # The solver.\n  x.cu unit)\nif((A OR B) AND C)\nendif()\n");
    assert_and_free(swapped("add_library(p\n  a.cu\n\n  b.cu\n  c.cu\n\n  x.cu\n)", true),
                    "add_library(p\n  unit\n\n  x.cu\n)");
    assert_and_free(swapped("ADD_EXECUTABLE (p c.cu a.cu b.cu x.cu)", true), "ADD_EXECUTABLE (p unit x.cu)");
    assert_and_free(swapped("add_library(p\r\n  a.cu\r\n  b.cu\r\n  c.cu\r\n)\r\n", true),
                    "add_library(p\r\n  unit\r\n)\r\n");
    assert_and_free(swapped("add_library(p a.cu b.cu # Two.\n  c.cu)\n", true), "add_library(p unit # Two.\n  )\n");
}

TEST(a_list_that_others_may_read_is_left_alone)
{
    assert_null(swapped("set(sources a.cu b.cu c.cu)\nadd_library(p ${sources})\n", true));
    assert_null(swapped("add_library(p a.cu b.cu)\nif(X)\n  target_sources(p PRIVATE c.cu)\nendif()\n", true));
    assert_null(swapped("add_library(p a.cu b.cu c.cu)\nadd_library(q a.cu b.cu c.cu)\n", true));
    assert_null(swapped("OBJECTS = $(wildcard *.o)\na.o b.o c.o: a.h\nclean:\n\trm a.o b.o c.o\n", false));
}

TEST(a_makefiles_lists_and_recipes_are_edited_where_they_stand)
{
    assert_and_free(swapped(MAKE_SAMPLE, false),
                    "OBJECTS = x.o \\\n\tunit\n\n# All.\nprogram: $(OBJECTS)\n\t$(CC) $^\na.o b.o c.o: a.h\n");
    assert_and_free(swapped("p: b.o a.o aa.o c.o\n\tcc b.o a.o aa.o c.o -o p\n", false),
                    "p: unit aa.o\n\tcc unit aa.o -o p\n");
}

TEST(a_rule_is_read_from_makes_listing)
{
    AUTO_MAKE_RULE struct make_rule rule = {0};

    makefile_parse_rule(
        "\na.o: FLAGS += -g\n\na.o: a.cu a.h\n#  Last modified\n\tnvcc \\\n\t-c a.cu\n\nb.o: b.cu\n\ttrue\n",
        "./a.o", &rule);
    assert_int_equal(rule.prerequisites.count, 2);
    assert_string_equal(rule.recipe.data, "\tnvcc \\\n\t-c a.cu\n");
}

static char *singled_out(void (*list)(const char *, struct strings *), const char *text)
{
    AUTO_STRINGS struct strings stems = {0};

    list(text, &stems);
    return sentences_join(&stems, " ");
}

TEST(a_source_with_treatment_of_its_own_is_singled_out)
{
    assert_and_free(singled_out(makefile_singled_out, MAKE_SAMPLE
                                "A := d.o\n$(OBJ)/e.o: FLAGS += -g\nt: $(filter-out f.o %/g.cu,$(A))\n"),
                    "e f g");
    assert_and_free(singled_out(cmake_list_singled_out, CMAKE_SAMPLE
                                "set(own b.cu)\nlist(APPEND s d.cu)\nlist(REMOVE_ITEM s \"src/e.cu\")\n"),
                    "b e");
}

TEST(options_for_one_language_count_only_where_they_may_vary)
{
    assert_false(cmake_list_varies_by_language(CMAKE_SAMPLE "set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS} -DA\")\n"));
    assert_true(cmake_list_varies_by_language("set(CMAKE_CUDA_FLAGS_RELEASE -DA)\n"));
    assert_true(
        cmake_list_varies_by_language("IF(A)\n  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-DA>)\nENDIF()\n"));
    assert_true(cmake_list_varies_by_language("string(APPEND CMAKE_CXX_FLAGS ${MORE})\n"));
}

/* Whatever the text, a swap takes out only the names and space, and puts the unit in. */
TEST(mangled_files_lose_nothing_but_the_members)
{
    int swaps = 0;

    for (int round = 0; round < 20000; round++) {
        bool is_cmake = round % 2;
        AUTO_FREE char *before = mangle(is_cmake ? CMAKE_SAMPLE : MAKE_SAMPLE, "()\"#\\\n\r\t :=$"),
                       *after = swapped(before, is_cmake);
        AUTO_MAKEFILE struct makefile makefile = {0};

        text_puts(&makefile.text, before);
        makefile_list_variables(&makefile);
        free(singled_out(is_cmake ? cmake_list_singled_out : makefile_singled_out, before));
        VEC_EACH (variable, &makefile.variables)
            assert_true(variable->offset < makefile.text.length);
        if (!after)
            continue;
        swaps++;
        assert_non_null(strstr(after, "unit"));
        for (const char *kept = "x#()="; *kept; kept++)
            assert_true(!strchr(before, *kept) == !strchr(after, *kept));
    }
    assert_true(swaps > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_targets_list_is_edited_where_it_stands),
        cmocka_unit_test(a_list_that_others_may_read_is_left_alone),
        cmocka_unit_test(a_makefiles_lists_and_recipes_are_edited_where_they_stand),
        cmocka_unit_test(a_rule_is_read_from_makes_listing),
        cmocka_unit_test(a_source_with_treatment_of_its_own_is_singled_out),
        cmocka_unit_test(options_for_one_language_count_only_where_they_may_vary),
        cmocka_unit_test(mangled_files_lose_nothing_but_the_members),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
