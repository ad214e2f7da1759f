// Overload resolution ([over.match]): gathers candidates with their conversions, and finds the best in two linear
// passes. Templates are not deduced at all once a plain function matches perfectly, since none could win.
#include "front/meaning/overload.h"

Candidate *overloads_push(Overloads *set, Decl *found) {
    Arena *scratch = &set->front->context->scratch;
    Candidate *candidate = array_extend(scratch, &set->candidates, 1);
    candidate->found = candidate->function = found;
    candidate->conversions = arena_new_array(scratch, Conversion, set->arguments.count + 1);
    return candidate;
}

static bool takes_object(const Overloads *set, Decl *found) {
    return set->mode == OVERLOAD_MEMBER || (set->mode == OVERLOAD_OPERATOR && decl_is_member(decl_entity(found)));
}

static bool refers_to_class(Type *parameter, Decl *record) {
    return type_is_reference(parameter) && type_is_class(parameter->base) && parameter->base->decl == record;
}

// Constructors that the standard keeps from acting as copy constructors.
static bool is_excluded_constructor(const Overloads *set, const Candidate *candidate) {
    Decl *function = candidate->function;
    if (!set->constructed || set->arguments.count != 1 || !function->type->parameter_count) return false;
    Type *first = function->type->parameters[0];
    if (first == set->constructed->unqualified) return true;
    Decl *inherited = function->function.inherited;
    if (!inherited || !type_is_reference(first) || !type_is_class(first->base)) return false;
    return (first->base->decl == inherited->parent ||
            type_is_derived_from(set->front, first->base, inherited->parent->type)) &&
           reference_relation(set->front, first->base, set->constructed->unqualified) != REFERENCE_UNRELATED;
}

static unsigned first_argument_flags(const Overloads *set, Decl *function) {
    bool copies = set->constructed && function->type->parameter_count &&
                  refers_to_class(function->type->parameters[0], set->constructed->decl);
    return copies ? set->first_flags : set->first_flags & CONVERT_NO_USER;
}

static CandidateFailure match_arguments(Overloads *set, Candidate *candidate, uint32_t first) {
    Front *front = set->front;
    Decl *function = candidate->function;
    Type *type = function->type;
    uint32_t count = set->arguments.count - first;
    if (count > type->parameter_count && !type->function.is_variadic) return CANDIDATE_TOO_MANY;
    if (count < type->parameter_count && count < function_required_arguments(function)) return CANDIDATE_TOO_FEW;
    if (set->skips_explicit && function->function.is_explicit) return CANDIDATE_EXPLICIT;
    if (is_excluded_constructor(set, candidate)) return CANDIDATE_EXCLUDED;
    if (candidate->found == function && !function_constraints_hold(front, function)) return CANDIDATE_CONSTRAINTS;
    for (uint32_t i = 0; i < count; i++) {
        Conversion *conversion = &candidate->conversions[first + i];
        if (i >= type->parameter_count) {
            conversion->kind = CONVERSION_ELLIPSIS;
            continue;
        }
        unsigned flags = i == 0 && set->first_flags ? first_argument_flags(set, function) : 0;
        *conversion = conversion_find(front, set->arguments.items[first + i], type->parameters[i], flags);
        candidate->failed_index = first + i;
        if (conversion->kind == CONVERSION_NONE) return CANDIDATE_BAD_ARGUMENT;
    }
    return CANDIDATE_VIABLE;
}

static CandidateFailure match_candidate(Overloads *set, Candidate *candidate) {
    Decl *found = candidate->found, *entity = decl_entity(found);
    if (entity->kind != DECL_FUNCTION || type_is_error(entity->type)) return CANDIDATE_EXCLUDED;
    if (set->written && found == entity) return CANDIDATE_EXCLUDED;
    if (set->skips_explicit && entity->function.is_explicit && !entity->function.explicit_condition)
        return CANDIDATE_EXPLICIT;
    uint32_t first = takes_object(set, found);
    if (first) {
        Expr *object = set->arguments.items[0];
        Decl *record = set->object_class ? set->object_class : object->type->decl;
        candidate->conversions[0] = conversion_for_object(set->front, object, entity, record);
        if (candidate->conversions[0].kind == CONVERSION_NONE) return CANDIDATE_BAD_ARGUMENT;
    }
    if (found != entity) {
        deduce_call(set, candidate, (ExprList){set->arguments.items + first, set->arguments.count - first});
        if (candidate->failure) {
            candidate->failed_index += candidate->failure == CANDIDATE_NOT_DEDUCED ? 0 : first;
            return candidate->failure;
        }
    }
    return match_arguments(set, candidate, first);
}

