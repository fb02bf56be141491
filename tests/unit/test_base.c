#include "base/files.h"
#include "base/json.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/secrets.h"
#include "base/units.h"
#include "check.h"

static struct error err;

static int64_t size_of(const char *text)
{
    int64_t bytes;

    return units_parse_size(text, &bytes, &err) < 0 ? -1 : bytes;
}

static int64_t milliseconds_of(const char *text)
{
    double seconds;

    return units_parse_duration(text, &seconds, &err) < 0 ? -1 : (int64_t)(seconds * 1000);
}

TEST(sizes_are_binary_and_need_a_unit)
{
    static const char *const bad[] = {"",       "512",  "1,5G", "G",     "-1G",        "0M",
                                      "1.2.3G", "1e3M", "infG", "2 G B", "9999999999T"};

    assert_int_equal(size_of("512M"), 512 * MIB);
    assert_int_equal(size_of("1.5G"), 1536 * MIB);
    assert_int_equal(size_of("2GiB"), 2 * GIB);
    assert_int_equal(size_of(" 2 gb\r"), 2 * GIB);
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(size_of(bad[i]), -1);
}

TEST(durations_may_have_parts)
{
    static const char *const bad[] = {"", "0", "1,5", "1h30", "30s1m", "-5", "s", "5 parsecs"};

    assert_int_equal(milliseconds_of("90"), 90000);
    assert_int_equal(milliseconds_of("500ms"), 500);
    assert_int_equal(milliseconds_of("2M"), 120000);
    assert_int_equal(milliseconds_of("1h30m"), 5400000);
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(milliseconds_of(bad[i]), -1);
}

TEST(printed_figures_read_back_and_mangled_ones_are_positive_or_refused)
{
    for (int i = 0; i < 2000; i++) {
        int64_t bytes = (int64_t)(1 + below(100000)) << below(25), seconds = 1 + (int64_t)below(100000);
        AUTO_FREE char *mangled = mangle(i % 2 ? "1.5GiB" : "1h30m", "0.,-e smG");

        assert_in_range(size_of(units_size(bytes).text), bytes - bytes / 19, bytes + bytes / 19);
        assert_in_range(milliseconds_of(units_duration((double)seconds).text), seconds * 980, seconds * 1020);
        assert_true(size_of(mangled) == -1 || size_of(mangled) > 0);
        assert_true(milliseconds_of(mangled) >= -1);
    }
}

TEST(any_bytes_survive_json)
{
    for (int i = 0; i < 2000; i++) {
        AUTO_FREE char *bytes =
            mangle("na\xc3\xafve \xe2\x82\xac \xf0\x9f\x99\x82 caf\xe9", "\x80\xc3\xff\xed\"\\\n");
        json_auto_t *string = json_of_string(bytes);
        AUTO_FREE char *line = json_line(string);
        json_auto_t *again = json_loads(line, JSON_DECODE_ANY, NULL);

        assert_and_free(json_bytes(again), bytes);
    }
}

TEST(paths_are_cleaned)
{
    assert_and_free(path_absolute("/a/b", "../c/./d.cu"), "/a/c/d.cu");
    assert_and_free(path_absolute("/a", "../../.."), "/");
    assert_string_equal(path_below("/a", "/a/b"), "b");
    assert_string_equal(path_below("/a", "/ab/c"), "/ab/c");
}

static void put(const char *root, const char *name, const char *content)
{
    AUTO_FREE char *path = xformat("%s/%s", root, name);

    assert_int_equal(files_publish(path, content, strlen(content), &err), 0);
}

TEST(a_containers_memory_limit_is_respected)
{
    AUTO_FREE char *root = mkdtemp(xformat("%s/ptxwatch-test-XXXXXX", path_temp_folder()));

    put(root, "proc/self/cgroup", "0::/pod/job\n");
    put(root, "sys/fs/cgroup/pod/job/memory.max", "max\n");
    assert_true(machine_memory_bytes_under(root) > 300 * MIB);
    put(root, "sys/fs/cgroup/pod/memory.max", "314572800\n");
    assert_int_equal(machine_memory_bytes_under(root), 300 * MIB);
    put(root, "proc/self/cgroup", "4:memory:/docker/not-mounted\n0::/\n");
    put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "209715200\n");
    assert_int_equal(machine_memory_bytes_under(root), 200 * MIB);
    files_remove_tree(root);
}

