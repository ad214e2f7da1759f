// Finds and ranks implicit conversion sequences ([over.best.ics], [over.ics.rank]). It builds no tree.
#include "front/meaning/overload.h"

static const Conversion no_conversion = {.kind = CONVERSION_NONE};

bool type_is_derived_from(Front *front, Type *derived, Type *base) {
    return type_is_class(derived) && type_is_class(base) && derived->decl != base->decl &&
           type_is_complete(front, derived, 0) && derived->decl->record.base_count &&
           class_is_derived_from(front, derived->decl, base->decl);
}

// Steps both types down through one level of pointer, member pointer or array, if they have the same kind of level.
static bool unwrap_level(Type **a, Type **b) {
    Type *x = *a, *y = *b;
    if (x->kind != y->kind) return false;
    bool same = x->kind == TYPE_POINTER || (x->kind == TYPE_MEMBER_POINTER && x->owner == y->owner) ||
                (x->kind == TYPE_ARRAY && x->length == y->length);
    if (same) *a = x->base, *b = y->base;
    return same;
}

bool types_are_similar(Type *a, Type *b) {
    while (a->unqualified != b->unqualified)
        if (!unwrap_level(&a, &b)) return false;
    return true;
}

// Whether `from *` converts to `to *` by adding qualifiers.
static bool qualification_converts(Type *from, Type *to) {
    if (from->kind == TYPE_ARRAY && type_is_unbounded_array(to) && from->length != UNKNOWN_LENGTH)
        return from->base->unqualified == to->base->unqualified && qualifiers_include(to->qualifiers, from->qualifiers);
    for (bool all_const = true;;) {
        if (!qualifiers_include(to->qualifiers, from->qualifiers)) return false;
        if (!all_const && !qualifiers_include(from->qualifiers, to->qualifiers)) return false;
        if (from->unqualified == to->unqualified) return true;
        if (to->kind != TYPE_ARRAY) all_const &= type_is_const(to);
        if (!unwrap_level(&from, &to)) return false;
    }
}

bool function_drops_noexcept(Front *front, Type *from, Type *to) {
    if (from->kind != TYPE_FUNCTION || to->kind != TYPE_FUNCTION || !from->function.is_noexcept) return false;
    FunctionTraits traits = from->function;
    traits.is_noexcept = false;
    return type_function_with(front, from, from->base, traits) == to;
}

ReferenceRelation reference_relation(Front *front, Type *referred, Type *source) {
    if (referred->unqualified == source->unqualified || type_is_derived_from(front, source, referred))
        return qualifiers_include(referred->qualifiers, source->qualifiers) ? REFERENCE_COMPATIBLE : REFERENCE_RELATED;
    if (referred->kind != source->kind) return REFERENCE_UNRELATED;
    if (qualification_converts(source, referred) || function_drops_noexcept(front, source, referred))
        return REFERENCE_COMPATIBLE;
    return REFERENCE_UNRELATED;
}

// ---- Standard conversions.

static bool pointer_converts(Front *front, Type *from, Type *to, Conversion *conversion) {
    if (qualification_converts(from, to) || function_drops_noexcept(front, from, to))
        return conversion->adds_qualifiers = true;
    conversion->rank = RANK_CONVERSION;
    conversion->adds_qualifiers = from->qualifiers != to->qualifiers;
    if (!qualifiers_include(to->qualifiers, from->qualifiers)) return false;
    return to->kind == TYPE_VOID ? from->kind != TYPE_FUNCTION : type_is_derived_from(front, from, to);
}

static bool member_pointer_converts(Front *front, Type *from, Type *to, Conversion *conversion) {
    if (from->owner != to->owner) {
        if (!type_is_derived_from(front, to->owner, from->owner)) return false;
        conversion->rank = RANK_CONVERSION;
    }
    conversion->adds_qualifiers = from->base != to->base;
    return qualification_converts(from->base, to->base) || function_drops_noexcept(front, from->base, to->base);
}

