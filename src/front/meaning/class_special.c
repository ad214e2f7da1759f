// Special member functions. Which of them are trivial is settled with the class, from sets of bits. The implicit ones,
// and inheriting constructors, are declared when their name is first looked up; whether a defaulted one is deleted or
// may throw takes overload resolution in each part of the class, and waits until it is asked.
#include "front/meaning/declare.h"

enum {
    DEFAULT_CONSTRUCTOR = 1 << SPECIAL_DEFAULT_CONSTRUCTOR,
    COPY_CONSTRUCTOR = 1 << SPECIAL_COPY_CONSTRUCTOR,
    MOVE_CONSTRUCTOR = 1 << SPECIAL_MOVE_CONSTRUCTOR,
    COPY_ASSIGNMENT = 1 << SPECIAL_COPY_ASSIGNMENT,
    MOVE_ASSIGNMENT = 1 << SPECIAL_MOVE_ASSIGNMENT,
    DESTRUCTOR = 1 << SPECIAL_DESTRUCTOR,
    CONSTRUCTORS = DEFAULT_CONSTRUCTOR | COPY_CONSTRUCTOR | MOVE_CONSTRUCTOR,
    ASSIGNMENTS = COPY_ASSIGNMENT | MOVE_ASSIGNMENT,
    COPIES = COPY_CONSTRUCTOR | COPY_ASSIGNMENT,
    MOVES = MOVE_CONSTRUCTOR | MOVE_ASSIGNMENT,
    ALL_SPECIAL = CONSTRUCTORS | ASSIGNMENTS | DESTRUCTOR,
};

SpecialMember classify_special_member(Front *front, Decl *function) {
    if (function->function.kind == FUNCTION_DESTRUCTOR) return SPECIAL_DESTRUCTOR;
    bool is_constructor = function->function.kind == FUNCTION_CONSTRUCTOR;
    if (!is_constructor && function->name != front->names.assign) return SPECIAL_NONE;
    uint32_t required = function_required_arguments(function);
    Type *first = function->type->parameter_count ? function->type->parameters[0] : NULL;
    if (required <= 1 && first && type_without_reference(first)->unqualified == function->parent->type) {
        if (first->kind == TYPE_RVALUE_REFERENCE)
            return is_constructor ? SPECIAL_MOVE_CONSTRUCTOR : SPECIAL_MOVE_ASSIGNMENT;
        return is_constructor ? SPECIAL_COPY_CONSTRUCTOR : SPECIAL_COPY_ASSIGNMENT;
    }
    return is_constructor && !required ? SPECIAL_DEFAULT_CONSTRUCTOR : SPECIAL_NONE;
}

static bool is_comparison(TokenKind token) {
    return token == TOKEN_EQUAL_EQUAL || token == TOKEN_BANG_EQUAL || token == TOKEN_LESS || token == TOKEN_GREATER ||
           token == TOKEN_LESS_EQUAL || token == TOKEN_GREATER_EQUAL || token == TOKEN_SPACESHIP;
}

static bool compares_one_class(const Decl *function) {
    const Type *type = function->type;
    if (type->parameter_count + function_has_this(function) != 2) return false;
    const Type *right = type_without_reference(type->parameters[type->parameter_count - 1])->unqualified;
    const Type *left =
        function_has_this(function) ? function->parent->type : type_without_reference(type->parameters[0])->unqualified;
    return function->is_templated || (left == right && left->kind == TYPE_CLASS);
}

bool function_can_be_defaulted(Front *front, Decl *function) {
    if (is_comparison(function->function.operator_token)) return front->standard >= 20 && compares_one_class(function);
    if (!function_has_this(function) || function_required_arguments(function) < function->type->parameter_count)
        return false;
    if (!function->is_templated) return classify_special_member(front, function);
    return function->name == front->names.constructor || function->name == front->names.destructor ||
           function->name == front->names.assign;
}

static unsigned implicit_members(const ClassDecl *self) {
    unsigned members = ALL_SPECIAL & ~self->user_declared;
    if (self->has_user_constructor) members &= ~DEFAULT_CONSTRUCTOR;
    if (self->user_declared & ~DEFAULT_CONSTRUCTOR) members &= ~MOVES;
    return members;
}

// The bases, then the fields.
static uint32_t part_count(const Decl *record) { return record->record.base_count + record->record.fields.count; }
static Decl *part_field(const Decl *record, uint32_t index) {
    return index < record->record.base_count ? NULL : record->record.fields.items[index - record->record.base_count];
}
static Type *part_type(const Decl *record, uint32_t index) {
    const Decl *field = part_field(record, index);
    return field ? type_innermost_element(field->type) : record->record.bases[index].type;
}

