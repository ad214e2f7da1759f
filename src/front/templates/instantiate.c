// Instantiation of declarations.
//
// A class instance gets at once only what decides its layout and its properties: bases, fields, virtual and special
// member functions, and assertions. Every other member waits until its name is looked up, or a body refers to it.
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

// Comes after the enumeration is recorded, since one enumerator may name another.
static void instantiate_enumerators(Front *front, Decl *enumeration) {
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

static Decl *instantiate_declaration(Front *front, Substitution *substitution, Decl *pattern, Decl *parent) {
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
        decl->indirect.object = substitute_decl(front, substitution, pattern->indirect.object);
        decl->indirect.member = substitute_decl(front, substitution, pattern->indirect.member);
        decl->type =
            decl->indirect.object && decl->indirect.member ? decl->indirect.member->type : front->types[TYPE_ERROR];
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

// ---- Classes.

// Gives the specializations that the class template wrote for this member template their own patterns.
static void inherit_specializations(Front *front, Decl *generic) {
    DeclList offered = generic->pattern->generic.partials;
    for (uint32_t i = 0; i < offered.count; i++) {
        Decl *pattern = offered.items[i];
        Trap trap;
        trap_begin(front, &trap);
        Decl *own = instantiate_function(front, generic->substitution, pattern, generic->parent);
        TemplateArguments *written =
            pattern->arguments ? substitute_arguments(front, generic->substitution, pattern->arguments) : NULL;
        Decl *match = own && !trap.failed ? deduce_from_function_type(front, generic, written, own->type) : NULL;
        trap_end(front, &trap);
        if (!match) continue;
        match->pattern = pattern;
        match->substitution = own->substitution;
        match->is_constexpr = own->is_constexpr;
        match->function.is_deleted = own->function.is_deleted;
    }
}

// While a member is being instantiated, its place holds the class itself.
Decl *instantiate_member(Front *front, Decl *record, uint32_t index) {
    Decl **place = &record->record.members.items[index], *pattern = record->pattern->record.members.items[index];
    if (*place == record) {
        front_error(front, pattern->location, "the declaration of %D depends on itself", pattern);
        return NULL;
    }
    if (*place) return *place;
    *place = record;
    Activity activity;
    bool is_nested = front->activity && front->activity->decl == record && record->state == STATE_IN_PROGRESS;
    activity_begin(front, &activity, is_nested ? ACTIVITY_PARSE : ACTIVITY_INSTANTIATE, record,
                   record->substitution->location);
    *place = instantiate_declaration(front, record->substitution, pattern, record);
    if (pattern->kind == DECL_ENUM) instantiate_enumerators(front, *place);
    if (pattern->kind == DECL_TEMPLATE && decl_is_function(pattern)) inherit_specializations(front, *place);
    activity_end(front, &activity);
    return *place;
}

// The classes that a dependent using-declaration names.
static TypeList using_qualifiers(Front *front, Decl *record, Decl *pattern) {
    uint32_t mark = pointer_stack_mark(front);
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_INSTANTIATE, record, pattern->location);
    substitute_expanding(front, record->substitution, pattern->using_name.qualifier);
    activity_end(front, &activity);
    TypeList types;
    types.items = pointer_stack_take(front, mark, &types.count);
    return types;
}

static void import_members(Front *front, Decl *record, Decl *pattern, DeclList *imported) {
    TypeList qualifiers = using_qualifiers(front, record, pattern);
    for (uint32_t i = 0; i < qualifiers.count; i++) {
        NameReference name = {pattern->name, pattern->location, .qualifier = qualifiers.items[i]};
        name.lookup = lookup_in_type(front, name.qualifier, name.name, LOOKUP_ORDINARY, name.location);
        if (!name.lookup.found.count) lookup_report_failure(front, &name);
        for (uint32_t j = 0; j < name.lookup.found.count; j++) {
            class_set_imported_access(front, record, name.lookup.found.items[j], pattern->access);
            decl_list_add(front, imported, name.lookup.found.items[j]);
        }
    }
}

// NULL for one that a class being instantiated has not come to yet.
static Decl *ready_member(Front *front, Decl *record, Decl *pattern) {
    uint32_t index = (pattern->kind == DECL_ENUMERATOR ? pattern->parent : pattern)->member_index;
    if (index >= record->record.members.count || record->record.members.items[index] == record) return NULL;
    Decl *member = instantiate_member(front, record, index);
    if (pattern->kind != DECL_ENUMERATOR) return member;
    DeclList enumerators = member->enumeration.enumerators;
    return pattern->member_index < enumerators.count ? enumerators.items[pattern->member_index] : NULL;
}

DeclList instantiate_members_named(Front *front, Decl *record, Name name, LookupKind kind) {
    Decl *source = record->pattern;
    DeclList patterns = scope_find(front, source->record.scope, name, LOOKUP_ORDINARY), members = {0}, imported = {0};
    if (patterns.count && patterns.items[0]->kind != DECL_USING && !lookup_accepts(patterns.items[0], kind))
        patterns = scope_find(front, source->record.scope, name, kind);
    if (!patterns.count) return members;
    bool is_whole = true;
    for (uint32_t i = 0; i < patterns.count; i++) {
        Decl *pattern = patterns.items[i], *member;
        if (pattern->parent != source && pattern->parent->parent != source)
            decl_list_add(front, &imported, pattern);
        else if (pattern->kind != DECL_USING && (member = ready_member(front, record, pattern)))
            decl_list_add(front, &members, member);
        else if (pattern->kind != DECL_USING || pattern->member_index >= record->record.members.count)
            is_whole = false;
        else if (name != front->names.constructor)
            import_members(front, record, pattern, &imported);
    }
    for (uint32_t i = 0, own = members.count; i < imported.count; i++) {
        bool is_hidden = false;
        for (uint32_t j = 0; j < own && !is_hidden; j++)
            is_hidden = member_hides(front, members.items[j], imported.items[i]);
        if (!is_hidden) decl_list_add(front, &members, imported.items[i]);
    }
    if (!is_whole) return members;
    for (uint32_t i = 0; i < members.count; i++) scope_add_as(front, record->record.scope, name, members.items[i]);
    return scope_find(front, record->record.scope, name, kind);
}

static Decl *find_same_function(Front *front, DeclList declared, const Decl *friend) {
    for (uint32_t i = 0; i < declared.count; i++) {
        Decl *other = declared.items[i];
        if (other->kind == DECL_FUNCTION && type_same_signature(front, other->type, friend->type)) return other;
    }
    return NULL;
}

// A friend is one with the namespace's function of the same signature. One that is only declared waits for that.
static Decl *unite_friend(Front *front, Decl *friend) {
    bool is_defined = function_has_definition(front, friend) || friend->function.is_deleted;
    DeclList *hidden = hidden_friends(front, friend->parent, friend->name, !is_defined);
    Decl *other =
        find_same_function(front, scope_find(front, friend->parent->members, friend->name, LOOKUP_ORDINARY), friend);
    if (!other && hidden) other = find_same_function(front, *hidden, friend);
    if (!is_defined) {
        if (!other) decl_list_add(front, hidden, friend);
        return other ? other : friend;
    }
    if (!other || function_has_definition(front, other)) return friend;
    other->pattern = friend->pattern;
    other->substitution = friend->substitution;
    other->function.friend_of = friend->function.friend_of;
    return other;
}

Decl *instantiate_friend(Front *front, Decl *record, uint32_t index) {
    Decl **place = &record->record.friends.items[index], *pattern = record->pattern->record.friends.items[index];
    if (*place) return *place == record ? NULL : *place;
    if (decl_is_function(pattern) ? !pattern->is_hidden_friend : pattern->kind != DECL_FRIEND) return pattern;
    *place = record;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_INSTANTIATE, record, record->substitution->location);
    Decl *friend = instantiate_declaration(front, record->substitution, pattern, pattern->parent);
    activity_end(front, &activity);
    if (decl_is_function(friend) && !friend->is_invalid) decl_entity(friend)->function.friend_of = record;
    return *place = friend->kind == DECL_FUNCTION && !friend->is_invalid ? unite_friend(front, friend) : friend;
}

