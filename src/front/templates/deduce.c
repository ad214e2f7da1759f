// Deduction from types ([temp.deduct.type]): matches a pattern against a type, structurally. The type may be dependent
// too, as in partial ordering; its parameters are then opaque.
#include "front/templates/deduce.h"

Deduction deduction_begin(Front *front, Decl *generic, SourceLocation location) {
    const TemplateParameters *parameters = generic->generic.parameters;
    uint32_t count = parameters->list.count;
    return (Deduction){
        front, generic, location, parameters->depth, count, scratch_array(front, TemplateArgument, count)};
}

// Integers of different types may be the same before conversion, so only substitution can tell.
static bool same_value(Deduction *deduction, const TemplateArgument *a, const TemplateArgument *b) {
    if (a->kind == ARGUMENT_INTEGER && b->kind == ARGUMENT_INTEGER) {
        deduction->has_skipped |= a->type != b->type;
        return a->integer == b->integer;
    }
    if (a->kind == ARGUMENT_TYPE && b->kind == ARGUMENT_TYPE && a->type == b->type) return true;
    return argument_equivalent(deduction->front, a, b);
}

static bool bind(Deduction *deduction, ParameterPosition position, TemplateArgument value) {
    if (position.depth != deduction->depth || position.index >= deduction->count) return deduction->has_skipped = true;
    TemplateArgument *slot = &deduction->values[position.index];
    value.is_expansion = false;
    if (slot->kind) return same_value(deduction, slot, &value);
    *slot = value;
    return true;
}

// `is_exact` is false for an array's length, which may be of any integer type.
static bool deduce_value(Deduction *deduction, const Expr *pattern, const TemplateArgument *actual, bool is_exact) {
    if (pattern->kind != EXPR_PARAMETER) return deduction->has_skipped = true;
    const Decl *parameter = pattern->decl;
    Type *type = parameter->type->kind == TYPE_EXPANSION ? parameter->type->base : parameter->type;
    Type *given = actual->kind != ARGUMENT_EXPRESSION    ? actual->type
                  : actual->expr->kind == EXPR_PARAMETER ? actual->expr->decl->type
                                                         : NULL;
    if (given && given->kind == TYPE_EXPANSION) given = given->base;
    if (given && type->kind == TYPE_PARAMETER &&
        (is_exact || type->parameter.depth != deduction->depth || !deduction->values[type->parameter.index].kind)) {
        if (!deduce_type(deduction, type->unqualified, given->unqualified, 0)) return false;
    } else if (given && is_exact && type_is_dependent(type) && !type_is_dependent(given)) {
        if (!deduce_type(deduction, type_decay(deduction->front, type), given->unqualified, DEDUCE_LOOSELY))
            return false;
    } else if (given && is_exact && !(type->holds & (HOLDS_DEPENDENT | HOLDS_AUTO)) && !type_is_dependent(given)) {
        if (type_decay(deduction->front, type) != type_decay(deduction->front, given)) return false;
    }
    return bind(deduction, parameter->parameter.position, *actual);
}

bool deduce_length(Deduction *deduction, const Type *array, uint64_t length) {
    TemplateArgument actual = argument_of_integer(deduction->front->types[TYPE_UNSIGNED_LONG], length);
    return deduce_value(deduction, array->expr, &actual, false);
}

static bool deduce_argument(Deduction *deduction, const TemplateArgument *pattern, const TemplateArgument *actual) {
    if (pattern->kind == ARGUMENT_TYPE || pattern->kind == ARGUMENT_TEMPLATE) {
        if (pattern->kind != actual->kind) return false;
        if (pattern->kind == ARGUMENT_TEMPLATE && pattern->type->kind == TYPE_PARAMETER)
            return bind(deduction, pattern->type->parameter, *actual);
        return deduce_type(deduction, pattern->type, actual->type, 0);
    }
    if (actual->kind <= ARGUMENT_TEMPLATE) return false;
    if (pattern->kind == ARGUMENT_EXPRESSION) return deduce_value(deduction, pattern->expr, actual, true);
    return same_value(deduction, pattern, actual) &&
           (pattern->type == actual->type || type_is_integer(pattern->type) == type_is_integer(actual->type));
}

// ---- Packs.

typedef struct {
    PackSearch search;
    const Deduction *deduction;
    bool *is_named;
} NamedPacks;

