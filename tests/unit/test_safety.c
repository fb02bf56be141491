#include "check.h"
#include "search/safety.h"
#include "source/program.h"

#define TYPES \
    "struct Big { float v[512]; float *out; float at(int i) const { return v[i]; } void set(int i) { v[i] = 0; } " \
    "};\n" \
    "__device__ Big global;\n" \
    "__device__ void clear() { global.v[0] = 0; }\n" \
    "__device__ void bump(float &x) { x += 1; }\n" \
    "template <class F> __device__ float twice(F f) { return f(0) + f(1); }\n" \
    "#define CLEAR(p) (p)->v[0] = 0\n" \
    "__device__ "

struct example {
    bool is_safe;
    const char *code;
};

typedef bool judge(const struct program *program, const struct node *owner, int token);

/* Each example is judged at the first token that is `mark`, after the common types. */
static void assert_judged(const struct example *examples, size_t count, const char *mark, judge *is_safe)
{
    for (size_t i = 0; i < count; i++) {
        struct snapshot snapshot = {0};
        struct snapshot_file file = {.path = xstrdup("/a.cu")};
        struct program program;

        text_printf(&file.content, "%s%s", TYPES, examples[i].code);
        VEC_PUSH(&snapshot.files, file);
        program_init(&program, &snapshot);
        program_parse(&program, NULL);
        const struct source *source = program.sources.at[0];
        int token = tokens_find_deep(source, 0, source->code_count, mark);
        if (is_safe(&program, token_at(source, token)->owner, token) != examples[i].is_safe)
            fail_msg("should be %s: %s", examples[i].is_safe ? "safe" : "unsafe", examples[i].code);
        program_fini(&program);
        snapshot_fini(&snapshot);
    }
}

static bool judge_parameter(const struct program *program, const struct node *owner, int token)
{
    return safety_of_parameter(program, owner->child, token);
}

TEST(a_parameter_becomes_a_reference_only_if_the_original_cannot_change)
{
    static const struct example examples[] = {
        {true, "float f(Big b, int n) { float s = 0, t[2]; for (int i = 0; i < n; ++i) { t[0] = b.at(i); s += "
               "sqrtf(t[0]); } return s; }"},
        {true, "float f(Big b) { float s = 0; bump(s); Big c; c.set(1); c.v[2] = 1; return s + b.v[0]; }"},
        {true, "void f(Big b, float *o) { float s = b.v[0]; o[0] = s + b.v[1]; o[1] = s; }"},
        {true, "void f(Big b, Big &o) { o.v[1] = b.v[0]; o.v[2] = b.v[1]; } void k(Big *p) { Big r; f(p[0], r); }"},
        {true, "int g; struct S { float s; void add(Big b) { s += b.v[0]; s += b.v[1]; } }; void k(Big *p) { S s; "
               "s.add(*p); }"},
        {true, "void k(Big *p) { float s = 0; auto f = [&](Big b) { s += b.v[0]; s += b.v[1]; }; f(*p); }"},
        {false, "void f(Big b, Big &o) { o.v[1] = b.v[0]; o.v[2] = b.v[1]; } void k() { Big r; f(r, r); }"},
        {false,
         "void f(Big b, Big &o) { o.v[1] = b.v[0]; o.v[2] = b.v[1]; } void k() { Big r; Big &q = r; f(q, r); }"},
        {false, "void f(Big b, float *o) { for (int i = 1; i < 9; i++) o[i] = b.v[i - 1]; } void k(Big *p, float "
                "*q) { f(*p, q); }"},
        {false, "int g; struct S { Big m; void add(Big b) { m.v[1] = b.v[0]; m.v[2] = b.v[1]; } }; void k() { S s; "
                "s.add(s.m); }"},
        {false, "void k() { Big a; auto f = [&](Big b) { a.v[0] = 1; return b.v[0]; }; f(a); }"},
        {false, "float f(Big b) { clear(); return b.v[0]; }"},
        {false, "float f(Big b) { bump(global.v[0]); return b.v[0]; }"},
        {false, "float f(Big b) { ++global.v[0]; return b.v[0]; }"},
        {false, "float f(Big b) { global.v[0] <<= 1; return b.v[0]; }"},
        {false, "float f(Big b, Big *p) { CLEAR(p); return b.v[0]; }"},
        {false, "float f(Big b) { __syncthreads(); return b.v[0]; }"},
        {false, "float f(Big b) { Big{}(global); return b.v[0]; }"},
        {false, "int g; using Ref = Big &; float f(Big b) { Ref r = global; r.v[0] = 1; return b.v[0]; }"},
        {false, "float f(Big b) { elsewhere(); return b.v[0]; }"},
        {false, "float f(Big b) { b.set(0); return b.v[0]; }"},
        {false, "float f(Big b) { float *p = (float *)b.v; *p = 1; return b.v[0]; }"},
        {false, "float f(Big b, Big c) { c.out[0] = 1; return b.v[0]; }"},
        {false, "float f(Big b) { const float *p = b.v; clear(); return p[0]; }"},
        {false, "float f(Big b) { const float *p; p = b.v; clear(); return p[0]; }"},
        {false, "float f(Big b) { auto &r = global; r.v[0] = 1; return b.v[0]; }"},
        {false, "int g; template <class F> float f(Big b, F step) { step(); return b.v[0]; }"},
        {false, "int g; struct S { virtual float f(Big b) { return b.v[0]; } };"},
    };

    assert_judged(examples, COUNT(examples), "b", judge_parameter);
}

