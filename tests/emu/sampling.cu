// Filters, edges and formats of textures. The output is that of nvcc's build on an H100.
// RUN: %emulate %s | diff - %S/Inputs/sampling.expected
// RUN: %emulate %S/../builtin/Inputs/textures.cu | diff - %S/Inputs/textures.expected
#include <cstdio>

__global__ void sample(cudaTextureObject_t texture, float scale) {
    const float places[] = {-5.25f, -0.75f, 0, 0.4f, 1, 1.7f, 2.5f, 3.9f, 4, 6.125f};
    for (float x : places) printf(" %.2f", tex2D<float>(texture, x * scale, (x / 2 + 0.25f) * scale));
    printf("\n");
}

__global__ void fetch(cudaTextureObject_t texture) {
    for (int i = -1; i < 5; i++) printf(" %.4f", tex1Dfetch<float>(texture, i));
    printf("\n");
}

void with_every_edge(const cudaResourceDesc &resource) {
    for (int mode = 0; mode < 16; mode++) {
        cudaTextureDesc sampling = {{cudaTextureAddressMode(mode % 4), cudaTextureAddressMode(mode % 4)}};
        sampling.filterMode = mode & 4 ? cudaFilterModeLinear : cudaFilterModePoint;
        sampling.normalizedCoords = mode >> 3;
        sampling.borderColor[0] = -8;
        cudaTextureObject_t texture;
        cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
        printf("mode %d:", mode);
        sample<<<1, 1>>>(texture, mode >> 3 ? 0.25f : 1);
        cudaDeviceSynchronize();
        cudaDestroyTextureObject(texture);
    }
}

template <class T> void as_floats(cudaChannelFormatDesc format, T a, T b, T c, T d) {
    const T values[] = {a, b, c, d};
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    cudaMalloc(&resource.res.linear.devPtr, sizeof values);
    cudaMemcpy(resource.res.linear.devPtr, values, sizeof values, cudaMemcpyHostToDevice);
    resource.res.linear.desc = format;
    resource.res.linear.sizeInBytes = sizeof values;
    cudaTextureDesc sampling = {};
    if (format.f != cudaChannelFormatKindFloat) sampling.readMode = cudaReadModeNormalizedFloat;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    fetch<<<1, 1>>>(texture);
    cudaDeviceSynchronize();
}

int main() {
    float values[16];
    for (int i = 0; i < 16; i++) values[i] = i * i % 17;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMallocArray(&resource.res.array.array, &format, 4, 4);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, 16, 16, 4, cudaMemcpyHostToDevice);
    with_every_edge(resource);
    cudaFreeArray(resource.res.array.array);
    as_floats<unsigned char>(cudaCreateChannelDesc<unsigned char>(), 0, 1, 128, 255);
    as_floats<short>(cudaCreateChannelDesc<short>(), -32768, -100, 9000, 32767);
    as_floats<unsigned short>(cudaCreateChannelDescHalf(), 0x3c00, 0xc100, 0x0200, 0x7bff);
    puts(cudaGetErrorName(cudaGetLastError()));
}
