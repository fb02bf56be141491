/* Fuzzes argument specs, sizes and durations. */
#include "base/units.h"
#include "device/launch.h"
#include "fuzz.h"

static void fuzz(const char *bytes, size_t length)
{
    AUTO_STRINGS struct strings lines = {0};
    struct launch launch;
    struct error err;
    int64_t size;
    double seconds;

    units_parse_size(bytes, &size, &err);
    units_parse_duration(bytes, &seconds, &err);
    /* A count of many digits only asks for gigabytes, and @ for whatever file has that name. */
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == '@' || (bytes[i] == ':' && strtod(bytes + i + 1, NULL) > 1e4))
            return;
    strings_add_split(&lines, bytes, '\n');
    if (lines.count < 3)
        return;
    json_auto_t *json = json_pack("{s:o,s:[o],s:o}", "grid", json_of_string(lines.at[0]), "symbols",
                                  json_of_string(lines.at[1]), "args", json_of_strings(lines.at + 2));
    launch_parse(&launch, json, &err);
    launch_fini(&launch);
}
