// Substitution into types, template arguments and references to declarations, and the expansion of packs.
//
// Typedefs leave no trace in types, so a dependent type is a graph that may share much. A small cache of recent results
// keeps its substitution linear.
#include "front/meaning/declare.h"
#include "front/trait.h"

enum { MEMO_COUNT = 1024, FEW_LOCALS = 4 };

struct LocalInstances {
    LocalInstances *outer;
    uint32_t count;
    struct {
        Decl *pattern, *instance;
    } first[FEW_LOCALS];
    Map others;
};

Substitution *substitution_copy(Front *front, const Substitution *substitution) {
    return arena_copy(front->trees, substitution, sizeof *substitution);
}

Substitution *substitution_new(Front *front, const Substitution *outer, uint32_t depth, TemplateArguments *arguments) {
    Substitution *substitution = substitution_copy(front, outer ? outer : &(Substitution){.pack_index = -1});
    substitution->serial = ++front->tables->substitution_count;
    if (!arguments) return substitution;
    substitution->level_count = MAX(substitution->level_count, depth + 1);
    substitution->levels = arena_new_array(front->trees, TemplateArguments *, substitution->level_count);
    for (uint32_t i = 0; outer && i < outer->level_count; i++) substitution->levels[i] = outer->levels[i];
    substitution->levels[depth] = arguments;
    return substitution;
}

void substitution_open_locals(Front *front, Substitution *substitution) {
    LocalInstances *locals = arena_new(front->trees, LocalInstances);
    locals->outer = substitution->locals;
    substitution->locals = locals;
    if (substitution->serial) substitution->serial = ++front->tables->substitution_count;
}

void substitution_add_local(Front *front, Substitution *substitution, Decl *pattern, Decl *instance) {
    LocalInstances *locals = substitution->locals;
    if (!locals) return;
    uint32_t at = 0;
    while (at < locals->count && locals->first[at].pattern != pattern) at++;
    if (at == FEW_LOCALS) {
        map_put_pointer(&front->context->arena, &locals->others, pattern->id, instance);
        return;
    }
    locals->first[at].pattern = pattern;
    locals->first[at].instance = instance;
    locals->count = MAX(locals->count, at + 1);
}

Decl *substitution_find_local(const Substitution *substitution, const Decl *pattern) {
    for (const LocalInstances *locals = substitution->locals; locals; locals = locals->outer) {
        for (uint32_t i = 0; i < locals->count; i++)
            if (locals->first[i].pattern == pattern) return locals->first[i].instance;
        Decl *instance = map_get_pointer(&locals->others, pattern->id);
        if (instance) return instance;
    }
    return NULL;
}

static const TemplateArgument *whole_argument(const Substitution *substitution, ParameterPosition position) {
    const TemplateArguments *level =
        position.depth < substitution->level_count ? substitution->levels[position.depth] : NULL;
    return level && position.index < level->count && level->items[position.index].kind ? &level->items[position.index]
                                                                                       : NULL;
}

const TemplateArgument *substitution_argument(const Substitution *substitution, ParameterPosition position) {
    const TemplateArgument *argument = whole_argument(substitution, position);
    if (!argument || argument->kind != ARGUMENT_PACK || substitution->pack_index < 0) return argument;
    return (uint32_t)substitution->pack_index < argument->pack->count ? &argument->pack->items[substitution->pack_index]
                                                                      : NULL;
}

// ---- Packs.

static void note_length(PackSearch *search, uint32_t length) {
    search->has_mismatch |= search->has_known && search->length != length;
    search->has_known = true;
    search->length = length;
}

static void pack_search_parameter(PackSearch *search, ParameterPosition position) {
    if (search->visit) search->visit(search, position);
    const TemplateArgument *argument = search->substitution ? whole_argument(search->substitution, position) : NULL;
    if (!argument || argument->kind != ARGUMENT_PACK) {
        search->has_unknown = true;
        return;
    }
    note_length(search, argument->pack->count);
    if (!search->pack || argument->pack->holds & HOLDS_DEPENDENT) search->pack = argument->pack;
}

