// Concepts, requires-expressions, the satisfaction of constraints and their subsumption ([temp.constr]).
#include "front/constant/constant.h"
#include "front/meaning/overload.h"

static bool is_logical(const Expr *clause) {
    return clause->kind == EXPR_WRITTEN_BINARY && (clause->op == OPERATOR_AND || clause->op == OPERATOR_OR);
}

bool constraints_satisfied(Front *front, Substitution *substitution, Expr *clause) {
    context_check_stack(front->context, clause->location);
    if (is_logical(clause)) {
        bool left = constraints_satisfied(front, substitution, clause->binary.left);
        return left == (clause->op == OPERATOR_OR) ? left
                                                   : constraints_satisfied(front, substitution, clause->binary.right);
    }
    Trap trap;
    trap_begin(front, &trap);
    front->constant++;
    Expr *atom = expr_to_bool(front, substitution ? substitute_expr(front, substitution, clause) : clause);
    WideInteger value = expr_is_dependent(atom);
    if (!value) constant_integer(front, atom, "the constraint", &value);
    front->constant--;
    return trap_end(front, &trap) && value;
}

bool function_constraints_hold(Front *front, Decl *function) {
    Expr *clause = function->function.requires_clause;
    if (!clause) return true;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, function, function->location);
    bool holds = constraints_satisfied(front, function->substitution, clause);
    activity_end(front, &activity);
    return holds;
}

Expr *expr_concept(Front *front, SourceLocation location, Decl *generic, TemplateArguments *written) {
    if (flags_of_holds(written->holds)) {
        DeclList found = {0};
        decl_list_add(front, &found, generic);
        return expr_name(front, &(NameReference){generic->name, location, .arguments = written, .lookup.found = found});
    }
    TemplateArguments *arguments = convert_template_arguments(front, generic, written, location);
    if (!arguments) return expr_error(front);
    Map *known = &expression_state(front)->satisfied_concepts;
    uint64_t key = map_pair_key(generic->id, arguments->id), answer = map_get(known, key);
    if (!answer) {
        Activity activity;
        activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, generic, location);
        Substitution *substitution = substitution_new(front, NULL, generic->generic.parameters->depth, arguments);
        substitution->location = location;
        answer = 1 + constraints_satisfied(front, substitution, generic->generic.entity->constraint);
        activity_end(front, &activity);
        map_put(&front->context->arena, known, key, answer);
    }
    return node_bool(front, location, answer - 1);
}

Expr *apply_constraint(Front *front, const NameReference *concept, Type *type) {
    uint32_t count = concept->arguments ? concept->arguments->count : 0;
    TemplateArgument *arguments = front_new_array(front, TemplateArgument, count + 1);
    for (uint32_t i = 0; i <= count; i++) arguments[i] = i ? concept->arguments->items[i - 1] : argument_of_type(type);
    return expr_concept(front, concept->location, concept->lookup.found.items[0],
                        arguments_intern(front, arguments, count + 1));
}

// ---- requires-expressions.

static unsigned requirement_flags(const Requirement *requirement) {
    const TemplateArguments *arguments = requirement->result ? requirement->result->arguments : NULL;
    return expr_flags(requirement->expr) |
           flags_of_holds((requirement->type ? requirement->type->holds : 0) | (arguments ? arguments->holds : 0));
}

// Of one that is not dependent. Needs a trap.
static bool requirement_holds(Front *front, const Requirement *requirement) {
    if (requirement->kind == REQUIRE_TYPE) return !type_is_error(requirement->type);
    if (requirement->kind == REQUIRE_NESTED) return constraints_satisfied(front, NULL, requirement->expr);
    Expr *expr = expr_settle(front, requirement->expr);
    if (expr_is_error(expr) || (requirement->is_noexcept && expr_may_throw(front, convert_to_void(front, expr))))
        return false;
    if (!requirement->result) return !expr_is_error(convert_to_void(front, expr));
    const Expr *holds =
        apply_constraint(front, requirement->result, expr_decltype(front, expr_parenthesize(front, expr)));
    return holds->kind == EXPR_INTEGER && holds->integer;
}

Expr *expr_requires(Front *front, SourceLocation location, const Requirements *requirements) {
    unsigned flags = 0;
    for (uint32_t i = 0; i < requirements->parameter_count; i++)
        flags |= flags_of_holds(requirements->parameters[i]->type->holds);
    for (uint32_t i = 0; i < requirements->count; i++) flags |= requirement_flags(&requirements->items[i]);
    if (!flags) return substitute_requirements(front, substitution_new(front, NULL, 0, NULL), location, requirements);
    Expr *expr = node_written(front, EXPR_REQUIRES, location, flags);
    expr->requirements = requirements;
    return expr;
}

