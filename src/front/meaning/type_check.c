// The rules for forming types, which declarators and substitution share; the equivalence of dependent types; and the
// properties of complete ones.
#include "front/meaning/declare.h"

static Type *reject(Front *front, SourceLocation location, const char *format, Type *type) {
    front_error(front, location, format, type);
    return front->types[TYPE_ERROR];
}

static bool is_qualified_function(const Type *type) {
    return type->kind == TYPE_FUNCTION && (type->function.qualifiers || type->function.ref_qualifier);
}

// These placeholders stand for the whole of a variable's type, so nothing can be made from them.
static Type *checked_part(Front *front, SourceLocation location, Type *type) {
    if (type->kind == TYPE_TEMPLATE) return reject(front, location, "the template %T needs arguments here", type);
    return type->kind == TYPE_AUTO && type->is_decltype_auto
               ? reject(front, location, "%T must be the whole type", type)
               : type;
}

Type *checked_concrete(Front *front, SourceLocation location, Type *type) {
    if (type->holds & HOLDS_AUTO) return reject(front, location, "nothing here can deduce the type %T", type);
    return checked_part(front, location, type);
}

Type *checked_pointer(Front *front, SourceLocation location, Type *base) {
    base = checked_part(front, location, base);
    if (type_is_reference(base) || is_qualified_function(base))
        return reject(front, location, "cannot form a pointer to %T", base);
    return type_pointer(front, base);
}

Type *checked_reference(Front *front, SourceLocation location, Type *base, bool is_rvalue) {
    base = checked_part(front, location, base);
    if (base->kind == TYPE_VOID || is_qualified_function(base))
        return reject(front, location, "cannot form a reference to %T", base);
    return is_rvalue ? type_rvalue_reference(front, base) : type_lvalue_reference(front, base);
}

Type *checked_member_pointer(Front *front, SourceLocation location, Type *base, Type *owner) {
    base = checked_part(front, location, base);
    if (type_is_error(base) || type_is_error(owner)) return front->types[TYPE_ERROR];
    if (owner->kind != TYPE_CLASS && !type_is_dependent(owner))
        return reject(front, location, "member pointer refers into %T, which is not a class", owner);
    if (type_is_reference(base) || base->kind == TYPE_VOID)
        return reject(front, location, "cannot form a member pointer to %T", base);
    return type_member_pointer(front, base, owner);
}

Type *checked_array(Front *front, SourceLocation location, Type *element, Expr *bound, uint64_t length) {
    element = checked_part(front, location, element);
    if (type_is_error(element) || (bound && expr_is_error(bound))) return front->types[TYPE_ERROR];
    if (type_is_reference(element) || element->kind == TYPE_VOID || element->kind == TYPE_FUNCTION ||
        type_is_unbounded_array(element))
        return reject(front, location, "cannot form an array of %T", element);
    if (bound && expr_is_dependent(bound)) {
        Type *plain = type_intern(front, &(Type){.kind = TYPE_ARRAY, .base = element->unqualified, .expr = bound});
        return type_with_qualifiers(front, plain, element->qualifiers);
    }
    if (bound && !value_of_size(front, bound, "array size", &length)) return front->types[TYPE_ERROR];
    // A length of zero is GNU's extension, but makes a substitution fail.
    if (bound && !length && front->trap) return reject(front, location, "array of %T has no elements", element);
    return type_array(front, element, length);
}

Type *checked_function(Front *front, SourceLocation location, Type *result, TypeList parameters,
                       FunctionTraits traits) {
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION || result->kind == TYPE_TEMPLATE)
        result = reject(front, location, "a function cannot return %T", result);
    for (uint32_t i = 0; i < parameters.count; i++) {
        if (parameters.items[i]->kind == TYPE_VOID || parameters.items[i]->kind == TYPE_TEMPLATE)
            parameters.items[i] = reject(front, location, "a parameter cannot have type %T", parameters.items[i]);
        parameters.items[i] = type_decay(front, parameters.items[i]);
    }
    return type_function(front, result, parameters.items, parameters.count, traits);
}