Candidate *overloads_add(Overloads *set, Decl *found) {
    Candidate *candidate = overloads_push(set, found);
    candidate->failure = match_candidate(set, candidate);
    return candidate;
}

static bool is_perfect(const Overloads *set, const Candidate *candidate) {
    if (candidate->failure || candidate->is_rewritten || candidate->result) return false;
    const FunctionDecl *function = &candidate->function->function;
    if (function->is_defaulted && function_is_deleted(set->front, candidate->function)) return false;
    for (uint32_t i = 0; i < set->arguments.count; i++) {
        const Conversion *conversion = &candidate->conversions[i];
        const Expr *argument = set->arguments.items[i];
        if (conversion->is_ignored) continue;
        if (conversion->kind != CONVERSION_STANDARD || conversion->rank != RANK_EXACT || conversion->adds_qualifiers ||
            argument->kind == EXPR_BRACES)
            return false;
        if (!conversion->binds_reference) continue;
        if (conversion->to != argument->type) return false;
        if (!conversion->lacks_ref_qualifier && conversion->is_rvalue_reference != conversion->binds_rvalue)
            return false;
    }
    return true;
}

static bool has_candidate(const Overloads *set, uint32_t count, const Decl *found) {
    for (uint32_t i = 0; i < count; i++)
        if (set->candidates.items[i].found == found) return true;
    return false;
}

void overloads_add_all(Overloads *set, DeclList found) {
    uint32_t earlier = set->candidates.count;
    bool has_templates = false, has_perfect = false;
    array_reserve(&set->front->context->scratch, &set->candidates, earlier + found.count);
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.items[i]->kind == DECL_TEMPLATE)
            has_templates = true;
        else if (!has_candidate(set, earlier, found.items[i]))
            overloads_add(set, found.items[i]);
    }
    if (!has_templates) return;
    array_for_each (candidate, &set->candidates)
        has_perfect =
            has_perfect || (candidate->found && candidate->found->kind == DECL_FUNCTION && is_perfect(set, candidate));
    for (uint32_t i = 0; i < found.count && !has_perfect; i++)
        if (found.items[i]->kind == DECL_TEMPLATE && !has_candidate(set, earlier, found.items[i]))
            overloads_add(set, found.items[i]);
}

// ---- Choosing.

static bool is_template(const Candidate *candidate) {
    return candidate->found && candidate->found->kind == DECL_TEMPLATE;
}

static int compare_guides(const Decl *a, const Decl *b) {
    // A written guide, then the copy deduction candidate, then one made from a constructor that is not a template.
    return a->is_implicit != b->is_implicit ? b->is_implicit - a->is_implicit
                                            : (int)a->member_index - (int)b->member_index;
}

static int compare_functions(const Overloads *set, const Candidate *a, const Candidate *b) {
    Front *front = set->front;
    int order = is_template(b) - is_template(a);
    if (order) return order;
    if (!a->found || !b->found) return (a->found != NULL) - (b->found != NULL); // it replaces the built-in operator
    if (is_template(a))
        order =
            compare_templates_for_call(front, a->found, b->found, set->arguments.count, set->mode != OVERLOAD_PLAIN);
    else
        order = compare_constraints(front, a->function, b->function);
    if (order) return order;
    const FunctionDecl *x = &a->function->function, *y = &b->function->function;
    if (!x->inherited != !y->inherited) return x->inherited ? -1 : 1;
    if (a->is_rewritten != b->is_rewritten) return b->is_rewritten - a->is_rewritten;
    if (a->is_reversed != b->is_reversed) return b->is_reversed - a->is_reversed;
    if (x->kind != FUNCTION_DEDUCTION_GUIDE) return 0;
    return decl_entity(a->found)->is_implicit || decl_entity(b->found)->is_implicit
               ? compare_guides(decl_entity(a->found), decl_entity(b->found))
               : 0;
}

// Two declarations of one C function, in different namespaces, are one candidate.
static bool is_same_function(const Candidate *a, const Candidate *b) {
    if (!a->function || !b->function || a->is_reversed != b->is_reversed) return false;
    return a->function == b->function ||
           (a->function->is_extern_c && b->function->is_extern_c && a->function->name == b->function->name);
}

