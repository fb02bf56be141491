"""Generates small programs, each with a change that is harmless or that holds a trap."""

import dataclasses
import string


@dataclasses.dataclass
class Program:
    """main.cu calls first() of a.cu and second() of b.cu. The change drops a.cu's extra.h, or merges the two."""

    change: str
    trap: str | None
    files: dict[str, str]


# Each has what extra.h holds, what a.cu has before and after its #include, and a term of first()'s result.
# $n is a random number above 1, and $x a random name.
INCLUDE_TRAPS = {
    "registration": ("extern int $x; static int ${x}_added = ($x += $n);", "", "int $x;", "$x"),
    "constructor": (
        "extern int $x; __attribute__((constructor)) static void ${x}_up() { $x = $n; }",
        "",
        "int $x;",
        "$x",
    ),
    "destructor": ('static struct ${x}_t { ~${x}_t() { printf("$n\\n"); } } $x;', "", "", "0"),
    "inline variable": ('inline int $x = printf("$n\\n");', "", "", "0"),
    "registry in a function": (
        "static bool ${x}_added = ($x().push_back($n), true);",
        "#include <vector>\ninline std::vector<int> &$x() { static std::vector<int> all; return all; }",
        "",
        "(int)$x().size()",
    ),
    "tested macro": ("#define ${x}_ON", "", "#ifdef ${x}_ON\nint $x = $n;\n#else\nint $x = 1;\n#endif", "$x"),
    "overload": ("inline int $x(double) { return $n; }", "", "inline int $x(int) { return 1; }", "$x(0.5)"),
    "specialisation": (
        "template <> struct $x<int> { static int get() { return $n; } };",
        "template <class T> struct $x { static int get() { return 1; } };",
        "",
        "$x<int>::get()",
    ),
    "packing": ("#pragma pack(1)", "", "struct $x { char c; double d[$n]; };", "(int)sizeof($x)"),
    "weak hook": ("int $x() { return $n; }", "int $x() __attribute__((weak));", "", "($x ? $x() : 0)"),
    "own allocator": (
        'void *operator new(size_t size) { printf("$n\\n"); return malloc(size); }',
        "",
        "int *volatile $x;",
        "*($x = new int(1))",
    ),
    "table in a section": (
        'static int ${x}_entry __attribute__((section("$x"), used)) = $n;',
        "",
        'static int ${x}_own __attribute__((section("$x"), used)) = 1; extern int __start_$x[], __stop_$x[];',
        "(int)(__stop_$x - __start_$x)",
    ),
    "weak variable": (
        "int $x __attribute__((weak)) = $n;",
        "extern int $x __attribute__((weak));",
        "",
        "(&$x ? $x : 0)",
    ),
    "asking the optimiser": (
        "#ifdef __OPTIMIZE__\n#define ${x}_N $n\n#endif",
        "",
        "#ifndef ${x}_N\n#define ${x}_N 1\n#endif",
        "${x}_N",
    ),
    "counter": ("enum { $x = __COUNTER__ };", "", "", "__COUNTER__"),
    "text in a table": (
        '#define ${x}_NAME "b$n"',
        "",
        '#ifndef ${x}_NAME\n#define ${x}_NAME "a$n"\n#endif\nstatic const char *const $x[] = {"z", ${x}_NAME};',
        "$x[1][0]",
    ),
    "virtual call": (
        "#define ${x}_OWN int get() override { return $n; }",
        "",
        "#ifndef ${x}_OWN\n#define ${x}_OWN\n#endif\n"
        "struct ${x}_base { virtual int get() { return 1; } }; struct $x : ${x}_base { ${x}_OWN };",
        "((${x}_base *)new $x)->get()",
    ),
    "caught type": (
        "#define ${x}_T int",
        "",
        "#ifndef ${x}_T\n#define ${x}_T long\n#endif\n"
        "int $x() { try { throw 1; } catch (${x}_T) { return $n; } catch (...) { return 1; } }",
        "$x()",
    ),
}
# Each has what shared.h holds, what a.cu and b.cu add, and a term of each one's result.
MERGE_TRAPS = {
    "static counter": ("static int $x;", "", "", "($x += $n)", "++$x"),
    "unnamed namespace": ("namespace { struct { int calls; } $x; }", "", "", "($x.calls += $n)", "++$x.calls"),
    "local of a static function": ("static int $x() { static int calls; return ++calls; }", "", "", "$x()", "$x()"),
    "thread's own": ("static thread_local int $x;", "", "", "($x += $n)", "++$x"),
    "overload": ("", "static int $x(int) { return $n; }", "static int $x(long) { return 1; }", "$x(0)", "$x(0)"),
    "using directive": (
        "namespace ${x}_s { inline int $x(int) { return $n; } } inline int $x(long) { return 1; }",
        "using namespace ${x}_s;",
        "",
        "0",
        "$x(0)",
    ),
    "packing": ("", "#pragma pack(1)", "struct $x { char c; double d[$n]; };", "0", "(int)sizeof($x)"),
    "address as a key": (
        "static const char $x = 0;",
        "const void *${x}_of_a() { return &$x; }",
        "const void *${x}_of_a();",
        "0",
        "(${x}_of_a() == &$x)",
    ),
    "function as a key": (
        "static void $x() {}",
        "void (*${x}_of_a())() { return $x; }",
        "void (*${x}_of_a())();",
        "0",
        "(${x}_of_a() == $x)",
    ),
    "exception of one file": (
        "namespace { struct $x {}; }",
        "void ${x}_throw() { throw $x(); }",
        "void ${x}_throw(); int ${x}_c() { try { ${x}_throw(); } catch ($x) { return 1; } catch (...) {} return $n; }",
        "0",
        "${x}_c()",
    ),
    "header read once": (
        "#ifndef ${x}_K\n#define ${x}_K 1\n#endif\nstatic int $x() { return ${x}_K; }",
        "",
        "",
        "$x()",
        "$x()",
    ),
}
# What a header may hold that no file needs.
UNUSED = [
    "inline int $x(int v) { return v * $n; }",
    "static inline int $x() { static int calls; return calls += $n; }",
    "template <class T> struct $x { T v[$n]; virtual ~$x() {} };",
    'constexpr int $x = $n; static const char ${x}_name[] = "$x";',
    "static int $x[$n];",
    "#include <cmath>",
    "#define $x $n",
]
# What a source may have and use, and the term that uses it.
USED = [
    ("static int $x(int v) { assert(v < $n); return v + $n; }", "$x(1)"),
    ("static int $x[] = {1, $n, 3};", "$x[1]++"),
    ("template <int N> int $x() { return N + $x<N - 1>(); } template <> int $x<0>() { return $n; }", "$x<3>()"),
    ("struct $x { virtual int get() { return $n; } };", "$x().get()"),
    ('int $x() { try { throw "$x"; } catch (const char *text) { return text[0] + $n; } }', "$x()"),
    ("namespace { int $x(int v) { switch (v) { case 1: return $n; case 2: return 7; } return 0; } }", "$x(1)"),
    ("auto *const $x = +[](int v) { return v * $n; };", "$x(2)"),
]
KERNEL = ("__global__ void ${x}_k(int *p) { assert(p); *p = $n; } void $x() { ${x}_k<<<1, 1>>>(nullptr); }", "0")
HEAD = "#include <cassert>\n#include <cstdio>\n#include <cstdlib>\n"
MAIN = HEAD + 'int first(), second();\nint main() { int a = first(), b = second(); printf("%d %d\\n", a, b); }\n'
DROPPED = '#include "extra.h"\n'


