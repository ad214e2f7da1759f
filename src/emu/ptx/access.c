// Memory instructions. Threads take turns and see one memory, so fences and cache hints have nothing to do,
// and an asynchronous copy is complete as soon as it is issued.
#include "emu/ptx/engine.h"

EMU_VECTORIZED void emu_ptx_addresses(const Warp *warp, const Step *step, uint32_t operand,
                                      uint64_t addresses[restrict EMU_LANES]) {
    const uint64_t *base = operand_row(warp, step, operand);
    uint64_t width = step->access.is_short ? UINT32_MAX : UINT64_MAX, offset = step->access.offset;
    uint64_t origin = step->access.in_parameters  ? (uintptr_t)warp->base.grid->parameters
                      : step->access.in_constants ? (uintptr_t)warp->module->constant_bank
                                                  : 0;
    for (int lane = 0; lane < EMU_LANES; lane++) addresses[lane] = ((base[lane] + offset) & width) + origin;
}

// Every step here has its address right after its results.
static void locate(Warp *warp, const Step *step, EmuMask mask, EmuAccess access, uint32_t size, uint8_t **hosts) {
    Row addresses;
    emu_ptx_addresses(warp, step, step->result_count, addresses);
    emu_locate(&warp->base, mask, step->access.space, access, size, addresses, hosts);
}

static void run_load(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t size = step->width / 8;
    uint8_t *hosts[EMU_LANES];
    locate(warp, step, mask, EMU_READ, size * step->result_count, hosts);
    for (uint32_t i = 0; i < step->result_count; i++)
        emu_gather(operand_row(warp, step, i), mask, hosts, i * size, size, step->is_signed);
    warp->base.polled |= step->access.polls;
}

static void run_store(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t size = step->width / 8, count = step->operand_count - 1;
    uint8_t *hosts[EMU_LANES];
    locate(warp, step, mask, EMU_WRITE, size * count, hosts);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *in = operand_row(warp, step, 1 + i);
        emu_for_each_lane(lane, mask) emu_write(hosts[lane] + i * size, size, in[lane]);
    }
}

enum { COMPARE_AND_SWAP = EMU_EXCHANGE + 1, MAX_ELEMENTS = 8 };

static void run_atomic(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t size = step->width / 8, count = step->result_count, first = count + 1;
    uint8_t *hosts[EMU_LANES];
    locate(warp, step, mask, EMU_WRITE, size * count, hosts);
    emu_for_each_lane(lane, mask) {
        uint64_t old[MAX_ELEMENTS];
        bool matches = true, changed = false;
        for (uint32_t i = 0; i < count; i++) {
            old[i] = emu_read(hosts[lane] + i * size, size);
            matches &= old[i] == emu_zero_extend(operand_row(warp, step, first + i)[lane], step->width);
        }
        EmuMode mode = step->mode;
        mode.flush = mode.format == EMU_F32 && !emu_is_shared(&warp->base, hosts[lane]);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t operand = operand_row(warp, step, first + i)[lane];
            uint64_t updated = step->variant == COMPARE_AND_SWAP
                                   ? (matches ? operand_row(warp, step, first + count + i)[lane] : old[i])
                               : step->access.is_real
                                   ? emu_combine_reals(step->variant, step->width, mode, old[i], operand)
                                   : emu_combine_integers(step->variant, step->width, step->is_signed, old[i], operand);
            emu_write(hosts[lane] + i * size, size, updated);
            changed |= emu_zero_extend(updated, step->width) != old[i];
        }
        for (uint32_t i = 0; i < count; i++) operand_row(warp, step, i)[lane] = old[i];
        warp->base.polled |= !changed;
    }
}

uint8_t emu_ptx_combiner(const PtxInstruction *instruction) {
    static const uint8_t combiners[PTX_MOD_COUNT] = {
        [PTX_MOD_ADD] = EMU_ADD,         [PTX_MOD_MIN] = EMU_MIN,       [PTX_MOD_MAX] = EMU_MAX,
        [PTX_MOD_AND] = EMU_AND,         [PTX_MOD_INC] = EMU_INCREMENT, [PTX_MOD_DEC] = EMU_DECREMENT,
        [PTX_MOD_OR] = EMU_OR,           [PTX_MOD_XOR] = EMU_XOR,       [PTX_MOD_EXCH] = EMU_EXCHANGE,
        [PTX_MOD_CAS] = COMPARE_AND_SWAP};
    return combiners[ptx_modifier(instruction, PTX_CLASS_OPERATION)];
}

