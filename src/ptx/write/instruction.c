// Writes the instructions that compute values, and assembly.
#include "ptx/write/writer.h"

enum { FIRST_WITH_FUNNEL_SHIFTS = 32 };

// The operations that are one instruction with the same operands. The width of the first operand follows.
static const char integer_mnemonics[IR_OP_COUNT][12] = {
    [IR_ADD] = "add.s",       [IR_OFFSET] = "add.s",        [IR_SUB] = "sub.s",
    [IR_MUL] = "mul.lo.s",    [IR_SMUL_HIGH] = "mul.hi.s",  [IR_UMUL_HIGH] = "mul.hi.u",
    [IR_SDIV] = "div.s",      [IR_UDIV] = "div.u",          [IR_SREM] = "rem.s",
    [IR_UREM] = "rem.u",      [IR_AND] = "and.b",           [IR_OR] = "or.b",
    [IR_XOR] = "xor.b",       [IR_SHL] = "shl.b",           [IR_LSHR] = "shr.u",
    [IR_ASHR] = "shr.s",      [IR_SMIN] = "min.s",          [IR_SMAX] = "max.s",
    [IR_UMIN] = "min.u",      [IR_UMAX] = "max.u",          [IR_ABS] = "abs.s",
    [IR_POPCOUNT] = "popc.b", [IR_LEADING_ZEROS] = "clz.b", [IR_REVERSE_BITS] = "brev.b",
    [IR_PERMUTE] = "prmt.b"};

static const char float_mnemonics[IR_OP_COUNT][14] = {
    [IR_FADD] = "add",          [IR_FSUB] = "sub",         [IR_FMUL] = "mul",        [IR_FMA] = "fma",
    [IR_FDIV] = "div",          [IR_FRECIPROCAL] = "rcp",  [IR_FSQRT] = "sqrt",      [IR_FRSQRT] = "rsqrt.approx",
    [IR_FEXP2] = "ex2.approx",  [IR_FLOG2] = "lg2.approx", [IR_FSIN] = "sin.approx", [IR_FCOS] = "cos.approx",
    [IR_FTANH] = "tanh.approx", [IR_FNEGATE] = "neg",      [IR_FABS] = "abs",        [IR_FMIN] = "min",
    [IR_FMAX] = "max"};

static const char roundings[][4] = {
    [IR_ROUND_NEAREST] = ".rn", [IR_ROUND_DOWN] = ".rm", [IR_ROUND_UP] = ".rp", [IR_ROUND_ZERO] = ".rz"};

static IrType operand_type(const PtxWriter *writer, const IrInst *inst) {
    return ptx_inst(writer, inst->operands[0])->type;
}

static const char *flush_suffix(const IrInst *inst, bool has_single) {
    return has_single && (inst->flags & IR_FLUSH) ? ".ftz" : "";
}

static const char *saturate_suffix(const IrInst *inst) { return inst->flags & IR_SATURATE ? ".sat" : ""; }

// Ends a statement whose mnemonic has been written.
static void write_operands(PtxWriter *writer, IrValue value, const IrInst *inst) {
    static const char formats[][20] = {" %v;\n", " %v, %v;\n", " %v, %v, %v;\n", " %v, %v, %v, %v;\n"};
    ptx_put(writer, formats[inst->count], value, inst->operands[0], inst->operands[1], inst->operands[2]);
}

static void write_product(PtxWriter *writer, IrValue value, const PtxProduct *product) {
    const char *type = product->is_signed ? ".s32" : ".u32";
    if (!product->is_wide)
        ptx_line(writer, "mad.lo.s32 %v, %v, %v, %v", value, product->a, product->b, product->addend);
    else if (product->b)
        ptx_line(writer, "mul.wide%s %v, %v, %v", type, value, product->a, product->b);
    else
        ptx_line(writer, "mul.wide%s %v, %v, %D", type, value, product->a, product->constant);
}

