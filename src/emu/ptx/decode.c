// Decodes a function into steps: lays out its frame, turns operands into rows, and decodes control flow.
// An instruction that the emulator lacks becomes a step that names it, so that only running it is an error.
#include "emu/ptx/engine.h"

static Arena *arena_of(const Decoder *decoder) { return &decoder->module->context->arena; }
static Arena *scratch_of(const Decoder *decoder) { return &decoder->module->context->scratch; }

Slot emu_ptx_add_constant(Module *module, uint64_t value) {
    uint64_t *row = *array_extend(&module->context->arena, &module->constants, 1);
    for (int lane = 0; lane < EMU_LANES; lane++) row[lane] = value;
    return ~(Slot)(module->constants.count - 1);
}

Slot emu_ptx_constant(Decoder *decoder, uint64_t value) {
    const uint64_t salt = 0x9e3779b97f4a7c15; // a map's key cannot be 0
    if (value == salt) return emu_ptx_add_constant(decoder->module, value);
    uint64_t *known = map_slot(arena_of(decoder), &decoder->module->constant_slots, value ^ salt);
    if (!*known) *known = (uint32_t)emu_ptx_add_constant(decoder->module, value);
    return (Slot)*known;
}

Slot emu_ptx_temporary(Decoder *decoder) {
    if ((uint32_t)decoder->next_temporary == decoder->routine->rows) decoder->routine->rows++;
    return decoder->next_temporary++;
}

void emu_ptx_push(Decoder *decoder, Slot slot) { array_push(scratch_of(decoder), &decoder->operands, slot); }

EmuMode emu_ptx_mode(const PtxInstruction *instruction, PtxType type) {
    static const uint8_t formats[PTX_TYPE_COUNT] = {
        [PTX_TYPE_F64] = EMU_F64,    [PTX_TYPE_F16] = EMU_F16,     [PTX_TYPE_F16X2] = EMU_F16,
        [PTX_TYPE_BF16] = EMU_BF16,  [PTX_TYPE_BF16X2] = EMU_BF16, [PTX_TYPE_TF32] = EMU_TF32,
        [PTX_TYPE_E4M3] = EMU_E4M3,  [PTX_TYPE_E4M3X2] = EMU_E4M3, [PTX_TYPE_E5M2] = EMU_E5M2,
        [PTX_TYPE_E5M2X2] = EMU_E5M2};
    static const uint8_t roundings[PTX_MOD_COUNT] = {
        [PTX_MOD_RZ] = EMU_TOWARD_ZERO,  [PTX_MOD_RZI] = EMU_TOWARD_ZERO, [PTX_MOD_RM] = EMU_DOWN,
        [PTX_MOD_RMI] = EMU_DOWN,        [PTX_MOD_RP] = EMU_UP,           [PTX_MOD_RPI] = EMU_UP,
        [PTX_MOD_RNA] = EMU_NEAREST_AWAY};
    if (!instruction) return (EmuMode){0};
    return (EmuMode){.format = formats[type],
                     .rounding = roundings[ptx_modifier(instruction, PTX_CLASS_ROUNDING)],
                     .flush = ptx_has(instruction, PTX_MOD_FTZ),
                     .saturate = ptx_has(instruction, PTX_MOD_SAT),
                     .rectify = ptx_has(instruction, PTX_MOD_RELU),
                     .finite = ptx_has(instruction, PTX_MOD_SATFINITE)};
}

static Step *add_step(Decoder *decoder, Handler *run, const Slot *operands, uint32_t count) {
    Slot *padded = arena_new_array(arena_of(decoder), Slot, count < MIN_OPERANDS ? MIN_OPERANDS : count);
    if (count) memcpy(padded, operands, count * sizeof *padded);
    const PtxInstruction *instruction = decoder->instruction;
    Step *step = array_extend(arena_of(decoder), &decoder->steps, 1);
    *step = (Step){.run = run, .operands = padded, .operand_count = count, .instruction = instruction};
    step->order = decoder->module->step_count++;
    if (instruction && instruction->guard != PTX_NO_GUARD) {
        step->guard = decoder->register_slots[instruction->guard];
        step->guard_negated = instruction->guard_negated;
    }
    return step;
}

Step *emu_ptx_emit(Decoder *decoder, Handler *run, PtxType type, uint32_t result_count) {
    Step *step = add_step(decoder, run, decoder->operands.items, decoder->operands.count);
    decoder->operands.count = 0;
    step->result_count = result_count;
    step->width = type ? ptx_types[type].bits / ptx_types[type].lanes : 0;
    step->is_signed = ptx_types[type].class == PTX_SIGNED;
    step->mode = emu_ptx_mode(decoder->instruction, type);
    // Before sm_20, single precision has no subnormal numbers.
    step->mode.flush |= type == PTX_TYPE_F32 && decoder->module->syntax->architecture < 20;
    return step;
}