static bool decode_transfer(Decoder *decoder, Handler *run) {
    const PtxInstruction *instruction = decoder->instruction;
    PtxType type = instruction->types[0];
    uint32_t bits = ptx_types[type].bits, count = instruction->vector * (bits == 128 ? 2 : 1), next = 0;
    if (bits < 8 || count > MAX_ELEMENTS || ptx_has(instruction, PTX_MOD_ASYNC) || ptx_has(instruction, PTX_MOD_BULK))
        return false;
    bool has_result = run != run_store && instruction->opcode != PTX_OP_RED;
    if (has_result && emu_ptx_push_operand(decoder, next++, type) != count) return false;
    for (uint32_t i = 0; instruction->opcode == PTX_OP_RED && i < count; i++)
        emu_ptx_push(decoder, emu_ptx_temporary(decoder));
    Step address = emu_ptx_push_address(decoder, next++, ptx_modifier(instruction, PTX_CLASS_SPACE));
    for (uint32_t values = run == run_load ? 0 : 1 + ptx_has(instruction, PTX_MOD_CAS); values; values--)
        if (emu_ptx_push_operand(decoder, next++, type) != count) return false;
    Step *step = emu_ptx_emit(decoder, run, type, run == run_store ? 0 : count);
    step->width = bits > 64 ? 64 : bits;
    step->variant = emu_ptx_combiner(instruction);
    step->access = address.access;
    step->access.is_real = ptx_types[type].class == PTX_FLOATING;
    step->access.polls = ptx_modifier(instruction, PTX_CLASS_ORDER) > PTX_MOD_WEAK ||
                         ptx_has(instruction, PTX_MOD_CV) || ptx_has(instruction, PTX_MOD_CG);
    return true;
}

// ---- Asynchronous copies

// The operands are the destination, the source as a global address, and how many bytes come from it.
static void run_copy(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t size = step->variant;
    uint8_t *hosts[EMU_LANES];
    locate(warp, step, mask, EMU_WRITE, size, hosts);
    emu_for_each_lane(lane, mask) {
        uint64_t source = operand_row(warp, step, 1)[lane] + operand_row(warp, step, 2)[lane];
        uint32_t limit = operand_row(warp, step, 3)[lane];
        uint32_t taken = step->width == 1 ? (limit & 1 ? 0 : size) : limit < size ? limit : size;
        if (taken == size)
            memcpy(hosts[lane], emu_locate_one(&warp->base, lane, EMU_GLOBAL, EMU_READ, size, source), size);
        for (uint32_t i = 0; taken < size && i < size; i++)
            hosts[lane][i] = i < taken ? *emu_locate_one(&warp->base, lane, EMU_GLOBAL, EMU_READ, 1, source + i) : 0;
    }
}

static bool decode_copy(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    const PtxOperand *operands = instruction->operands;
    if (instruction->operand_count < 3 || operands[2].kind != PTX_OPERAND_INTEGER) return false;
    uint64_t size = operands[2].bits;
    if (size != 4 && size != 8 && size != 16) return false;
    Step target = emu_ptx_push_address(decoder, 0, PTX_MOD_SHARED),
         source = emu_ptx_push_address(decoder, 1, PTX_MOD_GLOBAL);
    emu_ptx_push(decoder, emu_ptx_constant(decoder, source.access.offset));
    uint32_t limit = instruction->operand_count > 3u + ptx_has(instruction, PTX_MOD_L2_CACHE_HINT) ? 3 : 2;
    emu_ptx_push_operand(decoder, limit, PTX_TYPE_U32);
    bool is_register = operands[limit].kind == PTX_OPERAND_REGISTER;
    PtxType type = is_register ? decoder->routine->function->registers.items[operands[limit].index].type : PTX_TYPE_U32;
    Step *step = emu_ptx_emit(decoder, run_copy, type, 0);
    step->access = target.access;
    step->variant = size;
    return true;
}

// ---- Barrier objects in shared memory

typedef struct {
    uint64_t expected : 20, pending : 20, transfers : 23, phase : 1;
} BarrierObject;

