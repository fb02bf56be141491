#include "tune/price.h"

#include "nvcc/demangle.h"

#include <math.h>

static json_t *launches_of(const json_t *run)
{
    json_t *launches = json_object_get(run, "launches");

    return launches ? json_incref(launches) : json_pack("[O]", run);
}

/* The same machine code has the same speed, whatever the clock says. */
static json_t *price_launch(const json_t *original, const json_t *changed)
{
    const json_t *hash = json_object_get(original, "code_hash");
    double before_us = json_get_number(original, "median_us"), after_us = json_get_number(changed, "median_us");

    if (!(before_us > 0) || !json_get_present(changed, "median_us"))
        return NULL;
    return json_pack("{s:O,s:O?,s:f,s:f,s:f,s:O?}", "kernel", json_object_get(changed, "kernel"), "share",
                     json_object_get(changed, "share"), "original_median_us", before_us, "median_us", after_us,
                     "time_ratio",
                     json_equal(hash, json_object_get(changed, "code_hash")) ? 1 : after_us / before_us, "status",
                     json_object_get(json_object_get(changed, "verify"), "status"));
}

json_t *price_runs(const json_t *original, const json_t *changed)
{
    json_auto_t *before = launches_of(original), *after = launches_of(changed), *kernels = json_array();
    double shares = 0, weights = 0, weighted = 0;
    const json_t *worst = NULL;

    JSON_EACH (launch, after)
        JSON_EACH (earlier, before)
            if (json_get_integer(earlier, "index") == json_get_integer(launch, "index"))
                json_array_append_new(kernels, price_launch(earlier, launch));
    JSON_EACH (kernel, kernels)
        shares += json_get_number(kernel, "share");
    demangle_shorten_all(kernels, "kernel");
    JSON_EACH (kernel, kernels) {
        /* A program that crashed may have left no times. */
        double weight = json_get_number(kernel, shares > 0 ? "share" : "original_median_us");

        weights += weight;
        weighted += weight * json_get_number(kernel, "time_ratio");
        if (!worst || json_get_number(kernel, "time_ratio") > json_get_number(worst, "time_ratio"))
            worst = kernel;
    }
    if (!worst)
        return NULL;
    return json_pack("{s:f,s:O,s:O,s:o,s:O}", "time_ratio", round(weighted / weights * 1e4) / 1e4, "worst_kernel",
                     json_object_get(worst, "short_kernel"), "worst_ratio", json_object_get(worst, "time_ratio"),
                     "program_share", shares > 0 ? json_real(fmin(shares, 1)) : json_null(), "kernels", kernels);
}

char *price_text(const json_t *price)
{
    double change = 100 * (json_get_number(price, "time_ratio") - 1);

    if (json_array_size(json_object_get(price, "kernels")) == 1)
        return xformat("kernel %+.1f%%", change);
    AUTO_FREE char *worst = demangle_without_signature(json_get_string(price, "worst_kernel"));
    return xformat("kernels %+.1f%% (worst: %s, %+.1f%%)", change, worst,
                   100 * (json_get_number(price, "worst_ratio") - 1));
}
