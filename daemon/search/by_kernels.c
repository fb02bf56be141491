/* A link of objects whose sources are unknown. nvlink drops the kernels that it isn't told to keep. */
#include "nvcc/images.h"
#include "search/strategies.h"

static struct probe *try_keeping(struct search *search, const struct strings *symbols, size_t from, size_t to,
                                 struct strings *flag_store)
{
    bool direct = search->subject.command.compiler == COMPILER_NVLINK;
    struct text flags = {0};

    for (size_t i = 0; i < symbols->count; i++)
        if (i < from || i >= to)
            text_printf(&flags, " %s--kernels-used=%s", direct ? "" : "-Xnvlink=", symbols->at[i]);
    strings_add_owned(flag_store, text_take(&flags));
    return search_try_variant(
        search, (struct variant){.depth = DEPTH_WHOLE, .flags = flag_store->at[flag_store->count - 1]},
        search_works(search));
}

bool by_kernels(struct search *search)
{
    AUTO_STRINGS struct strings symbols = {0}, flag_store = {0};
    struct probe *cure = NULL;

    search->subject.prober.activity = "bisecting the kernels of the link";
    VEC_EACH (object, &search->subject.command.objects)
        images_list_kernel_symbols(*object, &symbols);
    size_t from = 0, to = symbols.count;
    while (to - from > 1) { /* Leaving out the kernels from `from` to `to` cures it. */
        size_t middle = from + (to - from) / 2;
        struct probe *halves[] = {try_keeping(search, &symbols, from, middle, &flag_store),
                                  try_keeping(search, &symbols, middle, to, &flag_store)};
        int cured = search_first_cure(search, halves, COUNT(halves), search_works(search));

        if (cured < 0)
            return false;
        *(cured == 0 ? &to : &from) = middle;
        cure = halves[cured];
    }
    if (from == to)
        return false;
    free(search->kernel);
    search->kernel = xstrdup(symbols.at[from]);
    search_add_finding(search, NULL, 0, cure);
    return true;
}
