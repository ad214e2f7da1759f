// Expressions in the signatures of function templates. A dependent part still has its written form; a part that is not
// dependent has been resolved, and stands as its value where it has one.
#include "front/abi/mangler.h"
#include "front/constant/constant.h"
#include "front/trait.h"

static const struct {
    char spelling[10], code[3];
} operators[] = {
#define X(name, spelling, code) {spelling, code},
    FRONT_OPERATORS(X)
#undef X
};

static void add(Mangler *mangler, const char *text) { text_add(&mangler->text, text); }

// Where a spelling has two codes, the unary one comes later.
const char *mangler_operator_code(const char *spelling, bool is_unary) {
    const char *code = NULL;
    for (unsigned op = OPERATOR_NONE + 1; op < OPERATOR_COUNT && (!code || is_unary); op++)
        if (!strcmp(operators[op].spelling, spelling)) code = operators[op].code;
    return code;
}

void mangler_add_integer(Mangler *mangler, Type *type, WideInteger value) {
    add(mangler, "L");
    mangler_add_type(mangler, type->unqualified);
    if (type->kind == TYPE_FLOAT)
        text_format(&mangler->text, "%08x", bits_from_float((float)bits_to_double((uint64_t)value)));
    else if (type_is_floating(type))
        text_format(&mangler->text, "%016lx", (uint64_t)value);
    else if (type->kind != TYPE_NULLPTR)
        mangler_add_number(mangler, value, type_is_integer_or_enum(type) && type_is_signed(type));
    add(mangler, "E");
}

// ---- Names.

static void add_level(Mangler *mangler, Decl *decl) {
    if (!decl->parent || decl->kind == DECL_FUNCTION) return;
    add_level(mangler, decl->parent);
    if (decl->name) mangler_add_source_name(mangler, decl->name);
    if (decl->kind == DECL_CLASS && decl->arguments) mangler_add_argument_list(mangler, decl->arguments);
}

// The type that a chain of members and specializations starts from.
static Type *root_of(Type *type) {
    while (type->kind == TYPE_MEMBER || type->kind == TYPE_SPECIALIZATION)
        type = type->kind == TYPE_MEMBER ? type->owner : type->base;
    return type;
}

static bool is_declared(const Type *type) {
    return type->kind == TYPE_CLASS || type->kind == TYPE_ENUM || type->kind == TYPE_TEMPLATE;
}

static void add_qualifier(Mangler *mangler, Type *type) {
    if (type->kind == TYPE_MEMBER) {
        add_qualifier(mangler, type->owner);
        mangler_add_source_name(mangler, type->name);
    } else if (type->kind == TYPE_SPECIALIZATION) {
        add_qualifier(mangler, type->base);
        mangler_add_argument_list(mangler, type->arguments);
    } else if (is_declared(type)) {
        add_level(mangler, type->decl);
    } else {
        mangler_add_type(mangler, type);
    }
}

static void add_unresolved_name(Mangler *mangler, const NameReference *name) {
    if (name->qualifier) {
        Type *root = root_of(name->qualifier);
        add(mangler, root != name->qualifier && !is_declared(root) ? "srN" : "sr");
        add_qualifier(mangler, name->qualifier);
        if (root != name->qualifier || is_declared(root)) add(mangler, "E");
    } else if (name->qualifier_namespace) {
        add(mangler, name->qualifier_namespace->parent ? "sr" : "gs");
        add_level(mangler, name->qualifier_namespace);
        if (name->qualifier_namespace->parent) add(mangler, "E");
    }
    if (name->named_type) {
        add(mangler, name->name == mangler->front->names.destructor ? "dn" : "oncv");
        mangler_add_type(mangler, name->named_type);
    } else {
        const char *text = name_text(mangler->front->context, name->name);
        if (!strncmp(text, "operator", 8) && mangler_operator_code(text + 8, false)) add(mangler, "on");
        mangler_add_identifier(mangler, name->name, false);
    }
    if (name->arguments) mangler_add_argument_list(mangler, name->arguments);
}

