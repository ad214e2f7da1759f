// Control flow within a warp. A branch splits a group of lanes, and the newest group runs until it waits or exits.
// Groups join only at BSYNC and WARPSYNC. A group gives way to its siblings only if it runs YIELD or NANOSLEEP, and a
// BSYNC does not wait for lanes that have given way or that are blocked elsewhere, as they may be after a BREAK; those
// pass it later. So code that relies on any other convergence goes wrong here.
#include "emu/sass/engine.h"
#include <inttypes.h>

enum { FIRST_ARGUMENT = 4, FIRST_PRESERVED = 16, RETURN_ADDRESS = 20 };

static uint32_t index_of(const Warp *warp, const WordInst *inst) { return inst - warp->kernel->code; }

static void push(Warp *warp, Group group) {
    if (group.mask) warp->groups[warp->group_count++] = group;
}

// Adds lanes to the group at the same instruction among those from `first` on, or makes one.
static void join(Warp *warp, uint32_t first, EmuMask mask, uint32_t at) {
    while (first < warp->group_count && warp->groups[first].at != at) first++;
    if (first == warp->group_count)
        push(warp, (Group){mask, at});
    else
        warp->groups[first].mask |= mask;
}

static EmuMask lanes_in(const Warp *warp, GroupState state) {
    EmuMask lanes = 0;
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
        if (group->state == state) lanes |= group->mask;
    return lanes;
}

// Takes lanes out of their groups, and gives what they were in `taken`.
static uint32_t take(Warp *warp, EmuMask lanes, Group *taken) {
    uint32_t kept = 0, count = 0;
    for (uint32_t i = 0; i < warp->group_count; i++) {
        Group group = warp->groups[i];
        if (group.mask & lanes) taken[count++] = (Group){group.mask & lanes, group.at};
        if (group.mask &= ~lanes) warp->groups[kept++] = group;
    }
    warp->group_count = kept;
    return count;
}

// Lets waiting lanes go on, as one group for each instruction; a collective section is run by all of them together.
static void release(Warp *warp, EmuMask lanes) {
    Group taken[EMU_LANES];
    uint32_t count = take(warp, lanes, taken), first = warp->group_count;
    for (uint32_t i = 0; i < count; i++) {
        const WordInst *inst = &warp->kernel->code[taken[i].at];
        bool is_collective = inst->op == WORD_WARPSYNC && word_bit(inst, 86);
        join(warp, first, taken[i].mask, (is_collective ? taken[0].at : taken[i].at) + 1);
    }
}

static void release_convergence_barrier(Warp *warp, uint32_t barrier) {
    EmuMask arrived = 0, *members = &warp->convergence[barrier];
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
        if (group->state == AT_BSYNC && word_field(&warp->kernel->code[group->at], 16, 4) == barrier)
            arrived |= group->mask;
    *members &= warp->base.live;
    if (!arrived || *members & lanes_in(warp, READY)) return;
    release(warp, arrived);
    warp->is_scattered |= *members != arrived;
    *members = 0;
}

static void release_convergence_barriers(Warp *warp, EmuMask lanes) {
    for (uint32_t barrier = 0; barrier < CONVERGENCE_BARRIERS; barrier++)
        if (lanes == EMU_ALL_LANES || warp->convergence[barrier] & lanes) release_convergence_barrier(warp, barrier);
}

// The lanes that one at a WARPSYNC can meet: only the collective form reaches those at another instruction.
static EmuMask lanes_within_reach(const Warp *warp, uint32_t lane) {
    const Group *own = warp->groups;
    while (!(own->mask >> lane & 1)) own++;
    bool is_collective = word_bit(&warp->kernel->code[own->at], 86);
    EmuMask lanes = 0;
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
        if (group->at == own->at || (is_collective && word_bit(&warp->kernel->code[group->at], 86)))
            lanes |= group->mask;
    return lanes;
}

static void release_warp_syncs(Warp *warp) {
    EmuMask waiting = lanes_in(warp, AT_WARPSYNC), shared = 0;
    while (waiting) {
        uint32_t first = __builtin_ctz(waiting);
        EmuMask members = warp->members[first], alike = 0;
        emu_for_each_lane(lane, waiting) alike |= (EmuMask)(warp->members[lane] == members) << lane;
        alike &= lanes_within_reach(warp, first);
        waiting &= ~alike;
        if (members & warp->base.live & ~alike) continue;
        if (warp->exclusive & alike)
            release(warp, alike);
        else
            shared |= alike;
    }
    release(warp, shared);
}