static void rank_arithmetic(Front *front, const Expr *from, Conversion *conversion) {
    Type *source = conversion->from, *target = conversion->to;
    conversion->is_to_underlying =
        source->kind == TYPE_ENUM && source->decl->enumeration.is_fixed && type_underlying(source) == target;
    bool promotes = type_is_floating(source)
                        ? source->kind == TYPE_FLOAT && target->kind == TYPE_DOUBLE
                        : conversion->is_to_underlying || expr_promoted_type(front, from) == target;
    conversion->rank = promotes ? RANK_PROMOTION : RANK_CONVERSION;
}

// To an unqualified type that is not a class.
static Conversion find_standard(Front *front, const Expr *from, Type *to, unsigned flags) {
    Type *source = from->type->unqualified;
    if (source->kind == TYPE_ARRAY || source->kind == TYPE_FUNCTION) source = type_decay(front, from->type);
    Conversion conversion = {.from = source, .to = to};
    if (source == to) return to->kind == TYPE_VOID ? no_conversion : conversion;
    if (type_is_numeric(source) && type_is_arithmetic(to)) {
        rank_arithmetic(front, from, &conversion);
        return conversion;
    }
    bool converts = false;
    if (source->kind == TYPE_POINTER && to->kind == TYPE_POINTER) {
        converts = pointer_converts(front, source->base, to->base, &conversion);
        if (!converts && from->kind == EXPR_STRING && to->base == source->base->unqualified) {
            converts = true; // deprecated, but nvcc takes it
            conversion.rank = RANK_CONVERSION;
        }
    } else if (source->kind == TYPE_MEMBER_POINTER && to->kind == TYPE_MEMBER_POINTER) {
        converts = member_pointer_converts(front, source, to, &conversion);
    } else {
        conversion.rank = RANK_CONVERSION;
        if (to->kind == TYPE_BOOL)
            converts = source->kind == TYPE_POINTER || source->kind == TYPE_MEMBER_POINTER ||
                       (source->kind == TYPE_NULLPTR && (flags & CONVERT_EXPLICIT));
        else if (to->kind == TYPE_POINTER || to->kind == TYPE_MEMBER_POINTER || to->kind == TYPE_NULLPTR)
            converts = expr_is_null_constant(from);
    }
    return converts ? conversion : no_conversion;
}

static Conversion find_class_copy(Front *front, Type *from, Type *to) {
    Conversion conversion = {.from = from->unqualified, .to = to->unqualified};
    if (conversion.from == conversion.to) return conversion;
    conversion.rank = RANK_CONVERSION;
    return type_is_derived_from(front, from, to) ? conversion : no_conversion;
}

static Conversion as_binding(Conversion conversion, Type *reference, bool binds_rvalue) {
    conversion.to = reference->base;
    conversion.binds_reference = true;
    conversion.is_rvalue_reference = reference->kind == TYPE_RVALUE_REFERENCE;
    conversion.binds_rvalue = binds_rvalue;
    return conversion;
}

static Conversion direct_binding(const Expr *from, Type *reference) {
    bool differs = from->type->unqualified != reference->base->unqualified;
    Conversion conversion = {.from = from->type->unqualified};
    if (type_is_class(from->type))
        conversion.rank = differs ? RANK_CONVERSION : RANK_EXACT;
    else
        conversion.adds_qualifiers = differs;
    return as_binding(conversion, reference, from->category != VALUE_LVALUE);
}

// ---- User-defined conversions.

typedef enum { WANT_VALUE, WANT_LVALUE, WANT_RVALUE } Wanted;

