// Arrays, and the texture and surface objects through which kernels reach them.
#include "emu/runtime/runtime.h"
#include <stdlib.h>

typedef struct cudaChannelFormatDesc Format;

Format cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind) {
    return (Format){x, y, z, w, kind};
}

// There are one, two or four channels, all of one size.
static cudaError_t describe_image(EmuImage *image, Format format, struct cudaExtent extent) {
    RUNTIME_REQUIRE(format.f <= cudaChannelFormatKindFloat, cudaErrorNotSupported);
    RUNTIME_REQUIRE((format.x == 8 || format.x == 16 || format.x == 32) && (!format.y || format.y == format.x) &&
                        (!format.z || format.z == format.y) && format.w == format.z,
                    cudaErrorInvalidChannelDescriptor);
    *image = (EmuImage){.size = {extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1},
                        .channels = format.z   ? 4
                                    : format.y ? 2
                                               : 1,
                        .channel_bytes = format.x / 8,
                        .kind = (EmuTexelKind)format.f};
    image->pitch = extent.width * emu_texel_bytes(image);
    return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *result, const Format *format, struct cudaExtent extent, unsigned flags) {
    enum { LONGEST_AXIS = 1 << 17 };
    RUNTIME_REQUIRE(result && format && extent.width && extent.width <= LONGEST_AXIS && extent.height <= LONGEST_AXIS &&
                        extent.depth <= LONGEST_AXIS,
                    cudaErrorInvalidValue);
    struct cudaArray array = {.format = *format, .extent = extent, .flags = flags};
    EmuImage *image = &array.image;
    cudaError_t error = describe_image(image, *format, extent);
    if (!error) error = cudaMalloc((void **)&image->bytes, image->pitch * image->size[1] * image->size[2]);
    if (!error) *(*result = emu_new(1, sizeof array)) = array;
    return error;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const Format *format, size_t width, size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    cudaError_t error = cudaFree(array ? array->image.bytes : NULL);
    free(array);
    return error;
}

cudaError_t cudaArrayGetInfo(Format *format, struct cudaExtent *extent, unsigned *flags, cudaArray_t array) {
    RUNTIME_REQUIRE(array, cudaErrorInvalidResourceHandle);
    if (format) *format = array->format;
    if (extent) *extent = array->extent;
    if (flags) *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(Format *format, cudaArray_const_t array) {
    return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}

static cudaError_t find_image(EmuImage *image, const struct cudaResourceDesc *resource) {
    __auto_type linear = resource->res.linear;
    __auto_type flat = resource->res.pitch2D;
    cudaError_t error = cudaSuccess;
    switch (resource->resType) {
    case cudaResourceTypeArray:
        RUNTIME_REQUIRE(resource->res.array.array, cudaErrorInvalidResourceHandle);
        *image = resource->res.array.array->image;
        break;
    case cudaResourceTypeLinear:
        if ((error = describe_image(image, linear.desc, (struct cudaExtent){1}))) return error;
        image->bytes = linear.devPtr;
        image->size[0] = linear.sizeInBytes / image->pitch;
        break;
    case cudaResourceTypePitch2D:
        error = describe_image(image, flat.desc, (struct cudaExtent){flat.width, flat.height});
        image->bytes = flat.devPtr;
        image->pitch = flat.pitchInBytes;
        break;
    default: return runtime_fail(cudaErrorNotSupported);
    }
    return error;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling, const struct cudaResourceViewDesc *view) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(handle && resource && sampling, cudaErrorInvalidValue);
    RUNTIME_REQUIRE(!view && !sampling->sRGB, cudaErrorNotSupported);
    EmuTexture texture = {.interpolates = sampling->filterMode == cudaFilterModeLinear,
                          .has_unit_coordinates = sampling->normalizedCoords,
                          .has_unit_values = sampling->readMode == cudaReadModeNormalizedFloat};
    for (int axis = 0; axis < 3; axis++) texture.edges[axis] = (EmuEdge)sampling->addressMode[axis];
    for (int channel = 0; channel < 4; channel++) texture.border[channel] = sampling->borderColor[channel];
    const EmuImage *image = &texture.image;
    cudaError_t error = find_image(&texture.image, resource);
    if (error) return error;
    size_t size = (image->size[1] * image->size[2] - 1) * image->pitch + image->size[0] * emu_texel_bytes(image);
    RUNTIME_REQUIRE(image->size[0] && runtime_is_valid(image->bytes, size, true), cudaErrorInvalidValue);
    EmuTexture *object = emu_allocate_static(sizeof texture, EMU_MEMORY_TEXTURE);
    *object = texture;
    *handle = (uintptr_t)object;
    return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(!handle || emu_free((void *)(uintptr_t)handle, EMU_MEMORY_TEXTURE), cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle, const struct cudaResourceDesc *resource) {
    return cudaCreateTextureObject(handle, resource, &(struct cudaTextureDesc){0}, NULL);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) { return cudaDestroyTextureObject(handle); }
