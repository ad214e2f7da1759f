// With the toolkit's headers, whose declarations are parsed and instantiated late, a compile that goes on from a kept
// state gives the same bytes as one from scratch, also when other compiles have used that state.
// RUN: %api_client -o %t.exe
// RUN: %t.exe -I%cuda/include -I%cuda/include/cccl %cases/everyday/half_gemm.cu %cases/everyday/block_scan.cu \
// RUN:     %cases/reported/tiny_jit.cu
#include "brisk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static BriskResult *compile(char *const *folders, BriskFile source, const char *option, BriskStatus expected) {
    const char *options[] = {"-arch=sm_90", "-lineinfo", folders[0], folders[1], option};
    BriskResult *result;
    EXPECT(brisk_compile(&(BriskRequest){source, .options = options, .option_count = 5}, &result) == expected);
    return result;
}

static void check(char *const *folders, const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    EXPECT(file);
    size_t size = fread(text, 1, sizeof text - 1, file);
    EXPECT(!fclose(file));
    text[size] = '}';
    BriskFile source = {path, text, size}, mistaken = {path, text, size + 1};
    BriskResult *fresh = compile(folders, source, "--no-cache", BRISK_OK);
    for (int round = 0; round < 3; round++) {
        BriskResult *reused = compile(folders, source, "-DKEPT", BRISK_OK);
        for (int output = 0; output < BRISK_OUTPUT_COUNT; output++) {
            BriskBytes got = brisk_result_output(reused, output), wanted = brisk_result_output(fresh, output);
            EXPECT(got.size == wanted.size && !memcmp(got.data, wanted.data, got.size));
        }
        brisk_result_free(reused);
        brisk_result_free(compile(folders, mistaken, "-DKEPT", BRISK_ERROR_SOURCE));
    }
    brisk_result_free(fresh);
}

int main(int count, char **arguments) {
    for (int i = 3; i < count; i++) check(arguments + 1, arguments[i]);
}
