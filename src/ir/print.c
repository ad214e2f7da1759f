// The text form. Floating values are written where they are used; every other value is %N, and every block bN.
#include "ir/ir.h"

static const char *const type_names[] = {"void", "i1", "i8", "i16", "i32", "i64", "f32", "f64", "tuple"};
static const char *const space_names[] = {"generic", "global", "shared", "constant", "local", "parameter"};
static const char *const flag_names[] = {"nsw",         "nuw",    "exact",      "flush",    "saturate",
                                         "approximate", "full",   "contract",   "volatile", "read_only",
                                         "reads",       "writes", "convergent", "likely",   "unlikely"};
static const char *const rounding_names[] = {"nearest", "down", "up", "zero"};
static const char *const condition_names[] = {"never", "lt", "eq", "le", "gt", "ne", "ge", "ordered"};
static const char *const atomic_names[] = {"add", "smin", "smax", "umin", "umax",     "inc",
                                           "dec", "and",  "or",   "xor",  "exchange", "cas"};
static const char *const shuffle_names[] = {"index", "up", "down", "xor"};
static const char *const vote_names[] = {"all", "any", "uniform", "ballot"};
static const char *const order_names[] = {"", "relaxed", "acquire", "release", "acquire_release", "sequential"};
static const char *const scope_names[] = {"device", "block", "cluster", "system"};

typedef struct {
    const IrModule *module;
    const IrFunction *function;
    Text *text;
} Printer;

static const char *name_of(const Printer *self, Name name) { return name_text(self->module->context, name); }

static void print_value(const Printer *self, IrValue value) {
    const IrInst *inst = ir_inst(self->function, value);
    uint64_t bits = ir_constant_bits(inst);
    switch (inst->op) {
    case IR_CONSTANT:
        if (ir_type_is_float(inst->type))
            text_format(self->text, "%.17g",
                        inst->type == IR_F32 ? bits_to_float((uint32_t)bits) : bits_to_double(bits));
        else
            text_add_signed(self->text, inst->type == IR_I1 ? (int64_t)bits : ir_constant_signed(inst));
        break;
    case IR_UNDEFINED: text_add(self->text, "undefined"); break;
    case IR_PARAMETER: text_format(self->text, "%%p%u", inst->detail); break;
    case IR_SLOT: text_format(self->text, "slot%u", inst->detail); break;
    case IR_GLOBAL:
        text_format(self->text, "@%s", name_of(self, self->module->globals.items[inst->detail]->name));
        break;
    case IR_FUNCTION:
        text_format(self->text, "@%s", name_of(self, self->module->functions.items[inst->detail]->name));
        break;
    default: text_format(self->text, "%%%u", value);
    }
}

static void print_mode(const Printer *self, const IrInst *inst) {
    Text *text = self->text;
    switch (inst->op) {
    case IR_SPECIAL: text_format(text, " %s", ir_specials[inst->mode].text); break;
    case IR_COMPARE:
    case IR_FCOMPARE:
        text_format(text, " %s%s", inst->mode & IR_UNSIGNED ? "u" : "", condition_names[inst->mode & IR_ORDERED]);
        break;
    case IR_ATOMIC: text_format(text, " %s", atomic_names[inst->mode]); break;
    case IR_SHUFFLE: text_format(text, " %s", shuffle_names[inst->mode]); break;
    case IR_VOTE: text_format(text, " %s", vote_names[inst->mode]); break;
    case IR_COPY_MEMORY: text_format(text, " %s to", space_names[inst->mode]); break;
    case IR_RESULT: text_format(text, " %u of", inst->detail); break;
    case IR_CALL: text_format(text, " @%s", name_of(self, self->module->functions.items[inst->detail]->name)); break;
    case IR_LOAD:
        if (inst->type == IR_TUPLE) text_format(text, " %ux%s", inst->detail, type_names[inst->mode]);
        break;
    case IR_ASSEMBLY: {
        const IrAssembly *assembly = &self->module->assemblies.items[inst->detail];
        text_format(text, " \"%s %s\"", name_of(self, assembly->mnemonic), name_of(self, assembly->text));
        break;
    }
    default:
        if (inst->mode) text_format(text, " %s", rounding_names[inst->mode & 3]);
    }
}

