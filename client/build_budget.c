#include "build_budget.h"

#include "ask.h"
#include "base/units.h"

int build_budget_add(const struct invocation *invocation, json_t *params, struct error *err)
{
    const char *code = json_get_string(invocation->options, "max-code");
    int64_t bytes;

    if (code && units_parse_size(code, &bytes, err) < 0)
        return error_wrap(err, "--max-code");
    if (code)
        json_object_set_new(params, "max_code_bytes", json_integer(bytes));
    return add_duration(invocation, "max-cpu", params, "max_cpu_s", err);
}
