// Keeps one remark for each decision, however often unrolling and inlining repeat it.
#include "opt/optimizer.h"

bool opt_remark(Optimizer *optimizer, Remark remark) {
    Arena *arena = &optimizer->context->arena;
    uint64_t key = hash_combine(hash_combine(0, map_pair_key(remark.function, remark.location)),
                                map_pair_key(remark.kind, remark.subject));
    uint64_t *is_made = map_slot(arena, &optimizer->remarks_made, key | 1);
    if (*is_made) return false;
    *is_made = true;
    array_push(arena, optimizer->remarks, remark);
    return true;
}
