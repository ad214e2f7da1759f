// Initialization ([dcl.init]), but for lists: of references, of classes by constructors and conversions, of scalars.
#include "front/meaning/overload.h"

static ClassPlainness find_plainness(Front *front, Decl *decl) {
    const ClassDecl *record = &decl->record;
    if (record->user_declared || record->has_user_constructor || record->base_count || record->is_polymorphic ||
        record->has_field_initializers || record->lambda || record->has_conversions)
        return CLASS_NOT_PLAIN;
    ClassPlainness plainness = CLASS_PLAIN;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Type *type = type_innermost_element(record->fields.items[i]->type);
        ClassPlainness part = type_is_class(type)    ? class_plainness(front, type->decl)
                              : type_is_scalar(type) ? CLASS_PLAIN
                                                     : CLASS_NOT_PLAIN;
        if (type->qualifiers & QUALIFIER_VOLATILE && type_is_class(type)) part = CLASS_NOT_PLAIN;
        plainness = MIN(plainness, MIN(part, type_is_const(type) ? CLASS_PLAIN_CONSTANT : CLASS_PLAIN));
    }
    for (uint32_t i = 0; i < record->members.count; i++)
        if (!record->members.items[i] || record->members.items[i]->name == front->names.assign)
            return MIN(plainness, CLASS_PLAIN_CONSTANT);
    return plainness;
}

ClassPlainness class_plainness(Front *front, Decl *record) {
    Map *known = &expression_state(front)->plain_classes;
    uint64_t kept = map_get(known, (uintptr_t)record);
    if (kept) return kept - 1;
    if (!class_complete(front, record, record->location)) return CLASS_NOT_PLAIN;
    ClassPlainness plainness = find_plainness(front, record);
    map_put(&front->context->arena, known, (uintptr_t)record, plainness + 1);
    return plainness;
}

bool find_destructor(Front *front, SourceLocation location, Type *type, Decl **destructor) {
    *destructor = NULL;
    type = type_innermost_element(type);
    if (!type_is_class(type) || class_plainness(front, type->decl)) return true;
    Decl *function = class_destructor(front, type->decl);
    if (!function) return true;
    if (!check_member_access(front, function, type->decl, location) || !function_use(front, location, function))
        return false;
    if (function->function.is_trivial) return true;
    *destructor = function;
    return function_use_in_call(front, location, function);
}

Expr *destroy_object(Front *front, Expr *object) {
    Decl *destructor;
    if (!find_destructor(front, object->location, object->type, &destructor) || !destructor) return NULL;
    Expr *expr = node_unary(front, EXPR_DESTROY, front->types[TYPE_VOID], VALUE_PRVALUE, object);
    expr->member.decl = destructor;
    return expr;
}

// ---- Constructors.

bool check_constructible(Front *front, SourceLocation location, Type *type, unsigned flags) {
    if (!type_require_complete(front, type, location, "the object")) return false;
    if (!type->decl->record.is_abstract || (flags & INITIALIZE_BASE)) return true;
    front_error(front, location, "%T is abstract, so there can be no object of it", type);
    return false;
}

// A protected constructor is open only to the constructors of derived classes; an inherited one, as in its own class.
static bool check_constructor_access(Front *front, SourceLocation location, Decl *constructor, unsigned flags) {
    if (constructor->access == ACCESS_PROTECTED && (flags & INITIALIZE_BASE)) return true;
    return check_member_access(front, constructor, constructor->parent, location);
}

Expr *initialize_with_constructor(Front *front, SourceLocation location, Type *type, Decl *constructor,
                                  ExprList arguments, unsigned flags) {
    if (!check_constructor_access(front, location, constructor, flags) ||
        !function_use_in_call(front, location, constructor))
        return expr_error(front);
    if (constructor->function.is_trivial && !arguments.count)
        return node_new(front, EXPR_UNINITIALIZED, location, type, VALUE_PRVALUE);
    Type *first = constructor->type->parameter_count ? constructor->type->parameters[0] : NULL;
    if ((flags & INITIALIZE_DIRECT) && arguments.count == 1 && first && type_is_reference(first) &&
        first->base->unqualified == constructor->parent->type && type_is_class(arguments.items[0]->type) &&
        !conversion_exists(front, arguments.items[0], first))
        flags |= INITIALIZE_EXPLICIT_FIRST;
    Expr *expr = node_new(front, EXPR_CONSTRUCT, location, type, VALUE_PRVALUE);
    if (!convert_arguments(front, location, constructor, constructor->type, arguments, flags, &expr->call.arguments))
        return expr_error(front);
    if (constructor->function.is_trivial)
        return node_unary(front, EXPR_LOAD, type, VALUE_PRVALUE, expr->call.arguments.items[0]);
    expr->call.callee = node_function(front, location, constructor);
    if (flags & INITIALIZE_BASE) expr->flags |= EXPR_IS_BASE_OBJECT;
    return constructor->function.is_consteval && !(flags & INITIALIZE_BASE) ? evaluate_immediately(front, expr) : expr;
}

