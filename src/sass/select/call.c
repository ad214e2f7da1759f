// Calls, returns and parameters. Arguments and results go in R4 to R19, pairs from an even register, and the rest at
// the bottom of the caller's frame. R2 and R3 hold the return address. No register is saved by the callee: the caller
// knows which ones it changes. The driver's own functions take their arguments likewise, but return through R20.
#include "sass/module.h"
#include "sass/select/select.h"

// Words are numbered as the registers that they would take if there were enough.
static unsigned next_word(unsigned *cursor, IrType type) {
    unsigned width = ir_type_bits(type) == 64 ? 2 : 1, word = (unsigned)bits_align_up(*cursor, width);
    *cursor = word + width;
    return word;
}

static int32_t stack_offset(unsigned word) { return (int32_t)(word - SASS_ARGUMENT_END) * 4; }

static uint32_t stack_bytes(const IrParameter *parameters, uint32_t count) {
    unsigned cursor = SASS_FIRST_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) next_word(&cursor, parameters[i].type);
    return cursor > SASS_ARGUMENT_END ? (uint32_t)stack_offset(cursor) : 0;
}

static const IrSignature *signature_of(const IrModule *module, const IrInst *call) {
    return call->op == IR_CALL ? &module->functions.items[call->detail]->signature
                               : &module->signatures.items[call->detail];
}

uint32_t sass_call_stack_bytes(const IrModule *module, const IrInst *call) {
    const IrSignature *signature = signature_of(module, call);
    uint32_t in = stack_bytes(signature->parameters, signature->parameter_count);
    return MAX(in, stack_bytes(signature->results, signature->result_count));
}

// The operands of a call, return or entry, which all have fixed registers.
typedef struct {
    SassOperand items[SASS_ARGUMENT_END];
    unsigned count;
} Fixed;

static void fix(Fixed *fixed, SassOperand operand, SassSlot slot, unsigned reg) {
    operand.slot = slot;
    operand.reg = reg;
    fixed->items[fixed->count++] = operand;
}

static void fix_address(SassSelector *selector, Fixed *fixed, SassWords address, unsigned reg) {
    fix(fixed, sass_in_register(selector, address.low), SASS_SLOT_A, reg);
    fix(fixed, sass_in_register(selector, address.high), SASS_SLOT_A, reg + 1);
    fixed->items[fixed->count - 2].width = 2;
    fixed->items[fixed->count - 1].width = 0;
}

static SassInst *emit_fixed(SassSelector *selector, SassOp op, const Fixed *results, const Fixed *sources) {
    SassFunction *function = selector->function;
    SassInst *inst = sass_new_inst(function, op, results->count, results->count + sources->count);
    inst->location = selector->location;
    memcpy(inst->operands, results->items, results->count * sizeof(SassOperand));
    memcpy(inst->operands + results->count, sources->items, sources->count * sizeof(SassOperand));
    sass_for_each_result (result, inst) function->values.items[result->value].definition = inst;
    array_push(function->arena, &selector->block->insts, inst);
    return inst;
}

static void emit_stack_access(SassSelector *selector, SassForm form, unsigned word, bool is_incoming) {
    form.bits = SASS_EVICT_NORMAL | SASS_AT(73, SASS_SIZE_32);
    form.a = sass_fixed(SASS_REGISTER, SASS_STACK_POINTER);
    form.offset = stack_offset(word);
    SassInst *access = sass_emit(selector, &form);
    access->space = IR_SPACE_LOCAL;
    access->is_ordered = true;
    access->is_incoming = is_incoming;
}

static void send(SassSelector *selector, const IrValue *values, uint32_t count, Fixed *fixed, bool is_return) {
    unsigned cursor = SASS_FIRST_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        SassWords words = sass_words(selector, values[i]);
        unsigned first = next_word(&cursor, ir_inst(selector->source, values[i])->type);
        for (unsigned word = first; word < cursor; word++) {
            SassOperand operand = word == first ? words.low : words.high;
            if (word < SASS_ARGUMENT_END)
                fix(fixed, sass_in_register(selector, operand), SASS_SLOT_FREE, word);
            else
                emit_stack_access(selector, (SassForm){SASS_STL, .b = operand}, word, is_return);
        }
    }
}

// Makes values for what is received, and lists those that come in registers.
static void expect(SassSelector *selector, const IrParameter *parameters, uint32_t count, SassWords *received,
                   Fixed *fixed) {
    unsigned cursor = SASS_FIRST_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        unsigned first = next_word(&cursor, parameters[i].type);
        SassOperand values = sass_new_values(selector->function, SASS_REGISTER, cursor - first);
        received[i] = sass_split(selector, values);
        for (unsigned word = first; word < MIN(cursor, SASS_ARGUMENT_END); word++)
            fix(fixed, sass_part(selector, values, word - first), SASS_SLOT_D, word);
    }
}

