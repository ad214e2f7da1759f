// Instantiation of declarations: each gets its type and attributes. Bodies, initializers and the members of a class
// wait until they are needed.
#include "front/meaning/declare.h"

Decl *instance_new(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *decl = decl_new(front, pattern->kind, pattern->name, pattern->location);
    decl->parent = parent;
    decl->pattern = pattern;
    decl->substitution = substitution;
    decl->member_index = pattern->member_index;
    decl->access = pattern->access;
    decl->is_templated = false;
    decl->is_static = pattern->is_static;
    decl->is_extern = pattern->is_extern;
    decl->is_inline = pattern->is_inline;
    decl->is_constexpr = pattern->is_constexpr;
    decl->is_implicit = pattern->is_implicit;
    decl->is_builtin = pattern->is_builtin;
    decl->is_in_system_header = pattern->is_in_system_header;
    decl->is_hidden_friend = pattern->is_hidden_friend;
    decl->is_packed = pattern->is_packed;
    decl->is_invalid = pattern->is_invalid;
    decl->error = pattern->error;
    return decl;
}

static void set_attribute(Front *front, Attributes *attributes, AttributeValueKind kind, Expr *operand) {
    if (operand->kind != EXPR_BRACES || expr_is_dependent(operand))
        attribute_set_value(front, attributes, kind, operand);
    else
        for (uint32_t i = 0; i < operand->list.count; i++)
            set_attribute(front, attributes, kind, operand->list.items[i]);
}

void instantiate_attributes(Front *front, Substitution *substitution, Decl *instance, const Decl *pattern) {
    instance->attributes = pattern->attributes;
    for (unsigned kind = 0; pattern->attributes && kind < ATTRIBUTE_VALUE_COUNT; kind++) {
        Expr *operand = pattern->attributes->values[kind].expr;
        if (!operand) continue;
        if (instance->attributes == pattern->attributes)
            instance->attributes = arena_copy(&front->context->arena, pattern->attributes, sizeof(Attributes));
        instance->attributes->values[kind].expr = NULL;
        front->constant++;
        set_attribute(front, instance->attributes, kind, substitute_expr(front, substitution, operand));
        front->constant--;
    }
}

// Errors in a declaration's type are reported at the declaration.
static Type *substitute_type_of(Front *front, const Substitution *substitution, const Decl *pattern, Type *type) {
    Substitution located = *substitution;
    located.location = pattern->location;
    return substitute_type(front, &located, type);
}

// ---- Functions.

static bool instantiate_parameter(Front *front, Substitution *substitution, Decl *pattern, Decl *owner,
                                  DeclList *result) {
    uint32_t mark = pointer_stack_mark(front), first = result->count;
    bool succeeded = substitute_expanding(front, substitution, pattern->type);
    for (uint32_t i = mark; i < pointer_stack_mark(front) && succeeded; i++) {
        Type *type = front->tables->pointer_stack.items[i];
        if (type->kind == TYPE_VOID) {
            front_error(front, pattern->location, "a parameter cannot have type %T", type);
            succeeded = false;
        }
        Decl *parameter = instance_new(front, substitution, pattern, owner);
        parameter->type = type_of_parameter(front, type);
        parameter->is_templated = type_is_dependent(type);
        parameter->is_pack = type->kind == TYPE_EXPANSION;
        parameter->variable = (VariableDecl){.index = result->count,
                                             .is_local = true,
                                             .is_grid_constant = pattern->variable.is_grid_constant,
                                             .has_initializer = pattern->variable.has_initializer};
        decl_list_add(front, result, parameter);
    }
    front->tables->pointer_stack.count = mark;
    if (!succeeded) return false;
    Decl *instance = result->count == first + 1 ? result->items[first] : NULL;
    if (pattern->is_pack && !(instance && instance->is_pack)) {
        instance = decl_new(front, DECL_PACK, pattern->name, pattern->location);
        instance->is_templated = false;
        instance->pack = (DeclList){result->count > first ? result->items + first : NULL, result->count - first};
    }
    substitution_add_local(front, substitution, pattern, instance);
    return true;
}

bool instantiate_parameters(Front *front, Substitution *substitution, DeclList patterns, Decl *owner,
                            DeclList *result) {
    DeclList parameters = {0};
    for (uint32_t i = 0; i < patterns.count; i++)
        if (!instantiate_parameter(front, substitution, patterns.items[i], owner, &parameters)) return false;
    *result = parameters;
    return true;
}

static Decl *begin_function(Front *front, const Substitution *outer, Decl *pattern, Decl *parent) {
    Decl *function = instance_new(front, substitution_copy(front, outer), pattern, parent);
    FunctionDecl *self = &function->function;
    if (pattern->function.parameters.count) substitution_open_locals(front, function->substitution);
    function->type = pattern->type;
    *self = pattern->function;
    self->body = NULL;
    self->definition = NULL;
    self->noexcept_tokens = NULL;
    self->noexcept_condition = NULL;
    self->has_body = self->is_noexcept_known = false;
    self->is_defaulted &= !self->is_user_provided;
    return function;
}

