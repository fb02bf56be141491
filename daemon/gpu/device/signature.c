#include "device/signature.h"

#include "nvcc/demangle.h"

#include <errno.h>
#include <string.h>

enum { DERIVED_COUNT = 1 << 20, MOST_LISTED = 8 };

static char *without_spaces(const char *name)
{
    struct text packed = {0};

    for (; *name; name++)
        if (*name != ' ')
            text_add(&packed, name, 1);
    return text_take(&packed);
}

bool signature_matches(const char *symbol, const char *name)
{
    AUTO_FREE char *full = demangle(symbol);
    AUTO_FREE char *qualified = demangle_without_signature(full);
    AUTO_FREE char *plain = demangle_plain_name(full);
    AUTO_FREE char *untemplated = xstrndup(qualified, strcspn(qualified, "<"));
    AUTO_FREE char *wanted = without_spaces(name);
    const char *spellings[] = {symbol,
                               full,
                               full + (starts_with(full, "void ") ? 5 : 0),
                               qualified,
                               untemplated,
                               plain,
                               strstr(qualified, plain)};

    for (size_t i = 0; i < COUNT(spellings); i++) {
        AUTO_FREE char *spelling = spellings[i] ? without_spaces(spellings[i]) : NULL;

        if (equals(spelling, wanted))
            return true;
    }
    return false;
}

bool signature_matches_part(const char *symbol, const char *name)
{
    AUTO_FREE char *full = demangle(symbol);
    AUTO_FREE char *qualified = demangle_without_signature(full);
    AUTO_FREE char *whole = without_spaces(qualified), *part = without_spaces(name);

    return strstr(whole, part) || signature_matches(symbol, name);
}

static char *list_names(const kernel_list *kernels, const char *name)
{
    AUTO_STRINGS struct strings symbols = {0};
    struct text list = {0};

    VEC_EACH (kernel, kernels)
        if ((!name || signature_matches(kernel->symbol, name)) && symbols.count <= MOST_LISTED &&
            !strings_contain(&symbols, kernel->symbol))
            strings_add(&symbols, kernel->symbol);
    for (size_t i = 0; i < symbols.count; i++) {
        AUTO_FREE char *full = demangle(symbols.at[i]);

        text_printf(&list, "\n  %.100s", i < MOST_LISTED ? full : "...");
    }
    return text_take(&list);
}

const struct kernel *signature_choose(const kernel_list *kernels, const char *name, struct launch *launch,
                                      struct error *err)
{
    for (int by_arguments = 0; by_arguments <= (launch->parameters.count > 0); by_arguments++) {
        const struct kernel *chosen = NULL;
        bool several = false;

        VEC_EACH (kernel, kernels) {
            if ((name && !signature_matches(kernel->symbol, name)) ||
                (by_arguments && launch_fit(launch, kernel, err) < 0))
                continue;
            several |= chosen && !equals(chosen->symbol, kernel->symbol);
            chosen = kernel;
        }
        if (chosen && !several)
            return chosen;
        if (!chosen && !by_arguments) {
            AUTO_FREE char *all = list_names(kernels, NULL);

            if (kernels->count)
                error_set(err, -ENOENT, "there is no kernel named %s; there are:%s", name, all);
            else
                error_set(err, -ENOENT, "the file holds no kernel");
            return NULL;
        }
    }
    AUTO_FREE char *candidates = list_names(kernels, name);
    error_set(err, -EINVAL, "choose one of these with --kernel:%s", candidates);
    return NULL;
}

/* The parameter types of a demangled name, without their qualifiers. */
static void split_parameters(const char *name, struct strings *types)
{
    AUTO_FREE char *qualified = demangle_without_signature(name);
    const char *at = strstr(name, qualified) + strlen(qualified);
    struct text type = {0};

    for (int depth = 0; *at; at++) {
        depth -= *at == ')' || *at == '>';
        if (starts_with(at, " const") || starts_with(at, " volatile") || starts_with(at, " restrict"))
            at += strspn(at + 1, "abcdefghijklmnopqrstuvwxyz");
        else if ((depth == 1 && *at == ',') || (depth == 0 && *at == ')'))
            strings_add_owned(types, text_take(&type));
        else if (depth > 0 && (type.length || *at != ' '))
            text_add(&type, at, 1);
        depth += *at == '(' || *at == '<';
    }
    text_fini(&type);
}

/* A pointer to char says as little as one to void. */
const struct number_type *signature_pointee(const char *symbol, size_t index, size_t count)
{
    AUTO_FREE char *name = demangle(symbol);
    AUTO_STRINGS struct strings types = {0};

    split_parameters(name, &types);
    if (types.count != count || !ends_with(types.at[index], "*"))
        return NULL;
    types.at[index][strlen(types.at[index]) - 1] = '\0';
    const struct number_type *type = values_type_of_cpp(types.at[index]);
    return type && type->bytes > 1 ? type : NULL;
}

static json_t *derive_argument(char *cpp_type, uint32_t bytes, long long extent)
{
    bool pointer = cpp_type ? ends_with(cpp_type, "*") : bytes == sizeof(uint64_t);

    if (cpp_type && pointer)
        cpp_type[strlen(cpp_type) - 1] = '\0';
    const struct number_type *type = cpp_type ? values_type_of_cpp(cpp_type) : NULL;
    if (pointer) /* Integers are often indexes, so they stay small. */
        return json_sprintf("%s:%d=%s", type ? type->name : "f32", DERIVED_COUNT,
                            !type || values_are_floats(type) ? "random:0.1:1" : "random:0:16");
    if (!cpp_type && bytes == sizeof(int32_t))
        return json_sprintf("i32=%lld", extent);
    if (!type || type->bytes != bytes)
        return json_string("bytes=zero");
    return values_are_floats(type) ? json_sprintf("%s=0.5", type->name)
                                   : json_sprintf("%s=%lld", type->name, bytes < 4 ? 1 : extent);
}

json_t *signature_derive_arguments(const struct kernel *kernel, const struct launch *launch)
{
    AUTO_FREE char *name = demangle(kernel->symbol);
    AUTO_STRINGS struct strings types = {0};
    json_t *arguments = json_array();
    int integers = 0;

    split_parameters(name, &types);
    if (types.count != kernel->parameter_bytes.count)
        strings_fini(&types);
    for (size_t i = 0; i < kernel->parameter_bytes.count; i++) {
        const struct number_type *type = types.count ? values_type_of_cpp(types.at[i]) : NULL;

        integers += types.count ? type && !values_are_floats(type) : kernel->parameter_bytes.at[i] == 4;
    }
    /* One integer is probably the count of threads; several are extents whose product must fit a buffer. */
    long long threads = (long long)launch->grid[0] * launch->block[0];
    long long extent = integers <= 1 && threads <= DERIVED_COUNT / 64 ? threads : integers <= 3 ? 64 : 16;
    for (size_t i = 0; i < kernel->parameter_bytes.count; i++)
        json_array_append_new(
            arguments, derive_argument(types.count ? types.at[i] : NULL, kernel->parameter_bytes.at[i], extent));
    return arguments;
}
