/* Fuzzes the lists of `capture --used`. */
#include "fuzz.h"
#include "protocol/used_list.h"

static void fuzz(const char *bytes, size_t length)
{
    AUTO_TEXT struct text content = {0}, again = {0};
    struct used_list list = {0};
    struct error err;

    text_add(&content, bytes, length);
    used_list_parse(&list, &content, &err);
    used_list_settle(&list);
    used_list_format(&list, &again);
    used_list_fini(&list);
}
