// Later compiles reuse the state after the first #includes exactly when nothing has changed, and give the same bytes as
// a compile from scratch. Reuse shows in that the header is not opened.
// RUN: rm -rf %t && mkdir -p %t/first %t/second %t/here %t/there && cd %t
// RUN: %api_client -Wl,--wrap=open -o reuse && ./reuse
#include "brisk.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define KERNEL(body) "extern \"C\" __global__ void k(int *p) { " body " }\n"

static _Thread_local int headers_opened;

int __real_open(const char *path, int flags, int mode);

int __wrap_open(const char *path, int flags, int mode) {
    headers_opened += strstr(path, "value.h") != NULL;
    return __real_open(path, flags, mode);
}

// A file that has only just changed is not trusted to stay as it is.
static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs(text, file) >= 0 && !fclose(file));
    usleep(80000);
}

typedef struct {
    const char *source, *name, *option, *memory_header;
} Request;

typedef enum { FRESH, REUSED, EITHER } Expectation;

static BriskResult *compile(Request given, const char *last_option) {
    const char *options[] = {"-arch=sm_90", "-lineinfo", "-Ifirst", "-Isecond", given.option ?: "-DUNUSED",
                             last_option};
    BriskFile header = {"memory.h", given.memory_header, given.memory_header ? strlen(given.memory_header) : 0};
    BriskRequest request = {{given.name ?: "here/a.cu", given.source, strlen(given.source)},
                            &header,
                            given.memory_header != NULL,
                            options,
                            last_option ? 6 : 5};
    BriskResult *result;
    brisk_compile(&request, &result);
    EXPECT(result);
    return result;
}

// `wanted` is in the PTX or the log.
static void check(int line, Request request, Expectation expectation, const char *wanted) {
    headers_opened = 0;
    BriskResult *got = compile(request, NULL);
    int is_right = expectation == EITHER || (expectation == REUSED) == !headers_opened;
    BriskResult *fresh = compile(request, "--no-cache");
    for (int output = 0; output < BRISK_OUTPUT_COUNT; output++) {
        BriskBytes a = brisk_result_output(got, output), b = brisk_result_output(fresh, output);
        is_right &= a.size == b.size && !memcmp(a.data, b.data, a.size);
    }
    const char *log = brisk_result_output(got, BRISK_OUTPUT_LOG).data,
               *ptx = brisk_result_output(got, BRISK_OUTPUT_PTX).data;
    if (!is_right || !(strstr(ptx, wanted) || strstr(log, wanted))) {
        fprintf(stderr, "line %d is wrong:\n%s%s", line, log, ptx);
        exit(1);
    }
    brisk_result_free(got);
    brisk_result_free(fresh);
}

#define CHECK(expectation, wanted, ...) check(__LINE__, (Request){__VA_ARGS__}, expectation, wanted)
#define INCLUDE "// A comment.\n#include \"value.h\"\n"
#define VALUE(number) "template <class T> __device__ int value() { return " #number " + sizeof(T); }\n"

static void *compile_on_thread(void *unused) {
    for (int i = 0; i < 5; i++) CHECK(EITHER, "4004", INCLUDE KERNEL("*p = value<int>();"));
    return unused;
}

int main(void) {
    write_file("second/value.h", VALUE(1000));
    CHECK(FRESH, "1004", INCLUDE KERNEL("*p = value<int>();"));
    CHECK(REUSED, "1008", INCLUDE KERNEL("*p = value<long>();"));

    // Nothing of one compile is left for the next.
    CHECK(REUSED, "777",
          INCLUDE "#define int long\ntemplate <> __device__ signed value<char>() { return 777; }\n"
                  "extern \"C\" __global__ void k(int *p) { *p = value<char>(); }");
    CHECK(REUSED, "here/a.cu:3:45: error", INCLUDE KERNEL("*p = missing;"));
    CHECK(REUSED, "1001", INCLUDE KERNEL("*p = value<char>();"));
    CHECK(REUSED, "there/b.cu", INCLUDE KERNEL("*p = value<char>();"), .name = "there/b.cu");

    // Options, and files that change or come to hide another.
    CHECK(FRESH, "1002", INCLUDE KERNEL("*p = value<WORD>();"), .option = "-DWORD=short");
    write_file("second/value.h", VALUE(2000));
    CHECK(FRESH, "2004", INCLUDE KERNEL("*p = value<int>();"));
    write_file("there/value.h", VALUE(3000));
    CHECK(FRESH, "3004", INCLUDE KERNEL("*p = value<int>();"), .name = "there/b.cu");
    CHECK(FRESH, "2004", INCLUDE KERNEL("*p = value<int>();"));
    write_file("first/value.h", VALUE(4000));
    CHECK(FRESH, "4004", INCLUDE KERNEL("*p = value<int>();"));
    CHECK(EITHER, "5004", "#include <memory.h>\n" KERNEL("*p = value<int>();"), .memory_header = VALUE(5000));
    CHECK(EITHER, "6004", "#include <memory.h>\n" KERNEL("*p = value<int>();"), .memory_header = VALUE(6000));

    // The source's own name, warnings, and first lines that do not stand by themselves.
    const char *named = "constexpr int size = sizeof __BASE_FILE__ * 1000;";
    CHECK(EITHER, "5000", "#include <memory.h>\n" KERNEL("*p = size;"), .name = "a.cu", .memory_header = named);
    CHECK(EITHER, "6000", "#include <memory.h>\n" KERNEL("*p = size;"), .name = "ab.cu", .memory_header = named);
    for (int i = 0; i < 2; i++) CHECK(EITHER, "careful", "#include <memory.h>\n", .memory_header = "#warning careful");
    CHECK(EITHER, "4321", "#include <memory.h>\n1 }; " KERNEL("*p = a + b;"), .memory_header = "enum { a = 4320, b =");

    // Large headers after lines of code are kept when those lines come a second time.
    static char large[300000] = VALUE(7000);
    memset(large + strlen(large), ' ', sizeof large - 1 - strlen(large));
    write_file("first/large_value.h", large);
#define LATE(type) "#include <memory.h>\ntypedef " #type " T;\n#include <large_value.h>\n" KERNEL("*p = value<T>();")
    for (int i = 0; i < 4; i++) CHECK(i < 2 ? FRESH : REUSED, "7002", LATE(short), .memory_header = "");
    CHECK(FRESH, "7008", LATE(long), .memory_header = "");
    for (int i = 0; i < 3; i++)
        CHECK(FRESH, "7001",
              "#define A(x) x\nA(namespace a <%)\n#include <large_value.h>\n%> using namespace a;" KERNEL(
                  "*p = value<char>();"));

    pthread_t threads[8];
    for (int i = 0; i < 8; i++) EXPECT(!pthread_create(&threads[i], NULL, compile_on_thread, NULL));
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
    return 0;
}
