// Written expressions as data: the packs that they name, whether two are equivalent, and their text for messages.
#include "front/meaning/analysis.h"
#include "front/print.h"
#include "front/trait.h"

static const NameReference *name_of(const Expr *expr) {
    return expr->kind == EXPR_NAME ? expr->name : expr->kind == EXPR_ACCESS ? expr->access.name : NULL;
}

static Type *written_type(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_WRITTEN_CAST:
    case EXPR_WRITTEN_CONSTRUCT:
    case EXPR_QUERY:
    case EXPR_PACK_SIZE: return expr->typed.written;
    case EXPR_WRITTEN_NEW: return expr->allocation.written;
    default: return NULL;
    }
}

static TemplateArguments *written_arguments(const Expr *expr) {
    return expr->kind == EXPR_TRAIT ? expr->trait : name_of(expr) ? name_of(expr)->arguments : NULL;
}

// ---- Packs.

static void search_requirements(Front *front, PackSearch *search, const Requirements *requirements) {
    for (uint32_t i = 0; i < requirements->parameter_count; i++)
        pack_search_type(front, search, requirements->parameters[i]->type);
    for (uint32_t i = 0; i < requirements->count; i++) {
        const Requirement *requirement = &requirements->items[i];
        pack_search_type(front, search, requirement->type);
        pack_search_expr(front, search, requirement->expr);
        if (requirement->result && requirement->result->arguments)
            pack_search_arguments(front, search, requirement->result->arguments);
    }
}

static WalkStep search_node(Front *front, Expr *expr, void *state) {
    PackSearch *search = state;
    if (!(expr->flags & EXPR_HAS_PACK)) return WALK_SKIP;
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_PARAMETER) pack_search_decl(front, search, expr->decl);
    if (expr->kind == EXPR_LAMBDA) pack_search_lambda(front, search, expr->lambda);
    if (expr->kind == EXPR_REQUIRES) search_requirements(front, search, expr->requirements);
    if (name_of(expr)) {
        pack_search_type(front, search, name_of(expr)->qualifier);
        pack_search_type(front, search, name_of(expr)->named_type);
    }
    if (written_arguments(expr)) pack_search_arguments(front, search, written_arguments(expr));
    pack_search_type(front, search, written_type(expr));
    return WALK_DESCEND;
}

void pack_search_expr(Front *front, PackSearch *search, Expr *expr) {
    if (expr && (expr->flags & EXPR_HAS_PACK)) expr_find(front, expr, search_node, search);
}

static bool check_part_expanded(Front *front, SourceLocation location, const char *what, TemplateArgument part) {
    if (LIKELY(!(argument_holds(&part) & HOLDS_PACK)) || lambda_keep_packs(front, part)) return true;
    front_error(front, location, "the %s a parameter pack that is not expanded", what);
    return false;
}

Expr *check_expanded(Front *front, Expr *expr) {
    if (!expr || !(expr->flags & EXPR_HAS_PACK)) return expr;
    return check_part_expanded(front, expr->location, "expression names", argument_of_expression(expr))
               ? expr
               : expr_error(front);
}

Type *check_type_expanded(Front *front, SourceLocation location, Type *type) {
    return check_part_expanded(front, location, "declaration has", argument_of_type(type)) ? type
                                                                                           : front->types[TYPE_ERROR];
}

bool check_name_expanded(Front *front, const NameReference *name) {
    if (name->qualifier && !check_part_expanded(front, name->location, "name has", argument_of_type(name->qualifier)))
        return false;
    return !name->arguments ||
           check_part_expanded(front, name->location, "name has", argument_of_pack(name->arguments));
}

// ---- Equivalence ([temp.over.link]).

static bool optional_types_equivalent(Front *front, Type *a, Type *b) {
    return a == b || (a && b && type_equivalent(front, a, b));
}

