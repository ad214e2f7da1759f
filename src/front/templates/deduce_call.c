// Deduction from the arguments of a call, from a function type, for a conversion function, and for `auto`.
#include "front/templates/deduce.h"

enum { AUTO_DEPTH = UINT16_MAX, SPECIALIZING = 1 };

static bool deduce_from_argument(Deduction *deduction, Type *parameter, Expr *argument);

// In a guide made from a constructor, the class's own parameters make no forwarding reference.
static bool is_forwarding_reference(const Deduction *deduction, const Type *parameter) {
    const Type *base = parameter->base;
    if (parameter->kind != TYPE_RVALUE_REFERENCE || base->kind != TYPE_PARAMETER || base->qualifiers) return false;
    const Decl *generic = deduction->generic, *owner = generic && decl_entity(deduction->generic)->kind == DECL_FUNCTION
                                                           ? generic->generic.implicit_guides
                                                           : NULL;
    return base->parameter.depth == deduction->depth &&
           (!owner || base->parameter.index >= owner->generic.parameters->list.count);
}

static bool deduce_from_type(Deduction *deduction, Type *parameter, Type *actual, bool is_lvalue) {
    Front *front = deduction->front;
    if (is_lvalue && is_forwarding_reference(deduction, parameter))
        actual = type_lvalue_reference(front, actual);
    else if (!type_is_reference(parameter))
        actual = type_decay(front, actual);
    return deduce_type(deduction, type_is_reference(parameter) ? parameter->base : parameter->unqualified, actual,
                       DEDUCE_LOOSELY | DEDUCE_FROM_BASES);
}

static bool deduce_from_list(Deduction *deduction, Type *parameter, const Expr *braces) {
    Front *front = deduction->front;
    Type *type = type_expand_alias(front, type_without_reference(parameter));
    Type *element = type->kind == TYPE_ARRAY ? type->base : initializer_list_element(front, type);
    if (!element || !braces->list.count) return true;
    for (uint32_t i = 0; i < braces->list.count; i++)
        if (!deduce_from_argument(deduction, element, braces->list.items[i])) return false;
    return type->kind != TYPE_ARRAY || !type->expr || deduce_length(deduction, type, braces->list.count);
}

// Deduces only if exactly one of the functions fits.
static bool deduce_from_overloads(Deduction *deduction, Type *parameter, Expr *argument) {
    Front *front = deduction->front;
    if (argument->kind == EXPR_MEMBER_AT) return false;
    Decl *only = overloaded_function_for(front, argument, NULL);
    if (only)
        return deduce_from_type(deduction, parameter, overloaded_type(front, argument, only),
                                argument->kind != EXPR_ADDRESS);
    DeclList functions = overloaded_name(argument)->lookup.found;
    TemplateArguments *written = overloaded_name(argument)->arguments;
    size_t size = deduction->count * sizeof(TemplateArgument);
    Deduction trial = *deduction;
    trial.values = scratch_array(front, TemplateArgument, deduction->count);
    for (uint32_t i = 0; i < functions.count; i++) {
        Decl *function = functions.items[i];
        if (function->kind != DECL_FUNCTION && !written) return true;
        if (written)
            function =
                function->kind == DECL_TEMPLATE ? deduce_from_function_type(front, function, written, NULL) : NULL;
        if (!function || !function_require_result(front, function, argument->location)) continue;
        memcpy(trial.values, deduction->values, size);
        if (!deduce_from_type(&trial, parameter, overloaded_type(front, argument, function),
                              argument->kind != EXPR_ADDRESS))
            continue;
        if (only) return true;
        only = function;
    }
    return !only || deduce_from_type(deduction, parameter, overloaded_type(front, argument, only),
                                     argument->kind != EXPR_ADDRESS);
}

static bool deduce_from_argument(Deduction *deduction, Type *parameter, Expr *argument) {
    parameter = type_expand_alias(deduction->front, parameter);
    if (!type_is_dependent(parameter) || argument->kind == EXPR_DESIGNATED) return true;
    if (argument->kind == EXPR_BRACES) return deduce_from_list(deduction, parameter, argument);
    bool matches = argument->type->kind == TYPE_OVERLOAD
                       ? deduce_from_overloads(deduction, parameter, argument)
                       : deduce_from_type(deduction, parameter, argument->type, argument->category == VALUE_LVALUE);
    return matches || !deduces_something(deduction->front, parameter); // then any conversion may apply
}

