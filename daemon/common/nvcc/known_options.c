#include "nvcc/known_options.h"

#include <ctype.h>
#include <string.h>

enum value_form { FLAG, VALUE, JOINED /* a value that may also follow with nothing between, as in -Idir */ };

/* A name here is how the history spells the option, so naming another changes the flags in baselines. */
static const struct option {
    const char *name, *long_name;
    enum value_form form;
    enum role role;
} options[] = {
    {"-o", "--output-file", VALUE, ROLE_OUTPUT},
    {"-odir", "--output-directory", VALUE, ROLE_OUTPUT_FOLDER},
    {"-MF", "--dependency-output", VALUE, ROLE_DEPFILE},
    {"-MT", "--dependency-target-name", VALUE, ROLE_SIDE_OUTPUT},
    {"-MD", "--generate-dependencies-with-compile", FLAG, ROLE_SIDE_OUTPUT},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", FLAG, ROLE_SIDE_OUTPUT},
    {"-MP", "--generate-dependency-targets", FLAG, ROLE_SIDE_OUTPUT},
    {"-keep", "--keep", FLAG, ROLE_SIDE_OUTPUT},
    {"-keep-dir", "--keep-dir", VALUE, ROLE_SIDE_OUTPUT},
    {"-save-temps", "--save-temps", FLAG, ROLE_SIDE_OUTPUT},
    {"-time", "--time", VALUE, ROLE_SIDE_OUTPUT},
    {"-fdevice-time-trace", "--fdevice-time-trace", VALUE, ROLE_SIDE_OUTPUT},
    {"-run", "--run", FLAG, ROLE_SIDE_OUTPUT},
    {"-run-args", "--run-args", VALUE, ROLE_SIDE_OUTPUT},
    {"-include", "--pre-include", VALUE, ROLE_PRE_INCLUDE},
    {"-optf", "--options-file", VALUE, ROLE_OPTIONS_FILE},
    {"-arch", "--gpu-architecture", VALUE, ROLE_ARCH},
    {"-code", "--gpu-code", VALUE, ROLE_ARCH},
    {"-gencode", "--generate-code", VALUE, ROLE_ARCH},
    {"-c", "--compile", FLAG, ROLE_MODE},
    {"-dc", "--device-c", FLAG, ROLE_MODE},
    {"-dw", "--device-w", FLAG, ROLE_MODE},
    {"-cubin", "--cubin", FLAG, ROLE_MODE},
    {"-fatbin", "--fatbin", FLAG, ROLE_MODE},
    {"-ptx", "--ptx", FLAG, ROLE_MODE},
    {"-ltoir", "--ltoir", FLAG, ROLE_MODE},
    {"-tilebc", "--tilebc", FLAG, ROLE_MODE},
    {"-tilecubin", "--tilecubin", FLAG, ROLE_MODE},
    {"-tilefatbin", "--tilefatbin", FLAG, ROLE_MODE},
    {"-optix-ir", "--optix-ir", FLAG, ROLE_MODE},
    {"-cuda", "--cuda", FLAG, ROLE_MODE},
    {"-lib", "--lib", FLAG, ROLE_MODE},
    {"-E", "--preprocess", FLAG, ROLE_MODE},
    {"-M", "--generate-dependencies", FLAG, ROLE_MODE},
    {"-MM", "--generate-nonsystem-dependencies", FLAG, ROLE_MODE},
    {"-dlink", "--device-link", FLAG, ROLE_OTHER},
    {"-dlto", "--dlink-time-opt", FLAG, ROLE_OTHER},
    {"-dryrun", "--dryrun", FLAG, ROLE_OTHER},
    {"-G", "--device-debug", FLAG, ROLE_OTHER},
    {"-use_fast_math", "--use_fast_math", FLAG, ROLE_OTHER},
    {"-maxrregcount", "--maxrregcount", VALUE, ROLE_OTHER},
    {"-rdc", "--relocatable-device-code", VALUE, ROLE_OTHER},
    {"-Ofc", "--Ofast-compile", VALUE, ROLE_OTHER},
    {"-x", "--x", VALUE, ROLE_OTHER},
    {"-t", "--threads", VALUE, ROLE_OTHER},
    {"-split-compile", "--split-compile", VALUE, ROLE_OTHER},
    {"-split-compile-extended", "--split-compile-extended", VALUE, ROLE_OTHER},
    {"--nvrtc", NULL, VALUE, ROLE_JIT},
    {"--nvjitlink", NULL, VALUE, ROLE_JIT},
    {"--header-name", NULL, VALUE, ROLE_JIT},
    {"--header", NULL, VALUE, ROLE_HEADER},
    {"--name-expression", NULL, VALUE, ROLE_DEFINE},
    {"--source", NULL, VALUE, ROLE_SOURCE},
    {"-MQ", NULL, VALUE, ROLE_SIDE_OUTPUT},
    {"-ccbin", "--compiler-bindir", VALUE, ROLE_OTHER},
    {"-Xcompiler", "--compiler-options", VALUE, ROLE_OTHER},
    {"-Xlinker", "--linker-options", VALUE, ROLE_OTHER},
    {"-Xarchive", "--archive-options", VALUE, ROLE_OTHER},
    {"-Xptxas", "--ptxas-options", VALUE, ROLE_OTHER},
    {"-Xnvlink", "--nvlink-options", VALUE, ROLE_OTHER},
    {"-Werror", "--Werror", VALUE, ROLE_OTHER},
    {"-std", "--std", VALUE, ROLE_OTHER},
    {"-Xcicc", NULL, VALUE, ROLE_OTHER},
    {"-Xcudafe", NULL, VALUE, ROLE_OTHER},
    {"-Xfatbin", NULL, VALUE, ROLE_OTHER},
    {"-isystem", "--system-include", JOINED, ROLE_SYSTEM_FOLDER},
    {"-I", "--include-path", JOINED, ROLE_INCLUDE_FOLDER},
    {"-D", "--define-macro", JOINED, ROLE_DEFINE},
    {"-U", "--undefine-macro", JOINED, ROLE_OTHER},
    {"-L", "--library-path", JOINED, ROLE_OTHER},
    /* Baselines hold these as they were written, so each spelling is a name of its own. */
    {"-objtemp", NULL, FLAG, ROLE_OTHER},
    {"--objdir-as-tempdir", NULL, FLAG, ROLE_OTHER},
    {"-save-temps=cwd", NULL, FLAG, ROLE_OTHER},
    {"-save-temps=obj", NULL, FLAG, ROLE_OTHER},
    {"--save-temps=cwd", NULL, FLAG, ROLE_OTHER},
    {"--save-temps=obj", NULL, FLAG, ROLE_OTHER},
    {"-tile-only", NULL, FLAG, ROLE_OTHER},
    {"--tile-only", NULL, FLAG, ROLE_OTHER},
    {"-ftime-trace", NULL, FLAG, ROLE_OTHER},
};

