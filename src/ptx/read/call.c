// Parameters, calls and returns. The .param variables of device functions and of calls live in slots, which scalar
// replacement dissolves; they cross a call as scalar pieces.
#include "ptx/read/reader.h"

typedef Array(IrParameter) Parameters;

enum { LARGEST_ARGUMENT = 1 << 20 };

static uint32_t piece_size(const PtxVariable *variable) {
    if (!variable->is_array && variable->size <= 8) return (uint32_t)variable->size;
    return (uint32_t)1 << MIN(bits_trailing_zeros(variable->alignment | variable->size), 3);
}

static IrType piece_type(const PtxVariable *variable) {
    IrType own = ptx_ir_type(variable->type);
    return ir_type_is_float(own) && variable->size == ir_type_size(own) && !variable->is_array
               ? own
               : ir_integer_type(piece_size(variable));
}

static void add_pieces(PtxReader *reader, Parameters *pieces, const PtxVariable *variable) {
    if (variable->size > LARGEST_ARGUMENT)
        diagnostic_fatal(reader->context, ptx_text_location(reader, variable->name.start),
                         "a parameter may have at most %d bytes", LARGEST_ARGUMENT);
    uint32_t size = piece_size(variable);
    for (uint32_t offset = 0; offset < variable->size; offset += size) {
        IrParameter piece = {.type = piece_type(variable),
                             .offset = offset,
                             .size = (uint32_t)variable->size,
                             .alignment = variable->alignment};
        if (variable->is_array || variable->size > size) piece.passing = offset ? IR_PASS_NEXT : IR_PASS_FIRST;
        array_push(&reader->context->arena, pieces, piece);
    }
}

// A kernel's parameter is a scalar if all that the body does with it is to load the whole.
static void add_kernel_parameters(PtxReader *reader, Parameters *parameters, const PtxFunction *kernel) {
    Arena *arena = &reader->context->arena;
    Map whole_loads = {0};
    array_for_each (load, &kernel->instructions) {
        if (load->opcode != PTX_OP_LD || load->operand_count != 2 || load->vector > 1) continue;
        const PtxOperand *address = &load->operands[1];
        if (address->kind != PTX_OPERAND_ADDRESS || address->offset || address->elements->kind != PTX_OPERAND_VARIABLE)
            continue;
        const PtxVariable *variable = address->elements->variable;
        if (ptx_types[load->types[0]].bits == variable->size * 8) ++*map_slot(arena, &whole_loads, variable->index + 1);
    }
    array_for_each (item, &kernel->parameters) {
        const PtxVariable *variable = *item;
        IrType type = ptx_ir_type(variable->type);
        bool is_scalar = !variable->is_array && type > IR_I1 && variable->size == ir_type_size(type) &&
                         variable->alignment == variable->size &&
                         map_get(&whole_loads, variable->index + 1) == variable->mentions;
        array_push(arena, parameters,
                   (IrParameter){.type = is_scalar ? type : IR_I32,
                                 .passing = is_scalar ? IR_PASS_SCALAR : IR_PASS_BYTES,
                                 .is_grid_constant = !is_scalar,
                                 .size = (uint32_t)MIN(variable->size, UINT32_MAX),
                                 .alignment = variable->alignment,
                                 .name = name_intern(reader->context, variable->name.start, variable->name.length)});
    }
}

IrSignature ptx_read_signature(PtxReader *reader, const PtxFunction *function) {
    Parameters parameters = {0}, results = {0};
    if (function->is_kernel) {
        add_kernel_parameters(reader, &parameters, function);
    } else {
        array_for_each (parameter, &function->parameters) add_pieces(reader, &parameters, *parameter);
        array_for_each (result, &function->results) add_pieces(reader, &results, *result);
    }
    return (IrSignature){parameters.items, results.items, parameters.count, results.count};
}

static IrValue piece_address(PtxReader *reader, const PtxVariable *variable, uint32_t offset) {
    IrSpace space;
    return ptx_variable_address(reader, variable, offset, &space);
}