static void print_modifiers(const Printer *self, const IrInst *inst) {
    bool is_access = ir_op_accesses(inst->op);
    print_mode(self, inst);
    if (is_access || inst->space) text_format(self->text, " %s", space_names[inst->space]);
    if (is_access) text_format(self->text, " align%u", 1U << inst->align_log2);
    if (inst->order) text_format(self->text, " %s", order_names[inst->order]);
    if (inst->order || inst->scope) text_format(self->text, " %s", scope_names[inst->scope]);
    for (unsigned bit = 0; bit < COUNT_OF(flag_names); bit++)
        if (inst->flags >> bit & 1) text_format(self->text, " %s", flag_names[bit]);
}

static void print_blocks(Text *text, const char *prefix, IrList blocks) {
    for (uint32_t i = 0; i < blocks.count; i++) text_format(text, "%sb%u", i ? ", " : prefix, blocks.items[i]);
}

static void print_inst(const Printer *self, IrValue value) {
    const IrFunction *function = self->function;
    const IrInst *inst = ir_inst(function, value);
    Text *text = self->text;
    text_add(text, "    ");
    if (inst->type != IR_VOID) text_format(text, "%%%u = %s ", value, type_names[inst->type]);
    text_add(text, ir_ops[inst->op].text);
    print_modifiers(self, inst);
    IrList operands = ir_operands(function, inst);
    for (uint32_t i = 0; i < operands.count; i++) {
        text_add(text, i ? ", " : " ");
        print_value(self, operands.items[i]);
    }
    if (ir_op_is(inst->op, IR_TERMINATOR)) print_blocks(text, " -> ", ir_successors(function, inst->block));
    if (inst->op == IR_SWITCH) {
        uint32_t count;
        const IrCase *cases = ir_switch_cases(function, inst, &count);
        for (uint32_t i = 0; i < count; i++)
            text_format(text, " [%llu: b%u]", (unsigned long long)cases[i].value,
                        ir_successors(function, inst->block).items[cases[i].successor]);
    }
    text_add_char(text, '\n');
}

void ir_print_function(const IrModule *module, const IrFunction *function, Text *text) {
    Printer self = {module, function, text};
    const IrSignature *signature = &function->signature;
    text_format(text, "%s @%s(", function->is_kernel ? "kernel" : "function", name_of(&self, function->name));
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        text_format(text, "%s%s %%p%u", i ? ", " : "", type_names[signature->parameters[i].type], i);
    text_add_char(text, ')');
    for (uint32_t i = 0; i < signature->result_count; i++)
        text_format(text, "%s%s", i ? ", " : " -> ", type_names[signature->results[i].type]);
    text_add(text, ir_is_defined(function) ? " {\n" : "\n");
    for (uint32_t i = 1; i < function->slots.count; i++) {
        const IrSlot *slot = &function->slots.items[i];
        text_format(text, "    slot%u: %llu bytes, align%u %s\n", i, (unsigned long long)slot->size, slot->alignment,
                    name_of(&self, slot->name));
    }
    ir_for_each_block (block, function) {
        text_format(text, "b%u:%s", block, ir_is_loop_header(function, block) ? " loop" : "");
        print_blocks(text, " <- ", ir_predecessors(function, block));
        text_add_char(text, '\n');
        ir_for_each_inst (value, function, block) print_inst(&self, value);
    }
    if (ir_is_defined(function)) text_add(text, "}\n");
}

void ir_print_module(const IrModule *module, Text *text) {
    for (IrGlobalId id = 1; id < module->globals.count; id++) {
        const IrGlobal *global = module->globals.items[id];
        if (global->is_dropped) continue;
        text_format(text, "%s @%s: %llu bytes, align%u%s\n", space_names[global->space],
                    name_text(module->context, global->name), (unsigned long long)global->size, global->alignment,
                    global->is_read_only ? " read_only" : "");
    }
    for (IrFunctionId id = 1; id < module->functions.count; id++)
        if (!module->functions.items[id]->is_dropped) ir_print_function(module, module->functions.items[id], text);
}
