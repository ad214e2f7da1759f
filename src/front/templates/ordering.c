// Partial specializations, and the partial ordering of templates ([temp.func.order]): one is at least as specialized as
// another if the other's parameters can be deduced from it.
#include "front/templates/deduce.h"

// An alias that ignores its arguments, as void_t does, counts as what it stands for.
static bool same_arguments(Front *front, const TemplateArguments *a, const TemplateArguments *b) {
    if (a->count != b->count) return false;
    for (uint32_t i = 0; i < a->count; i++) {
        TemplateArgument x = a->items[i], y = b->items[i];
        if (x.kind == ARGUMENT_TYPE) x.type = type_expand_alias(front, x.type);
        if (y.kind == ARGUMENT_TYPE) y.type = type_expand_alias(front, y.type);
        if (!argument_equivalent(front, &x, &y)) return false;
    }
    return true;
}

// Whether the partial specialization's arguments, with what was deduced, give `actual` again.
static bool reproduces(Deduction *deduction, TemplateArguments *actual) {
    Front *front = deduction->front;
    Decl *partial = deduction->generic;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, partial, partial->location);
    TemplateArguments *again =
        substitute_arguments(front, deduction_substitution(deduction), partial->generic.entity->arguments);
    if (again && again != actual) again = convert_template_arguments(front, partial->primary, again, partial->location);
    activity_end(front, &activity);
    return again && (again == actual || same_arguments(front, again, actual));
}

static bool match_partial(Front *front, Decl *partial, TemplateArguments *actual, TemplateArguments **deduced,
                          bool is_ordering) {
    ArenaMark mark = scratch_mark(front);
    Deduction deduction = deduction_begin(front, partial, partial->location);
    deduction.is_ordering = is_ordering;
    Trap trap;
    trap_begin(front, &trap);
    uint32_t failed_index;
    bool matches = deduce_arguments(&deduction, partial->generic.entity->arguments, actual) &&
                   !deduction_finish(&deduction, deduced, &failed_index) &&
                   (!(deduction.has_skipped || is_ordering) || reproduces(&deduction, actual));
    scratch_release(front, mark);
    return trap_end(front, &trap) && matches;
}

bool deduce_partial(Front *front, Decl *partial, TemplateArguments *actual, TemplateArguments **deduced) {
    return match_partial(front, partial, actual, deduced, false);
}

int compare_partials(Front *front, Decl *a, Decl *b) {
    TemplateArguments *deduced;
    bool a_fits = match_partial(front, b, a->generic.entity->arguments, &deduced, true);
    bool b_fits = match_partial(front, a, b->generic.entity->arguments, &deduced, true);
    return a_fits && b_fits ? compare_constraints(front, a, b) : a_fits - b_fits;
}

// ---- Function templates.

typedef struct {
    Decl *generic;
    TypeList declared, bare; // the types that take part: as declared, and without references and qualifiers
} Contender;

static Type *pattern_of(Type *type) { return type->kind == TYPE_EXPANSION ? type->base : type; }

// `leading`, if any, comes before the parameters from `first` on.
static Contender contender(Front *front, Decl *generic, Type *leading, uint32_t first, uint32_t count) {
    Type *type = decl_entity(generic)->type;
    uint32_t end = MIN(type->parameter_count, count);
    Contender result = {
        generic, {scratch_array(front, Type *, end + 1), 0}, {scratch_array(front, Type *, end + 1), 0}};
    if (leading) result.declared.items[result.declared.count++] = leading;
    for (uint32_t i = first; i < end; i++) result.declared.items[result.declared.count++] = type->parameters[i];
    for (; result.bare.count < result.declared.count; result.bare.count++) {
        Type *declared = result.declared.items[result.bare.count];
        Type *bare = type_without_reference(type_expand_alias(front, pattern_of(declared)));
        bare = type_expand_alias(front, bare)->unqualified;
        result.bare.items[result.bare.count] = declared->kind == TYPE_EXPANSION ? type_expansion(front, bare) : bare;
    }
    return result;
}

static bool pair_deduces(Front *front, const Contender *pattern, uint32_t i, const Contender *actual, uint32_t j) {
    Deduction deduction = deduction_begin(front, pattern->generic, 0);
    deduction.is_ordering = true;
    return deduce_type(&deduction, pattern_of(pattern->bare.items[i]), pattern_of(actual->bare.items[j]), 0);
}

