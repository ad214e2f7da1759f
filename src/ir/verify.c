// Checks the promises of ir.h and the typing of each instruction. A failure prints the function to the log.
#include "ir/ir.h"

typedef struct {
    const IrModule *module;
    const IrFunction *function;
    const char *stage;
    IrValue value;
} Verifier;

static _Noreturn void fail(const Verifier *self, const char *expectation) {
    Context *context = self->module->context;
    ir_print_function(self->module, self->function, &context->diagnostics.log);
    diagnostic_internal(context, "bad IR after %s, at %%%u (%s): expected %s", self->stage, self->value,
                        ir_ops[ir_inst(self->function, self->value)->op].text, expectation);
}

#define EXPECT(condition) ((condition) ? (void)0 : fail(self, #condition))

static unsigned type_at(const Verifier *self, IrList operands, uint32_t index) {
    EXPECT(index < operands.count);
    return ir_inst(self->function, operands.items[index])->type;
}

static void verify_types_of(const Verifier *self, IrList operands, const IrParameter *expected, uint32_t count) {
    EXPECT(operands.count == count);
    for (uint32_t i = 0; i < count; i++) EXPECT(type_at(self, operands, i) == expected[i].type);
}

static void verify_all_are(const Verifier *self, IrList operands, uint32_t from, unsigned type) {
    for (uint32_t i = from; i < operands.count; i++) EXPECT(type_at(self, operands, i) == type);
}

static void verify_value_types(const Verifier *self, const IrInst *inst, IrList operands) {
    unsigned first = type_at(self, operands, 0), type = inst->type;
    switch (inst->op) {
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: EXPECT(first == type && type_at(self, operands, 1) == IR_I32); break;
    case IR_POPCOUNT:
    case IR_LEADING_ZEROS: EXPECT(type == IR_I32); break;
    case IR_COMPARE:
    case IR_FCOMPARE:
        EXPECT(type == IR_I1 && type_at(self, operands, 1) == first &&
               ir_type_is_float(first) == (inst->op == IR_FCOMPARE));
        break;
    case IR_SELECT:
        EXPECT(first == IR_I1 && type_at(self, operands, 1) == type && type_at(self, operands, 2) == type);
        break;
    case IR_TRUNCATE: EXPECT(ir_type_is_integer(first) && type > IR_I1 && type < first); break;
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: EXPECT(ir_type_is_integer(type) && first < type); break;
    case IR_BITCAST: EXPECT(ir_type_bits(first) == ir_type_bits(type)); break;
    case IR_PACK: EXPECT(type == IR_I64 && first == IR_I32 && type_at(self, operands, 1) == IR_I32); break;
    case IR_TO_GENERIC: EXPECT(type == IR_I64 && first == ir_address_type(inst->space)); break;
    case IR_IS_IN_SPACE: EXPECT(first == IR_I64 && type == IR_I1); break;
    case IR_TO_SPACE: EXPECT(first == IR_I64 && type == ir_address_type(inst->space)); break;
    case IR_FCONVERT: EXPECT(ir_type_is_float(first) && ir_type_is_float(type)); break;
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED: EXPECT((first == IR_I32 || first == IR_I64) && ir_type_is_float(type)); break;
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: EXPECT(ir_type_is_float(first) && (type == IR_I32 || type == IR_I64)); break;
    default: EXPECT(ir_type_is_float(type) == (inst->op >= IR_FADD)); verify_all_are(self, operands, 0, type);
    }
}

static void verify_access_types(const Verifier *self, const IrInst *inst, IrList operands) {
    EXPECT(type_at(self, operands, 0) == ir_address_type(inst->space));
    switch (inst->op) {
    case IR_LOAD: EXPECT(inst->type > IR_I1 && (inst->type != IR_TUPLE || inst->detail > 1)); break;
    case IR_STORE:
        EXPECT(type_at(self, operands, 1) > IR_I1);
        verify_all_are(self, operands, 2, type_at(self, operands, 1));
        break;
    case IR_ATOMIC: verify_all_are(self, operands, 1, inst->type); break;
    default:
        EXPECT(type_at(self, operands, 1) == (inst->op == IR_COPY_MEMORY ? ir_address_type(inst->mode) : IR_I8));
        EXPECT(type_at(self, operands, 2) == IR_I64);
    }
}

