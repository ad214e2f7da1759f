// Carries out the label of a built-in: a call of an external function, PTX, or one of the primitives listed here.
#include "lower/builtin.h"

void lower_add_outputs(Lowering *lowering, OperandArray *operands, Type *type) {
    array_for_each (piece, &lower_shape(lowering, type)->pieces)
        array_push(&lowering->context->arena, operands, (PtxInlineOperand){MAX(piece->type, IR_I16), true});
}

void lower_add_inputs(Lowering *lowering, OperandArray *operands, Expr *argument) {
    uint32_t first = lowering->arguments.count;
    lower_push_argument(lowering, argument->type, argument);
    for (uint32_t i = first; i < lowering->arguments.count; i++) {
        IrValue value = lowering->arguments.items[i];
        IrType type = MAX(ir_type_of(lowering->builder, value), IR_I16);
        array_push(&lowering->context->arena, operands,
                   (PtxInlineOperand){type, false, lower_reinterpret(lowering, type, value, false)});
    }
    lowering->arguments.count = first;
}

Value lower_run_ptx(Lowering *lowering, const char *text, OperandArray operands, bool is_volatile, Type *type,
                    Place result) {
    PtxInlineStatement statement = {name_from_string(lowering->context, text), operands.items, operands.count,
                                    is_volatile, is_volatile};
    lower_ptx(lowering, &statement);
    const Shape *shape = lower_shape(lowering, type);
    for (uint32_t i = 0; i < shape->pieces.count; i++) {
        IrValue word = lower_reinterpret(lowering, shape->pieces.items[i].type, operands.items[i].value, false);
        if (shape->passing == PASS_VALUE) return lower_from_words(lowering, type, word, 0);
        lower_store_piece(lowering, result, shape->pieces.items[i], word);
    }
    return (Value){0};
}

unsigned lower_primitive_choice(const PrimitiveCall *call, uint32_t index, unsigned limit) {
    WideInteger value = 0;
    Expr *argument = call->arguments[index];
    if (!constant_integer(call->lowering->front, argument, "this argument of a built-in function", &value)) return 0;
    if (value >= 0 && value < limit) return (unsigned)value;
    diagnostic_error(call->lowering->context, argument->location, "this argument must be from 0 to %u", limit - 1);
    return 0;
}

static Value construct_vector(const PrimitiveCall *call) {
    const Shape *shape = lower_shape(call->lowering, call->type);
    IrValue words[4];
    for (uint32_t i = 0; i < call->argument_count; i++) words[i] = lower_primitive_word(call, i);
    for (uint32_t i = 0; i < call->argument_count; i++)
        lower_store_piece(call->lowering, call->result, shape->pieces.items[i], words[i]);
    return (Value){0};
}

static Value reinterpret(const PrimitiveCall *call) {
    return lower_word(lower_reinterpret(call->lowering, lower_word_type(call->lowering, call->type),
                                        lower_primitive_word(call, 0), false));
}

static Value architecture(const PrimitiveCall *call) {
    return lower_word(ir_constant(call->lowering->builder, IR_I32, call->lowering->options->architecture));
}

static Value for_effects(const PrimitiveCall *call) {
    for (uint32_t i = 0; i < call->argument_count; i++) lower_effects(call->lowering, call->arguments[i]);
    return (Value){0};
}

static Value first_argument(const PrimitiveCall *call) {
    IrValue first = lower_primitive_word(call, 0);
    for (uint32_t i = 1; i < call->argument_count; i++) lower_effects(call->lowering, call->arguments[i]);
    return lower_word(first);
}

// The arguments are not evaluated.
static Value nothing(const PrimitiveCall *call) { return lower_zero_value(call->lowering, call->type); }

static Value unreachable(const PrimitiveCall *call) {
    ir_stop(call->lowering->builder, IR_UNREACHABLE);
    return (Value){0};
}

static Value square_root(const PrimitiveCall *call) {
    return lower_word(lower_square_root(call->lowering, lower_primitive_word(call, 0)));
}

static Value divide(const PrimitiveCall *call) {
    Value dividend = lower_word(lower_primitive_word(call, 0));
    return lower_arithmetic(call->lowering, OPERATOR_DIVIDE, call->type, dividend,
                            lower_word(lower_primitive_word(call, 1)));
}

static Value print_formatted(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    uint32_t first = lowering->arguments.count;
    lower_push_value(lowering, lower_word(lower_primitive_word(call, 0)));
    lower_push_value(lowering,
                     lower_word(lower_variadic_buffer(lowering, (ExprList){call->arguments, call->argument_count}, 1)));
    Type *text = call->arguments[0]->type->unqualified;
    Type *type = type_function(lowering->front, call->type, (Type *[]){text, text}, 2, (FunctionTraits){0});
    return lower_word(lower_emit_call(lowering, lower_external_function(lowering, "vprintf", type), first));
}

// The alignment that a void pointer has for certain: that of the object whose address it is. A pointer that only
// claims to point to an int may be the very reason why the program calls memcpy.
static uint32_t proven_alignment(Lowering *lowering, const Expr *pointer) {
    while (pointer->kind == EXPR_CAST && pointer->op != CAST_DECAY &&
           pointer->cast.operand->type->kind == TYPE_POINTER &&
           (pointer->op == CAST_POINTER || pointer->op == CAST_NO_OP || pointer->op == CAST_REINTERPRET))
        pointer = pointer->cast.operand;
    if (pointer->kind != EXPR_ADDRESS && !(pointer->kind == EXPR_CAST && pointer->op == CAST_DECAY)) return 1;
    const Expr *object = pointer->operand;
    return object->kind == EXPR_VARIABLE && !object->decl->is_extern ? layout_alignment(lowering->front, object->type)
                                                                     : 1;
}