static void store_barrier(uint8_t *host, BarrierObject barrier) {
    if (!barrier.pending && !barrier.transfers)
        barrier = (BarrierObject){barrier.expected, barrier.expected, 0, !barrier.phase};
    memcpy(host, &barrier, sizeof barrier);
}

static uint64_t update_barrier(Warp *warp, const PtxInstruction *instruction, uint8_t *host, uint64_t operand) {
    BarrierObject barrier, token;
    uint64_t before = emu_read(host, 8);
    memcpy(&barrier, host, sizeof barrier);
    memcpy(&token, &operand, sizeof token);
    if (ptx_has(instruction, PTX_MOD_TEST_WAIT) || ptx_has(instruction, PTX_MOD_TRY_WAIT)) {
        warp->base.polled = true;
        return barrier.phase != (ptx_has(instruction, PTX_MOD_PARITY) ? operand & 1 : token.phase);
    }
    if (ptx_has(instruction, PTX_MOD_INIT)) barrier = (BarrierObject){operand, operand};
    if (ptx_has(instruction, PTX_MOD_COMPLETE_TX)) barrier.transfers -= operand;
    if (ptx_has(instruction, PTX_MOD_EXPECT_TX)) barrier.transfers += operand, operand = 1;
    if (ptx_has(instruction, PTX_MOD_ARRIVE_DROP)) barrier.expected -= operand;
    if (ptx_has(instruction, PTX_MOD_ARRIVE_DROP) || ptx_has(instruction, PTX_MOD_ARRIVE)) barrier.pending -= operand;
    store_barrier(host, barrier);
    return before;
}

static void run_barrier_object(Warp *warp, const Step *step, EmuMask mask) {
    uint8_t *hosts[EMU_LANES];
    locate(warp, step, mask, EMU_WRITE, sizeof(BarrierObject), hosts);
    emu_for_each_lane(lane, mask) operand_row(warp, step, 0)[lane] =
        update_barrier(warp, step->instruction, hosts[lane], operand_row(warp, step, 2)[lane]);
}

static bool decode_barrier_object(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    if (ptx_has(instruction, PTX_MOD_PENDING_COUNT) || !instruction->operand_count) return false;
    if (ptx_has(instruction, PTX_MOD_INVAL)) return true;
    uint32_t next = 0;
    if (instruction->operands[0].kind == PTX_OPERAND_ADDRESS)
        emu_ptx_push(decoder, emu_ptx_temporary(decoder));
    else
        emu_ptx_push_operand(decoder, next++, PTX_TYPE_B64);
    Step address = emu_ptx_push_address(decoder, next++, ptx_modifier(instruction, PTX_CLASS_SPACE));
    if (!emu_ptx_push_operand(decoder, next, PTX_TYPE_B64)) emu_ptx_push(decoder, emu_ptx_constant(decoder, 1));
    emu_ptx_emit(decoder, run_barrier_object, PTX_TYPE_B64, 1)->access = address.access;
    return true;
}

// The operands are three addresses, of the destination, the source and any barrier, and then the size.
static void run_bulk_copy(Warp *warp, const Step *step, EmuMask mask) {
    enum { PIECE = 16 };
    EmuWarp *base = &warp->base;
    EmuSpace to = step->variant, from = to == EMU_SHARED ? EMU_GLOBAL : EMU_SHARED;
    emu_for_each_lane(lane, mask) {
        uint64_t target = operand_row(warp, step, 0)[lane], source = operand_row(warp, step, 1)[lane];
        uint32_t size = operand_row(warp, step, 3)[lane];
        for (uint32_t at = 0; at < size; at += PIECE)
            memcpy(emu_locate_one(base, lane, to, EMU_WRITE, PIECE, target + at),
                   emu_locate_one(base, lane, from, EMU_READ, PIECE, source + at), PIECE);
        if (to != EMU_SHARED) continue;
        BarrierObject barrier;
        uint8_t *host =
            emu_locate_one(base, lane, EMU_SHARED, EMU_WRITE, sizeof barrier, operand_row(warp, step, 2)[lane]);
        memcpy(&barrier, host, sizeof barrier);
        barrier.transfers -= size;
        store_barrier(host, barrier);
    }
}

static void run_address(Warp *warp, const Step *step, EmuMask mask) {
    Row addresses;
    emu_ptx_addresses(warp, step, 1, addresses);
    emu_for_each_lane(lane, mask) operand_row(warp, step, 0)[lane] = addresses[lane];
}

