// Copies and fills. Each copy is put in the form of a three-dimensional one, and checked against its allocations.
#include "emu/lanes.h"
#include "emu/runtime/runtime.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // programs still call them

typedef enum cudaMemcpyKind Kind;

// One side of a copy.
typedef struct {
    char *start;
    size_t pitch, slice;
} Box;

static Box box_of(cudaArray_const_t array, struct cudaPitchedPtr pointer, struct cudaPos at) {
    if (array) {
        pointer = (struct cudaPitchedPtr){array->image.bytes, array->image.pitch, .ysize = array->image.size[1]};
        at.x *= emu_texel_bytes(&array->image);
    }
    size_t slice = pointer.pitch * pointer.ysize, offset = at.z * slice + at.y * pointer.pitch + at.x;
    return (Box){pointer.ptr ? (char *)pointer.ptr + offset : NULL, pointer.pitch, slice};
}

static bool holds(Box box, struct cudaExtent extent, bool on_device) {
    size_t size = (extent.depth - 1) * box.slice + (extent.height - 1) * box.pitch + extent.width;
    return runtime_is_valid(box.start, size, on_device);
}

cudaError_t runtime_copy(const struct cudaMemcpy3DParms *copy) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(copy->kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    struct cudaExtent extent = copy->extent;
    if (!extent.width || !extent.height || !extent.depth) return cudaSuccess;
    cudaArray_const_t array = copy->dstArray ? copy->dstArray : copy->srcArray;
    if (array) extent.width *= emu_texel_bytes(&array->image);
    Box to = box_of(copy->dstArray, copy->dstPtr, copy->dstPos),
        from = box_of(copy->srcArray, copy->srcPtr, copy->srcPos);
    RUNTIME_REQUIRE(extent.width <= to.pitch && extent.width <= from.pitch, cudaErrorInvalidPitchValue);
    bool within = copy->kind == cudaMemcpyDeviceToDevice;
    RUNTIME_REQUIRE(holds(to, extent, within || copy->kind == cudaMemcpyHostToDevice) &&
                        holds(from, extent, within || copy->kind == cudaMemcpyDeviceToHost),
                    cudaErrorInvalidValue);
    for (size_t z = 0; z < extent.depth; z++)
        for (size_t y = 0; y < extent.height; y++)
            memmove(to.start + z * to.slice + y * to.pitch, from.start + z * from.slice + y * from.pitch, extent.width);
    return cudaSuccess;
}

cudaError_t runtime_fill(const struct cudaMemsetParams *fill) {
    RUNTIME_ENTER();
    size_t size = fill->elementSize, width = fill->width * size;
    if (!width || !fill->height) return cudaSuccess;
    RUNTIME_REQUIRE(size <= 4 && size != 3 && (width <= fill->pitch || fill->height == 1) &&
                        holds((Box){fill->dst, fill->pitch}, (struct cudaExtent){width, fill->height, 1}, true),
                    cudaErrorInvalidValue);
    for (size_t y = 0; y < fill->height; y++) {
        uint8_t *row = (uint8_t *)fill->dst + y * fill->pitch;
        if (size == 1) memset(row, (int)fill->value, width);
        for (size_t x = 0; size > 1 && x < width; x += size) emu_write(row + x, size, fill->value);
    }
    return cudaSuccess;
}

