/* Fuzzes the readers of a CMakeLists.txt, a Makefile and make's listing of its rules. */
#include "buildfiles/cmake_list.h"
#include "buildfiles/makefile.h"
#include "fuzz.h"

static void fuzz(const char *bytes, size_t length)
{
    AUTO_STRINGS struct strings sources = {0}, objects = {0};
    AUTO_MAKEFILE struct makefile makefile = {0};
    AUTO_MAKE_RULE struct make_rule rule = {0};
    AUTO_TEXT struct text list = {0};

    strings_add_split(&sources, "/a.cu /b.cu", ' ');
    strings_add_split(&objects, "a.o b.o", ' ');
    text_add(&list, bytes, length);
    cmake_list_swap(&list, "/", &sources, "unit.cu");
    text_add(&makefile.text, bytes, length);
    makefile_list_variables(&makefile);
    makefile_swap(&makefile.text, &objects, "unit.o");
    makefile_parse_rule(bytes, "a.o", &rule);
    makefile_singled_out(bytes, &objects);
    cmake_list_singled_out(bytes, &sources);
    cmake_list_varies_by_language(bytes);
}