// The standard conversion from what a conversion function returns.
static Conversion conversion_after(Front *front, Decl *function, Type *to, Wanted wanted) {
    Expr result = node_stand_in(0, function->type->base);
    if (wanted != WANT_VALUE) {
        bool is_lvalue = result.category == VALUE_LVALUE && result.type->kind != TYPE_FUNCTION;
        if (result.type->kind != TYPE_FUNCTION && is_lvalue != (wanted == WANT_LVALUE)) return no_conversion;
        if (reference_relation(front, to->base, result.type) != REFERENCE_COMPATIBLE) return no_conversion;
        return direct_binding(&result, to);
    }
    Conversion conversion =
        type_is_class(to) ? find_class_copy(front, result.type, to) : find_standard(front, &result, to, 0);
    return function->function.is_explicit && conversion.rank != RANK_EXACT ? no_conversion : conversion;
}

static void add_conversion_functions(Overloads *set, Type *to, Wanted wanted, unsigned flags) {
    Front *front = set->front;
    Expr *from = set->arguments.items[0];
    DeclList functions = class_conversions(front, from->type->decl);
    for (uint32_t i = 0; i < functions.count; i++) {
        Decl *found = functions.items[i], *function = found;
        if (found->kind == DECL_TEMPLATE) {
            if (decl_entity(found)->function.is_explicit && !(flags & CONVERT_EXPLICIT)) continue;
            function = deduce_conversion(front, from->location, found, to);
        }
        if (!function || (function->function.is_explicit && !(flags & CONVERT_EXPLICIT))) continue;
        Conversion object = conversion_for_object(front, from, function, from->type->decl);
        if (object.kind == CONVERSION_NONE || !function_constraints_hold(front, function)) continue;
        if (!function_require_result(front, function, from->location)) continue;
        Conversion after = conversion_after(front, function, to, wanted);
        if (after.kind == CONVERSION_NONE) continue;
        Candidate *candidate = overloads_push(set, found);
        candidate->function = function;
        candidate->conversions[0] = object;
        candidate->result = arena_copy(&front->context->scratch, &after, sizeof after);
    }
}

static bool has_conversion_functions(Front *front, const Expr *from) {
    return type_is_class(from->type) && type_is_complete(front, from->type, from->location) &&
           from->type->decl->record.has_conversions;
}

static Conversion chosen_conversion(const Overloads *set, Type *to) {
    if (!set->best && !set->is_ambiguous) return no_conversion;
    Conversion conversion = set->best && set->best->result ? *set->best->result : (Conversion){.from = to, .to = to};
    conversion.kind = CONVERSION_USER;
    conversion.is_ambiguous = set->is_ambiguous;
    conversion.function = set->best ? set->best->function : NULL;
    return conversion;
}

static Conversion find_user(Front *front, Expr *from, Type *to, Wanted wanted, unsigned flags) {
    Lambda *lambda = type_is_class(from->type) ? from->type->decl->record.lambda : NULL;
    Decl *to_pointer = lambda ? generic_lambda_conversion(front, lambda, to) : NULL;
    if (to_pointer) return (Conversion){CONVERSION_USER, .from = to, .to = to, .function = to_pointer};
    bool by_function = has_conversion_functions(front, from);
    bool by_constructor = type_is_class(to) && type_is_complete(front, to, from->location) &&
                          (to->decl->record.has_user_constructor || to->decl->record.inherits_constructors);
    if (!by_function && !by_constructor) return no_conversion;
    context_check_stack(front->context, from->location);
    Overloads set = {.front = front, .location = from->location, .arguments = {&from, 1}, .constructed = to};
    set.first_flags = CONVERT_NO_USER;
    set.skips_explicit = true;
    overloads_begin(&set);
    if (by_function) add_conversion_functions(&set, to, wanted, flags);
    if (by_constructor) overloads_add_all(&set, class_constructors(front, to->decl));
    overloads_choose(&set);
    Conversion conversion = chosen_conversion(&set, type_without_reference(to));
    overloads_end(&set);
    return conversion;
}

// ---- References.

static bool binds_temporaries(const Type *reference) {
    return reference->kind == TYPE_RVALUE_REFERENCE || (reference->base->qualifiers & QUALIFIER_CV) == QUALIFIER_CONST;
}

