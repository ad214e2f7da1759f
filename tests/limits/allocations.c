// Whichever allocation of a process's first compile fails, the call gives an error code or the right output, nothing
// leaks, and the next compile is right. A source that passes --max-memory is told which function did it.
// RUN: %api_client -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=mmap,--wrap=mremap -o %t.exe && %t.exe
#include "brisk.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

enum { REFUSED = 10, SURVIVED, NOT_REACHED };

static long countdown = -1;
static bool spares_heap;

static bool fails(void) {
    if (countdown < 0 || countdown--) return false;
    errno = ENOMEM;
    return true;
}

void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size), *__real_realloc(void *old, size_t size);
void *__real_mmap(void *at, size_t size, int access, int flags, int file, off_t offset);
void *__real_mremap(void *old, size_t old_size, size_t size, int flags);

void *__wrap_malloc(size_t size) { return !spares_heap && fails() ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return !spares_heap && fails() ? NULL : __real_calloc(count, size); }
void *__wrap_realloc(void *old, size_t size) { return !spares_heap && fails() ? NULL : __real_realloc(old, size); }

void *__wrap_mmap(void *at, size_t size, int access, int flags, int file, off_t offset) {
    return fails() ? MAP_FAILED : __real_mmap(at, size, access, flags, file, offset);
}

void *__wrap_mremap(void *old, size_t old_size, size_t size, int flags) {
    return fails() ? MAP_FAILED : __real_mremap(old, old_size, size, flags);
}

static const char header[] = "#define TEN(x) x x x x x x x x x x\n"
                             "#define STEP p[i & 63] += p[i >> 3]; i = i * 5 + 1;\n";
static const char small[] = "#include \"steps.h\"\n"
                            "template <class T> __global__ void grow(T *p, int i) { TEN(STEP) *p = sin(*p); }";
static const char large[] = "#include \"steps.h\"\n"
                            "template <class T> __global__ void grow(T *p, int i) { TEN(TEN(TEN(TEN(STEP)))) }";

static BriskStatus compile(const char *source, const char *option, BriskResult **result) {
    const char *options[] = {"-arch=sm_90", option}, *names[] = {"grow<float>"};
    BriskFile steps = {"steps.h", header, strlen(header)};
    return brisk_compile(&(BriskRequest){{"grow.cu", source, strlen(source)}, &steps, 1, options, 2, names, 1}, result);
}

static int compile_with_failure(long position, const char *source, const char *option) {
    BriskResult *first, *second;
    countdown = position;
    BriskStatus status = compile(source, option, &first);
    bool was_reached = countdown < 0;
    countdown = -1;
    EXPECT(compile(source, option, &second) == BRISK_OK);
    BriskBytes got = brisk_result_output(first, BRISK_OUTPUT_CUBIN),
               right = brisk_result_output(second, BRISK_OUTPUT_CUBIN);
    if (status == BRISK_OK) {
        EXPECT(got.size == right.size && !memcmp(got.data, right.data, got.size));
    } else {
        EXPECT(status == BRISK_ERROR_MEMORY && was_reached && !got.size);
        EXPECT(!first || strstr(brisk_result_output(first, BRISK_OUTPUT_LOG).data, "out of memory"));
    }
    brisk_result_free(first);
    brisk_result_free(second);
    return status ? REFUSED : was_reached ? SURVIVED : NOT_REACHED;
}

static void fail_each_allocation(const char *source, const char *option) {
    int refusals = 0;
    for (int position = 0, outcome = 0; outcome != NOT_REACHED; position++) {
        if (!fork()) exit(compile_with_failure(position, source, option));
        int status;
        EXPECT(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) >= REFUSED);
        outcome = WEXITSTATUS(status);
        refusals += outcome == REFUSED;
    }
    EXPECT(refusals >= 6);
}

static void pass_the_limit(void) {
    BriskResult *result;
    EXPECT(compile(large, "--max-memory=32M", &result) == BRISK_ERROR_MEMORY);
    const char *log = brisk_result_output(result, BRISK_OUTPUT_LOG).data;
    EXPECT(strstr(log, "compiling 'grow") && strstr(log, "memory limit of 32 MB") && strstr(log, "in the phase"));
    brisk_result_free(result);
}

int main(void) {
    fail_each_allocation(small, "--explain=html");
    fail_each_allocation(small, "--no-cache");
    spares_heap = true; // which leaves the mappings of a big compile
    fail_each_allocation(large, "--no-cache");
    pass_the_limit();
}