TEST(secrets_in_source_are_masked_and_code_stays)
{
    static const char *const masked[][2] = {
        {"#define API_KEY \"a\\\"b\" // ours", "#define API_KEY \"***\" // ours"},
        {"+const char token[32] = \"abc\";\n-int n;", "+const char token[32] = \"***\";\n-int n;"},
        {"std::string dbPassword{\"x\"}, user{\"me\"};", "std::string dbPassword{\"***\"}, user{\"me\"};"},
        {"setenv(\"AUTH_TOKEN\", \"x\", 1);", "setenv(\"AUTH_TOKEN\", \"***\", 1);"},
        {"get(\"https://me:x@example.invalid/?api_key=y&n=1\");",
         "get(\"https://me:***@example.invalid/?api_key=***&n=1\");"},
        {"uint8_t secret[] = {0x12, 0x34};", "uint8_t secret[] = {***};"},
        {"password = \"ab\" \"cd\"\n    \"ef\", user = \"me\";", "password = \"***\", user = \"me\";"},
        {"#define API_KEY \\\n    L\"abc\"", "#define API_KEY \\\n    L\"***\""},
        {"auto token =\n    R\"x(a)\"b\nc)x\"; f(\"d\");", "auto token =\n    R\"x(***)x\"; f(\"d\");"},
        {"float v[N]; // password: hunter2", "float v[N]; // password: ***"},
    };
    static const char plain[] = "key = keys[i]; EMPTY_KEY = 0xffffffff; secret = load(p); // key: the row\n"
                                "printf(\"key=%d password: %s\", key); SECRET_WORDS = 8; case token: return \"a\";";

    for (size_t i = 0; i < COUNT(masked); i++) {
        assert_and_free(secrets_mask_source(masked[i][0]), masked[i][1]);
        assert_and_free(secrets_mask_source(masked[i][1]), masked[i][1]);
        for (int round = 0; round < 200; round++) {
            AUTO_FREE char *line = mangle(masked[i][0], "\"\\[]=:/*\n");
            AUTO_FREE char *shown = secrets_mask_source(line);

            assert_true(equals(line, shown) || strstr(shown, "***"));
        }
    }
    assert_and_free(secrets_mask_source(plain), plain);
}

TEST(a_placeholder_has_the_form_of_its_secret)
{
    static const char source[] = "secret[] = {0x12, 0XABu}; token = \"a\\tb!\"; int from_the_flag;";
    static const char command[] = "nvcc -DAPI_KEY=from_the_flag -DKEY=80 -DSORT_KEY=float -DPASSWORD=123456";

    assert_and_free(secrets_replace_in_command(command),
                    "nvcc -DAPI_KEY=xxxxxxxxxxxxx -DKEY=80 -DSORT_KEY=float -DPASSWORD=111111");
    assert_and_free(secrets_replace_in_source(source, command),
                    "secret[] = {0x11, 0X11u}; token = \"x\\nxx\"; int xxxxxxxxxxxxx;");
    assert_and_free(secrets_replace_in_source("token = R\"(a\nb)\"; secret = \"c\"\n\t\"d\";", ""),
                    "token = R\"(x\nx)\"; secret = \"x\"\n\t\"x\";");
    for (int round = 0; round < 2000; round++) {
        AUTO_FREE char *line = mangle(source, "\"\\[]=:/*\nR()"), *flags = mangle(command, "'\"\\ ,=");
        AUTO_FREE char *replaced = secrets_replace_in_source(line, flags);

        assert_int_equal(strlen(replaced), strlen(line));
    }
}

