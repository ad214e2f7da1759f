// Names as expressions, and `this`. A function's name stays an EXPR_NAME until its use says which function it means.
#include "front/constant/constant.h"
#include "front/meaning/overload.h"

const NameReference *name_keep(Front *front, const NameReference *name) {
    return arena_copy(&front->context->arena, name, sizeof *name);
}

Decl *current_function(Front *front) {
    Decl *decl = front->context_decl;
    return decl && decl->kind == DECL_FUNCTION ? decl : NULL;
}

Type *current_this_type(Front *front) {
    const Lambda *lambda = current_lambda(front);
    return lambda ? lambda_this_type(lambda) : front->this_type;
}

// Inside a lambda in a template, each instance reaches `this` through its own closure.
static bool this_is_dependent(Front *front) {
    const Type *type = current_this_type(front);
    return type && (type_is_dependent(type) || (is_in_template(front) && current_lambda(front)));
}

Expr *expr_this(Front *front, SourceLocation location) {
    Type *type = current_this_type(front);
    if (!type) return expr_fail(front, location, "'this' can be used only in a non-static member function");
    if (!this_is_dependent(front)) return reference_this(front, location);
    note_use_in_template(front, NULL);
    Expr *expr = node_written(front, EXPR_THIS, location, 0);
    expr->type = type_pointer(front, type);
    return expr;
}

// A constant is the same in every instance of a template and in every lambda, so there its name means a copy of it at
// namespace scope, which is neither dependent nor captured. Returns null if it is no such constant.
Decl *constant_copy(Front *front, Decl *variable) {
    Type *type = variable->type;
    if (variable->kind != DECL_VARIABLE || type->holds & (HOLDS_DEPENDENT | HOLDS_ERROR)) return NULL;
    if (!variable->is_constexpr &&
        (type->qualifiers != QUALIFIER_CONST || !(type_is_integer_or_enum(type) || type->kind == TYPE_AUTO)))
        return NULL;
    if (variable->state == STATE_IN_PROGRESS || !variable->variable.has_initializer || variable->primary) return NULL;
    if (variable->variable.is_initialized_later) return NULL; // an instance may be specialized
    Type *element = type_innermost_element(type);
    if (type_is_class(element) && type_is_complete(front, element, variable->location) &&
        element->decl->record.has_mutable_fields)
        return NULL;
    Context *context = front->context;
    Map *copies = &expression_state(front)->constant_copies;
    Decl *copy = map_get_pointer(copies, (uintptr_t)variable);
    if (copy) return copy == variable ? NULL : copy;
    map_put_pointer(&context->arena, copies, (uintptr_t)variable, variable);

    Expr *initializer = variable_initializer(front, variable, variable->location);
    if (!initializer || expr_is_dependent(initializer) || expr_is_error(initializer)) return NULL;
    if (!variable->is_templated && !constant_of_variable(front, variable, NULL)) return NULL;
    const char *name = arena_format(&context->arena, "%s$%u", name_text(context, variable->name), variable->id);
    copy = constant_variable_new(front, variable->location, name_from_string(context, name), type, initializer);
    if (variable->is_templated) {
        Trap trap;
        trap_begin(front, &trap);
        variable_initialize(front, copy, initializer, variable->variable.initializer_style == WRITTEN_COPY);
        if (!trap_end(front, &trap) || copy->is_invalid ||
            !(variable->is_constexpr || type_is_integer_or_enum(copy->type)))
            return NULL;
    }
    map_put_pointer(&context->arena, copies, (uintptr_t)variable, copy);
    if (variable->is_templated && !variable->variable.is_local)
        map_put_pointer(&context->arena, &expression_state(front)->static_originals, copy->id, variable);
    return copy;
}

static bool is_local_entity(const Decl *decl) {
    return decl->kind == DECL_BINDING ? decl->binding.object->variable.is_local
                                      : decl->kind == DECL_PARAMETER || decl->variable.is_local;
}

static void hint_type(Expr *expr, Type *declared) {
    if (!declared || type_has_placeholder(declared) || declared->kind == TYPE_EXPANSION) return;
    expr->type = type_without_reference(declared);
    expr->category = VALUE_LVALUE;
}

static Expr *dependent_variable(Front *front, SourceLocation location, Decl *decl) {
    if (is_local_entity(decl)) note_use_in_template(front, decl);
    Expr *expr = node_written(front, EXPR_VARIABLE, location, decl->is_pack ? EXPR_HAS_PACK : 0);
    expr->decl = decl;
    hint_type(expr, decl->type);
    return expr;
}

static Expr *variable_in_template(Front *front, SourceLocation location, Decl *decl) {
    Decl *copy = constant_copy(front, decl);
    return copy ? node_variable(front, location, copy) : dependent_variable(front, location, decl);
}