static void settle_parts(Decl *record) {
    ClassDecl *self = &record->record;
    unsigned trivial = self->is_polymorphic || self->has_virtual_bases ? DESTRUCTOR : ALL_SPECIAL;
    if (self->has_field_initializers) trivial &= ~DEFAULT_CONSTRUCTOR;
    for (uint32_t i = 0; i < part_count(record); i++) {
        Type *type = part_type(record, i);
        if (type->kind != TYPE_CLASS) continue;
        trivial &= type->decl->record.trivial;
        self->modifies_source |= type->decl->record.modifies_source;
        self->is_immovable |= type->decl->record.is_immovable;
    }
    self->trivial_in_parts = (uint8_t)trivial;
}

// Of the members with constraints only those count that are satisfied, and they hide the others of their kind.
static unsigned classify_members(Front *front, Decl *record, DeclList *counted) {
    unsigned constrained = 0;
    for (uint32_t i = 0; i < record->record.members.count; i++) {
        Decl *member = record->record.members.items[i];
        if (!member || member->kind != DECL_FUNCTION || member->is_invalid) continue;
        FunctionDecl *function = &member->function;
        function->special = (uint8_t)classify_special_member(front, member);
        if (!function->special) continue;
        if (function->requires_clause && member->substitution) {
            if (!constraints_satisfied(front, member->substitution, function->requires_clause)) continue;
            constrained |= 1U << function->special;
        }
        decl_list_add(front, counted, member);
    }
    return constrained;
}

static bool takes_const(const Decl *function) {
    const Type *source = function->type->parameters[0];
    return !type_is_reference(source) || type_is_const(source->base);
}

void class_settle_special_members(Front *front, Decl *record) {
    ClassDecl *self = &record->record;
    settle_parts(record);
    DeclList counted = {0};
    unsigned trivial = self->trivial_in_parts, usable = 0, from_const = 0,
             constrained = classify_members(front, record, &counted);
    for (uint32_t i = 0; i < counted.count; i++) {
        FunctionDecl *function = &counted.items[i]->function;
        unsigned bit = 1U << function->special;
        if (constrained & bit && !function->requires_clause) continue;
        self->user_declared |= (uint8_t)bit;
        function->is_trivial = !function->is_user_provided && !function->is_virtual && self->trivial_in_parts & bit;
        if (!function->is_trivial) trivial &= ~bit;
        if (!function->is_deleted) usable |= bit;
        if (bit & COPIES && takes_const(counted.items[i])) from_const |= bit;
    }
    self->modifies_source = (uint8_t)((self->modifies_source | (self->user_declared & COPIES)) & ~from_const);
    unsigned present = self->user_declared | implicit_members(self);
    // Where there is no move, a copy takes its place; each move is the bit above its copy.
    trivial = (trivial & present) | ((trivial << 1) & MOVES & ~present);
    self->trivial = (uint8_t)trivial;
    if (self->user_declared & (COPY_CONSTRUCTOR | MOVES) && !(usable & (COPY_CONSTRUCTOR | MOVE_CONSTRUCTOR)))
        self->is_immovable = true;
}

static Name special_name(const Front *front, unsigned bit) {
    return bit & CONSTRUCTORS  ? front->names.constructor
           : bit & ASSIGNMENTS ? front->names.assign
                               : front->names.destructor;
}

static void declare_special(Front *front, Decl *record, SpecialMember member) {
    ClassDecl *self = &record->record;
    unsigned bit = 1U << member;
    Type *type = record->type;
    Type *parameter = bit & MOVES
                          ? type_rvalue_reference(front, type)
                          : type_lvalue_reference(
                                front, type_qualified(front, type, self->modifies_source & bit ? 0 : QUALIFIER_CONST));
    Type *result = bit & ASSIGNMENTS ? type_lvalue_reference(front, type) : front->types[TYPE_VOID];
    Type *signature =
        type_function(front, result, &parameter, !(bit & (DEFAULT_CONSTRUCTOR | DESTRUCTOR)), (FunctionTraits){0});
    Decl *decl = function_new(front, record, special_name(front, bit), signature, record->location);
    FunctionDecl *function = &decl->function;
    decl->is_implicit = decl->is_inline = decl->is_constexpr = function->is_defaulted = true;
    decl->is_builtin = false;
    function->special = (uint8_t)member;
    function->is_trivial = self->trivial_in_parts & bit;
    if (bit & ASSIGNMENTS) function->operator_token = TOKEN_EQUAL;
    function->is_deleted = bit & COPIES && self->user_declared & MOVES;
    if (self->lambda && bit & (DEFAULT_CONSTRUCTOR | ASSIGNMENTS))
        function->is_deleted = front->standard < 20 || self->fields.count;
    scope_add(front, self->scope, decl);
}

