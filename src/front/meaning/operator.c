// The built-in operators, on operands that overloading has left to them.
#include "front/meaning/overload.h"

static Expr *invalid_operands(Front *front, SourceLocation location, Operator op, const Expr *left, const Expr *right) {
    return expr_fail(front, location, "'%s' cannot take operands of types %T and %T", operator_spelling(op), left->type,
                     right->type);
}

static Expr *promote(Front *front, Expr *value) {
    return convert_arithmetic(front, value, expr_promoted_type(front, value));
}

static Type *common_type(Front *front, const Expr *left, const Expr *right) {
    return type_common_arithmetic(front, expr_promoted_type(front, left), expr_promoted_type(front, right));
}

static bool check_pointer_arithmetic(Front *front, SourceLocation location, Type *pointer) {
    if (pointer->base->kind != TYPE_VOID && pointer->base->kind != TYPE_FUNCTION)
        return type_require_complete(front, pointer->base, location, "what the pointer points to");
    // A GNU extension, which counts bytes.
    bool is_error = front->trap || pointer->base->kind == TYPE_FUNCTION;
    (is_error ? front_error : front_warning)(front, location, "arithmetic on a pointer of type %T", pointer);
    return !is_error;
}

// The variable that it is a part of, or null.
static const Decl *root_variable(const Expr *place) {
    while (place->kind == EXPR_MEMBER || place->kind == EXPR_POINTER_ADD || place->kind == EXPR_DEREFERENCE ||
           (place->kind == EXPR_CAST && place->op == CAST_DECAY)) {
        if (place->kind == EXPR_MEMBER && type_is_reference(place->member.decl->type)) return NULL;
        place = place->operand;
    }
    return place->kind == EXPR_VARIABLE && !type_is_reference(place->decl->type) ? place->decl : NULL;
}

static bool is_constant_memory(Front *front, const Expr *target) {
    const Decl *variable = root_variable(target), *function = current_function(front);
    return variable && variable->variable.memory == MEMORY_CONSTANT && function &&
           !(function->function.space & SPACE_HOST) && !front->unevaluated;
}

static void report_constant_target(Front *front, SourceLocation location, const Expr *target) {
    const Decl *named = target->kind == EXPR_VARIABLE ? target->decl
                        : target->kind == EXPR_MEMBER ? target->member.decl
                                                      : NULL;
    if (!named)
        front_error(front, location, "cannot modify a value of type %T", target->type);
    else if (decl_is_member(named) && named->parent->record.lambda &&
             !type_is_const(type_without_reference(named->type)))
        front_error(front, location,
                    "cannot modify what the lambda captured by copy; capture it by reference, or add 'mutable'");
    else
        front_error(front, location, "cannot modify %N, whose type here is %T", named->name, target->type);
}

static bool check_modifiable(Front *front, SourceLocation location, const Expr *target) {
    if (target->category != VALUE_LVALUE)
        front_error(front, location, "the expression is not an lvalue, and cannot be modified");
    else if (target->type->kind == TYPE_ARRAY || target->type->kind == TYPE_FUNCTION)
        front_error(front, location, "%T cannot be assigned to", target->type);
    else if (type_is_const(target->type))
        report_constant_target(front, location, target);
    else if (is_constant_memory(front, target))
        front_error(front, location, "device code cannot modify the __constant__ variable %N",
                    root_variable(target)->name);
    else
        return true;
    return false;
}

static bool is_shift(Operator op) { return op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT; }

// The type in which an operator from ADD to SHIFT_RIGHT computes on numbers, or null if it cannot.
static Type *computation_type(Front *front, Operator op, const Expr *left, const Expr *right) {
    bool is_valid = op >= OPERATOR_REMAINDER ? type_is_integral(left->type) && type_is_integral(right->type)
                                             : type_is_numeric(left->type) && type_is_numeric(right->type);
    if (!is_valid) return NULL;
    return is_shift(op) ? expr_promoted_type(front, left) : common_type(front, left, right);
}