static bool deduce_pack_element(Deduction *deduction, const TemplateArgument *pattern, const void *state,
                                uint32_t index, bool *is_expansion) {
    *is_expansion = false;
    bool is_explicit = deduction->prefix && index < deduction->prefix->count &&
                       deduction->values[deduction->prefix_index].kind &&
                       deduction->values[deduction->prefix_index].kind != ARGUMENT_PACK;
    return is_explicit || deduce_from_argument(deduction, pattern->type, ((Expr *const *)state)[index]);
}

// ---- Function templates.

static bool take_explicit_arguments(Deduction *deduction, TemplateArguments *written) {
    Front *front = deduction->front;
    DeclList parameters = deduction->generic->generic.parameters->list;
    for (uint32_t i = 0; written && i < written->count; i++) {
        if (i == parameters.count) return false;
        Decl *parameter = parameters.items[i];
        bool takes_rest = parameter->is_pack && written->items[i].kind != ARGUMENT_PACK;
        TemplateArgument argument =
            takes_rest ? argument_of_pack(arguments_intern(front, written->items + i, written->count - i))
                       : written->items[i];
        Substitution empty = {.pack_index = -1, .location = deduction->location};
        bool needs_earlier = parameter->parameter.kind == PARAMETER_VALUE && type_is_dependent(parameter->type);
        if (!convert_template_argument(front, needs_earlier ? deduction_substitution(deduction) : &empty, parameter,
                                       &argument))
            return false;
        if (takes_rest) {
            deduction->prefix = argument.pack;
            deduction->prefix_index = i;
            break;
        }
        deduction->values[i] = argument;
    }
    return true;
}

// A deduction that succeeded is remembered, so that its defaults and constraints are worked out once. One that needs
// itself fails.
static Decl *specialize(Deduction *deduction, Candidate *candidate) {
    Front *front = deduction->front;
    Decl *generic = deduction->generic;
    if (deduction->prefix && !deduction->values[deduction->prefix_index].kind)
        deduction->values[deduction->prefix_index] = argument_of_pack(deduction->prefix);
    Map *known = &expression_state(front)->deductions;
    uint64_t key = map_pair_key(generic->id, arguments_intern(front, deduction->values, deduction->count)->id);
    uint64_t *slot = map_slot(&front->context->arena, known, key);
    if (*slot) {
        candidate->failure = *slot == SPECIALIZING ? CANDIDATE_SUBSTITUTION : CANDIDATE_VIABLE;
        return candidate->failure ? NULL : (Decl *)(uintptr_t)*slot;
    }
    *slot = SPECIALIZING;
    TemplateArguments *arguments;
    candidate->failure = deduction_finish(deduction, &arguments, &candidate->failed_index);
    Decl *function =
        candidate->failure ? NULL : function_specialization(front, generic, arguments, deduction->location);
    if (!candidate->failure && (!function || front->trap->failed)) candidate->failure = CANDIDATE_SUBSTITUTION;
    if (!candidate->failure && !function_constraints_hold(front, function)) candidate->failure = CANDIDATE_CONSTRAINTS;
    if (candidate->failure) function = NULL;
    map_put_pointer(&front->context->arena, known, key, function);
    return function;
}

// How many arguments a pack takes that is not the last parameter: only those that were given explicitly.
static uint32_t inner_pack_length(const Deduction *deduction, Type *expansion) {
    Deduction given = *deduction;
    given.values = arena_copy(&deduction->front->context->scratch, deduction->values,
                              (deduction->count + 1) * sizeof(TemplateArgument));
    if (deduction->prefix) given.values[deduction->prefix_index] = argument_of_pack(deduction->prefix);
    PackSearch search = {deduction_substitution(&given)};
    pack_search_type(deduction->front, &search, expansion->base);
    return search.has_known ? search.length : 0;
}

static CandidateFailure deduce_parameters(Deduction *deduction, const Overloads *set, Candidate *candidate,
                                          ExprList arguments) {
    Front *front = deduction->front;
    const Type *type = decl_entity(deduction->generic)->type;
    Substitution *given = set->written && set->written->count ? deduction_substitution(deduction) : NULL;
    uint32_t next = 0;
    for (uint32_t i = 0; i < type->parameter_count; i++) {
        Type *parameter = type->parameters[i];
        bool is_pack = parameter->kind == TYPE_EXPANSION;
        candidate->failed_index = next;
        if (is_pack && i + 1 < type->parameter_count) {
            next = MIN(arguments.count, next + inner_pack_length(deduction, parameter));
            continue;
        }
        if (!is_pack && next == arguments.count) break;
        if (is_pack) parameter = parameter->base;
        if (given && !is_pack && type_is_dependent(parameter)) {
            parameter = substitute_type(front, given, parameter);
            if (type_is_error(parameter)) return CANDIDATE_SUBSTITUTION;
        }
        TemplateArgument pattern = argument_of_type(parameter);
        if (is_pack ? !deduce_expansion(deduction, &pattern, arguments.count - next, deduce_pack_element,
                                        arguments.items + next)
                    : !deduce_from_argument(deduction, parameter, arguments.items[next++]))
            return CANDIDATE_MISMATCH;
    }
    return CANDIDATE_VIABLE;
}

