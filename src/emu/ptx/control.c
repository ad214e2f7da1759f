// Control flow within a warp. Lanes at the same step form a group. The group in the deepest frame at the earliest step
// runs first, so lanes that a branch parted meet again where their paths join. A collective holds its lanes until all
// members that have not exited reach one of the same kind, from whichever step. A group whose turn is over goes last.
#include "emu/ptx/engine.h"
#include <inttypes.h>

enum { CALL_OVERHEAD = 64 }; // stack bytes, which bound the depth of recursion

static uint32_t frame_index(const Warp *warp) { return warp->frame - warp->rows; }

static void place(Warp *warp, Group added) {
    if (!added.mask) return;
    for (Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
        if (group->step != added.step || group->frame != added.frame || group->waits != added.waits) continue;
        group->mask |= added.mask;
        return;
    }
    warp->groups[warp->group_count++] = added;
}

static void send(Warp *warp, EmuMask mask, const Step *step) {
    place(warp, (Group){mask, false, frame_index(warp), step});
}

static void jump(Warp *warp, EmuMask mask, const Step *from, const Step *to) {
    if (to <= from && emu_turn_is_over(&warp->base)) warp->deferred |= mask;
    send(warp, mask, to);
}

void emu_ptx_branch(Warp *warp, const Step *step, EmuMask mask) { jump(warp, mask, step, step->target); }

void emu_ptx_branch_indexed(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        uint32_t index = operand_row(warp, step, 0)[lane];
        if (index >= step->target_count)
            emu_fault(&warp->base, lane, EMU_BAD_INSTRUCTION, "branch to entry %u of %u", index, step->target_count);
        jump(warp, 1u << lane, step, step->targets[index]);
    }
}

// ---- Collectives

static EmuMask lanes_waiting_like(const Warp *warp, const Step *step) {
    EmuMask waiting = 0;
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
        if (group->waits && group->step->finish == step->finish) waiting |= group->mask;
    return waiting;
}

// The waiting lanes whose members have all come. Those at other steps must have named the same members.
static EmuMask lanes_met(const Warp *warp) {
    EmuMask met = 0;
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
        if (!group->waits) continue;
        EmuMask waiting = lanes_waiting_like(warp, group->step);
        emu_for_each_lane(lane, group->mask) {
            EmuMask elsewhere = warp->members[lane] & warp->base.live & ~group->mask;
            bool complete = !(elsewhere & ~waiting);
            emu_for_each_lane(other, complete ? elsewhere : 0) complete &= warp->members[other] == warp->members[lane];
            met |= (EmuMask)complete << lane;
        }
    }
    return met;
}

static void release_met(Warp *warp) {
    warp->met = lanes_met(warp);
    for (uint32_t i = warp->group_count; warp->met && i--;) {
        Group *group = &warp->groups[i], released = {group->mask & warp->met, false, group->frame, group->step};
        if (!released.mask) continue;
        if (!(group->mask &= ~released.mask)) *group = warp->groups[--warp->group_count];
        warp->frame = warp->rows + released.frame;
        warp->current = released.step;
        released.step->finish(warp, released.step, released.mask);
        released.step++;
        place(warp, released);
    }
}

void emu_ptx_meet(Warp *warp, const Step *step, EmuMask mask) {
    const uint64_t *offered = operand_row(warp, step, step->operand_count - 2);
    const uint64_t *members = operand_row(warp, step, step->operand_count - 1);
    EmuMask wanted = 0;
    emu_for_each_lane(lane, mask) {
        warp->offered[lane] = offered[lane];
        wanted |= warp->members[lane] = members[lane];
    }
    if (wanted & warp->base.live & ~mask) {
        place(warp, (Group){mask, true, frame_index(warp), step});
        release_met(warp);
        return;
    }
    warp->met = mask;
    step->finish(warp, step, mask);
    send(warp, mask, step + 1);
}

