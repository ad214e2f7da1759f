// Numbers are read and written alike where the decimal point is a comma, where subnormals are flushed and where
// floating-point exceptions trap. The caller gets all that back.
// REQUIRES: locales
// RUN: rm -rf %t && mkdir %t && localedef -i de_DE -f ISO-8859-1 %t/de_DE
// RUN: %api_client -o %t.exe && env LOCPATH=%t %t.exe | FileCheck %s
#define _GNU_SOURCE 1
#include "brisk.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const char source[] = "__global__ void k(float *p) { p[0] = 1.5f; p[2] = 1e-38f / 4; p[4] = 1e38f * 1e38f; }";
    const char *options[] = {"-arch=compute_90", "--time"};
    BriskRequest request = {{"k.cu", source, strlen(source)}, .options = options, .option_count = 2};
    BriskResult *result;
    setlocale(LC_ALL, "de_DE");
#ifdef __SSE__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
    feenableexcept(FE_OVERFLOW);
#endif
    int traps = fegetexcept();
    brisk_compile(&request, &result);
    // CHECK: 0f3FC00000
    // CHECK: 0f001B38FC
    // CHECK: 0f7F800000
    puts(brisk_result_output(result, BRISK_OUTPUT_PTX).data);
    // CHECK: total {{ *[0-9]+\.[0-9]+}} ms
    puts(brisk_result_output(result, BRISK_OUTPUT_LOG).data);
    // CHECK: caller: 0,5 1
    printf("caller: %g %d\n", 0.5, fegetexcept() == traps);
    brisk_result_free(result);
}