static const char nvcc_values[] =
    "--library -l --archiver-binary -arbin --cudart -cudart --cudadevrt -cudadevrt --libdevice-directory "
    "-ldir --target-directory -target-dir --optimization-info -opt-info --optimize -O --dopt -dopt "
    "--ftemplate-backtrace-limit -ftemplate-backtrace-limit --ftemplate-depth -ftemplate-depth --machine "
    "-m --static-global-template-stub -static-global-template-stub --device-entity-has-hidden-visibility "
    "-device-entity-has-hidden-visibility --input-drive-prefix -idp --dependency-drive-prefix -ddp "
    "--drive-prefix -dp --entries -e --ftz -ftz --prec-div -prec-div --prec-sqrt -prec-sqrt --fmad -fmad "
    "--default-stream -default-stream --diag-error -diag-error --diag-suppress -diag-suppress --diag-warn "
    "-diag-warn --host-linker-script -hls --brief-diagnostics -brief-diag --jump-table-density -jtd "
    "--device-stack-protector -device-stack-protector --compress-mode -compress-mode --frandom-seed "
    "-frandom-seed --sanitize -sanitize --tile-preview -tile-preview --tileiras-options -Xtileiras --stdlib "
    "-stdlib "
    "--apply-controls -apply-controls --nvprune-options -Xnvprune --fmax-errors -fmax-errors --fdevice-sanitize "
    "-fdevice-sanitize --fdevice-time-trace-granularity -fdevice-time-trace-granularity";
