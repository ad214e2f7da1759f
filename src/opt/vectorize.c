// A group is the loads, or the stores, of one block that share a base and lie in one 16-byte window from it, with
// nothing between them that they may not pass. When the copier comes to a group's first member, the builder knows the
// base's alignment, and the group is cut into aligned runs. A run is loaded at its first member or stored at its last.
#include "opt/vectorize.h"
#include "opt/alias.h"

enum { WINDOW = 16, OPEN_STORE_GROUPS = 8 };

typedef struct {
    IrValue members[WINDOW]; // by the byte at which each starts
    IrValue base;
    int64_t start;
    uint16_t covered;
    uint8_t count, run_sizes[WINDOW]; // for each byte, the size of its run, once cut
    bool is_cut, is_closed;
} Group;

struct Vectorizer {
    const IrModule *module;
    const IrFunction *function;
    Arena *arena;
    Array(Group) groups;
    uint32_t *group_of; // by value
    // While groups are found:
    Map latest;
    IrValue last_writes[IR_SPACE_PARAMETER + 1];
    uint32_t open_stores[OPEN_STORE_GROUPS];
    unsigned next_open;
    bool found;
};

static IrValue first_member(const Group *group) {
    IrValue first = UINT32_MAX;
    for (unsigned i = 0; i < WINDOW; i++)
        if (group->members[i]) first = MIN(first, group->members[i]);
    return first;
}

static bool can_join(const Vectorizer *self, const Group *group, const IrInst *inst, Access access, unsigned bytes) {
    if (!group->count || group->is_closed || (group->covered & bytes) || group->base != access.base ||
        group->start != (access.offset & -WINDOW))
        return false;
    IrValue first = first_member(group);
    const IrInst *leader = ir_inst(self->function, first);
    if (leader->op != inst->op || leader->block != inst->block || leader->flags != inst->flags ||
        leader->space != inst->space)
        return false;
    return inst->op == IR_STORE || (inst->flags & IR_READ_ONLY) || self->last_writes[inst->space] < first;
}

static uint32_t join_group(Vectorizer *self, IrValue value, Access access) {
    const IrInst *inst = ir_inst(self->function, value);
    unsigned at = (unsigned)(access.offset & (WINDOW - 1)), bytes = (unsigned)bits_mask((unsigned)access.size) << at;
    uint64_t key =
        hash_combine(hash_combine(0, map_pair_key(access.base, inst->op)), (uint64_t)(access.offset & -WINDOW)) | 1;
    uint64_t *latest = map_slot(self->arena, &self->latest, key);
    if (!can_join(self, &self->groups.items[*latest], inst, access, bytes)) {
        *latest = self->groups.count;
        array_push(self->arena, &self->groups, (Group){.base = access.base, .start = access.offset & -WINDOW});
        if (inst->op == IR_STORE) {
            uint32_t *open = &self->open_stores[self->next_open++ % OPEN_STORE_GROUPS];
            self->groups.items[*open].is_closed = true;
            *open = (uint32_t)*latest;
        }
    }
    Group *group = &self->groups.items[*latest];
    group->members[at] = value;
    group->covered |= (uint16_t)bytes;
    self->found |= ++group->count > 1;
    return self->group_of[value] = (uint32_t)*latest;
}

// A store may not be delayed past anything that could see or overwrite it.
static void close_stores(Vectorizer *self, const Access *access, uint32_t own_group) {
    for (unsigned i = 0; i < OPEN_STORE_GROUPS; i++) {
        Group *group = &self->groups.items[self->open_stores[i]];
        if (!group->count || group->is_closed || self->open_stores[i] == own_group) continue;
        Access window = {group->base, group->start, WINDOW,
                         (IrSpace)ir_inst(self->function, first_member(group))->space};
        group->is_closed =
            !access || opt_may_alias(self->module, self->function, &self->function->signature, *access, window);
    }
}

static void note_inst(Vectorizer *self, IrValue value) {
    const IrInst *inst = ir_inst(self->function, value);
    if (opt_is_single_access(inst)) {
        Access access = opt_access(self->function, inst);
        bool is_candidate =
            access.offset % access.size == 0 && inst->space != IR_SPACE_PARAMETER && inst->space != IR_SPACE_CONSTANT;
        uint32_t group = is_candidate ? join_group(self, value, access) : 0;
        if (!(inst->flags & IR_READ_ONLY)) close_stores(self, &access, group);
    } else if (ir_effects(self->module, inst)) {
        close_stores(self, NULL, 0);
    }
    unsigned written = opt_written_spaces(self->module, inst);
    for (unsigned space = 0; written && space <= IR_SPACE_LOCAL; space++)
        if (opt_spaces_of(space) & written) self->last_writes[space] = value;
}

Vectorizer *opt_find_vectors(Optimizer *optimizer, const IrFunction *function) {
    Arena *scratch = &optimizer->context->scratch;
    Vectorizer *self = arena_new(scratch, Vectorizer);
    *self = (Vectorizer){optimizer->module, function, scratch,
                         .group_of = arena_new_array(scratch, uint32_t, function->insts.count)};
    array_extend(scratch, &self->groups, 1);
    opt_for_each_value (value, function) {
        if (!ir_op_is(ir_inst(function, value)->op, IR_PURE)) note_inst(self, value);
    }
    return self->found ? self : NULL;
}