void class_inherit_constructors(Front *front, Decl *record, Type *base, SourceLocation location) {
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        if (record->record.bases[i].type != base->unqualified) continue;
        record->record.inherits_constructors = true;
        decl_list_add(front, &record->record.inherited_bases, base->decl);
        return;
    }
    front_error(front, location, "%D cannot inherit the constructors of %T, which is not a direct base", record, base);
}

Decl *inherit_constructor(Front *front, Decl *record, Decl *constructor) {
    Decl *source = decl_entity(constructor);
    Decl *decl = function_new(front, record, source->name, source->type, source->location);
    decl->access = constructor->access;
    decl->is_implicit = decl->is_inline = true;
    decl->is_constexpr = source->is_constexpr;
    decl->is_templated = source->is_templated;
    decl->function.inherited = constructor;
    decl->function.space = source->function.space;
    decl->function.is_explicit = source->function.is_explicit;
    decl->function.requires_clause = source->function.requires_clause;
    decl->substitution = source->substitution;
    for (uint32_t i = 0; i < source->function.parameters.count; i++) {
        Decl *parameter = decl->function.parameters.items[i];
        parameter->pattern = source->function.parameters.items[i];
        parameter->variable.has_initializer = parameter->pattern->variable.has_initializer;
    }
    if (constructor->kind != DECL_TEMPLATE) return decl;
    Decl *generic = template_new(front, constructor->generic.parameters, decl);
    generic->substitution = constructor->substitution;
    return generic;
}

static void declare_inherited(Front *front, Decl *record) {
    Scope *scope = record->record.scope;
    DeclList own = scope_find(front, scope, front->names.constructor, LOOKUP_ORDINARY);
    for (uint32_t i = 0; i < record->record.inherited_bases.count; i++) {
        DeclList offered = class_constructors(front, record->record.inherited_bases.items[i]);
        for (uint32_t j = 0; j < offered.count; j++) {
            Decl *constructor = offered.items[j];
            bool is_hidden = constructor->is_invalid ||
                             (constructor->kind == DECL_FUNCTION &&
                              1U << constructor->function.special & (COPY_CONSTRUCTOR | MOVE_CONSTRUCTOR));
            for (uint32_t k = 0; k < own.count && !is_hidden; k++)
                is_hidden = member_hides(front, own.items[k], constructor);
            if (!is_hidden) scope_add(front, scope, inherit_constructor(front, record, constructor));
        }
    }
}

void class_declare_implicit(Front *front, Decl *record, Name name) {
    ClassDecl *self = &record->record;
    unsigned group = name == front->names.constructor ? CONSTRUCTORS
                     : name == front->names.assign    ? ASSIGNMENTS
                                                      : DESTRUCTOR;
    if (self->implicitly_declared & group) return;
    self->implicitly_declared |= (uint8_t)group;
    for (unsigned member = SPECIAL_DEFAULT_CONSTRUCTOR; member < SPECIAL_COUNT; member++)
        if ((implicit_members(self) & group) >> member & 1) declare_special(front, record, member);
    if (group == CONSTRUCTORS) declare_inherited(front, record);
}

static bool has_operator(DeclList list, TokenKind token) {
    for (uint32_t i = 0; i < list.count; i++)
        if (decl_is_function(list.items[i]) && decl_entity(list.items[i])->function.operator_token == token)
            return true;
    return false;
}

static Decl *equality_for(Front *front, Decl *record, Decl *ordering) {
    if (ordering->kind != DECL_FUNCTION || ordering->function.operator_token != TOKEN_SPACESHIP ||
        !ordering->function.is_defaulted)
        return NULL;
    Type *type = type_function_with(front, ordering->type, front->types[TYPE_BOOL], ordering->type->function);
    Decl *equality =
        function_new(front, record, operator_name(front, TOKEN_EQUAL_EQUAL, false), type, ordering->location);
    equality->access = ordering->access;
    equality->is_inline = equality->is_constexpr = equality->function.is_defaulted = true;
    equality->function.operator_token = TOKEN_EQUAL_EQUAL;
    return equality;
}

void class_declare_equality(Front *front, Decl *record) {
    DeclList members = record->record.members, friends = record->record.friends;
    if (has_operator(members, TOKEN_EQUAL_EQUAL) || has_operator(friends, TOKEN_EQUAL_EQUAL)) return;
    for (uint32_t i = 0; i < members.count; i++) {
        Decl *equality = equality_for(front, record, members.items[i]);
        if (equality) class_add_member(front, record, equality);
    }
    for (uint32_t i = 0; i < friends.count; i++) {
        Decl *equality = equality_for(front, record, friends.items[i]);
        if (equality)
            declare_function(
                front, equality,
                &(DeclarationForm){&(NameReference){equality->name}, .is_friend = true, .is_definition = true});
    }
}