void pack_search_decl(Front *front, PackSearch *search, Decl *pack) {
    if (pack->kind == DECL_TEMPLATE_PARAMETER) {
        pack_search_parameter(search, pack->parameter.position);
        return;
    }
    Decl *instance = search->substitution ? substitution_find_local(search->substitution, pack) : NULL;
    if (instance && instance->kind == DECL_PACK)
        note_length(search, instance->pack.count);
    else if (!instance && pack->type->kind == TYPE_EXPANSION && pack->type->base->holds & HOLDS_PACK)
        pack_search_type(front, search, pack->type->base);
    else
        search->has_unknown = true;
}

void pack_search_type(Front *front, PackSearch *search, Type *type) {
    context_check_stack(front->context, 0);
    for (; type && type->holds & HOLDS_PACK; type = type->base) {
        if (type->expr) pack_search_expr(front, search, type->expr);
        if (type->kind == TYPE_PARAMETER)
            pack_search_parameter(search, type->parameter);
        else if (type->kind == TYPE_MEMBER || type->kind == TYPE_MEMBER_POINTER)
            pack_search_type(front, search, type->owner);
        else if (type->kind == TYPE_SPECIALIZATION || type->kind == TYPE_TRANSFORM)
            pack_search_arguments(front, search, type->arguments);
        else if (type->kind == TYPE_FUNCTION)
            for (uint32_t i = 0; i < type->parameter_count; i++) pack_search_type(front, search, type->parameters[i]);
    }
}

void pack_search_argument(Front *front, PackSearch *search, const TemplateArgument *argument) {
    if (argument->kind == ARGUMENT_EXPRESSION)
        pack_search_expr(front, search, argument->expr);
    else if (argument->kind == ARGUMENT_PACK)
        pack_search_arguments(front, search, argument->pack);
    else
        pack_search_type(front, search, argument->type);
}

void pack_search_arguments(Front *front, PackSearch *search, const TemplateArguments *arguments) {
    for (uint32_t i = 0; arguments->holds & HOLDS_PACK && i < arguments->count; i++)
        if (!arguments->items[i].is_expansion) pack_search_argument(front, search, &arguments->items[i]);
}

int32_t pack_search_length(Front *front, const PackSearch *search) {
    if (search->has_unknown || !search->has_known) return EXPANSION_KEPT;
    if (!search->has_mismatch) return (int32_t)search->length;
    front_error(front, search->substitution->location, "the packs in an expansion have different lengths");
    return EXPANSION_FAILED;
}

// The one argument that stands for a parameter here, or NULL if it must stay.
static const TemplateArgument *single_argument(Front *front, const Substitution *substitution,
                                               ParameterPosition position) {
    const TemplateArgument *argument = substitution_argument(substitution, position);
    if (!argument || argument->kind != ARGUMENT_PACK) return argument;
    if (argument->pack->count == 1 && argument->pack->items[0].is_expansion) return &argument->pack->items[0];
    front->tables->has_lost_pack = true;
    return NULL;
}

bool substitute_expanding(Front *front, Substitution *substitution, Type *type) {
    bool is_expansion = type->kind == TYPE_EXPANSION;
    PackSearch search = {substitution};
    if (is_expansion) pack_search_type(front, &search, type->base);
    int32_t length = is_expansion ? pack_search_length(front, &search) : 1;
    Substitution element = *substitution;
    for (int32_t i = 0; i < (length == EXPANSION_KEPT ? 1 : length); i++) {
        if (is_expansion) element.pack_index = length == EXPANSION_KEPT ? -1 : i;
        Type *result = substitute_type(front, &element, is_expansion ? type->base : type);
        if (type_is_error(result)) return false;
        bool stays = is_expansion && (length == EXPANSION_KEPT || pack_element_is_expansion(&search, i));
        pointer_stack_push(front, stays ? type_expansion(front, result) : result);
    }
    return length != EXPANSION_FAILED;
}