static int compare_candidates(const Overloads *set, const Candidate *a, const Candidate *b) {
    bool a_wins = false, b_wins = false;
    for (uint32_t i = 0; i < set->arguments.count; i++) {
        int order = conversion_compare(set->front, &a->conversions[i], &b->conversions[i]);
        a_wins |= order > 0;
        b_wins |= order < 0;
    }
    // Code from before C++20 has operators that would be ambiguous with their own reversal.
    if (a_wins && b_wins && a->is_reversed != b->is_reversed && a->found && b->found)
        return b->is_reversed - a->is_reversed;
    if (a_wins || b_wins) return a_wins - b_wins;
    int order = a->result && b->result ? conversion_compare(set->front, a->result, b->result) : 0;
    return order ? order : compare_functions(set, a, b);
}

// A defaulted move constructor or assignment that is deleted takes no part.
static bool is_ignored_move(Front *front, Decl *function) {
    SpecialMember special = function->function.special;
    return function->function.is_defaulted &&
           (special == SPECIAL_MOVE_CONSTRUCTOR || special == SPECIAL_MOVE_ASSIGNMENT) &&
           function_is_deleted(front, function);
}

Candidate *overloads_choose(Overloads *set) {
    Candidate *best = NULL;
    array_for_each (candidate, &set->candidates) {
        if (!candidate->failure && candidate->function && is_ignored_move(set->front, candidate->function))
            candidate->failure = CANDIDATE_EXCLUDED;
        if (!candidate->failure && (!best || compare_candidates(set, candidate, best) > 0)) best = candidate;
    }
    set->is_ambiguous = false;
    array_for_each (candidate, &set->candidates) {
        if (candidate == best || candidate->failure || is_same_function(best, candidate)) continue;
        if (compare_candidates(set, best, candidate) <= 0) set->is_ambiguous = true;
    }
    return set->best = set->is_ambiguous ? NULL : best;
}

// ---- Constructors.

Candidate *choose_constructor(Overloads *set, Type *type, unsigned flags) {
    overloads_begin(set);
    set->constructed = type;
    set->skips_explicit = !(flags & INITIALIZE_DIRECT);
    if ((flags & INITIALIZE_DIRECT) && set->arguments.count == 1) set->first_flags |= CONVERT_EXPLICIT;
    overloads_add_all(set, class_constructors(set->front, type->decl));
    return overloads_choose(set);
}

static bool is_initializer_list_constructor(Front *front, Decl *function) {
    return function->type->kind == TYPE_FUNCTION && function->type->parameter_count &&
           initializer_list_element(front, type_without_reference(function->type->parameters[0])) &&
           function_required_arguments(function) <= 1;
}

Candidate *choose_list_constructor(Overloads *set, Type *type, Expr **braces) {
    Front *front = set->front;
    ExprList elements = (*braces)->list;
    DeclList constructors = class_constructors(front, type->decl);
    overloads_begin(set);
    set->constructed = type;
    if (!elements.count) {
        overloads_add_all(set, constructors);
        if (overloads_choose(set) || set->is_ambiguous) return set->best;
        set->candidates.count = 0;
    }
    set->arguments = (ExprList){braces, 1};
    for (uint32_t i = 0; i < constructors.count; i++)
        if (is_initializer_list_constructor(front, decl_entity(constructors.items[i])))
            overloads_add(set, constructors.items[i]);
    if (overloads_choose(set) || set->is_ambiguous) return set->best;
    set->candidates.count = 0;
    set->arguments = elements;
    if (elements.count == 1 && elements.items[0]->kind == EXPR_BRACES) set->first_flags = CONVERT_NO_USER_IN_LIST;
    overloads_add_all(set, constructors);
    return overloads_choose(set);
}

Decl *select_special_member(Front *front, Decl *record, SpecialMember member, unsigned argument_qualifiers) {
    if (member == SPECIAL_DESTRUCTOR) return class_destructor(front, record);
    bool moves = member == SPECIAL_MOVE_CONSTRUCTOR || member == SPECIAL_MOVE_ASSIGNMENT;
    Expr object = node_stand_in(record->location, type_lvalue_reference(front, record->type));
    Expr source = object;
    source.type = type_qualified(front, record->type, argument_qualifiers);
    source.category = moves ? VALUE_XVALUE : VALUE_LVALUE;
    Expr *operands[] = {&object, &source};
    Overloads set = {.front = front, .location = record->location};
    if (member == SPECIAL_COPY_ASSIGNMENT || member == SPECIAL_MOVE_ASSIGNMENT) {
        set.mode = OVERLOAD_MEMBER;
        set.arguments = (ExprList){operands, 2};
        DeclList found = lookup_in_class(front, record, front->names.assign, LOOKUP_ORDINARY).found;
        overloads_begin(&set);
        overloads_add_all(&set, found);
        overloads_choose(&set);
    } else {
        set.arguments = (ExprList){operands + 1, member != SPECIAL_DEFAULT_CONSTRUCTOR};
        choose_constructor(&set, record->type, INITIALIZE_DIRECT);
    }
    Decl *function = set.best ? set.best->function : NULL;
    overloads_end(&set);
    return function;
}

