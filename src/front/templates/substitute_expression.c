// Substitution into expressions: each written form is built again, by the constructor that made it, from substituted
// operands. What is not dependent is shared.
#include "front/meaning/analysis.h"
#include "front/tables.h"

Expr *expr_expansion(Front *front, SourceLocation location, Expr *pattern) {
    if (expr_is_error(pattern)) return pattern;
    if (!(pattern->flags & EXPR_HAS_PACK))
        return expr_fail(front, location, "'...' follows an expression that names no parameter pack");
    Expr *expr = node_written(front, EXPR_EXPANSION, location, 0);
    expr->operand = pattern;
    return expr;
}

static Expr *pack_size_of(Front *front, SourceLocation location, Type *type, Expr *operand) {
    Expr *expr = node_typed(front, EXPR_PACK_SIZE, location, 0, type, operand);
    expr->flags = EXPR_IS_DEPENDENT;
    return expr;
}

Expr *expr_pack_size(Front *front, SourceLocation location, Decl *pack) {
    if (!pack->is_pack) return expr_fail(front, location, "%N is not a parameter pack", pack->name);
    if (decl_as_type(pack)) return pack_size_of(front, location, decl_as_type(pack), NULL);
    front->unevaluated++;
    Expr *operand = expr_of_declaration(front, location, pack);
    front->unevaluated--;
    return expr_is_error(operand) ? operand : pack_size_of(front, location, NULL, operand);
}

Expr *substitute_optional(Front *front, Substitution *substitution, Expr *expr) {
    return expr ? substitute_expr(front, substitution, expr) : NULL;
}

static Type *substitute_type_at(Front *front, const Substitution *substitution, Type *type, SourceLocation location) {
    if (!type) return NULL;
    Substitution located = *substitution;
    located.location = location;
    return substitute_type(front, &located, type);
}

// ---- Packs.

typedef struct {
    PackSearch search;
    int32_t length;
} Expansion;

static Expansion expansion_of(Front *front, Substitution *substitution, Type *type, Expr *pattern) {
    Expansion expansion = {{substitution}};
    if (type)
        pack_search_type(front, &expansion.search, type);
    else
        pack_search_expr(front, &expansion.search, pattern);
    expansion.length = pack_search_length(front, &expansion.search);
    return expansion;
}

static Expr *substitute_element(Front *front, const Substitution *substitution, Expr *pattern, int32_t index) {
    Substitution element = *substitution;
    element.pack_index = index;
    return substitute_expr(front, &element, pattern);
}

bool substitute_list(Front *front, Substitution *substitution, ExprList patterns, ExprList *result) {
    Array(Expr *) items = {0};
    Arena *arena = &front->context->arena;
    items.items = arena_allocate(arena, patterns.count * sizeof(Expr *));
    items.capacity = patterns.count;
    for (uint32_t i = 0; i < patterns.count; i++) {
        Expr *pattern = patterns.items[i];
        bool expands = pattern->kind == EXPR_EXPANSION;
        Expansion expansion =
            expands ? expansion_of(front, substitution, NULL, pattern->operand) : (Expansion){.length = 1};
        if (expansion.length == EXPANSION_FAILED) return false;
        bool is_kept = expansion.length == EXPANSION_KEPT;
        for (int32_t j = 0; j < (is_kept ? 1 : expansion.length); j++) {
            Expr *item = expands ? substitute_element(front, substitution, pattern->operand, is_kept ? -1 : j)
                                 : substitute_expr(front, substitution, pattern);
            if (expands && (is_kept || pack_element_is_expansion(&expansion.search, j)))
                item = expr_expansion(front, pattern->location, item);
            if (expr_is_error(item)) return false;
            array_push(arena, &items, item);
        }
    }
    *result = (ExprList){items.items, items.count};
    return true;
}

static Expr *kept_pack_size(Front *front, const Substitution *substitution, const Expr *pattern, int32_t index) {
    Substitution element = *substitution;
    element.pack_index = index;
    return pack_size_of(front, pattern->location,
                        substitute_type_at(front, &element, pattern->typed.written, pattern->location),
                        substitute_optional(front, &element, pattern->typed.operand));
}