static void write_integer(PtxWriter *writer, IrValue value, const IrInst *inst) {
    unsigned bits = ir_type_bits(operand_type(writer, inst));
    const IrInst *mask = inst->op == IR_XOR ? ptx_inst(writer, inst->operands[1]) : NULL;
    PtxProduct product;
    if (mask && mask->op == IR_CONSTANT && ir_constant_bits(mask) == bits_mask(bits)) {
        ptx_line(writer, "not%s %v, %v", ptx_register_suffix(inst->type), value, inst->operands[0]);
    } else if (ptx_match_product(writer, inst, &product)) {
        write_product(writer, value, &product);
    } else {
        if (bits > 1)
            ptx_put(writer, "\t%s%u", integer_mnemonics[inst->op], bits);
        else
            ptx_put(writer, inst->op == IR_AND ? "\tand.pred" : inst->op == IR_OR ? "\tor.pred" : "\txor.pred");
        write_operands(writer, value, inst);
    }
}

static void write_funnel(PtxWriter *writer, IrValue value, const IrInst *inst) {
    bool is_left = inst->op == IR_FUNNEL_LEFT;
    if (writer->architecture >= FIRST_WITH_FUNNEL_SHIFTS) {
        ptx_put(writer, is_left ? "\tshf.l.wrap.b32" : "\tshf.r.wrap.b32");
        write_operands(writer, value, inst);
        return;
    }
    PtxVirtual pair = ptx_new_virtual(writer, IR_I64), amount = ptx_new_virtual(writer, IR_I32);
    ptx_line(writer, "mov.b64 %r, {%v, %v}", pair, inst->operands[0], inst->operands[1]);
    ptx_line(writer, "and.b32 %r, %v, 31", amount, inst->operands[2]);
    if (is_left) ptx_line(writer, "sub.s32 %r, 32, %r", amount, amount);
    ptx_line(writer, "shr.u64 %r, %r, %r", pair, pair, amount);
    ptx_line(writer, "cvt.u32.u64 %v, %r", value, pair);
}

// sm_1x has neither a fused nor a correctly rounded division or square root in single precision.
static const char *float_rounding(const PtxWriter *writer, const IrInst *inst) {
    bool is_rough = writer->architecture < PTX_FERMI && inst->type == IR_F32;
    if (inst->op > IR_FSQRT) return "";
    if (inst->op == IR_FMA) return is_rough ? "" : roundings[inst->mode];
    if (inst->op < IR_FMA)
        return (inst->flags & IR_CONTRACT) && inst->mode == IR_ROUND_NEAREST ? "" : roundings[inst->mode];
    if (inst->flags & IR_APPROXIMATE) return inst->flags & IR_FULL_RANGE ? ".full" : ".approx";
    return !is_rough ? roundings[inst->mode] : inst->op == IR_FDIV ? ".full" : ".approx";
}

static void write_float(PtxWriter *writer, IrValue value, const IrInst *inst) {
    IrInst precise = *inst; // sm_1x lacks the coarse reciprocal and root of a double
    precise.flags &= ~(IR_APPROXIMATE | IR_FLUSH);
    if (inst->type == IR_F64 && writer->architecture < PTX_FERMI) inst = &precise;
    const char *rounding = float_rounding(writer, inst);
    bool may_flush =
        inst->type == IR_F32 ? inst->op != IR_FTANH : inst->op == IR_FRSQRT || (inst->flags & IR_APPROXIMATE);
    ptx_put(writer, "\t%s%s%s%s%s", inst->op == IR_FMA && !*rounding ? "mad" : float_mnemonics[inst->op], rounding,
            flush_suffix(inst, may_flush), saturate_suffix(inst), ptx_register_suffix(inst->type));
    write_operands(writer, value, inst);
}

