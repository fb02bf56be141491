#include "protocol/used_list.h"

#include "base/files.h"
#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define HEADING "# The kernels that ran, by `ptxwatch capture --used`: name, launches, microseconds on the GPU"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_FILE_BYTES (256 * MIB)

void used_list_add(struct used_list *list, const char *name, uint64_t launches, double gpu_us)
{
    VEC_PUSH(&list->entries, (struct used_entry){xstrdup(name), launches, gpu_us});
}

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

/* Takes the next field off `*rest`. One that is missing is 0. */
static bool read_figure(char **rest, double *figure)
{
    char *field = strsep(rest, "\t"), *end = NULL;

    *figure = field ? strtod(field, &end) : 0;
    return (!end || !*end) && *figure >= 0 && *figure < 1e18;
}

static bool read_line(struct used_list *list, char *line)
{
    double launches, gpu_us;

    if (line[0] == '#' && !equals(line, HEADING))
        text_printf(&list->comments, "%s\n", line);
    if (line[0] == '#' || !line[0])
        return true;
    const char *name = trim(strsep(&line, "\t"));
    if (!(isalpha((unsigned char)name[0]) || strchr("_($", name[0]) || (unsigned char)name[0] >= 0x80) ||
        !read_figure(&line, &launches) || !read_figure(&line, &gpu_us) || line)
        return false;
    used_list_add(list, name, (uint64_t)launches, gpu_us);
    return true;
}

int used_list_parse(struct used_list *list, const struct text *content, struct error *err)
{
    const char *text = text_string(content);
    AUTO_FREE char *copy = xstrdup(text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    char *rest = copy;

    if (strlen(text) != content->length)
        return error_set(err, -EINVAL, "it isn't plain text; give the list that `ptxwatch capture --used` wrote");
    for (int number = 1; rest; number++) {
        size_t length = strcspn(rest, "\r\n");
        char *line = rest;

        rest = line[length] ? line + length + 1 + starts_with(line + length, "\r\n") : NULL;
        line[length] = '\0';
        if (!read_line(list, trim(line)))
            return error_set(err, -EINVAL,
                             "line %d should be a kernel's name, and may have its launches and microseconds after "
                             "tabs; `ptxwatch capture --used` writes such a list",
                             number);
    }
    return 0;
}

int used_list_read(struct used_list *list, const char *path, struct error *err)
{
    AUTO_TEXT struct text content = {0};

    if (files_read(path, MOST_FILE_BYTES, &content, err) < 0)
        return err->code;
    return used_list_parse(list, &content, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const struct used_entry *)first)->name, ((const struct used_entry *)second)->name);
}

void used_list_settle(struct used_list *list)
{
    size_t kept = 0;

    VEC_SORT(&list->entries, by_name);
    VEC_EACH (entry, &list->entries) {
        struct used_entry *last = kept ? &list->entries.at[kept - 1] : NULL;

        if (!last || !equals(last->name, entry->name)) {
            list->entries.at[kept++] = *entry;
            continue;
        }
        last->launches += entry->launches;
        last->gpu_us += entry->gpu_us;
        free(entry->name);
    }
    list->entries.count = kept;
}

void used_list_format(const struct used_list *list, struct text *content)
{
    text_printf(content, HEADING "\n%s", text_string(&list->comments));
    VEC_EACH (entry, &list->entries)
        text_printf(content, "%s\t%llu\t%.1f\n", entry->name, (unsigned long long)entry->launches, entry->gpu_us);
}

void used_list_fini(struct used_list *list)
{
    VEC_EACH (entry, &list->entries)
        free(entry->name);
    free(list->entries.at);
    text_fini(&list->comments);
}