// The size of {A, B, Cs...} is 2 + sizeof...(Cs).
static Expr *substitute_pack_size(Front *front, Substitution *substitution, Expr *pattern) {
    Expansion expansion = expansion_of(front, substitution, pattern->typed.written, pattern->typed.operand);
    if (expansion.length == EXPANSION_FAILED) return expr_error(front);
    if (expansion.length == EXPANSION_KEPT) return kept_pack_size(front, substitution, pattern, -1);
    Expr *sum = NULL;
    uint64_t fixed = 0;
    for (int32_t i = 0; i < expansion.length; i++) {
        Expr *part =
            pack_element_is_expansion(&expansion.search, i) ? kept_pack_size(front, substitution, pattern, i) : NULL;
        if (!part)
            fixed++;
        else
            sum = sum ? resolve_binary(front, pattern->location, OPERATOR_ADD, sum, part, &(DeclList){0}) : part;
    }
    Expr *count = expr_integer(front, pattern->location, front->types[TYPE_UNSIGNED_LONG], fixed);
    return !sum     ? count
           : !fixed ? sum
                    : resolve_binary(front, pattern->location, OPERATOR_ADD, sum, count, &(DeclList){0});
}

static Expr *empty_fold(Front *front, const Expr *fold) {
    if (fold->op == OPERATOR_AND || fold->op == OPERATOR_OR)
        return node_bool(front, fold->location, fold->op == OPERATOR_AND);
    if (fold->op == OPERATOR_COMMA)
        return node_new(front, EXPR_ZERO, fold->location, front->types[TYPE_VOID], VALUE_PRVALUE);
    return expr_fail(front, fold->location, "a fold over '%s' needs a pack that is not empty",
                     operator_spelling(fold->op));
}

static Expr *substitute_fold(Front *front, Substitution *substitution, Expr *fold) {
    bool is_rightward = expr_flags(fold->written.left) & EXPR_HAS_PACK; // (pack op ... op initial)
    Expr *pattern = is_rightward ? fold->written.left : fold->written.right;
    Expr *result = substitute_optional(front, substitution, is_rightward ? fold->written.right : fold->written.left);
    Expansion expansion = expansion_of(front, substitution, NULL, pattern);
    if (expansion.length == EXPANSION_FAILED) return expr_error(front);
    bool is_kept = expansion.length == EXPANSION_KEPT;
    for (int32_t i = 0; i < (is_kept ? 1 : expansion.length) && !(result && expr_is_error(result)); i++) {
        int32_t index = is_kept ? -1 : is_rightward ? expansion.length - 1 - i : i;
        Expr *element = substitute_element(front, substitution, pattern, index);
        Expr *left = is_rightward ? element : result, *right = is_rightward ? result : element;
        if (is_kept || pack_element_is_expansion(&expansion.search, index))
            result = resolve_fold(front, fold->location, fold->op, left, right, &fold->written.visible);
        else
            result =
                result ? resolve_binary(front, fold->location, fold->op, left, right, &fold->written.visible) : element;
    }
    return result ? expr_parenthesize(front, result) : empty_fold(front, fold);
}

// ---- Names.

static Expr *substitute_parameter(Front *front, Substitution *substitution, Expr *expr) {
    const TemplateArgument *argument = substitution_argument(substitution, expr->decl->parameter.position);
    if (argument && argument->kind == ARGUMENT_PACK) {
        TemplateArgument whole = argument_of_expression(expr), single;
        // Its only element, if that is an expansion; and else the pack stays, which substitute_argument notes.
        if (argument->pack->count == 1 && argument->pack->items[0].is_expansion &&
            substitute_argument(front, substitution, &whole, &single))
            return single.kind == ARGUMENT_EXPRESSION ? single.expr : expr;
        front->tables->has_lost_pack = true;
        return expr;
    }
    switch (argument ? argument->kind : ARGUMENT_NONE) {
    case ARGUMENT_INTEGER:
    case ARGUMENT_ADDRESS:
    case ARGUMENT_EXPRESSION: return expr_of_argument(front, expr->location, argument);
    case ARGUMENT_NONE: return expr;
    default: return expr_fail(front, expr->location, "the argument for %N is not a value", expr->decl->name);
    }
}

static Expr *substitute_variable(Front *front, Substitution *substitution, Expr *expr) {
    Decl *decl = substitute_decl(front, substitution, expr->decl);
    if (!decl) return expr_error(front);
    if (decl->kind == DECL_PACK && (uint32_t)substitution->pack_index < decl->pack.count)
        decl = decl->pack.items[substitution->pack_index];
    if (decl->kind != DECL_PACK) return expr_of_declaration(front, expr->location, decl);
    front->tables->has_lost_pack = true;
    return expr;
}