static Slot whole_address(Decoder *decoder, uint32_t index) {
    Slot slot = emu_ptx_temporary(decoder);
    emu_ptx_push(decoder, slot);
    Step address = emu_ptx_push_address(decoder, index, PTX_MOD_NONE);
    emu_ptx_emit(decoder, run_address, PTX_TYPE_B64, 1)->access = address.access;
    return slot;
}

// Between global and shared memory. The forms with no copy in them commit or wait.
static bool decode_bulk_copy(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    bool has_barrier = ptx_has(instruction, PTX_MOD_COMPLETE_TX);
    if (instruction->operand_count < 2) return true;
    if (!ptx_has(instruction, PTX_MOD_GLOBAL) || instruction->types[0] ||
        ptx_modifier(instruction, PTX_CLASS_GEOMETRY) ||
        instruction->operand_count != 3u + has_barrier + ptx_has(instruction, PTX_MOD_L2_CACHE_HINT))
        return false;
    Slot target = whole_address(decoder, 0), source = whole_address(decoder, 1);
    Slot addresses[] = {target, source, has_barrier ? whole_address(decoder, 3) : 0};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) emu_ptx_push(decoder, addresses[i]);
    emu_ptx_push_operand(decoder, 2, PTX_TYPE_U32);
    emu_ptx_emit(decoder, run_bulk_copy, PTX_TYPE_NONE, 0)->variant = has_barrier ? EMU_SHARED : EMU_GLOBAL;
    return true;
}

static bool decode_cp(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    if (ptx_has(instruction, PTX_MOD_BULK)) return decode_bulk_copy(decoder);
    if (ptx_has(instruction, PTX_MOD_MBARRIER))
        return !ptx_has(instruction, PTX_MOD_NOINC) || decode_barrier_object(decoder);
    return !ptx_modifier(instruction, PTX_CLASS_SPACE) || decode_copy(decoder);
}

// ---- The stack

static void run_stack(Warp *warp, const Step *step, EmuMask mask) {
    uint64_t *value = operand_row(warp, step, 0);
    emu_for_each_lane(lane, mask) {
        uint64_t floor = warp->base.stack_floor[lane];
        if (step->instruction->opcode == PTX_OP_STACKRESTORE) floor = (uint32_t)value[lane];
        if (step->instruction->opcode == PTX_OP_ALLOCA) {
            uint64_t alignment = step->operand_count > 2 ? operand_row(warp, step, 2)[lane] : 8;
            floor = (floor - emu_zero_extend(operand_row(warp, step, 1)[lane], step->width)) & -alignment;
        }
        emu_reserve_stack(&warp->base, lane, EMU_STACK_TOP - floor);
        value[lane] = warp->base.stack_floor[lane] = floor;
    }
}

static void run_sleep(Warp *warp, const Step *step, EmuMask mask) {
    warp->base.grid->clock += (uint32_t)operand_row(warp, step, 0)[__builtin_ctz(mask)];
    warp->base.polled = true;
}

bool emu_ptx_decode_access(Decoder *decoder) {
    switch (decoder->instruction->opcode) {
    case PTX_OP_LD:
    case PTX_OP_LDU: return decode_transfer(decoder, run_load);
    case PTX_OP_ST: return decode_transfer(decoder, run_store);
    case PTX_OP_ATOM:
    case PTX_OP_RED: return decode_transfer(decoder, run_atomic);
    case PTX_OP_CP: return decode_cp(decoder);
    case PTX_OP_MBARRIER: return decode_barrier_object(decoder);
    case PTX_OP_ALLOCA:
    case PTX_OP_STACKSAVE:
    case PTX_OP_STACKRESTORE: return emu_ptx_emit_with(decoder, run_stack);
    case PTX_OP_NANOSLEEP: return emu_ptx_emit_with(decoder, run_sleep);
    case PTX_OP_APPLYPRIORITY:
    case PTX_OP_CREATEPOLICY:
    case PTX_OP_DISCARD:
    case PTX_OP_FENCE:
    case PTX_OP_GRIDDEPCONTROL:
    case PTX_OP_MEMBAR:
    case PTX_OP_PMEVENT:
    case PTX_OP_PREFETCH:
    case PTX_OP_PREFETCHU:
    case PTX_OP_SETMAXNREG: return true;
    default: return false;
    }
}
