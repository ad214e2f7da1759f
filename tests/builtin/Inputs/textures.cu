// Fetches from textures and surfaces of each geometry, to be compared with nvcc's build on a GPU.
#include <cstdio>
#include <vector>

struct Objects {
    cudaTextureObject_t linear, line, plane, volume, lines, planes, cube, cubes, gathered;
    cudaSurfaceObject_t line_surface, plane_surface, volume_surface, planes_surface;
};

__device__ void show(const char *name, float4 texel) { printf("%s %g %g %g %g\n", name, texel.x, texel.y, texel.z, texel.w); }
#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)

__global__ void fetch(Objects o, float x, float y, float z, int layer) {
    float2 slope = {0.1f, 0.2f};
    float4 steep = {0.1f, 0.2f, 0.3f, 0}, stored;
    char2 bytes = tex1Dfetch<char2>(o.linear, 70);
    printf("%d %d %g\n", bytes.x, bytes.y, tex2D<float>(o.plane, x, y));
    tex2D(&stored, o.plane, y, x);
    SHOW(stored);
    bool resident[3] = {};
    SHOW(tex2D<float4>(o.plane, x, y, resident));
    SHOW(tex3DLod<float4>(o.volume, x, y, z, 0, resident + 1));
    SHOW(tex2Dgather<float4>(o.gathered, x, y, resident + 2, 1));
    printf("%d %d %d\n", resident[0], resident[1], resident[2]);
    SHOW(tex1D<float4>(o.line, x));
    SHOW(tex3D<float4>(o.volume, x, y, z));
    SHOW(tex1DLayered<float4>(o.lines, x, layer));
    SHOW(tex2DLayered<float4>(o.planes, x, y, layer));
    SHOW(texCubemap<float4>(o.cube, x, y, z));
    SHOW(texCubemapLayered<float4>(o.cubes, x, y, z, layer));
    SHOW(tex2Dgather<float4>(o.gathered, x, y, 2));
    SHOW(tex1DLod<float4>(o.line, x, 0));
    SHOW(tex2DLod<float4>(o.plane, x, y, 0));
    SHOW(tex3DLod<float4>(o.volume, x, y, z, 0));
    SHOW(tex1DLayeredLod<float4>(o.lines, x, layer, 0));
    SHOW(tex2DLayeredLod<float4>(o.planes, x, y, layer, 0));
    SHOW(texCubemapLayeredLod<float4>(o.cubes, x, y, z, layer, 0));
    SHOW(tex1DGrad<float4>(o.line, x, 0.1f, 0.2f));
    SHOW(tex2DGrad<float4>(o.plane, x, y, slope, slope));
    SHOW(tex3DGrad<float4>(o.volume, x, y, z, steep, steep));
    SHOW(tex1DLayeredGrad<float4>(o.lines, x, layer, 0.1f, 0.2f));
    SHOW(tex2DLayeredGrad<float4>(o.planes, x, y, layer, slope, slope));
    SHOW(texCubemapLayeredGrad<float4>(o.cubes, x, y, z, layer, steep, steep));
    SHOW(surf1Dread<float4>(o.line_surface, 32));
    SHOW(surf2Dread<float4>(o.plane_surface, 1600, 1, cudaBoundaryModeClamp));
    surf3Dread(&stored, o.volume_surface, 16, 2, 3);
    SHOW(stored);
    SHOW(surf2DLayeredread<float4>(o.planes_surface, 48, 2, layer, cudaBoundaryModeZero));
    surf2Dwrite(steep, o.plane_surface, 16, 1);
    surf2DLayeredwrite(steep, o.planes_surface, 48, 2, layer);
}

// An array of 4 texels along each given axis, whose channels count up.
std::vector<cudaArray_t> arrays;

cudaResourceDesc make_array(size_t height, size_t depth, unsigned flags) {
    std::vector<float> values(4 * 4 * 4 * 12);
    for (size_t i = 0; i < values.size(); i++) values[i] = i;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMalloc3DArray(&resource.res.array.array, &format, {4, height, depth}, flags);
    arrays.push_back(resource.res.array.array);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {values.data(), 4 * sizeof(float4), 4, height ? height : 1};
    copy.dstArray = resource.res.array.array;
    copy.extent = {4, height ? height : 1, depth ? depth : 1};
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return resource;
}

cudaTextureObject_t make_texture(cudaResourceDesc resource) {
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    return texture;
}

cudaSurfaceObject_t make_surface(size_t height, size_t depth, unsigned flags) {
    cudaResourceDesc resource = make_array(height, depth, flags | cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    return surface;
}

int main() {
    unsigned char bytes[256];
    for (int i = 0; i < 256; i++) bytes[i] = i;
    cudaResourceDesc linear = {cudaResourceTypeLinear};
    cudaMalloc(&linear.res.linear.devPtr, sizeof bytes);
    cudaMemcpy(linear.res.linear.devPtr, bytes, sizeof bytes, cudaMemcpyHostToDevice);
    linear.res.linear.desc = cudaCreateChannelDesc<char2>();
    linear.res.linear.sizeInBytes = sizeof bytes;
    Objects objects = {make_texture(linear),
                       make_texture(make_array(0, 0, 0)),
                       make_texture(make_array(4, 0, 0)),
                       make_texture(make_array(4, 4, 0)),
                       make_texture(make_array(0, 3, cudaArrayLayered)),
                       make_texture(make_array(4, 3, cudaArrayLayered)),
                       make_texture(make_array(4, 6, cudaArrayCubemap)),
                       make_texture(make_array(4, 12, cudaArrayCubemap | cudaArrayLayered)),
                       make_texture(make_array(4, 0, cudaArrayTextureGather)),
                       make_surface(0, 0, 0),
                       make_surface(4, 0, 0),
                       make_surface(4, 4, 0),
                       make_surface(4, 3, cudaArrayLayered)};
    // The second launch sees what the first wrote.
    for (int round = 0; round < 2; round++) fetch<<<1, 1>>>(objects, 1.5f, 2.5f, 3.5f, 1);
    cudaError_t status = cudaDeviceSynchronize();
    for (cudaArray_t array : arrays) cudaFreeArray(array);
    return status;
}
