// Translates a decoded function into IR, block by block in reverse postorder. A block with one way in continues the
// IR block of its predecessor; a phi of any other is a variable that each edge sets. Every pointer is generic. Each
// operand's type and dominance are checked, so that a damaged file cannot make invalid IR.
#include "bitcode/body.h"

enum { MOST_ARGUMENTS = 8 };

// A scalar, or the fields of a small structure.
typedef struct {
    IrValue parts[BITCODE_MOST_FIELDS];
    uint32_t count;
} Parts;

typedef struct {
    Parts parts;
    uint32_t block;
    IrVariable variables[BITCODE_MOST_FIELDS]; // of a phi
    bool has_variables;
} Local;

typedef struct {
    const BitcodeBody *body;
    BitcodeLibrary *library;
    const Options *options;
    IrBuilder *builder;
    Local *locals;
    IrBlockId *blocks;
    uint32_t block;

    // While a slow path is being made a function: its first block, and what it reads of the function around it.
    uint32_t slow_path;
    IrBuilder *outer;
    IrValue arguments[MOST_ARGUMENTS], scratch;
} Translator;

static void require(const Translator *self, bool condition) {
    bitcode_require(&self->library->file, condition, "an instruction has invalid operands");
}

static Parts single(IrValue value) { return (Parts){{value}, 1}; }
static Local *local_of(const Translator *self, uint32_t id) { return &self->locals[id - self->library->global_count]; }

static IrType scalar_type(const Translator *self, uint64_t id) {
    const BitcodeType *type = bitcode_type(self->library, id);
    require(self, type->kind == BITCODE_TYPE_SCALAR);
    return type->parts[0];
}

static IrValue variable_address(Translator *self, uint64_t id) {
    require(self, bitcode_value(self->library, id)->kind == BITCODE_VARIABLE);
    IrValue address = ir_global_address(self->builder, bitcode_import_variable(self->library, (uint32_t)id));
    return ir_to_generic(self->builder, IR_SPACE_GLOBAL, address);
}

// The record is the pointee's type, then pairs of a type and a value. libdevice only asks for the first element.
static IrValue element_address(Translator *self, const BitcodeValue *value) {
    require(self, value->count >= 3);
    for (uint32_t i = 4; i < value->count; i += 2) {
        const BitcodeValue *index = bitcode_value(self->library, value->items[i]);
        require(self, index->kind == BITCODE_NUMBER && !index->bits);
    }
    return variable_address(self, value->items[2]);
}

// A slow path takes the values from outside as parameters, but has scratch space of its own.
static IrValue import_value(Translator *self, IrValue outside) {
    const IrInst *inst = ir_built(self->outer, outside);
    IrSignature *signature = &self->builder->function->signature;
    if (inst->op == IR_CONSTANT) return ir_constant(self->builder, inst->type, ir_constant_bits(inst));
    uint32_t index = 0;
    while (index < signature->parameter_count && self->arguments[index] != outside) index++;
    if (inst->op == IR_TO_GENERIC && ir_built(self->outer, inst->operands[0])->op == IR_SLOT) {
        IrSlot slot = self->outer->body.slots.items[ir_built(self->outer, inst->operands[0])->detail];
        if (!self->scratch) self->scratch = ir_new_slot(self->builder, slot);
        return ir_to_generic(self->builder, IR_SPACE_LOCAL, self->scratch);
    }
    require(self, index < MOST_ARGUMENTS && inst->type != IR_I1);
    self->arguments[index] = outside;
    signature->parameters[index].type = inst->type;
    signature->parameter_count = MAX(signature->parameter_count, index + 1);
    return ir_parameter(self->builder, index);
}