static Decl *find_constructor(Front *front, SourceLocation location, Type *type, ExprList arguments, unsigned flags) {
    Overloads set = {.front = front, .location = location, .arguments = arguments};
    Decl *constructor = choose_constructor(&set, type, flags) ? set.best->function : NULL;
    if (!constructor) overloads_report(&set, "constructor of", type->decl->name);
    overloads_end(&set);
    return constructor;
}

static Expr *construct(Front *front, SourceLocation location, Type *type, ExprList arguments, unsigned flags) {
    Decl *constructor = find_constructor(front, location, type, arguments, flags);
    return constructor ? initialize_with_constructor(front, location, type, constructor, arguments, flags)
                       : expr_error(front);
}

// For an array too, whose elements all get the same.
static Expr *initialize_without_arguments(Front *front, SourceLocation location, Type *type, unsigned flags,
                                          bool zeroes) {
    Type *element = type_innermost_element(type);
    ExprKind plain = zeroes ? EXPR_ZERO : EXPR_UNINITIALIZED;
    if (type_is_reference(type)) return expr_fail(front, location, "a reference of type %T needs an initializer", type);
    if (!type_is_scalar(type) && !type_require_complete(front, type, location, "the object")) return expr_error(front);
    if (type->kind == TYPE_FUNCTION) return expr_fail(front, location, "there can be no object of type %T", type);
    if (zeroes && type_is_integer_or_enum(type)) return expr_integer(front, location, type, 0);
    if (!type_is_class(element))
        return node_new(front, plain, location, type->kind == TYPE_ARRAY ? type : type->unqualified, VALUE_PRVALUE);
    if (class_plainness(front, element->decl) == CLASS_PLAIN)
        return node_new(front, plain, location, type, VALUE_PRVALUE);
    if (!check_constructible(front, location, element, flags)) return expr_error(front);
    Decl *constructor = find_constructor(front, location, element, (ExprList){0}, flags);
    Expr *expr = constructor ? initialize_with_constructor(front, location, type, constructor, (ExprList){0}, flags)
                             : expr_error(front);
    if (!zeroes || expr_is_error(expr)) return expr;
    if (expr->kind == EXPR_UNINITIALIZED) expr->kind = EXPR_ZERO;
    if (expr->kind == EXPR_CONSTRUCT && constructor->function.is_defaulted && !constructor->function.is_user_provided)
        expr->flags |= EXPR_ZEROES_FIRST;
    return expr;
}

Expr *initialize_by_default(Front *front, SourceLocation location, Type *type, unsigned flags) {
    return initialize_without_arguments(front, location, type, flags | INITIALIZE_DIRECT, false);
}

Expr *initialize_by_value(Front *front, SourceLocation location, Type *type, unsigned flags) {
    return initialize_without_arguments(front, location, type, flags | INITIALIZE_DIRECT, true);
}

// ---- Conversions.

static Expr *cannot_convert(Front *front, const Expr *value, Type *type, const Conversion *conversion) {
    SourceLocation location = value->location;
    if (conversion->is_ambiguous)
        return expr_fail(front, location, "more than one conversion from %T to %T applies", value->type, type);
    if (value->type->kind == TYPE_OVERLOAD && !overloaded_function_for(front, (Expr *)value, NULL) &&
        value->kind != EXPR_MEMBER_AT && overloaded_name(value)->lookup.found.count && !type_is_arithmetic(type))
        return expr_fail(front, location, "no function %N converts to %T", overloaded_name(value)->name, type);
    value = expr_settle(front, (Expr *)value);
    if (expr_is_error(value)) return expr_error(front);
    if (!type_is_reference(type)) return expr_fail(front, location, "cannot convert %T to %T", value->type, type);
    if (reference_relation(front, type->base, value->type) == REFERENCE_RELATED)
        return expr_fail(front, location, "binding %T to a value of type %T drops qualifiers", type, value->type);
    return expr_fail(front, location, "cannot bind %T to an %s of type %T", type,
                     value->category == VALUE_LVALUE ? "lvalue" : "rvalue", value->type);
}