FAST_OPERATION(offset_by, a + b)
FAST_OPERATION(inverse, ~a)

static Slot emit_prelude(Decoder *decoder, Handler *run, Slot a, Slot b) {
    Slot result = emu_ptx_temporary(decoder);
    add_step(decoder, run, (Slot[]){result, a, b}, 3);
    return result;
}

static Slot plus(Decoder *decoder, Slot base, int64_t offset) {
    return offset ? emit_prelude(decoder, run_offset_by, base, emu_ptx_constant(decoder, offset)) : base;
}

static bool is_kernel_parameter(const PtxVariable *variable) {
    if (variable->space != PTX_MOD_PARAM || !variable->function || !variable->function->is_kernel) return false;
    const PtxFunction *kernel = variable->function;
    return kernel->parameters.count && variable->index <= array_last(&kernel->parameters)->index;
}

static void run_refusal(Warp *warp, const Step *step, EmuMask mask) {
    emu_fault(&warp->base, __builtin_ctz(mask), EMU_BAD_INSTRUCTION, "%s", step->problem);
}

static void refuse(Decoder *decoder, const char *before, PtxText name, const char *after) {
    add_step(decoder, run_refusal, NULL, 0)->problem =
        arena_format(arena_of(decoder), "%s%.*s%s", before, (int)name.length, name.start, after);
}

// A variable's address is the row returned plus what this adds to `offset`.
static Slot variable_base(Decoder *decoder, PtxVariable *variable, int64_t *offset) {
    const Storage *storage = &decoder->module->storage[variable->index];
    if (variable->space == PTX_MOD_SHARED) {
        array_push(arena_of(decoder), &decoder->routine->shared_variables, variable);
        return storage->row;
    }
    if (variable->linkage == PTX_LINK_EXTERN) refuse(decoder, "the variable ", variable->name, " is not defined");
    *offset += (int64_t)storage->address;
    bool on_stack =
        variable->space == PTX_MOD_LOCAL || (variable->space == PTX_MOD_PARAM && !is_kernel_parameter(variable));
    return on_stack ? SLOT_STACK : emu_ptx_constant(decoder, 0);
}

Slot emu_ptx_slot(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    int64_t offset = operand->offset;
    Slot slot;
    switch (operand->kind) {
    case PTX_OPERAND_REGISTER:
        slot = plus(decoder, decoder->register_slots[operand->index], offset);
        return operand->negated ? emit_prelude(decoder, run_inverse, slot, 0) : slot;
    case PTX_OPERAND_SPECIAL:
        if (operand->index == PTX_SPECIAL_RESERVED_SMEM_OFFSET_1)
            return variable_base(decoder, &decoder->module->reserved, &offset);
        slot = emit_prelude(decoder, emu_ptx_read_special, 0, 0);
        array_last(&decoder->steps).variant = operand->index;
        return slot;
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_FLOAT:
    case PTX_OPERAND_DOUBLE:
        if (operand->kind == PTX_OPERAND_INTEGER && ptx_types[type].class != PTX_FLOATING)
            return emu_ptx_constant(decoder, type == PTX_TYPE_PRED ? operand->bits != 0 : operand->bits);
        return emu_ptx_constant(decoder, ptx_immediate_bits(operand, type));
    case PTX_OPERAND_VARIABLE:
        slot = variable_base(decoder, operand->variable, &offset);
        return plus(decoder, slot, offset);
    case PTX_OPERAND_FUNCTION:
        array_push(arena_of(decoder), &decoder->routine->mentioned_functions, operand->function->index);
        return emu_ptx_constant(decoder, function_address(operand->function));
    default: return emu_ptx_temporary(decoder);
    }
}

static uint32_t register_bits(const Decoder *decoder, const PtxOperand *operand) {
    if (operand->kind != PTX_OPERAND_REGISTER) return 0;
    return ptx_types[decoder->routine->function->registers.items[operand->index].type].bits;
}

static void push_scalars(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    if (operand->kind == PTX_OPERAND_VECTOR || operand->kind == PTX_OPERAND_PAIR) {
        for (uint32_t i = 0; i < operand->count; i++) push_scalars(decoder, &operand->elements[i], type);
        return;
    }
    Slot slot = emu_ptx_slot(decoder, operand, type);
    emu_ptx_push(decoder, slot);
    if (register_bits(decoder, operand) == 128) emu_ptx_push(decoder, slot + 1);
}