static Expr *right_operand(Front *front, SourceLocation location, Operator op, Expr *right, Type *computation) {
    right = is_shift(op) ? promote(front, right) : convert_arithmetic(front, right, computation);
    bool divides = op == OPERATOR_DIVIDE || op == OPERATOR_REMAINDER;
    if (divides && right->kind == EXPR_INTEGER && !right->integer && !front->unevaluated && !front->activity)
        front_warning(front, location, "division by zero");
    return right;
}

static Expr *pointer_sum(Front *front, SourceLocation location, Operator op, Expr *pointer, Expr *count) {
    if (!check_pointer_arithmetic(front, location, pointer->type)) return expr_error(front);
    return node_binary(front, EXPR_POINTER_ADD, location, op, pointer->type, pointer, promote(front, count));
}

static Expr *arithmetic(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    Type *type = computation_type(front, op, left, right);
    if (type)
        return node_binary(front, EXPR_BINARY, location, op, type, convert_arithmetic(front, left, type),
                           right_operand(front, location, op, right, type));
    Type *a = left->type, *b = right->type;
    if (op <= OPERATOR_SUBTRACT && a->kind == TYPE_POINTER && type_is_integral(b))
        return pointer_sum(front, location, op, left, right);
    if (op == OPERATOR_ADD && b->kind == TYPE_POINTER && type_is_integral(a))
        return pointer_sum(front, location, op, right, left);
    if (op != OPERATOR_SUBTRACT || a->kind != TYPE_POINTER || b->kind != TYPE_POINTER ||
        a->base->unqualified != b->base->unqualified)
        return invalid_operands(front, location, op, left, right);
    if (!check_pointer_arithmetic(front, location, a)) return expr_error(front);
    return node_binary(front, EXPR_POINTER_DIFFERENCE, location, op, front->types[TYPE_LONG], left, right);
}

// The type with the qualifiers of both at each level, and const above any level where they differ.
static Type *merge_qualifiers(Front *front, Type *a, Type *b) {
    unsigned qualifiers = (a->qualifiers | b->qualifiers) & QUALIFIER_CV;
    if (a->kind != TYPE_POINTER || a->unqualified == b->unqualified)
        return type_qualified(front, a->unqualified, qualifiers);
    return type_qualified(front, type_pointer(front, merge_qualifiers(front, a->base, b->base)),
                          qualifiers | QUALIFIER_CONST);
}

static Type *composite_pointer_type(Front *front, Expr *left, Expr *right) {
    Type *a = left->type, *b = right->type;
    if (type_is_class(a) || type_is_class(b) || (type_is_numeric(a) && type_is_numeric(b))) return NULL;
    if (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER) {
        if (types_are_similar(a->base, b->base)) return type_pointer(front, merge_qualifiers(front, a->base, b->base));
        unsigned qualifiers = (a->base->qualifiers | b->base->qualifiers) & QUALIFIER_CV;
        a = type_pointer(front, type_qualified(front, a->base, qualifiers));
        b = type_pointer(front, type_qualified(front, b->base, qualifiers));
    }
    if (!type_is_numeric(a) && conversion_exists(front, right, a)) return a;
    return !type_is_numeric(b) && conversion_exists(front, left, b) ? b : NULL;
}

bool convert_to_common_type(Front *front, Expr **left, Expr **right) {
    Type *a = (*left)->type, *b = (*right)->type;
    Type *type = type_is_numeric(a) && type_is_numeric(b) ? common_type(front, *left, *right)
                 : a == b                                 ? a
                                                          : composite_pointer_type(front, *left, *right);
    if (!type || !type_is_scalar(type)) return false;
    *left = convert_standard(front, *left, type);
    *right = convert_standard(front, *right, type);
    return true;
}

static Expr *comparison(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    Expr *a = expr_zero_as_null(front, left, right->type), *b = expr_zero_as_null(front, right, left->type);
    bool is_ordered = op > OPERATOR_NOT_EQUAL;
    if (!convert_to_common_type(front, &a, &b) ||
        (is_ordered && (a->type->kind == TYPE_MEMBER_POINTER || a->type->kind == TYPE_NULLPTR)))
        return invalid_operands(front, location, op, left, right);
    if (expr_is_error(a) || expr_is_error(b)) return expr_error(front);
    if (op == OPERATOR_THREE_WAY) return builtin_three_way(front, location, a, b);
    return node_binary(front, EXPR_COMPARE, location, op, front->types[TYPE_BOOL], a, b);
}