static bool decls_equivalent(const Decl *a, const Decl *b) {
    if (a == b) return true;
    if (a->kind != b->kind) return false;
    if (a->kind == DECL_PARAMETER) return a->variable.index == b->variable.index;
    return a->kind == DECL_TEMPLATE_PARAMETER && a->parameter.position.depth == b->parameter.position.depth &&
           a->parameter.position.index == b->parameter.position.index;
}

// Of what lookup found, only a single variable or concept matters: more functions may have been declared in between.
static bool names_equivalent(Front *front, const NameReference *a, const NameReference *b) {
    if (a->name != b->name || !optional_types_equivalent(front, a->named_type, b->named_type)) return false;
    Decl *x = a->lookup.found.count ? a->lookup.found.items[0] : NULL,
         *y = b->lookup.found.count ? b->lookup.found.items[0] : NULL;
    if (x && y && !decl_is_function(x) && !(a->qualifier && b->qualifier)) return x == y;
    return a->qualifier_namespace == b->qualifier_namespace &&
           optional_types_equivalent(front, a->qualifier, b->qualifier);
}

static bool requirements_equivalent(Front *front, const Requirements *a, const Requirements *b) {
    if (a->count != b->count || a->parameter_count != b->parameter_count) return false;
    for (uint32_t i = 0; i < a->parameter_count; i++)
        if (!type_equivalent(front, a->parameters[i]->type, b->parameters[i]->type)) return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!expr_equivalent(front, a->items[i].expr, b->items[i].expr) ||
            !optional_types_equivalent(front, a->items[i].type, b->items[i].type))
            return false;
    return true;
}

// Apart from their children.
static bool nodes_equivalent(Front *front, const Expr *a, const Expr *b) {
    if (a->kind != b->kind || a->op != b->op || expr_is_dependent(a) != expr_is_dependent(b)) return false;
    if (!expr_is_dependent(a) && a->type != b->type) return false;
    if (!optional_types_equivalent(front, written_type(a), written_type(b))) return false;
    const TemplateArguments *x = written_arguments(a), *y = written_arguments(b);
    if (x != y && !(x && y && arguments_equivalent(front, x, y))) return false;
    switch (a->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOAT:
    case EXPR_CONSTANT:
    case EXPR_LAMBDA: return a->integer == b->integer;
    case EXPR_STRING: return !memcmp(a->string.bytes, b->string.bytes, a->string.size);
    case EXPR_VARIABLE:
    case EXPR_FUNCTION:
    case EXPR_MEMBER_POINTER:
    case EXPR_PARAMETER: return decls_equivalent(a->decl, b->decl);
    case EXPR_MEMBER: return a->member.decl == b->member.decl;
    case EXPR_NAME:
    case EXPR_ACCESS: return names_equivalent(front, name_of(a), name_of(b));
    case EXPR_REQUIRES: return requirements_equivalent(front, a->requirements, b->requirements);
    default: return true;
    }
}

bool expr_equivalent(Front *front, Expr *a, Expr *b) {
    while (a != b) {
        if (!a || !b || !nodes_equivalent(front, a, b)) return false;
        context_check_stack(front->context, a->location);
        ExprChildren x = expr_children(a), y = expr_children(b);
        if (x.list.count != y.list.count || !expr_equivalent(front, x.fixed[1], y.fixed[1]) ||
            !expr_equivalent(front, x.fixed[2], y.fixed[2]))
            return false;
        for (uint32_t i = 0; i < x.list.count; i++)
            if (!expr_equivalent(front, x.list.items[i], y.list.items[i])) return false;
        a = x.fixed[0];
        b = y.fixed[0];
    }
    return true;
}

// ---- Text. Nothing is parenthesized by precedence, and a long expression is cut short.

enum { PRINTED_LIMIT = 2000, PRINTED_DEPTH = 12 };

static void print(Front *front, Text *text, Expr *expr, unsigned depth);