static Value copy_bytes(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    IrValue to = lower_primitive_word(call, 0), from = lower_primitive_word(call, 1),
            size = lower_primitive_word(call, 2);
    uint32_t alignment =
        MIN(proven_alignment(lowering, call->arguments[0]), proven_alignment(lowering, call->arguments[1]));
    ir_copy_memory(lowering->builder, to, from, size, alignment, 0);
    return lower_word(to);
}

static Value fill_bytes(const PrimitiveCall *call) {
    IrBuilder *builder = call->lowering->builder;
    IrValue to = lower_primitive_word(call, 0), byte = ir_resize(builder, IR_I8, lower_primitive_word(call, 1), false);
    ir_fill_memory(builder, to, byte, lower_primitive_word(call, 2),
                   proven_alignment(call->lowering, call->arguments[0]), 0);
    return lower_word(to);
}

// A constant size that is reached only once is an ordinary object. Otherwise the stack grows until the function
// returns, so it must stay a function.
static Value allocate_on_stack(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    IrBuilder *builder = lowering->builder;
    WideInteger size = 0;
    bool may_repeat = lowering->frame.on_break.block || lowering->labels.count;
    if (!may_repeat && constant_integer(lowering->front, call->arguments[0], NULL, &size)) {
        IrSlot slot = {.size = (uint64_t)size, .alignment = 16, .location = builder->location};
        return lower_word(lower_slot_place(lowering, call->type, ir_new_slot(builder, slot)).address);
    }
    lowering->frame.instance.function->inlining = IR_INLINE_NEVER;
    OperandArray operands = {0};
    lower_add_outputs(lowering, &operands, call->type);
    lower_add_inputs(lowering, &operands, call->arguments[0]);
    return lower_run_ptx(lowering, "{ .reg .u64 t; alloca.u64 t, %1, 16; cvta.local.u64 %0, t; }", operands, true,
                         call->type, call->result);
}

static Value start_variadic(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    if (lowering->frame.variadic_buffer)
        lower_store(lowering, lower_place(lowering, call->arguments[0]), lower_word(lowering->frame.variadic_buffer));
    else
        lower_error(lowering, "va_start is used in a function without an ellipsis");
    return (Value){0};
}

static const struct {
    const char *name;
    Value (*lower)(const PrimitiveCall *call);
} primitives[] = {
    {"construct", construct_vector},
    {"reinterpret", reinterpret},
    {"square_root", square_root},
    {"divide", divide},
    {"architecture", architecture},
    {"first", first_argument},
    {"effects", for_effects},
    {"nothing", nothing},
    {"false", nothing},
    {"unreachable", unreachable},
    {"printf", print_formatted},
    {"memcpy", copy_bytes},
    {"memset", fill_bytes},
    {"alloca", allocate_on_stack},
    {"va_start", start_variadic},
    {"load", lower_hinted_load},
    {"store", lower_hinted_store},
    {"atomic", lower_atomic_operation},
    {"atomic_load", lower_atomic_load},
    {"atomic_store", lower_atomic_store},
    {"atomic_exchange", lower_atomic_exchange},
    {"atomic_compare_exchange", lower_atomic_compare_exchange},
    {"fence", lower_fence},
    {"texture", lower_texture},
    {"surface_read", lower_surface_read},
    {"surface_write", lower_surface_write},
    {"matrix_load", lower_matrix_load},
    {"matrix_store", lower_matrix_store},
    {"matrix_multiply", lower_matrix_multiply},
};

static Value call_primitive(Lowering *lowering, const char *label, Expr *call, Place result) {
    size_t length = strcspn(label, " "), index = 0;
    while (strncmp(primitives[index].name, label, length) != 0 || primitives[index].name[length])
        ENSURE(lowering->context, ++index < COUNT_OF(primitives));
    return primitives[index].lower(&(PrimitiveCall){lowering, call->type, call->call.arguments.items,
                                                    call->call.arguments.count, label + length + (label[length] == ' '),
                                                    result});
}

static Value call_ptx(Lowering *lowering, const char *label, Expr *call, Place result) {
    OperandArray operands = {0};
    lower_add_outputs(lowering, &operands, call->type);
    for (uint32_t i = 0; i < call->call.arguments.count; i++)
        lower_add_inputs(lowering, &operands, call->call.arguments.items[i]);
    lowering->builder->location = call->location;
    return lower_run_ptx(lowering, label + (*label == '!'), operands, *label == '!', call->type, result);
}

// The label as the options read it.
static const char *effective_label(Lowering *lowering, Name written) {
    Context *context = lowering->context;
    const char *known = map_get_pointer(&lowering->effective_labels, written);
    if (known) return known;
    const char *label = name_text(context, written), *second = strstr(label, "||");
    if (second && lowering->options->fast_math) label = second + 2;
    Text text = {.arena = &context->arena};
    for (; *label && label != second; label++) {
        if (*label != '~')
            text_add_char(&text, *label);
        else if (lowering->options->flush_to_zero)
            text_add(&text, ".ftz");
    }
    map_put_pointer(&context->arena, &lowering->effective_labels, written, text_string(&text));
    return text.bytes;
}

Value lower_builtin_call(Lowering *lowering, Expr *call, Place result) {
    const char *label = effective_label(lowering, lower_builtin_label(call->call.callee->decl));
    lowering->builder->location = call->location;
    if (*label == '@') return call_primitive(lowering, label + 1, call, result);
    return strchr(label, ';') ? call_ptx(lowering, label, call, result)
                              : lower_call_external(lowering, label, call, result);
}