// `place` is what holds a value that `shape` describes: a .param variable, a register, or a constant.
static void gather(PtxReader *reader, const PtxOperand *place, const PtxVariable *shape, IndexArray *values) {
    uint32_t size = piece_size(shape);
    IrType type = piece_type(shape);
    if (place->kind != PTX_OPERAND_VARIABLE) {
        IrValue value = ptx_read(reader, place, shape->type, PTX_SAME_WIDTH);
        array_push(&reader->context->arena, values, ptx_coerce(reader->builder, value, type, false));
        return;
    }
    for (uint32_t offset = 0; offset < shape->size; offset += size) {
        IrValue address = piece_address(reader, place->variable, offset);
        array_push(&reader->context->arena, values, ir_load(reader->builder, type, IR_SPACE_LOCAL, address, size, 0));
    }
}

// Takes the pieces from `tuple`, or from the function's parameters if that is 0.
static void scatter(PtxReader *reader, const PtxOperand *place, const PtxVariable *shape, IrValue tuple,
                    uint32_t *next) {
    IrBuilder *builder = reader->builder;
    uint32_t size = piece_size(shape);
    for (uint32_t offset = 0; offset < shape->size; offset += size, ++*next) {
        IrValue piece = tuple ? ir_result(builder, tuple, *next) : ir_parameter(builder, *next);
        if (place->kind != PTX_OPERAND_VARIABLE)
            ptx_write(reader, place, piece, false);
        else
            ir_store(builder, IR_SPACE_LOCAL, piece_address(reader, place->variable, offset), piece, size, 0);
    }
}

static PtxOperand own_place(PtxVariable *variable) {
    if (!variable->space) return (PtxOperand){.kind = PTX_OPERAND_REGISTER, .index = variable->reg};
    return (PtxOperand){.kind = PTX_OPERAND_VARIABLE, .variable = variable};
}

void ptx_receive_parameters(PtxReader *reader) {
    const PtxFunction *function = reader->function;
    uint32_t next = 0;
    array_for_each (item, &function->parameters) {
        PtxOperand place = own_place(*item);
        if (!function->is_kernel) {
            scatter(reader, &place, *item, 0, &next);
            continue;
        }
        PtxReadVariable *variable = &reader->variables[(*item)->index];
        bool is_scalar = reader->builder->function->signature.parameters[next].passing == IR_PASS_SCALAR;
        *(is_scalar ? &variable->value : &variable->address) = ir_parameter(reader->builder, next++);
    }
}

void ptx_translate_return(PtxReader *reader) {
    IndexArray values = {0};
    array_for_each (result, &reader->function->results) {
        PtxOperand place = own_place(*result);
        if (!reader->function->is_kernel) gather(reader, &place, *result, &values);
    }
    ir_return(reader->builder, values.items, values.count);
}

// Whether each operand of a call's list is something that can hold its parameter.
static bool list_matches(const PtxReader *reader, const PtxOperand *list, PtxVariable *const *shapes, uint32_t count) {
    if (list->count != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const PtxOperand *place = &list->elements[i];
        if (place->kind != PTX_OPERAND_VARIABLE) {
            if (shapes[i]->is_array || shapes[i]->size > 8) return false;
        } else if (place->variable->space != PTX_MOD_PARAM || place->variable->size < shapes[i]->size ||
                   ir_built(reader->builder, reader->variables[place->variable->index].address)->op != IR_SLOT) {
            return false;
        }
    }
    return true;
}

bool ptx_translate_call(PtxReader *reader) {
    const PtxOperand *results = reader->instruction->operands, *target = results + 1, *arguments = results + 2;
    const PtxFunction *callee =
        target->kind == PTX_OPERAND_FUNCTION ? target->function : reader->instruction->prototype;
    if (!callee || callee->is_kernel || !list_matches(reader, results, callee->results.items, callee->results.count) ||
        !list_matches(reader, arguments, callee->parameters.items, callee->parameters.count))
        return false;
    IndexArray values = {0};
    for (uint32_t i = 0; i < arguments->count; i++)
        gather(reader, &arguments->elements[i], callee->parameters.items[i], &values);
    IrValue pointer = ptx_read(reader, target, PTX_TYPE_B64, PTX_SAME_WIDTH), tuple;
    if (reader->is_rejected) return false;
    if (target->kind == PTX_OPERAND_FUNCTION) {
        tuple = ir_call(reader->builder, reader->functions[callee->index], values.items);
    } else {
        uint32_t signature = ir_add_signature(reader->module, ptx_read_signature(reader, callee));
        tuple = ir_call_pointer(reader->builder, signature, pointer, values.items);
    }
    uint32_t next = 0;
    for (uint32_t i = 0; i < results->count; i++)
        scatter(reader, &results->elements[i], callee->results.items[i], tuple, &next);
    return true;
}
