#include "insight/definitions.h"

#include "base/path.h"
#include "insight/inputs.h"
#include "nvcc/demangle.h"
#include "source/program.h"

#include <string.h>

/* The scanner knows no namespaces, so a name that several files define is looked for in the compile's own. */
static const struct node *definition_of(const struct program *program, const char *kernel, const char *source)
{
    AUTO_FREE char *name = demangle_plain_name(kernel);
    const struct node *found = NULL;
    size_t count = 0;

    for (const struct node *function = table_get(&program->functions, name, strlen(name)); function;
         function = function->namesake) {
        if (!program_is_kernel(program, function))
            continue;
        if (equals(function->source->path, source))
            return function;
        count += !found || found->source != function->source;
        found = function;
    }
    return count == 1 ? found : NULL;
}

void definitions_locate(json_t *findings, const json_t *compile, const char *snapshots, const char *folder)
{
    AUTO_FREE char *source = json_get_bytes(compile, "source");
    const char *snapshot_name = json_get_string(compile, "snapshot");
    struct snapshot snapshot = {0};
    struct program program;
    struct error err;

    if (snapshot_name)
        snapshot_load(&snapshot, snapshots, snapshot_name, &err);
    else
        inputs_read(&snapshot, compile);
    program_init(&program, &snapshot);
    program_parse(&program, NULL);
    JSON_EACH (finding, findings) {
        const char *name = json_get_string(finding, json_get_string(finding, "kernel") ? "kernel" : "template");
        const struct node *kernel = name ? definition_of(&program, name, source) : NULL;
        const char *file = kernel ? path_below(folder, kernel->source->path) : NULL;

        if (kernel && equals(kernel->source->path, source))
            json_object_set_new(finding, "line", json_integer(token_at(kernel->source, kernel->name)->line));
        else if (kernel && file != kernel->source->path)
            json_object_update_new(finding, json_pack("{s:o,s:i}", "file", json_of_string(file), "line",
                                                      token_at(kernel->source, kernel->name)->line));
    }
    program_fini(&program);
    snapshot_fini(&snapshot);
}
