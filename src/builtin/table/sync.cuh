// Barriers, fences, exchanges within a warp, clusters and clocks.

void __syncthreads() asm("!bar.sync 0;");
void __syncwarp(unsigned = 0xffffffff) asm("!bar.warp.sync %0;");
void __barrier_sync(unsigned) asm("!barrier.sync %0;");
void __barrier_sync_count(unsigned, unsigned) asm("!barrier.sync %0, %1;");
int __syncthreads_count(int) asm("!{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }");
#for O in and; or
int __syncthreads_$O(int) asm("!{ .reg .pred p, q; setp.ne.s32 p, %1, 0; bar.red.$O.pred q, 0, p; selp.s32 %0, 1, 0, q; }");
#end
#for T, F in int, syncthreads_count; bool, syncthreads_and; bool, syncthreads_or; bool, all; bool, any; unsigned, ballot
$T $F(bool test) { return __$F(test); }
#end

void __threadfence_block() asm("!membar.cta;");
void __threadfence() asm("!membar.gl;");
void __threadfence_system() asm("!membar.sys;");
void __threadfence_cluster() asm("!fence.sc.cluster;");

unsigned __activemask() asm("!activemask.b32 %0;");
unsigned __ballot_sync(unsigned, int) asm("!{ .reg .pred p; setp.ne.s32 p, %2, 0; vote.sync.ballot.b32 %0, p, %1; }");
__attribute__((deprecated)) unsigned __ballot(int test) { return __ballot_sync(__activemask(), test); }
#for O in all; any; uni
int __$O_sync(unsigned, int)
    asm("!{ .reg .pred p, q; setp.ne.s32 p, %2, 0; vote.sync.$O.pred q, p, %1; selp.s32 %0, 1, 0, q; }");
#end
#for O in all; any
__attribute__((deprecated)) int __$O(int test) { return __$O_sync(__activemask(), test); }
#end

// The last operand of shfl holds the mask of a segment's lanes, (32 - width) << 8, and the lane C to clamp at.
#for N, M, L, C in , idx, int, 31; _up, up, unsigned, 0; _down, down, unsigned, 31; _xor, bfly, int, 31
#for T in int; unsigned; float
$T __shfl$N_sync(unsigned, $T, $L, int = 32)
    asm("!{ .reg .b32 c; mad.lo.s32 c, %4, -256, 8192 + $C; shfl.sync.$M.b32 %0, %2, %3, c, %1; }");
__attribute__((deprecated)) $T __shfl$N($T value, $L lane, int width = 32) { return __shfl$N_sync(__activemask(), value, lane, width); }
#end
#for T in long; unsigned long; long long; unsigned long long; double
$T __shfl$N_sync(unsigned, $T, $L, int = 32)
    asm("!{ .reg .b32 c, l, h; mad.lo.s32 c, %4, -256, 8192 + $C; mov.b64 {l, h}, %2; shfl.sync.$M.b32 l, l, %3, c, %1; shfl.sync.$M.b32 h, h, %3, c, %1; mov.b64 %0, {l, h}; }");
__attribute__((deprecated)) $T __shfl$N($T value, $L lane, int width = 32) { return __shfl$N_sync(__activemask(), value, lane, width); }
#end
#end

#for T, B in int, b32; unsigned, b32; float, b32; long, b64; unsigned long, b64; long long, b64; unsigned long long, b64;
    double, b64
unsigned __match_any_sync(unsigned, $T) asm("!match.any.sync.$B %0, %2, %1;");
unsigned __match_all_lanes(unsigned, $T) asm("!match.all.sync.$B %0, %2, %1;");
unsigned __match_all_sync(unsigned mask, $T value, int *same) {
    unsigned lanes = __match_all_lanes(mask, value);
    *same = lanes != 0;
    return lanes;
}
#end

#for O in add; min; max
int __reduce_$O_sync(unsigned, int) asm("!redux.sync.$O.s32 %0, %2, %1;");
unsigned __reduce_$O_sync(unsigned, unsigned) asm("!redux.sync.$O.u32 %0, %2, %1;");
#end
#for O in and; or; xor
unsigned __reduce_$O_sync(unsigned, unsigned) asm("!redux.sync.$O.b32 %0, %2, %1;");
#end

#for F, R in Dim, cluster_nctaid; RelativeBlockIdx, cluster_ctaid; GridDimInClusters, nclusterid; Idx, clusterid
dim3 __cluster$F() asm("mov.u32 %0, %%$R.x; mov.u32 %1, %%$R.y; mov.u32 %2, %%$R.z;");
#end
unsigned __clusterRelativeBlockRank() asm("mov.u32 %0, %%cluster_ctarank;");
unsigned __clusterSizeInBlocks() asm("mov.u32 %0, %%cluster_nctarank;");
unsigned __clusterDimIsSpecified() asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }");
void __cluster_barrier_arrive() asm("!barrier.cluster.arrive;");
void __cluster_barrier_arrive_relaxed() asm("!barrier.cluster.arrive.relaxed;");
void __cluster_barrier_wait() asm("!barrier.cluster.wait;");
void *__cluster_map_shared_rank(const void *, unsigned) asm("mapa.u64 %0, %1, %2;");
unsigned __cluster_query_shared_rank(const void *) asm("getctarank.u64 %0, %1;");
uint2 __cluster_map_shared_multicast(const void *address, unsigned blocks) {
    return make_uint2(__cvta_generic_to_shared(address), blocks);
}
void cudaGridDependencySynchronize() asm("!griddepcontrol.wait;");
void cudaTriggerProgrammaticLaunchCompletion() asm("!griddepcontrol.launch_dependents;");

long clock() asm("!mov.u64 %0, %%clock64;");
long long clock64() asm("!mov.u64 %0, %%clock64;");
void __nanosleep(unsigned) asm("!nanosleep.u32 %0;");
void __prof_trigger(int) asm("!pmevent %0;");
#for N in 0; 1; 2; 3
unsigned __pm$N() asm("!mov.u32 %0, %%pm$N;");
#end