static Expr *subscript(Front *front, SourceLocation location, Expr *left, Expr *right) {
    bool is_xvalue = left->type->kind == TYPE_ARRAY && left->category != VALUE_LVALUE;
    Expr *base = convert_to_prvalue(front, left), *index = convert_to_prvalue(front, right);
    if (expr_is_error(base) || expr_is_error(index)) return expr_error(front);
    if (index->type->kind == TYPE_POINTER && type_is_integral(base->type))
        return subscript(front, location, right, left);
    if (base->type->kind != TYPE_POINTER || base->type->base->kind == TYPE_VOID)
        return expr_fail(front, location, "a value of type %T cannot be subscripted", left->type);
    if (!type_is_integral(index->type))
        return expr_fail(front, right->location, "a subscript must be an integer, not %T", right->type);
    Expr *sum = pointer_sum(front, location, OPERATOR_ADD, base, index);
    if (expr_is_error(sum)) return sum;
    Expr *element = node_dereference(front, sum);
    if (is_xvalue) element->category = VALUE_XVALUE;
    return element;
}

static Expr *assignment(Front *front, SourceLocation location, Expr *left, Expr *right) {
    left = expr_settle(front, left);
    if (expr_is_error(left) || !check_modifiable(front, location, left)) return expr_error(front);
    right = initialize(front, left->type->unqualified, right, 0);
    if (expr_is_error(right)) return right;
    Expr *expr = node_binary(front, EXPR_ASSIGN, location, OPERATOR_ASSIGN, left->type, left, right);
    expr->category = VALUE_LVALUE;
    return expr;
}

// `written` is the operator for messages; `op` is ADD to SHIFT_RIGHT.
static Expr *update(Front *front, SourceLocation location, Operator written, Operator op, Expr *left, Expr *right) {
    left = expr_settle(front, left);
    right = convert_to_prvalue(front, right);
    if (expr_is_error(left) || expr_is_error(right) || !check_modifiable(front, location, left))
        return expr_error(front);
    Type *computation = left->type->kind == TYPE_ENUM ? NULL : computation_type(front, op, left, right);
    if (computation) {
        right = right_operand(front, location, op, right, computation);
    } else if (left->type->kind == TYPE_POINTER && op <= OPERATOR_SUBTRACT && type_is_integral(right->type)) {
        if (!check_pointer_arithmetic(front, location, left->type)) return expr_error(front);
        computation = left->type->unqualified;
        right = promote(front, right);
    } else if (operator_is_compound(written)) {
        return invalid_operands(front, location, written, left, right);
    } else {
        return expr_fail(front, location, "'%s' cannot take an operand of type %T", operator_spelling(written),
                         left->type);
    }
    Expr *expr = node_binary(front, EXPR_COMPOUND_ASSIGN, location, op, left->type, left, right);
    expr->category = VALUE_LVALUE;
    expr->compound.computation = computation;
    return expr;
}