static void note_pack(PackSearch *search, ParameterPosition position) {
    NamedPacks *named = (NamedPacks *)search;
    if (position.depth == named->deduction->depth && position.index < named->deduction->count)
        named->is_named[position.index] = true;
}

static bool settle_pack(Deduction *deduction, uint32_t index, TemplateArgument earlier,
                        const TemplateArgument *elements, uint32_t count) {
    deduction->values[index] = earlier;
    for (uint32_t i = 0; i < count; i++)
        if (!elements[i].kind) return deduction->has_skipped = true;
    if (deduction->prefix && index == deduction->prefix_index && count < deduction->prefix->count)
        return deduction->has_skipped = true;
    TemplateArgument pack = argument_of_pack(arguments_intern(deduction->front, elements, count));
    deduction->values[index] = pack;
    return !earlier.kind || earlier.pack == pack.pack ||
           arguments_equivalent(deduction->front, earlier.pack, pack.pack);
}

bool deduce_expansion(Deduction *deduction, const TemplateArgument *pattern, uint32_t count, DeduceElement *element,
                      const void *state) {
    Front *front = deduction->front;
    NamedPacks named = {{.visit = note_pack}, deduction, scratch_array(front, bool, deduction->count)};
    pack_search_argument(front, &named.search, pattern);
    TemplateArgument **elements = scratch_array(front, TemplateArgument *, deduction->count);
    for (uint32_t p = 0; p < deduction->count; p++) {
        if (!named.is_named[p]) continue;
        elements[p] = scratch_array(front, TemplateArgument, count + 1);
        elements[p][count] = deduction->values[p]; // what an earlier pair deduced
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t p = 0; p < deduction->count; p++) {
            bool is_explicit = deduction->prefix && p == deduction->prefix_index && i < deduction->prefix->count;
            if (elements[p]) deduction->values[p] = is_explicit ? deduction->prefix->items[i] : (TemplateArgument){0};
        }
        bool is_expansion = false;
        if (!element(deduction, pattern, state, i, &is_expansion)) return false;
        for (uint32_t p = 0; p < deduction->count; p++) {
            if (!elements[p]) continue;
            elements[p][i] = deduction->values[p];
            elements[p][i].is_expansion = is_expansion;
        }
    }
    for (uint32_t p = 0; p < deduction->count; p++)
        if (elements[p] && !settle_pack(deduction, p, elements[p][count], elements[p], count)) return false;
    return true;
}

typedef struct {
    const TemplateArgument *items;
    uint32_t count;
} ArgumentSpan;

static bool deduce_span_element(Deduction *deduction, const TemplateArgument *pattern, const void *state,
                                uint32_t index, bool *is_expansion) {
    const TemplateArgument *actual = (const TemplateArgument *)state + index;
    *is_expansion = actual->is_expansion;
    return deduce_argument(deduction, pattern, actual);
}

static bool deduce_span(Deduction *deduction, ArgumentSpan patterns, ArgumentSpan actuals) {
    for (uint32_t i = 0; i + 1 < patterns.count; i++)
        if (patterns.items[i].is_expansion) return deduction->has_skipped = true;
    for (uint32_t i = 0; i < patterns.count; i++) {
        const TemplateArgument *pattern = &patterns.items[i];
        if (pattern->is_expansion)
            return deduce_expansion(deduction, pattern, actuals.count - i, deduce_span_element, actuals.items + i);
        if (i == actuals.count || actuals.items[i].is_expansion ||
            !deduce_argument(deduction, pattern, &actuals.items[i]))
            return false;
    }
    if (actuals.count == patterns.count) return true;
    deduction->has_skipped = true; // an expansion that is left over breaks only ties
    return deduction->is_ordering && actuals.items[patterns.count].is_expansion;
}

// A class template's only pack is its last parameter.
static ArgumentSpan flattened(Front *front, const TemplateArguments *arguments) {
    uint32_t fixed = arguments->count - 1;
    if (!arguments->count || arguments->items[fixed].kind != ARGUMENT_PACK)
        return (ArgumentSpan){arguments->items, arguments->count};
    const TemplateArguments *pack = arguments->items[fixed].pack;
    if (!fixed) return (ArgumentSpan){pack->items, pack->count};
    TemplateArgument *items = scratch_array(front, TemplateArgument, fixed + pack->count);
    memcpy(items, arguments->items, fixed * sizeof *items);
    memcpy(items + fixed, pack->items, pack->count * sizeof *items);
    return (ArgumentSpan){items, fixed + pack->count};
}

