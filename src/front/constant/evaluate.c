// Expressions. One that has a value or an address is evaluated; a prvalue of class or array type is evaluated into the
// object that it initializes.
#include "front/constant/evaluator.h"

static Value address_value(Address address) { return (Value){.address = address}; }
static bool is_compound(const Type *type) { return type->kind == TYPE_CLASS || type->kind == TYPE_ARRAY; }

static _Noreturn void reject(Evaluator *evaluator, const Expr *expr) {
    const char *reason =
        expr->kind == EXPR_THROW ? "it throws an exception" : "this cannot be evaluated while compiling";
    evaluator_fail(evaluator, expr->location, expr_is_error(expr) || expr_is_dependent(expr) ? NULL : reason, NULL);
}

// The object that a variable or field of that declared type stands for.
static Value follow_reference(Evaluator *evaluator, Address address, Type *declared, SourceLocation location) {
    return type_is_reference(declared) ? memory_load(evaluator, address, declared, location) : address_value(address);
}

// ---- Pointers.

static int64_t element_size(Evaluator *evaluator, const Type *pointer) {
    return (int64_t)layout_size(evaluator->front, pointer->base);
}

static Address advance_pointer(Evaluator *evaluator, const Expr *expr, Type *type, Address pointer, WideInteger count) {
    if (!count) return pointer;
    bool is_near = count > -(WideInteger)LAYOUT_SIZE_LIMIT && count < (WideInteger)LAYOUT_SIZE_LIMIT;
    WideInteger offset =
        is_near ? pointer.offset + (expr->op == OPERATOR_ADD ? count : -count) * element_size(evaluator, type) : -1;
    bool is_allowed = pointer.object ? evaluator->is_lenient || (offset >= 0 && offset <= pointer.object->size)
                                     : evaluator_tolerates(evaluator);
    if (!is_near || !is_allowed)
        evaluator_fail(evaluator, expr->location, "the pointer leaves its array or object", NULL);
    pointer.offset = (int64_t)offset;
    pointer.is_past_end = false;
    return pointer;
}

// An index is checked against its own array, and not only against the complete object.
static Address evaluate_pointer_add(Evaluator *evaluator, Expr *expr) {
    Expr *left = expr->binary.left;
    Address start = evaluate(evaluator, left).address;
    WideInteger count = evaluate(evaluator, expr->binary.right).integer;
    Address pointer = advance_pointer(evaluator, expr, left->type, start, count);
    if (left->kind != EXPR_CAST || left->op != CAST_DECAY || expr->op != OPERATOR_ADD || !start.object) return pointer;
    uint64_t length = left->cast.operand->type->length;
    if (count < 0 || count > length)
        evaluator_fail(evaluator, expr->location, "the index is outside %T", left->cast.operand->type);
    pointer.is_past_end = count == length;
    return pointer;
}

static Value evaluate_pointer_difference(Evaluator *evaluator, Expr *expr) {
    Address left = evaluate(evaluator, expr->binary.left).address,
            right = evaluate(evaluator, expr->binary.right).address;
    if (left.serial != right.serial)
        evaluator_fail(evaluator, expr->location, "it subtracts pointers to different objects", NULL);
    return (Value){((WideInteger)left.offset - right.offset) /
                   MAX(element_size(evaluator, expr->binary.left->type), 1)};
}

// Until its class is complete, a member has no offset or slot, and may yet turn out to override.
static bool has_settled_place(const Decl *member) {
    const Decl *record = member->parent;
    while (record->record.is_anonymous && decl_is_member(record)) record = record->parent;
    return record->state == STATE_DEFINED ||
           (member->kind == DECL_FUNCTION && !member->function.is_virtual && !record->record.is_polymorphic);
}

static Value member_pointer(Evaluator *evaluator, const Expr *expr) {
    Front *front = evaluator->front;
    Decl *member = expr->decl;
    if (!has_settled_place(member))
        evaluator_fail(evaluator, expr->location, "a pointer to %D has no value until its class is complete", member);
    if (member->kind == DECL_FUNCTION && member->function.is_virtual)
        return address_value((Address){.offset = 1 + LAYOUT_POINTER_SIZE * (int64_t)vtable_slot(front, member)});
    if (member->kind == DECL_FUNCTION) return address_value(object_address(object_of_decl(front, member)));
    return (Value){layout_member_offset(front, member)};
}

