#include "notes.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/key.h"
#include "base/path.h"
#include "base/units.h"
#include "host_commands.h"
#include "protocol/launch_wire.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *notes_begin(const char *state)
{
    char *path = xformat("%s/preload/notes-%s", state, key_new().text);

    if (files_publish(path, "", 0, &(struct error){0}) == 0)
        setenv(LAUNCH_NOTES_VARIABLE, path, 1);
    return path;
}

/* The preloaded library notes whatever has EDG's front end, which other compilers than NVRTC have too. */
static bool holds_nvrtc(const char *path)
{
    static const char sign[] = "NVRTC_ERROR_COMPILATION";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    char *bytes = fd < 0 || fstat(fd, &status) < 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    bool holds = bytes == MAP_FAILED || memmem(bytes, (size_t)status.st_size, sign, strlen(sign));

    if (bytes != MAP_FAILED)
        munmap(bytes, (size_t)status.st_size);
    if (fd >= 0)
        close(fd);
    return holds;
}

/* `first` is the field that begins the note. */
static void take_note(struct notes *notes, const char *first, const struct strings *words, struct strings *objects)
{
    if (first[0] == LAUNCH_UNSEEN && !strings_contain(objects, first + 1))
        strings_add(objects, first + 1);
    if (first[0] == LAUNCH_HOST_COMMAND && words->count >= 2 && host_command_builds(words->at + 1))
        json_array_append_new(notes->host_commands,
                              json_pack("{s:s,s:o,s:o}", "started_at", clock_format(strtod(first + 1, NULL)).text,
                                        "cwd", json_of_string(words->at[0]), "argv",
                                        json_of_strings(words->at + 1)));
}

void notes_collect(struct notes *notes, const char *path)
{
    AUTO_TEXT struct text fields = {0};
    AUTO_STRINGS struct strings words = {0}, objects = {0};
    const char *first = "";

    *notes = (struct notes){.host_commands = json_array()};
    if (!path)
        return;
    files_read(path, GIB, &fields, &(struct error){0});
    unlink(path);
    for (size_t at = 0; at < fields.length; at += strlen(fields.data + at) + 1) {
        const char *field = fields.data + at;

        if (field[0] == LAUNCH_WORD) {
            strings_add(&words, field + 1);
            continue;
        }
        if (field[0] == LAUNCH_END)
            take_note(notes, first, &words, &objects);
        strings_fini(&words);
        first = field;
    }
    VEC_EACH (object, &objects)
        if (starts_with(path_base(*object), "libnvvm") || holds_nvrtc(*object))
            strings_add(&notes->unseen, *object);
}

void notes_fini(struct notes *notes)
{
    strings_fini(&notes->unseen);
    json_decref(notes->host_commands);
}