bool deduce_arguments(Deduction *deduction, const TemplateArguments *patterns, const TemplateArguments *actuals) {
    return deduce_span(deduction, flattened(deduction->front, patterns), flattened(deduction->front, actuals));
}

static ArgumentSpan span_of_types(Front *front, TypeList types) {
    TemplateArgument *items = scratch_array(front, TemplateArgument, types.count);
    for (uint32_t i = 0; i < types.count; i++) {
        bool is_expansion = types.items[i]->kind == TYPE_EXPANSION;
        items[i] = argument_of_type(is_expansion ? types.items[i]->base : types.items[i]);
        items[i].is_expansion = is_expansion;
    }
    return (ArgumentSpan){items, types.count};
}

bool deduce_parameter_types(Deduction *deduction, TypeList patterns, TypeList actuals) {
    return deduce_span(deduction, span_of_types(deduction->front, patterns), span_of_types(deduction->front, actuals));
}

// ---- Types.

// In a call, `Container<T>` also matches a class whose further arguments are its defaults.
static TemplateArguments *without_defaults(const Deduction *deduction, const TemplateArguments *patterns, Type *name,
                                           TemplateArguments *actuals) {
    Front *front = deduction->front;
    uint32_t count = patterns->count;
    if (deduction->is_ordering || !deduction->generic || !decl_is_function(deduction->generic) ||
        name->kind != TYPE_TEMPLATE || !count || count >= actuals->count || patterns->items[count - 1].is_expansion ||
        !name->decl->generic.parameters->list.items[count]->parameter.default_argument.kind)
        return actuals;
    return arguments_intern(front, actuals->items, count);
}

static bool deduce_exact_specialization(Deduction *deduction, Type *pattern, Type *actual) {
    Type *name;
    TemplateArguments *arguments;
    if (!type_as_specialization(deduction->front, actual, &name, &arguments)) return false;
    if (pattern->base->kind == TYPE_PARAMETER) {
        if (!bind(deduction, pattern->base->parameter, argument_of_template(name))) return false;
        arguments = without_defaults(deduction, pattern->arguments, name, arguments);
    } else if (pattern->base != name && !type_equivalent(deduction->front, pattern->base, name)) {
        return false;
    }
    return deduce_arguments(deduction, pattern->arguments, arguments);
}

typedef struct {
    Type *pattern, *match;
    TemplateArgument *before, *after;
    bool is_ambiguous;
} BaseSearch;

static bool try_class(Deduction *deduction, BaseSearch *search, Type *type) {
    size_t size = deduction->count * sizeof(TemplateArgument);
    bool matches = deduce_exact_specialization(deduction, search->pattern, type);
    if (matches && search->match && search->match != type) {
        if (type_is_derived_from(deduction->front, search->match, type))
            matches = false;
        else
            search->is_ambiguous |= !type_is_derived_from(deduction->front, type, search->match);
    }
    if (matches) {
        search->match = type;
        memcpy(search->after, deduction->values, size);
    }
    memcpy(deduction->values, search->before, size);
    return matches;
}

static void search_bases(Deduction *deduction, BaseSearch *search, Type *type) {
    if (try_class(deduction, search, type) || !type_is_complete(deduction->front, type, deduction->location)) return;
    const ClassDecl *record = &type->decl->record;
    for (uint32_t i = 0; i < record->base_count; i++) search_bases(deduction, search, record->bases[i].type);
}

static bool deduce_specialization(Deduction *deduction, Type *pattern, Type *actual, unsigned flags) {
    if (!(flags & DEDUCE_FROM_BASES) || !type_is_class(actual))
        return deduce_exact_specialization(deduction, pattern, actual);
    Front *front = deduction->front;
    size_t size = deduction->count * sizeof(TemplateArgument);
    BaseSearch search = {pattern, NULL, scratch_array(front, TemplateArgument, deduction->count),
                         scratch_array(front, TemplateArgument, deduction->count)};
    memcpy(search.before, deduction->values, size);
    search_bases(deduction, &search, actual->unqualified);
    memcpy(deduction->values, search.after, size);
    return search.match && !search.is_ambiguous;
}