// ---- Casts.

static Decl *class_behind(Type *type) { return (type->kind == TYPE_POINTER ? type->base : type)->decl; }

static Value cast_along_bases(Evaluator *evaluator, const Expr *cast, Value value) {
    Type *from = cast->cast.operand->type, *to = cast->type;
    if (cast->op == CAST_TO_BASE || cast->op == CAST_TO_DERIVED) {
        if (address_is_null(value.address)) return value;
        if (cast->op == CAST_TO_BASE) {
            uint64_t offset = layout_base_offset(evaluator->front, class_behind(from), class_behind(to));
            return address_value(address_plus(value.address, (int64_t)offset));
        }
        uint64_t offset = layout_base_offset(evaluator->front, class_behind(to), class_behind(from));
        return address_value(address_plus(value.address, -(int64_t)offset));
    }
    if (!value_is_true(from, value)) return value;
    int64_t offset = cast->op == CAST_MEMBER_TO_DERIVED
                         ? (int64_t)layout_base_offset(evaluator->front, to->owner->decl, from->owner->decl)
                         : -(int64_t)layout_base_offset(evaluator->front, from->owner->decl, to->owner->decl);
    if (to->base->kind == TYPE_FUNCTION)
        value.adjustment += offset;
    else
        value.integer += offset;
    return value;
}

static Value evaluate_through_object(Evaluator *evaluator, Expr *expr) {
    Address object = object_address(object_new_automatic(evaluator, expr->type));
    evaluate_into(evaluator, expr, object);
    return is_compound(expr->type) ? address_value(object) : memory_load(evaluator, object, expr->type, expr->location);
}

// A pointer that is a plain number stays one, as the old definition of offsetof needs.
static bool may_reinterpret(const Evaluator *evaluator, const Expr *cast, Value value) {
    if (cast->op == CAST_INTEGER_TO_POINTER || !value.address.object) return evaluator_tolerates(evaluator);
    return cast->op == CAST_REINTERPRET && evaluator->is_lenient;
}

static Value evaluate_cast(Evaluator *evaluator, Expr *cast) {
    if (cast->op == CAST_BITS) return evaluate_through_object(evaluator, cast);
    Type *from = cast->cast.operand->type;
    Value value = evaluate(evaluator, cast->cast.operand);
    switch (cast->op) {
    case CAST_NO_OP:
    case CAST_TO_VOID:
    case CAST_DECAY:
    case CAST_POINTER: return value;
    case CAST_ARITHMETIC: return value_convert(evaluator, value, from, cast->type, cast->location);
    case CAST_TO_BOOL: return (Value){value_is_true(from, value)};
    case CAST_NULL: return value_null(cast->type);
    case CAST_TO_VIRTUAL_BASE: reject(evaluator, cast);
    case CAST_REINTERPRET:
    case CAST_POINTER_TO_INTEGER:
    case CAST_INTEGER_TO_POINTER:
        if (!may_reinterpret(evaluator, cast, value))
            evaluator_fail(evaluator, cast->location, "it reinterprets a value of type %T", from);
        if (cast->op == CAST_POINTER_TO_INTEGER) return (Value){integer_wrap(cast->type, value.address.offset)};
        return cast->op == CAST_REINTERPRET ? value : address_value((Address){.offset = (int64_t)value.integer});
    default: return cast_along_bases(evaluator, cast, value);
    }
}

// ---- Operators.

static Value evaluate_unary(Evaluator *evaluator, Expr *expr) {
    Value value = evaluate(evaluator, expr->operand);
    if (expr->op == OPERATOR_NOT) return (Value){!value.integer};
    if (expr->op == OPERATOR_COMPLEMENT) return (Value){integer_wrap(expr->type, ~value.integer)};
    if (expr->op == OPERATOR_PLUS) return value;
    if (type_is_floating(expr->type)) return (Value){.floating = -value.floating};
    return value_combine(evaluator, OPERATOR_SUBTRACT, expr->type, (Value){0}, value, expr->location);
}

static bool is_chained(const Expr *expr) {
    return expr->kind == EXPR_BINARY || expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_COMMA;
}

