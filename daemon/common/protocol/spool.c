#include "protocol/spool.h"

#include "base/files.h"

#include <dirent.h>
#include <string.h>

int spool_put(const char *folder, const struct job_record *record, struct error *err)
{
    AUTO_FREE char *path = xformat("%s/%s-%s.json", folder, record->started_at, record->key);
    json_auto_t *json = job_record_json(record);
    AUTO_FREE char *line = json_line(json);

    return files_publish(path, line, strlen(line), err);
}

void spool_list(const char *folder, struct strings *paths)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        if (ends_with(entries[i]->d_name, ".json"))
            strings_add_owned(paths, xformat("%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}