static bool substitute_found(Front *front, Substitution *substitution, NameReference *name) {
    Lookup *lookup = &name->lookup;
    if (lookup->naming_class && lookup->naming_class->is_templated) {
        Decl *record = substitute_decl(front, substitution, lookup->naming_class);
        if (!record || record->is_templated) return record;
        // One member is found by its place; overloads, which using-declarations may add to, by their name.
        if (lookup->found.count != 1 || decl_is_function(lookup->found.items[0])) {
            *lookup = lookup_in_type(front, record->type, name->name, LOOKUP_ORDINARY, name->location);
            return true;
        }
        lookup->naming_class = record;
    }
    DeclList patterns = lookup->found;
    for (uint32_t i = 0; i < patterns.count; i++) {
        if (!patterns.items[i]->is_templated) continue;
        if (patterns.items[i]->kind == DECL_FUNCTION && !decl_is_member(patterns.items[i])) {
            front_error(front, name->location,
                        "%N is declared in a template's body with a dependent type, which is not supported",
                        name->name);
            return false;
        }
        if (lookup->found.items == patterns.items)
            lookup->found.items = arena_copy(&front->context->arena, patterns.items, patterns.count * sizeof(Decl *));
        lookup->found.items[i] = substitute_decl(front, substitution, patterns.items[i]);
        if (!lookup->found.items[i]) return false;
    }
    if (!name->qualifier) lookup->is_dependent = false;
    return true;
}

static bool substitute_name(Front *front, const Substitution *outer, NameReference *name, bool follows_object) {
    Substitution substitution = *outer;
    substitution.location = name->location;
    bool had_dependent_qualifier = name->qualifier && type_is_dependent(name->qualifier);
    if (name->qualifier && type_is_error(name->qualifier = substitute_type(front, &substitution, name->qualifier)))
        return false;
    if (name->named_type && type_is_error(name->named_type = substitute_type(front, &substitution, name->named_type)))
        return false;
    if (name->arguments && !(name->arguments = substitute_arguments(front, &substitution, name->arguments)))
        return false;
    if (follows_object && (!name->qualifier || name->name == front->names.destructor)) return true;
    if (!had_dependent_qualifier) return substitute_found(front, &substitution, name);
    if (type_is_dependent(name->qualifier)) {
        name->lookup = (Lookup){.is_dependent = true};
        return true;
    }
    if (!type_is_class(name->qualifier) && name->qualifier->kind != TYPE_ENUM) {
        front_error(front, name->location, "%T is not a class, so it has no member %N", name->qualifier, name->name);
        return false;
    }
    name->lookup = lookup_in_type(front, name->qualifier, name->name, LOOKUP_ORDINARY, name->location);
    return true;
}

static Expr *substitute_access(Front *front, Substitution *substitution, const Expr *expr) {
    Expr *object = substitute_expr(front, substitution, expr->access.object);
    if (expr->op == OPERATOR_ARROW) object = expr_follow_arrow(front, expr->location, object);
    NameReference name = *expr->access.name;
    if (expr_is_error(object) || !substitute_name(front, substitution, &name, true)) return expr_error(front);
    return expr_access(front, object, expr->op == OPERATOR_ARROW, &name);
}

// ---- Operators.

static Expr *substitute_operator_chain(Front *front, Substitution *substitution, Expr *expr) {
    ArenaMark mark = scratch_mark(front);
    uint32_t count = 0;
    for (const Expr *link = expr; link->kind == EXPR_WRITTEN_BINARY; link = link->written.left) count++;
    const Expr **links = scratch_array(front, const Expr *, count);
    for (uint32_t i = 0; i < count; i++, expr = expr->written.left) links[i] = expr;
    Expr *result = substitute_expr(front, substitution, expr);
    while (count-- > 0 && !expr_is_error(result)) {
        const Expr *link = links[count];
        result = resolve_binary(front, link->location, link->op, result,
                                substitute_expr(front, substitution, link->written.right), &link->written.visible);
    }
    scratch_release(front, mark);
    return result;
}

static Expr *substitute_typed(Front *front, Substitution *substitution, const Expr *expr) {
    Type *type = substitute_type_at(front, substitution, expr->typed.written, expr->location);
    if (type && type_is_error(type)) return expr_error(front);
    front->unevaluated += expr->kind == EXPR_QUERY;
    Expr *operand = substitute_optional(front, substitution, expr->typed.operand);
    front->unevaluated -= expr->kind == EXPR_QUERY;
    if (expr->kind == EXPR_QUERY) return expr_query(front, expr->location, expr->op, type, operand);
    if (expr->kind == EXPR_WRITTEN_CAST) return expr_cast(front, expr->location, expr->op, type, operand);
    return expr_construct(front, expr->location, type, operand);
}