static Value evaluate_chain(Evaluator *evaluator, Expr *expr) {
    ConstantState *state = evaluator->state;
    uint32_t outer_count = state->chain.count;
    for (; is_chained(expr); expr = expr->binary.left)
        array_push(&evaluator->front->context->arena, &state->chain, expr);
    Value value = evaluate(evaluator, expr);
    while (state->chain.count > outer_count) {
        expr = array_pop(&state->chain);
        if (expr->kind == EXPR_BINARY)
            value = value_combine(evaluator, expr->op, expr->type, value, evaluate(evaluator, expr->binary.right),
                                  expr->location);
        else if (expr->kind == EXPR_COMMA || !value.integer == (expr->kind == EXPR_OR))
            value = evaluate(evaluator, expr->binary.right);
    }
    return value;
}

static Expr *choose_arm(Evaluator *evaluator, Expr *expr) {
    while (expr->kind == EXPR_CONDITIONAL)
        expr = evaluate(evaluator, expr->conditional.condition).integer ? expr->conditional.then
                                                                        : expr->conditional.otherwise;
    return expr;
}

static Value evaluate_assignment(Evaluator *evaluator, Expr *expr) {
    Type *type = expr->binary.left->type;
    Value value = evaluate(evaluator, expr->binary.right);
    Address target = evaluate(evaluator, expr->binary.left).address;
    if (is_compound(type))
        memory_copy(evaluator, target, value.address, layout_data_size(evaluator->front, type), true, expr->location);
    else
        memory_store(evaluator, target, type, value, expr->location);
    return address_value(target);
}

static Value evaluate_compound_assignment(Evaluator *evaluator, Expr *expr) {
    Type *type = expr->compound.left->type, *computation = expr->compound.computation;
    Value right = evaluate(evaluator, expr->compound.right);
    Address target = evaluate(evaluator, expr->compound.left).address;
    Value old = memory_load(evaluator, target, type, expr->location), value;
    if (type->kind == TYPE_POINTER) {
        value = address_value(advance_pointer(evaluator, expr, type, old.address, right.integer));
    } else {
        value = value_convert(evaluator, old, type, computation, expr->location);
        value = value_combine(evaluator, expr->op, computation, value, right, expr->location);
        value = value_convert(evaluator, value, computation, type, expr->location);
    }
    memory_store(evaluator, target, type, value, expr->location);
    return expr->flags & EXPR_IS_POSTFIX ? old : address_value(target);
}

// ---- Objects.

// One that the outermost initializer binds a reference to lasts as long as that variable.
static Value evaluate_temporary(Evaluator *evaluator, Expr *expr) {
    Constant *object;
    if (expr->flags & EXPR_IS_EXTENDED && !evaluator->frame->function) {
        object = object_new_static(evaluator->front, expr->type);
        object->writer = evaluator;
        object->state = VALUE_KNOWN;
    } else {
        object = object_new_automatic(evaluator, expr->type);
    }
    evaluate_into(evaluator, expr->member.object, object_address(object));
    if (expr->member.decl)
        array_push(&evaluator->front->context->arena, &evaluator->state->cleanups,
                   (Cleanup){expr, object_address(object)});
    return address_value(object_address(object));
}

static Value evaluate_enclosing(Evaluator *evaluator, Expr *expr, const Address *target) {
    uint32_t first_cleanup = evaluator->state->cleanups.count;
    Expr *inner = expr->kind == EXPR_FULL ? expr->operand : expr->statements.result;
    Value value = {0};
    if (expr->kind == EXPR_STATEMENTS) execute_statements(evaluator, expr->statements.block);
    if (target)
        evaluate_into(evaluator, inner, *target);
    else if (inner)
        value = evaluate(evaluator, inner);
    execute_cleanups(evaluator, first_cleanup, expr->kind == EXPR_FULL);
    return value;
}

static Value evaluate_member_at(Evaluator *evaluator, Expr *expr) {
    Address object = evaluate(evaluator, expr->binary.left).address;
    Value member = evaluate(evaluator, expr->binary.right);
    if (member.integer == -1) evaluator_fail(evaluator, expr->location, "it goes through a null member pointer", NULL);
    return address_value(address_plus(object, (int64_t)member.integer));
}