static Expr *apply_conversion_function(Front *front, Expr *value, Decl *function) {
    if (!check_member_access(front, function, value->type->decl, value->location)) return expr_error(front);
    return call_function(front, value->location, function, value, (ExprList){0}, false);
}

static Expr *resolve_for_target(Front *front, Expr *value, Type *type) {
    if (value->type->kind != TYPE_OVERLOAD || type_is_class(type_without_reference(type))) return value;
    Decl *function = overloaded_function_for(front, value, type);
    return function ? overloaded_resolve(front, value, function) : value;
}

// A reference to it could be misaligned.
static bool is_packed_scalar(const Expr *value) {
    if (!type_is_scalar(value->type)) return false;
    for (; value->kind == EXPR_MEMBER; value = value->member.object)
        if (value->member.decl->is_packed || value->member.decl->parent->is_packed)
            return !type_is_reference(value->member.decl->type);
    return false;
}

static Expr *bind_reference(Front *front, Type *type, Expr *value, unsigned flags) {
    Type *referred = type->base;
    Conversion conversion = conversion_find(front, value, type, flags & INITIALIZE_DIRECT ? CONVERT_EXPLICIT : 0);
    if (conversion.kind == CONVERSION_NONE || conversion.is_ambiguous)
        return cannot_convert(front, value, type, &conversion);
    if (conversion.function && conversion.function->function.kind == FUNCTION_CONVERSION)
        value = apply_conversion_function(front, value, conversion.function);
    if (expr_is_error(value)) return value;
    bool is_bit_field = expr_bit_field(value);
    if (is_bit_field && type->kind == TYPE_LVALUE_REFERENCE && !type_is_const(referred))
        return expr_fail(front, value->location, "%T cannot bind to a bit-field", type);
    bool is_copied = is_bit_field || (is_packed_scalar(value) && type->kind == TYPE_LVALUE_REFERENCE &&
                                      referred->qualifiers == QUALIFIER_CONST);
    if (is_copied || reference_relation(front, referred, value->type) != REFERENCE_COMPATIBLE)
        value = initialize(front, referred->unqualified, value, flags & INITIALIZE_NO_NARROWING);
    value = convert_to_glvalue(front, value);
    return type_is_class(referred) ? convert_to_base(front, value, referred->decl) : value;
}

static Expr *initialize_scalar(Front *front, Type *type, Expr *value, unsigned flags) {
    if (!(type_is_numeric(value->type) && type_is_arithmetic(type)) && value->type->unqualified != type) {
        if (value->type->kind != TYPE_BOOL) value = expr_zero_as_null(front, value, type);
        Conversion conversion = conversion_find(front, value, type, flags & INITIALIZE_DIRECT ? CONVERT_EXPLICIT : 0);
        if (conversion.kind == CONVERSION_NONE || conversion.is_ambiguous)
            return cannot_convert(front, value, type, &conversion);
        if (conversion.function) value = apply_conversion_function(front, value, conversion.function);
    }
    value = convert_to_prvalue(front, value);
    if ((flags & INITIALIZE_NO_NARROWING) && !check_narrowing(front, value, type, flags)) return expr_error(front);
    return convert_standard(front, value, type);
}

static Expr *initialize_class(Front *front, Type *type, Expr *value, unsigned flags) {
    SourceLocation location = value->location;
    if (!check_constructible(front, location, type, flags)) return expr_error(front);
    if (value->type->unqualified == type->unqualified) {
        // A base has another layout than a complete object, so it cannot be made in place.
        if (!expr_is_glvalue(value) && !(flags & INITIALIZE_BASE)) return value;
        if (!(value->type->qualifiers & QUALIFIER_VOLATILE) && class_plainness(front, type->decl))
            return node_unary(front, EXPR_LOAD, type, VALUE_PRVALUE, convert_to_glvalue(front, value));
    }
    if ((flags & INITIALIZE_DIRECT) || reference_relation(front, type, value->type) != REFERENCE_UNRELATED)
        return construct(front, location, type, (ExprList){&value, 1}, flags);
    Conversion conversion = conversion_find(front, value, type, 0);
    if (!conversion.function) return cannot_convert(front, value, type, &conversion);
    if (conversion.function->function.kind == FUNCTION_CONSTRUCTOR)
        return initialize_with_constructor(front, location, type, conversion.function, (ExprList){&value, 1}, flags);
    return initialize(front, type, apply_conversion_function(front, value, conversion.function),
                      flags | INITIALIZE_DIRECT);
}

