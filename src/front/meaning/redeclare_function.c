// Declaring functions: finds the earlier declaration of the same function, or the specialization that a declaration
// names, and merges the new one into it.
#include "front/meaning/declare.h"

static bool same_constraints(Front *front, Expr *a, Expr *b) {
    return a == b || (a && b && expr_equivalent(front, a, b));
}

// A loose match leaves out what a definition outside its class wrote before the class's name was in scope.
static bool is_redeclaration(Front *front, Decl *previous, Decl *function, const DeclarationForm *form, bool is_loose) {
    Decl *entity = decl_entity(previous);
    if (entity->kind != DECL_FUNCTION || (previous->kind == DECL_TEMPLATE) != (form->parameters != NULL)) return false;
    if (!type_same_signature(front, entity->type, function->type)) return false;
    if (!same_constraints(front, entity->function.requires_clause, function->function.requires_clause)) return false;
    if (is_loose) return !form->parameters || form->parameters->list.count == previous->generic.parameters->list.count;
    if (form->parameters && !template_parameters_equivalent(front, previous->generic.parameters, form->parameters))
        return false;
    if (!form->parameters && function->function.kind != FUNCTION_CONVERSION) return true;
    return type_equivalent(front, entity->type->base, function->type->base);
}

static Decl *find_redeclaration(Front *front, DeclList candidates, Decl *function, const DeclarationForm *form,
                                Decl *owner) {
    Decl *loose = NULL;
    for (uint32_t i = 0; i < candidates.count; i++) {
        Decl *candidate = candidates.items[i];
        bool is_shared = candidate->is_builtin || (candidate->is_extern_c && function->is_extern_c);
        if (candidate->is_invalid || (!is_shared && !is_declared_in(candidate, owner, form->owner))) continue;
        if (is_redeclaration(front, candidate, function, form, false)) return candidate;
        if (form->owner && is_redeclaration(front, candidate, function, form, true) &&
            (!loose || decl_entity(loose)->function.has_body))
            loose = candidate;
    }
    return loose;
}

static void merge_default_arguments(DeclList into, DeclList from) {
    for (uint32_t i = 0; i < into.count && i < from.count; i++) {
        Decl *to = into.items[i], *source = from.items[i];
        to->variable.is_grid_constant |= source->variable.is_grid_constant;
        if (!source->variable.has_initializer || to->variable.has_initializer) continue;
        to->variable.has_initializer = true;
        to->variable.initializer = source->variable.initializer;
        to->deferred = source->deferred;
        to->state = source->state;
        to->pattern = source->pattern;
        to->substitution = source->substitution;
    }
}

// The definition's parameters are the ones that its body names.
static void adopt_definition(Decl *previous, Decl *function) {
    FunctionDecl *old = &previous->function, *new = &function->function;
    merge_default_arguments(new->parameters, old->parameters);
    old->parameters = new->parameters;
    for (uint32_t i = 0; i < old->parameters.count; i++) old->parameters.items[i]->parent = previous;
    previous->location = function->location;
    previous->is_in_system_header = function->is_in_system_header;
    if (new->friend_of) old->friend_of = new->friend_of;
    old->is_deleted |= new->is_deleted;
    old->is_defaulted |= new->is_defaulted;
}

static bool repeats_default_argument(DeclList old, DeclList new) {
    for (uint32_t i = 0; i < old.count && i < new.count; i++)
        if (old.items[i]->variable.has_initializer && new.items[i]->variable.has_initializer) return true;
    return false;
}

// What two declarations that the user wrote must agree in.
static const char *disagreement(Front *front, const Decl *previous, const Decl *function, const DeclarationForm *form) {
    const FunctionDecl *old = &previous->function, *new = &function->function;
    if (previous->is_in_system_header || function->is_in_system_header || previous->pattern || form->is_friend ||
        front->body)
        return NULL;
    if (repeats_default_argument(old->parameters, new->parameters)) return "a default argument can be given only once";
    if (function->is_extern_c && !previous->is_extern_c && !previous->is_static)
        return "a function that has C++ linkage cannot be given C linkage";
    if (new->is_deleted && !old->is_deleted && !previous->is_hidden_friend)
        return "a function must be deleted in its first declaration";
    if (function->is_constexpr != previous->is_constexpr && !new->is_defaulted)
        return "a function must be constexpr in all of its declarations or in none";
    bool is_plain = !old->noexcept_tokens && !new->noexcept_tokens && !old->noexcept_condition &&
                    old->kind != FUNCTION_DESTRUCTOR && old->operator_token != TOKEN_DELETE && !new->is_defaulted;
    if (is_plain && previous->type->function.is_noexcept != function->type->function.is_noexcept)
        return "a function must be noexcept in all of its declarations or in none";
    return NULL;
}

