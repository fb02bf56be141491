#include "protocol/limits.h"

#include "base/machine.h"

#include <errno.h>
#include <math.h>

int limits_read(struct limits *limits, const json_t *json, struct error *err)
{
    const char *key;
    json_t *value;

    if (json && !json_is_object(json))
        return error_set(err, -EINVAL, "limits must be an object with memory_bytes, wall_s or cpu_s");
    json_object_foreach ((json_t *)json, key, value) {
        double number = json_number_value(value);
        bool is_memory = equals(key, "memory_bytes");

        if (!among(key, "memory_bytes wall_s cpu_s"))
            return error_set(err, -EINVAL, "unknown limit '%s'; there are memory_bytes, wall_s and cpu_s", key);
        if (json_is_null(value))
            continue;
        if (number <= 0 || number > (is_memory ? 0x1p60 : 1e9) || (is_memory && number < 1))
            return error_set(err, -EINVAL, "limits.%s must be a number above zero, or left out", key);
        if (is_memory)
            limits->memory_bytes = (int64_t)number;
        else
            *(equals(key, "wall_s") ? &limits->wall_s : &limits->cpu_s) = number;
    }
    return 0;
}

void limits_override(struct limits *limits, const struct limits *other)
{
    limits->memory_bytes = other->memory_bytes ? other->memory_bytes : limits->memory_bytes;
    limits->wall_s = other->wall_s > 0 ? other->wall_s : limits->wall_s;
    limits->cpu_s = other->cpu_s > 0 ? other->cpu_s : limits->cpu_s;
}

double limits_time_s(const struct limits *limits)
{
    double cpu_s = limits->cpu_s > 0 ? limits->cpu_s : INFINITY;

    return limits->wall_s > 0 && limits->wall_s < cpu_s ? limits->wall_s : cpu_s;
}

json_t *limits_json(const struct limits *limits)
{
    return json_pack("{s:o,s:o,s:o}", "memory_bytes",
                     json_of_known(limits->memory_bytes ? limits->memory_bytes : -1), "wall_s",
                     limits->wall_s > 0 ? json_real(limits->wall_s) : json_null(), "cpu_s",
                     limits->cpu_s > 0 ? json_real(limits->cpu_s) : json_null());
}

int64_t limits_default_memory(void)
{
    return machine_memory_bytes() / 5 * 4;
}