// ---- Arguments.

static bool substitute_value(Front *front, Substitution *substitution, Expr *expr, TemplateArgument *result) {
    const TemplateArgument *argument =
        expr->kind == EXPR_PARAMETER ? single_argument(front, substitution, expr->decl->parameter.position) : NULL;
    if (argument) {
        *result = *argument;
        return true;
    }
    front->constant++;
    expr = substitute_expr(front, substitution, expr);
    front->constant--;
    *result = argument_of_value(front, expr);
    return !expr_is_error(expr);
}

bool substitute_argument(Front *front, Substitution *substitution, const TemplateArgument *argument,
                         TemplateArgument *result) {
    TemplateArgument source = *argument;
    bool succeeded = true;
    *result = source;
    if (source.kind == ARGUMENT_TYPE || source.kind == ARGUMENT_TEMPLATE) {
        result->type = substitute_type(front, substitution, source.type);
        succeeded = !type_is_error(result->type);
    } else if (source.kind == ARGUMENT_EXPRESSION && expr_is_dependent(source.expr)) {
        succeeded = substitute_value(front, substitution, source.expr, result);
    } else if (source.kind == ARGUMENT_PACK) {
        result->pack = substitute_arguments(front, substitution, source.pack);
        succeeded = result->pack;
    }
    result->is_expansion = source.is_expansion;
    return succeeded;
}

static bool push_expansion(Front *front, Substitution *substitution, const TemplateArgument *pattern) {
    PackSearch search = {substitution};
    pack_search_argument(front, &search, pattern);
    int32_t length = pack_search_length(front, &search);
    Substitution element = *substitution;
    for (int32_t i = 0; i < (length == EXPANSION_KEPT ? 1 : length); i++) {
        element.pack_index = length == EXPANSION_KEPT ? -1 : i;
        TemplateArgument result;
        if (!substitute_argument(front, &element, pattern, &result)) return false;
        result.is_expansion = length == EXPANSION_KEPT || pack_element_is_expansion(&search, i);
        argument_stack_push(front, result);
    }
    return length != EXPANSION_FAILED;
}

TemplateArguments *substitute_arguments(Front *front, Substitution *substitution, TemplateArguments *arguments) {
    if (!(arguments->holds & HOLDS_DEPENDENT)) return arguments;
    uint32_t mark = argument_stack_mark(front);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const TemplateArgument *argument = &arguments->items[i];
        TemplateArgument result;
        if (argument->is_expansion ? !push_expansion(front, substitution, argument)
                                   : !substitute_argument(front, substitution, argument, &result)) {
            argument_stack_drop(front, mark);
            return NULL;
        }
        if (!argument->is_expansion) argument_stack_push(front, result);
    }
    return argument_stack_take(front, mark);
}

// ---- Declarations.

static Decl *member_of_instance(Front *front, Substitution *substitution, Decl *record, Decl *member) {
    if (record->state != STATE_IN_PROGRESS &&
        !type_require_complete(front, record->type, substitution->location, "the class of a member"))
        return NULL;
    if (record->pattern == member->parent) return instantiate_member(front, record, member->member_index);
    NameReference name = {member->name, substitution->location, .qualifier = record->type};
    name.lookup = lookup_in_class(front, record, member->name, LOOKUP_ORDINARY);
    if (name.lookup.found.count == 1) return name.lookup.found.items[0];
    lookup_report_failure(front, &name);
    return NULL;
}

