#include "stale.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "protocol/rpc.h"
#include "render.h"

#include <string.h>

static const char *next_line(const char *at)
{
    at += strcspn(at, "\r\n");
    return at + (starts_with(at, "\r\n") ? 2 : *at != '\0');
}

static bool has_moved_on(const char *path, const json_t *place)
{
    AUTO_TEXT struct text content = {0};

    if (files_read(path, 256 * MIB, &content, &(struct error){0}) < 0)
        return false; /* A JIT deletes its sources, and that is no news. */
    const char *at = text_string(&content);
    at += starts_with(at, "\xef\xbb\xbf") ? 3 : 0;
    for (int64_t line = 1; line < json_get_integer(place, "first") && *at; line++)
        at = next_line(at);
    JSON_EACH (line, json_object_get(place, "lines")) {
        AUTO_FREE char *quoted = json_bytes(line);
        size_t length = strlen(quoted);

        if (!starts_with(at, quoted) || (length < RPC_MOST_QUOTED_BYTES && !strchr("\r\n", at[length])))
            return true;
        at = next_line(at);
    }
    return false;
}

void stale_warn(const json_t *answer)
{
    AUTO_FREE char *folder = json_get_bytes(answer, "cwd");

    JSON_EACH (place, json_object_get(json_array_get(json_object_get(answer, "causes"), 0), "places")) {
        AUTO_FREE char *file = json_get_bytes(place, "file");
        AUTO_FREE char *path = path_absolute(folder, file), *shown = render_path(file, folder);

        if (has_moved_on(path, place)) {
            fflush(stdout);
            terminal_complain("warning: %s has changed since that compile; compile it again, and ask again", shown);
            return;
        }
    }
}