void emu_ptx_exit(Warp *warp, const Step *step, EmuMask mask) {
    (void)step;
    warp->base.live &= ~mask;
    release_met(warp);
}

// ---- Calls

static void reserve_rows(Warp *warp, uint32_t count) {
    if (count <= warp->row_capacity) return;
    uint32_t frame = warp->rows ? frame_index(warp) : 0, capacity = count + warp->row_capacity / 2;
    warp->rows = emu_resize(warp->rows, capacity, sizeof(Row));
    memset(warp->rows + warp->row_capacity, EMU_UNSET_BYTE, (capacity - warp->row_capacity) * sizeof(Row));
    warp->row_capacity = capacity;
    warp->frame = warp->rows + frame;
}

static void open_stack_frame(Warp *warp, uint32_t lane, const Routine *routine, Row *frame, uint32_t overhead) {
    uint32_t floor = (warp->base.stack_floor[lane] - overhead - routine->stack_bytes) & -routine->stack_alignment;
    emu_reserve_stack(&warp->base, lane, EMU_STACK_TOP - floor);
    frame[SLOT_CALLER_FLOOR][lane] = warp->base.stack_floor[lane];
    frame[SLOT_STACK][lane] = warp->base.stack_floor[lane] = floor;
}

static void *bytes_at(Warp *warp, uint32_t lane, Row *frame, Place place) {
    if (!place.on_stack) return &(place.at >= 0 ? frame[place.at] : warp->constants[~place.at])[lane];
    return emu_locate_one(&warp->base, lane, EMU_LOCAL, EMU_WRITE, 1, frame[SLOT_STACK][lane] + place.at);
}

static void transfer(Warp *warp, uint32_t lane, Row *to_frame, const Places *to, Row *from_frame, const Places *from) {
    for (uint32_t i = 0; i < to->count && i < from->count; i++) {
        Place target = to->items[i], source = from->items[i];
        uint32_t size = target.size < source.size ? target.size : source.size;
        if (size) memcpy(bytes_at(warp, lane, to_frame, target), bytes_at(warp, lane, from_frame, source), size);
    }
}

static void call_service(Warp *warp, uint32_t lane, const CallSite *site, const EmuService *service) {
    uint64_t arguments[EMU_SERVICE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < site->arguments.count && i < EMU_SERVICE_ARGUMENTS; i++) {
        Place argument = site->arguments.items[i];
        arguments[i] = emu_read(bytes_at(warp, lane, warp->frame, argument), argument.size);
    }
    uint64_t result = service->call(&warp->base, lane, arguments);
    const Place *place = site->results.items;
    if (place) emu_write(bytes_at(warp, lane, warp->frame, *place), place->size, result);
}

static const Routine *callee_at(Warp *warp, uint32_t lane, uint64_t address) {
    uint64_t index = (address >> 4) - 1;
    if (address & 15 || index >= warp->module->syntax->functions.count || !warp->module->routines[index].steps ||
        warp->module->routines[index].function->is_kernel)
        emu_fault(&warp->base, lane, EMU_BAD_INSTRUCTION, "call of 0x%" PRIx64 ", which is not a function", address);
    const Routine *callee = &warp->module->routines[index];
    if (!callee->function->has_body && !callee->service)
        emu_fault(&warp->base, lane, EMU_BAD_INSTRUCTION, "the function %.*s is not defined",
                  (int)callee->function->name.length, callee->function->name.start);
    return callee;
}

void emu_ptx_call(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t frame = frame_index(warp) + step->site->caller->rows;
    emu_for_each_lane(lane, mask) {
        const Routine *callee = callee_at(warp, lane, operand_row(warp, step, 0)[lane]);
        if (callee->service) {
            call_service(warp, lane, step->site, callee->service);
            send(warp, 1u << lane, step + 1);
            continue;
        }
        reserve_rows(warp, frame + callee->rows);
        Row *rows = warp->rows + frame;
        open_stack_frame(warp, lane, callee, rows, CALL_OVERHEAD);
        rows[SLOT_CALL][lane] = (uintptr_t)step;
        rows[SLOT_CALLER_FRAME][lane] = frame_index(warp);
        transfer(warp, lane, rows, &callee->parameters, warp->frame, &step->site->arguments);
        place(warp, (Group){1u << lane, false, frame, callee->steps});
    }
}