static Decl *substitute_local(Front *front, Substitution *substitution, Decl *decl) {
    Decl *instance = substitution_find_local(substitution, decl);
    if (!instance && decl->kind == DECL_PARAMETER) {
        Substitution own = *substitution;
        DeclList ignored;
        substitution_open_locals(front, &own);
        if (!instantiate_parameters(front, &own, (DeclList){&decl, 1}, decl->parent, &ignored)) return NULL;
        instance = substitution_find_local(&own, decl);
    } else if (!instance) {
        // Without arguments for its function, a local stays as it is.
        bool has_function = decl->kind != DECL_FUNCTION && substitution->locals && !front->scope;
        return has_function ? instantiate_local(front, substitution, decl) : decl;
    }
    if (instance->kind != DECL_PACK || substitution->pack_index < 0) return instance;
    return (uint32_t)substitution->pack_index < instance->pack.count ? instance->pack.items[substitution->pack_index]
                                                                     : NULL;
}

Decl *substitute_decl(Front *front, Substitution *substitution, Decl *decl) {
    if (!decl->is_templated || decl->kind == DECL_TEMPLATE_PARAMETER) return decl;
    Decl *parent = decl->parent;
    if (decl->kind == DECL_CLASS)
        for (Decl *record = substitution->record; record && record->kind == DECL_CLASS; record = record->parent)
            if (record->pattern == decl) return record;
    if (decl->kind == DECL_PARAMETER || parent->kind == DECL_FUNCTION)
        return substitute_local(front, substitution, decl);
    Decl *local = substitution_find_local(substitution, decl); // a closure outside any function, or the function itself
    if (local) return local;
    if (decl->kind == DECL_CLASS && decl->primary) {
        Type *type = substitute_type(front, substitution, decl->type);
        return type_is_error(type) ? NULL : type->kind == TYPE_CLASS ? type->decl : decl;
    }
    Decl *owner = parent->is_templated ? substitute_decl(front, substitution, parent) : parent;
    if (!owner || owner->is_templated || owner == parent) return owner ? decl : NULL;
    if (owner->kind == DECL_CLASS) return member_of_instance(front, substitution, owner, decl);
    if (decl->member_index < owner->enumeration.enumerators.count)
        return owner->enumeration.enumerators.items[decl->member_index];
    front_error(front, substitution->location, "%D is needed before it is defined", decl);
    return NULL;
}

// ---- Types.

static Type *substitute_declared_type(Front *front, Substitution *substitution, Type *type) {
    Decl *decl = substitute_decl(front, substitution, type->decl);
    if (!decl || !decl_as_type(decl)) return front->types[TYPE_ERROR];
    if (decl != type->decl || !decl_is_member(decl) || !decl->name) return decl->type;
    Type *owner = substitute_type(front, substitution, decl->parent->type);
    return type_equivalent(front, owner, decl->parent->type) ? type : type_member(front, owner, decl->name);
}

static Type *substitute_member(Front *front, Substitution *substitution, Type *type) {
    Type *owner = substitute_type(front, substitution, type->owner);
    if (type_is_error(owner)) return front->types[TYPE_ERROR];
    if (type_is_dependent(owner)) return type_member(front, owner, type->name);
    NameReference name = {type->name, substitution->location, .qualifier = owner};
    if (owner->kind != TYPE_CLASS) {
        front_error(front, name.location, "%T is not a class, so it has no member %N", owner, name.name);
        return front->types[TYPE_ERROR];
    }
    name.lookup = lookup_in_type(front, owner, type->name, LOOKUP_ORDINARY, name.location);
    if (!name.lookup.found.count || name.lookup.is_ambiguous) {
        lookup_report_failure(front, &name);
        return front->types[TYPE_ERROR];
    }
    Decl *member = name.lookup.found.items[0];
    if (!decl_as_type(member))
        front_error(front, name.location, "%D is not a type", member);
    else if (decl_check_usable(front, member, name.location) &&
             check_member_access(front, member, owner->decl, name.location))
        return member->type;
    return front->types[TYPE_ERROR];
}

static Expr *substitute_operand(Front *front, Substitution *substitution, Expr *expr, uint16_t *counter) {
    ++*counter;
    expr = substitute_expr(front, substitution, expr);
    --*counter;
    return expr;
}