TEST(a_local_copy_becomes_a_reference_only_if_the_original_cannot_change)
{
    static const struct example examples[] = {
        {true, "void k(Big *p, float *o) { float s = 0; Big b = p[1]; for (int i = 0; i < 9; i++) s += b.v[i]; "
               "o[0] = s; }"},
        {true,
         "void k(Big *p, float *__restrict__ o) { Big b = p[1]; for (int i = 0; i < 9; i++) o[i] = b.v[i]; }"},
        {false, "void k(Big *p, float *o) { Big b = p[1]; for (int i = 0; i < 9; i++) o[i] = b.v[8 - i]; }"},
        {false, "void k(Big *__restrict__ p) { Big b = p[0]; p[0] = p[1]; p[1] = b; }"},
        {false, "float k() { Big a; Big b = a; a.set(0); return b.v[0]; }"},
    };

    assert_judged(examples, COUNT(examples), "b", safety_of_copy);
}

static bool judge_capture(const struct program *program, const struct node *owner, int token)
{
    while (!token_is(owner->source, token, "["))
        token--;
    return safety_of_capture(program, owner, token);
}

TEST(a_capture_becomes_a_reference_only_if_the_original_stays_and_cannot_change)
{
    static const struct example examples[] = {
        {true, "float k(Big b) { auto f = [b](int j) { return b.v[j]; }; return twice(f); }"},
        {true, "void k(Big b, float *o) { o[0] = twice([=](int j) { return b.v[j]; }); }"},
        {false, "float k(Big b) { auto f = [b](int j) { return b.v[j]; }; b.v[0] = 1; return twice(f); }"},
        {false, "float k(Big b) { return twice([=](int j) { clear(); return b.v[j]; }); }"},
        {false, "float k(Big b, int n) { auto f = [=](int j) { return b.v[n]; }; n++; return twice(f); }"},
        {false, "auto k(Big b) { auto f = [b](int j) { return b.v[j]; }; return f; }"},
        {false, "float k(Big b) { return twice([b](int j) mutable { return b.v[j]; }); }"},
    };

    assert_judged(examples, COUNT(examples), "j", judge_capture);
}

static bool judge_result(const struct program *program, const struct node *owner, int token)
{
    (void)token;
    return safety_of_result(program, owner);
}

TEST(a_result_becomes_a_reference_only_if_no_caller_relies_on_the_copy)
{
    static const struct example examples[] = {
        {true, "Big get(Big *p) { return p[1]; } float k(Big *p) { const Big &b = get(p); return b.at(0); }"},
        {true, "Big get(Big *p) { return p[1]; } float k(Big *p) { Big b = get(p); clear(); return b.at(0); }"},
        {true, "Big get(Big *p) { return p[1]; } void k(Big *p, float *o) { o[0] = get(p).v[3]; }"},
        {false, "Big get(Big *p) { return p[1]; } float k(Big *p) { const Big &b = get(p); p[1].set(0); return "
                "b.at(0); }"},
        {false, "Big get(Big *p) { return p[1]; } void k(Big *p) { blur(get(p), p[1]); }"},
        {false, "Big get(const Big &a) { return a; } float k() { const Big &b = get(Big{}); return b.at(0); }"},
        {false, "Big get() { Big a, c; return c; }"},
    };

    assert_judged(examples, COUNT(examples), "get", judge_result);
}

static bool judge_table(const struct program *program, const struct node *owner, int token)
{
    return safety_of_table(program, owner, tokens_find(owner->source, token, owner->last, "{"));
}

TEST(a_table_becomes_static_only_if_it_is_only_read)
{
    static const struct example examples[] = {
        {true, "float f(int i) { float t[2][2] = {1, 2}; return 2 * t[i][0] + sizeof(t); }"},
        {true, "float f(int i) { const float t[] = {1, 2}; return sum(t); }"},
        {false, "float f(int i) { float t[] = {1, 2}; t[i] += 1; return t[0]; }"},
        {false, "float f(int i) { float t[] = {1, 2}; scale((float *)t); return t[0]; }"},
        {false, "float f(int i) { float t[] = {1, 2}; scale((float *)&t[i]); return t[0]; }"},
        {false, "float f(int i) { float t[2][2] = {1, 2}; scale((float *)t[i]); return t[0][0]; }"},
        {false, "float f(int i) { float t[] = {1, 2}; bump((float &)t[i]); return t[0]; }"},
        {false, "char f(int i) { const char *t[] = {\"a\", \"b\"}; t[i] = t[1]; return *t[0]; }"},
        {false, "int g; float on_host(int i) { const float t[] = {1, i}; return t[1]; }"},
    };

    assert_judged(examples, COUNT(examples), "t", judge_table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parameter_becomes_a_reference_only_if_the_original_cannot_change),
        cmocka_unit_test(a_local_copy_becomes_a_reference_only_if_the_original_cannot_change),
        cmocka_unit_test(a_capture_becomes_a_reference_only_if_the_original_stays_and_cannot_change),
        cmocka_unit_test(a_result_becomes_a_reference_only_if_no_caller_relies_on_the_copy),
        cmocka_unit_test(a_table_becomes_static_only_if_it_is_only_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