void emu_ptx_return(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        const Step *call = (const Step *)(uintptr_t)warp->frame[SLOT_CALL][lane];
        uint32_t frame = warp->frame[SLOT_CALLER_FRAME][lane];
        transfer(warp, lane, warp->rows + frame, &call->site->results, warp->frame, &step->routine->results);
        warp->base.stack_floor[lane] = warp->frame[SLOT_CALLER_FLOOR][lane];
        place(warp, (Group){1u << lane, false, frame, call + 1});
    }
}

// ---- The run loop

void emu_ptx_begin_warp(EmuWarp *base) {
    Warp *warp = (Warp *)base;
    const Routine *kernel = base->grid->kernel->code;
    warp->module = (const Module *)base->grid->kernel->module;
    warp->constants = warp->module->constants.items;
    warp->current = kernel->steps;
    reserve_rows(warp, kernel->rows);
    emu_for_each_lane(lane, base->live) {
        base->stack_floor[lane] = EMU_STACK_TOP;
        open_stack_frame(warp, lane, kernel, warp->rows, 0);
    }
    warp->groups[0] = (Group){base->live, false, 0, kernel->steps};
    warp->group_count = 1;
    warp->deferred = 0;
}

static Group *first_ready(Warp *warp) {
    Group *first = NULL;
    for (Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
        if (group->waits || !(group->mask & ~warp->deferred)) continue;
        if (!first ||
            (group->frame != first->frame ? group->frame > first->frame : group->step->order < first->step->order))
            first = group;
    }
    return first;
}

static EmuMask guarded(const Warp *warp, const Step *step, EmuMask mask) {
    const uint64_t *guard = warp->frame[step->guard];
    EmuMask holds = 0;
    emu_for_each_lane(lane, mask) holds |= (EmuMask)(guard[lane] & 1) << lane;
    return step->guard_negated ? mask & ~holds : holds;
}

// Runs a group up to a step that moves lanes, or to where the next group stands.
static void run_group(Warp *warp, Group group) {
    const Group *next = first_ready(warp);
    const Step *step = group.step, *stop = next ? next->step : NULL;
    warp->frame = warp->rows + group.frame;
    do {
        EmuMask active = step->guard ? guarded(warp, step, group.mask) : group.mask;
        if (!active) continue;
        warp->current = step;
        if (step->moves_lanes) send(warp, group.mask & ~active, step + 1);
        step->run(warp, step, active);
        if (step->moves_lanes) return;
    } while (++step != stop);
    send(warp, group.mask, step);
}

static _Noreturn void report_deadlock(Warp *warp) {
    const Group *group = &warp->groups[0];
    uint32_t lane = __builtin_ctz(group->mask);
    warp->current = group->step;
    emu_fault(&warp->base, lane, EMU_DEADLOCK, "deadlock: lanes 0x%08x wait for lanes 0x%08x, which wait elsewhere",
              group->mask, warp->members[lane] & warp->base.live & ~group->mask);
}

EmuProgress emu_ptx_run(EmuWarp *base) {
    Warp *warp = (Warp *)base;
    warp->deferred = 0;
    for (Group *first; base->barrier < 0 && (first = first_ready(warp));) {
        Group group = *first;
        *first = warp->groups[--warp->group_count];
        base->grid->clock++;
        run_group(warp, group);
    }
    if (base->barrier >= 0) return EMU_WARP_AT_BARRIER;
    if (warp->deferred & base->live) return EMU_WARP_POLLING;
    if (base->live) report_deadlock(warp);
    return EMU_WARP_DONE;
}
