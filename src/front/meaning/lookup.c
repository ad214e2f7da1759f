// Lookup in classes, and argument-dependent lookup.
#include "front/meaning/declare.h"

static bool is_special_name(const Front *front, Name name) {
    return name == front->names.constructor || name == front->names.destructor || name == front->names.assign;
}

DeclList lookup_own_members(Front *front, Decl *record, Name name, LookupKind kind) {
    Scope *scope = record->record.scope;
    if (!scope) return (DeclList){0};
    DeclList found = scope_find(front, scope, name, kind);
    if (!found.count && record->pattern && !record->record.lambda)
        found = instantiate_members_named(front, record, name, kind);
    if (is_special_name(front, name) && record->state == STATE_DEFINED && !record->is_templated) {
        class_declare_implicit(front, record, name);
        found = scope_find(front, scope, name, kind);
    }
    if (!found.count && name == record->name) found = decl_alone(record);
    return found;
}

// Whether the two name the same thing, or the first hides the second through a virtual base.
static bool dominates(Front *front, DeclList a, DeclList b) {
    Decl *x = a.items[0], *y = b.items[0];
    if (x == y && a.count == b.count) return true;
    if (decl_as_type(x) && (decl_as_type(x) == decl_as_type(y) || (x->primary && x->primary == y->primary)))
        return true;
    Decl *x_class = decl_enclosing(x->parent, DECL_CLASS), *y_class = decl_enclosing(y->parent, DECL_CLASS);
    return x_class && y_class && x_class->record.has_virtual_bases && class_is_derived_from(front, x_class, y_class);
}

static Lookup search_class(Front *front, Decl *record, Name name, LookupKind kind) {
    Lookup result = {.found = lookup_own_members(front, record, name, kind)};
    if (result.found.count || name == front->names.constructor || name == front->names.destructor) return result;
    context_check_stack(front->context, record->location);
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        Type *base = record->record.bases[i].type;
        if (type_is_dependent(base)) {
            result.is_dependent = true;
            continue;
        }
        Lookup inherited = search_class(front, base->decl, name, kind);
        if (!inherited.found.count || (result.found.count && dominates(front, result.found, inherited.found))) continue;
        if (result.found.count && !dominates(front, inherited.found, result.found)) {
            lookup_merge(front, &result, inherited.found);
            result.is_ambiguous = true;
        } else {
            result.found = inherited.found;
            result.is_ambiguous = inherited.is_ambiguous;
        }
    }
    result.is_dependent &= !result.found.count;
    return result;
}

// A dependent using-declaration makes the whole name dependent, which the result shows by naming its class.
Lookup lookup_in_class(Front *front, Decl *record, Name name, LookupKind kind) {
    Lookup result = search_class(front, record, name, kind);
    if (!result.found.count) return result;
    result.naming_class = record;
    for (uint32_t i = 0; record->is_templated && i < result.found.count; i++)
        if (result.found.items[i]->kind == DECL_USING) return (Lookup){.naming_class = record, .is_dependent = true};
    return result;
}

Decl *class_of_type(Front *front, Type *type) {
    type = type->unqualified;
    if (type->kind == TYPE_CLASS &&
        (!type_is_dependent(type) || !type->decl->name || decl_enclosing(type->decl, DECL_FUNCTION)))
        return type->decl;
    if (type->kind != TYPE_CLASS && type->kind != TYPE_SPECIALIZATION) return NULL;
    for (Decl *decl = front->context_decl; decl;
         decl = decl->kind == DECL_FUNCTION && decl->function.friend_of ? decl->function.friend_of : decl->parent) {
        if (decl->kind != DECL_CLASS || !decl->is_templated) continue;
        if (decl->type == type || (type->kind == TYPE_SPECIALIZATION && decl->type->base == type->base &&
                                   type_equivalent(front, decl->type, type)))
            return decl;
    }
    return NULL;
}