static bool set_signature(Front *front, Decl *function, Type *result) {
    DeclList parameters = function->function.parameters;
    uint32_t mark = pointer_stack_mark(front);
    for (uint32_t i = 0; i < parameters.count; i++) pointer_stack_push(front, parameters.items[i]->type);
    TypeList types = {parameters.count ? (Type **)front->tables->pointer_stack.items + mark : NULL, parameters.count};
    function->type = checked_function(front, function->location, result, types, function->type->function);
    front->tables->pointer_stack.count = mark;
    return !type_is_error(function->type);
}

static bool instantiate_signature(Front *front, Decl *function, Decl *pattern) {
    FunctionDecl *self = &function->function;
    Substitution *substitution = function->substitution;
    Type *result = self->declared_result ? self->declared_result : pattern->type->base;
    if (!self->has_trailing_result && type_is_error(result = substitute_type(front, substitution, result)))
        return false;
    if (!instantiate_parameters(front, substitution, pattern->function.parameters, function, &self->parameters))
        return false;
    if (self->has_trailing_result && type_is_error(result = substitute_type(front, substitution, result))) return false;
    if (self->declared_result) self->declared_result = result;
    if (!set_signature(front, function, result)) return false;
    if (!self->explicit_condition) return true;
    bool is_explicit,
        is_constant =
            value_of_condition(front, substitute_expr(front, substitution, self->explicit_condition), &is_explicit);
    self->is_explicit = is_explicit;
    self->explicit_condition = NULL;
    return is_constant;
}

Decl *instantiate_function(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *function = begin_function(front, substitution, pattern, parent);
    if (pattern->is_invalid) return function;
    Type *outer_this = front->this_type;
    if (function_has_this(function) && !parent->record.lambda)
        front->this_type = type_qualified(front, parent->type, pattern->type->function.qualifiers);
    bool succeeded = instantiate_signature(front, function, pattern);
    front->this_type = outer_this;
    if (succeeded) instantiate_attributes(front, function->substitution, function, pattern);
    return succeeded ? function : NULL;
}

// What deduction needs of a member function template. Whatever cannot be substituted yet stays as it is written.
static Decl *instantiate_for_deduction(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *function = begin_function(front, substitution, pattern, parent);
    function->is_templated = true;
    Trap trap;
    trap_begin(front, &trap);
    Type *result = pattern->type->base;
    if (pattern->function.kind == FUNCTION_CONVERSION) result = substitute_type(front, function->substitution, result);
    if (instantiate_parameters(front, function->substitution, pattern->function.parameters, function,
                               &function->function.parameters))
        set_signature(front, function, result);
    if (!trap_end(front, &trap)) {
        function->type = pattern->type;
        function->function.parameters = pattern->function.parameters;
    }
    return function;
}

static Decl *instantiate_template(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *generic = instance_new(front, substitution_copy(front, substitution), pattern, parent);
    Decl *entity = generic->generic.entity = pattern->generic.entity;
    generic->generic.parameters = pattern->generic.parameters;
    if (pattern->type) generic->type = type_for_decl(front, TYPE_TEMPLATE, generic);
    if (entity->kind == DECL_FUNCTION && !pattern->is_invalid) {
        generic->generic.entity = instantiate_for_deduction(front, substitution, entity, parent);
        generic->generic.entity->primary = generic;
    }
    return generic;
}

Decl *instantiate_member_function(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    return (pattern->kind == DECL_TEMPLATE ? instantiate_template : instantiate_function)(front, substitution, pattern,
                                                                                          parent);
}

// ---- Other declarations.

Decl *instantiate_variable(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *variable = instance_new(front, substitution, pattern, parent);
    variable->variable = pattern->variable;
    variable->variable.initializer = NULL;
    variable->variable.value = NULL;
    variable->variable.bindings = (DeclList){0};
    variable->type = substitute_type_of(front, substitution, pattern, pattern->type);
    if (variable->is_constexpr) variable->type = type_qualified(front, variable->type, QUALIFIER_CONST);
    if (variable->type->kind == TYPE_FUNCTION)
        front_error(front, pattern->location, "the variable %N would have the function type %T", pattern->name,
                    variable->type);
    if (variable->type->kind == TYPE_FUNCTION || type_is_error(variable->type)) decl_invalidate(front, variable);
    instantiate_attributes(front, substitution, variable, pattern);
    instantiate_type_alignment(front, substitution, variable);
    return variable;
}