static void add_declared(Mangler *mangler, Decl *decl) {
    if (decl->kind == DECL_TEMPLATE_PARAMETER) {
        add(mangler, "T");
        mangler_add_index(mangler, decl->parameter.position.index);
    } else if (decl->kind == DECL_PARAMETER) {
        add(mangler, mangler->is_in_parameters ? "fL0p" : "fp");
        if (type_is_const(decl->type)) add(mangler, "K");
        mangler_add_index(mangler, decl->variable.index);
    } else if (!decl->is_templated &&
               (decl->kind == DECL_FUNCTION || (decl->kind == DECL_VARIABLE && !decl->variable.is_local))) {
        mangler_add_entity(mangler, decl);
    } else {
        mangler_add_source_name(mangler, decl->name);
    }
}

// ---- Operations.

static void add_list(Mangler *mangler, ExprList list) {
    for (uint32_t i = 0; i < list.count; i++) mangler_add_expression(mangler, list.items[i]);
    add(mangler, "E");
}

static void add_operation(Mangler *mangler, const char *code, Expr *first, Expr *second) {
    add(mangler, code);
    if (first) mangler_add_expression(mangler, first);
    if (second) mangler_add_expression(mangler, second);
}

static void add_typed(Mangler *mangler, const char *code, Type *type, Expr *operand) {
    add(mangler, code);
    mangler_add_type(mangler, type);
    if (operand) mangler_add_expression(mangler, operand);
}

static void add_construction(Mangler *mangler, const Expr *expr) {
    Expr *list = expr->typed.operand;
    bool is_single = list->kind == EXPR_PARENTHESES && list->list.count == 1;
    add_typed(mangler, list->kind == EXPR_BRACES ? "tl" : "cv", expr->typed.written,
              is_single ? list->list.items[0] : NULL);
    if (is_single) return;
    if (list->kind == EXPR_PARENTHESES) add(mangler, "_");
    add_list(mangler, list->list);
}

static void add_new(Mangler *mangler, const Expr *expr) {
    Expr *initializer = expr->allocation.initializer;
    if (expr->flags & EXPR_IS_GLOBAL) add(mangler, "gs");
    add(mangler, expr->allocation.bound ? "na" : "nw");
    for (uint32_t i = 0; i < expr->allocation.placement.count; i++)
        mangler_add_expression(mangler, expr->allocation.placement.items[i]);
    add_typed(mangler, "_", expr->allocation.written, NULL);
    if (initializer) add(mangler, initializer->kind == EXPR_BRACES ? "il" : "pi");
    add_list(mangler, initializer ? initializer->list : (ExprList){0});
}

static void add_query(Mangler *mangler, const Expr *expr) {
    static const char of_type[][13] = {"st", "at", "", "ti", "v28offsetof"},
                      of_operand[][3] = {"sz", "az", "nx", "te", ""};
    if (expr->typed.written)
        add_typed(mangler, of_type[expr->op], expr->typed.written, expr->typed.operand);
    else
        add_operation(mangler, of_operand[expr->op], expr->typed.operand, NULL);
}

static void add_fold(Mangler *mangler, const Expr *expr) {
    Expr *left = expr->binary.left, *right = expr->binary.right;
    add(mangler, !left ? "fl" : !right ? "fr" : left->flags & EXPR_HAS_PACK ? "fR" : "fL");
    add_operation(mangler, operators[expr->op].code, left, right);
}