Expr *expr_as_own_object(Front *front, Expr *expr) {
    Decl *original = expr->kind == EXPR_VARIABLE
                         ? map_get_pointer(&expression_state(front)->static_originals, expr->decl->id)
                         : NULL;
    return original ? dependent_variable(front, expr->location, original) : expr;
}

static Expr *variable_reference(Front *front, SourceLocation location, Decl *decl) {
    bool is_local = is_local_entity(decl);
    if (decl->is_templated || decl->is_pack || (decl->type && type_is_dependent(decl->type)) ||
        (is_local && is_in_template(front)))
        return variable_in_template(front, location, decl);
    if (decl->kind == DECL_BINDING) {
        if (!decl->binding.expr) return expr_fail(front, location, "%N is used in its own initializer", decl->name);
        if (expr_is_error(decl->binding.expr)) return decl->binding.expr;
        return node_with_declared_type(front, is_local ? reference_local(front, location, decl) : decl->binding.expr,
                                       decl->type);
    }
    if (!is_local && !variable_require_type(front, decl, location)) return expr_error(front);
    if (type_is_error(decl->type)) {
        front_fail(front);
        return expr_error(front);
    }
    if (type_has_placeholder(decl->type))
        return expr_fail(front, location, "%N is used before its type is deduced", decl->name);
    return is_local ? reference_local(front, location, decl) : node_variable(front, location, decl);
}

Expr *expr_of_declaration(Front *front, SourceLocation location, Decl *decl) {
    if (UNLIKELY(decl->is_invalid || decl->error) && !decl_check_usable(front, decl, location))
        return expr_error(front);
    switch (decl->kind) {
    case DECL_VARIABLE:
    case DECL_PARAMETER:
    case DECL_BINDING: return variable_reference(front, location, decl);
    case DECL_ENUMERATOR: return node_wide_integer(front, location, decl->type, decl->enumerator.value);
    case DECL_INDIRECT_FIELD: {
        Expr *object = expr_of_declaration(front, location, decl->indirect.object);
        return expr_is_error(object) ? object : access_field(front, location, object, decl->indirect.member);
    }
    case DECL_TEMPLATE_PARAMETER:
        if (decl->parameter.kind == PARAMETER_VALUE) {
            Expr *expr =
                node_written(front, EXPR_PARAMETER, location, decl->parameter.position.is_pack ? EXPR_HAS_PACK : 0);
            expr->decl = decl;
            return expr;
        }
        break;
    case DECL_NAMESPACE:
    case DECL_NAMESPACE_ALIAS: return expr_fail(front, location, "%D is a namespace, not a value", decl);
    default: break;
    }
    return expr_fail(front, location, "%D is a type, not a value", decl);
}

static bool is_field(const Decl *decl) {
    return decl->kind == DECL_FIELD || (decl->kind == DECL_INDIRECT_FIELD && decl->indirect.object->kind == DECL_FIELD);
}

static bool needs_object(const Lookup *lookup) {
    for (uint32_t i = 0; lookup->naming_class && i < lookup->found.count; i++) {
        Decl *decl = decl_entity(lookup->found.items[i]);
        if (is_field(decl) || (decl->kind == DECL_FUNCTION && function_has_this(decl))) return true;
    }
    return false;
}

static Expr *unresolved_name(Front *front, const NameReference *name) {
    Expr *expr = node_new(front, EXPR_NAME, name->location, front->types[TYPE_OVERLOAD], VALUE_LVALUE);
    expr->name = name_keep(front, name);
    return expr;
}

static Expr *field_reference(Front *front, const NameReference *name, Decl *field) {
    Type *this_type = current_this_type(front), *owner = field->parent->type;
    bool has_object = this_type && (this_type->decl == field->parent || type_is_derived_from(front, this_type, owner));
    Expr *object;
    if (has_object && (!name->qualifier || may_reference_this(front))) {
        object = reference_this(front, name->location);
        if (expr_is_error(object)) return object;
        object = node_dereference(front, object);
    } else if (front->unevaluated) {
        object = expr_placeholder(front, name->location, type_lvalue_reference(front, name->lookup.naming_class->type));
    } else if (name->qualifier) {
        return unresolved_name(front, name); // good only for &
    } else {
        return expr_fail(front, name->location, "the field %D needs an object", field);
    }
    Expr *expr = access_member(front, object, name);
    if (name->qualifier && expr->kind == EXPR_MEMBER) expr->flags |= EXPR_IS_QUALIFIED;
    return expr;
}

