// Writes the instructions that touch memory or other threads.
#include "ptx/write/writer.h"

enum { FIRST_WITH_READ_ONLY_CACHE = 32, FIRST_WITH_MEMORY_MODEL = 70 };

static const char orders[][10] = {[IR_ORDER_RELAXED] = ".relaxed",
                                  [IR_ORDER_ACQUIRE] = ".acquire",
                                  [IR_ORDER_RELEASE] = ".release",
                                  [IR_ORDER_ACQUIRE_RELEASE] = ".acq_rel",
                                  [IR_ORDER_SEQUENTIAL] = ".sc"};
static const char scopes[][10] = {
    [IR_SCOPE_DEVICE] = ".gpu", [IR_SCOPE_BLOCK] = ".cta", [IR_SCOPE_CLUSTER] = ".cluster", [IR_SCOPE_SYSTEM] = ".sys"};

const char *ptx_space_suffix(unsigned space) {
    static const char suffixes[][8] = {[IR_SPACE_GLOBAL] = ".global",
                                       [IR_SPACE_SHARED] = ".shared",
                                       [IR_SPACE_CONSTANT] = ".const",
                                       [IR_SPACE_LOCAL] = ".local",
                                       [IR_SPACE_PARAMETER] = ".param"};
    return suffixes[space];
}

static const char *space_of(const PtxWriter *writer, const IrInst *inst) {
    return ptx_space_suffix(!inst->space && writer->architecture < PTX_FERMI ? IR_SPACE_GLOBAL : inst->space);
}

static void write_fence(PtxWriter *writer, IrOrder order, IrScope scope) {
    if (writer->architecture >= FIRST_WITH_MEMORY_MODEL && (order != IR_ORDER_SEQUENTIAL || scope == IR_SCOPE_CLUSTER))
        ptx_line(writer, "fence%s%s", orders[order == IR_ORDER_SEQUENTIAL ? order : IR_ORDER_ACQUIRE_RELEASE],
                 scopes[scope]);
    else
        ptx_line(writer, "membar%s", scope == IR_SCOPE_DEVICE ? ".gl" : scopes[scope]);
}

// Where the instruction cannot carry its ordering, fences around it do.
static bool needs_fence(const PtxWriter *writer, const IrInst *inst, bool is_before) {
    if (inst->order <= IR_ORDER_RELAXED) return false;
    if (writer->architecture >= FIRST_WITH_MEMORY_MODEL) return is_before && inst->order == IR_ORDER_SEQUENTIAL;
    return inst->order != (is_before ? IR_ORDER_ACQUIRE : IR_ORDER_RELEASE);
}

// Writes the mnemonic as far as the state space, and gives the address.
static PtxAddress start_access(PtxWriter *writer, const IrInst *inst, const char *opcode, IrOrder strongest) {
    PtxAddress address = ptx_match_address(writer, inst);
    if (ptx_is_immediate(ptx_inst(writer, address.base))) address.reg = ptx_virtual_of(writer, address.base);
    if (needs_fence(writer, inst, true)) write_fence(writer, inst->order, inst->scope);
    bool is_shareable = inst->space <= IR_SPACE_SHARED, is_atomic = inst->op == IR_ATOMIC;
    bool is_ordered = is_shareable && writer->architecture >= FIRST_WITH_MEMORY_MODEL && inst->order > is_atomic;
    const char *order = "", *scope = is_ordered || (is_atomic && inst->scope) ? scopes[inst->scope] : "";
    if (is_ordered)
        order = orders[inst->order == IR_ORDER_RELAXED ? inst->order
                       : is_atomic                     ? MIN(inst->order, strongest)
                                                       : strongest];
    else if (is_shareable && !is_atomic && (inst->order || (inst->flags & IR_VOLATILE)))
        order = ".volatile";
    ptx_put(writer, "\t%s%s%s%s", opcode, order, scope, space_of(writer, inst));
    return address;
}

static void write_load(PtxWriter *writer, IrValue value, const IrInst *inst) {
    PtxAddress address = start_access(writer, inst, "ld", IR_ORDER_ACQUIRE);
    if ((inst->flags & (IR_READ_ONLY | IR_VOLATILE)) == IR_READ_ONLY && !inst->order &&
        inst->space == IR_SPACE_GLOBAL && writer->architecture >= FIRST_WITH_READ_ONLY_CACHE)
        ptx_put(writer, ".nc");
    if (inst->type == IR_TUPLE) {
        ptx_put(writer, ".v%u%s {", inst->detail, ptx_memory_suffix(inst->mode));
        for (uint32_t i = 0; i < inst->detail; i++) {
            ptx_add_result(writer, value, i, inst->mode);
            ptx_put(writer, i ? ", %r" : "%r", ptx_result_register(writer, value, i));
        }
        ptx_put(writer, "}, [%a];\n", address);
    } else if (ptx_inst(writer, writer->values[value].home)->op == IR_SIGN_EXTEND) {
        ptx_put(writer, ".s%u %v, [%a];\n", ir_type_bits(inst->type), value, address);
    } else {
        ptx_put(writer, "%s %v, [%a];\n", ptx_memory_suffix(inst->type), value, address);
    }
}

