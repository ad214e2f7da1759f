// Memory instructions. As in the PTX engine, an asynchronous copy is complete as soon as it is issued.
#include "emu/sass/engine.h"

static EmuSpace space_of(const WordInst *inst) {
    switch (inst->op) {
    case WORD_LDL:
    case WORD_STL: return EMU_LOCAL;
    case WORD_LDS:
    case WORD_STS:
    case WORD_LDSM:
    case WORD_STSM:
    case WORD_ATOMS:
    case WORD_ATOMS_CAS: return EMU_SHARED;
    case WORD_LD:
    case WORD_ST:
    case WORD_ATOM:
    case WORD_ATOM_CAS:
    case WORD_ATOM_REAL:
    case WORD_QSPC: return EMU_GENERIC;
    default: return EMU_GLOBAL;
    }
}

EMU_VECTORIZED static void addresses_of(Warp *warp, const WordInst *inst, Values addresses) {
    Values uniform;
    emu_sass_read(warp, &inst->a, addresses);
    emu_sass_read(warp, &inst->u, uniform);
    uint64_t offset = inst->offset + (inst->u.part ? 0 : uniform[0]);
    uint64_t width = space_of(inst) == EMU_LOCAL || space_of(inst) == EMU_SHARED ? UINT32_MAX : UINT64_MAX;
    for (int lane = 0; lane < EMU_LANES; lane++) addresses[lane] = (addresses[lane] + offset) & width;
}

static void locate(Warp *warp, const WordInst *inst, EmuMask mask, EmuAccess access, uint8_t **hosts) {
    Values addresses;
    addresses_of(warp, inst, addresses);
    emu_locate(&warp->base, mask, space_of(inst), access, word_access_size(inst), addresses, hosts);
}

static uint64_t extended(const WordInst *inst, uint64_t value) {
    uint32_t size = word_access_size(inst);
    return size < 4 ? emu_extend(value, 8 * (int)size, word_bit(inst, 73)) : value;
}

static void run_load(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t size = word_access_size(inst) / inst->d.width;
    uint8_t *hosts[EMU_LANES];
    locate(warp, inst, mask, EMU_READ, hosts);
    for (uint32_t i = 0; i < inst->d.width; i++) {
        Values values;
        WordOperand target = emu_sass_slice(inst->d, i, 1);
        emu_gather(values, mask, hosts, 4 * i, size, size < 4 && word_bit(inst, 73));
        emu_sass_write(warp, &target, mask, values);
    }
    warp->base.polled |= word_field(inst, 77, 4) > 4;
}

static void run_store(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t size = word_access_size(inst) / inst->b.width;
    uint8_t *hosts[EMU_LANES];
    locate(warp, inst, mask, EMU_WRITE, hosts);
    for (uint32_t i = 0; i < inst->b.width; i++) {
        Values values;
        WordOperand source = emu_sass_slice(inst->b, i, 1);
        emu_sass_read(warp, &source, values);
        emu_for_each_lane(lane, mask) emu_write(hosts[lane] + 4 * i, size, values[lane]);
    }
}

static void run_load_constant(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t size = word_access_size(inst);
    Values values;
    emu_sass_read(warp, &inst->a, values);
    if (size > 8) emu_sass_refuse(warp, mask, "a constant load has at most 64 bits");
    emu_for_each_lane(lane, mask) {
        uint32_t offset = values[lane] + inst->offset + inst->b.value;
        if (offset % size)
            emu_fault(&warp->base, lane, EMU_MISALIGNED, "misaligned read of %u bytes at constant address 0x%x", size,
                      offset);
        values[lane] = extended(inst, emu_sass_constant(warp, inst->b.index, offset, size));
    }
    emu_sass_write(warp, &inst->d, mask, values);
}

static bool is_real(const WordInst *inst) { return inst->op >= WORD_ATOM_REAL && inst->op <= WORD_REDG_REAL; }

static uint64_t updated(const WordInst *inst, uint64_t old, uint64_t b, uint64_t c) {
    int width = 8 * (int)word_access_size(inst);
    unsigned type = word_field(inst, 73, 4),
             operation = word_field(inst, 87, inst->op == WORD_REDG || is_real(inst) ? 3 : 4);
    if (inst->c.file) return old == b ? c : old;
    if (!is_real(inst))
        return emu_combine_integers(operation > EMU_EXCHANGE ? EMU_ADD : operation, width, type & 1, old, b);
    EmuMode mode = {type < 3 ? EMU_F16 : type < 6 ? EMU_BF16 : type < 15 ? EMU_F32 : EMU_F64};
    mode.flush = mode.format == EMU_F32;
    return emu_combine_reals(operation, width, mode, old, b);
}