static Parts parts_of(Translator *self, uint32_t id) {
    const BitcodeValue *value = bitcode_value(self->library, id);
    if (value->kind == BITCODE_LOCAL) {
        const Local *local = local_of(self, id);
        require(self, local->parts.count && bitcode_dominates(self->body, local->block, self->block));
        Parts parts = local->parts;
        bool is_outside = self->body->blocks.items[local->block].slow_path != self->slow_path;
        require(self, !is_outside || self->outer);
        for (uint32_t i = 0; is_outside && i < parts.count; i++) parts.parts[i] = import_value(self, parts.parts[i]);
        return parts;
    }
    if (value->kind == BITCODE_ELEMENT) return single(element_address(self, value));
    if (value->kind != BITCODE_NUMBER && value->kind != BITCODE_UNDEFINED) return single(variable_address(self, id));
    const BitcodeType *type = bitcode_type(self->library, value->type);
    Parts parts = {.count = type->part_count};
    require(self, parts.count);
    for (uint32_t i = 0; i < parts.count; i++) {
        parts.parts[i] = value->kind == BITCODE_NUMBER ? ir_constant(self->builder, type->parts[i], value->bits)
                                                       : ir_undefined(self->builder, type->parts[i]);
    }
    return parts;
}

static Parts parts_of_type(Translator *self, uint32_t id, const BitcodeType *type) {
    Parts parts = parts_of(self, id);
    require(self, parts.count == type->part_count);
    for (uint32_t i = 0; i < parts.count; i++)
        require(self, ir_type_of(self->builder, parts.parts[i]) == type->parts[i]);
    return parts;
}

// `type` is IR_VOID where any will do.
static IrValue scalar(Translator *self, uint32_t id, IrType type) {
    Parts parts = parts_of(self, id);
    require(self, parts.count == 1 && (!type || ir_type_of(self->builder, parts.parts[0]) == type));
    return parts.parts[0];
}

static uint16_t flush_flag(const Translator *self, IrType type) {
    return type == IR_F32 && self->options->flush_to_zero ? IR_FLUSH : 0;
}

static IrValue translate_float_binary(Translator *self, uint32_t code, IrValue left, IrValue right) {
    static const uint8_t ops[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_NOP, IR_FDIV};
    require(self, code < COUNT_OF(ops) && ops[code]);
    const IrInst *first = ir_built(self->builder, left);
    IrInst inst = {.op = ops[code], .type = first->type, .flags = flush_flag(self, first->type)};
    if (inst.op == IR_FSUB && first->op == IR_CONSTANT &&
        ir_constant_bits(first) == (uint64_t)1 << (ir_type_bits(inst.type) - 1)) {
        inst.op = IR_FNEGATE;
        return IR_EMIT(self->builder, inst, right);
    }
    if (inst.op != IR_FDIV)
        inst.flags |= self->options->contract_fma ? IR_CONTRACT : 0;
    else if (inst.type == IR_F32 && !self->options->precise_division)
        inst.flags |= IR_APPROXIMATE | (self->options->fast_math ? 0 : IR_FULL_RANGE);
    return IR_EMIT(self->builder, inst, left, right);
}

static IrValue translate_binary(Translator *self, const uint32_t *operands) {
    static const uint8_t ops[] = {IR_ADD, IR_SUB,  IR_MUL,  IR_UDIV, IR_SDIV, IR_UREM, IR_SREM,
                                  IR_SHL, IR_LSHR, IR_ASHR, IR_AND,  IR_OR,   IR_XOR};
    IrValue left = scalar(self, operands[0], IR_VOID);
    IrType type = ir_type_of(self->builder, left);
    IrValue right = scalar(self, operands[1], type);
    if (ir_type_is_float(type)) return translate_float_binary(self, operands[2], left, right);
    require(self, operands[2] < COUNT_OF(ops));
    IrOp op = ops[operands[2]];
    require(self, type != IR_I1 || op == IR_AND || op == IR_OR || op == IR_XOR);
    if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR) right = ir_resize(self->builder, IR_I32, right, false);
    return ir_binary(self->builder, op, left, right);
}