static Type *substitute_function(Front *front, Substitution *substitution, Type *type, Type *result) {
    uint32_t mark = pointer_stack_mark(front);
    bool succeeded = true;
    for (uint32_t i = 0; i < type->parameter_count && succeeded; i++)
        succeeded = substitute_expanding(front, substitution, type->parameters[i]);
    TypeList parameters;
    parameters.items = pointer_stack_take(front, mark, &parameters.count);
    if (!succeeded) return front->types[TYPE_ERROR];
    Type *function = checked_function(front, substitution->location, result, parameters, type->function);
    return type->expr ? type_with_noexcept(front, function,
                                           substitute_operand(front, substitution, type->expr, &front->constant))
                      : function;
}

static Type *substitute_compound(Front *front, Substitution *substitution, Type *type) {
    SourceLocation location = substitution->location;
    Type *base = type->base ? substitute_type(front, substitution, type->base) : NULL;
    if (base && type_is_error(base)) return front->types[TYPE_ERROR];
    switch (type->kind) {
    case TYPE_POINTER: return checked_pointer(front, location, base);
    case TYPE_LVALUE_REFERENCE:
    case TYPE_RVALUE_REFERENCE: return checked_reference(front, location, base, type->kind == TYPE_RVALUE_REFERENCE);
    case TYPE_MEMBER_POINTER:
        return checked_member_pointer(front, location, base, substitute_type(front, substitution, type->owner));
    case TYPE_ARRAY:
        return checked_array(front, location, base,
                             type->expr ? substitute_operand(front, substitution, type->expr, &front->constant) : NULL,
                             type->length);
    case TYPE_FUNCTION: return substitute_function(front, substitution, type, base);
    case TYPE_MEMBER: return substitute_member(front, substitution, type);
    case TYPE_DECLTYPE:
        return expr_decltype(front, substitute_operand(front, substitution, type->expr, &front->unevaluated));
    case TYPE_SPECIALIZATION:
    case TYPE_TRANSFORM: {
        TemplateArguments *arguments = substitute_arguments(front, substitution, type->arguments);
        if (!arguments) return front->types[TYPE_ERROR];
        return base ? template_apply(front, base, arguments, location)
                    : trait_transform(front, type->transform, arguments, location);
    }
    default: return type_intern(front, &(Type){.kind = type->kind, .base = base, .length = type->length});
    }
}

static Type *substitute_unqualified(Front *front, Substitution *substitution, Type *type) {
    if (type->kind == TYPE_PARAMETER) {
        const TemplateArgument *argument = single_argument(front, substitution, type->parameter);
        return argument && argument->kind <= ARGUMENT_TEMPLATE ? argument->type : type;
    }
    if (type->kind == TYPE_CLASS || type->kind == TYPE_ENUM || type->kind == TYPE_TEMPLATE)
        return substitute_declared_type(front, substitution, type);
    if (type->kind == TYPE_DEPENDENT) return type;
    if (substitution->record && substitution->record->pattern->type == type) return substitution->record->type;
    context_check_stack(front->context, substitution->location);
    front->context->work++;
    if (type->kind < TYPE_PARAMETER || type->holds & HOLDS_PACK || !substitution->serial)
        return substitute_compound(front, substitution, type);
    Tables *tables = front->tables;
    if (!tables->memos) tables->memos = front_new_array(front, SubstitutionMemo, MEMO_COUNT);
    SubstitutionMemo *memo = &tables->memos[(type->hash + substitution->serial) % MEMO_COUNT];
    if (memo->pattern == type && memo->serial == substitution->serial) return memo->result;
    Type *result = substitute_compound(front, substitution, type);
    if (!type_is_error(result)) *memo = (SubstitutionMemo){type, result, substitution->serial};
    return result;
}

Type *substitute_type(Front *front, Substitution *substitution, Type *type) {
    if (!type_is_dependent(type)) return type;
    Type *result = substitute_unqualified(front, substitution, type->unqualified);
    if (type_is_error(result)) front_fail(front);
    return type->qualifiers ? type_qualified(front, result, type->qualifiers) : result;
}