// Arguments for parameters that are not dependent are checked before anything is substituted.
static CandidateFailure check_fixed_parameters(const Overloads *set, Candidate *candidate, ExprList arguments) {
    const Type *type = decl_entity(candidate->found)->type;
    for (uint32_t i = 0; i < MIN(type->parameter_count, arguments.count) && type->parameters[i]->kind != TYPE_EXPANSION;
         i++) {
        if (type_is_dependent(type->parameters[i])) continue;
        candidate->failed_index = i;
        if (conversion_find(set->front, arguments.items[i], type->parameters[i], i ? 0 : set->first_flags).kind ==
            CONVERSION_NONE)
            return CANDIDATE_BAD_ARGUMENT;
    }
    return CANDIDATE_VIABLE;
}

static CandidateFailure check_count(const Decl *function, uint32_t count) {
    const Type *type = function->type;
    uint32_t packs = 0, required = function_required_arguments(function);
    for (uint32_t i = 0; i < type->parameter_count; i++) packs += type->parameters[i]->kind == TYPE_EXPANSION;
    if (count > type->parameter_count && !packs && !type->function.is_variadic) return CANDIDATE_TOO_MANY;
    return count + packs < required ? CANDIDATE_TOO_FEW : CANDIDATE_VIABLE;
}

void deduce_call(Overloads *set, Candidate *candidate, ExprList arguments) {
    Front *front = set->front;
    candidate->failure = check_count(decl_entity(candidate->found), arguments.count);
    if (candidate->failure) return;
    ArenaMark mark = scratch_mark(front);
    Deduction deduction = deduction_begin(front, candidate->found, set->location);
    Trap trap;
    trap_begin(front, &trap);
    candidate->failure = take_explicit_arguments(&deduction, set->written)
                             ? deduce_parameters(&deduction, set, candidate, arguments)
                             : CANDIDATE_BAD_EXPLICIT_ARGUMENTS;
    if (!candidate->failure) candidate->failure = check_fixed_parameters(set, candidate, arguments);
    trap.failed = false;
    Decl *function = candidate->failure ? NULL : specialize(&deduction, candidate);
    trap_end(front, &trap);
    scratch_release(front, mark);
    if (function) candidate->function = function;
}

static bool has_signature(Front *front, Decl *function, Type *wanted) {
    Type *result = function->type->base;
    if (wanted->base->holds & HOLDS_AUTO)
        result = function->function.declared_result ? function->function.declared_result : result;
    else if (function_require_result(front, function, function->location))
        result = function->type->base;
    FunctionTraits traits = function->type->function;
    traits.is_noexcept = wanted->function.is_noexcept;
    return type_function_with(front, function->type, result, traits) == wanted;
}

static bool deduce_signature(Deduction *deduction, Type *wanted) {
    Front *front = deduction->front;
    Type *type = decl_entity(deduction->generic)->type;
    if (type->kind != TYPE_FUNCTION) return false;
    TypeList patterns = {scratch_array(front, Type *, type->parameter_count), type->parameter_count};
    Substitution *given = deduction_substitution(deduction);
    for (uint32_t i = 0; i < patterns.count; i++) {
        Type *parameter = type->parameters[i];
        if (parameter->kind != TYPE_EXPANSION) parameter = type_decay(front, substitute_type(front, given, parameter));
        bool binds_lvalue = i < wanted->parameter_count && wanted->parameters[i]->kind == TYPE_LVALUE_REFERENCE;
        if (parameter->kind == TYPE_EXPANSION && is_forwarding_reference(deduction, parameter->base) && binds_lvalue)
            parameter = type_expansion(front, parameter->base->base);
        patterns.items[i] = binds_lvalue && is_forwarding_reference(deduction, parameter) ? parameter->base : parameter;
    }
    if (!deduce_parameter_types(deduction, patterns, (TypeList){wanted->parameters, wanted->parameter_count}))
        return false;
    return (type->base->holds & HOLDS_AUTO) || deduce_type(deduction, type->base, wanted->base, 0) ||
           type_is_reference(wanted->base);
}