static void settle(Warp *warp) {
    release_convergence_barriers(warp, EMU_ALL_LANES);
    release_warp_syncs(warp);
}

// ---- Instructions. Each places the lanes that it is given.

static void go_on(Warp *warp, const WordInst *inst, EmuMask mask) {
    push(warp, (Group){mask, index_of(warp, inst) + 1});
}

static uint32_t index_at(Warp *warp, uint32_t lane, uint64_t address) {
    if (address % WORD_BYTES || (address - CODE_WINDOW) / WORD_BYTES >= warp->kernel->code_count)
        emu_fault(&warp->base, lane, EMU_BAD_INSTRUCTION, "jump to 0x%" PRIx64 ", outside the kernel",
                  address - CODE_WINDOW);
    return (address - CODE_WINDOW) / WORD_BYTES;
}

static uint64_t target_of(const Warp *warp, const WordInst *inst) {
    return CODE_WINDOW + (index_of(warp, inst) + 1ull) * WORD_BYTES + inst->offset;
}

static void run_branch(Warp *warp, const WordInst *inst, EmuMask mask) {
    Group group = {mask, index_at(warp, __builtin_ctz(mask), target_of(warp, inst))};
    if (inst->offset < 0 && emu_turn_is_over(&warp->base)) {
        warp->turn_is_over = true;
        group.state = warp->offered_to_yield ? YIELDED : READY;
    }
    push(warp, group);
    if (group.state) settle(warp);
}

// Arguments start at R4, each in a register or an even pair. The registers that a callee may change get garbage.
static uint64_t call_service(Warp *warp, uint32_t lane, const EmuService *service) {
    uint64_t arguments[EMU_SERVICE_ARGUMENTS] = {0};
    uint32_t next = FIRST_ARGUMENT;
    for (size_t i = 0; service->argument_sizes[i]; i++) {
        bool is_pair = service->argument_sizes[i] == '8';
        next += is_pair && next % 2;
        arguments[i] = warp->registers[next++][lane];
        if (is_pair) arguments[i] |= (uint64_t)warp->registers[next++][lane] << 32;
    }
    uint64_t result = service->call(&warp->base, lane, arguments);
    for (uint32_t i = FIRST_ARGUMENT; i < FIRST_PRESERVED; i++) memset(&warp->registers[i][lane], EMU_UNSET_BYTE, 4);
    warp->registers[FIRST_ARGUMENT][lane] = result;
    warp->registers[FIRST_ARGUMENT + 1][lane] = result >> 32;
    return (uint64_t)warp->registers[RETURN_ADDRESS + 1][lane] << 32 | warp->registers[RETURN_ADDRESS][lane];
}

// Calls and returns are jumps: the code keeps its own return addresses.
static void run_jump(Warp *warp, const WordInst *inst, EmuMask mask) {
    bool is_absolute = inst->op == WORD_CALL_ABS || (inst->op == WORD_RET && word_bit(inst, 85));
    uint64_t base = is_absolute ? (uint64_t)inst->offset : target_of(warp, inst);
    uint32_t first = warp->group_count;
    Values offsets;
    emu_sass_read(warp, &inst->a, offsets);
    emu_for_each_lane(lane, mask) {
        uint64_t address = base + offsets[lane];
        const EmuService *service = emu_sass_service_at(warp->kernel->base.module, address);
        join(warp, first, 1u << lane, index_at(warp, lane, service ? call_service(warp, lane, service) : address));
    }
}

static void run_exit(Warp *warp, const WordInst *inst, EmuMask mask) {
    (void)inst;
    warp->base.live &= ~mask;
    settle(warp);
}

// BSSY and BREAK, whose guards part no lanes. This alone leaves the placing to its caller.
static void run_membership(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t barrier = word_field(inst, 16, 4);
    EmuMask *members = &warp->convergence[barrier];
    if (inst->op == WORD_BREAK) {
        *members &= ~mask; // those that wait for these lanes go on only once another BSYNC needs them
        warp->due[barrier] &= ~mask;
        return;
    }
    if (warp->opened_by[barrier] != inst && *members & warp->base.live & ~mask && !warp->is_scattered)
        emu_sass_refuse(warp, mask, "a BSSY takes a barrier that other lanes still use");
    warp->opened_by[barrier] = inst;
    *members |= mask;
    warp->due[barrier] |= mask;
}