static void write_comparison(PtxWriter *writer, IrValue value, const IrInst *inst) {
    static const char names[][4] = {"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge",  "num",
                                    "nan", "ltu", "equ", "leu", "gtu", "neu", "geu", ""};
    IrType type = operand_type(writer, inst);
    unsigned condition = inst->op == IR_COMPARE ? inst->mode & IR_ORDERED : inst->mode;
    if (!*names[condition]) {
        ptx_line(writer, "mov.pred %v, %u", value, condition != 0);
        return;
    }
    if (inst->op == IR_COMPARE)
        ptx_put(writer, inst->mode & IR_UNSIGNED ? "\tsetp.%s.u%u" : "\tsetp.%s.s%u", names[condition],
                ir_type_bits(type));
    else
        ptx_put(writer, "\tsetp.%s%s%s", names[condition], flush_suffix(inst, type == IR_F32),
                ptx_register_suffix(type));
    write_operands(writer, value, inst);
}

static void write_select(PtxWriter *writer, IrValue value, const IrInst *inst) {
    const IrValue *operands = inst->operands;
    if (inst->type != IR_I1) {
        ptx_line(writer, "selp%s %v, %v, %v, %v", ptx_register_suffix(inst->type), value, operands[1], operands[2],
                 operands[0]);
        return;
    }
    PtxVirtual difference = ptx_new_virtual(writer, IR_I1);
    ptx_line(writer, "xor.pred %r, %v, %v", difference, operands[1], operands[2]);
    ptx_line(writer, "and.pred %r, %r, %v", difference, difference, operands[0]);
    ptx_line(writer, "xor.pred %v, %r, %v", value, difference, operands[2]);
}

static void write_resize(PtxWriter *writer, IrValue value, const IrInst *inst) {
    IrValue source = inst->operands[0];
    IrType from = operand_type(writer, inst);
    bool is_signed = inst->op == IR_SIGN_EXTEND;
    if (writer->values[source].home == value && ptx_inst(writer, source)->op == IR_LOAD) return; // the load extended it
    if (from == IR_I1)
        ptx_line(writer, "selp%s %v, %d, 0, %v", ptx_register_suffix(inst->type), value, is_signed ? -1 : 1, source);
    else
        ptx_line(writer, is_signed ? "cvt.s%u.s%u %v, %v" : "cvt.u%u.u%u %v, %v", MAX(ir_type_bits(inst->type), 16),
                 ir_type_bits(from), value, source);
}

static void write_float_conversion(PtxWriter *writer, IrValue value, const IrInst *inst) {
    IrType from = operand_type(writer, inst);
    bool is_whole = inst->op == IR_FROUND || inst->op == IR_TO_SIGNED || inst->op == IR_TO_UNSIGNED;
    bool rounds = inst->op != IR_FCONVERT || inst->type < from;
    const char *integer = inst->op == IR_FROM_SIGNED || inst->op == IR_TO_SIGNED ? ".s" : ".u";
    ptx_put(writer, "\tcvt%s%s%s%s%s%u%s%u", rounds ? roundings[inst->mode] : "", is_whole ? "i" : "",
            flush_suffix(inst, from == IR_F32 || (from == IR_F64 && inst->type == IR_F32)), saturate_suffix(inst),
            ir_type_is_float(inst->type) ? ".f" : integer, ir_type_bits(inst->type),
            ir_type_is_float(from) ? ".f" : integer, ir_type_bits(from));
    write_operands(writer, value, inst);
}

void ptx_add_result(PtxWriter *writer, IrValue value, uint32_t index, IrType type) {
    if (ptx_inst(writer, value)->type != IR_TUPLE) return;
    if (!index) writer->values[value].number = writer->results.count;
    array_push(&writer->context->arena, &writer->results, ptx_new_virtual(writer, type));
}

PtxVirtual ptx_result_register(PtxWriter *writer, IrValue value, uint32_t index) {
    if (ptx_inst(writer, value)->type != IR_TUPLE) return ptx_virtual_of(writer, value);
    return writer->results.items[writer->values[value].number + index];
}

