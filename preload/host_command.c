#include "host_command.h"

#include "notes.h"
#include "regular_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A response file may name itself. gcc gives up after as many. */
enum { MOST_RESPONSE_FILES = 2000, MOST_NESTED_FILES = 16 };

struct reading {
    struct note note;
    int files, depth;
};

/* Unquotes the word at `text` in place, by the rules of gcc and binutils, and gives what follows it. */
static char *cut_word(char *text)
{
    char *end = text;

    for (char quote = '\0'; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            *end++ = *++text;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *end++ = *text;
    }
    text += *text != '\0';
    *end = '\0';
    return text;
}

static void add_word(struct reading *reading, const char *word)
{
    bool is_file = word[0] == '@' && reading->depth < MOST_NESTED_FILES && reading->files++ < MOST_RESPONSE_FILES;
    size_t length;
    char *text = is_file ? regular_file_read(word + 1, &length) : NULL;

    if (!text) {
        note_add(&reading->note, LAUNCH_WORD, word);
        return;
    }
    reading->depth++;
    for (char *rest = text; *(rest += strspn(rest, " \t\n\v\f\r"));) {
        char *inner = rest;

        rest = cut_word(inner);
        add_word(reading, inner);
    }
    reading->depth--;
    free(text);
}

void host_command_note(const char *notes, const char *program, char *const *arguments)
{
    char *cwd = getcwd(NULL, 0), started[48];
    struct reading reading = {0};
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(started, sizeof(started), "%lld.%09ld", (long long)now.tv_sec, now.tv_nsec);
    if (cwd && note_begin(&reading.note, LAUNCH_HOST_COMMAND, started)) {
        note_add(&reading.note, LAUNCH_WORD, cwd);
        note_add(&reading.note, LAUNCH_WORD, program);
        for (; *arguments; arguments++)
            add_word(&reading, *arguments);
        note_finish(&reading.note, notes);
    }
    free(cwd);
}