// Where two references refer to equally specialized types, an lvalue reference wins, and then the more qualified.
static bool loses_on_references(Front *front, const Contender *a, const Contender *b) {
    for (uint32_t i = 0; i < a->declared.count && b->declared.count; i++) {
        uint32_t j = MIN(i, b->declared.count - 1);
        Type *x = pattern_of(a->declared.items[i]), *y = pattern_of(b->declared.items[j]);
        if (!type_is_reference(x) || !type_is_reference(y)) continue;
        bool loses = x->kind != y->kind ? y->kind == TYPE_LVALUE_REFERENCE
                                        : x->base->qualifiers != y->base->qualifiers &&
                                              qualifiers_include(y->base->qualifiers, x->base->qualifiers);
        bool is_same_shape =
            (a->declared.items[i]->kind == TYPE_EXPANSION) == (b->declared.items[j]->kind == TYPE_EXPANSION);
        if (loses && is_same_shape && pair_deduces(front, a, i, b, j) && pair_deduces(front, b, j, a, i)) return true;
    }
    return false;
}

// Whether the parts of `b` that deduce nothing come out as they are in `a`.
static bool agrees_in_full(Deduction *deduction, const Contender *a, const Contender *b) {
    Front *front = deduction->front;
    Substitution *substitution = deduction_substitution(deduction);
    for (uint32_t i = 0; i < MIN(a->bare.count, b->bare.count) && b->bare.items[i]->kind != TYPE_EXPANSION; i++)
        if (!type_equivalent(front, substitute_type(front, substitution, b->bare.items[i]), a->bare.items[i]))
            return false;
    return true;
}

static bool is_as_specialized(Front *front, const Contender *a, const Contender *b, bool in_full) {
    Deduction deduction = deduction_begin(front, b->generic, b->generic->location);
    deduction.is_ordering = true;
    TypeList patterns = b->bare, actuals = a->bare;
    bool is_open = patterns.count && patterns.items[patterns.count - 1]->kind == TYPE_EXPANSION;
    if (!is_open) actuals.count = MIN(actuals.count, patterns.count);
    if (patterns.count > actuals.count + is_open) patterns.count = actuals.count; // the rest have default arguments
    if (!deduce_parameter_types(&deduction, patterns, actuals) || loses_on_references(front, a, b)) return false;
    return !in_full || !deduction.has_skipped || agrees_in_full(&deduction, a, b);
}

static bool ends_in_pack(Decl *generic) {
    const Type *type = decl_entity(generic)->type;
    return type->parameter_count && type->parameters[type->parameter_count - 1]->kind == TYPE_EXPANSION;
}

static int compare_contenders(Front *front, const Contender *a, const Contender *b) {
    Trap trap;
    trap_begin(front, &trap);
    bool a_fits = is_as_specialized(front, a, b, false), b_fits = is_as_specialized(front, b, a, false);
    int order = a_fits - b_fits;
    if (a_fits && b_fits) {
        order = ends_in_pack(b->generic) - ends_in_pack(a->generic);
        if (!order) order = is_as_specialized(front, a, b, true) - is_as_specialized(front, b, a, true);
        if (!order) order = compare_constraints(front, a->generic, b->generic);
    }
    trap_end(front, &trap);
    return order;
}

int compare_function_templates(Front *front, Decl *a, Decl *b) {
    ArenaMark mark = scratch_mark(front);
    Contender x = contender(front, a, decl_entity(a)->type->base, 0, UINT32_MAX);
    Contender y = contender(front, b, decl_entity(b)->type->base, 0, UINT32_MAX);
    int order = compare_contenders(front, &x, &y);
    scratch_release(front, mark);
    return order;
}

// The first operand counts only to break a tie.
static int compare_member_with_other(Front *front, Decl *member, Decl *other, uint32_t argument_count) {
    Contender x = contender(front, member, NULL, 0, argument_count - 1);
    Contender y = contender(front, other, NULL, 1, argument_count);
    int order = compare_contenders(front, &x, &y);
    if (order) return order;
    Type *object = type_qualified(front, member->parent->type, decl_entity(member)->type->function.qualifiers);
    x = contender(front, member, type_lvalue_reference(front, object), 0, argument_count - 1);
    y = contender(front, other, NULL, 0, argument_count);
    return compare_contenders(front, &x, &y);
}

int compare_templates_for_call(Front *front, Decl *a, Decl *b, uint32_t argument_count, bool has_object) {
    if (decl_entity(a)->function.kind == FUNCTION_CONVERSION && decl_entity(b)->function.kind == FUNCTION_CONVERSION)
        return compare_function_templates(front, a, b);
    bool a_takes_object = has_object && decl_is_member(a), b_takes_object = has_object && decl_is_member(b);
    ArenaMark mark = scratch_mark(front);
    int order;
    if (a_takes_object == b_takes_object) {
        Contender x = contender(front, a, NULL, 0, argument_count - a_takes_object);
        Contender y = contender(front, b, NULL, 0, argument_count - b_takes_object);
        order = compare_contenders(front, &x, &y);
    } else {
        order = a_takes_object ? compare_member_with_other(front, a, b, argument_count)
                               : -compare_member_with_other(front, b, a, argument_count);
    }
    scratch_release(front, mark);
    return order;
}
