// Compiles one instance of a kernel template with the C API, and prints its symbol and its PTX.
//
//     cc compile.c $(pkg-config --cflags --libs brisk)
#include <brisk.h>
#include <stdio.h>

static const char source[] = "template <class T> __global__ void scale(T *x, T factor) { x[threadIdx.x] *= factor; }";

int main(void) {
    const char *options[] = {"-arch=compute_90"}, *kernels[] = {"scale<float>"};
    BriskRequest request = {
        .source = {"scale.cu", source, sizeof source - 1},
        .options = options,
        .option_count = 1,
        .name_expressions = kernels,
        .name_expression_count = 1,
    };
    BriskResult *result;
    BriskStatus status = brisk_compile(&request, &result);
    fputs(brisk_result_output(result, BRISK_OUTPUT_LOG).data, stderr);
    if (status == BRISK_OK) {
        printf("// %s is %s\n", kernels[0], brisk_result_lowered_name(result, 0));
        fputs(brisk_result_output(result, BRISK_OUTPUT_PTX).data, stdout);
    }
    brisk_result_free(result);
    return status != BRISK_OK;
}
