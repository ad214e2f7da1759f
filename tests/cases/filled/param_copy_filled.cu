// The kernel of reported/param_copy.cu on a grid that fills a GPU. Every block writes the same values.
#define main small_main
#include "../reported/param_copy.cu"
#undef main

#include "../case.h"
int main(int argc, char **) {
    unsigned *in = random_array<unsigned>(4096), *out = random_array<unsigned>(256);
    Table table;
    for (unsigned &word : table.v) word = next_random();
    return run_case(argc > 1, "out", out, 256, [=] { k<<<argc > 1 ? 4096 : 1, 256>>>(out, in, table); });
}