static IrValue translate_cast(Translator *self, const uint32_t *operands) {
    enum { TRUNCATE, ZERO_EXTEND, SIGN_EXTEND, TO_UNSIGNED, TO_SIGNED, FROM_UNSIGNED, FROM_SIGNED, NARROW, WIDEN };
    IrBuilder *builder = self->builder;
    IrValue value = scalar(self, operands[0], IR_VOID);
    IrType from = ir_type_of(builder, value), to = scalar_type(self, operands[1]);
    IrInst inst = {.type = to, .flags = flush_flag(self, from)};
    uint32_t code = operands[2];
    if (code <= SIGN_EXTEND) {
        require(self, ir_type_is_integer(from) && ir_type_is_integer(to));
        return ir_resize(builder, to, value, code == SIGN_EXTEND);
    }
    if (code <= TO_SIGNED) {
        require(self, ir_type_is_float(from) && (to == IR_I32 || to == IR_I64));
        inst.op = code == TO_SIGNED ? IR_TO_SIGNED : IR_TO_UNSIGNED;
        inst.mode = IR_ROUND_ZERO;
    } else if (code <= FROM_SIGNED) {
        require(self, ir_type_is_integer(from) && ir_type_is_float(to));
        inst.op = code == FROM_SIGNED ? IR_FROM_SIGNED : IR_FROM_UNSIGNED;
        value = ir_resize(builder, MAX(from, IR_I32), value, code == FROM_SIGNED);
    } else if (code <= WIDEN) {
        require(self, ir_type_is_float(from) && ir_type_is_float(to) && from != to);
        inst = (IrInst){.op = IR_FCONVERT, .type = to, .flags = flush_flag(self, IR_F32)};
    } else {
        require(self, ir_type_bits(from) == ir_type_bits(to));
        if (from == to) return value;
        inst = (IrInst){.op = IR_BITCAST, .type = to};
    }
    return IR_EMIT(builder, inst, value);
}

static IrValue translate_compare(Translator *self, const uint32_t *operands) {
    IrValue left = scalar(self, operands[0], IR_VOID);
    IrType type = ir_type_of(self->builder, left);
    IrInst inst = {.op = ir_type_is_float(type) ? IR_FCOMPARE : IR_COMPARE,
                   .type = IR_I1,
                   .mode = (uint8_t)bitcode_condition(operands[2]),
                   .flags = flush_flag(self, type)};
    require(self, inst.mode && type != IR_I1 && ir_type_is_float(type) == (operands[2] < 16));
    return IR_EMIT(self->builder, inst, left, scalar(self, operands[1], type));
}

static Parts translate_select(Translator *self, const uint32_t *operands) {
    IrValue if_true = scalar(self, operands[0], IR_VOID);
    IrValue if_false = scalar(self, operands[1], ir_type_of(self->builder, if_true));
    return single(ir_select(self->builder, scalar(self, operands[2], IR_I1), if_true, if_false));
}

static IrValue translate_address(Translator *self, const uint32_t *operands, uint32_t count) {
    IrBuilder *builder = self->builder;
    const BitcodeType *type = bitcode_type(self->library, operands[1]);
    IrValue address = scalar(self, operands[2], IR_I64);
    for (uint32_t i = 3; i < count; i++) {
        if (i > 3) {
            require(self, type->kind == BITCODE_TYPE_ARRAY);
            type = bitcode_type(self->library, type->members[0]);
        }
        IrValue index = scalar(self, operands[i], IR_VOID);
        require(self, type->size && ir_type_is_integer(ir_type_of(builder, index)));
        IrValue offset = ir_binary_constant(builder, IR_MUL, ir_resize(builder, IR_I64, index, true), type->size);
        address = ir_binary(builder, IR_OFFSET, address, offset);
    }
    return address;
}

