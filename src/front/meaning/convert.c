// Carries out standard conversions, as explicit nodes. Conversions of literals are folded, and so are loads of
// constants, which need have no storage.
#include "front/constant/constant.h"
#include "front/meaning/overload.h"

Expr *expr_settle(Front *front, Expr *expr) {
    if (LIKELY(expr->type->kind != TYPE_OVERLOAD && expr->type->kind != TYPE_BRACES)) return expr;
    if (expr->type->kind == TYPE_BRACES)
        return expr_fail(front, expr->location, "an initializer list cannot be used here");
    if (expr->kind == EXPR_MEMBER_AT) return expr_fail(front, expr->location, "a bound member function must be called");
    const NameReference *name = overloaded_name(expr);
    if (!name->lookup.found.count && !name->named_type) {
        lookup_report_failure(front, name);
        return expr_error(front);
    }
    Decl *function = overloaded_function_for(front, expr, NULL);
    if (function) return overloaded_resolve(front, expr, function);
    if (name->lookup.found.count && !decl_is_function(name->lookup.found.items[0]))
        return expr_fail(front, expr->location, "the field %D needs an object", name->lookup.found.items[0]);
    if ((name->lookup.naming_class || name->named_type) && expr->kind != EXPR_ADDRESS)
        return expr_fail(front, expr->location, "the member function %N must be called", name->name);
    return expr_fail(front, expr->location, "cannot tell which function %N means here", name->name);
}

static Expr *folded_load(Front *front, Expr *expr) {
    if (expr->kind != EXPR_VARIABLE || expr->type->qualifiers != QUALIFIER_CONST || front->unevaluated) return NULL;
    Decl *variable = expr->decl;
    if (variable->kind != DECL_VARIABLE || variable->type != expr->type || variable->state == STATE_IN_PROGRESS)
        return NULL;
    if (!variable->is_constexpr && !type_is_integer_or_enum(expr->type)) return NULL;
    Expr *value = variable_initializer(front, variable, expr->location);
    if (!value || (value->kind != EXPR_INTEGER && value->kind != EXPR_FLOAT)) return NULL;
    value = node_copy(front, value);
    value->flags = 0;
    value->location = expr->location;
    return value;
}

Expr *convert_to_prvalue(Front *front, Expr *expr) {
    expr = expr_settle(front, expr);
    Type *type = expr->type;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        expr = convert_to_glvalue(front, expr);
        return expr_is_error(expr) ? expr : node_cast(front, CAST_DECAY, type_decay(front, type), VALUE_PRVALUE, expr);
    }
    if (!expr_is_glvalue(expr) || type_is_class(type) || expr_is_error(expr)) return expr;
    if (type_is_const(type)) note_constant_read(front, expr);
    Expr *folded = folded_load(front, expr);
    if (folded) return folded;
    if (expr->kind != EXPR_CONDITIONAL) return node_unary(front, EXPR_LOAD, type->unqualified, VALUE_PRVALUE, expr);

    // Loading in each arm keeps the addresses of both from being taken.
    Expr *first = NULL, **link = &first;
    for (; expr->kind == EXPR_CONDITIONAL; expr = expr->conditional.otherwise) {
        Expr *choice = *link = node_copy(front, expr);
        choice->type = type->unqualified;
        choice->category = VALUE_PRVALUE;
        choice->conditional.then = convert_to_prvalue(front, expr->conditional.then);
        link = &choice->conditional.otherwise;
    }
    *link = convert_to_prvalue(front, expr);
    return first;
}

Expr *convert_to_glvalue(Front *front, Expr *expr) {
    if (expr_is_glvalue(expr)) return expr;
    Decl *destructor = NULL;
    if (!type_is_scalar(expr->type) && !(type_require_complete(front, expr->type, expr->location, "a temporary") &&
                                         find_destructor(front, expr->location, expr->type, &destructor)))
        return expr_error(front);
    Expr *temporary = node_unary(front, EXPR_TEMPORARY, expr->type, VALUE_XVALUE, expr);
    temporary->member.decl = destructor;
    if (destructor && !front->unevaluated) expression_state(front)->has_made_cleanups = true;
    return temporary;
}

Expr *convert_to_void(Front *front, Expr *expr) {
    expr = expr_settle(front, expr);
    if (type_is_class(expr->type) || expr->type->kind == TYPE_ARRAY) return convert_to_glvalue(front, expr);
    bool is_access = expr->kind == EXPR_VARIABLE || expr->kind == EXPR_DEREFERENCE || expr->kind == EXPR_MEMBER;
    if (is_access && (expr->type->qualifiers & QUALIFIER_VOLATILE)) return convert_to_prvalue(front, expr);
    return expr;
}

