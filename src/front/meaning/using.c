// Using-declarations. One enters what it names in the current scope; one that depends on a template waits for an
// instance.
#include "front/meaning/declare.h"

static bool names_constructor(Front *front, const NameReference *name) {
    Type *type = name->qualifier;
    if (!type || front->context_decl->kind != DECL_CLASS) return false;
    if (type->kind == TYPE_SPECIALIZATION) type = type->base;
    if (type->kind == TYPE_MEMBER) return type->name == name->name;
    return (type->kind == TYPE_CLASS || type->kind == TYPE_TEMPLATE) && type->decl->name == name->name;
}

static void declare_dependent_using(Front *front, const NameReference *name, Name spelled, bool expands,
                                    Access access) {
    Decl *decl = decl_new(front, DECL_USING, spelled, name->location);
    decl->access = access;
    decl->using_name.qualifier = expands ? type_expansion(front, name->qualifier) : name->qualifier;
    if (front->context_decl->kind == DECL_CLASS)
        declare_here(front, decl);
    else
        front_error(front, name->location, "a dependent using-declaration in a function is not supported");
}

static bool can_import(Front *front, Decl *context, const NameReference *name) {
    if (!name->qualifier || name->qualifier->kind != TYPE_CLASS || name->lookup.found.items[0]->kind == DECL_ENUMERATOR)
        return true;
    return context->kind == DECL_CLASS && (context->record.has_dependent_bases || context->is_invalid ||
                                           class_is_derived_from(front, context, name->qualifier->decl));
}

void declare_using(Front *front, const NameReference *name, bool is_typename, bool expands, Access access) {
    Decl *context = front->context_decl;
    if (name->name == front->names.constructor || names_constructor(front, name)) {
        if (context->kind != DECL_CLASS || !name->qualifier)
            front_error(front, name->location, "only a derived class can inherit constructors");
        else if (context->is_templated)
            declare_dependent_using(front, name, front->names.constructor, expands, access);
        else
            class_inherit_constructors(front, context, name->qualifier, name->location);
    } else if (name->qualifier && type_is_dependent(name->qualifier) && !name->lookup.found.count) {
        if (!is_typename) {
            declare_dependent_using(front, name, name->name, expands, access);
            return;
        }
        Decl *alias = decl_new(front, DECL_TYPEDEF, name->name, name->location);
        alias->type = type_member(front, name->qualifier, name->name);
        alias->access = access;
        declare_typedef(front, alias, NULL);
    } else if (!name->lookup.found.count || name->lookup.is_ambiguous) {
        lookup_report_failure(front, name);
    } else if (!can_import(front, context, name)) {
        front_error(front, name->location, "a using-declaration of %D belongs in a class derived from %T",
                    name->lookup.found.items[0], name->qualifier);
    } else {
        for (uint32_t i = 0; i < name->lookup.found.count; i++) {
            if (context->kind == DECL_CLASS)
                class_import_member(front, context, name->lookup.found.items[i], access);
            else
                scope_add(front, front->scope, name->lookup.found.items[i]);
        }
        // A function brings along the class that it hides.
        Lookup tag = name->qualifier_namespace
                         ? lookup_in_namespace(front, name->qualifier_namespace, name->name, LOOKUP_TAG)
                         : (Lookup){0};
        if (tag.found.count && context->kind != DECL_CLASS) scope_add(front, front->scope, tag.found.items[0]);
    }
}