// ---- The address of an overloaded function ([over.over]).

const NameReference *overloaded_name(const Expr *overloaded) {
    if (overloaded->kind == EXPR_ADDRESS) overloaded = overloaded->operand;
    return overloaded->kind == EXPR_ACCESS ? overloaded->access.name : overloaded->name;
}

static Type *wanted_function_type(Type *target) {
    if (!target) return NULL;
    target = type_without_reference(target);
    if (target->kind == TYPE_POINTER || target->kind == TYPE_MEMBER_POINTER) target = target->base;
    return target->kind == TYPE_FUNCTION ? target : NULL;
}

static Decl *function_of_type(Front *front, const NameReference *name, Decl *found, Type *wanted) {
    Decl *function = found;
    if (found->kind == DECL_TEMPLATE)
        function = wanted || name->arguments ? deduce_from_function_type(front, found, name->arguments, wanted) : NULL;
    else if (name->arguments || found->kind != DECL_FUNCTION || !function_constraints_hold(front, found))
        return NULL;
    if (!function || !function_require_result(front, function, name->location)) return NULL;
    function_is_noexcept(front, function);
    return !wanted || function->type == wanted || function_drops_noexcept(front, function->type, wanted) ? function
                                                                                                         : NULL;
}

static int compare_for_address(Front *front, Decl *a, Decl *b) {
    if (a->kind != b->kind) return a->kind == DECL_FUNCTION ? 1 : -1;
    return a->kind == DECL_TEMPLATE ? compare_function_templates(front, a, b) : compare_constraints(front, a, b);
}

Decl *overloaded_function_for(Front *front, Expr *overloaded, Type *target) {
    if (overloaded->kind == EXPR_MEMBER_AT) return NULL;
    const NameReference *name = overloaded_name(overloaded);
    Type *wanted = wanted_function_type(target);
    bool allows_members = overloaded->kind == EXPR_ADDRESS && overloaded->operand->kind == EXPR_NAME && name->qualifier;
    Decl *best = NULL, *best_found = NULL;
    bool is_ambiguous = false;
    for (uint32_t i = 0; i < name->lookup.found.count; i++) {
        Decl *found = name->lookup.found.items[i];
        bool is_member = function_has_this(decl_entity(found));
        if (is_member && !allows_members) continue;
        if (wanted && is_member != (type_without_reference(target)->kind == TYPE_MEMBER_POINTER)) continue;
        if (!wanted && !name->arguments && found->kind == DECL_TEMPLATE && name->lookup.found.count > 1) return NULL;
        Decl *function = function_of_type(front, name, found, wanted);
        if (!function || function == best) continue;
        int order = !best ? 1 : wanted ? compare_for_address(front, found, best_found) : 0;
        if (order >= 0) is_ambiguous = order == 0;
        if (order > 0) best = function, best_found = found;
    }
    return is_ambiguous ? NULL : best;
}

Type *overloaded_type(Front *front, const Expr *overloaded, Decl *function) {
    if (overloaded->kind != EXPR_ADDRESS) return function->type;
    return function_has_this(function) ? type_member_pointer(front, function->type, function->parent->type)
                                       : type_pointer(front, function->type);
}

Expr *overloaded_resolve(Front *front, Expr *overloaded, Decl *function) {
    const NameReference *name = overloaded_name(overloaded);
    SourceLocation location = overloaded->location;
    if (name->lookup.naming_class && !check_member_access(front, function, name->lookup.naming_class, location))
        return expr_error(front);
    if (!function_use(front, location, function)) return expr_error(front);
    Expr *expr = node_function(front, location, function);
    if (overloaded->kind != EXPR_ADDRESS) {
        expr->flags = overloaded->flags & EXPR_IS_PARENTHESIZED;
        return expr;
    }
    if (!function_has_this(function)) return node_address(front, expr);
    expr->kind = EXPR_MEMBER_POINTER;
    expr->category = VALUE_PRVALUE;
    expr->type = overloaded_type(front, overloaded, function);
    return expr;
}