static Expr *member_at(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    Expr *object = op == OPERATOR_ARROW_STAR ? convert_to_prvalue(front, left) : expr_settle(front, left);
    Expr *member = convert_to_prvalue(front, right);
    if (expr_is_error(object) || expr_is_error(member)) return expr_error(front);
    if (op == OPERATOR_ARROW_STAR && object->type->kind != TYPE_POINTER)
        return invalid_operands(front, location, op, left, right);
    if (op == OPERATOR_ARROW_STAR) object = node_dereference(front, object);
    if (member->type->kind != TYPE_MEMBER_POINTER || !type_is_class(object->type))
        return invalid_operands(front, location, op, left, right);
    object = convert_to_base(front, convert_to_glvalue(front, object), member->type->owner->decl);
    if (expr_is_error(object)) return object;

    Type *type = member->type->base;
    if (type->kind == TYPE_FUNCTION) {
        FunctionTraits traits = type->function;
        bool is_lvalue = object->category == VALUE_LVALUE;
        bool fits = traits.ref_qualifier == REF_QUALIFIER_NONE ||
                    is_lvalue == (traits.ref_qualifier == REF_QUALIFIER_LVALUE) ||
                    (!is_lvalue && traits.qualifiers == QUALIFIER_CONST && front->standard >= 20);
        if (!fits || !qualifiers_include(traits.qualifiers, object->type->qualifiers))
            return invalid_operands(front, location, op, left, right);
    }
    type = type->kind == TYPE_FUNCTION ? front->types[TYPE_OVERLOAD]
                                       : type_qualified(front, type, object->type->qualifiers);
    Expr *expr = node_binary(front, EXPR_MEMBER_AT, location, OPERATOR_DOT_STAR, type, object, member);
    expr->category = object->category;
    return expr;
}

static Expr *sequence(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    left = op == OPERATOR_COMMA ? convert_to_void(front, left) : expr_to_bool(front, left);
    right = op == OPERATOR_COMMA ? expr_settle(front, right) : expr_to_bool(front, right);
    if (expr_is_error(left) || expr_is_error(right)) return expr_error(front);
    ExprKind kind = op == OPERATOR_COMMA ? EXPR_COMMA : op == OPERATOR_AND ? EXPR_AND : EXPR_OR;
    // Most conditions in templates are made of constants.
    if (kind != EXPR_COMMA && left->kind == EXPR_INTEGER) return left->integer == (kind == EXPR_OR) ? left : right;
    Expr *expr = node_binary(front, kind, location, op, right->type, left, right);
    expr->category = right->category;
    return expr;
}

Expr *builtin_binary(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    switch (op) {
    case OPERATOR_ASSIGN: return assignment(front, location, left, right);
    case OPERATOR_ADD_ASSIGN ... OPERATOR_SHIFT_RIGHT_ASSIGN:
        return update(front, location, op, operator_of_compound(op), left, right);
    case OPERATOR_SUBSCRIPT: return subscript(front, location, left, right);
    case OPERATOR_DOT_STAR:
    case OPERATOR_ARROW_STAR: return member_at(front, location, op, left, right);
    case OPERATOR_AND:
    case OPERATOR_OR:
    case OPERATOR_COMMA: return sequence(front, location, op, left, right);
    default: break;
    }
    left = convert_to_prvalue(front, left);
    right = convert_to_prvalue(front, right);
    if (expr_is_error(left) || expr_is_error(right)) return expr_error(front);
    return operator_is_comparison(op) ? comparison(front, location, op, left, right)
                                      : arithmetic(front, location, op, left, right);
}

// ---- Unary operators.

static Expr *field_pointer(Front *front, SourceLocation location, Decl *field) {
    while (field->kind == DECL_INDIRECT_FIELD) field = field->indirect.member;
    const Decl *owner = field->parent;
    while (owner->record.is_anonymous && decl_is_member(owner)) owner = owner->parent;
    if (field->field.is_bit_field || type_is_reference(field->type))
        return expr_fail(front, location, "a member pointer cannot point to the %s %N",
                         field->field.is_bit_field ? "bit-field" : "reference", field->name);
    Expr *expr = node_new(front, EXPR_MEMBER_POINTER, location, type_member_pointer(front, field->type, owner->type),
                          VALUE_PRVALUE);
    expr->decl = field;
    return expr;
}

static Expr *address_of_name(Front *front, SourceLocation location, Expr *operand) {
    const NameReference *name = overloaded_name(operand);
    if (!name->lookup.found.count) return expr_settle(front, operand);
    Decl *first = name->lookup.found.items[0];
    if (!decl_is_function(first))
        return check_member_access(front, first, name->lookup.naming_class, location)
                   ? field_pointer(front, location, first)
                   : expr_error(front);
    Expr *address = node_unary(front, EXPR_ADDRESS, operand->type, VALUE_PRVALUE, operand);
    address->location = location;
    Decl *function = name->lookup.found.count == 1 && first->kind == DECL_FUNCTION
                         ? overloaded_function_for(front, address, NULL)
                         : NULL;
    return function ? overloaded_resolve(front, address, function) : address;
}