static Expr *template_reference(Front *front, const NameReference *name, Decl *generic) {
    DeclKind kind = generic->generic.entity->kind;
    if (kind != DECL_VARIABLE && kind != DECL_CONCEPT) return expr_of_declaration(front, name->location, generic);
    if (!name->arguments) return expr_fail(front, name->location, "%D needs template arguments", generic);
    if (kind == DECL_CONCEPT) return expr_concept(front, name->location, generic, name->arguments);
    TemplateArguments *arguments = convert_template_arguments(front, generic, name->arguments, name->location);
    Decl *variable = arguments ? variable_specialization(front, generic, arguments, name->location) : NULL;
    return variable ? expr_of_declaration(front, name->location, variable) : expr_error(front);
}

unsigned name_holds(const NameReference *name) {
    return (name->qualifier ? name->qualifier->holds : 0) | (name->named_type ? name->named_type->holds : 0) |
           (name->arguments ? name->arguments->holds : 0);
}

static bool finds_dependent(Front *front, const Lookup *lookup) {
    if (lookup->is_dependent || (lookup->naming_class && lookup->naming_class->is_templated && needs_object(lookup)))
        return true;
    for (uint32_t i = 0; i < lookup->found.count; i++) {
        const Decl *decl = lookup->found.items[i];
        // A template's own flag says only whether it is itself part of another.
        const Decl *owner = decl->kind == DECL_TEMPLATE ? decl->parent : decl;
        if (owner && owner->is_templated && decl->kind != DECL_TEMPLATE_PARAMETER) return true;
    }
    return lookup->naming_class && this_is_dependent(front) && needs_object(lookup);
}

static Expr *dependent_name(Front *front, const NameReference *name, unsigned flags) {
    Expr *expr = node_written(front, EXPR_NAME, name->location, flags);
    expr->name = name_keep(front, name);
    Decl *decl = name->lookup.found.count == 1 ? name->lookup.found.items[0] : NULL;
    if (decl && (decl->kind == DECL_FIELD || decl->kind == DECL_VARIABLE)) hint_type(expr, decl->type);
    if (decl && decl->kind == DECL_INDIRECT_FIELD && !is_field(decl))
        note_use_in_template(front, decl->indirect.object);
    if (needs_object(&name->lookup) || (name->lookup.is_dependent && name->is_qualifier_implied))
        note_use_in_template(front, NULL);
    return expr;
}

Expr *expr_name(Front *front, const NameReference *name) {
    const Lookup *lookup = &name->lookup;
    Decl *decl = lookup->found.count ? lookup->found.items[0] : NULL;
    if (UNLIKELY(lookup->is_ambiguous)) {
        lookup_report_failure(front, name);
        return expr_error(front);
    }
    bool is_variable =
        decl && (decl->kind == DECL_VARIABLE || decl->kind == DECL_PARAMETER || decl->kind == DECL_BINDING);
    if (is_variable && !lookup->naming_class) return expr_of_declaration(front, name->location, decl);

    unsigned holds = name_holds(name);
    if (holds & HOLDS_ERROR) {
        front_fail(front);
        return expr_error(front);
    }
    if (is_variable && decl->is_templated && !name->qualifier) {
        Decl *copy = constant_copy(front, decl);
        if (copy) return node_variable(front, name->location, copy);
    }
    if (flags_of_holds(holds) || finds_dependent(front, lookup))
        return dependent_name(front, name, flags_of_holds(holds));
    if (!decl) {
        Expr *predefined = predefined_identifier(front, name->location, name->name);
        if (predefined) return predefined;
        if (!name->qualifier) return unresolved_name(front, name);
        lookup_report_failure(front, name);
        return expr_error(front);
    }
    if (decl_is_function(decl)) return unresolved_name(front, name);
    if (is_field(decl)) return field_reference(front, name, decl);
    if (lookup->naming_class && !check_member_access(front, decl, lookup->naming_class, name->location))
        return expr_error(front);
    if (decl->kind == DECL_TEMPLATE) return template_reference(front, name, decl);
    if (name->arguments) return expr_fail(front, name->location, "%D is not a template", decl);
    return expr_of_declaration(front, name->location, decl);
}

// Parentheses matter only around names: to decltype, to & and to argument-dependent lookup.
Expr *expr_parenthesize(Front *front, Expr *operand) {
    switch (operand->kind) {
    case EXPR_CAST:
        if (!(operand->flags & EXPR_HAS_DECLARED_TYPE)) return operand;
        return expr_parenthesize(front, operand->operand);
    case EXPR_VARIABLE:
    case EXPR_FUNCTION:
    case EXPR_MEMBER:
    case EXPR_NAME:
    case EXPR_ACCESS:
    case EXPR_PARAMETER:
        operand = node_copy(front, operand);
        operand->flags |= EXPR_IS_PARENTHESIZED;
        return operand;
    default: return operand;
    }
}