uint32_t emu_ptx_push_operand(Decoder *decoder, uint32_t index, PtxType type) {
    uint32_t before = decoder->operands.count;
    if (index < decoder->instruction->operand_count)
        push_scalars(decoder, &decoder->instruction->operands[index], type);
    return decoder->operands.count - before;
}

void emu_ptx_push_pair(Decoder *decoder) {
    if (emu_ptx_push_operand(decoder, 0, PTX_TYPE_B32) < 2) emu_ptx_push(decoder, emu_ptx_temporary(decoder));
}

Step emu_ptx_push_address(Decoder *decoder, uint32_t index, PtxModifier space) {
    const PtxInstruction *instruction = decoder->instruction;
    Step step = {0};
    if (index >= instruction->operand_count || instruction->operands[index].kind != PTX_OPERAND_ADDRESS) {
        refuse(decoder, "", instruction->mnemonic, " needs an address");
        return step;
    }
    const PtxOperand *address = &instruction->operands[index], *base = &address->elements[0];
    step.access.offset = address->offset;
    step.access.in_parameters = space == PTX_MOD_PARAM && decoder->routine->function->is_kernel;
    if (base->kind == PTX_OPERAND_VARIABLE) {
        space = base->variable->space;
        step.access.offset += base->offset;
        step.access.in_parameters = is_kernel_parameter(base->variable);
        emu_ptx_push(decoder, variable_base(decoder, base->variable, &step.access.offset));
    } else {
        emu_ptx_push(decoder, emu_ptx_slot(decoder, base, PTX_TYPE_U64));
    }
    step.access.space = space == PTX_MOD_NONE                                                            ? EMU_GENERIC
                        : space == PTX_MOD_SHARED || space == PTX_MOD_SHARED_CLUSTER                     ? EMU_SHARED
                        : space == PTX_MOD_GLOBAL || space == PTX_MOD_CONST || step.access.in_parameters ? EMU_GLOBAL
                                                                                                         : EMU_LOCAL;
    step.access.is_short = register_bits(decoder, base) == 32;
    step.access.in_constants = space == PTX_MOD_CONST;
    return step;
}

// ---- Frames and calls

static Place place_of_variable(const Decoder *decoder, const PtxVariable *variable) {
    if (variable->space == PTX_MOD_NONE)
        return (Place){false, decoder->register_slots[variable->reg], (ptx_types[variable->type].bits + 7) / 8};
    return (Place){true, (int32_t)decoder->module->storage[variable->index].address, variable->size};
}

static void reserve_on_stack(Decoder *decoder, const PtxVariable *variable) {
    Routine *routine = decoder->routine;
    if (variable->space != PTX_MOD_LOCAL && variable->space != PTX_MOD_PARAM) return;
    uint64_t offset = bits_align_up(routine->stack_bytes, variable->alignment), end = offset + variable->size;
    decoder->module->storage[variable->index].address = offset;
    routine->stack_bytes = end > EMU_MAX_LOCAL ? EMU_MAX_LOCAL + 1 : end;
    if (routine->stack_alignment < variable->alignment) routine->stack_alignment = variable->alignment;
}

static void lay_out_frame(Decoder *decoder) {
    Routine *routine = decoder->routine;
    PtxFunction *function = routine->function;
    routine->stack_alignment = 16;
    if (!function->is_kernel) {
        array_for_each (parameter, &function->parameters) {
            reserve_on_stack(decoder, *parameter);
            array_push(arena_of(decoder), &routine->parameters, place_of_variable(decoder, *parameter));
        }
        array_for_each (result, &function->results) {
            reserve_on_stack(decoder, *result);
            array_push(arena_of(decoder), &routine->results, place_of_variable(decoder, *result));
        }
    }
    array_for_each (variable, &function->variables) reserve_on_stack(decoder, *variable);
}

static Places places_of(Decoder *decoder, const PtxOperand *list, const PtxFunction *callee) {
    Places places = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        const PtxOperand *operand = &list->elements[i];
        PtxType type = callee && i < callee->parameters.count ? callee->parameters.items[i]->type : PTX_TYPE_B64;
        array_push(arena_of(decoder), &places,
                   operand->kind == PTX_OPERAND_VARIABLE && operand->variable->space == PTX_MOD_PARAM
                       ? place_of_variable(decoder, operand->variable)
                       : (Place){false, emu_ptx_slot(decoder, operand, type), sizeof(uint64_t)});
    }
    return places;
}