// Defines NAMEAsync, whose body follows, and NAME, which does the same on the default stream.
#define LIST(...) __VA_ARGS__
#define TRANSFER(name, parameters, ...)                                                                                \
    cudaError_t name parameters { return name##Async(__VA_ARGS__, NULL); }                                             \
    RUNTIME_ALIAS(name, _ptds);                                                                                        \
    RUNTIME_ALIAS(name##Async, _ptsz);                                                                                 \
    cudaError_t name##Async(LIST parameters, cudaStream_t stream)

// ---- Copies

static Work flat_copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                      Kind kind) {
    return (Work){cudaGraphNodeTypeMemcpy, .copy = {.srcPtr = {(void *)from, from_pitch},
                                                    .dstPtr = {to, to_pitch},
                                                    .extent = {width, height, 1},
                                                    .kind = kind}};
}

Work runtime_linear_copy(void *to, const void *from, size_t size, Kind kind) {
    return flat_copy(to, size, from, size, size, 1, kind);
}

TRANSFER(cudaMemcpy, (void *to, const void *from, size_t size, Kind kind), to, from, size, kind) {
    return runtime_submit(stream, runtime_linear_copy(to, from, size, kind));
}

TRANSFER(cudaMemcpy2D,
         (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, Kind kind), to,
         to_pitch, from, from_pitch, width, height, kind) {
    return runtime_submit(stream, flat_copy(to, to_pitch, from, from_pitch, width, height, kind));
}

TRANSFER(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy) {
    RUNTIME_REQUIRE(copy, cudaErrorInvalidValue);
    return runtime_submit(stream, (Work){cudaGraphNodeTypeMemcpy, .copy = *copy});
}

TRANSFER(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t size), to, to_device, from,
         from_device, size) {
    RUNTIME_REQUIRE(!to_device && !from_device, cudaErrorInvalidDevice);
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

// ---- Arrays, whose rows follow one another with no gap. Here `x` counts bytes.

static char *place_in(cudaArray_const_t array, size_t x, size_t y) {
    return (char *)array->image.bytes + y * array->image.pitch + x;
}

TRANSFER(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t size, Kind kind), to, x, y,
         from, size, kind) {
    RUNTIME_REQUIRE(to, cudaErrorInvalidResourceHandle);
    return cudaMemcpyAsync(place_in(to, x, y), from, size, kind, stream);
}

TRANSFER(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y, size_t size, Kind kind), to, from,
         x, y, size, kind) {
    RUNTIME_REQUIRE(from, cudaErrorInvalidResourceHandle);
    return cudaMemcpyAsync(to, place_in(from, x, y), size, kind, stream);
}

TRANSFER(cudaMemcpy2DToArray,
         (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height, Kind kind),
         to, x, y, from, pitch, width, height, kind) {
    RUNTIME_REQUIRE(to, cudaErrorInvalidResourceHandle);
    return cudaMemcpy2DAsync(place_in(to, x, y), to->image.pitch, from, pitch, width, height, kind, stream);
}

TRANSFER(cudaMemcpy2DFromArray,
         (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height, Kind kind),
         to, pitch, from, x, y, width, height, kind) {
    RUNTIME_REQUIRE(from, cudaErrorInvalidResourceHandle);
    return cudaMemcpy2DAsync(to, pitch, place_in(from, x, y), from->image.pitch, width, height, kind, stream);
}

// ---- Fills

TRANSFER(cudaMemset2D, (void *pointer, size_t pitch, int value, size_t width, size_t height), pointer, pitch, value,
         width, height) {
    return runtime_submit(stream, (Work){cudaGraphNodeTypeMemset, .fill = {pointer, pitch, value, 1, width, height}});
}

TRANSFER(cudaMemset, (void *pointer, int value, size_t size), pointer, value, size) {
    return cudaMemset2DAsync(pointer, size, value, size, 1, stream);
}

TRANSFER(cudaMemset3D, (struct cudaPitchedPtr pointer, int value, struct cudaExtent extent), pointer, value, extent) {
    cudaError_t error = cudaSuccess;
    for (size_t z = 0; z < extent.depth && !error; z++) {
        Box slice = box_of(NULL, pointer, (struct cudaPos){.z = z});
        error = cudaMemset2DAsync(slice.start, slice.pitch, value, extent.width, extent.height, stream);
    }
    return error;
}

// ---- Variables

static cudaError_t find_variable(const void *symbol, size_t offset, size_t count, void **pointer, size_t *size) {
    RUNTIME_ENTER();
    char *start = runtime_find_symbol(symbol, size);
    RUNTIME_REQUIRE(start, cudaErrorInvalidSymbol);
    RUNTIME_REQUIRE(offset <= *size && count <= *size - offset, cudaErrorInvalidValue);
    *pointer = start + offset;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return find_variable(symbol, 0, 0, pointer, &(size_t){0});
}
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    return find_variable(symbol, 0, 0, &(void *){0}, size);
}

TRANSFER(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t size, size_t offset, Kind kind), symbol,
         from, size, offset, kind) {
    void *to = NULL;
    cudaError_t error = find_variable(symbol, offset, size, &to, &(size_t){0});
    return error ? error : cudaMemcpyAsync(to, from, size, kind, stream);
}

TRANSFER(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset, Kind kind), to, symbol, size,
         offset, kind) {
    void *from = NULL;
    cudaError_t error = find_variable(symbol, offset, size, &from, &(size_t){0});
    return error ? error : cudaMemcpyAsync(to, from, size, kind, stream);
}
