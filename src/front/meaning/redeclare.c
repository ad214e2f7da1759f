// Declaring variables and typedefs, and what all kinds of declaration share: each finds the earlier declaration of the
// same entity, or the specialization that it names, and merges the new one into it.
#include "front/meaning/declare.h"

void report_redefinition(Front *front, Decl *decl, Decl *previous) {
    bool is_same_kind = decl_entity(decl)->kind == decl_entity(previous)->kind || previous->kind == DECL_PARAMETER;
    front_error(front, decl->location,
                is_same_kind ? "redefinition of %D" : "redefinition of %D as a different kind of thing", decl);
    front_note(front, previous->location, "the previous declaration is here");
}

uint32_t next_local_number(Front *front, Decl *parent, Name name) {
    return (
        uint32_t)(*map_slot(&front->context->arena, &front->tables->local_numbers, map_pair_key(parent->id, name)))++;
}

DeclList *hidden_friends(Front *front, Decl *space, Name name, bool create) {
    uint64_t key = map_pair_key(space->id, name);
    DeclList *list = map_get_pointer(&front->tables->hidden_friends, key);
    if (!list && create)
        map_put_pointer(&front->context->arena, &front->tables->hidden_friends, key, list = front_new(front, DeclList));
    return list;
}

void declare_here(Front *front, Decl *decl) {
    Scope *scope = scope_for_declarations(front);
    if (front->keeper && front->keeper->text) decl_invalidate(front, decl);
    front->tables->last_declared = decl;
    if (scope->kind == SCOPE_CLASS)
        class_add_member(front, scope->owner, decl);
    else
        scope_add(front, scope, decl);
}

void merge_attributes(Front *front, Decl *into, const Attributes *from) {
    if (!from) return;
    Attributes merged = into->attributes ? *into->attributes : (Attributes){0};
    for (unsigned kind = 0; kind < ATTRIBUTE_VALUE_COUNT; kind++)
        if (from->values[kind].value || from->values[kind].expr) merged.values[kind] = from->values[kind];
    if (from->label) merged.label = from->label;
    if (from->abi_tag) merged.abi_tag = from->abi_tag;
    into->attributes = arena_copy(&front->context->arena, &merged, sizeof merged);
}

void merge_template_parameters(TemplateParameters *into, const TemplateParameters *from) {
    for (uint32_t i = 0; i < into->list.count && i < from->list.count; i++) {
        Decl *parameter = into->list.items[i], *other = from->list.items[i];
        if (other->parameter.default_argument.kind)
            parameter->parameter.default_argument = other->parameter.default_argument;
        if (!parameter->name) parameter->name = other->name;
    }
}

bool is_declared_in(const Decl *decl, const Decl *owner, bool is_qualified) {
    const Decl *parent = decl->parent;
    while (is_qualified && parent != owner && parent->kind == DECL_NAMESPACE && parent->is_inline)
        parent = parent->parent;
    return parent == owner;
}

DeclList members_named(Front *front, Decl *owner, Name name) {
    if (owner->kind == DECL_NAMESPACE) return scope_find(front, owner->members, name, LOOKUP_ORDINARY);
    return lookup_own_members(front, owner, name, LOOKUP_ORDINARY);
}

bool check_no_clash(Front *front, Decl *decl, DeclList previous, Decl *owner) {
    if (!previous.count) return true;
    Decl *other = previous.items[0];
    if (other->kind == DECL_CLASS || other->kind == DECL_ENUM || other->kind == DECL_USING || other->is_invalid ||
        other->parent != owner)
        return true;
    if (decl_is_function(decl) && decl_is_function(other)) return true;
    if (other->is_builtin && owner->kind == DECL_NAMESPACE) {
        scope_remove_builtins(front, owner->members, decl->name);
        return true;
    }
    report_redefinition(front, decl, other);
    return false;
}

Decl *wrap_in_template(Front *front, Decl *entity, const DeclarationForm *form) {
    return form->parameters ? template_new(front, form->parameters, entity) : entity;
}

// ---- Variables.

static bool same_variable_type(Type *a, Type *b) {
    if (a == b || (a->holds | b->holds) & (HOLDS_DEPENDENT | HOLDS_ERROR | HOLDS_AUTO)) return true;
    return a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY && a->base == b->base &&
           (a->length == UNKNOWN_LENGTH || b->length == UNKNOWN_LENGTH);
}

static Decl *merge_variable(Front *front, Decl *previous, Decl *variable, const DeclarationForm *form) {
    if (previous->is_builtin) return previous;
    if (!same_variable_type(previous->type, variable->type)) {
        front_error(front, variable->location, "%D is redeclared with type %T, but it has type %T", previous,
                    variable->type, previous->type);
        front_note(front, previous->location, "the previous declaration is here");
        return variable;
    }
    bool is_needless = decl_is_member(previous) && previous->is_inline && !variable->variable.has_initializer;
    if (form->is_definition && !is_needless &&
        (!previous->is_extern || (previous->variable.has_initializer && variable->variable.has_initializer))) {
        report_redefinition(front, variable, previous);
        return variable;
    }
    if (type_is_unbounded_array(previous->type) && !is_needless) previous->type = variable->type;
    if (form->is_definition) previous->is_extern = false;
    if (variable->variable.memory) previous->variable.memory = variable->variable.memory;
    previous->is_inline |= variable->is_inline;
    previous->is_constexpr |= variable->is_constexpr;
    merge_attributes(front, previous, variable->attributes);
    return previous;
}