def fill(random, *texts):
    values = {"n": random.randrange(2, 90), "x": "v" + "".join(random.choices(string.ascii_lowercase, k=7))}
    return [string.Template(text).substitute(values) for text in texts]


def unused(random):
    return "".join(fill(random, text)[0] + "\n" for text in random.sample(UNUSED, 3))


def source(random, function, head, term, has_kernel):
    parts = [fill(random, *part) for part in random.sample(USED, 3) + [KERNEL] * has_kernel]
    terms = "".join(f"    sum += {each};\n" for each in [term, *(use for _, use in parts)])
    texts = "".join(text + "\n" for text, _ in parts)
    return f"{HEAD}{head}\n{texts}int {function}()\n{{\n    int sum = 0;\n{terms}    return sum;\n}}\n"


def dropping(random, trap, has_kernel):
    header, before, after, term = fill(random, *INCLUDE_TRAPS.get(trap, ("", "", "", "0")))
    return Program(
        "include",
        trap,
        {
            "extra.h": unused(random) + header + "\n",
            "a.cu": source(random, "first", f"{before}\n{DROPPED}{after}", term, has_kernel),
            "b.cu": source(random, "second", "", "0", False),
            "main.cu": MAIN,
        },
    )


def merging(random, trap, has_kernel):
    shared, in_a, in_b, term_a, term_b = fill(random, *MERGE_TRAPS.get(trap, ("", "", "", "0", "0")))
    setting = shared.partition("\n")[0].replace("#ifndef", "#define") + " 2\n" if "#ifndef" in shared else ""
    common, use = fill(random, "inline int $x() { static int calls; return calls += $n; }", "$x()")
    return Program(
        "merge",
        trap,
        {
            "shared.h": f"#pragma once\n{unused(random)}{common}\n{shared}\n",
            "a.cu": source(random, "first", f'#include "shared.h"\n{in_a}', f"{term_a} + {use}", has_kernel),
            "b.cu": source(random, "second", f'{setting}#include "shared.h"\n{in_b}', f"{term_b} + {use}", has_kernel),
            "main.cu": MAIN,
        },
    )