static Conversion find_binding(Front *front, Expr *from, Type *reference, unsigned flags) {
    Type *referred = reference->base;
    bool is_lvalue = from->category == VALUE_LVALUE, wants_lvalue = reference->kind == TYPE_LVALUE_REFERENCE;
    ReferenceRelation relation = reference_relation(front, referred, from->type);
    if (relation == REFERENCE_COMPATIBLE) {
        bool binds = is_lvalue ? wants_lvalue || referred->kind == TYPE_FUNCTION : binds_temporaries(reference);
        return binds ? direct_binding(from, reference) : no_conversion;
    }
    if (relation == REFERENCE_RELATED) return no_conversion;

    bool may_convert = !(flags & CONVERT_NO_USER) && has_conversion_functions(front, from);
    Conversion conversion = no_conversion;
    if (may_convert && wants_lvalue) conversion = find_user(front, from, reference, WANT_LVALUE, flags);
    if (conversion.kind != CONVERSION_NONE || !binds_temporaries(reference)) return conversion;
    if (may_convert) conversion = find_user(front, from, reference, WANT_RVALUE, flags);
    if (conversion.kind != CONVERSION_NONE) return conversion;

    conversion = conversion_find(front, from, referred, flags & ~CONVERT_EXPLICIT);
    if (conversion.kind == CONVERSION_NONE) return conversion;
    Type *result = conversion.function ? conversion.function->type->base : NULL;
    if (!wants_lvalue && result && result->kind == TYPE_LVALUE_REFERENCE &&
        reference_relation(front, referred, result->base) != REFERENCE_UNRELATED)
        return no_conversion;
    return as_binding(conversion, reference, true);
}

Conversion conversion_for_object(Front *front, Expr *object, Decl *function, Decl *record) {
    if (function->is_static) return (Conversion){.is_ignored = true};
    FunctionTraits traits = function->type->function;
    bool is_rvalue = object->category != VALUE_LVALUE;
    if (!qualifiers_include(traits.qualifiers, object->type->qualifiers)) return no_conversion;
    if (traits.ref_qualifier == REF_QUALIFIER_RVALUE && !is_rvalue) return no_conversion;
    if (traits.ref_qualifier == REF_QUALIFIER_LVALUE && is_rvalue && traits.qualifiers != QUALIFIER_CONST)
        return no_conversion;
    return (Conversion){.rank = object->type->decl == record ? RANK_EXACT : RANK_CONVERSION,
                        .binds_reference = true,
                        .is_rvalue_reference = traits.ref_qualifier == REF_QUALIFIER_RVALUE,
                        .binds_rvalue = is_rvalue,
                        .lacks_ref_qualifier = traits.ref_qualifier == REF_QUALIFIER_NONE,
                        .from = object->type->unqualified,
                        .to = type_qualified(front, record->type, traits.qualifiers & QUALIFIER_CV)};
}

// ---- Lists.

static Conversion find_worst_element(Front *front, Expr *braces, Type *list, Type *element) {
    Conversion worst = {.from = element, .to = element};
    for (uint32_t i = 0; i < braces->list.count; i++) {
        Conversion conversion = conversion_find(front, braces->list.items[i], element, 0);
        if (conversion.kind == CONVERSION_NONE) return conversion;
        if (i == 0 || conversion_compare(front, &worst, &conversion) > 0) worst = conversion;
    }
    worst.list = list;
    return worst;
}

static bool list_initializes(Front *front, Expr *braces, Type *type) {
    Trap trap;
    trap_begin(front, &trap);
    front->unevaluated++;
    Expr *result = initialize_from_list(front, type, braces, 0);
    front->unevaluated--;
    return trap_end(front, &trap) && !expr_is_error(result);
}