// Shared memory has only 32-bit integer updates and swaps. A generic atomic says in P whether it could be done.
static void run_atomic(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t size = word_access_size(inst);
    if (size > 8) emu_sass_refuse(warp, mask, "atomics of 128 bits are not emulated");
    Values b, c, results;
    addresses_of(warp, inst, results);
    emu_for_each_lane(lane, mask) if (emu_space_of(results[lane]) == EMU_LOCAL && !word_is_variable(&inst->p))
        emu_fault(&warp->base, lane, EMU_BAD_ADDRESS, "an atomic in local memory");
    uint8_t *hosts[EMU_LANES];
    emu_sass_read(warp, &inst->b, b);
    emu_sass_read(warp, &inst->c, c);
    locate(warp, inst, mask, EMU_WRITE, hosts);
    EmuMask done = 0;
    emu_for_each_lane(lane, mask) {
        bool is_limited = space_of(inst) == EMU_GENERIC && emu_is_shared(&warp->base, hosts[lane]);
        bool swaps = inst->c.file || word_field(inst, 87, 4) == EMU_EXCHANGE;
        if (is_limited && !swaps && (size > 4 || is_real(inst))) continue;
        uint64_t old = emu_read(hosts[lane], size);
        emu_write(hosts[lane], size, updated(inst, old, b[lane], c[lane]));
        results[lane] = inst->c.file && word_bit(inst, 87) ? old == b[lane] : old; // .CAST tells whether it stored
        warp->base.polled |= emu_read(hosts[lane], size) == old;
        done |= 1u << lane;
    }
    emu_sass_write(warp, &inst->d, done, results);
    emu_sass_set(warp, &inst->p, mask, done);
}

static void run_query_space(Warp *warp, const WordInst *inst, EmuMask mask) {
    static const EmuSpace spaces[] = {EMU_GLOBAL, EMU_LOCAL, EMU_SHARED, EMU_SHARED};
    Values addresses;
    addresses_of(warp, inst, addresses);
    EmuMask holds = 0;
    emu_for_each_lane(lane, mask) {
        addresses[lane] = emu_space_of(addresses[lane]) == spaces[word_field(inst, 73, 2)];
        holds |= addresses[lane] << lane;
    }
    emu_sass_write(warp, &inst->d, mask, addresses);
    emu_sass_set(warp, &inst->p, mask, holds);
}

// With .ZFILL, the low bits of the source address count the bytes at the end that are zeroed and not copied.
static void run_copy(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t size = word_access_size(inst);
    Values sources, targets;
    addresses_of(warp, inst, sources);
    emu_sass_read(warp, &inst->b, targets);
    EmuMask copies = emu_sass_test(warp, &inst->x);
    emu_for_each_lane(lane, mask) {
        uint32_t zeros = word_bit(inst, 82) ? sources[lane] % size : 0, taken = copies >> lane & 1 ? size - zeros : 0;
        uint32_t target = targets[lane] + word_signed_field(inst, 44, 20);
        uint8_t *host = memset(emu_locate_one(&warp->base, lane, EMU_SHARED, EMU_WRITE, size, target), 0, size);
        if (taken == size)
            memcpy(host, emu_locate_one(&warp->base, lane, EMU_GLOBAL, EMU_READ, size, sources[lane]), size);
        for (uint32_t i = 0; taken < size && i < taken; i++)
            host[i] = *emu_locate_one(&warp->base, lane, EMU_GLOBAL, EMU_READ, 1, sources[lane] - zeros + i);
    }
}

static void run_tiles(Warp *warp, const WordInst *inst, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    Values addresses;
    addresses_of(warp, inst, addresses);
    EmuFragment tiles;
    bool loads = inst->op == WORD_LDSM;
    if (!loads) emu_sass_read_fragment(warp, inst->b, 1, &tiles);
    emu_move_tiles(&warp->base, EMU_SHARED, loads ? EMU_READ : EMU_WRITE, addresses, word_access_size(inst) / 4,
                   word_bit(inst, 78), &tiles);
    if (loads) emu_sass_write_fragment(warp, inst->d, 1, &tiles);
}

static void run_nothing(Warp *warp, const WordInst *inst, EmuMask mask) { (void)warp, (void)inst, (void)mask; }

Handler *const emu_sass_access_ops[WORD_OP_COUNT] = {
    [WORD_LD] = run_load,
    [WORD_LDG] = run_load,
    [WORD_LDL] = run_load,
    [WORD_LDS] = run_load,
    [WORD_LDC] = run_load_constant,
    [WORD_ULDC] = run_load_constant,
    [WORD_ULDC_INDEXED] = run_load_constant,
    [WORD_ST... WORD_STS] = run_store,
    [WORD_ATOM... WORD_REDG] = run_atomic,
    [WORD_ATOM_REAL... WORD_ATOMG_CAS] = run_atomic,
    [WORD_QSPC] = run_query_space,
    [WORD_LDGSTS] = run_copy,
    [WORD_LDSM] = run_tiles,
    [WORD_STSM] = run_tiles,
    [WORD_NOP] = run_nothing,
    [WORD_PREEXIT] = run_nothing,
    [WORD_ACQBULK] = run_nothing,
    [WORD_CCTL] = run_nothing,
    [WORD_MEMBAR] = run_nothing,
    [WORD_ERRBAR] = run_nothing,
    [WORD_DEPBAR] = run_nothing,
    [WORD_LDGDEPBAR] = run_nothing,
};