DeclList class_constructors(Front *front, Decl *record) {
    if (record->state == STATE_DECLARED) class_complete(front, record, record->location);
    return lookup_own_members(front, record, front->names.constructor, LOOKUP_ORDINARY);
}

Decl *class_destructor(Front *front, Decl *record) {
    if (record->state == STATE_DECLARED) class_complete(front, record, record->location);
    DeclList found = lookup_own_members(front, record, front->names.destructor, LOOKUP_ORDINARY);
    for (uint32_t i = 0; i + 1 < found.count; i++) {
        Decl *candidate = found.items[i];
        if (candidate->function.requires_clause &&
            constraints_satisfied(front, candidate->substitution, candidate->function.requires_clause))
            return candidate;
    }
    for (uint32_t i = 0; i + 1 < found.count; i++)
        if (!found.items[i]->function.requires_clause) return found.items[i];
    return found.count ? found.items[found.count - 1] : NULL;
}

// The member that a defaulted function calls for a part of class type, or NULL if there is none.
static Decl *member_for_part(Front *front, Decl *function, uint32_t index) {
    SpecialMember member = function->function.special;
    Type *type = part_type(function->parent, index);
    if (member == SPECIAL_DESTRUCTOR) return class_destructor(front, type->decl);
    unsigned qualifiers = 0;
    if (member != SPECIAL_DEFAULT_CONSTRUCTOR) {
        const Decl *field = part_field(function->parent, index);
        qualifiers =
            (type->qualifiers | type_without_reference(function->type->parameters[0])->qualifiers) & QUALIFIER_CV;
        if (field && field->field.is_mutable) qualifiers &= ~QUALIFIER_CONST;
    }
    return select_special_member(front, type->decl, member, qualifiers);
}

static bool part_deletes(Front *front, Decl *function, uint32_t index) {
    Decl *record = function->parent, *field = part_field(record, index);
    Type *type = part_type(record, index);
    unsigned bit = 1U << function->function.special;
    if (bit & DEFAULT_CONSTRUCTOR && field && field->field.has_initializer) return false;
    if (bit & ASSIGNMENTS && (type_is_reference(type) || type_is_const(type))) return true;
    if (bit & COPY_CONSTRUCTOR && type->kind == TYPE_RVALUE_REFERENCE) return true;
    if (type->kind != TYPE_CLASS)
        return bit & DEFAULT_CONSTRUCTOR &&
               (type_is_reference(type) || (type_is_const(type) && !record->record.is_union));
    if (record->record.is_union && bit & DEFAULT_CONSTRUCTOR && record->record.has_field_initializers) return false;
    Decl *called = member_for_part(front, function, index);
    if (!called || function_is_deleted(front, called)) return true;
    function->function.is_trivial &=
        called->function.is_trivial; // a template may have been chosen over a trivial member
    if (record->record.is_union && !called->function.is_trivial) return true;
    return !member_is_accessible(front, called, type->decl);
}

bool function_is_deleted(Front *front, Decl *function) {
    FunctionDecl *self = &function->function;
    if (self->inherited && !function->is_templated) return function_is_deleted(front, self->inherited);
    if (self->is_deleted || self->is_deletion_known || !self->is_defaulted || !self->special) return self->is_deleted;
    self->is_deletion_known = true;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_DEFINE, function, function->location);
    for (uint32_t i = 0; i < part_count(function->parent) && !self->is_deleted; i++)
        self->is_deleted = part_deletes(front, function, i);
    activity_end(front, &activity);
    return self->is_deleted;
}

bool implicit_is_noexcept(Front *front, Decl *function) {
    Decl *record = function->parent;
    if (!function->function.special || function->function.is_trivial) return true;
    bool is_noexcept = true;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_DEFINE, function, function->location);
    for (uint32_t i = 0; i < part_count(record) && is_noexcept; i++) {
        Decl *field = part_field(record, i);
        if (function->function.special == SPECIAL_DEFAULT_CONSTRUCTOR && field && field->field.has_initializer) {
            is_noexcept = !expr_may_throw(front, field_initializer(front, field, field->location));
        } else if (part_type(record, i)->kind == TYPE_CLASS && !record->record.is_union) {
            Decl *called = member_for_part(front, function, i);
            is_noexcept = !called || function_is_noexcept(front, called);
        }
    }
    activity_end(front, &activity);
    return is_noexcept;
}