static void run_convergence(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t barrier = word_field(inst, 16, 4);
    EmuMask members = warp->convergence[barrier], strangers = mask & ~warp->due[barrier];
    if (strangers) emu_sass_refuse(warp, strangers, "lanes reached a BSYNC without its BSSY");
    warp->due[barrier] &= ~mask;
    push(warp, (Group){mask, index_of(warp, inst), AT_BSYNC});
    release_convergence_barrier(warp, barrier);
    release_convergence_barriers(warp, members);
}

static void run_warp_sync(Warp *warp, const WordInst *inst, EmuMask mask) {
    Values members;
    emu_sass_read(warp, &inst->a, members);
    emu_for_each_lane(lane, mask) {
        warp->members[lane] = inst->a.file ? members[lane] : EMU_ALL_LANES;
        if (word_bit(inst, 86)) warp->resume[lane] = index_at(warp, lane, target_of(warp, inst));
    }
    warp->exclusive = word_field(inst, 85, 2) ? warp->exclusive | mask : warp->exclusive & ~mask;
    push(warp, (Group){mask, index_of(warp, inst), AT_WARPSYNC});
    release_warp_syncs(warp);
}

static void run_end_collective(Warp *warp, const WordInst *inst, EmuMask mask) {
    (void)inst;
    uint32_t first = warp->group_count;
    emu_for_each_lane(lane, mask) join(warp, first, 1u << lane, warp->resume[lane]);
}

static void run_yield(Warp *warp, const WordInst *inst, EmuMask mask) {
    warp->offered_to_yield = warp->base.polled = warp->is_scattered = true;
    go_on(warp, inst, mask);
}

static void run_barrier(Warp *warp, const WordInst *inst, EmuMask mask) {
    enum { BOTH_IN_REGISTER = 1, INDEX_IN_REGISTER, COUNT_IN_REGISTER = 4, ARRIVE = 1 };
    if (mask != warp->base.live) emu_sass_refuse(warp, mask, "only part of the warp reached a barrier together");
    Values values;
    emu_sass_read(warp, &inst->b, values);
    uint32_t form = word_field(inst, 9, 3), value = values[__builtin_ctz(mask)];
    uint32_t index = form <= INDEX_IN_REGISTER ? value % EMU_BARRIERS : word_field(inst, 54, 4);
    uint32_t count = form == BOTH_IN_REGISTER    ? value >> 16
                     : form == COUNT_IN_REGISTER ? value
                                                 : word_field(inst, 42, 12);
    if (index >= warp->kernel->barrier_count) emu_sass_refuse(warp, mask, "the kernel does not declare this barrier");
    warp->offered_to_yield = false; // that was in a loop before the barrier
    warp->needs_all_votes = word_bit(inst, 74);
    emu_arrive(&warp->base, index, count, __builtin_popcount(emu_sass_test(warp, &inst->x) & mask),
               word_field(inst, 77, 2) != ARRIVE);
    go_on(warp, inst, mask);
}

static void run_trap(Warp *warp, const WordInst *inst, EmuMask mask) {
    (void)inst;
    emu_fault(&warp->base, __builtin_ctz(mask), EMU_TRAP, "trap");
}

static Handler *const control_ops[WORD_OP_COUNT] = {
    [WORD_BRA] = run_branch,         [WORD_BRX] = run_jump,          [WORD_CALL] = run_jump,
    [WORD_CALL_ABS] = run_jump,      [WORD_RET] = run_jump,          [WORD_EXIT] = run_exit,
    [WORD_BSSY] = run_membership,    [WORD_BSYNC] = run_convergence, [WORD_BREAK] = run_membership,
    [WORD_WARPSYNC] = run_warp_sync, [WORD_YIELD] = run_yield,       [WORD_ENDCOLLECTIVE] = run_end_collective,
    [WORD_NANOSLEEP] = run_yield,    [WORD_BAR] = run_barrier,       [WORD_BPT] = run_trap,
};

// ---- The run loop

// BRA.U, BRA.DIV and BRA.CONV ask about the lanes whose guard holds, and then all lanes go the same way.
static EmuMask lanes_branching(Warp *warp, const WordInst *inst, EmuMask mask, EmuMask guarded) {
    enum { PLAIN, UNANIMOUS, DIVERGED, CONVERGED };
    unsigned kind = word_field(inst, 32, 2);
    if (kind == PLAIN) return guarded;
    if (kind == UNANIMOUS) return guarded == mask ? mask : 0;
    Values named;
    emu_sass_read(warp, &inst->a, named);
    EmuMask members = warp->base.live & (!inst->a.file ? EMU_ALL_LANES : inst->a.negate ? ~named[0] : named[0]);
    return (guarded == mask && members == mask) == (kind == CONVERGED) ? mask : 0;
}

