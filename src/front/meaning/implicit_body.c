// The bodies of the members that nobody wrote: defaulted special members and comparisons, inheriting constructors.
#include "front/meaning/body.h"

static Expr *forwarded_parameter(Front *front, Decl *parameter) {
    Expr *expr = node_variable(front, parameter->location, parameter);
    return parameter->type->kind == TYPE_LVALUE_REFERENCE ? expr : node_as_xvalue(front, expr);
}

ExprList forwarded_parameters(Front *front, const Decl *function) {
    DeclList parameters = function->function.parameters;
    ExprList arguments = {front_new_array(front, Expr *, parameters.count), parameters.count};
    for (uint32_t i = 0; i < parameters.count; i++)
        arguments.items[i] = forwarded_parameter(front, parameters.items[i]);
    return arguments;
}

static void assign_part(Front *front, Expr *target, Expr *source) {
    SourceLocation location = target->location;
    Type *type = target->type, *element = type_innermost_element(type);
    if (type->kind == TYPE_ARRAY && (!type_is_class(element) || class_plainness(front, element->decl))) {
        Expr *value = node_unary(front, EXPR_LOAD, type, VALUE_PRVALUE, source);
        Expr *assignment = node_binary(front, EXPR_ASSIGN, location, OPERATOR_ASSIGN, type, target, value);
        assignment->category = VALUE_LVALUE;
        stmt_expression(front, assignment);
    } else if (type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->length; i++)
            assign_part(front, node_element(front, target, i), node_element(front, source, i));
    } else if (type_is_class(type)) {
        NameReference name = {.name = front->names.assign, .location = location, .qualifier = type->unqualified};
        name.lookup = lookup_in_class(front, type->decl, name.name, LOOKUP_ORDINARY);
        stmt_expression(front, expr_call(front, location, access_member(front, target, &name), (ExprList){&source, 1}));
    } else {
        stmt_expression(front, builtin_binary(front, location, OPERATOR_ASSIGN, target, source));
    }
}

static void define_assignment(Front *front, Decl *function) {
    SourceLocation location = function->location;
    const ClassDecl *record = &function->parent->record;
    Expr *object = node_dereference(
        front, node_new(front, EXPR_THIS, location, type_pointer(front, function->parent->type), VALUE_PRVALUE));
    Expr *source = forwarded_parameter(front, function->function.parameters.items[0]);
    if (function->function.is_trivial) {
        stmt_return(front, location, call_function(front, location, function, object, (ExprList){&source, 1}, true));
        return;
    }
    // Its being callable at all has been checked with the rules of access, which protected members of bases pass.
    front->skips_access = true;
    for (uint32_t i = 0; i < record->base_count; i++)
        assign_part(front, base_of_this(front, object, &record->bases[i]),
                    base_of_this(front, source, &record->bases[i]));
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Decl *field = record->fields.items[i];
        if (!field_is_padding(field) && !type_is_unbounded_array(field->type))
            assign_part(front, node_member(front, location, object, field),
                        node_member(front, location, source, field));
    }
    stmt_return(front, location, object);
}

static void define_constructor(Front *front, Decl *function) {
    Decl *inherited = function->function.inherited;
    if (inherited) {
        const ClassDecl *record = &function->parent->record;
        Type *base = inherited->parent->type;
        for (uint32_t i = 0; i < record->base_count; i++)
            if (class_is_derived_from(front, record->bases[i].type->decl, inherited->parent))
                base = record->bases[i].type;
        body_add_initializer(front, function->location, NULL, base,
                             expr_parentheses(front, function->location, forwarded_parameters(front, function)), false);
    }
    bool copies = !inherited && function->function.parameters.count;
    initialize_subobjects(front, copies ? forwarded_parameter(front, function->function.parameters.items[0]) : NULL);
}

void define_implicit_function(Front *front, Decl *function) {
    if (!function->is_implicit && !function_can_be_defaulted(front, function)) {
        front_error(front, function->location, "%F cannot be defaulted", function);
        return;
    }
    body_begin(front, function);
    if (function->function.kind == FUNCTION_CONSTRUCTOR)
        define_constructor(front, function);
    else if (function->name == front->names.assign)
        define_assignment(front, function);
    else if (function->function.kind == FUNCTION_DESTRUCTOR)
        ; // body_begin has done all
    else if (decl_is_member(function) && function->parent->record.lambda)
        define_lambda_member(front, function);
    else
        define_comparison(front, function);
    body_end(front, function->location);
}
