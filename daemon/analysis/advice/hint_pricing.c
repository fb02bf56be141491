#include "advice/hint_pricing.h"

#include "base/path.h"
#include "nvcc/demangle.h"
#include "nvcc/traits.h"

#include <math.h>

struct pricing {
    const struct hint_pricer *pricer;
    const struct change *change;
    size_t kernels; /* that have passed */
    double worst_ratio;
};

/* Each function here gives a clause on what speaks against the hint, which the caller frees; or NULL. */
static char *doubt_kernel(struct pricing *pricing, const char *symbol, const json_t *price)
{
    AUTO_FREE char *name = demangle_comparable(symbol), *title = demangle_short(name);
    bool has_run = false;

    JSON_EACH (launch, json_object_get(price, "kernels")) {
        AUTO_FREE char *launched = demangle_comparable(json_get_string(launch, "kernel"));
        double ratio = json_get_number(launch, "time_ratio");

        if (!equals(launched, name))
            continue;
        if (!equals(json_get_string(launch, "status"), "verified"))
            return xformat("the GPU didn't show the same outputs for %s", title);
        if (ratio > pricing->pricer->most_ratio)
            return xformat("%s then takes %.1f%% longer, which is more than --slower allows", title,
                           100 * (ratio - 1));
        pricing->worst_ratio = fmax(pricing->worst_ratio, ratio);
        has_run = true;
    }
    pricing->kernels += has_run;
    return has_run ? NULL
                   : xformat("it changes %s, of which the file after --launch has no launch that runs", title);
}

/* The judge has made the changed version, so that comes from the cache. */
static char *doubt_opened(struct pricing *pricing, const struct opened *opened)
{
    struct subject *subject = opened->subject;
    struct probe *original = recompile_ask_original(subject, opened->before, FORM_USUAL),
                 *changed = recompile_ask_changed(opened, pricing->change, FORM_USUAL,
                                                  recompile_cpu_cap_s(opened->before));
    struct error err = {.message = "nothing was timed"};
    AUTO_STRINGS struct strings symbols = {0}, seen = {0};
    char *doubt = NULL;

    if (!changed || !probe_compiled(prober_wait(subject->prober, changed)) ||
        !probe_compiled(prober_wait(subject->prober, original)))
        return xformat("%s couldn't be compiled for the GPU to run", path_base(opened->compile->job.source));
    measurement_list_changed(&original->measured, &changed->measured, &symbols);
    json_auto_t *price = symbols.count ? pricing->pricer->run(subject, original, changed, &err) : NULL;
    if (symbols.count && !price)
        return xformat("its kernels couldn't be run: %s", err.message);
    VEC_EACH (symbol, &symbols) {
        doubt = doubt || strings_contain(&seen, *symbol) ? doubt : doubt_kernel(pricing, *symbol, price);
        strings_add(&seen, *symbol);
    }
    return doubt;
}

static char *doubt_compile(struct pricing *pricing, struct prober *prober, const struct recompile *recompile)
{
    const char *name = path_base(recompile->compile->job.source);

    if (traits_is_relocatable(&recompile->compile->command))
        return xformat("%s is compiled for a device link, so its kernels can't be run alone", name);
    if (recompile->same_machine_code)
        return NULL;
    struct opened *opened = opened_new(prober, recompile->compile);
    char *doubt = opened->subject ? doubt_opened(pricing, opened) : xformat("%s can't be compiled again", name);
    opened_free(opened);
    return doubt;
}

void hint_pricing_run(struct advisor *advisor, struct advice *advice, const recompile_list *recompiles)
{
    struct pricing pricing = {advisor->request->pricer, .change = &advice->change};
    AUTO_FREE char *doubt = NULL;

    VEC_EACH (recompile, recompiles)
        doubt = doubt ? doubt : doubt_compile(&pricing, advisor->prober, recompile);
    advice->verification =
        json_pack("{s:b,s:o}", "passed", !doubt, "summary",
                  doubt              ? json_of_string(doubt)
                  : !pricing.kernels ? json_string("no kernel's machine code changes")
                                     : json_sprintf("the GPU gave the same outputs for the %zu kernel%s that it "
                                                    "changes, at worst in %.1f%% of the time",
                                                    pricing.kernels, plural((long long)pricing.kernels),
                                                    100 * pricing.worst_ratio));
}
