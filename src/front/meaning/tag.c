// Declaring classes and enumerations: finds the earlier declaration, or the specialization, that a class head names.
#include "front/meaning/declare.h"

void note_local_type(Front *front, Decl *tag) {
    if (tag->parent->kind != DECL_FUNCTION || tag->is_templated) return;
    DeclList *types = map_get_pointer(&front->tables->local_types, tag->parent->id);
    if (!types)
        map_put_pointer(&front->context->arena, &front->tables->local_types, tag->parent->id,
                        types = front_new(front, DeclList));
    decl_list_add(front, types, tag);
}

static Lookup lookup_written(Front *front, const NameReference *name, Decl *owner) {
    if (owner && owner->kind == DECL_CLASS) return lookup_in_class(front, owner, name->name, LOOKUP_TAG);
    if (name->qualifier) return lookup_in_type(front, name->qualifier, name->name, LOOKUP_TAG, name->location);
    if (name->qualifier_namespace) return lookup_in_namespace(front, name->qualifier_namespace, name->name, LOOKUP_TAG);
    return lookup_unqualified(front, name->name, LOOKUP_TAG);
}

static Decl *find_written(Front *front, const DeclarationForm *form) {
    NameReference name = *form->name;
    name.lookup = lookup_written(front, &name, form->owner);
    if (name.lookup.found.count == 1) return name.lookup.found.items[0];
    lookup_report_failure(front, &name);
    return NULL;
}

static Decl *find_hidden_class(Front *front, Decl *space, Name name) {
    DeclList *hidden = hidden_friends(front, space, name, false);
    for (uint32_t i = 0; hidden && i < hidden->count; i++)
        if (decl_entity(hidden->items[i])->kind == DECL_CLASS) return hidden->items[i];
    return NULL;
}

// The earlier declaration of the name in the scope that the new one goes into.
static Decl *find_previous(Front *front, Scope *scope, const DeclarationForm *form) {
    Name name = form->name->name;
    DeclList found = scope_find(front, scope, name, LOOKUP_QUALIFIER);
    Decl *previous = found.count && found.items[0]->parent == scope->owner ? found.items[0] : NULL;
    if (previous && previous->is_builtin && !front->in_builtin && form->is_definition && !front->in_system_header) {
        scope_remove_builtins(front, scope, name);
        return NULL;
    }
    if (previous || scope->kind != SCOPE_NAMESPACE) return previous;
    previous = find_hidden_class(front, scope->owner, name);
    if (previous) scope_add(front, scope, previous);
    return previous;
}

// A class that is entered nowhere, so that the body of a wrong declaration can still be read.
static Decl *stand_in(Front *front, const DeclarationForm *form) {
    return class_declare(front, form->name->name, form->name->location);
}

// An explicit instantiation of a class is one of each member that is no template and is defined by now.
static void instantiate_members(Front *front, Decl *record) {
    DeclList written = record->pattern ? record->pattern->record.members : (DeclList){0};
    for (uint32_t i = 0; i < written.count; i++) {
        Name name = written.items[i]->name;
        DeclList found = name ? lookup_own_members(front, record, name, LOOKUP_ORDINARY) : (DeclList){0};
        for (Decl **member = found.items; member < found.items + found.count; member++) {
            Decl *decl = *member;
            if (decl->parent != record || decl->is_instantiated_explicitly || !decl->pattern) continue;
            decl->is_instantiated_explicitly = true;
            if (decl->kind == DECL_CLASS && class_complete(front, decl, decl->location))
                instantiate_members(front, decl);
            else if (decl->kind == DECL_VARIABLE || (decl->kind == DECL_FUNCTION && !decl->function.requires_clause &&
                                                     function_has_definition(front, decl)))
                note_definition(front, decl);
        }
    }
}

static Decl *specialize_explicitly(Front *front, Decl *record, const DeclarationForm *form) {
    if (form->is_instantiation) {
        bool is_complete =
            type_require_complete(front, record->type, form->name->location, "an explicit instantiation");
        if (is_complete && !front->in_system_header) instantiate_members(front, record);
        return record;
    }
    if (!record->is_specialized && record->state != STATE_DECLARED) {
        front_error(front, form->name->location, "%D is specialized after it was instantiated", record);
        return stand_in(front, form);
    }
    record->is_specialized = true;
    record->is_in_system_header = front->in_system_header;
    record->is_packed = false;
    record->pattern = NULL;
    return record;
}