static void add_assembly_results(PtxWriter *writer, IrValue value, const IrInst *inst, uint32_t ties) {
    const IrAssembly *assembly = &writer->module->assemblies.items[inst->detail];
    const IrValue *inputs = ir_operands(writer->function, inst).items;
    for (uint32_t i = 0; i < assembly->result_count; i++) {
        IrValue tied = ptx_tied_result(writer, value, i);
        ptx_add_result(writer, value, i, assembly->result_types[i]);
        if (tied && tied != value) array_last(&writer->results) = ptx_virtual_of(writer, tied);
        if (i < ties && ptx_home(writer, inputs[i]) != ptx_home(writer, tied))
            ptx_line(writer, "mov%s %r, %v", ptx_register_suffix(assembly->result_types[i]),
                     ptx_result_register(writer, value, i), inputs[i]);
    }
}

static void write_assembly(PtxWriter *writer, IrValue value, const IrInst *inst) {
    const IrAssembly *assembly = &writer->module->assemblies.items[inst->detail];
    const char *at;
    uint32_t ties = ptx_match_ties(writer, inst, &at);
    add_assembly_results(writer, value, inst, ties);
    if (!*at && (ties || !assembly->mnemonic)) return;
    uint32_t first_input = writer->results.count;
    IrList inputs = ir_operands(writer->function, inst);
    for (uint32_t i = 0; i < inputs.count; i++)
        array_push(&writer->context->arena, &writer->results, i < ties ? 0 : ptx_virtual_of(writer, inputs.items[i]));

    ptx_put(writer, assembly->mnemonic && assembly->text ? "\t%n " : "\t%n", assembly->mnemonic);
    while (*at) {
        size_t plain = strcspn(at, "%");
        text_add_bytes(writer->text, at, plain);
        at += plain;
        if (!*at) break;
        if (*++at == '%') {
            text_add_char(writer->text, *at++);
            continue;
        }
        uint32_t number = 0;
        while (*at >= '0' && *at <= '9') number = number * 10 + (uint32_t)(*at++ - '0');
        ptx_put(writer, "%r",
                number < assembly->result_count ? ptx_result_register(writer, value, number)
                                                : writer->results.items[first_input + number - assembly->result_count]);
    }
    ptx_put(writer, assembly->mnemonic ? ";\n" : "\n");
    writer->results.count = first_input;
}

void ptx_write_instruction(PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    switch (inst->op) {
    case IR_SPECIAL: ptx_line(writer, "mov.u32 %v, %s%s", value, "%", ir_specials[inst->mode].text); break;
    case IR_RESULT: writer->values[value].number = ptx_result_register(writer, inst->operands[0], inst->detail); break;
    case IR_FUNNEL_LEFT:
    case IR_FUNNEL_RIGHT: write_funnel(writer, value, inst); break;
    case IR_COMPARE:
    case IR_FCOMPARE: write_comparison(writer, value, inst); break;
    case IR_SELECT: write_select(writer, value, inst); break;
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: write_resize(writer, value, inst); break;
    case IR_BITCAST: ptx_line(writer, "mov.b%u %v, %v", ir_type_bits(inst->type), value, inst->operands[0]); break;
    case IR_PACK: ptx_line(writer, "mov.b64 %v, {%v, %v}", value, inst->operands[0], inst->operands[1]); break;
    case IR_FROUND:
    case IR_FCONVERT:
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED:
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: write_float_conversion(writer, value, inst); break;
    case IR_CALL:
    case IR_CALL_POINTER: ptx_write_call(writer, value); break;
    case IR_ASSEMBLY: write_assembly(writer, value, inst); break;
    default:
        if (*integer_mnemonics[inst->op])
            write_integer(writer, value, inst);
        else if (*float_mnemonics[inst->op])
            write_float(writer, value, inst);
        else
            ptx_write_access(writer, value);
    }
}
