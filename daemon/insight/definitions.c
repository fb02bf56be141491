#include "insight/definitions.h"

#include "base/path.h"
#include "search/origin.h"
#include "search/source/program.h"

void definitions_locate(json_t *findings, const char *snapshots, const char *snapshot_name, const char *folder)
{
    struct snapshot snapshot = {0};
    struct program program;
    struct error err;

    if (snapshot_name)
        snapshot_load(&snapshot, snapshots, snapshot_name, &err);
    program_init(&program, &snapshot);
    program_parse(&program, NULL);
    JSON_EACH (finding, findings) {
        const char *symbol = json_get_string(finding, "symbol");
        const struct node *kernel = symbol ? origin_definition_of(&program, symbol) : NULL;
        const char *file = kernel ? path_below(folder, kernel->source->path) : NULL;

        if (kernel && file != kernel->source->path)
            json_object_update_new(finding, json_pack("{s:o,s:i}", "file", json_of_string(file), "line",
                                                      token_at(kernel->source, kernel->name)->line));
    }
    program_fini(&program);
    snapshot_fini(&snapshot);
}