bool expr_names_member(const Expr *operand) {
    return (operand->flags & (EXPR_IS_QUALIFIED | EXPR_IS_PARENTHESIZED)) == EXPR_IS_QUALIFIED;
}

static Expr *address_of(Front *front, SourceLocation location, Expr *operand) {
    if (operand->kind == EXPR_NAME || operand->kind == EXPR_ACCESS) return address_of_name(front, location, operand);
    if (expr_names_member(operand)) return field_pointer(front, location, operand->member.decl);
    operand = expr_settle(front, operand);
    if (expr_is_error(operand)) return operand;
    if (operand->category != VALUE_LVALUE)
        return expr_fail(front, location, "cannot take the address of an rvalue of type %T", operand->type);
    if (expr_bit_field(operand)) return expr_fail(front, location, "cannot take the address of a bit-field");
    return node_address(front, operand);
}

static Expr *step(Front *front, SourceLocation location, Operator op, Expr *operand) {
    bool adds = op == OPERATOR_PRE_INCREMENT || op == OPERATOR_POST_INCREMENT;
    if (operand->type->kind == TYPE_BOOL && (!adds || front->trap))
        return expr_fail(front, location, "'%s' cannot take an operand of type 'bool'", operator_spelling(op));
    if (operand->type->kind == TYPE_BOOL) front_warning(front, location, "incrementing a 'bool' is deprecated");
    Expr *expr = update(front, location, op, adds ? OPERATOR_ADD : OPERATOR_SUBTRACT, operand,
                        expr_integer(front, location, front->types[TYPE_INT], 1));
    if (expr_is_error(expr) || op < OPERATOR_POST_INCREMENT) return expr;
    expr->flags |= EXPR_IS_POSTFIX;
    expr->category = VALUE_PRVALUE;
    expr->type = expr->type->unqualified;
    return expr;
}

static Expr *negation(Front *front, SourceLocation location, Operator op, Expr *value) {
    if (expr_is_error(value)) return value;
    if (value->kind == EXPR_FLOAT) return node_float(front, location, value->type, -value->floating);
    if (value->kind == EXPR_INTEGER && op == OPERATOR_NOT) return node_bool(front, location, !value->integer);
    if (value->kind == EXPR_INTEGER && value->type->kind < TYPE_INT128 && value->integer <= INT32_MAX)
        return expr_integer(front, location, value->type, op == OPERATOR_NEGATE ? -value->integer : ~value->integer);
    Expr *expr = node_unary(front, EXPR_UNARY, value->type, VALUE_PRVALUE, value);
    expr->op = op;
    expr->location = location;
    return expr;
}

Expr *builtin_unary(Front *front, SourceLocation location, Operator op, Expr *operand) {
    if (op == OPERATOR_ADDRESS) return address_of(front, location, operand);
    if (op >= OPERATOR_PRE_INCREMENT) return step(front, location, op, operand);
    if (op == OPERATOR_NOT) return negation(front, location, op, expr_to_bool(front, operand));
    Expr *value = convert_to_prvalue(front, operand);
    if (expr_is_error(value)) return value;
    Type *type = value->type;
    if (op == OPERATOR_DEREFERENCE) {
        if (type->kind == TYPE_POINTER && type->base->kind != TYPE_VOID) return node_dereference(front, value);
    } else if (op == OPERATOR_PLUS) {
        if (type_is_numeric(type)) return promote(front, value);
        if (type->kind == TYPE_POINTER) return value;
    } else if (op == OPERATOR_NEGATE ? type_is_numeric(type) : type_is_integral(type)) {
        return negation(front, location, op, promote(front, value));
    }
    return expr_fail(front, location, "unary '%s' cannot take an operand of type %T", operator_spelling(op), type);
}
