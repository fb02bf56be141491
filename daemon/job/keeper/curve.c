#include "keeper/curve.h"

#include "base/units.h"

#define FIRST_STEP_S 0.02

static void halve(struct curve *curve)
{
    for (int i = 0; i < CURVE_STEPS; i++) {
        int64_t bytes = curve->bytes[i];

        curve->bytes[i] = 0;
        if (bytes > curve->bytes[i / 2])
            curve->bytes[i / 2] = bytes;
    }
    curve->count = (curve->count + 1) / 2;
    curve->step_s *= 2;
}

void curve_add(struct curve *curve, double at_s, int64_t bytes)
{
    if (curve->step_s == 0)
        curve->step_s = FIRST_STEP_S;
    while (at_s >= curve->step_s * CURVE_STEPS)
        halve(curve);
    int step = (int)(at_s / curve->step_s);
    for (; curve->count <= step; curve->count++)
        curve->bytes[curve->count] = bytes;
    if (bytes > curve->bytes[step])
        curve->bytes[step] = bytes;
}

json_t *curve_json(const struct curve *curve)
{
    if (!curve->count)
        return json_null();
    json_t *steps = json_array();
    for (int i = 0; i < curve->count; i++)
        json_array_append_new(steps, json_integer((curve->bytes[i] + MIB / 2) / MIB));
    return json_pack("{s:f,s:o}", "step_s", curve->step_s, "mib", steps);
}