// A lambda's body may use what it captures as it may use a parameter: for anything but its value.
static Value evaluate_member(Evaluator *evaluator, Expr *expr) {
    Decl *field = expr->member.decl;
    if (field->parent->record.lambda && !evaluator->frame->function && !evaluator->frame->has_this)
        return address_value(object_address(object_of_decl(evaluator->front, field)));
    Address address = address_of_field(evaluator->front, evaluate(evaluator, expr->member.object).address, field);
    return follow_reference(evaluator, address, field->type, expr->location);
}

static Value evaluate_glvalue(Evaluator *evaluator, Expr *expr) {
    Front *front = evaluator->front;
    switch (expr->kind) {
    case EXPR_STRING: return address_value(object_address(object_of_string(evaluator, expr)));
    case EXPR_FUNCTION: return address_value(object_address(object_of_decl(front, expr->decl)));
    case EXPR_VARIABLE:
        if (expr_is_dependent(expr)) reject(evaluator, expr);
        return follow_reference(evaluator, object_address(variable_object(evaluator, expr->decl)), expr->decl->type,
                                expr->location);
    case EXPR_MEMBER: return evaluate_member(evaluator, expr);
    case EXPR_MEMBER_AT: return evaluate_member_at(evaluator, expr);
    case EXPR_TEMPORARY: return evaluate_temporary(evaluator, expr);
    case EXPR_ASSIGN: return evaluate_assignment(evaluator, expr);
    default: reject(evaluator, expr);
    }
}

// A prvalue of class or array type gives the address of a temporary that holds it.
Value evaluate(Evaluator *evaluator, Expr *expr) {
    context_check_stack(evaluator->front->context, expr->location);
    evaluator->steps++;
    if (!expr->type) reject(evaluator, expr);
    if (is_compound(expr->type) && !expr_is_glvalue(expr)) return evaluate_through_object(evaluator, expr);
    switch (expr->kind) {
    case EXPR_INTEGER: return (Value){type_is_signed(expr->type) ? (WideInteger)(int64_t)expr->integer : expr->integer};
    case EXPR_FLOAT: return (Value){.floating = expr->floating};
    case EXPR_ZERO:
    case EXPR_UNINITIALIZED: return value_null(expr->type);
    case EXPR_CONSTANT:
        return memory_load(evaluator, object_address((Constant *)expr->constant), expr->type, expr->location);
    case EXPR_MEMBER_POINTER: return member_pointer(evaluator, expr);
    case EXPR_THIS:
        if (!evaluator->frame->has_this) evaluator_fail(evaluator, expr->location, "it uses 'this'", NULL);
        return address_value(evaluator->frame->this_object);
    case EXPR_LOAD:
        return memory_load(evaluator, evaluate(evaluator, expr->operand).address, expr->operand->type, expr->location);
    case EXPR_CAST: return evaluate_cast(evaluator, expr);
    case EXPR_ADDRESS:
    case EXPR_DEREFERENCE: return evaluate(evaluator, expr->operand);
    case EXPR_UNARY: return evaluate_unary(evaluator, expr);
    case EXPR_BINARY:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_COMMA: return evaluate_chain(evaluator, expr);
    case EXPR_COMPARE: {
        Value left = evaluate(evaluator, expr->binary.left), right = evaluate(evaluator, expr->binary.right);
        return (Value){value_compare(evaluator, expr->op, expr->binary.left->type, left, right, expr->location)};
    }
    case EXPR_POINTER_ADD: return address_value(evaluate_pointer_add(evaluator, expr));
    case EXPR_POINTER_DIFFERENCE: return evaluate_pointer_difference(evaluator, expr);
    case EXPR_CONDITIONAL: return evaluate(evaluator, choose_arm(evaluator, expr));
    case EXPR_COMPOUND_ASSIGN: return evaluate_compound_assignment(evaluator, expr);
    case EXPR_CALL: return execute_call(evaluator, expr, (Address){0});
    case EXPR_DESTROY:
        execute_destroy(evaluator, expr, expr->member.object->type, evaluate(evaluator, expr->member.object).address);
        return (Value){0};
    case EXPR_FULL:
    case EXPR_STATEMENTS: return evaluate_enclosing(evaluator, expr, NULL);
    default: return evaluate_glvalue(evaluator, expr);
    }
}