static IrValue translate_alloca(Translator *self, const uint32_t *operands) {
    const BitcodeValue *count = bitcode_value(self->library, operands[2]);
    uint64_t size = bitcode_type(self->library, operands[0])->size;
    require(self, size && count->kind == BITCODE_NUMBER && count->bits == 1);
    IrSlot slot = {size, 1U << MIN(bits_trailing_zeros(size), 3),
                   name_from_string(self->library->module->context, "scratch space of the math library")};
    return ir_to_generic(self->builder, IR_SPACE_LOCAL, ir_new_slot(self->builder, slot));
}

static IrValue translate_load(Translator *self, const uint32_t *operands) {
    IrType type = scalar_type(self, operands[1]);
    require(self, type != IR_I1);
    return ir_load(self->builder, type, IR_SPACE_GENERIC, scalar(self, operands[0], IR_I64), ir_type_size(type), 0);
}

static void translate_store(Translator *self, const uint32_t *operands) {
    IrValue address = scalar(self, operands[0], IR_I64), value = scalar(self, operands[1], IR_VOID);
    IrType type = ir_type_of(self->builder, value);
    require(self, type != IR_I1);
    ir_store(self->builder, IR_SPACE_GENERIC, address, value, ir_type_size(type), 0);
}

static Parts translate_call(Translator *self, const uint32_t *operands) {
    BitcodeLibrary *library = self->library;
    const BitcodeType *type = bitcode_type(library, operands[2]), *result = bitcode_type(library, type->members[0]);
    const BitcodeValue *callee = bitcode_value(library, operands[3]);
    uint32_t count = type->member_count - 1;
    require(self, count <= MOST_ARGUMENTS && (callee->kind == BITCODE_ASSEMBLY ||
                                              (callee->kind == BITCODE_FUNCTION && callee->type == operands[2])));
    IrValue arguments[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = scalar(self, operands[4 + i], scalar_type(self, type->members[i + 1]));

    Parts parts = {.count = result->part_count};
    if (callee->kind == BITCODE_FUNCTION && callee->bits) {
        IrValue tuple = ir_call(self->builder, bitcode_import_function(library, operands[3]), arguments);
        for (uint32_t i = 0; i < parts.count; i++) parts.parts[i] = ir_result(self->builder, tuple, i);
        return parts;
    }
    PtxInlineOperand values[BITCODE_MOST_FIELDS + MOST_ARGUMENTS];
    for (uint32_t i = 0; i < parts.count; i++) values[i] = (PtxInlineOperand){result->parts[i], .is_output = true};
    for (uint32_t i = 0; i < count; i++)
        values[parts.count + i] = (PtxInlineOperand){ir_type_of(self->builder, arguments[i]), .value = arguments[i]};
    PtxInlineStatement statement = {bitcode_ptx_of_callee(library, operands[3]), values, parts.count + count,
                                    .keeps_carry_inside = true};
    ptx_read_inline(library->ptx, self->builder, &statement);
    for (uint32_t i = 0; i < parts.count; i++) parts.parts[i] = values[i].value;
    return parts;
}

static Parts translate_field(Translator *self, const BitcodeInstruction *instruction, const uint32_t *operands) {
    Parts parts = parts_of(self, operands[0]);
    uint32_t index = operands[instruction->count - 1];
    require(self, index < parts.count);
    if (instruction->opcode == BITCODE_EXTRACT) return single(parts.parts[index]);
    parts.parts[index] = scalar(self, operands[1], ir_type_of(self->builder, parts.parts[index]));
    return parts;
}

static Parts read_phi(Translator *self, const BitcodeInstruction *phi) {
    Local *local = local_of(self, phi->value);
    if (!local->has_variables) {
        require(self, local->parts.count);
        return local->parts;
    }
    Parts parts = {.count = bitcode_type(self->library, bitcode_operands(self->body, phi)[0])->part_count};
    for (uint32_t i = 0; i < parts.count; i++) parts.parts[i] = ir_get(self->builder, local->variables[i]);
    return parts;
}

static const BitcodeInstruction *first_instruction(const Translator *self, uint32_t block) {
    return &self->body->instructions.items[self->body->blocks.items[block].first];
}

// What a phi gets from the current block.
static Parts phi_source(Translator *self, const BitcodeInstruction *phi) {
    const uint32_t *operands = bitcode_operands(self->body, phi);
    uint32_t at = 1;
    while (at + 1 < phi->count && operands[at + 1] != self->block) at += 2;
    require(self, at + 1 < phi->count);
    return parts_of_type(self, operands[at], bitcode_type(self->library, operands[0]));
}

static void feed_phi(Translator *self, const BitcodeInstruction *phi, uint32_t target, Parts parts) {
    Local *local = local_of(self, phi->value);
    if (self->body->blocks.items[target].edge_count == 1) {
        *local = (Local){parts, target};
        return;
    }
    for (uint32_t i = 0; i < parts.count; i++) {
        if (!local->has_variables)
            local->variables[i] = ir_new_variable(self->builder, ir_type_of(self->builder, parts.parts[i]));
        ir_set(self->builder, local->variables[i], parts.parts[i]);
    }
    local->has_variables = true;
}

static IrBlockId ir_block_of(Translator *self, uint32_t block) {
    if (!self->blocks[block]) self->blocks[block] = ir_new_block(self->builder);
    return self->blocks[block];
}

static void translate_branch(Translator *self, const uint32_t *operands, uint32_t count) {
    const BitcodeBlock *blocks = self->body->blocks.items;
    for (uint32_t i = 0; i < MIN(count, 2); i++) {
        for (const BitcodeInstruction *phi = first_instruction(self, operands[i]); phi->opcode == BITCODE_PHI; phi++)
            feed_phi(self, phi, operands[i], phi_source(self, phi));
    }
    if (count > 1) {
        IrValue condition = scalar(self, operands[2], IR_I1);
        IrBlockId if_true = ir_block_of(self, operands[0]);
        unsigned likelihood = blocks[operands[0]].is_cold ? IR_UNLIKELY : blocks[operands[1]].is_cold ? IR_LIKELY : 0;
        ir_branch(self->builder, condition, if_true, ir_block_of(self, operands[1]), likelihood);
    } else if (blocks[operands[0]].edge_count > 1) {
        ir_jump(self->builder, ir_block_of(self, operands[0]));
    } // otherwise the target comes next in reverse postorder
}

static void translate_return(Translator *self, const uint32_t *operands, uint32_t count) {
    const IrSignature *signature = &self->builder->function->signature;
    Parts parts = count ? parts_of(self, operands[0]) : (Parts){0};
    require(self, parts.count == signature->result_count);
    for (uint32_t i = 0; i < parts.count; i++)
        require(self, ir_type_of(self->builder, parts.parts[i]) == signature->results[i].type);
    ir_return(self->builder, parts.parts, parts.count);
}

static Parts translate(Translator *self, const BitcodeInstruction *instruction) {
    const uint32_t *operands = bitcode_operands(self->body, instruction);
    switch (instruction->opcode) {
    case BITCODE_BINARY: return single(translate_binary(self, operands));
    case BITCODE_CAST: return single(translate_cast(self, operands));
    case BITCODE_COMPARE: return single(translate_compare(self, operands));
    case BITCODE_SELECT: return translate_select(self, operands);
    case BITCODE_ADDRESS: return single(translate_address(self, operands, instruction->count));
    case BITCODE_ALLOCA: return single(translate_alloca(self, operands));
    case BITCODE_LOAD: return single(translate_load(self, operands));
    case BITCODE_CALL: return translate_call(self, operands);
    case BITCODE_EXTRACT:
    case BITCODE_INSERT: return translate_field(self, instruction, operands);
    case BITCODE_PHI: return read_phi(self, instruction);
    case BITCODE_STORE: translate_store(self, operands); break;
    case BITCODE_BRANCH: translate_branch(self, operands, instruction->count); break;
    case BITCODE_RETURN: translate_return(self, operands, instruction->count); break;
    }
    return (Parts){0};
}

static void translate_block(Translator *self, uint32_t id) {
    const BitcodeBlock *block = &self->body->blocks.items[self->block = id];
    if (self->blocks[id] && id != self->slow_path) ir_enter_block(self->builder, self->blocks[id]);
    if (self->blocks[id] && id != self->slow_path && block->is_never_unrolled)
        ir_hint_loop(self->builder, self->blocks[id], (IrLoopHint){.unroll = IR_UNROLL_NEVER});
    bool leaves = self->slow_path && self->body->blocks.items[self->slow_path].slow_path_end == id;
    for (uint32_t i = block->first; i < block->end - leaves; i++) {
        const BitcodeInstruction *instruction = &self->body->instructions.items[i];
        Parts parts = translate(self, instruction);
        if (instruction->value == UINT32_MAX) continue;
        local_of(self, instruction->value)->parts = parts;
        local_of(self, instruction->value)->block = id;
    }
}

// Returns what the phis of `join` get.
static void leave_slow_path(Translator *self, uint32_t join) {
    IrSignature *signature = &self->builder->function->signature;
    IrValue results[MOST_ARGUMENTS];
    for (const BitcodeInstruction *phi = first_instruction(self, join); phi->opcode == BITCODE_PHI; phi++) {
        Parts parts = phi_source(self, phi);
        IrType type = ir_type_of(self->builder, parts.parts[0]);
        require(self, parts.count == 1 && type != IR_I1 && signature->result_count < MOST_ARGUMENTS);
        signature->results[signature->result_count].type = type;
        results[signature->result_count++] = parts.parts[0];
    }
    ir_return(self->builder, results, signature->result_count);
}

static void call_slow_path(Translator *self, uint32_t start) {
    const BitcodeBody *body = self->body;
    uint32_t last = body->blocks.items[start].slow_path_end, join = bitcode_successors(body, last).items[0], next = 0;
    require(self, self->blocks[start] && first_instruction(self, start)->opcode != BITCODE_PHI &&
                      !body->blocks.items[join].slow_path);
    ir_enter_block(self->builder, self->blocks[start]);

    IrParameter parameters[MOST_ARGUMENTS] = {0}, results[MOST_ARGUMENTS] = {0};
    IrFunction draft = {.signature = {parameters, results}};
    Translator inner = *self;
    inner.builder = ir_builder_start(self->library->module, &draft);
    inner.outer = self->builder;
    inner.slow_path = start;
    array_for_each (id, &body->order) {
        if (body->blocks.items[*id].slow_path == start) translate_block(&inner, *id);
        if (*id == last) leave_slow_path(&inner, join);
    }
    ir_builder_finish(inner.builder);

    IrValue tuple = ir_call(self->builder, bitcode_share_slow_path(self->library, &draft), inner.arguments);
    for (const BitcodeInstruction *phi = first_instruction(self, join); phi->opcode == BITCODE_PHI; phi++)
        feed_phi(self, phi, join, single(ir_result(self->builder, tuple, next++)));
    ir_jump(self->builder, ir_block_of(self, join));
}

void bitcode_translate_body(const BitcodeBody *body, IrFunction *function) {
    BitcodeLibrary *library = body->library;
    Translator self = {body, library, library->module->context->options, ir_builder_start(library->module, function)};
    self.locals = arena_new_array(library->arena, Local, library->values.count - library->global_count);
    self.blocks = arena_new_array(library->arena, IrBlockId, body->blocks.count);
    for (uint32_t i = 0; i < function->signature.parameter_count; i++)
        self.locals[i].parts = single(ir_parameter(self.builder, i));
    array_for_each (id, &body->order) {
        uint32_t slow_path = body->blocks.items[*id].slow_path;
        if (!slow_path)
            translate_block(&self, *id);
        else if (slow_path == *id)
            call_slow_path(&self, *id);
    }
    ir_builder_finish(self.builder);
}