static void receive_from_stack(SassSelector *selector, const IrParameter *parameters, uint32_t count,
                               const SassWords *received, bool is_entry) {
    unsigned cursor = SASS_FIRST_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        unsigned first = next_word(&cursor, parameters[i].type);
        for (unsigned word = MAX(first, SASS_ARGUMENT_END); word < cursor; word++)
            emit_stack_access(selector, (SassForm){SASS_LDL, .d = word == first ? received[i].low : received[i].high},
                              word, is_entry);
    }
}

void sass_select_call(SassSelector *selector, IrValue value) {
    const IrInst *inst = ir_inst(selector->source, value);
    const IrSignature *signature = signature_of(selector->module, inst);
    SassModule *module = selector->function->module;
    IrList operands = ir_operands(selector->source, inst);
    bool is_direct = inst->op == IR_CALL;
    SassOp op = !is_direct                                                       ? SASS_CALL_TABLE
                : ir_is_defined(selector->module->functions.items[inst->detail]) ? SASS_CALL
                                                                                 : SASS_CALL_SYSTEM;
    Fixed results = {0}, sources = {0};
    send(selector, operands.items + !is_direct, operands.count - !is_direct, &sources, false);
    if (op == SASS_CALL_TABLE)
        fix_address(selector, &sources, sass_words(selector, operands.items[0]), SASS_ARGUMENT_END);
    if (op == SASS_CALL_SYSTEM) {
        SassOperand low = sass_pooled(module, (SassPoolEntry){.function = inst->detail});
        fix_address(selector, &sources, (SassWords){low, sass_next_constant(low)}, SASS_RETURN_ADDRESS);
    }
    SassWords *received =
        inst->type == IR_TUPLE ? sass_define_tuple(selector, value, signature->result_count) : &selector->words[value];
    expect(selector, signature->results, signature->result_count, received, &results);
    emit_fixed(selector, op, &results, &sources)->callee = is_direct ? &module->functions[inst->detail] : NULL;
    receive_from_stack(selector, signature->results, signature->result_count, received, false);
    sass_enter_block(selector, selector->block); // what was loaded before the call is better loaded again than kept
}

void sass_select_return(SassSelector *selector, const IrInst *inst) {
    if (selector->source->is_kernel) {
        SASS_EMIT(selector, SASS_EXIT);
        return;
    }
    IrList operands = ir_operands(selector->source, inst);
    Fixed results = {0}, sources = {0};
    send(selector, operands.items, operands.count, &sources, true);
    fix_address(selector, &sources, selector->return_address, SASS_RETURN_ADDRESS);
    emit_fixed(selector, SASS_RET, &results, &sources);
}

static void receive_kernel_parameters(SassSelector *selector, SassWords *received) {
    const IrSignature *signature = &selector->source->signature;
    uint32_t *offsets = arena_new_array(selector->function->arena, uint32_t, signature->parameter_count);
    sass_place_parameters(signature, offsets);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint32_t place = SASS_BANK0_PARAMETERS + offsets[i];
        SassOperand low = sass_constant(0, place & ~3U), words[] = {low, sass_next_constant(low)};
        if (signature->parameters[i].passing == IR_PASS_BYTES)
            received[i].low = sass_immediate(place);
        else
            received[i] = sass_extract(selector, words, place & 3, signature->parameters[i].type);
    }
}

SassWords *sass_select_entry(SassSelector *selector) {
    const IrSignature *signature = &selector->source->signature;
    SassWords *received = arena_new_array(selector->function->arena, SassWords, signature->parameter_count);
    if (selector->source->is_kernel) {
        receive_kernel_parameters(selector, received);
        return received;
    }
    Fixed results = {0}, sources = {0};
    selector->return_address = sass_split(selector, sass_new_values(selector->function, SASS_REGISTER, 2));
    fix(&results, selector->return_address.low, SASS_SLOT_D, SASS_RETURN_ADDRESS);
    fix(&results, selector->return_address.high, SASS_SLOT_D, SASS_RETURN_ADDRESS + 1);
    expect(selector, signature->parameters, signature->parameter_count, received, &results);
    emit_fixed(selector, SASS_ENTRY, &results, &sources);
    receive_from_stack(selector, signature->parameters, signature->parameter_count, received, true);
    return received;
}
