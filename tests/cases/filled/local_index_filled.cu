// The kernel of reported/local_index.cu on a grid that fills a GPU. Every block writes the same values.
#define main small_main
#include "../reported/local_index.cu"
#undef main

#include "../case.h"
int main(int argc, char **) {
    unsigned *in = random_array<unsigned>(4096), *out = random_array<unsigned>(256);
    return run_case(argc > 1, "out", out, 256, [=] { k<<<argc > 1 ? 4096 : 1, 256>>>(out, in); });
}