static Decl *declare_specialization(Front *front, const DeclarationForm *form) {
    const NameReference *name = form->name;
    Decl *generic = find_written(front, form);
    if (generic && generic->kind == DECL_CLASS && generic->primary) generic = generic->primary;
    if (!generic) return stand_in(front, form);
    if (generic->kind != DECL_TEMPLATE || generic->generic.entity->kind != DECL_CLASS) {
        front_error(front, name->location, "%D is not a class template", generic);
        return stand_in(front, form);
    }
    if (!form->parameters && !form->is_specialization && !form->is_instantiation)
        front_error(front, name->location, "a specialization needs 'template <>'");
    TemplateArguments *arguments = convert_template_arguments(front, generic, name->arguments, name->location);
    if (!arguments) return stand_in(front, form);
    if (!form->parameters && !generic->is_templated) {
        Type *type = class_specialization(front, generic, arguments, name->location);
        return type->kind == TYPE_CLASS ? specialize_explicitly(front, type->decl, form) : stand_in(front, form);
    }
    // Inside a class template, an explicit specialization is a partial one with no parameters.
    TemplateParameters *parameters = form->parameters ? form->parameters : front_new(front, TemplateParameters);
    if (!form->parameters) parameters->depth = generic->generic.parameters->depth;
    if (!front->in_system_header && !generic->pattern &&
        template_parameters_equivalent(front, parameters, generic->generic.parameters) &&
        arguments_equivalent(front, arguments, generic->generic.entity->type->arguments)) {
        front_error(front, name->location, "this specializes nothing: leave out the arguments to define %D itself",
                    generic);
        return stand_in(front, form);
    }
    for (uint32_t i = 0; i < parameters->list.count && !front->in_system_header; i++)
        if (parameters->list.items[i]->parameter.default_argument.kind)
            front_error(front, parameters->list.items[i]->location,
                        "a partial specialization cannot have default template arguments");
    Decl *partial = find_partial_specialization(front, generic, parameters, arguments);
    if (partial) return partial->generic.entity;
    Decl *record = decl_new(front, DECL_CLASS, name->name, name->location);
    record->arguments = arguments;
    declare_partial_specialization(front, generic, parameters, record);
    return record;
}

static const char *compare_parameters(const TemplateParameters *old, const TemplateParameters *new,
                                      bool checks_defaults) {
    if (old->list.count != new->list.count) return "a different number of template parameters";
    for (uint32_t i = 0; i < old->list.count; i++) {
        const Decl *a = old->list.items[i], *b = new->list.items[i];
        if (a->parameter.kind != b->parameter.kind || a->is_pack != b->is_pack)
            return "different kinds of template parameters";
        if (checks_defaults && a->parameter.default_argument.kind && b->parameter.default_argument.kind)
            return "a default argument that it already has";
    }
    return NULL;
}

static Decl *redeclare_template(Front *front, Decl *generic, const DeclarationForm *form) {
    TemplateParameters *old = generic->generic.parameters, *new = form->parameters;
    const char *problem = compare_parameters(old, new, !front->in_system_header && !generic->pattern);
    if (problem) {
        front_error(front, form->name->location, "%D is redeclared with %s", generic, problem);
        front_note(front, generic->location, "the previous declaration is here");
        return stand_in(front, form);
    }
    if (generic->pattern) { // a member template of a class instance is given a definition of its own
        generic->pattern = NULL;
        generic->generic.entity = decl_new(front, DECL_CLASS, generic->name, form->name->location);
        generic->generic.entity->parent = generic->parent;
        generic->generic.entity->primary = generic;
    }
    Decl *record = generic->generic.entity;
    if (record->state != STATE_DECLARED || record->deferred) {
        merge_template_parameters(old, new);
        return record;
    }
    merge_template_parameters(new, old);
    generic->generic.parameters = new;
    record->type = type_specialization(front, generic->type, template_own_arguments(front, new));
    return record;
}

static Decl *new_class(Front *front, const DeclarationForm *form, bool is_union) {
    Decl *record = stand_in(front, form);
    record->record.is_union = is_union;
    return form->parameters ? template_new(front, form->parameters, record) : record;
}

static Decl *find_or_declare_class(Front *front, const DeclarationForm *form, bool is_union) {
    if (form->name->arguments) return declare_specialization(front, form);
    bool is_qualified = form->name->qualifier || form->name->qualifier_namespace;
    Decl *previous =
        is_qualified ? find_written(front, form) : find_previous(front, scope_for_declarations(front), form);
    if (!previous) {
        if (is_qualified) return stand_in(front, form);
        Decl *decl = new_class(front, form, is_union);
        decl->access = decl_entity(decl)->access = form->access;
        declare_here(front, decl);
        return decl_entity(decl);
    }
    if (decl_entity(previous)->kind != DECL_CLASS || (previous->kind == DECL_TEMPLATE) != (form->parameters != NULL)) {
        front_error(front, form->name->location, "redefinition of %D as a different kind of thing", previous);
        front_note(front, previous->location, "the previous declaration is here");
        return stand_in(front, form);
    }
    if (form->parameters) return redeclare_template(front, previous, form);
    if (!previous->pattern) return previous;
    if (form->is_specialization || form->is_instantiation) return specialize_explicitly(front, previous, form);
    front_error(front, form->name->location, "%D is a member of a specialization, so it needs 'template <>'", previous);
    return stand_in(front, form);
}

Decl *declare_class(Front *front, const DeclarationForm *form, bool is_union) {
    Decl *record = find_or_declare_class(front, form, is_union);
    if (!form->is_definition || (record->is_builtin && !front->in_builtin)) return record;
    if (record->state != STATE_DECLARED || record->deferred) {
        Decl *previous = record;
        report_redefinition(front, record = stand_in(front, form), previous);
    }
    record->location = form->name->location;
    record->record.is_union = is_union;
    return record;
}