Decl *deduce_from_function_type(Front *front, Decl *generic, TemplateArguments *written, Type *function_type) {
    ArenaMark mark = scratch_mark(front);
    Deduction deduction = deduction_begin(front, generic, generic->location);
    Trap trap;
    trap_begin(front, &trap);
    bool matches =
        take_explicit_arguments(&deduction, written) && (!function_type || deduce_signature(&deduction, function_type));
    Decl *function = matches ? specialize(&deduction, &(Candidate){0}) : NULL;
    if (function && function_type && !has_signature(front, function, function_type)) function = NULL;
    trap_end(front, &trap);
    scratch_release(front, mark);
    return function;
}

Decl *deduce_conversion(Front *front, SourceLocation location, Decl *generic, Type *target) {
    Type *result = decl_entity(generic)->type->base;
    if (!result) return NULL;
    Type *pattern = type_without_reference(result), *actual = type_without_reference(target);
    if (!type_is_reference(target) || !type_is_reference(result)) actual = actual->unqualified;
    if (!type_is_reference(target)) pattern = type_decay(front, pattern);
    ArenaMark mark = scratch_mark(front);
    Deduction deduction = deduction_begin(front, generic, location);
    Trap trap;
    trap_begin(front, &trap);
    Decl *function =
        deduce_type(&deduction, pattern, actual, DEDUCE_LOOSELY) ? specialize(&deduction, &(Candidate){0}) : NULL;
    trap_end(front, &trap);
    scratch_release(front, mark);
    return function;
}

// ---- auto

static const Type *placeholder_in(const Type *type) {
    while (type && type->kind != TYPE_AUTO) type = type->base;
    return type;
}

Type *type_constrain_auto(Front *front, Type *with_auto, const NameReference *concept) {
    const Type *placeholder = placeholder_in(with_auto);
    if (!placeholder) return with_auto;
    Type model = *placeholder->unqualified;
    model.expr = node_written(front, EXPR_NAME, concept->location, 0);
    model.expr->name = concept;
    return type_replace_auto(front, with_auto, type_intern(front, &model));
}

static bool check_auto_constraint(Front *front, SourceLocation location, const Type *with_auto, Type *deduced) {
    const Type *type = placeholder_in(with_auto);
    if (!type || !type->expr) return true;
    const Expr *holds = apply_constraint(front, type->expr->name, deduced);
    if (holds->kind != EXPR_INTEGER || holds->integer) return !expr_is_error(holds);
    front_error(front, location, "the deduced type %T does not satisfy %N", deduced, type->expr->name->name);
    return false;
}

static Type *deduce_placeholder_argument(Front *front, Type *with_auto, Expr *value) {
    if (with_auto->kind == TYPE_AUTO && with_auto->is_decltype_auto) return expr_decltype(front, value);
    Type *parameter = type_parameter(front, (ParameterPosition){AUTO_DEPTH});
    ArenaMark mark = scratch_mark(front);
    TemplateArgument deduced[2] = {0};
    Deduction deduction = {front, NULL, value->location, AUTO_DEPTH, 1, deduced};
    bool is_list = value->kind == EXPR_BRACES, matches = true;
    for (uint32_t i = 0; is_list && i < value->list.count; i++)
        matches &= deduce_from_argument(&deduction, parameter, value->list.items[i]);
    if (!is_list) matches = deduce_from_argument(&deduction, type_replace_auto(front, with_auto, parameter), value);
    scratch_release(front, mark);
    if (matches && deduced->kind)
        return is_list ? initializer_list_of(front, value->location, deduced->type) : deduced->type;
    front_error(front, value->location, "cannot deduce %T from an initializer of type %T", with_auto, value->type);
    return front->types[TYPE_ERROR];
}

Type *deduce_auto(Front *front, Type *with_auto, Expr *value) {
    if (value->type->kind == TYPE_OVERLOAD && type_without_reference(with_auto)->kind == TYPE_AUTO)
        value = expr_settle(front, value);
    if (expr_is_error(value)) return value->type;
    Type *deduced = deduce_placeholder_argument(front, with_auto, value);
    if (type_is_error(deduced) || !check_auto_constraint(front, value->location, with_auto, deduced))
        return front->types[TYPE_ERROR];
    return type_replace_auto(front, with_auto, deduced);
}