static Expr *substitute_with_list(Front *front, Substitution *substitution, const Expr *expr) {
    ExprChildren children = expr_children(expr);
    Expr *first = substitute_optional(front, substitution, children.fixed[0]);
    ExprList list;
    if ((first && expr_is_error(first)) || !substitute_list(front, substitution, children.list, &list))
        return expr_error(front);
    Expr *second = substitute_optional(front, substitution, children.fixed[1]);
    if (second && expr_is_error(second)) return second;
    if (expr->kind == EXPR_WRITTEN_CALL && second) return expr_launch(front, expr->location, first, second->list, list);
    if (expr->kind == EXPR_WRITTEN_CALL) return expr_call(front, expr->location, first, list);
    if (expr->kind != EXPR_WRITTEN_NEW)
        return (expr->kind == EXPR_BRACES ? expr_braces : expr_parentheses)(front, expr->location, list);
    Type *type = substitute_type_at(front, substitution, expr->allocation.written, expr->location);
    return expr_new(front, expr->location, expr->flags & EXPR_IS_GLOBAL, list, type, first, second);
}

static Expr *substitute_choice(Front *front, Substitution *substitution, const Expr *expr) {
    Expr *condition = substitute_expr(front, substitution, expr->conditional.condition);
    Expr *then = substitute_optional(front, substitution, expr->conditional.then);
    return expr_conditional(front, expr->location, condition, then,
                            substitute_expr(front, substitution, expr->conditional.otherwise));
}

static Expr *substitute_form(Front *front, Substitution *substitution, Expr *expr) {
    SourceLocation location = expr->location;
    switch ((ExprKind)expr->kind) {
    case EXPR_VARIABLE: return substitute_variable(front, substitution, expr);
    case EXPR_PARAMETER: return substitute_parameter(front, substitution, expr);
    case EXPR_THIS: return current_this_type(front) ? expr_this(front, location) : expr;
    case EXPR_NAME: {
        NameReference name = *expr->name;
        return substitute_name(front, substitution, &name, false) ? expr_name(front, &name) : expr_error(front);
    }
    case EXPR_ACCESS: return substitute_access(front, substitution, expr);
    case EXPR_WRITTEN_UNARY:
        return resolve_unary(front, location, expr->op, substitute_expr(front, substitution, expr->operand),
                             &expr->written.visible);
    case EXPR_WRITTEN_BINARY: return substitute_operator_chain(front, substitution, expr);
    case EXPR_WRITTEN_CHOICE: return substitute_choice(front, substitution, expr);
    case EXPR_WRITTEN_CAST:
    case EXPR_WRITTEN_CONSTRUCT:
    case EXPR_QUERY: return substitute_typed(front, substitution, expr);
    case EXPR_WRITTEN_CALL:
    case EXPR_WRITTEN_NEW:
    case EXPR_BRACES:
    case EXPR_PARENTHESES: return substitute_with_list(front, substitution, expr);
    case EXPR_WRITTEN_DELETE:
        return expr_delete(front, location, expr->flags & EXPR_IS_GLOBAL, expr->op == OPERATOR_DELETE_ARRAY,
                           substitute_expr(front, substitution, expr->operand));
    case EXPR_DESIGNATED:
        return expr_designator(front, location, expr->designated.name,
                               substitute_optional(front, substitution, expr->designated.index),
                               substitute_optional(front, substitution, expr->designated.value));
    case EXPR_THROW: return expr_throw(front, location, substitute_optional(front, substitution, expr->operand));
    case EXPR_TRAIT:
        return expr_trait(front, location, expr->op, substitute_arguments(front, substitution, expr->trait));
    case EXPR_PACK_SIZE: return substitute_pack_size(front, substitution, expr);
    case EXPR_FOLD: return substitute_fold(front, substitution, expr);
    case EXPR_LAMBDA: return substitute_lambda(front, substitution, expr->lambda);
    case EXPR_REQUIRES: return substitute_requirements(front, substitution, location, expr->requirements);
    case EXPR_STATEMENTS:
        return expr_statements(front, location, substitute_block(front, substitution, expr->statements.block));
    default: return expr_fail(front, location, "a pack cannot be expanded here");
    }
}

Expr *substitute_expr(Front *front, Substitution *substitution, Expr *expr) {
    if (expr_is_dependent(expr)) {
        context_check_stack(front->context, expr->location);
        Expr *result = substitute_form(front, substitution, expr);
        expr = expr->flags & EXPR_IS_PARENTHESIZED ? expr_parenthesize(front, result) : result;
    }
    if (expr_is_error(expr)) front_fail(front);
    return expr;
}
