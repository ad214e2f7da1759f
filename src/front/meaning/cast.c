// Explicit conversions. Each style's function returns null where that style does not apply, so that a C-style cast can
// try them in turn.
#include "front/abi/layout.h"
#include "front/meaning/overload.h"

typedef struct {
    Front *front;
    Type *type;
    Expr *operand;
    bool is_c_style; // it may also drop qualifiers, and reach inaccessible bases
} Cast;

static Expr *as_reference(const Cast *cast, CastKind kind, Expr *object) {
    if (expr_is_error(object)) return object;
    Expr *expr = node_cast(cast->front, kind, NULL, VALUE_LVALUE, object);
    node_set_result(expr, cast->type);
    return expr;
}

static Expr *as_value(const Cast *cast, CastKind kind, Expr *value) {
    if (expr_is_error(value) || (value->type == cast->type->unqualified && kind == CAST_NO_OP)) return value;
    return node_cast(cast->front, kind, cast->type->unqualified, VALUE_PRVALUE, value);
}

// A bit-field that is cast to its own type no longer promotes by its width.
static Expr *as_number(const Cast *cast, Expr *value) {
    value = convert_arithmetic(cast->front, value, cast->type);
    if (value->kind != EXPR_LOAD || !expr_bit_field(value->operand)) return value;
    return node_cast(cast->front, CAST_NO_OP, value->type, VALUE_PRVALUE, value);
}

static bool keeps_qualifiers(const Cast *cast, Type *from, Type *to) {
    if (cast->is_c_style) return true;
    for (;; from = from->base, to = to->base) {
        if (!qualifiers_include(to->qualifiers, from->qualifiers)) return false;
        if (from->kind != TYPE_POINTER || to->kind != TYPE_POINTER) return true;
    }
}

static Expr *try_const_cast(const Cast *cast) {
    Front *front = cast->front;
    Type *type = cast->type;
    Expr *operand = cast->operand;
    if (type_is_reference(type)) {
        bool fits = type->kind == TYPE_LVALUE_REFERENCE ? operand->category == VALUE_LVALUE
                                                        : expr_is_glvalue(operand) || type_is_class(operand->type);
        if (!fits || expr_bit_field(operand) || !types_are_similar(type->base, operand->type)) return NULL;
        return as_reference(cast, CAST_NO_OP, convert_to_glvalue(front, operand));
    }
    if (type->kind != TYPE_POINTER && type->kind != TYPE_MEMBER_POINTER) return NULL;
    if (!types_are_similar(type, type_decay(front, operand->type))) return NULL;
    return as_value(cast, CAST_NO_OP, convert_to_prvalue(front, operand));
}

// Between a class and its base, in either direction, on a glvalue or a pointer.
static Expr *change_class(const Cast *cast, Expr *operand, Type *from, Type *to) {
    Front *front = cast->front;
    bool is_down = type_is_derived_from(front, to, from);
    if ((!is_down && !type_is_derived_from(front, from, to)) || !keeps_qualifiers(cast, from, to)) return NULL;
    bool skipped = front->skips_access;
    front->skips_access |= cast->is_c_style;
    operand = is_down ? convert_to_derived(front, operand, to->decl) : convert_to_base(front, operand, to->decl);
    front->skips_access = skipped;
    return operand;
}

static Expr *try_static_reference(const Cast *cast) {
    Front *front = cast->front;
    Expr *operand = cast->operand;
    Type *referred = cast->type->base;
    if (cast->type->kind == TYPE_RVALUE_REFERENCE && expr_bit_field(operand))
        operand = convert_to_prvalue(front, operand);
    bool fits = cast->type->kind == TYPE_RVALUE_REFERENCE || operand->category == VALUE_LVALUE;
    if (fits && (expr_is_glvalue(operand) || type_is_class(operand->type)) && !expr_bit_field(operand)) {
        if (referred->unqualified == operand->type->unqualified && keeps_qualifiers(cast, operand->type, referred))
            return as_reference(cast, CAST_NO_OP, convert_to_glvalue(front, operand));
        if (type_is_derived_from(front, referred, operand->type) ||
            type_is_derived_from(front, operand->type, referred)) {
            Expr *object = convert_to_glvalue(front, operand);
            if (!expr_is_error(object)) object = change_class(cast, object, operand->type, referred);
            if (object) return as_reference(cast, CAST_NO_OP, object);
        }
    }
    if (conversion_find(front, operand, cast->type, CONVERT_EXPLICIT).kind == CONVERSION_NONE) return NULL;
    return as_reference(cast, CAST_NO_OP, initialize(front, cast->type, operand, INITIALIZE_DIRECT));
}

