// Each allocation of a compile fails in turn and gives an error code, and many compiles leave memory flat.
// The test takes over malloc, which the sanitizers do too.
// UNSUPPORTED: sanitizer
// RUN: %client && %t.exe
#include "client.h"
#include <malloc.h>

void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size), *__libc_realloc(void *old, size_t size);

static long countdown = -1;
static int fails(void) { return countdown >= 0 && countdown-- == 0; }
void *malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void *calloc(size_t nmemb, size_t size) { return fails() ? NULL : __libc_calloc(nmemb, size); }
void *realloc(void *ptr, size_t size) { return fails() ? NULL : __libc_realloc(ptr, size); }

static size_t bytes_in_use(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

static long pages_mapped(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(fgets(line, sizeof line, file) && !fclose(file));
    return strtol(line, NULL, 10);
}

static void fail_each_allocation(const char *expected) {
    int refusals = 0;
    for (long failing = 0, left = -1; left < 0; failing++) {
        nvrtcProgram program;
        countdown = failing;
        nvrtcResult result = compile(&program, sample, "-arch=sm_90");
        left = countdown;
        countdown = -1;
        EXPECT(result == NVRTC_SUCCESS || (result == NVRTC_ERROR_OUT_OF_MEMORY && left < 0));
        refusals += result != NVRTC_SUCCESS;
        char *ptx = result ? NULL : copy_ptx(program);
        EXPECT(!ptx || !strcmp(ptx, expected));
        free(ptx);
        nvrtcDestroyProgram(&program);
    }
    EXPECT(refusals >= 8);
}

static void compile_many(int count) {
    for (int i = 0; i < count; i++) {
        char source[100];
        nvrtcProgram program;
        snprintf(source, sizeof source, "__global__ void k%d(int *p) { *p = %s; }", i, i % 4 ? "1" : "undeclared");
        EXPECT(!compile(&program, source, "-arch=sm_90") == !!(i % 4) && !nvrtcDestroyProgram(&program));
    }
}

int main(void) {
    char *expected = compile_to_ptx(sample);
    for (int i = 0; i < 3; i++) free(compile_to_ptx(sample));
    compile_many(100);
    size_t bytes = bytes_in_use();
    long pages = pages_mapped();
    fail_each_allocation(expected);
    compile_many(10000);
    EXPECT(bytes_in_use() < bytes + (64 << 10));
    EXPECT(pages_mapped() < pages + 4096);
}