static Expr *folded_integer_cast(Front *front, const Expr *value, Type *type) {
    uint64_t bits = value->integer;
    bool is_negative = (int64_t)bits < 0 && type_is_signed(value->type);
    Type *target = type_underlying(type);
    if (!target) return NULL;
    if (target->kind == TYPE_BOOL) return expr_integer(front, value->location, type, bits != 0);
    if (target->kind == TYPE_FLOAT)
        return node_float(front, value->location, type, is_negative ? (float)(int64_t)bits : (float)bits);
    if (target->kind == TYPE_DOUBLE)
        return node_float(front, value->location, type, is_negative ? (double)(int64_t)bits : (double)bits);
    if (!type_is_integer(target) || (target->kind >= TYPE_INT128 && (int64_t)bits < 0)) return NULL;
    return expr_integer(front, value->location, type, bits);
}

Expr *convert_arithmetic(Front *front, Expr *value, Type *type) {
    type = type->unqualified;
    if (value->type == type || expr_is_error(value)) return value;
    Expr *folded = value->kind == EXPR_INTEGER ? folded_integer_cast(front, value, type) : NULL;
    if (folded) return folded;
    if (value->kind == EXPR_FLOAT && (type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE))
        return node_float(front, value->location, type,
                          type->kind == TYPE_FLOAT ? (float)value->floating : value->floating);
    return node_cast(front, type->kind == TYPE_BOOL ? CAST_TO_BOOL : CAST_ARITHMETIC, type, VALUE_PRVALUE, value);
}

// ---- Base classes.

static bool find_usable_base(Front *front, SourceLocation location, Decl *derived, Decl *base, BasePath *path) {
    if (!class_find_base(front, derived, base, path))
        front_error(front, location, "%D is not a base of %D", base, derived);
    else if (path->is_ambiguous)
        front_error(front, location, "%D is an ambiguous base of %D", base, derived);
    else if (!front->skips_access && !base_is_accessible(front, derived, path))
        front_error(front, location, "%D is an inaccessible base of %D", base, derived);
    else
        return true;
    return false;
}

static Type *object_type(const Expr *expr) { return expr->type->kind == TYPE_POINTER ? expr->type->base : expr->type; }

static Expr *step_to_class(Front *front, CastKind kind, Expr *expr, Type *target) {
    target = type_qualified(front, target->unqualified, object_type(expr)->qualifiers);
    if (expr->type->kind == TYPE_POINTER) target = type_pointer(front, target);
    return node_cast(front, kind, target, expr->category, expr);
}

Expr *convert_to_base(Front *front, Expr *expr, Decl *base) {
    if (expr_is_error(expr) || object_type(expr)->decl == base) return expr;
    BasePath path;
    if (!find_usable_base(front, expr->location, object_type(expr)->decl, base, &path)) return expr_error(front);
    uint32_t first = 0;
    for (uint32_t i = 0; i < path.count; i++)
        if (path.steps[i]->is_virtual) first = i;
    for (uint32_t i = first; i < path.count; i++)
        expr = step_to_class(front, path.steps[i]->is_virtual ? CAST_TO_VIRTUAL_BASE : CAST_TO_BASE, expr,
                             path.steps[i]->type);
    return expr;
}

static bool find_fixed_base(Front *front, SourceLocation location, Decl *derived, Decl *base, BasePath *path) {
    if (!find_usable_base(front, location, derived, base, path)) return false;
    if (path->is_virtual)
        front_error(front, location, "cannot convert between %D and its virtual base %D", derived, base);
    return !path->is_virtual;
}

Expr *convert_to_derived(Front *front, Expr *expr, Decl *derived) {
    BasePath path;
    if (!find_fixed_base(front, expr->location, derived, object_type(expr)->decl, &path)) return expr_error(front);
    for (uint32_t i = path.count; i-- > 0;)
        expr = step_to_class(front, CAST_TO_DERIVED, expr, i ? path.steps[i - 1]->type : derived->type);
    return expr;
}

Expr *convert_member_pointer(Front *front, Expr *value, Type *type) {
    Type *from = value->type->owner, *to = type->owner;
    if (from == to) return node_cast(front, CAST_NO_OP, type, VALUE_PRVALUE, value);
    bool to_derived = type_is_derived_from(front, to, from);
    BasePath path;
    if (!find_fixed_base(front, value->location, (to_derived ? to : from)->decl, (to_derived ? from : to)->decl, &path))
        return expr_error(front);
    for (uint32_t i = 1; i <= path.count; i++) {
        Type *owner = i == path.count ? to : path.steps[to_derived ? path.count - 1 - i : i - 1]->type;
        value = node_cast(front, to_derived ? CAST_MEMBER_TO_DERIVED : CAST_MEMBER_TO_BASE,
                          type_member_pointer(front, type->base, owner), VALUE_PRVALUE, value);
    }
    return value;
}

