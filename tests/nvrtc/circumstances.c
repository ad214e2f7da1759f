// The output is the same on many threads with small stacks, after a fork, and under any rounding mode and locale.
// RUN: %client && %t.exe
#include "client.h"
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 16, STACK_SIZE = 256 << 10, TERMS = 100000, ARMS = 20000 };

static char *expected;

static void *compile_again(void *unused) {
    for (int i = 0; i < 4; i++) {
        char *ptx = compile_to_ptx(sample);
        EXPECT(!strcmp(ptx, expected));
        free(ptx);
    }
    return unused;
}

static void *compile_long_chains(void *unused) {
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    fputs("__global__ void k(int *p, int x) { p[0] = x", text);
    for (int i = 0; i < TERMS; i++) fputs("+x", text);
    fputs(";", text);
    for (int i = 0; i < ARMS; i++) fprintf(text, "if (x == %d) p[1] = %d; else ", i, i % 7);
    fputs("; }", text);
    fclose(text);
    nvrtcProgram program;
    EXPECT(!compile(&program, source, "-arch=compute_90") && !nvrtcDestroyProgram(&program));
    free(source);
    return unused;
}

static void run_threads(void *(*task)(void *), int count) {
    pthread_t threads[THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int i = 0; i < count; i++) EXPECT(!pthread_create(&threads[i], &attributes, task, NULL));
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

int main(void) {
    expected = compile_to_ptx(sample);
    run_threads(compile_again, THREADS);
    run_threads(compile_long_chains, 1);

    int status;
    if (!fork()) _exit(!!compile_again(NULL));
    EXPECT(wait(&status) > 0 && status == 0);

    if (!setlocale(LC_ALL, "de_DE.UTF-8")) setlocale(LC_ALL, "C.UTF-8");
    fesetround(FE_DOWNWARD);
    compile_again(NULL);
    EXPECT(fegetround() == FE_DOWNWARD);
}