static Conversion find_list_to_class(Front *front, Expr *braces, Type *to, unsigned flags) {
    if (!type_is_complete(front, to, braces->location) || (flags & (CONVERT_NO_USER | CONVERT_NO_USER_IN_LIST)))
        return no_conversion;
    if (to->decl->record.is_aggregate) {
        Conversion conversion = {.kind = CONVERSION_USER, .from = to, .to = to, .function = NULL};
        return list_initializes(front, braces, to) ? conversion : no_conversion;
    }
    // Like nvcc and clang, and unlike the standard, it leaves explicit constructors out.
    Overloads set = {.front = front, .location = braces->location, .skips_explicit = true};
    choose_list_constructor(&set, to, &braces);
    Conversion conversion = chosen_conversion(&set, to);
    overloads_end(&set);
    return conversion;
}

static Conversion find_from_list(Front *front, Expr *braces, Type *to, unsigned flags) {
    context_check_stack(front->context, braces->location);
    Expr *only = braces->list.count == 1 ? braces->list.items[0] : NULL;
    if (type_is_reference(to)) {
        if (only && reference_relation(front, to->base, only->type) != REFERENCE_UNRELATED)
            return find_binding(front, only, to, flags);
        if (!binds_temporaries(to)) return no_conversion;
        return as_binding(find_from_list(front, braces, to->base, flags), to, true);
    }
    to = to->unqualified;
    Type *element = initializer_list_element(front, to);
    if (element) return find_worst_element(front, braces, to, element);
    if (to->kind == TYPE_ARRAY) {
        if (only && string_initializes(to, only)) return (Conversion){.from = to, .to = to};
        if (braces->list.count > to->length) return no_conversion;
        return find_worst_element(front, braces, to, to->base);
    }
    if (type_is_class(to)) {
        Conversion copy = only ? find_class_copy(front, only->type, to) : no_conversion;
        return copy.kind != CONVERSION_NONE ? copy : find_list_to_class(front, braces, to, flags);
    }
    if (!braces->list.count && type_is_scalar(to)) return (Conversion){.from = to, .to = to};
    if (!only || only->kind == EXPR_BRACES || only->kind == EXPR_DESIGNATED) return no_conversion;
    return conversion_find(front, only, to, flags & CONVERT_NO_USER);
}

Conversion conversion_find(Front *front, Expr *from, Type *to, unsigned flags) {
    front->context->work++;
    if (from->kind == EXPR_BRACES) return find_from_list(front, from, to, flags);
    if (from->kind == EXPR_DESIGNATED) return no_conversion;
    if (from->type->kind == TYPE_OVERLOAD && !type_is_class(type_without_reference(to))) {
        Decl *function = overloaded_function_for(front, from, to);
        if (!function) return no_conversion;
        Type *type = overloaded_type(front, from, function);
        Expr chosen =
            node_stand_in(from->location, type->kind == TYPE_FUNCTION ? type_lvalue_reference(front, type) : type);
        return conversion_find(front, &chosen, to, flags);
    }
    if (type_is_reference(to)) return find_binding(front, from, to, flags);
    to = to->unqualified;
    if (!type_is_class(to) && !type_is_class(from->type)) return find_standard(front, from, to, flags);
    Conversion copy = find_class_copy(front, from->type, to);
    if (copy.kind != CONVERSION_NONE || (flags & CONVERT_NO_USER)) return copy;
    return find_user(front, from, to, WANT_VALUE, flags);
}

// ---- Ranking. Each rule is asked both ways round: it says whether `a` is better than `b`.

static Type *pointed_to(Type *type) { return type->kind == TYPE_POINTER ? type->base : type; }

