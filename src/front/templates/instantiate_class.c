// Instantiation of classes.
//
// An instance gets at once only what decides its layout and its properties: bases, fields, virtual and special member
// functions, and assertions. Every other member waits until its name is looked up, or a body refers to it.
#include "front/meaning/declare.h"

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
