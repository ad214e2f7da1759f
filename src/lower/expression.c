// Scalar expressions to values, and assignments.
#include "lower/state.h"

static Value integer_value(Lowering *lowering, Type *type, uint64_t bits) {
    IrValue low = ir_constant(lowering->builder, lower_word_type(lowering, type), bits);
    if (!lower_is_wide(type)) return lower_word(low);
    bool is_negative = type->kind != TYPE_MEMBER_POINTER && type_is_signed(type) && (int64_t)bits < 0;
    return (Value){low, lower_long(lowering, is_negative ? UINT64_MAX : 0)};
}

Value lower_zero_value(Lowering *lowering, Type *type) {
    if (type->kind == TYPE_VOID) return (Value){0};
    return integer_value(lowering, type, type->kind == TYPE_MEMBER_POINTER && !lower_is_wide(type) ? UINT64_MAX : 0);
}

Value lower_undefined(Lowering *lowering, Type *type) {
    if (type->kind == TYPE_VOID) return (Value){0};
    IrValue word = ir_undefined(lowering->builder, lower_word_type(lowering, type));
    return (Value){word, lower_is_wide(type) ? word : 0};
}

static Value member_pointer(Lowering *lowering, Decl *member) {
    if (member->kind == DECL_FIELD)
        return lower_word(lower_long(lowering, layout_member_offset(lowering->front, member)));
    if (member->function.is_virtual)
        return (Value){lower_long(lowering, 1 + (uint64_t)vtable_slot(lowering->front, member) * LAYOUT_POINTER_SIZE),
                       lower_long(lowering, 0)};
    return (Value){lower_function_address(lowering, member), lower_long(lowering, 0)};
}

static Value convert_member_pointer(Lowering *lowering, const Expr *cast, Value value) {
    IrBuilder *builder = lowering->builder;
    Decl *from = cast->cast.operand->type->owner->decl, *to = cast->type->owner->decl;
    uint64_t offset = cast->op == CAST_MEMBER_TO_DERIVED ? layout_base_offset(lowering->front, to, from)
                                                         : -layout_base_offset(lowering->front, from, to);
    if (value.high) return (Value){value.low, ir_binary_constant(builder, IR_ADD, value.high, offset)};
    IrValue is_null = ir_compare(builder, IR_EQUAL, value.low, lower_long(lowering, UINT64_MAX));
    return lower_word(ir_select(builder, is_null, value.low, ir_binary_constant(builder, IR_ADD, value.low, offset)));
}

static bool is_never_null(const Expr *pointer) {
    while (pointer->kind == EXPR_CAST &&
           (pointer->op == CAST_NO_OP || pointer->op == CAST_TO_BASE || pointer->op == CAST_TO_DERIVED))
        pointer = pointer->cast.operand;
    return pointer->kind == EXPR_THIS || pointer->kind == EXPR_ADDRESS;
}

static IrValue convert_class_pointer(Lowering *lowering, const Expr *cast, IrValue pointer) {
    IrBuilder *builder = lowering->builder;
    if (is_never_null(cast->cast.operand)) return lower_convert_class_address(lowering, cast, pointer);
    IrValue is_null = ir_compare(builder, IR_EQUAL, pointer, lower_long(lowering, 0));
    if (cast->op != CAST_TO_VIRTUAL_BASE)
        return ir_select(builder, is_null, pointer, lower_convert_class_address(lowering, cast, pointer));
    IrVariable result = ir_new_variable(builder, IR_I64);
    IrBlockId adjust = ir_new_block(builder), done = ir_new_block(builder);
    ir_set(builder, result, pointer);
    ir_branch(builder, is_null, done, adjust, 0);
    ir_enter_block(builder, adjust);
    ir_set(builder, result, lower_convert_class_address(lowering, cast, pointer));
    ir_enter_block(builder, done);
    return ir_get(builder, result);
}

static Value cast_bits(Lowering *lowering, const Expr *cast) {
    Expr *operand = cast->cast.operand;
    if (lower_is_object(operand->type) || lower_is_wide(operand->type) || lower_is_wide(cast->type))
        return lower_load(lowering, lower_bits_place(lowering, cast));
    IrValue value = lower_value(lowering, operand).low;
    return lower_word(lower_reinterpret(lowering, lower_word_type(lowering, cast->type), value, false));
}