static Step *emit_transfer(Decoder *decoder, Handler *run) {
    Step *step = emu_ptx_emit(decoder, run, PTX_TYPE_NONE, 0);
    step->moves_lanes = true;
    return step;
}

static void decode_call(Decoder *decoder) {
    const PtxOperand *operands = decoder->instruction->operands;
    const PtxFunction *callee = operands[1].kind == PTX_OPERAND_FUNCTION ? operands[1].function : NULL;
    CallSite *site = arena_new(arena_of(decoder), CallSite);
    site->caller = decoder->routine;
    site->results = places_of(decoder, &operands[0], NULL);
    site->arguments = places_of(decoder, &operands[2], callee);
    decoder->routine->calls_indirectly |= !callee;
    emu_ptx_push_operand(decoder, 1, PTX_TYPE_U64);
    emit_transfer(decoder, emu_ptx_call)->site = site;
}

static void run_trap(Warp *warp, const Step *step, EmuMask mask) {
    (void)step;
    emu_fault(&warp->base, __builtin_ctz(mask), EMU_TRAP, "trap");
}

static void emit_return(Decoder *decoder) {
    emit_transfer(decoder, decoder->routine->function->is_kernel ? emu_ptx_exit : emu_ptx_return)->routine =
        decoder->routine;
}

static bool decode_control(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    switch (instruction->opcode) {
    case PTX_OP_BRA:
        if (!instruction->operand_count || instruction->operands[0].kind != PTX_OPERAND_LABEL) return false;
        emit_transfer(decoder, emu_ptx_branch);
        return true;
    case PTX_OP_BRX:
        if (instruction->operand_count < 2 || instruction->operands[1].kind != PTX_OPERAND_LIST) return false;
        emu_ptx_push_operand(decoder, 0, PTX_TYPE_U32);
        emit_transfer(decoder, emu_ptx_branch_indexed);
        return true;
    case PTX_OP_CALL: decode_call(decoder); return true;
    case PTX_OP_RET: emit_return(decoder); return true;
    case PTX_OP_EXIT: emit_transfer(decoder, emu_ptx_exit); return true;
    case PTX_OP_TRAP:
    case PTX_OP_BRKPT: emu_ptx_emit(decoder, run_trap, PTX_TYPE_NONE, 0); return true;
    default: return false;
    }
}

static void decode_instruction(Decoder *decoder) {
    static bool (*const kinds[])(Decoder *) = {emu_ptx_decode_move,   emu_ptx_decode_real,  emu_ptx_decode_integer,
                                               emu_ptx_decode_access, decode_control,       emu_ptx_decode_collective,
                                               emu_ptx_decode_tensor, emu_ptx_decode_video, emu_ptx_decode_texture};
    const PtxInstruction *instruction = decoder->instruction;
    decoder->next_temporary = decoder->first_temporary;
    for (size_t i = 0; !instruction->is_unknown && i < sizeof kinds / sizeof *kinds; i++) {
        if (kinds[i](decoder)) return;
        decoder->operands.count = 0;
    }
    refuse(decoder, "the instruction ", instruction->mnemonic, " is not emulated");
}

static void link_branches(Decoder *decoder, const uint32_t *first_steps) {
    const PtxLabel *labels = decoder->routine->function->labels.items;
    Step *steps = decoder->steps.items;
    array_for_each (step, &decoder->steps) {
        if (step->run == emu_ptx_branch)
            step->target = steps + first_steps[labels[step->instruction->operands[0].index].position];
        if (step->run != emu_ptx_branch_indexed) continue;
        const PtxOperand *list = &step->instruction->operands[1];
        step->target_count = list->count;
        step->targets = arena_new_array(arena_of(decoder), const Step *, list->count);
        for (uint32_t i = 0; i < list->count; i++)
            step->targets[i] = steps + first_steps[labels[list->elements[i].index].position];
    }
}

void emu_ptx_decode(Module *module, Routine *routine) {
    PtxFunction *function = routine->function;
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Decoder decoder = {module, routine, .register_slots = arena_new_array(scratch, Slot, function->registers.count)};
    routine->rows = decoder.first_temporary = emu_ptx_assign_slots(module->context, function, decoder.register_slots);
    lay_out_frame(&decoder);
    uint32_t count = function->instructions.count, *first_steps = arena_new_array(scratch, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        decoder.instruction = &function->instructions.items[i];
        decode_instruction(&decoder);
        first_steps[i + 1] = decoder.steps.count;
    }
    decoder.instruction = NULL;
    emit_return(&decoder);
    link_branches(&decoder, first_steps);
    routine->steps = decoder.steps.items;
    arena_release(scratch, mark);
}