static bool is_needed_at_once(const Front *front, const Decl *record, const Decl *pattern) {
    if (pattern->kind != DECL_FUNCTION) return pattern->kind == DECL_FIELD || pattern->kind == DECL_STATIC_ASSERT;
    const FunctionDecl *function = &pattern->function;
    if (function->kind == FUNCTION_CONSTRUCTOR) return function_required_arguments(pattern) <= 1;
    return function->is_virtual || function->is_override || function->kind == FUNCTION_DESTRUCTOR ||
           pattern->name == front->names.assign || (record->record.is_polymorphic && !pattern->is_static);
}

static void instantiate_bases(Front *front, Decl *record) {
    const ClassDecl *source = &record->pattern->record;
    for (uint32_t i = 0; i < source->base_count; i++) {
        BaseClass base = source->bases[i];
        Substitution located = *record->substitution;
        located.location = base.location;
        uint32_t mark = pointer_stack_mark(front);
        if (!substitute_expanding(front, &located, base.type)) decl_invalidate(front, record);
        for (uint32_t j = mark; j < pointer_stack_mark(front); j++) {
            base.type = front->tables->pointer_stack.items[j];
            class_add_base(front, record, base);
        }
        front->tables->pointer_stack.count = mark;
    }
}

static void instantiate_definition(Front *front, Decl *record) {
    ClassDecl *self = &record->record;
    const ClassDecl *source = &record->pattern->record;
    class_begin(front, record);
    record->location = record->pattern->location;
    record->is_packed = record->pattern->is_packed;
    self->pack = source->pack;
    self->is_final = source->is_final;
    self->is_aggregate = source->is_aggregate;
    self->has_user_constructor = source->has_user_constructor;
    self->has_constexpr_constructor = source->has_constexpr_constructor;
    self->has_conversions = source->has_conversions;
    self->members.items = front_new_array(front, Decl *, source->members.count);
    self->friends.items = front_new_array(front, Decl *, source->friends.count);
    instantiate_attributes(front, record->substitution, record, record->pattern);
    instantiate_bases(front, record);
    for (uint32_t i = 0; i < source->members.count && !record->is_invalid; i++) {
        Decl *pattern = source->members.items[i];
        Decl *member = is_needed_at_once(front, record, pattern) ? instantiate_member(front, record, i) : NULL;
        self->members.count = i + 1;
        if (member && member->kind == DECL_FIELD) class_add_field(front, record, member);
        if (pattern->kind != DECL_USING || pattern->name != front->names.constructor) continue;
        TypeList bases = using_qualifiers(front, record, pattern);
        for (uint32_t j = 0; j < bases.count; j++)
            class_inherit_constructors(front, record, bases.items[j], pattern->location);
    }
    class_finish(front, record);
}

void instantiate_class(Front *front, Decl *record, SourceLocation location) {
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_INSTANTIATE, record, location);
    Substitution *substitution = record->substitution;
    Decl *pattern = record->primary ? select_pattern(front, record->primary, record->arguments, location, &substitution)
                                    : record->pattern;
    // Choosing the pattern may have needed this very class.
    if (pattern && class_complete(front, pattern, location) && record->state == STATE_DECLARED) {
        record->pattern = pattern;
        record->substitution = substitution;
        substitution->record = record;
        substitution->location = location;
        instantiate_definition(front, record);
    }
    if (!activity_end(front, &activity)) finish_definition(front, record, false);
}