static Value cast_value(Lowering *lowering, Expr *cast) {
    Expr *operand = cast->cast.operand;
    switch (cast->op) {
    case CAST_DECAY: return lower_word(lower_address(lowering, lower_place(lowering, operand)));
    case CAST_BITS: return cast_bits(lowering, cast);
    case CAST_TO_VOID:
    case CAST_NULL: lower_effects(lowering, operand); return lower_zero_value(lowering, cast->type);
    default: break;
    }
    Value value = lower_value(lowering, operand);
    Type *address_type = lowering->front->types[TYPE_UNSIGNED_LONG];
    switch (cast->op) {
    case CAST_ARITHMETIC:
    case CAST_TO_BOOL: return lower_convert(lowering, cast->type, operand->type, value);
    case CAST_POINTER_TO_INTEGER: return lower_convert(lowering, cast->type, address_type, value);
    case CAST_INTEGER_TO_POINTER: return lower_convert(lowering, address_type, operand->type, value);
    case CAST_TO_BASE:
    case CAST_TO_VIRTUAL_BASE:
    case CAST_TO_DERIVED: return lower_word(convert_class_pointer(lowering, cast, value.low));
    case CAST_MEMBER_TO_DERIVED:
    case CAST_MEMBER_TO_BASE: return convert_member_pointer(lowering, cast, value);
    default: return value;
    }
}

static Value unary_value(Lowering *lowering, Expr *expr) {
    Value value = lower_value(lowering, expr->operand);
    if (expr->op == OPERATOR_NEGATE) return lower_negate(lowering, expr->type, value);
    return (Value){ir_not(lowering->builder, value.low), value.high ? ir_not(lowering->builder, value.high) : 0};
}

static Value combine(Lowering *lowering, const Expr *expr, Value left, Value right) {
    IrBuilder *builder = lowering->builder;
    Type *left_type = expr->binary.left->type;
    builder->location = expr->location;
    switch (expr->kind) {
    case EXPR_BINARY: return lower_arithmetic(lowering, expr->op, expr->type, left, right);
    case EXPR_COMPARE: return lower_word(lower_compare(lowering, expr->op, left_type, left, right));
    case EXPR_POINTER_ADD:
        return lower_word(lower_pointer_add(lowering, expr->op, left_type, left.low, expr->binary.right->type, right));
    default:
        return lower_word(IR_EMIT(builder, ((IrInst){.op = IR_SDIV, .type = IR_I64, .flags = IR_EXACT}),
                                  ir_binary(builder, IR_SUB, left.low, right.low),
                                  lower_long(lowering, layout_size(lowering->front, left_type->base))));
    }
}

static Value binary_value(Lowering *lowering, Expr *expr) {
    uint32_t base = lowering->spine.count;
    for (; expr->kind >= EXPR_BINARY && expr->kind <= EXPR_POINTER_DIFFERENCE; expr = expr->binary.left)
        array_push(&lowering->context->arena, &lowering->spine, expr);
    Value value = lower_value(lowering, expr);
    while (lowering->spine.count > base) {
        expr = array_pop(&lowering->spine);
        value = combine(lowering, expr, value, lower_value(lowering, expr->binary.right));
    }
    return value;
}

static Place assign_object(Lowering *lowering, Expr *expr) {
    Place source = lower_readable(lowering, expr->binary.right), target = lower_place(lowering, expr->binary.left);
    lowering->builder->location = expr->location;
    lower_copy(lowering, target, source);
    return target;
}

// `old` may be null; it receives the value from before a compound assignment.
Place lower_assignment(Lowering *lowering, Expr *expr, Value *old) {
    if (lower_is_object(expr->type)) return assign_object(lowering, expr);
    Value value = lower_value(lowering, expr->binary.right);
    Place place = lower_place(lowering, expr->binary.left);
    lowering->builder->location = expr->location;
    if (expr->kind == EXPR_COMPOUND_ASSIGN) {
        Value left = lower_load(lowering, place);
        Type *computation = expr->compound.computation;
        if (old) *old = left;
        if (place.type->kind == TYPE_POINTER) {
            value = lower_word(
                lower_pointer_add(lowering, expr->op, place.type, left.low, expr->compound.right->type, value));
        } else {
            value = lower_arithmetic(lowering, expr->op, computation,
                                     lower_convert(lowering, computation, place.type, left), value);
            value = lower_convert(lowering, place.type, computation, value);
        }
    }
    lower_store(lowering, place, value);
    return place;
}

