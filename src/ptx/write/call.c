// Signatures, calls and returns, in nvcc's convention: a scalar narrower than a word is passed as a word, an aggregate
// as an array of bytes, and there is at most one result.
#include "ptx/write/writer.h"

// Walks over the IR parameters or results of a signature, and says where each lies among the .param variables.
typedef struct {
    const IrParameter *items;
    uint32_t count, next;
    bool is_packed; // several results share one aggregate, eight bytes apart
    bool is_kernel;

    uint32_t index;            // of the current one
    uint32_t variable, offset; // its place
    bool starts_variable;
    uint32_t size, alignment; // of its variable, if that is an array; otherwise 0
    IrType type;              // as it is stored
} Walk;

static Walk walk_parameters(const IrSignature *signature, bool is_kernel) {
    return (Walk){signature->parameters, signature->parameter_count, .is_kernel = is_kernel};
}

static Walk walk_results(const IrSignature *signature) {
    Walk walk = {signature->results, signature->result_count};
    for (uint32_t i = 1; i < walk.count; i++) walk.is_packed |= walk.items[i].passing != IR_PASS_NEXT;
    return walk;
}

static bool step(Walk *walk) {
    if (walk->next == walk->count) return false;
    const IrParameter *item = &walk->items[walk->index = walk->next++];
    walk->starts_variable = !walk->index || (!walk->is_packed && item->passing != IR_PASS_NEXT);
    walk->variable += walk->starts_variable && walk->index;
    walk->type = item->type;
    walk->offset = walk->size = 0;
    if (walk->is_packed) {
        walk->offset = walk->index * 8;
        walk->size = walk->count * 8;
        walk->alignment = 8;
    } else if (item->passing != IR_PASS_SCALAR) {
        walk->offset = item->passing == IR_PASS_BYTES ? 0 : item->offset;
        walk->size = MAX(item->size, 1);
        walk->alignment = MAX(item->alignment, 1);
    } else if (!walk->is_kernel && item->type < IR_I32) {
        walk->type = IR_I32;
    }
    return true;
}

static void write_declaration(PtxWriter *writer, const Walk *walk, const char *name, bool is_numbered) {
    if (walk->size)
        ptx_put(writer, ".param .align %u .b8 %s", walk->alignment, name);
    else if (walk->is_kernel)
        ptx_put(writer, ".param %s %s", ptx_memory_suffix(walk->type), name);
    else
        ptx_put(writer, ".param .b%u %s", ir_type_bits(walk->type), name);
    if (is_numbered) ptx_put(writer, "%u", walk->variable);
    if (walk->size) ptx_put(writer, "[%u]", walk->size);
}

void ptx_write_signature(PtxWriter *writer, const IrSignature *signature, Name name, bool is_kernel) {
    Walk result = walk_results(signature);
    if (step(&result)) {
        ptx_put(writer, "(");
        write_declaration(writer, &result, name ? "$result" : "_", name);
        ptx_put(writer, ") ");
    }
    ptx_put(writer, name ? "%n(" : "_ (", name);
    for (Walk walk = walk_parameters(signature, is_kernel); step(&walk);) {
        if (!walk.starts_variable) continue;
        ptx_put(writer, walk.index ? ",\n\t" : "\n\t");
        write_declaration(writer, &walk, name ? "$parameter" : "_", name);
    }
    ptx_put(writer, ")");
}

// A piece of a packed structure may lie at any offset, and then moves a byte at a time.
static bool is_misaligned(const Walk *walk) {
    return walk->size && (walk->offset | walk->alignment) % ir_type_size(walk->type);
}

static void write_piece_load(PtxWriter *writer, const Walk *walk, const char *name, PtxVirtual to) {
    IrType type = walk->items[walk->index].type;
    if (!is_misaligned(walk)) {
        ptx_line(writer, "ld.param%s %r, [%s%u+%u]", ptx_memory_suffix(type), to, name, walk->variable, walk->offset);
        return;
    }
    PtxVirtual whole = ptx_new_virtual(writer, IR_I64), byte = ptx_new_virtual(writer, IR_I64);
    ptx_line(writer, "mov.b64 %r, 0", whole);
    for (uint32_t i = ir_type_size(type); i--;) {
        ptx_line(writer, "ld.param.u8 %r, [%s%u+%u]", byte, name, walk->variable, walk->offset + i);
        ptx_line(writer, "mad.lo.s64 %r, %r, 256, %r", whole, whole, byte);
    }
    if (type == IR_F32)
        ptx_line(writer, "mov.b64 {%r, _}, %r", to, whole);
    else if (type == IR_F64)
        ptx_line(writer, "mov.b64 %r, %r", to, whole);
    else
        ptx_line(writer, "cvt%s.u64 %r, %r", ptx_memory_suffix(type), to, whole);
}