static void initialize_aggregate(Evaluator *evaluator, Expr *expr, Address target) {
    Front *front = evaluator->front;
    Frame *frame = evaluator->frame;
    bool had_this = frame->has_this;
    Address outer_this = frame->this_object;
    for (const AggregatePart *part = expr->aggregate.parts; part < expr->aggregate.parts + expr->aggregate.count;
         part++) {
        Address place =
            part->field
                ? address_of_field(front, target, part->field)
                : address_plus(target, (int64_t)layout_base_offset(front, expr->type->decl, part->value->type->decl));
        frame->has_this = had_this || part->binds_this;
        frame->this_object = part->binds_this ? target : outer_this;
        evaluate_into(evaluator, part->value, place);
    }
    frame->has_this = had_this;
    frame->this_object = outer_this;
}

// A filler that writes nothing to one element would write nothing to the others.
static void initialize_array(Evaluator *evaluator, Expr *expr, Address target) {
    int64_t stride = element_size(evaluator, expr->type);
    ExprList items = expr->array.items;
    Expr *filler = expr->array.filler;
    for (uint32_t i = 0; i < items.count; i++, target.offset += stride)
        evaluate_into(evaluator, items.items[i], target);
    uint64_t rest = filler ? expr->type->length - items.count : 0;
    if (rest && filler->kind == EXPR_ZERO) {
        memory_zero(evaluator, target, filler->type, rest, expr->location);
        return;
    }
    for (uint64_t writes = UINT64_MAX; rest && writes != evaluator->writes; rest--, target.offset += stride) {
        writes = evaluator->writes;
        evaluator_step(evaluator, expr->location);
        evaluate_into(evaluator, filler, target);
    }
}

static void initialize_compound(Evaluator *evaluator, Expr *expr, Address target) {
    uint64_t size = layout_data_size(evaluator->front, expr->type);
    switch (expr->kind) {
    case EXPR_ZERO: memory_zero(evaluator, target, expr->type, 1, expr->location); break;
    case EXPR_CONSTANT:
        memory_copy(evaluator, target, object_address((Constant *)expr->constant), size, true, expr->location);
        break;
    case EXPR_LOAD:
        memory_copy(evaluator, target, evaluate(evaluator, expr->operand).address, size, true, expr->location);
        break;
    case EXPR_CAST: evaluate_into(evaluator, expr->cast.operand, target); break;
    case EXPR_COMMA:
        evaluate(evaluator, expr->binary.left);
        evaluate_into(evaluator, expr->binary.right, target);
        break;
    case EXPR_CONDITIONAL: evaluate_into(evaluator, choose_arm(evaluator, expr), target); break;
    case EXPR_CALL: execute_call(evaluator, expr, target); break;
    case EXPR_CONSTRUCT: execute_construct(evaluator, expr, target); break;
    case EXPR_AGGREGATE: initialize_aggregate(evaluator, expr, target); break;
    case EXPR_ARRAY: initialize_array(evaluator, expr, target); break;
    case EXPR_FULL:
    case EXPR_STATEMENTS: evaluate_enclosing(evaluator, expr, &target); break;
    default: reject(evaluator, expr);
    }
}

void evaluate_into(Evaluator *evaluator, Expr *initializer, Address target) {
    Front *front = evaluator->front;
    Type *type = initializer->type;
    SourceLocation location = initializer->location;
    context_check_stack(front->context, location);
    if (!type) reject(evaluator, initializer);
    if (initializer->kind == EXPR_UNINITIALIZED) return;
    if (expr_is_glvalue(initializer)) {
        memory_store(evaluator, target, type_lvalue_reference(front, type), evaluate(evaluator, initializer), location);
    } else if (initializer->kind == EXPR_CAST && initializer->op == CAST_BITS) {
        Address source = evaluate(evaluator, initializer->cast.operand).address;
        memory_copy(evaluator, target, source, layout_data_size(front, type), false, location);
    } else if (is_compound(type)) {
        initialize_compound(evaluator, initializer, target);
    } else {
        memory_store(evaluator, target, type, evaluate(evaluator, initializer), location);
    }
}