static bool passes_requests_on(const Expr *expr) {
    return expr->kind == EXPR_COMMA || expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_FULL ||
           expr->kind == EXPR_STATEMENTS || expr->kind == EXPR_THROW;
}

static Value read_glvalue(Lowering *lowering, Expr *expr) {
    while (expr->kind == EXPR_CAST && expr->op == CAST_NO_OP && expr_is_glvalue(expr->cast.operand) &&
           !((expr->type->qualifiers ^ expr->cast.operand->type->qualifiers) & QUALIFIER_VOLATILE))
        expr = expr->cast.operand;
    if (passes_requests_on(expr)) {
        Request request = {WANT_VALUE};
        lower_sequence(lowering, expr, &request);
        return request.value;
    }
    Value value;
    if (expr->kind == EXPR_VARIABLE && !type_is_reference(expr->decl->type) && type_is_const(expr->decl->type) &&
        !expr->decl->is_builtin && !(expr->decl->variable.is_local && lower_local(lowering, expr->decl)->is_declared) &&
        lower_read_host_constant(lowering, expr->decl, &value))
        return value;
    Place place = lower_place(lowering, expr);
    lowering->builder->location = expr->location;
    return lower_load(lowering, place);
}

Value lower_value(Lowering *lowering, Expr *expr) {
    context_check_stack(lowering->context, expr->location);
    lowering->context->work++;
    lowering->builder->location = expr->location;
    if (expr_is_glvalue(expr)) return read_glvalue(lowering, expr);
    Request request = {WANT_VALUE};
    switch (expr->kind) {
    case EXPR_INTEGER: return integer_value(lowering, expr->type, expr->integer);
    case EXPR_FLOAT:
        return lower_word(ir_float_constant(lowering->builder, lower_word_type(lowering, expr->type), expr->floating));
    case EXPR_CONSTANT: return lower_constant_value(lowering, expr->constant);
    case EXPR_ZERO: return lower_zero_value(lowering, expr->type);
    case EXPR_UNINITIALIZED: return lower_undefined(lowering, expr->type);
    case EXPR_THIS: return lower_word(lowering->frame.this_value);
    case EXPR_MEMBER_POINTER: return member_pointer(lowering, expr->decl);
    case EXPR_LOAD: return read_glvalue(lowering, expr->operand);
    case EXPR_CAST: return cast_value(lowering, expr);
    case EXPR_ADDRESS: return lower_word(lower_address(lowering, lower_place(lowering, expr->operand)));
    case EXPR_UNARY: return unary_value(lowering, expr);
    case EXPR_BINARY:
    case EXPR_COMPARE:
    case EXPR_POINTER_ADD:
    case EXPR_POINTER_DIFFERENCE: return binary_value(lowering, expr);
    case EXPR_AND:
    case EXPR_OR: return lower_word(lower_logical(lowering, expr));
    case EXPR_COMPOUND_ASSIGN: lower_assignment(lowering, expr, &request.value); return request.value;
    case EXPR_CALL: return lower_call(lowering, expr, (Place){0});
    case EXPR_DESTROY:
        lower_destroy(lowering, lower_place(lowering, expr->member.object), expr->member.decl, expr->flags);
        return request.value;
    default: lower_sequence(lowering, expr, &request); return request.value;
    }
}

Value lower_scalar_initializer(Lowering *lowering, Type *type, Expr *initializer) {
    if (type_is_reference(type)) return lower_word(lower_address(lowering, lower_place(lowering, initializer)));
    return lower_value(lowering, initializer);
}

void lower_effects(Lowering *lowering, Expr *expr) {
    if (passes_requests_on(expr))
        lower_sequence(lowering, expr, &(Request){WANT_EFFECTS});
    else if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_FUNCTION || expr->kind == EXPR_STRING)
        return;
    else if (expr_is_glvalue(expr))
        lower_place(lowering, expr);
    else if (lower_is_object(expr->type))
        lower_readable(lowering, expr);
    else
        lower_value(lowering, expr);
}