TEST(secrets_are_masked_and_other_flags_stay)
{
    static const char *const masked[][2] = {
        {"-O3 -DAPI_KEY=abc -DN=4", "-O3 '-DAPI_KEY=***' -DN=4"},
        {"-DKEY=123456 -DapiToken2=x -DDB_PASS=x", "'-DKEY=***' '-DapiToken2=***' '-DDB_PASS=***'"},
        {"'-DPASSWORD=\"a b, -c\"' -g", "'-DPASSWORD=***' -g"},
        {"'-DSECRET=it'\\''s a&b=c'", "'-DSECRET=***'"},
        {"-DA=1,MY_SECRET=a,b,B=2", "'-DA=1,MY_SECRET=***,B=2'"},
        {"'-Xcompiler=-DTOKEN=YWJj== -O2'", "'-Xcompiler=-DTOKEN=*** -O2'"},
        {"--license-key abc -Xcompiler=--password,abc,-g", "--license-key '***' '-Xcompiler=--password,***,-g'"},
        {"-H 'Authorization: Bearer abc' -v", "-H 'Authorization: Bearer ***' -v"},
        {"-DURL=ftp://me:a/b@host/a", "'-DURL=ftp://me:***@host/a'"},
        {"-DURL=https://me:p@ss@host/a@b", "'-DURL=https://me:***@host/a@b'"},
        {"'-DURL=https://abc@host/?access_token=abc&n=1'", "'-DURL=https://***@host/?access_token=***&n=1'"},
    };
    static const char plain[] = "-DKEY_TYPE=int -DKeyT=float -DMAX_TOKENS=4096 -DKEY_BITS=32 -DMONKEY=1 -DPASS=2"
                                " -DHAS_KEY a.cu -Ikeys b.cu --keep -DTOKEN= \"-DA=b c\" -DU=ssh://git@host/a"
                                " -DV=http://host:80/a@b";

    for (size_t i = 0; i < COUNT(masked); i++) {
        assert_and_free(secrets_mask_flags(masked[i][0]), masked[i][1]);
        assert_and_free(secrets_mask_flags(masked[i][1]), masked[i][1]);
        for (int round = 0; round < 200; round++) {
            AUTO_FREE char *mangled = mangle(masked[i][0], "'\"\\ ,=@:/");
            AUTO_FREE char *line = xformat("-DTOKEN=hunter2 %s", mangled);
            AUTO_FREE char *shown = secrets_mask_flags(line);

            assert_true(starts_with(shown, "'-DTOKEN=***' "));
        }
    }
    assert_and_free(secrets_mask_flags(plain), plain);
}

TEST(a_containers_memory_high_counts_as_a_limit)
{
    AUTO_FREE char *root = mkdtemp(xformat("%s/ptxwatch-test-XXXXXX", path_temp_folder()));

    put(root, "proc/self/cgroup", "0::/pod/job\n");
    put(root, "sys/fs/cgroup/pod/job/memory.max", "314572800\n");
    put(root, "sys/fs/cgroup/pod/job/memory.high", "max\n");
    assert_int_equal(machine_memory_bytes_under(root), 300 * MIB);
    put(root, "sys/fs/cgroup/pod/memory.high", "209715200\n");
    put(root, "sys/fs/cgroup/pod/memory.stat", "anon 52428800\nfile 1\n");
    assert_int_equal(machine_memory_bytes_under(root), 200 * MIB);
    assert_int_equal(machine_available_bytes_under(root), 150 * MIB);
    files_remove_tree(root);
}

TEST(a_containers_cpu_quota_caps_the_cores)
{
    AUTO_FREE char *root = mkdtemp(xformat("%s/ptxwatch-test-XXXXXX", path_temp_folder()));

    put(root, "proc/self/cgroup", "0::/pod/job\n");
    put(root, "sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(machine_usable_cores_under(root, 64), 64);
    put(root, "sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    assert_int_equal(machine_usable_cores_under(root, 64), 3);
    assert_int_equal(machine_usable_cores_under(root, 2), 2);
    put(root, "sys/fs/cgroup/cpu.max", "10000 100000\n");
    assert_int_equal(machine_usable_cores_under(root, 64), 1);
    put(root, "proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/not-mounted\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(machine_usable_cores_under(root, 64), 64);
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(machine_usable_cores_under(root, 64), 4);
    files_remove_tree(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_binary_and_need_a_unit),
        cmocka_unit_test(durations_may_have_parts),
        cmocka_unit_test(printed_figures_read_back_and_mangled_ones_are_positive_or_refused),
        cmocka_unit_test(any_bytes_survive_json),
        cmocka_unit_test(paths_are_cleaned),
        cmocka_unit_test(secrets_in_source_are_masked_and_code_stays),
        cmocka_unit_test(a_placeholder_has_the_form_of_its_secret),
        cmocka_unit_test(secrets_are_masked_and_other_flags_stay),
        cmocka_unit_test(a_containers_memory_limit_is_respected),
        cmocka_unit_test(a_containers_memory_high_counts_as_a_limit),
        cmocka_unit_test(a_containers_cpu_quota_caps_the_cores),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