static void print_list(Front *front, Text *text, ExprList list, const char *brackets, unsigned depth) {
    text_add_char(text, brackets[0]);
    for (uint32_t i = 0; i < list.count && text->length < PRINTED_LIMIT; i++) {
        if (i) text_add(text, ", ");
        print(front, text, list.items[i], depth);
    }
    text_add_char(text, brackets[1]);
}

static void print_name(Front *front, Text *text, const Expr *expr, unsigned depth) {
    const NameReference *name = name_of(expr);
    if (expr->kind == EXPR_ACCESS) {
        print(front, text, expr->access.object, depth);
        text_add(text, expr->op ? "->" : ".");
    }
    if (name->qualifier) {
        type_print(front, text, name->qualifier);
        text_add(text, "::");
    }
    text_add_name(text, name->name);
    if (name->arguments) arguments_print(front, text, name->arguments);
}

static void print_typed(Front *front, Text *text, const Expr *expr, unsigned depth) {
    static const char *const queries[] = {"sizeof(", "alignof(", "noexcept(", "typeid(", "offsetof("};
    bool is_query = expr->kind == EXPR_QUERY || expr->kind == EXPR_PACK_SIZE;
    text_add(text, expr->kind == EXPR_QUERY          ? queries[expr->op]
                   : is_query                        ? "sizeof...("
                   : expr->kind == EXPR_WRITTEN_CAST ? "("
                                                     : "");
    if (expr->typed.written) type_print(front, text, expr->typed.written);
    if (expr->kind == EXPR_WRITTEN_CAST) text_add_char(text, ')');
    if (expr->typed.operand) print(front, text, expr->typed.operand, depth);
    if (is_query) text_add_char(text, ')');
}

static void print(Front *front, Text *text, Expr *expr, unsigned depth) {
    switch (expr && depth++ < PRINTED_DEPTH ? expr->kind : EXPR_ERROR) {
    case EXPR_INTEGER: text_add_signed(text, (int64_t)expr->integer); break;
    case EXPR_VARIABLE:
    case EXPR_FUNCTION:
    case EXPR_PARAMETER: text_add_name(text, expr->decl->name); break;
    case EXPR_THIS: text_add(text, "this"); break;
    case EXPR_NAME:
    case EXPR_ACCESS: print_name(front, text, expr, depth); break;
    case EXPR_LOAD:
    case EXPR_CAST:
    case EXPR_WRITTEN_UNARY:
    case EXPR_EXPANSION:
        if (expr->kind == EXPR_WRITTEN_UNARY) text_add(text, operator_spelling(expr->op));
        print(front, text, expr->operand, depth);
        if (expr->kind == EXPR_EXPANSION) text_add(text, "...");
        break;
    case EXPR_BINARY ... EXPR_COMMA:
    case EXPR_WRITTEN_BINARY:
    case EXPR_FOLD:
        print(front, text, expr->binary.left, depth);
        text_format(text, " %s ", operator_spelling(expr->op));
        print(front, text, expr->binary.right, depth);
        break;
    case EXPR_CALL:
    case EXPR_WRITTEN_CALL:
        print(front, text, expr->call.callee, depth);
        print_list(front, text, expr->call.arguments, "()", depth);
        break;
    case EXPR_BRACES:
    case EXPR_PARENTHESES: print_list(front, text, expr->list, expr->kind == EXPR_BRACES ? "{}" : "()", depth); break;
    case EXPR_WRITTEN_CAST:
    case EXPR_WRITTEN_CONSTRUCT:
    case EXPR_QUERY:
    case EXPR_PACK_SIZE: print_typed(front, text, expr, depth); break;
    case EXPR_TRAIT:
        text_add(text, trait_spelling(expr->op));
        arguments_print(front, text, expr->trait);
        break;
    default: text_add(text, "..."); break;
    }
}

void expr_print(Front *front, Text *text, Expr *expr) { print(front, text, expr, 0); }
