#include "protocol/rpc.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

json_t *rpc_notification(const char *method, json_t *params)
{
    return json_pack("{s:s,s:s,s:o*}", "jsonrpc", "2.0", "method", method, "params", params);
}

json_t *rpc_request(const char *method, json_t *params)
{
    json_t *request = rpc_notification(method, params);

    json_object_set_new(request, "id", json_integer(1));
    return request;
}

json_t *rpc_result(json_t *id, json_t *result)
{
    return json_pack("{s:s,s:O?,s:o}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *rpc_error(json_t *id, int code, const char *message)
{
    return json_pack("{s:s,s:O?,s:{s:i,s:o}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                     json_of_string(message));
}

static int rpc_code_of(int code)
{
    if (code <= RPC_NO_GPU)
        return code;
    bool callers_fault =
        code == -EINVAL || code == -ENOENT || code == -EFBIG || code == -EACCES || code == -ENOTDIR;
    return callers_fault ? RPC_BAD_PARAMS : RPC_INTERNAL_ERROR;
}

json_t *rpc_answer(json_t *id, json_t *result, const struct error *err)
{
    return result ? rpc_result(id, result) : rpc_error(id, rpc_code_of(err->code), err->message);
}

json_t *rpc_open_answer(const json_t *answer, struct error *err)
{
    json_t *result = json_object_get(answer, "result"), *error = json_object_get(answer, "error");
    AUTO_FREE char *message = json_get_bytes(error, "message");

    if (!result)
        error_set(err, message ? (int)json_get_integer(error, "code") : RPC_INTERNAL_ERROR, "%s",
                  message ? message : "an answer had no result");
    return json_incref(result);
}

json_t *rpc_environment(void)
{
    json_t *variables = json_object();

    for (char **entry = environ; entry && *entry; entry++) {
        const char *equal = strchr(*entry, '=');
        AUTO_FREE char *name = equal ? xstrndup(*entry, (size_t)(equal - *entry)) : NULL;

        if (name && name[0])
            json_object_set_new(variables, name, json_of_string(equal + 1));
    }
    return variables;
}

void rpc_environment_strings(const json_t *variables, struct strings *list)
{
    const char *name;
    json_t *value;

    json_object_foreach ((json_t *)variables, name, value) {
        AUTO_FREE char *bytes = json_bytes(value);

        if (bytes)
            strings_add_owned(list, xformat("%s=%s", name, bytes));
    }
}