static bool deduce_array(Deduction *deduction, Type *pattern, Type *actual, unsigned flags) {
    if (!deduce_type(deduction, pattern->base, actual->base, flags & DEDUCE_LOOSELY)) return false;
    if (!pattern->expr) return !actual->expr && pattern->length == actual->length;
    if (!actual->expr) return actual->length != UNKNOWN_LENGTH && deduce_length(deduction, pattern, actual->length);
    TemplateArgument length = argument_of_expression(actual->expr);
    return deduce_value(deduction, pattern->expr, &length, false);
}

static bool deduce_function(Deduction *deduction, Type *pattern, Type *actual, unsigned flags) {
    FunctionTraits wanted = pattern->function, given = actual->function;
    if (wanted.qualifiers != given.qualifiers || wanted.ref_qualifier != given.ref_qualifier ||
        wanted.is_variadic != given.is_variadic)
        return false;
    if (pattern->expr) {
        TemplateArgument value = actual->expr
                                     ? argument_of_expression(actual->expr)
                                     : argument_of_integer(deduction->front->types[TYPE_BOOL], given.is_noexcept);
        if (!deduce_value(deduction, pattern->expr, &value, false)) return false;
    } else if (wanted.is_noexcept != given.is_noexcept && (wanted.is_noexcept || !(flags & DEDUCE_LOOSELY))) {
        return false;
    }
    return deduce_type(deduction, pattern->base, actual->base, 0) &&
           deduce_parameter_types(deduction, (TypeList){pattern->parameters, pattern->parameter_count},
                                  (TypeList){actual->parameters, actual->parameter_count});
}

static bool is_alias(const Type *type) {
    return type->kind == TYPE_SPECIALIZATION && type->base->kind == TYPE_TEMPLATE &&
           decl_entity(type->base->decl)->kind == DECL_TYPEDEF;
}

static bool deduces_nothing(const Type *pattern) {
    switch (pattern->kind) {
    case TYPE_MEMBER:
    case TYPE_DECLTYPE:
    case TYPE_TRANSFORM:
    case TYPE_CLASS:
    case TYPE_ENUM:
    case TYPE_TEMPLATE:
    case TYPE_AUTO: return true;
    case TYPE_SPECIALIZATION:
        return is_alias(pattern) || type_is_dependent(pattern->base) != (pattern->base->kind == TYPE_PARAMETER);
    default: return false;
    }
}

static bool deduces_from_arguments(Front *front, const TemplateArguments *patterns) {
    for (const TemplateArgument *item = patterns->items; item < patterns->items + patterns->count; item++) {
        if (item->kind == ARGUMENT_PACK ? deduces_from_arguments(front, item->pack)
            : item->kind == ARGUMENT_EXPRESSION
                ? item->expr->kind == EXPR_PARAMETER
                : item->kind <= ARGUMENT_TEMPLATE && deduces_something(front, item->type))
            return true;
    }
    return false;
}

bool deduces_something(Front *front, Type *pattern) {
    if (is_alias(pattern)) pattern = type_expand_alias(front, pattern);
    if (!type_is_dependent(pattern) || deduces_nothing(pattern)) return false;
    if (pattern->kind == TYPE_PARAMETER || (pattern->expr && pattern->expr->kind == EXPR_PARAMETER)) return true;
    if (pattern->kind == TYPE_SPECIALIZATION && deduces_from_arguments(front, pattern->arguments)) return true;
    if (pattern->kind == TYPE_MEMBER_POINTER && deduces_something(front, pattern->owner)) return true;
    for (uint32_t i = 0; pattern->kind == TYPE_FUNCTION && i < pattern->parameter_count; i++)
        if (deduces_something(front, pattern->parameters[i])) return true;
    return pattern->base && deduces_something(front, pattern->base);
}