Lookup lookup_in_type(Front *front, Type *type, Name name, LookupKind kind, SourceLocation location) {
    if (type->kind == TYPE_ENUM) return (Lookup){.found = scope_find(front, type->decl->enumeration.scope, name, kind)};
    Decl *record = class_of_type(front, type);
    if (!record) return (Lookup){.is_dependent = type_is_dependent(type)};
    if (!record->is_templated && record->state != STATE_IN_PROGRESS &&
        !type_require_complete(front, type, location, "the qualifier of a name"))
        return (Lookup){0};
    return lookup_in_class(front, record, name, kind);
}

DeclList lookup_in_primary(Front *front, const Type *type, Name name) {
    if (type->kind != TYPE_SPECIALIZATION || type->base->kind != TYPE_TEMPLATE) return (DeclList){0};
    Decl *pattern = template_pattern(type->base->decl);
    if (pattern->kind != DECL_CLASS) return (DeclList){0};
    if (pattern->deferred) class_complete(front, pattern, pattern->location);
    return pattern->record.scope ? scope_peek(pattern->record.scope, name) : (DeclList){0};
}

// ---- Argument-dependent lookup.

typedef struct {
    Front *front;
    Name name;
    uint32_t visit;
    Lookup result;
} ArgumentSearch;

static void associate_type(ArgumentSearch *search, Type *type);

static void associate_namespace(ArgumentSearch *search, Decl *decl) {
    Decl *space = decl_enclosing(decl, DECL_NAMESPACE);
    while (space->is_inline) space = space->parent;
    if (space->members->visit == search->visit) return;
    DeclList found = scope_find(search->front, space->members, search->name, LOOKUP_ORDINARY);
    space->members->visit = search->visit;
    if (found.count && decl_is_function(found.items[0])) lookup_merge(search->front, &search->result, found);
}

static void associate_friends(ArgumentSearch *search, Decl *record) {
    DeclList friends = record->pattern && !record->record.lambda && record->state != STATE_DECLARED
                           ? record->pattern->record.friends
                           : record->record.friends;
    for (uint32_t i = 0; i < friends.count; i++) {
        if (friends.items[i]->name != search->name) continue;
        Decl *function = record->pattern ? instantiate_friend(search->front, record, i) : friends.items[i];
        if (!function || !decl_is_function(function) || !function->is_hidden_friend) continue;
        lookup_merge(search->front, &search->result, decl_alone(function));
    }
}

static void associate_arguments(ArgumentSearch *search, const TemplateArguments *arguments) {
    for (uint32_t i = 0; i < arguments->count; i++) {
        const TemplateArgument *argument = &arguments->items[i];
        if (argument->kind == ARGUMENT_PACK)
            associate_arguments(search, argument->pack);
        else if (argument->kind == ARGUMENT_TYPE || argument->kind == ARGUMENT_TEMPLATE)
            associate_type(search, argument->type);
    }
}

static void associate_bases(ArgumentSearch *search, Decl *record) {
    associate_namespace(search, record);
    associate_friends(search, record);
    for (uint32_t i = 0; i < record->record.base_count; i++)
        associate_bases(search, record->record.bases[i].type->decl);
}

static void associate_type(ArgumentSearch *search, Type *type) {
    context_check_stack(search->front->context, 0);
    for (; type && !type_is_dependent(type); type = type->base) {
        if (type->kind == TYPE_MEMBER_POINTER) associate_type(search, type->owner);
        if (type->kind == TYPE_FUNCTION)
            for (uint32_t i = 0; i < type->parameter_count; i++) associate_type(search, type->parameters[i]);
        if (type->kind != TYPE_CLASS && type->kind != TYPE_ENUM && type->kind != TYPE_TEMPLATE) continue;
        Decl *decl = type->decl;
        if (type->kind == TYPE_CLASS) {
            if (decl->record.visit == search->visit) return;
            class_complete(search->front, decl, decl->location);
            decl->record.visit = search->visit;
            associate_bases(search, decl);
            if (decl->arguments) associate_arguments(search, decl->arguments);
        }
        associate_namespace(search, decl);
        if (decl_is_member(decl)) associate_friends(search, decl->parent);
    }
}

DeclList lookup_by_arguments(Front *front, Name name, Type *const *types, uint32_t count) {
    ArgumentSearch search = {front, name, ++front->tables->visit_count};
    for (uint32_t i = 0; i < count; i++) associate_type(&search, types[i]);
    return search.result.found;
}