static Expr *try_static_pointer(const Cast *cast, Expr *value) {
    Type *from = value->type->base, *to = cast->type->base;
    if (cast->type->kind == TYPE_MEMBER_POINTER) {
        bool is_related = type_is_derived_from(cast->front, value->type->owner, cast->type->owner) ||
                          type_is_derived_from(cast->front, cast->type->owner, value->type->owner);
        if (!is_related || from->unqualified != to->unqualified || !keeps_qualifiers(cast, from, to)) return NULL;
        bool skipped = cast->front->skips_access;
        cast->front->skips_access |= cast->is_c_style;
        value = convert_member_pointer(cast->front, value, cast->type->unqualified);
        cast->front->skips_access = skipped;
        return value;
    }
    if ((from->kind == TYPE_VOID || to->kind == TYPE_VOID) && from->kind != TYPE_FUNCTION && to->kind != TYPE_FUNCTION)
        return keeps_qualifiers(cast, from, to) ? as_value(cast, CAST_POINTER, value) : NULL;
    value = change_class(cast, value, from, to);
    return value ? as_value(cast, CAST_NO_OP, value) : NULL;
}

static Expr *try_static_cast(const Cast *cast) {
    Front *front = cast->front;
    Type *type = cast->type;
    Expr *operand = cast->operand;
    if (type->kind == TYPE_VOID) return as_value(cast, CAST_TO_VOID, convert_to_void(front, operand));
    if (type_is_reference(type)) return try_static_reference(cast);
    if (type_is_class(type))
        return initialize_from_arguments(front, operand->location, type, (ExprList){&operand, 1}, 0);
    Type *source = type_decay(front, operand->type);
    if ((type_is_arithmetic(type) || type->kind == TYPE_ENUM) &&
        (type_is_arithmetic(source) || source->kind == TYPE_ENUM))
        return as_number(cast, convert_to_prvalue(front, operand));
    if (type->kind == source->kind && (type->kind == TYPE_POINTER || type->kind == TYPE_MEMBER_POINTER)) {
        Expr *value = convert_to_prvalue(front, operand);
        if (!expr_is_error(value)) value = try_static_pointer(cast, value);
        if (value) return value;
    }
    if (conversion_find(front, operand, type, CONVERT_EXPLICIT).kind == CONVERSION_NONE) return NULL;
    return initialize(front, type, operand, INITIALIZE_DIRECT);
}

static Expr *try_reinterpret_cast(const Cast *cast) {
    Front *front = cast->front;
    Type *type = cast->type->unqualified;
    Expr *operand = expr_settle(front, cast->operand);
    if (expr_is_error(operand)) return operand;
    if (type_is_reference(type)) {
        if (!expr_is_glvalue(operand) || expr_bit_field(operand) || !keeps_qualifiers(cast, operand->type, type->base))
            return NULL;
        return as_reference(cast, CAST_REINTERPRET, operand);
    }
    Expr *value = convert_to_prvalue(front, operand);
    Type *source = value->type;
    if (expr_is_error(value) || (source == type && type_is_scalar(type) && !type_is_floating(type))) return value;
    if (source->kind == type->kind && (type->kind == TYPE_POINTER || type->kind == TYPE_MEMBER_POINTER)) {
        if (type->kind == TYPE_MEMBER_POINTER &&
            (source->base->kind == TYPE_FUNCTION) != (type->base->kind == TYPE_FUNCTION))
            return NULL;
        return keeps_qualifiers(cast, source->base, type->base) ? as_value(cast, CAST_REINTERPRET, value) : NULL;
    }
    if (type->kind == TYPE_POINTER && type_is_integer_or_enum(source))
        return as_value(cast, CAST_INTEGER_TO_POINTER, value);
    if (!type_is_integer(type) || (source->kind != TYPE_POINTER && source->kind != TYPE_NULLPTR)) return NULL;
    if (fundamental_types[type->kind].size < LAYOUT_POINTER_SIZE) {
        if (front->trap) return NULL;
        front_warning(front, value->location, "the cast from a pointer to %T loses bits", type);
    }
    return as_value(cast, CAST_POINTER_TO_INTEGER, value);
}