static IrType member_type(const Vectorizer *self, IrValue member) {
    return opt_moved_type(self->function, ir_inst(self->function, member));
}

// Takes the widest runs that are aligned and whole. A load may also read a hole, within an object known to be there.
static void cut_group(const Vectorizer *self, Group *group, unsigned base_align_log2) {
    unsigned declared = 0;
    for (unsigned at = 0; at < WINDOW; at++)
        if (group->members[at])
            declared =
                MAX(declared, MIN(ir_inst(self->function, group->members[at])->align_log2, bits_trailing_zeros(at)));
    bool is_load = ir_inst(self->function, first_member(group))->op == IR_LOAD;
    for (unsigned size = 1U << MIN(MAX(base_align_log2, declared), 4); size > 1; size /= 2) {
        for (unsigned start = 0; start < WINDOW; start += size) {
            unsigned count = 0,
                     bytes = (unsigned)__builtin_popcount(group->covered >> start & (unsigned)bits_mask(size));
            for (unsigned at = start; at < start + size; at++) count += group->members[at] != 0;
            bool is_whole = bytes == size || (is_load && 1U << declared >= size && bytes * 2 > size);
            if (!group->run_sizes[start] && count > 1 && is_whole) memset(group->run_sizes + start, (int)size, size);
        }
    }
    group->is_cut = true;
}

// The type of a run's elements: that of its members if they agree and are words, and otherwise an integer.
static IrType element_type(const Vectorizer *self, const IrValue *members, unsigned size) {
    unsigned types = 0;
    for (unsigned at = 0; at < size; at++)
        if (members[at]) types |= 1U << member_type(self, members[at]);
    return bits_is_power_of_two(types) && types >= 1 << IR_I32 ? (IrType)bits_log2(types)
                                                               : ir_integer_type(MIN(size, 4));
}

static void load_run(const Vectorizer *self, IrCopier *copier, IrInst load, IrValue address, const IrValue *members,
                     unsigned size) {
    IrBuilder *builder = copier->builder;
    IrType element = element_type(self, members, size);
    unsigned width = ir_type_size(element);
    load.type = width == size ? element : IR_TUPLE;
    load.mode = width == size ? 0 : element;
    load.detail = width == size ? 0 : size / width;
    IrValue vector = IR_EMIT(builder, load, address), words[4];
    for (unsigned i = 0; i < size / width; i++) words[i] = ir_result(builder, vector, i);
    for (unsigned at = 0; at < size; at++) {
        if (!members[at]) continue;
        IrType type = member_type(self, members[at]);
        IrValue value = words[at / width];
        if (ir_type_size(type) > width) value = ir_binary(builder, IR_PACK, value, words[at / width + 1]);
        if (ir_type_size(type) < width)
            value = ir_resize(builder, type, ir_binary_constant(builder, IR_LSHR, value, 8 * (uint64_t)(at % width)),
                              false);
        ir_copy_define(copier, members[at], ir_convert(builder, IR_BITCAST, type, value));
    }
}

static void store_run(const Vectorizer *self, IrCopier *copier, IrInst store, IrValue address, const IrValue *members,
                      unsigned size) {
    IrBuilder *builder = copier->builder;
    IrType element = element_type(self, members, size);
    unsigned width = ir_type_size(element);
    IrValue operands[5] = {address}, *words = operands + 1;
    for (unsigned at = 0; at < size; at++) {
        if (!members[at]) continue;
        IrValue value = ir_copy_value(copier, ir_inst(self->function, members[at])->operands[1]),
                *word = &words[at / width];
        unsigned member_size = ir_type_size(ir_type_of(builder, value));
        if (member_size == width) {
            *word = ir_convert(builder, IR_BITCAST, element, value);
            continue;
        }
        value = ir_convert(builder, IR_BITCAST, ir_integer_type(member_size), value);
        if (member_size > width)
            word[1] = ir_resize(builder, element, ir_binary_constant(builder, IR_LSHR, value, 32), false);
        value =
            ir_binary_constant(builder, IR_SHL, ir_resize(builder, element, value, false), 8 * (uint64_t)(at % width));
        *word = *word ? ir_binary(builder, IR_OR, *word, value) : value;
    }
    for (unsigned i = 0; i < size / width; i++) words[i] = opt_permute_bytes(builder, words[i]);
    ir_emit(builder, store, operands, 1 + size / width);
}

bool opt_vectorize_access(Vectorizer *self, IrCopier *copier, IrValue value) {
    Group *group = &self->groups.items[self->group_of[value]];
    if (group->count < 2) return false;
    IrInst inst = *ir_inst(self->function, value);
    IrValue base = ir_copy_value(copier, group->base);
    if (!group->is_cut) cut_group(self, group, bits_trailing_zeros(fold_possible_bits(copier->builder, base)));
    unsigned at = (unsigned)(opt_access(self->function, &inst).offset - group->start), size = group->run_sizes[at];
    if (!size) return false;
    const IrValue *members = group->members + (at & ~(size - 1));
    for (unsigned i = 0; i < size; i++)
        if (members[i] && (inst.op == IR_LOAD ? members[i] < value : members[i] > value)) return true;
    IrValue address = ir_binary_constant(copier->builder, IR_OFFSET, base, (uint64_t)group->start + (at & ~(size - 1)));
    inst.align_log2 = bits_log2(size);
    (inst.op == IR_LOAD ? load_run : store_run)(self, copier, inst, address, members, size);
    return true;
}