static bool check_same_function(Front *front, Decl *previous, Decl *function, const DeclarationForm *form) {
    FunctionDecl *old = &previous->function;
    Type *result = old->declared_result ? old->declared_result : previous->type->base;
    if (previous->is_implicit && !function->is_implicit) {
        front_error(front, function->location, "%F must be declared in its class before it is defined", function);
        return false;
    }
    if (form->is_definition && (old->has_body || (old->is_defaulted && !previous->pattern))) {
        report_redefinition(front, function, previous);
        return false;
    }
    const char *problem = disagreement(front, previous, function, form);
    if (!((result->holds | function->type->base->holds) & (HOLDS_DEPENDENT | HOLDS_ERROR | HOLDS_AUTO)) &&
        result != function->type->base)
        problem = "functions that differ only in their return type cannot be overloaded";
    else if (function->function.has_written_space && (old->space ^ function->function.space) & SPACE_GLOBAL)
        problem = "a function must be __global__ in all of its declarations or in none";
    if (!problem) return true;
    front_error(front, function->location, "%s", problem);
    front_note(front, previous->location, "the previous declaration is here");
    return false;
}

static Decl *merge_function(Front *front, Decl *found, Decl *function, const DeclarationForm *form) {
    Decl *previous = decl_entity(found);
    FunctionDecl *old = &previous->function, *new = &function->function;
    if (previous->is_builtin && !function->is_builtin) {
        if (!form->is_definition || function->is_in_system_header || !(new->space &SPACE_DEVICE)) return previous;
        found->is_builtin = previous->is_builtin = old->has_body = old->is_forceinline = false;
        previous->attributes = NULL;
        previous->state = STATE_DECLARED;
        old->body = NULL;
    }
    if (!check_same_function(front, previous, function, form)) return function;
    if (found->kind == DECL_TEMPLATE && form->parameters)
        merge_template_parameters(found->generic.parameters, form->parameters);
    if (new->has_written_space)
        old->space = old->has_written_space || !form->is_specialization ? old->space | new->space : new->space;
    if (old->space & SPACE_GLOBAL) old->space = SPACE_GLOBAL;
    old->has_written_space |= new->has_written_space;
    old->is_forceinline |= new->is_forceinline;
    old->is_noinline |= new->is_noinline;
    old->is_noreturn |= new->is_noreturn;
    old->skips_space_check |= new->skips_space_check;
    previous->is_inline |= function->is_inline;
    previous->is_constexpr |= function->is_constexpr;
    previous->is_weak |= function->is_weak;
    merge_attributes(front, previous, function->attributes);
    if (form->is_definition)
        adopt_definition(previous, function);
    else
        merge_default_arguments(old->parameters, function->function.parameters);
    return previous;
}

// The specialization, or the member of a class instance, that an explicit specialization or instantiation names.
static Decl *find_specialized(Front *front, Decl *function, const DeclarationForm *form) {
    DeclList candidates = form->owner && form->owner->kind == DECL_CLASS
                              ? members_named(front, form->owner, function->name)
                          : form->owner ? lookup_in_namespace(front, form->owner, function->name, LOOKUP_ORDINARY).found
                                        : lookup_unqualified(front, function->name, LOOKUP_ORDINARY).found;
    Decl *best = NULL;
    for (uint32_t i = 0; i < candidates.count; i++) {
        Decl *candidate = candidates.items[i];
        if (!decl_is_function(candidate) || candidate->is_invalid) continue;
        if (candidate->kind == DECL_FUNCTION) {
            if (!form->name->arguments && candidate->pattern &&
                is_redeclaration(front, candidate, function, form, false))
                return candidate;
            continue;
        }
        Decl *match = deduce_from_function_type(front, candidate, form->name->arguments, function->type);
        if (match && (!best || compare_function_templates(front, candidate, best->primary) > 0)) best = match;
    }
    if (!best) front_error(front, function->location, "no function template matches %F", function);
    return best;
}