// Returns false if it is known not to hold.
static bool substitute_requirement(Front *front, Substitution *substitution, Requirement *requirement,
                                   bool is_partial) {
    if (requirement->kind == REQUIRE_NESTED && !is_partial)
        return constraints_satisfied(front, substitution, requirement->expr);
    if (requirement->type) requirement->type = substitute_type(front, substitution, requirement->type);
    if (requirement->expr) requirement->expr = substitute_expr(front, substitution, requirement->expr);
    if (requirement->result && requirement->result->arguments) {
        NameReference concept = *requirement->result;
        concept.arguments = substitute_arguments(front, substitution, concept.arguments);
        if (!concept.arguments) return false;
        requirement->result = name_keep(front, &concept);
    }
    return !front->trap->failed && (requirement_flags(requirement) || requirement_holds(front, requirement));
}

static bool has_dependent_arguments(const Substitution *substitution) {
    for (uint32_t i = 0; i < substitution->level_count; i++) {
        const TemplateArguments *level = substitution->levels[i];
        if (!level || (level->holds & HOLDS_DEPENDENT)) return true;
    }
    return false;
}

Expr *substitute_requirements(Front *front, Substitution *outer, SourceLocation location, const Requirements *pattern) {
    Substitution substitution = *outer;
    substitution_open_locals(front, &substitution);
    Trap trap;
    trap_begin(front, &trap);
    front->unevaluated++;
    DeclList parameters = {0};
    bool holds = instantiate_parameters(front, &substitution, (DeclList){pattern->parameters, pattern->parameter_count},
                                        front->context_decl, &parameters);
    bool is_partial = has_dependent_arguments(outer);
    Array(Requirement) open = {0};
    for (uint32_t i = 0; i < pattern->count && holds; i++) {
        Requirement requirement = pattern->items[i];
        holds = substitute_requirement(front, &substitution, &requirement, is_partial);
        if (holds && requirement_flags(&requirement) && (is_partial || requirement.kind != REQUIRE_NESTED))
            array_push(&front->context->arena, &open, requirement);
    }
    front->unevaluated--;
    holds &= trap_end(front, &trap);
    if (!holds || !open.count) return node_bool(front, location, holds);
    Requirements *rest = front_new(front, Requirements);
    *rest = (Requirements){parameters.items, open.items, parameters.count, open.count};
    return expr_requires(front, location, rest);
}

// ---- Subsumption.

// A conjunction or disjunction; or an atom, with the arguments of the concept that it stands in.
typedef struct Normal {
    Operator op;
    const struct Normal *left, *right;
    const Expr *atom;
    TemplateArguments *arguments;
} Normal;

static const Normal *normal_new(Front *front, Normal normal) {
    return arena_copy(&front->context->scratch, &normal, sizeof normal);
}

static const Normal *normalize(Front *front, const Expr *clause, Substitution *substitution) {
    if (is_logical(clause))
        return normal_new(front, (Normal){clause->op, normalize(front, clause->binary.left, substitution),
                                          normalize(front, clause->binary.right, substitution)});
    const NameReference *name =
        clause->kind == EXPR_NAME && clause->name->arguments && clause->name->lookup.found.count ? clause->name : NULL;
    Decl *generic =
        name && decl_entity(name->lookup.found.items[0])->kind == DECL_CONCEPT ? name->lookup.found.items[0] : NULL;
    TemplateArguments *arguments = !generic       ? NULL
                                   : substitution ? substitute_arguments(front, substitution, name->arguments)
                                                  : name->arguments;
    if (arguments) arguments = convert_template_arguments(front, generic, arguments, clause->location);
    if (arguments)
        return normalize(front, generic->generic.entity->constraint, substitution_new(front, NULL, 0, arguments));
    return normal_new(front, (Normal){.atom = clause, .arguments = substitution ? substitution->levels[0] : NULL});
}

static bool subsumes(Front *front, const Normal *p, const Normal *q) {
    if (q->op == OPERATOR_AND) return subsumes(front, p, q->left) && subsumes(front, p, q->right);
    if (p->op == OPERATOR_OR) return subsumes(front, p->left, q) && subsumes(front, p->right, q);
    if (q->op == OPERATOR_OR && (subsumes(front, p, q->left) || subsumes(front, p, q->right))) return true;
    if (p->op == OPERATOR_AND) return subsumes(front, p->left, q) || subsumes(front, p->right, q);
    return p->atom == q->atom &&
           (p->arguments == q->arguments ||
            (p->arguments && q->arguments && arguments_equivalent(front, p->arguments, q->arguments)));
}

static const Normal *associated_constraints(Front *front, Decl *decl) {
    const Expr *head = decl->kind == DECL_TEMPLATE ? decl->generic.parameters->requires_clause : NULL;
    const Expr *tail = decl_is_function(decl) ? decl_entity(decl)->function.requires_clause : NULL;
    if (head && tail)
        return normal_new(front, (Normal){OPERATOR_AND, normalize(front, head, NULL), normalize(front, tail, NULL)});
    return head || tail ? normalize(front, head ? head : tail, NULL) : NULL;
}

int compare_constraints(Front *front, Decl *a, Decl *b) {
    ArenaMark mark = scratch_mark(front);
    Trap trap;
    trap_begin(front, &trap);
    const Normal *p = associated_constraints(front, a), *q = associated_constraints(front, b);
    int order = p && q ? subsumes(front, p, q) - subsumes(front, q, p) : !q - !p;
    trap_end(front, &trap);
    scratch_release(front, mark);
    return order;
}