static void add_written(Mangler *mangler, Expr *expr) {
    static const char cast_codes[][3] = {"cv", "sc", "cc", "rc", "dc", "cv"};
    switch (expr->kind) {
    case EXPR_NAME: add_unresolved_name(mangler, expr->name); break;
    case EXPR_ACCESS:
        add_operation(mangler, expr->op == OPERATOR_ARROW ? "pt" : "dt", expr->access.object, NULL);
        add_unresolved_name(mangler, expr->access.name);
        break;
    case EXPR_BRACES:
    case EXPR_PARENTHESES:
        add(mangler, "il");
        add_list(mangler, expr->list);
        break;
    case EXPR_DESIGNATED:
        add(mangler, "di");
        mangler_add_source_name(mangler, expr->designated.name);
        add_operation(mangler, "", expr->designated.value, NULL);
        break;
    case EXPR_WRITTEN_DELETE:
    case EXPR_WRITTEN_UNARY:
        add(mangler, operators[expr->op].code);
        add_operation(mangler, expr->op == OPERATOR_PRE_INCREMENT || expr->op == OPERATOR_PRE_DECREMENT ? "_" : "",
                      expr->operand, NULL);
        break;
    case EXPR_WRITTEN_BINARY:
        add_operation(mangler, operators[expr->op].code, expr->binary.left, expr->binary.right);
        break;
    case EXPR_WRITTEN_CHOICE:
        add_operation(mangler, "qu", expr->conditional.condition, NULL);
        add_operation(mangler, "", expr->conditional.then, expr->conditional.otherwise);
        break;
    case EXPR_WRITTEN_CALL:
        add_operation(mangler, "cl", expr->call.callee, NULL);
        add_list(mangler, expr->call.arguments);
        break;
    case EXPR_WRITTEN_CAST: add_typed(mangler, cast_codes[expr->op], expr->typed.written, expr->typed.operand); break;
    case EXPR_WRITTEN_CONSTRUCT: add_construction(mangler, expr); break;
    case EXPR_WRITTEN_NEW: add_new(mangler, expr); break;
    case EXPR_QUERY: add_query(mangler, expr); break;
    case EXPR_TRAIT:
        add(mangler, "u");
        mangler_add_source_name(mangler, name_from_string(mangler->front->context, trait_spelling(expr->op)));
        mangler_add_arguments(mangler, expr->trait);
        add(mangler, "E");
        break;
    case EXPR_PACK_SIZE:
        add(mangler, "sZ");
        if (!expr->typed.written) {
            mangler_add_expression(mangler, expr->typed.operand);
        } else if (expr->typed.written->kind == TYPE_PARAMETER) {
            add(mangler, "T");
            mangler_add_index(mangler, expr->typed.written->parameter.index);
        }
        break;
    case EXPR_EXPANSION: add_operation(mangler, "sp", expr->operand, NULL); break;
    case EXPR_FOLD: add_fold(mangler, expr); break;
    default: // a lambda or a requires-expression, for which the ABI has no form: its place tells it from others
        text_format(&mangler->text, "Lj%uE", expr->location);
    }
}

// What is left of an expression that is neither dependent nor a number.
static void add_resolved(Mangler *mangler, Expr *expr) {
    switch (expr->kind) {
    case EXPR_LOAD:
    case EXPR_CAST:
    case EXPR_FULL: mangler_add_expression(mangler, expr->operand); break;
    case EXPR_TEMPORARY: mangler_add_expression(mangler, expr->member.object); break;
    case EXPR_ADDRESS: add_operation(mangler, "ad", expr->operand, NULL); break;
    case EXPR_DEREFERENCE: add_operation(mangler, "de", expr->operand, NULL); break;
    case EXPR_MEMBER_POINTER:
        add(mangler, "ad");
        mangler_add_entity(mangler, expr->decl);
        break;
    case EXPR_THIS: add(mangler, "fpT"); break;
    case EXPR_ZERO: mangler_add_integer(mangler, expr->type, 0); break;
    case EXPR_CALL:
        add_operation(mangler, "cl", expr->call.callee, expr->call.object);
        add_list(mangler, expr->call.arguments);
        break;
    default: add_typed(mangler, "L", expr->type, NULL); add(mangler, "E");
    }
}

void mangler_add_expression(Mangler *mangler, Expr *expr) {
    Front *front = mangler->front;
    context_check_stack(front->context, expr->location);
    bool is_number = !expr_is_dependent(expr) && expr->type && type_is_integer_or_enum(expr->type);
    Expr load = {.kind = EXPR_LOAD, .type = expr->type, .operand = expr};
    WideInteger value;
    if (is_number && constant_integer(front, expr_is_glvalue(expr) ? &load : expr, NULL, &value))
        mangler_add_integer(mangler, expr->type, value);
    else if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_FUNCTION || expr->kind == EXPR_PARAMETER)
        add_declared(mangler, expr->decl);
    else if (expr->kind >= EXPR_NAME)
        add_written(mangler, expr);
    else if (expr->kind == EXPR_FLOAT)
        mangler_add_integer(mangler, expr->type, bits_from_double(expr->floating));
    else
        add_resolved(mangler, expr);
}