static Decl *declare_specialized_function(Front *front, Decl *function, const DeclarationForm *form) {
    Decl *found = type_is_error(function->type) ? NULL : find_specialized(front, function, form);
    if (!found) return function;
    if (form->is_instantiation) {
        found->is_instantiated_explicitly = true;
        note_definition(front, found);
        return found;
    }
    if (!found->is_specialized) {
        if (found->state != STATE_DECLARED)
            front_error(front, function->location, "%D is specialized after it was instantiated", found);
        found->is_specialized = true;
        found->is_inline = function->is_inline;
        found->is_constexpr = function->is_constexpr;
        found->function.is_deleted = found->function.is_defaulted = found->function.is_forceinline =
            found->function.is_noinline = false;
        found->function.has_written_space &= !function->function.has_written_space;
        found->function.noexcept_tokens = function->function.noexcept_tokens;
    }
    return merge_function(front, found, function, form);
}

// Inside a class template, which member template it specializes is worked out for each instance.
static Decl *declare_member_specialization(Front *front, Decl *function, const DeclarationForm *form) {
    DeclList candidates = members_named(front, function->parent, function->name);
    bool has_template = false;
    function->arguments = form->name->arguments;
    for (uint32_t i = 0; i < candidates.count; i++) {
        if (candidates.items[i]->kind != DECL_TEMPLATE || !decl_is_function(candidates.items[i])) continue;
        decl_list_add(front, &candidates.items[i]->generic.partials, function);
        has_template = true;
    }
    if (!has_template) front_error(front, function->location, "no function template matches %F", function);
    return function;
}

static void report_unmatched(Front *front, Decl *function, Decl *owner, DeclList candidates) {
    front_error(front, function->location, "%F matches no declaration in %D", function, owner);
    for (uint32_t i = 0; i < candidates.count; i++) {
        Decl *other = decl_entity(candidates.items[i]);
        if (other->kind == DECL_FUNCTION && !other->is_implicit && !type_is_error(other->type))
            front_note(front, other->location, "it declares %F", other);
    }
}

static Decl *declare_qualified_function(Front *front, Decl *function, const DeclarationForm *form) {
    DeclList candidates = members_named(front, form->owner, function->name);
    Decl *found = find_redeclaration(front, candidates, function, form, form->owner);
    if (!found) {
        if (!type_is_error(function->type)) report_unmatched(front, function, form->owner, candidates);
        return function;
    }
    if (found->kind != DECL_TEMPLATE || !found->pattern) return merge_function(front, found, function, form);
    // A member template of a class instance is given a definition of its own.
    function->is_static = found->generic.entity->is_static;
    function->access = found->access;
    function->primary = found;
    merge_default_arguments(function->function.parameters, found->generic.entity->function.parameters);
    if (!function->function.has_written_space) function->function.space = found->generic.entity->function.space;
    found->generic.entity = function;
    found->pattern = NULL;
    return function;
}

static Decl *find_in_namespace(Front *front, Decl *space, Decl *function, const DeclarationForm *form) {
    Decl *found = find_redeclaration(front, members_named(front, space, function->name), function, form, space);
    DeclList *hidden = found ? NULL : hidden_friends(front, space, function->name, false);
    if (hidden) found = find_redeclaration(front, *hidden, function, form, space);
    if (found || !function->is_extern_c || space == front->global) return found;
    return find_redeclaration(front, members_named(front, front->global, function->name), function, form, space);
}

// A friend with a qualifier or template arguments matters only for access, which goes by its name. So does a function
// template that a class template declares without defining it.
static Decl *declare_friend_function(Front *front, Decl *function, const DeclarationForm *form) {
    Decl *record = front->context_decl, *space = decl_enclosing(record, DECL_NAMESPACE);
    function->parent = space;
    function->access = ACCESS_PUBLIC;
    function->function.friend_of = form->is_definition ? record : NULL;
    bool is_plain = !form->owner && !form->name->qualifier && !form->name->arguments;
    bool is_entered = is_plain && !record->is_templated;
    Decl *found = is_entered ? find_in_namespace(front, space, function, form) : NULL;
    if (found) {
        decl_list_add(front, &record->record.friends, found);
        return merge_function(front, found, function, form);
    }
    Decl *decl = wrap_in_template(front, function, form);
    if (front->keeper && front->keeper->text) return function;
    decl->is_templated = record->is_templated;
    decl->is_hidden_friend = is_entered || form->is_definition || (is_plain && !form->parameters);
    decl_list_add(front, &record->record.friends, decl);
    if (is_entered) decl_list_add(front, hidden_friends(front, space, function->name, true), decl);
    return function;
}