static Decl *declare_variable_specialization(Front *front, Decl *found, Decl *variable, const DeclarationForm *form) {
    if (found && found->kind == DECL_TEMPLATE && found->generic.entity->kind == DECL_VARIABLE &&
        form->name->arguments) {
        variable->arguments = convert_template_arguments(front, found, form->name->arguments, variable->location);
        if (!variable->arguments) return variable;
        if (form->parameters || found->is_templated) {
            TemplateParameters *parameters = form->parameters ? form->parameters : front_new(front, TemplateParameters);
            if (!form->parameters) parameters->depth = found->generic.parameters->depth;
            return declare_partial_specialization(front, found, parameters, variable)->generic.entity;
        }
        found = form->is_specialization
                    ? variable_specialized(front, found, variable)
                    : variable_specialization(front, found, variable->arguments, variable->location);
    }
    if (!found || found->kind != DECL_VARIABLE || !(found->pattern || found->is_specialized)) {
        front_error(front, variable->location, "%N is not a variable template, or a member of a class template",
                    variable->name);
        return variable;
    }
    if (found == variable) return variable;
    if (form->is_instantiation) {
        found->is_instantiated_explicitly = true;
        note_definition(front, found);
        return found;
    }
    found->is_specialized = true;
    found->type = variable->type;
    found->is_extern = !variable->variable.has_initializer && decl_is_member(found);
    found->is_constexpr = variable->is_constexpr;
    found->variable.has_initializer = false;
    if (variable->variable.memory) found->variable.memory = variable->variable.memory;
    return found;
}

Decl *declare_variable(Front *front, Decl *variable, const DeclarationForm *form) {
    Scope *scope = scope_for_declarations(front);
    Decl *owner = form->owner                  ? form->owner
                  : scope->kind == SCOPE_CLASS ? scope->owner
                                               : decl_enclosing(scope->owner, DECL_NAMESPACE);
    variable->parent = owner;
    DeclList previous = members_named(front, owner, variable->name);
    Decl *found = previous.count ? previous.items[0] : NULL;
    if (form->name->arguments || ((form->is_specialization || form->is_instantiation) && !form->parameters))
        return declare_variable_specialization(front, found, variable, form);
    bool may_merge = found && (form->owner || scope->kind != SCOPE_CLASS) && is_declared_in(found, owner, form->owner);
    if (may_merge && decl_entity(found)->kind == DECL_VARIABLE &&
        (found->kind == DECL_TEMPLATE) == (form->parameters != NULL) && !found->is_invalid &&
        (!found->is_builtin || variable->is_extern)) {
        if (scope->kind == SCOPE_BLOCK) scope_add(front, scope, found);
        return merge_variable(front, decl_entity(found), variable, form);
    }
    if (form->owner) {
        front_error(front, variable->location, "no static member or variable named %N is declared in %D",
                    variable->name, owner);
    } else if (check_no_clash(front, variable, previous, owner)) {
        if (scope->kind == SCOPE_BLOCK) variable->is_templated = false;
        declare_here(front, wrap_in_template(front, variable, form));
    }
    return variable;
}

// ---- Typedefs.

static void name_for_linkage(Decl *alias) {
    Type *type = alias->type;
    if (type->qualifiers || (type->kind != TYPE_CLASS && type->kind != TYPE_ENUM) || type->decl->name ||
        type->decl->parent != alias->parent)
        return;
    Name *name = type->kind == TYPE_CLASS ? &type->decl->record.linkage_name : &type->decl->enumeration.linkage_name;
    if (!*name && (type->kind == TYPE_ENUM || !type->decl->record.lambda)) *name = alias->name;
}

void declare_typedef(Front *front, Decl *alias, TemplateParameters *parameters) {
    Scope *scope = scope_for_declarations(front);
    DeclList previous = scope_find(front, scope, alias->name, LOOKUP_ORDINARY);
    Decl *other = previous.count && !previous.items[0]->is_invalid ? previous.items[0] : NULL;
    name_for_linkage(alias);
    if (other && other->is_builtin && !alias->is_builtin) {
        if (decl_as_type(other) == alias->type) return;
        scope_remove_builtins(front, scope, alias->name);
    } else if (other && decl_as_type(other) &&
               (parameters || type_is_error(alias->type) || type_equivalent(front, other->type, alias->type))) {
        if (!parameters || other->parent == alias->parent) return;
    } else if (other && other->parent == alias->parent) {
        if (other->kind != DECL_TYPEDEF)
            report_redefinition(front, alias, other);
        else
            front_error(front, alias->location, "%N is redefined as %T, but it is %T", alias->name, alias->type,
                        other->type);
        return;
    }
    declare_here(front, parameters ? template_new(front, parameters, alias) : alias);
}
