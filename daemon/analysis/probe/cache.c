#include "probe/cache.h"

#include "base/files.h"
#include "base/units.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { LIFETIME_S = 7 * 24 * 3600 };

json_t *cache_get(const char *folder, const struct digest *key, struct text *output)
{
    AUTO_FREE char *path = xformat("%s/%s.json", folder, key->hex);
    AUTO_TEXT struct text content = {0};
    struct error err;

    if (files_read(path, GIB, &content, &err) < 0)
        return NULL;
    json_auto_t *record = json_loadb(content.data, content.length, 0, NULL);
    const char *blob = json_get_string(record, "kept_output");
    return blob && blobs_get(folder, blob, output, &err) < 0 ? NULL : json_incref(record);
}

void cache_put(const char *folder, const struct digest *key, json_t *record, const struct text *output)
{
    AUTO_FREE char *path = xformat("%s/%s.json", folder, key->hex);
    struct digest blob;
    struct error err;

    if (output && blobs_put(folder, text_string(output), output->length, &blob, &err) < 0)
        return;
    if (output)
        json_object_set_new(record, "kept_output", json_string(blob.hex));
    AUTO_FREE char *line = json_line(record);
    files_publish(path, line, strlen(line), &err);
}

void cache_expire(const char *folder)
{
    AUTO_FREE char *stamp = xformat("%s/begun", folder);
    struct stat status;
    struct error err;
    bool exists = stat(stamp, &status) == 0;

    if (exists && time(NULL) - status.st_mtime < LIFETIME_S)
        return;
    if (exists)
        files_remove_tree(folder);
    files_publish(stamp, "", 0, &err);
}