static const char ptxas_values[] =
    "--allow-expensive-optimizations -allow-expensive-optimizations --device-function-maxrregcount "
    "-func-maxrregcount --device-stack-protector -device-stack-protector --entry -e --fmad -fmad "
    "--gpu-name --input-as-string -ias --machine -m --maxntid -maxntid --minnctapersm -minnctapersm "
    "--opt-level -O --position-independent-code -pic --register-usage-level -regUsageLevel --sanitize "
    "-sanitize --def-load-cache -dlcm --def-store-cache -dscm --force-load-cache -flcm "
    "--force-store-cache -fscm --apply-controls -apply-controls --enable-func-clone-sc -enable-func-clone-sc";
static const char nvlink_values[] =
    "--Xnvvm -Xnvvm --Xptxas --arch --cpu-arch -cpu-arch --gen-host-linker-script -ghls --kernels-used "
    "-kernels-used --library -l --machine -m --register-link-binaries --variables-used -variables-used "
    "--nvvmpath -nvvmpath --uidx-file -uidx";
static const char clang_values[] =
    "-ccc-install-dir -gen-cdb-fragment-path -ccc-arcmt-migrate -ccc-gcc-name -ccc-objcmt-migrate "
    "--analyzer-output -arcmt-migrate-report-output -B -b --config -cxx-isystem -dependency-dot "
    "-dependency-file -dsym-dir -fmodules-user-build-path -F -G -idirafter -iframeworkwithsysroot "
    "-iframework -imacros -include-pch -iprefix -iquote -isysroot -isystem-after -ivfsoverlay "
    "-iwithprefixbefore -iwithprefix -iwithsysroot -meabi -MJ -mllvm -module-dependency-dir "
    "-mthread-model -resource-dir -serialize-diagnostics --serialize-diagnostics -stdlib++-isystem -Tbss "
    "-Tdata -Ttext -T -working-directory -Xanalyzer -Xarch_device -Xarch_host -Xassembler -Xclang "
    "-Xcuda-fatbinary -Xcuda-ptxas -Xopenmp-target -Xpreprocessor -z -target --sysroot";

static const struct tool {
    const char *values; /* other options, whose value is the next word */
    const char *flags;  /* options above that take no value here */
    bool lacks_modes;   /* -c and its like are ordinary options */
} tools[] = {
    [COMPILER_NVCC] = {.values = nvcc_values, .flags = ""},
    [COMPILER_PTXAS] = {.values = ptxas_values, .flags = "-Werror", .lacks_modes = true},
    [COMPILER_NVLINK] = {.values = nvlink_values, .flags = "-Werror --Werror", .lacks_modes = true},
    [COMPILER_CLANG] = {.values = clang_values, .flags = "-Werror -time -t"},
    [COMPILER_HOST] = {.values = clang_values, .flags = "-Werror -time -t"},
    [COMPILER_NVRTC] = {.values = nvcc_values, .flags = ""},
    [COMPILER_NVJITLINK] = {.values = "", .flags = "-time"},
    [COMPILER_WRAPPER] = {.values = nvcc_values, .flags = ""},
};

/* What follows `name` or `name=` in the word, or NULL when the word is another option. */
static const char *after_name(const char *word, const char *name, enum value_form form)
{
    if (!name || !starts_with(word, name))
        return NULL;
    const char *rest = word + strlen(name);
    if (!*rest || form == JOINED || (equals(name, "-t") && isdigit((unsigned char)*rest)) ||
        (form == VALUE && *rest == '='))
        return rest;
    return NULL;
}

void known_options_read(enum compiler compiler, const char *word, const char *next, struct argument *argument)
{
    if (among(word, tools[compiler].flags))
        return;
    if (among(word, tools[compiler].values)) {
        argument->count += next != NULL;
        return;
    }
    for (const struct option *option = options; option < options + COUNT(options); option++) {
        const char *rest = after_name(word, option->name, option->form);

        if (!rest)
            rest = after_name(word, option->long_name, option->form == FLAG ? FLAG : VALUE);
        if (!rest || (option->form != FLAG && !*rest && !next))
            continue;
        argument->role = option->role == ROLE_MODE && tools[compiler].lacks_modes ? ROLE_OTHER : option->role;
        argument->name = option->name;
        if (option->form != FLAG) {
            argument->value = *rest ? rest + (*rest == '=') : next;
            argument->count += !*rest;
        }
        return;
    }
}