Type *type_with_noexcept(Front *front, Type *function, Expr *condition) {
    Type model = *function;
    model.expr = expr_is_dependent(condition) ? condition : NULL;
    if (!model.expr && !value_of_condition(front, condition, &model.function.is_noexcept))
        return front->types[TYPE_ERROR];
    return type_intern(front, &model);
}

// ---- Equivalence.

static bool optional_expr_equivalent(Front *front, Expr *a, Expr *b) {
    return a == b || (a && b && expr_equivalent(front, a, b));
}

bool type_same_signature(Front *front, Type *a, Type *b) {
    if (a->kind != TYPE_FUNCTION || b->kind != TYPE_FUNCTION || a->parameter_count != b->parameter_count) return false;
    if ((a->function.qualifiers ^ b->function.qualifiers) & QUALIFIER_CV ||
        a->function.ref_qualifier != b->function.ref_qualifier || a->function.is_variadic != b->function.is_variadic)
        return false;
    for (uint32_t i = 0; i < a->parameter_count; i++)
        if (!type_equivalent(front, a->parameters[i], b->parameters[i])) return false;
    return true;
}

static bool same_structure(Front *front, Type *a, Type *b) {
    if (a->kind != b->kind || a->qualifiers != b->qualifiers) return false;
    if (a->base && !type_equivalent(front, a->base, b->base)) return false;
    if (!optional_expr_equivalent(front, a->expr, b->expr)) return false;
    switch (a->kind) {
    case TYPE_MEMBER_POINTER:
    case TYPE_MEMBER: return a->name == b->name && type_equivalent(front, a->owner, b->owner);
    case TYPE_ARRAY: return a->length == b->length;
    case TYPE_FUNCTION: return a->function.is_noexcept == b->function.is_noexcept && type_same_signature(front, a, b);
    case TYPE_SPECIALIZATION:
    case TYPE_TRANSFORM: return a->transform == b->transform && arguments_equivalent(front, a->arguments, b->arguments);
    default: return a->base || a->kind == TYPE_DECLTYPE;
    }
}

bool type_equivalent(Front *front, Type *a, Type *b) {
    if (a == b) return true;
    if (!(a->holds & b->holds & HOLDS_DEPENDENT)) return false;
    context_check_stack(front->context, 0);
    if (same_structure(front, a, b)) return true;
    if (a->kind == TYPE_SPECIALIZATION && b->kind == TYPE_SPECIALIZATION && a->base == b->base) return false;
    Type *plain_a = type_expand_alias(front, a), *plain_b = type_expand_alias(front, b);
    return (plain_a != a || plain_b != b) && type_equivalent(front, plain_a, plain_b);
}

bool argument_equivalent(Front *front, const TemplateArgument *a, const TemplateArgument *b) {
    if (a->kind != b->kind || a->is_expansion != b->is_expansion) return false;
    switch (a->kind) {
    case ARGUMENT_TYPE:
    case ARGUMENT_TEMPLATE: return type_equivalent(front, a->type, b->type);
    case ARGUMENT_EXPRESSION: return optional_expr_equivalent(front, a->expr, b->expr);
    case ARGUMENT_PACK: return arguments_equivalent(front, a->pack, b->pack);
    default: return a->type == b->type && a->integer == b->integer;
    }
}

bool arguments_equivalent(Front *front, const TemplateArguments *a, const TemplateArguments *b) {
    if (a == b) return true;
    if (!a || !b || a->count != b->count) return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!argument_equivalent(front, &a->items[i], &b->items[i])) return false;
    return true;
}