Expr *convert_standard(Front *front, Expr *expr, Type *type) {
    type = type->unqualified;
    Expr *value = convert_to_prvalue(front, expr);
    if (value->type == type || expr_is_error(value)) return value;
    if (type_is_arithmetic(type) || type->kind == TYPE_ENUM) return convert_arithmetic(front, value, type);
    if (value->type->kind != type->kind) {
        if (value->kind == EXPR_INTEGER || value->kind == EXPR_ZERO)
            return node_new(front, EXPR_ZERO, value->location, type, VALUE_PRVALUE);
        return node_cast(front, CAST_NULL, type, VALUE_PRVALUE, value);
    }
    if (type->kind == TYPE_MEMBER_POINTER) return convert_member_pointer(front, value, type);
    if (type_is_class(type->base) && type_is_class(value->type->base))
        value = convert_to_base(front, value, type->base->decl);
    if (value->type == type || expr_is_error(value)) return value;
    bool through_void = (type->base->kind == TYPE_VOID) != (value->type->base->kind == TYPE_VOID);
    return node_cast(front, through_void ? CAST_POINTER : CAST_NO_OP, type, VALUE_PRVALUE, value);
}

// ---- Promotions.

static bool enumerators_fit(const Decl *enumeration, WideInteger low, WideInteger high) {
    DeclList enumerators = enumeration->enumeration.enumerators;
    for (uint32_t i = 0; i < enumerators.count; i++)
        if (enumerators.items[i]->enumerator.value < low || enumerators.items[i]->enumerator.value > high) return false;
    return true;
}

static Type *enum_promoted(Front *front, Decl *enumeration) {
    if (enumeration->enumeration.is_fixed) return type_promoted(front, enumeration->enumeration.underlying);
    Map *known = &expression_state(front)->promoted_enums;
    Type *type = map_get_pointer(known, (uintptr_t)enumeration);
    if (type) return type;
    type = front->types[enumerators_fit(enumeration, INT32_MIN, INT32_MAX)   ? TYPE_INT
                        : enumerators_fit(enumeration, 0, UINT32_MAX)        ? TYPE_UNSIGNED_INT
                        : enumerators_fit(enumeration, INT64_MIN, INT64_MAX) ? TYPE_LONG
                                                                             : TYPE_UNSIGNED_LONG];
    if (enumeration->state == STATE_DEFINED)
        map_put_pointer(&front->context->arena, known, (uintptr_t)enumeration, type);
    return type;
}

Type *type_promoted(Front *front, Type *type) {
    if (type_is_unscoped_enum(type)) return enum_promoted(front, type->decl);
    if (!type_is_integer(type) || type->kind >= TYPE_INT) return type->unqualified;
    return front->types[type->kind == TYPE_CHAR32 ? TYPE_UNSIGNED_INT : TYPE_INT];
}

Type *expr_promoted_type(Front *front, const Expr *expr) {
    const Decl *field = expr_bit_field(expr->kind == EXPR_LOAD ? expr->operand : expr);
    if (field && type_is_integer(expr->type) && field->field.width <= 32)
        return front->types[field->field.width < 32 || type_is_signed(expr->type) ? TYPE_INT : TYPE_UNSIGNED_INT];
    return type_promoted(front, expr->type);
}

// The kinds are in order of rank, each signed one before its unsigned twin.
Type *type_common_arithmetic(Front *front, Type *a, Type *b) {
    Type *higher = a->kind > b->kind ? a : b, *lower = a->kind > b->kind ? b : a;
    if (higher->kind == TYPE_LONG_LONG && lower->kind == TYPE_UNSIGNED_LONG)
        return front->types[TYPE_UNSIGNED_LONG_LONG];
    return higher;
}

Expr *convert_for_ellipsis(Front *front, Expr *expr) {
    if (type_is_class(expr->type))
        return front->unevaluated ? expr : initialize(front, expr->type->unqualified, expr, 0);
    Expr *value = convert_to_prvalue(front, expr);
    if (value->type->kind == TYPE_VOID) return expr_fail(front, expr->location, "an argument cannot have type 'void'");
    if (value->type->kind == TYPE_NULLPTR)
        return convert_standard(front, value, type_pointer(front, front->types[TYPE_VOID]));
    if (type_is_floating(value->type) && value->type->kind < TYPE_DOUBLE)
        return convert_arithmetic(front, value, front->types[TYPE_DOUBLE]);
    return type_is_integral(value->type) ? convert_arithmetic(front, value, expr_promoted_type(front, value)) : value;
}

// ---- Conversions that the context asks for.