static Decl *instantiate_field(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *field = instance_new(front, substitution, pattern, parent);
    field->field = pattern->field;
    field->field.initializer = NULL;
    field->type = substitute_type_of(front, substitution, pattern, pattern->type);
    if (!field_check_type(front, field))
        decl_invalidate(front, field);
    else if (pattern->field.width_expr)
        field_set_width(front, field, substitute_expr(front, substitution, pattern->field.width_expr));
    instantiate_attributes(front, substitution, field, pattern);
    instantiate_type_alignment(front, substitution, field);
    return field;
}

static Decl *instantiate_tag(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    Decl *tag = instance_new(front, substitution_copy(front, substitution), pattern, parent);
    tag->type = type_for_decl(front, pattern->kind == DECL_CLASS ? TYPE_CLASS : TYPE_ENUM, tag);
    note_local_type(front, tag);
    if (pattern->kind == DECL_CLASS) {
        tag->record.is_union = pattern->record.is_union;
        tag->record.is_anonymous = pattern->record.is_anonymous;
        tag->record.linkage_name = pattern->record.linkage_name;
        tag->record.number = pattern->record.number;
        return tag;
    }
    instantiate_attributes(front, substitution, tag, pattern);
    tag->enumeration = pattern->enumeration;
    tag->enumeration.enumerators = (DeclList){0};
    tag->enumeration.scope = scope_new(front, SCOPE_ENUM, NULL, tag);
    enum_set_underlying(front, tag,
                        pattern->enumeration.is_fixed
                            ? substitute_type_of(front, substitution, pattern, pattern->enumeration.underlying)
                            : NULL);
    return tag;
}

void instantiate_enumerators(Front *front, Decl *enumeration) {
    DeclList patterns = enumeration->pattern->enumeration.enumerators;
    enumeration->state = STATE_IN_PROGRESS;
    front->constant++;
    for (uint32_t i = 0; i < patterns.count; i++) {
        Expr *value = patterns.items[i]->enumerator.expr;
        enum_add(front, enumeration, patterns.items[i]->name, patterns.items[i]->location,
                 value ? substitute_expr(front, enumeration->substitution, value) : NULL);
    }
    front->constant--;
    enum_finish(front, enumeration);
}

Decl *instantiate_declaration(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
    switch (pattern->kind) {
    case DECL_FUNCTION: {
        Substitution located = *substitution;
        located.location = pattern->location;
        Decl *function = instantiate_function(front, &located, pattern, parent);
        if (!function) decl_invalidate(front, function = begin_function(front, substitution, pattern, parent));
        return function;
    }
    case DECL_TEMPLATE: return instantiate_template(front, substitution, pattern, parent);
    case DECL_VARIABLE: return instantiate_variable(front, substitution, pattern, parent);
    case DECL_FIELD: return instantiate_field(front, substitution, pattern, parent);
    case DECL_CLASS:
    case DECL_ENUM: return instantiate_tag(front, substitution, pattern, parent);
    default: break;
    }
    Decl *decl = instance_new(front, substitution, pattern, parent);
    if (pattern->kind == DECL_STATIC_ASSERT) {
        front->constant++;
        check_static_assertion(front, pattern->location,
                               substitute_expr(front, substitution, pattern->assertion.condition),
                               pattern->assertion.message);
        front->constant--;
    } else if (pattern->kind == DECL_INDIRECT_FIELD) {
        Decl *object = substitute_decl(front, substitution, pattern->indirect.object);
        Decl *member = substitute_decl(front, substitution, pattern->indirect.member);
        decl->indirect.object = object ? object : pattern->indirect.object;
        decl->indirect.member = member ? member : pattern->indirect.member;
        decl->type = object && member ? member->type : front->types[TYPE_ERROR];
    } else if (pattern->type) {
        decl->type = substitute_type_of(front, substitution, pattern, pattern->type);
        instantiate_attributes(front, substitution, decl, pattern);
        instantiate_type_alignment(front, substitution, decl);
    }
    if (decl->type && type_is_error(decl->type)) decl_invalidate(front, decl);
    return decl;
}

Decl *instantiate_local(Front *front, Substitution *substitution, Decl *pattern) {
    Decl *decl = instantiate_declaration(front, substitution, pattern, front->context_decl);
    substitution_add_local(front, substitution, pattern, decl);
    if (decl->kind == DECL_ENUM) instantiate_enumerators(front, decl);
    if (decl->kind != DECL_VARIABLE) return decl;
    decl->state = STATE_DEFINED;
    decl->substitution = NULL;
    for (uint32_t i = 0; i < pattern->variable.bindings.count; i++) {
        Decl *source = pattern->variable.bindings.items[i], *binding = instance_new(front, NULL, source, decl->parent);
        binding->binding.object = decl;
        binding->binding.index = i;
        substitution_add_local(front, substitution, source, binding);
        decl_list_add(front, &decl->variable.bindings, binding);
    }
    return decl;
}
