// Texture and surface objects. In these labels lowering replaces # by the texel's registers and ^ by its type and, for a
// surface, by the boundary mode. The numbered operands are the other arguments. A last argument R of a fetch
// receives whether the texels of a sparse texture were resident.

template <class T> T tex1Dfetch(cudaTextureObject_t, int) asm("@texture tex.1d.v4^.s32 #, [%0, {%1}];");
template <class T> T tex1D(cudaTextureObject_t, float) asm("@texture tex.1d.v4^.f32 #, [%0, {%1}];");
template <class T> T tex1DLayered(cudaTextureObject_t, float, int) asm("@texture tex.a1d.v4^.f32 #, [%0, {%2, %1}];");
template <class T> T texCubemapLayered(cudaTextureObject_t, float, float, float, int)
    asm("@texture tex.acube.v4^.f32 #, [%0, {%4, %1, %2, %3}];");

template <class T> T tex1DLod(cudaTextureObject_t, float, float) asm("@texture tex.level.1d.v4^.f32 #, [%0, {%1}], %2;");
template <class T> T tex1DLayeredLod(cudaTextureObject_t, float, int, float)
    asm("@texture tex.level.a1d.v4^.f32 #, [%0, {%2, %1}], %3;");
template <class T> T texCubemapLayeredLod(cudaTextureObject_t, float, float, float, int, float)
    asm("@texture tex.level.acube.v4^.f32 #, [%0, {%4, %1, %2, %3}], %5;");

template <class T> T tex1DGrad(cudaTextureObject_t, float, float, float)
    asm("@texture tex.grad.1d.v4^.f32 #, [%0, {%1}], {%2}, {%3};");
template <class T> T tex1DLayeredGrad(cudaTextureObject_t, float, int, float, float)
    asm("@texture tex.grad.a1d.v4^.f32 #, [%0, {%2, %1}], {%3}, {%4};");
template <class T> T texCubemapLayeredGrad(cudaTextureObject_t, float, float, float, int, float4, float4)
    asm("@texture tex.grad.acube.v4^.f32 #, [%0, {%4, %1, %2, %3}], {%5, %6, %7, %7}, {%9, %10, %11, %11};");

#for R in ; , bool *
template <class T> T tex2D(cudaTextureObject_t, float, float $R) asm("@texture tex.2d.v4^.f32 #, [%0, {%1, %2}];");
template <class T> T tex2DLayered(cudaTextureObject_t, float, float, int $R)
    asm("@texture tex.a2d.v4^.f32 #, [%0, {%3, %1, %2, %2}];");
template <class T> T tex2DLod(cudaTextureObject_t, float, float, float $R)
    asm("@texture tex.level.2d.v4^.f32 #, [%0, {%1, %2}], %3;");
template <class T> T tex2DLayeredLod(cudaTextureObject_t, float, float, int, float $R)
    asm("@texture tex.level.a2d.v4^.f32 #, [%0, {%3, %1, %2, %2}], %4;");
template <class T> T tex2DGrad(cudaTextureObject_t, float, float, float2, float2 $R)
    asm("@texture tex.grad.2d.v4^.f32 #, [%0, {%1, %2}], {%3, %4}, {%5, %6};");
template <class T> T tex2DLayeredGrad(cudaTextureObject_t, float, float, int, float2, float2 $R)
    asm("@texture tex.grad.a2d.v4^.f32 #, [%0, {%3, %1, %2, %2}], {%4, %5}, {%6, %7};");
#end

#for N, G, R in 3D, 3d, ; 3D, 3d, , bool *; Cubemap, cube,
template <class T> T tex$N(cudaTextureObject_t, float, float, float $R) asm("@texture tex.$G.v4^.f32 #, [%0, {%1, %2, %3, %3}];");
template <class T> T tex$NLod(cudaTextureObject_t, float, float, float, float $R)
    asm("@texture tex.level.$G.v4^.f32 #, [%0, {%1, %2, %3, %3}], %4;");
template <class T> T tex$NGrad(cudaTextureObject_t, float, float, float, float4, float4 $R)
    asm("@texture tex.grad.$G.v4^.f32 #, [%0, {%1, %2, %3, %3}], {%4, %5, %6, %6}, {%8, %9, %10, %10};");
#end

#for R, A in , ; \, bool *resident, , resident
#for C in r; g; b; a
template <class T> T __gather_$C(cudaTextureObject_t, float, float $R) asm("@texture tld4.$C.2d.v4^.f32 #, [%0, {%1, %2}];");
#end
template <class T> T tex2Dgather(cudaTextureObject_t texture, float x, float y $R, int channel = 0) {
    return channel == 0   ? __gather_r<T>(texture, x, y $A)
           : channel == 1 ? __gather_g<T>(texture, x, y $A)
           : channel == 2 ? __gather_b<T>(texture, x, y $A)
                          : __gather_a<T>(texture, x, y $A);
}
#end

// Each fetch also comes in a form that stores its result.
#for N in 1Dfetch; 2Dgather; 1D; 2D; 3D; 1DLayered; 2DLayered; Cubemap; CubemapLayered; 1DLod; 2DLod; 3DLod; 1DLayeredLod;
    2DLayeredLod; CubemapLod; CubemapLayeredLod; 1DGrad; 2DGrad; 3DGrad; 1DLayeredGrad; 2DLayeredGrad; CubemapGrad;
    CubemapLayeredGrad
template <class T, class... A> void tex$N(T *texel, cudaTextureObject_t texture, A... where) {
    *texel = tex$N<T>(texture, where...);
}
#end

// P are the coordinates, and C puts them in PTX's order.
#for N, G, P, C in 1D, 1d, int, %1; 2D, 2d, int\, int, %1, %2; 3D, 3d, int\, int\, int, %1, %2, %3, %3;
    1DLayered, a1d, int\, int, %2, %1; 2DLayered, a2d, int\, int\, int, %3, %1, %2, %2;
    Cubemap, a2d, int\, int\, int, %3, %1, %2, %2; CubemapLayered, a2d, int\, int\, int, %3, %1, %2, %2
template <class T> T surf$Nread(cudaSurfaceObject_t, $P, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap)
    asm("@surface_read suld.b.$G^ #, [%0, {$C}];");
template <class T> void surf$Nread(T *, cudaSurfaceObject_t, $P, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap)
    asm("@surface_read suld.b.$G^ #, [%0, {$C}];");
template <class T> void surf$Nwrite(T, cudaSurfaceObject_t, $P, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap)
    asm("@surface_write sust.b.$G^ [%0, {$C}], #;");
#end