static Handler *handler_of(WordOp op) {
    return emu_sass_integer_ops[op]  ? emu_sass_integer_ops[op]
           : emu_sass_real_ops[op]   ? emu_sass_real_ops[op]
           : emu_sass_access_ops[op] ? emu_sass_access_ops[op]
                                     : emu_sass_warp_ops[op];
}

static void run_group(Warp *warp, Group group) {
    for (const WordInst *inst = &warp->kernel->code[group.at];; inst++) {
        warp->current = inst;
        EmuMask active = group.mask & emu_sass_test(warp, &inst->guard);
        if (control_ops[inst->op] && inst->op != WORD_BAR) active &= emu_sass_test(warp, &inst->x);
        if (inst->op == WORD_BRA) active = lanes_branching(warp, inst, group.mask, active);
        if (!active) continue;
        Handler *handler = handler_of(inst->op);
        if (handler) {
            handler(warp, inst, active);
        } else if (control_ops[inst->op]) {
            go_on(warp, inst, control_ops[inst->op] == run_membership ? group.mask : group.mask & ~active);
            control_ops[inst->op](warp, inst, active);
            return;
        } else {
            emu_sass_refuse(warp, active, "the opcode is not emulated, or a register is misaligned or undeclared");
        }
    }
}

void emu_sass_begin_warp(EmuWarp *base) {
    Warp *warp = (Warp *)base;
    const Kernel *kernel = warp->kernel = (const Kernel *)base->grid->kernel;
    uint32_t limit = base->grid->launch->stack_limit ? base->grid->launch->stack_limit : EMU_DEFAULT_STACK;
    uint32_t stack = kernel->base.local_bytes > limit ? kernel->base.local_bytes : limit;
    warp->current = kernel->code;
    emu_reserve_stack(base, 0, stack);
    for (int lane = 0; lane < EMU_LANES; lane++) base->stack_floor[lane] = EMU_STACK_TOP - stack;
    memset(warp->registers, EMU_UNSET_BYTE,
           (kernel->base.registers < SASS_RZ ? kernel->base.registers : SASS_RZ) * sizeof *warp->registers);
    memset(warp->uniforms, EMU_UNSET_BYTE, sizeof warp->uniforms);
    memset(warp->predicates, EMU_UNSET_BYTE, sizeof warp->predicates);
    memset(warp->convergence, 0, sizeof warp->convergence);
    memset(warp->due, 0, sizeof warp->due);
    warp->predicates[SASS_PT] = warp->uniform_predicates[SASS_PT] = EMU_ALL_LANES;
    warp->groups[0] = (Group){base->live};
    warp->group_count = 1;
    warp->is_scattered = false;
}

// Takes out the newest group that is ready. If none is, those that have given way are ready again.
static bool next_group(Warp *warp, Group *next) {
    for (int attempt = 0; attempt < 2; attempt++) {
        if (attempt) release_convergence_barriers(warp, EMU_ALL_LANES);
        for (uint32_t i = warp->group_count; i--;) {
            if (warp->groups[i].state != READY) continue;
            *next = warp->groups[i];
            memmove(warp->groups + i, warp->groups + i + 1, (--warp->group_count - i) * sizeof *next);
            return true;
        }
        for (uint32_t i = 0; i < warp->group_count; i++)
            if (warp->groups[i].state == YIELDED) warp->groups[i].state = READY;
    }
    return false;
}

EmuProgress emu_sass_run(EmuWarp *base) {
    Warp *warp = (Warp *)base;
    warp->turn_is_over = warp->offered_to_yield = false;
    for (Group group; base->barrier < 0 && !warp->turn_is_over && next_group(warp, &group); base->grid->clock++)
        run_group(warp, group);
    if (base->barrier >= 0) return EMU_WARP_AT_BARRIER;
    if (warp->turn_is_over) return EMU_WARP_POLLING;
    if (!base->live) return EMU_WARP_DONE;
    const Group *stuck = &warp->groups[warp->group_count - 1];
    warp->current = &warp->kernel->code[stuck->at];
    emu_fault(base, __builtin_ctz(stuck->mask), EMU_DEADLOCK,
              "deadlock: lanes 0x%08x wait for lanes that wait at 0x%04x", stuck->mask,
              warp->groups[0].at * WORD_BYTES);
}