static void write_piece_store(PtxWriter *writer, const Walk *walk, const char *name, IrValue value) {
    const IrParameter *item = &walk->items[walk->index];
    if (ptx_inst(writer, value)->op == IR_UNDEFINED && walk->size) return;
    PtxVirtual from = ptx_virtual_of(writer, value);
    if (walk->type != item->type) {
        PtxVirtual narrow = from;
        from = ptx_new_virtual(writer, walk->type);
        ptx_line(writer, item->is_signed ? "cvt.s32.s%u %r, %r" : "cvt.u32.u%u %r, %r", ir_type_bits(item->type), from,
                 narrow);
    }
    if (!is_misaligned(walk)) {
        ptx_line(writer, "st.param%s [%s%u+%u], %r", ptx_memory_suffix(walk->type), name, walk->variable, walk->offset,
                 from);
        return;
    }
    unsigned bits = ir_type_bits(walk->type);
    PtxVirtual rest = ptx_new_virtual(writer, ir_integer_type(bits / 8));
    ptx_line(writer, "mov.b%u %r, %r", bits, rest, from);
    for (uint32_t i = 0; i < bits / 8; i++) {
        ptx_line(writer, "st.param.u8 [%s%u+%u], %r", name, walk->variable, walk->offset + i, rest);
        ptx_line(writer, "shr.u%u %r, %r, 8", bits, rest, rest);
    }
}

void ptx_write_parameter_loads(PtxWriter *writer) {
    const IrFunction *function = writer->function;
    IrValue *values = arena_new_array(&writer->context->scratch, IrValue, function->signature.parameter_count);
    writer->parameter_variables =
        arena_new_array(&writer->context->scratch, uint32_t, function->signature.parameter_count);
    for (IrValue value = 1; value < ir_block(function, 1)->first; value++)
        if (ir_inst(function, value)->op == IR_PARAMETER) values[ir_inst(function, value)->detail] = value;
    for (Walk walk = walk_parameters(&function->signature, function->is_kernel); step(&walk);) {
        writer->parameter_variables[walk.index] = walk.variable;
        if (values[walk.index] && walk.items[walk.index].passing != IR_PASS_BYTES)
            write_piece_load(writer, &walk, "$parameter", ptx_virtual_of(writer, values[walk.index]));
    }
}

void ptx_write_return(PtxWriter *writer, const IrInst *inst) {
    IrList results = ir_operands(writer->function, inst);
    for (Walk walk = walk_results(&writer->function->signature); step(&walk) && walk.index < results.count;)
        write_piece_store(writer, &walk, "$result", results.items[walk.index]);
    ptx_line(writer, "ret");
}

static void write_local_declaration(PtxWriter *writer, const Walk *walk, const char *name) {
    ptx_put(writer, "\t");
    write_declaration(writer, walk, name, true);
    ptx_put(writer, ";\n");
}

void ptx_write_call(PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    bool is_direct = inst->op == IR_CALL;
    const IrSignature *signature = is_direct ? &writer->module->functions.items[inst->detail]->signature
                                             : &writer->module->signatures.items[inst->detail];
    const IrValue *operands = ir_operands(writer->function, inst).items;
    PtxVirtual pointer = is_direct ? 0 : ptx_virtual_of(writer, *operands++);
    ptx_put(writer, "\t{\n");
    uint32_t argument_count = 0;
    for (Walk walk = walk_parameters(signature, false); step(&walk); argument_count = walk.variable + 1) {
        if (walk.starts_variable) write_local_declaration(writer, &walk, "$argument");
        write_piece_store(writer, &walk, "$argument", operands[walk.index]);
    }
    Walk first = walk_results(signature);
    if (step(&first)) write_local_declaration(writer, &first, "$answer");
    uint32_t prototype = is_direct ? 0 : writer->label_count++;
    if (prototype) {
        ptx_put(writer, "$B%u: .callprototype ", prototype);
        ptx_write_signature(writer, signature, 0, false);
        ptx_put(writer, ";\n");
    }

    ptx_put(writer, "\tcall%s %s", is_direct ? ".uni" : "", signature->result_count ? "($answer0), " : "");
    ptx_put(writer, is_direct ? "%n, (" : "%r, (", is_direct ? writer->function_names[inst->detail] : pointer);
    for (uint32_t i = 0; i < argument_count; i++) ptx_put(writer, i ? ", $argument%u" : "$argument%u", i);
    ptx_put(writer, prototype ? "), $B%u;\n" : ");\n", prototype);

    for (Walk walk = walk_results(signature); step(&walk);) {
        ptx_add_result(writer, value, walk.index, walk.items[walk.index].type);
        write_piece_load(writer, &walk, "$answer", ptx_result_register(writer, value, walk.index));
    }
    ptx_put(writer, "\t}\n");
}