Decl *declare_enum(Front *front, const DeclarationForm *form, bool is_scoped, Type *underlying) {
    const NameReference *name = form->name;
    Decl *previous =
        form->owner ? find_written(front, form) : find_previous(front, scope_for_declarations(front), form);
    if (previous && previous->kind == DECL_ENUM &&
        (!form->is_definition || previous->state == STATE_DECLARED || previous->is_builtin)) {
        if (underlying && !previous->is_builtin && !type_is_dependent(underlying) &&
            underlying->unqualified != previous->enumeration.underlying)
            front_error(front, name->location, "%D was declared with the underlying type %T", previous,
                        previous->enumeration.underlying);
        return previous;
    }
    Decl *decl = enum_new(front, name->name, name->location, is_scoped, underlying);
    decl->access = form->access;
    if (previous)
        report_redefinition(front, decl, previous);
    else
        declare_here(front, decl);
    return decl;
}

// Makes a class as if it had been declared directly in `scope`. Where deferred tokens are the first to name it, the
// scope may have it by now.
static Decl *new_class_in(Front *front, Scope *scope, const DeclarationForm *form, bool is_union) {
    DeclList later = scope_find(front, scope, form->name->name, LOOKUP_TAG);
    if (later.count && decl_entity(later.items[0])->kind == DECL_CLASS) return later.items[0];
    Surroundings saved = front->surroundings;
    front->context_decl = scope->owner;
    front->template_depth = 0;
    Decl *decl = scope->kind == SCOPE_NAMESPACE ? find_hidden_class(front, scope->owner, form->name->name) : NULL;
    if (!decl) decl = new_class(front, form, is_union);
    front->surroundings = saved;
    return decl;
}

static Type *type_of_found(Front *front, const NameReference *name, Lookup lookup) {
    Type *type = lookup.is_dependent ? type_member(front, name->qualifier, name->name) : lookup.found.items[0]->type;
    return name->arguments ? template_apply(front, type, name->arguments, name->location) : type;
}

Type *declare_elaborated(Front *front, const NameReference *written, DeclKind kind, bool is_union) {
    NameReference name = *written;
    name.lookup = lookup_written(front, &name, NULL);
    name.lookup.is_dependent &= name.qualifier != NULL;
    if (name.lookup.found.count == 1 || name.lookup.is_dependent) {
        Type *type = type_of_found(front, &name, name.lookup);
        bool is_of_kind = kind == DECL_ENUM ? type->kind == TYPE_ENUM
                                            : type->kind == TYPE_CLASS && type->decl->record.is_union == is_union;
        if (is_of_kind || type->holds & (HOLDS_DEPENDENT | HOLDS_ERROR)) return type;
        front_error(front, name.location, "%N does not name %s", name.name,
                    kind == DECL_ENUM ? "an enumeration"
                    : is_union        ? "a union"
                                      : "a class");
    } else if (kind == DECL_ENUM || name.qualifier || name.qualifier_namespace || name.arguments ||
               name.lookup.is_ambiguous) {
        lookup_report_failure(front, &name);
    } else {
        Scope *scope = front->scope;
        while (scope->kind != SCOPE_NAMESPACE && scope->kind != SCOPE_BLOCK) scope = scope->parent;
        Decl *record = new_class_in(front, scope, &(DeclarationForm){&name}, is_union);
        scope_add(front, scope, record);
        return record->type;
    }
    return front->types[TYPE_ERROR];
}

void declare_friend_type(Front *front, Type *type) {
    Decl *friend = decl_new(front, DECL_FRIEND, 0, 0);
    friend->type = type;
    decl_list_add(front, &front->context_decl->record.friends, friend);
}

void declare_friend_class(Front *front, const DeclarationForm *form) {
    NameReference name = *form->name;
    name.lookup = lookup_written(front, &name, NULL);
    Decl *record = front->context_decl, *friend = name.lookup.found.count ? name.lookup.found.items[0] : NULL;
    if (!friend && name.lookup.is_dependent) {
        if (!form->parameters && name.qualifier) declare_friend_type(front, type_of_found(front, &name, name.lookup));
        return;
    }
    if (!friend && (name.qualifier || name.qualifier_namespace || name.arguments)) {
        lookup_report_failure(front, &name);
        return;
    }
    if (!friend) {
        Decl *space = decl_enclosing(record, DECL_NAMESPACE);
        friend = new_class_in(front, space->members, form, false);
        decl_list_add(front, hidden_friends(front, space, name.name, true), friend);
    }
    if (!form->parameters)
        declare_friend_type(front, name.arguments ? template_apply(front, friend->type, name.arguments, name.location)
                                                  : friend->type);
    else if (friend->kind == DECL_TEMPLATE || friend->primary)
        decl_list_add(front, &record->record.friends, friend->kind == DECL_TEMPLATE ? friend : friend->primary);
}