static void verify_types(const Verifier *self, const IrInst *inst) {
    IrList operands = ir_operands(self->function, inst);
    const IrSignature *signature = &self->function->signature;
    if (inst->op >= IR_ADD && inst->op <= IR_TO_UNSIGNED) verify_value_types(self, inst, operands);
    if (ir_op_accesses(inst->op)) verify_access_types(self, inst, operands);
    switch (inst->op) {
    case IR_PHI:
        EXPECT(inst->type != IR_TUPLE);
        verify_all_are(self, operands, 0, inst->type);
        break;
    case IR_RESULT:
        EXPECT(type_at(self, operands, 0) == IR_TUPLE &&
               ir_inst(self->function, operands.items[0])->block == inst->block);
        break;
    case IR_SHUFFLE:
        EXPECT(operands.count == 4);
        verify_all_are(self, operands, 0, IR_I32);
        break;
    case IR_VOTE:
    case IR_BRANCH: EXPECT(type_at(self, operands, 0) == IR_I1); break;
    case IR_RETURN: verify_types_of(self, operands, signature->results, signature->result_count); break;
    case IR_CALL:
        signature = &self->module->functions.items[inst->detail]->signature;
        verify_types_of(self, operands, signature->parameters, signature->parameter_count);
        break;
    case IR_CALL_POINTER:
        signature = &self->module->signatures.items[inst->detail];
        EXPECT(type_at(self, operands, 0) == IR_I64);
        verify_types_of(self, (IrList){operands.items + 1, operands.count - 1}, signature->parameters,
                        signature->parameter_count);
        break;
    default: EXPECT(inst->op != IR_NOP && inst->op != IR_COPY && inst->op != IR_GET && inst->op != IR_SET);
    }
}

static void verify_dominance(const Verifier *self, const IrInst *inst) {
    const IrFunction *function = self->function;
    IrList operands = ir_operands(function, inst), predecessors = ir_predecessors(function, inst->block);
    if (inst->op == IR_PHI) EXPECT(operands.count == predecessors.count);
    for (uint32_t i = 0; i < operands.count; i++) {
        EXPECT(operands.items[i] && operands.items[i] < function->insts.count);
        IrBlockId defined_in = ir_inst(function, operands.items[i])->block;
        IrBlockId used_in = inst->op == IR_PHI ? predecessors.items[i] : inst->block;
        EXPECT(!defined_in || ir_dominates(function, defined_in, used_in));
        EXPECT(inst->op == IR_PHI || operands.items[i] < self->value);
    }
}

static void verify_edges(const Verifier *self, IrBlockId block) {
    const IrFunction *function = self->function;
    IrList successors = ir_successors(function, block);
    unsigned op = ir_terminator(function, block)->op;
    EXPECT(op == IR_SWITCH ? successors.count > 1 : successors.count == (op == IR_BRANCH ? 2U : op == IR_JUMP));
    for (uint32_t i = 0; i < successors.count; i++) {
        IrBlockId next = successors.items[i];
        IrList predecessors = ir_predecessors(function, next);
        EXPECT(predecessors.items[ir_predecessor_index(function, next, block)] == block);
        EXPECT(successors.count == 1 || predecessors.count == 1);
        if (next > block) continue;
        EXPECT(ir_is_loop_header(function, next) && predecessors.count == 2 && predecessors.items[1] == block);
        EXPECT(ir_loop(function, ir_block(function, next)->loop)->end == block + 1 &&
               ir_dominates(function, next, block));
    }
}

void ir_verify(const IrModule *module, const IrFunction *function, const char *stage) {
    Verifier verifier = {module, function, stage}, *self = &verifier;
    ir_for_each_block (block, function) {
        ir_for_each_inst (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            self->value = value;
            EXPECT(inst->block == block && !ir_op_is(inst->op, IR_FLOATING));
            EXPECT(ir_op_is(inst->op, IR_TERMINATOR) == (value + 1 == ir_block(function, block)->end));
            verify_dominance(self, inst);
            verify_types(self, inst);
        }
        verify_edges(self, block);
    }
}