static void write_store(PtxWriter *writer, const IrInst *inst) {
    IrList operands = ir_operands(writer->function, inst);
    const char *type = ptx_memory_suffix(ptx_inst(writer, operands.items[1])->type);
    PtxAddress address = start_access(writer, inst, "st", IR_ORDER_RELEASE);
    if (operands.count == 2) {
        ptx_put(writer, "%s [%a], %v;\n", type, address, ptx_match_stored(writer, inst));
        return;
    }
    ptx_put(writer, ".v%u%s [%a], {%v", operands.count - 1, type, address, operands.items[1]);
    for (uint32_t i = 2; i < operands.count; i++) ptx_put(writer, ", %v", operands.items[i]);
    ptx_put(writer, "};\n");
}

static void write_atomic(PtxWriter *writer, IrValue value, const IrInst *inst) {
    static const char operations[][8] = {
        [IR_ATOMIC_ADD] = "add.u",       [IR_ATOMIC_SMIN] = "min.s",      [IR_ATOMIC_SMAX] = "max.s",
        [IR_ATOMIC_UMIN] = "min.u",      [IR_ATOMIC_UMAX] = "max.u",      [IR_ATOMIC_INCREMENT] = "inc.u",
        [IR_ATOMIC_DECREMENT] = "dec.u", [IR_ATOMIC_AND] = "and.b",       [IR_ATOMIC_OR] = "or.b",
        [IR_ATOMIC_XOR] = "xor.b",       [IR_ATOMIC_EXCHANGE] = "exch.b", [IR_ATOMIC_COMPARE_EXCHANGE] = "cas.b"};
    PtxAddress address = start_access(writer, inst, "atom", IR_ORDER_ACQUIRE_RELEASE);
    const char *operation =
        inst->mode == IR_ATOMIC_ADD && ir_type_is_float(inst->type) ? "add.f" : operations[inst->mode];
    ptx_put(writer, inst->count == 3 ? ".%s%u %v, [%a], %v, %v;\n" : ".%s%u %v, [%a], %v;\n", operation,
            ir_type_bits(inst->type), value, address, inst->operands[1], inst->operands[2]);
}

// cvta works on 64 bits, while addresses in the small spaces have 32.
static void write_address_conversion(PtxWriter *writer, IrValue value, const IrInst *inst) {
    PtxVirtual source = ptx_virtual_of(writer, inst->operands[0]);
    const char *direction = inst->op == IR_TO_SPACE ? ".to" : "", *space = ptx_space_suffix(inst->space);
    if (inst->space == IR_SPACE_GLOBAL) {
        if (writer->architecture < PTX_FERMI)
            ptx_line(writer, "mov.b64 %v, %r", value, source);
        else
            ptx_line(writer, "cvta%s.global.u64 %v, %r", direction, value, source);
        return;
    }
    PtxVirtual wide = ptx_new_virtual(writer, IR_I64);
    if (inst->op == IR_TO_SPACE) {
        ptx_line(writer, "cvta.to%s.u64 %r, %r", space, wide, source);
        ptx_line(writer, "cvt.u32.u64 %v, %r", value, wide);
    } else {
        ptx_line(writer, "cvt.u64.u32 %r, %r", wide, source);
        ptx_line(writer, "cvta%s.u64 %v, %r", space, value, wide);
    }
}

static void write_collective(PtxWriter *writer, IrValue value, const IrInst *inst) {
    static const char shuffles[][5] = {
        [IR_SHUFFLE_INDEX] = "idx", [IR_SHUFFLE_UP] = "up", [IR_SHUFFLE_DOWN] = "down", [IR_SHUFFLE_XOR] = "bfly"};
    static const char votes[][11] = {[IR_VOTE_ALL] = "all.pred",
                                     [IR_VOTE_ANY] = "any.pred",
                                     [IR_VOTE_UNIFORM] = "uni.pred",
                                     [IR_VOTE_BALLOT] = "ballot.b32"};
    IrList list = ir_operands(writer->function, inst);
    const IrValue *operands = list.items;
    switch (inst->op) {
    case IR_BARRIER:
        ptx_line(writer, list.count == 2 ? "bar.sync %v, %v" : "bar.sync %v", operands[0], operands[1]);
        break;
    case IR_WARP_BARRIER: ptx_line(writer, "bar.warp.sync %v", operands[0]); break;
    case IR_SHUFFLE:
        ptx_line(writer, "shfl.sync.%s.b32 %v, %r, %v, %v, %v", shuffles[inst->mode], value,
                 ptx_virtual_of(writer, operands[0]), operands[1], operands[2], operands[3]);
        break;
    case IR_VOTE:
        ptx_line(writer, "vote.sync.%s %v, %r, %v", votes[inst->mode], value, ptx_virtual_of(writer, operands[0]),
                 operands[1]);
        break;
    default: diagnostic_internal(writer->context, "'%s' reached the PTX writer", ir_ops[inst->op].text);
    }
}

void ptx_write_access(PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    switch (inst->op) {
    case IR_LOAD: write_load(writer, value, inst); break;
    case IR_STORE: write_store(writer, inst); break;
    case IR_ATOMIC: write_atomic(writer, value, inst); break;
    case IR_FENCE: write_fence(writer, inst->order, inst->scope); return;
    case IR_TO_GENERIC:
    case IR_TO_SPACE: write_address_conversion(writer, value, inst); return;
    case IR_IS_IN_SPACE:
        ptx_line(writer, "isspacep%s %v, %r", ptx_space_suffix(inst->space), value,
                 ptx_virtual_of(writer, inst->operands[0]));
        return;
    default: write_collective(writer, value, inst); return;
    }
    if (needs_fence(writer, inst, false)) write_fence(writer, inst->order, inst->scope);
}