// C++20 lets parentheses stand for braces where no constructor takes the arguments.
static bool parentheses_make_aggregate(Front *front, SourceLocation location, Type *type, ExprList arguments) {
    if (front->standard < 20 || !type_is_complete(front, type_innermost_element(type), location) ||
        !type_is_aggregate(front, type))
        return false;
    if (arguments.count > 1 || type->kind == TYPE_ARRAY) return !string_initializes(type, arguments.items[0]);
    return conversion_find(front, arguments.items[0], type, CONVERT_EXPLICIT).kind == CONVERSION_NONE;
}

Expr *initialize_from_arguments(Front *front, SourceLocation location, Type *type, ExprList arguments, unsigned flags) {
    flags |= INITIALIZE_DIRECT;
    if (!arguments.count) return initialize_by_value(front, location, type, flags);
    if (parentheses_make_aggregate(front, location, type, arguments))
        return initialize_from_list(front, type, expr_braces(front, location, arguments),
                                    flags | INITIALIZE_FROM_PARENTHESES);
    if (arguments.count == 1 && !(type_is_class(type) && arguments.items[0]->kind == EXPR_BRACES))
        return initialize(front, type, arguments.items[0], flags);
    if (!type_is_class(type))
        return expr_fail(front, location, "%T takes one initializer, not %u", type, arguments.count);
    return check_constructible(front, location, type, flags) ? construct(front, location, type, arguments, flags)
                                                             : expr_error(front);
}

Expr *initialize(Front *front, Type *type, Expr *value, unsigned flags) {
    if (value->type == type && !expr_is_glvalue(value) && type_is_scalar(type)) return value;
    if (expr_is_error(value) || type_is_error(type)) return expr_error(front);
    context_check_stack(front->context, value->location);
    if (value->kind == EXPR_PARENTHESES)
        return initialize_from_arguments(front, value->location, type, value->list, flags);
    if (value->kind == EXPR_BRACES) return initialize_from_list(front, type, value, flags);
    if (value->kind == EXPR_DESIGNATED) return expr_fail(front, value->location, "%T has no fields to designate", type);
    value = resolve_for_target(front, value, type);
    if (expr_is_error(value)) return value;
    if (type_is_reference(type)) return bind_reference(front, type, value, flags);
    if (type_is_class(type)) return initialize_class(front, type, value, flags);
    if (type_is_scalar(type)) return initialize_scalar(front, type->unqualified, value, flags);
    if (string_initializes(type, value)) return initialize_from_string(front, type, value);
    if (type->kind != TYPE_ARRAY)
        return expr_fail(front, value->location, "cannot make a value of type %T from %T", type, value->type);
    if (!expr_is_glvalue(value) && value->type->unqualified == type->unqualified) return value;
    return expr_fail(front, value->location, "an array of type %T needs an initializer in braces", type);
}

Expr *initialize_by_copy(Front *front, Type *type, Expr *source, unsigned flags) {
    if (type->kind != TYPE_ARRAY) return initialize(front, type, source, flags | INITIALIZE_DIRECT);
    if (!type_require_complete(front, type, source->location, "the copied array")) return expr_error(front);
    source = convert_to_glvalue(front, source);
    Expr *array = node_new(front, EXPR_ARRAY, source->location, type, VALUE_PRVALUE);
    for (uint64_t i = 0; i < type->length; i++) {
        Expr *item = initialize_by_copy(front, type->base, node_element(front, source, i), 0);
        if (expr_is_error(item)) return item;
        if (item->kind == EXPR_LOAD) return node_unary(front, EXPR_LOAD, type, VALUE_PRVALUE, source);
        if (!i) array->array.items = (ExprList){front_new_array(front, Expr *, type->length), (uint32_t)type->length};
        array->array.items.items[i] = item;
    }
    return array;
}

static Expr *initialize_for_declaration(Front *front, Type *type, Expr *value, unsigned flags) {
    if (expr_is_dependent(value) || type_is_dependent(type)) return value;
    return expr_finish(front, initialize(front, type, value, flags));
}

Expr *expr_initialize(Front *front, Type *type, Expr *value) {
    return initialize_for_declaration(front, type, value, 0);
}

Expr *expr_initialize_direct(Front *front, Type *type, Expr *braces) {
    return initialize_for_declaration(front, type, braces, INITIALIZE_DIRECT);
}

Expr *expr_direct_initialize(Front *front, SourceLocation location, Type *type, ExprList arguments) {
    return initialize_from_arguments(front, location, type, arguments, 0);
}

Expr *default_member_initializer(Front *front, SourceLocation location, Decl *field) {
    Expr *value = field_initializer(front, field, location);
    if (value) return value;
    return expr_fail(front, location, "the initializer of %D is needed before its class is complete", field);
}