bool deduce_type(Deduction *deduction, Type *pattern, Type *actual, unsigned flags) {
    Front *front = deduction->front;
    front->context->work++;
    if (is_alias(pattern)) {
        deduction->has_skipped = true; // its arguments may yet fail to substitute
        pattern = type_expand_alias(front, pattern);
    }
    if (is_alias(actual)) actual = type_expand_alias(front, actual);
    if (!type_is_dependent(pattern))
        return pattern == actual ||
               (flags & DEDUCE_LOOSELY &&
                (pattern->kind != TYPE_FUNCTION || function_drops_noexcept(front, actual, pattern))) ||
               (type_is_dependent(actual) && type_equivalent(front, pattern, actual));
    if (deduces_nothing(pattern)) return deduction->has_skipped = true;
    bool is_loose = flags & DEDUCE_LOOSELY;
    if (pattern->kind == TYPE_PARAMETER) {
        if (!is_loose && !qualifiers_include(actual->qualifiers, pattern->qualifiers)) return false;
        if (pattern->qualifiers)
            actual = type_with_qualifiers(front, actual, actual->qualifiers & ~pattern->qualifiers);
        return bind(deduction, pattern->parameter, argument_of_type(actual));
    }
    if (!is_loose && pattern->kind != TYPE_ARRAY && ((pattern->qualifiers ^ actual->qualifiers) & QUALIFIER_CV))
        return false;
    context_check_stack(front->context, deduction->location);
    if (pattern->kind == TYPE_SPECIALIZATION) return deduce_specialization(deduction, pattern, actual, flags);
    if (pattern->kind != actual->kind) return false;
    switch (pattern->kind) {
    case TYPE_POINTER:
        return deduce_type(deduction, pattern->base, actual->base,
                           pattern->base->kind == TYPE_POINTER ? flags & DEDUCE_LOOSELY : flags);
    case TYPE_MEMBER_POINTER:
        return deduce_type(deduction, pattern->owner, actual->owner, 0) &&
               deduce_type(deduction, pattern->base, actual->base, flags & DEDUCE_LOOSELY);
    case TYPE_ARRAY: return deduce_array(deduction, pattern, actual, flags);
    case TYPE_FUNCTION: return deduce_function(deduction, pattern, actual, flags);
    default: return pattern->base && deduce_type(deduction, pattern->base, actual->base, 0);
    }
}

// ---- After the matching.

Substitution *deduction_substitution(const Deduction *deduction) {
    Front *front = deduction->front;
    Substitution *substitution = substitution_new(front, deduction->generic->substitution, deduction->depth,
                                                  arguments_intern(front, deduction->values, deduction->count));
    substitution->location = deduction->location;
    return substitution;
}

static CandidateFailure finish_value(Deduction *deduction, Decl *parameter, TemplateArgument *value) {
    Front *front = deduction->front;
    TemplateArgument given = value->kind ? *value : parameter->parameter.default_argument;
    if (!given.kind) return CANDIDATE_NOT_DEDUCED;
    if (value->kind && parameter->parameter.kind != PARAMETER_VALUE) return CANDIDATE_VIABLE;
    bool substitutes = !value->kind && (argument_holds(&given) & HOLDS_DEPENDENT);
    Substitution empty = {.pack_index = -1, .location = deduction->location};
    Substitution *substitution =
        substitutes || (parameter->parameter.kind == PARAMETER_VALUE && type_is_dependent(parameter->type))
            ? deduction_substitution(deduction)
            : &empty;
    if (substitutes && !substitute_argument(front, substitution, &given, &given)) return CANDIDATE_SUBSTITUTION;
    if (!convert_template_argument(front, substitution, parameter, &given)) return CANDIDATE_SUBSTITUTION;
    *value = given;
    return CANDIDATE_VIABLE;
}

CandidateFailure deduction_finish(Deduction *deduction, TemplateArguments **arguments, uint32_t *failed_index) {
    Front *front = deduction->front;
    const TemplateParameters *parameters = deduction->generic->generic.parameters;
    CandidateFailure failure = CANDIDATE_VIABLE;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, deduction->generic, deduction->location);
    for (uint32_t i = 0; i < deduction->count && !failure; i++) {
        Decl *parameter = parameters->list.items[i];
        TemplateArgument *value = &deduction->values[i];
        if (parameter->is_pack && !value->kind)
            *value =
                argument_of_pack(deduction->prefix && i == deduction->prefix_index ? deduction->prefix
                                                                                   : arguments_intern(front, value, 0));
        failure = finish_value(deduction, parameter, value);
        *failed_index = i;
    }
    if (!failure && parameters->requires_clause && !deduction->is_ordering &&
        !constraints_satisfied(front, deduction_substitution(deduction), parameters->requires_clause))
        failure = CANDIDATE_CONSTRAINTS;
    activity_end(front, &activity);
    if (!failure) *arguments = arguments_intern(front, deduction->values, deduction->count);
    return failure;
}