static Decl *declare_deduction_guide(Front *front, Decl *function, const DeclarationForm *form) {
    Lookup lookup = lookup_unqualified(front, function->name, LOOKUP_TAG);
    Decl *guide = wrap_in_template(front, function, form);
    if (lookup.found.count && !type_is_error(function->type))
        decl_list_add(front, &lookup.found.items[0]->generic.guides, guide);
    return function;
}

// A static member function cannot stand beside another that has the same parameters.
static Decl *find_static_twin(Front *front, DeclList candidates, Decl *function) {
    Type *type = function->type;
    for (uint32_t i = 0; i < candidates.count; i++) {
        Decl *other = candidates.items[i];
        if (other->kind == DECL_FUNCTION && other->is_static != function->is_static &&
            other->parent == function->parent && !other->is_invalid && !other->function.requires_clause &&
            !function->function.requires_clause &&
            type_same_signature(front, other->type, type_function_with(front, type, type->base, other->type->function)))
            return other;
    }
    return NULL;
}

static Decl *declare_member_function(Front *front, Decl *function, const DeclarationForm *form) {
    Decl *record = front->context_decl;
    DeclList previous = scope_find(front, record->record.scope, function->name, LOOKUP_ORDINARY);
    Decl *found = function->is_in_system_header ? NULL : find_redeclaration(front, previous, function, form, record);
    if (!found && !function->is_in_system_header && !form->parameters)
        found = find_static_twin(front, previous, function);
    if (found)
        report_redefinition(front, function, found);
    else if (check_no_clash(front, function, previous, record))
        declare_here(front, wrap_in_template(front, function, form));
    return function;
}

static void check_c_linkage(Front *front, Decl *function, DeclList overloads) {
    for (uint32_t i = 0; i < overloads.count; i++) {
        Decl *other = overloads.items[i];
        if (!other->is_extern_c || other->is_builtin || other->is_in_system_header || other->is_static ||
            function->is_static || other->is_invalid)
            continue;
        front_error(front, function->location, "%D has C linkage, so it cannot be overloaded", function);
        front_note(front, other->location, "the previous declaration is here");
        return;
    }
}

Decl *declare_function(Front *front, Decl *function, const DeclarationForm *form) {
    if (function->function.kind == FUNCTION_DEDUCTION_GUIDE) return declare_deduction_guide(front, function, form);
    if (form->is_friend) return declare_friend_function(front, function, form);
    if (form->is_specialization && function->is_templated && !form->parameters)
        return declare_member_specialization(front, function, form);
    if ((form->is_instantiation || form->is_specialization) && !form->parameters)
        return declare_specialized_function(front, function, form);
    if (form->name->arguments) {
        front_error(front, function->location,
                    form->parameters ? "a function template cannot be partially specialized"
                                     : "a specialization needs 'template <>'");
        return function;
    }
    if (form->owner) return declare_qualified_function(front, function, form);
    Scope *scope = scope_for_declarations(front);
    if (scope->kind == SCOPE_CLASS) return declare_member_function(front, function, form);
    Decl *space = function->parent = decl_enclosing(scope->owner, DECL_NAMESPACE);
    if (scope->kind != SCOPE_NAMESPACE) function->is_templated = type_is_dependent(function->type);
    Decl *found = find_in_namespace(front, space, function, form);
    if (found) {
        if (found->is_hidden_friend || found->parent != space || scope->kind != SCOPE_NAMESPACE)
            scope_add(front, scope, found);
        if (scope->kind != SCOPE_NAMESPACE) function->is_extern_c = found->is_extern_c;
        found->is_hidden_friend &= scope->kind != SCOPE_NAMESPACE;
        return merge_function(front, found, function, form);
    }
    if (!check_no_clash(front, function, members_named(front, space, function->name), space)) return function;
    if (function->is_extern_c && !function->is_in_system_header) {
        check_c_linkage(front, function, members_named(front, space, function->name));
        if (space != front->global)
            check_c_linkage(front, function, members_named(front, front->global, function->name));
    }
    Decl *decl = wrap_in_template(front, function, form);
    declare_here(front, decl);
    if (scope->kind != SCOPE_NAMESPACE && !function->is_templated) {
        decl->is_hidden_friend = true;
        decl_list_add(front, hidden_friends(front, space, function->name, true), decl);
    }
    return function;
}