bool template_parameters_equivalent(Front *front, const TemplateParameters *a, const TemplateParameters *b) {
    if (a->list.count != b->list.count) return false;
    for (uint32_t i = 0; i < a->list.count; i++) {
        Decl *x = a->list.items[i], *y = b->list.items[i];
        if (x->parameter.kind != y->parameter.kind || x->is_pack != y->is_pack) return false;
        if (x->parameter.kind == PARAMETER_VALUE && !type_equivalent(front, x->type, y->type)) return false;
        if (x->parameter.kind == PARAMETER_TEMPLATE &&
            !template_parameters_equivalent(front, x->parameter.parameters, y->parameter.parameters))
            return false;
    }
    return optional_expr_equivalent(front, a->requires_clause, b->requires_clause);
}

// ---- Properties.

bool type_is_complete(Front *front, Type *type, SourceLocation location) {
    for (; type->kind == TYPE_ARRAY; type = type->base)
        if (!type->expr && type->length == UNKNOWN_LENGTH) return false;
    if (type_is_dependent(type)) return true;
    if (type->kind == TYPE_CLASS)
        return type->decl->state == STATE_DEFINED || class_complete(front, type->decl, location);
    return type->kind != TYPE_VOID && type->kind != TYPE_TEMPLATE && type->kind != TYPE_AUTO;
}

bool type_require_complete(Front *front, Type *type, SourceLocation location, const char *what) {
    if (!type_is_error(type) && type_is_complete(front, type, location)) return true;
    Type *element = type_innermost_element(type);
    Decl *record = element->kind == TYPE_CLASS ? element->decl : NULL;
    if (type_is_error(type) || (record && record->state == STATE_FAILED)) {
        front_fail(front);
        return false;
    }
    front_error(front, location, "%s has incomplete type %T", what, type);
    if (record && record->state != STATE_DEFINED)
        front_note(front, record->location,
                   record->state == STATE_IN_PROGRESS ? "the definition of %D is not complete until its closing '}'"
                                                      : "%D is declared here, but not defined",
                   record);
    return false;
}

static Decl *complete_class_in(Front *front, Type *type) {
    type = type_innermost_element(type);
    return type->kind == TYPE_CLASS && class_complete(front, type->decl, type->decl->location) ? type->decl : NULL;
}

static bool is_plain_data(Type *type) {
    type = type_innermost_element(type);
    return type_is_scalar(type) || type->kind == TYPE_VECTOR;
}

bool type_is_aggregate(Front *front, Type *type) {
    if (type->kind == TYPE_ARRAY) return true;
    Decl *record = complete_class_in(front, type);
    return record && record->record.is_aggregate;
}

bool type_is_literal(Front *front, Type *type) {
    Decl *record = complete_class_in(front, type);
    return record ? record->record.is_literal
                  : is_plain_data(type) || type_is_reference(type) || type->kind == TYPE_VOID;
}

static bool has_trivial_members(const Decl *record, unsigned members) {
    return (record->record.trivial & members) == members;
}

enum { TRIVIAL_FOR_CALLS = 1 << SPECIAL_COPY_CONSTRUCTOR | 1 << SPECIAL_MOVE_CONSTRUCTOR | 1 << SPECIAL_DESTRUCTOR };

bool type_is_trivially_copyable(Front *front, Type *type) {
    Decl *record = complete_class_in(front, type);
    return record ? has_trivial_members(record,
                                        TRIVIAL_FOR_CALLS | 1 << SPECIAL_COPY_ASSIGNMENT | 1 << SPECIAL_MOVE_ASSIGNMENT)
                  : is_plain_data(type);
}

bool type_is_trivially_destructible(Front *front, Type *type) {
    Decl *record = complete_class_in(front, type);
    return !record || class_is_trivial(record, SPECIAL_DESTRUCTOR);
}

bool type_is_trivial_for_calls(Front *front, Type *type) {
    Decl *record = complete_class_in(front, type);
    return !record || (has_trivial_members(record, TRIVIAL_FOR_CALLS) && !record->record.is_immovable);
}