Expr *expr_to_bool(Front *front, Expr *operand) {
    if (expr_is_dependent(operand) || expr_is_error(operand)) return operand;
    if (operand->type->kind == TYPE_BOOL) return convert_to_prvalue(front, operand);
    return initialize(front, front->types[TYPE_BOOL], expr_settle(front, operand), INITIALIZE_DIRECT);
}

Expr *convert_contextually(Front *front, Expr *expr, bool (*accepts)(const Type *type), const char *what) {
    expr = convert_to_prvalue(front, expr);
    if (expr_is_error(expr) || accepts(expr->type)) return expr;
    Type *target = NULL;
    if (type_is_class(expr->type) && type_is_complete(front, expr->type, expr->location)) {
        DeclList functions = class_conversions(front, expr->type->decl);
        for (uint32_t i = 0; i < functions.count; i++) {
            Decl *function = functions.items[i];
            if (function->kind != DECL_FUNCTION || function->function.is_explicit) continue;
            if (!function_require_result(front, function, expr->location)) continue;
            Type *result = type_without_reference(function->type->base)->unqualified;
            if (!accepts(result)) continue;
            if (target && target != result)
                return expr_fail(front, expr->location, "%T converts to both %T and %T", expr->type, target, result);
            target = result;
        }
    }
    if (!target) return expr_fail(front, expr->location, "expected %s, not a value of type %T", what, expr->type);
    return initialize(front, target, expr, 0);
}

Expr *expr_to_constant(Front *front, Expr *operand, Type *type) {
    if (expr_is_dependent(operand) || expr_is_error(operand) || (type && type_is_dependent(type))) return operand;
    front->constant++;
    Expr *result = type ? initialize(front, type, operand, INITIALIZE_NO_NARROWING | INITIALIZE_CONSTANT)
                        : convert_contextually(front, operand, type_is_integer_or_enum, "an integer");
    front->constant--;
    if (result->kind == EXPR_CAST && result->op == CAST_MEMBER_TO_DERIVED)
        return expr_fail(front, operand->location, "the member of a base cannot be a constant of type %T", type);
    return expr_finish(front, result);
}

// ---- Narrowing.

static unsigned value_bits(Type *type) {
    const FundamentalType *traits = &fundamental_types[type->kind];
    return type->kind == TYPE_BOOL ? 1 : traits->size * 8U - traits->is_signed;
}

static bool narrows(Front *front, Expr *value, Type *type) {
    Type *source = value->type;
    if (!type_is_arithmetic(type) || !type_is_numeric(source))
        return type->kind == TYPE_BOOL && source->kind == TYPE_POINTER;
    if (type_is_floating(source)) {
        if (!type_is_floating(type)) return true;
        return type->kind < source->kind && !constant_fold(front, value, NULL);
    }
    if (type_is_integer(type)) {
        bool is_open = source->kind == TYPE_ENUM && !source->decl->enumeration.is_fixed;
        if (is_open && type_promoted(front, source) == type) return false;
        source = type_underlying(source);
        if (source && value_bits(source) <= value_bits(type) && type_is_signed(source) <= type_is_signed(type))
            return false;
    }
    WideInteger integer;
    if (!constant_integer(front, value, NULL, &integer)) return true;
    if (type_is_integer(type)) return !value_fits(integer, type);
    return type->kind == TYPE_FLOAT ? (WideInteger)(float)integer != integer : (WideInteger)(double)integer != integer;
}

// As with nvcc, it is only a warning where nothing depends on the answer.
bool check_narrowing(Front *front, Expr *value, Type *type, unsigned flags) {
    if (value->type == type->unqualified || expr_is_error(value) || !narrows(front, value, type)) return true;
    if (flags & INITIALIZE_CONSTANT && type->kind == TYPE_BOOL && type_is_integral(value->type)) return true;
    bool is_error = front->trap || flags & INITIALIZE_CONSTANT;
    (is_error ? front_error : front_warning)(front, value->location, "narrowing conversion from %T to %T", value->type,
                                             type);
    return !is_error;
}

// ---- Full-expressions.

static WalkStep find_cleanup(Front *front, Expr *expr, void *state) {
    (void)front, (void)state;
    if (expr->kind == EXPR_FULL) return WALK_SKIP;
    if (expr->kind == EXPR_STATEMENTS) return WALK_FOUND; // those that spell out `new` leave their temporaries to us
    return expr->kind == EXPR_TEMPORARY && expr->member.decl && !(expr->flags & EXPR_IS_EXTENDED) ? WALK_FOUND
                                                                                                  : WALK_DESCEND;
}

Expr *expr_finish(Front *front, Expr *expr) {
    if (!expression_state(front)->has_made_cleanups || !expr_find(front, expr, find_cleanup, NULL)) return expr;
    return node_unary(front, EXPR_FULL, expr->type, expr->category, expr);
}