// Device code has no run-time type information, so only what static_cast can do upwards is left.
static Expr *try_dynamic_cast(const Cast *cast) {
    Front *front = cast->front;
    Type *from = cast->operand->type, *to = cast->type->base;
    if (!type_is_reference(cast->type)) {
        if (cast->type->kind != TYPE_POINTER || from->kind != TYPE_POINTER) return NULL;
        from = from->base;
    }
    if (!type_is_class(from) || !type_require_complete(front, from, cast->operand->location, "the operand"))
        return NULL;
    if (reference_relation(front, to, from) == REFERENCE_COMPATIBLE) return try_static_cast(cast);
    if (!from->decl->record.is_polymorphic) return NULL;
    return expr_of_run_time_type(front, cast->operand->location, cast->type, "dynamic_cast");
}

static Expr *try_bit_cast(const Cast *cast) {
    Front *front = cast->front;
    Expr *object = convert_to_glvalue(front, expr_settle(front, cast->operand));
    if (expr_is_error(object) || !type_require_complete(front, cast->type, object->location, "the result"))
        return expr_error(front);
    if (type_is_reference(cast->type) || !type_is_trivially_copyable(front, cast->type) ||
        !type_is_complete(front, object->type, object->location) || !type_is_trivially_copyable(front, object->type) ||
        layout_size(front, cast->type) != layout_size(front, object->type))
        return NULL;
    return as_value(cast, CAST_BITS, object);
}

static Expr *try_c_cast(const Cast *cast) {
    Expr *result = try_const_cast(cast);
    if (!result) result = try_static_cast(cast);
    return result ? result : try_reinterpret_cast(cast);
}

static const struct {
    const char *name;
    Expr *(*attempt)(const Cast *cast);
} cast_styles[] = {
    [STYLE_C] = {"a cast", try_c_cast},
    [STYLE_STATIC] = {"static_cast", try_static_cast},
    [STYLE_CONST] = {"const_cast", try_const_cast},
    [STYLE_REINTERPRET] = {"reinterpret_cast", try_reinterpret_cast},
    [STYLE_DYNAMIC] = {"dynamic_cast", try_dynamic_cast},
    [STYLE_BITS] = {"__builtin_bit_cast", try_bit_cast},
};

Expr *expr_cast(Front *front, SourceLocation location, CastStyle style, Type *type, Expr *operand) {
    if (type_is_error(type) || !check_arguments(front, (ExprList){&operand, 1})) return expr_error(front);
    if (type_is_dependent(type) || expr_is_dependent(operand))
        return node_typed(front, EXPR_WRITTEN_CAST, location, style, type, operand);
    Expr *result = cast_styles[style].attempt(&(Cast){front, type, operand, style == STYLE_C});
    if (result) return result;
    return expr_fail(front, location, "%s cannot convert %T to %T", cast_styles[style].name, operand->type, type);
}

Expr *expr_construct(Front *front, SourceLocation location, Type *type, Expr *list) {
    if (type_is_error(type) || expr_is_error(list)) return expr_error(front);
    if (type_is_dependent(type) || expr_is_dependent(list))
        return node_typed(front, EXPR_WRITTEN_CONSTRUCT, location, 0, type, list);
    if (type_has_placeholder(type)) type = deduce_placeholder(front, location, type, list, false);
    if (type_is_error(type)) return expr_error(front);
    if (type->kind == TYPE_VOID && !list->list.count)
        return node_new(front, EXPR_ZERO, location, type->unqualified, VALUE_PRVALUE);
    if (list->kind == EXPR_PARENTHESES && list->list.count == 1 && list->list.items[0]->kind != EXPR_BRACES)
        return expr_cast(front, location, STYLE_C, type, list->list.items[0]);
    Expr *value = initialize(front, type, list, INITIALIZE_DIRECT);
    Decl *destructor;
    if (front->trap && !expr_is_error(value) && !find_destructor(front, location, type, &destructor))
        return expr_error(front);
    return type_is_reference(type) ? as_reference(&(Cast){front, type}, CAST_NO_OP, value) : value;
}