// Whether `a` goes a shorter way along a chain of base classes.
static bool is_nearer_conversion(Front *front, const Conversion *a, const Conversion *b) {
    if (a->from->kind == TYPE_MEMBER_POINTER && b->from->kind == TYPE_MEMBER_POINTER)
        return a->to->kind == TYPE_MEMBER_POINTER && b->to->kind == TYPE_MEMBER_POINTER &&
               (type_is_derived_from(front, b->to->owner, a->to->owner) ||
                type_is_derived_from(front, a->from->owner, b->from->owner));
    Type *from_a = pointed_to(a->from), *from_b = pointed_to(b->from), *to_a = pointed_to(a->to),
         *to_b = pointed_to(b->to);
    if (!type_is_class(from_a) || !type_is_class(from_b)) return false;
    if (from_a->decl != from_b->decl)
        return to_a->unqualified == to_b->unqualified && type_is_derived_from(front, from_b, from_a);
    return (type_is_class(to_a) && to_b->kind == TYPE_VOID) || type_is_derived_from(front, to_a, to_b);
}

static bool is_pointer_to_bool(const Conversion *conversion) {
    return conversion->to->kind == TYPE_BOOL && !type_is_numeric(conversion->from);
}

static bool has_better_steps(Front *front, const Conversion *a, const Conversion *b) {
    if (a->rank == RANK_EXACT) return !a->adds_qualifiers && b->adds_qualifiers;
    if (a->rank == RANK_PROMOTION) return a->is_to_underlying && !b->is_to_underlying;
    return (is_pointer_to_bool(b) && !is_pointer_to_bool(a)) || is_nearer_conversion(front, a, b);
}

static bool has_better_category(const Conversion *a, const Conversion *b) {
    if (!a->binds_reference || !b->binds_reference || a->lacks_ref_qualifier || b->lacks_ref_qualifier) return false;
    if (a->to->kind == TYPE_FUNCTION) return !a->is_rvalue_reference && b->is_rvalue_reference;
    return a->is_rvalue_reference && a->binds_rvalue && !b->is_rvalue_reference;
}

static bool has_fewer_qualifiers(const Conversion *a, const Conversion *b) {
    Type *x = a->to, *y = b->to;
    if (x->unqualified == y->unqualified)
        return a->binds_reference && b->binds_reference && x != y && qualifiers_include(y->qualifiers, x->qualifiers);
    if (x->kind != y->kind || (x->kind != TYPE_POINTER && x->kind != TYPE_MEMBER_POINTER)) return false;
    return a->from->kind == x->kind && qualification_converts(x->base, y->base);
}

static int compare_standard(Front *front, const Conversion *a, const Conversion *b) {
    if (a->rank != b->rank) return b->rank - a->rank;
    if (a->to == b->to && a->from == b->from && a->is_rvalue_reference == b->is_rvalue_reference) return 0;
    int order = has_better_steps(front, a, b) - has_better_steps(front, b, a);
    if (!order) order = has_better_category(a, b) - has_better_category(b, a);
    if (!order) order = has_fewer_qualifiers(a, b) - has_fewer_qualifiers(b, a);
    return order;
}

static int compare_lists(const Conversion *a, const Conversion *b) {
    int order = (a->list && type_is_class(a->list)) - (b->list && type_is_class(b->list));
    if (order || !a->list || !b->list || a->list->kind != TYPE_ARRAY || a->list->base != b->list->base) return order;
    return (a->list->length < b->list->length) - (b->list->length < a->list->length);
}

int conversion_compare(Front *front, const Conversion *a, const Conversion *b) {
    if (a->is_ignored || b->is_ignored) return 0;
    int order = a->list || b->list ? compare_lists(a, b) : 0;
    if (order) return order;
    if (a->kind != b->kind) return b->kind - a->kind;
    if (a->kind == CONVERSION_ELLIPSIS) return 0;
    if (a->kind == CONVERSION_USER) {
        if (a->is_ambiguous || b->is_ambiguous) return 0;
        // The standard cannot order different functions or aggregates, but nvcc still prefers an rvalue reference.
        if (a->function != b->function || (!a->function && a->from != b->from))
            return has_better_category(a, b) - has_better_category(b, a);
    }
    return compare_standard(front, a, b);
}
