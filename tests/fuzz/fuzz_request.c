/* Fuzzes what a request holds, short of running it; and baselines. */
#include "admission/forecast.h"
#include "fuzz.h"
#include "insight/baseline.h"
#include "keeper/record.h"
#include "protocol/rpc.h"
#include "protocol/settings.h"
#include "server/params.h"

static void fuzz(const char *bytes, size_t length)
{
    json_auto_t *params = json_loadb(bytes, length, 0, NULL),
                *input = json_pack("{s:o,s:s}", "text", json_of_bytes(bytes, length), "name", "baseline");
    AUTO_BASELINE struct baseline baseline = {0};
    AUTO_SETTINGS struct settings settings = {0};
    AUTO_STRINGS struct strings argv = {0}, env = {0};
    struct command command;
    struct error err;

    AUTO_JOB_RECORD struct job_record *reported = job_record_read(params);
    json_decref(job_record_json(reported));
    baseline_load(&baseline, input, "text", &err);
    settings_read_options(&settings, json_object_get(params, "options"), &err);
    if (params_check(params, "argv cwd env limits options", &err) < 0 || params_check_command(params, &err) < 0 ||
        settings_read_variables(&settings, json_object_get(params, "env"), &err) < 0 ||
        limits_read(&settings.chosen, json_get_present(params, "limits"), &err) < 0)
        return;
    json_to_strings(json_object_get(params, "argv"), &argv);
    rpc_environment_strings(json_get_present(params, "env"), &env);
    command_parse(&command, argv.at, "/no/where");
    AUTO_JOB_RECORD struct job_record *record =
        record_begin("key", &command, argv.at, json_get_present(params, "env"));
    forecast_kin(record);
    command_fini(&command);
}
