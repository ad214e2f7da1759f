// Values as template arguments, there and back.
//
// A floating value is an ARGUMENT_INTEGER with the bits of a double. A value of class type is the ARGUMENT_ADDRESS of
// its parameter object: one constant for all equal values. That object's `arguments` hold the value as a tree, with a
// pack for each class or array and no trailing zeros; they are interned, which is what compares two values.
#include "front/abi/mangle.h"
#include "front/constant/constant.h"
#include "front/meaning/analysis.h"
#include "front/meaning/declare.h"
#include "front/tables.h"

static bool describe_value(Front *front, Expr *object, TemplateArgument *argument);

static bool is_zero(const TemplateArgument *argument) {
    if (argument->kind == ARGUMENT_PACK) return !argument->pack->count;
    return argument->kind == ARGUMENT_INTEGER ? !argument->integer : !argument->decl;
}

// Null for an unnamed bit-field or a flexible array.
static Expr *part_of(Front *front, Expr *object, uint64_t index) {
    if (object->type->kind == TYPE_ARRAY) return node_element(front, object, index);
    const ClassDecl *record = &object->type->decl->record;
    if (index < record->base_count) return convert_to_base(front, object, record->bases[index].type->decl);
    Decl *field = record->fields.items[index - record->base_count];
    if (field->access != ACCESS_PUBLIC || field->field.is_mutable)
        return expr_fail(front, object->location, "a template argument cannot have the private or mutable field %D",
                         field);
    return field_is_padding(field) || type_is_unbounded_array(field->type)
               ? NULL
               : node_member(front, object->location, object, field);
}

static bool describe_parts(Front *front, Expr *object, TemplateArgument *argument) {
    Type *type = object->type;
    uint64_t count =
        type->kind == TYPE_ARRAY ? type->length : type->decl->record.base_count + type->decl->record.fields.count;
    uint32_t mark = argument_stack_mark(front), significant = mark;
    bool is_good = true;
    for (uint64_t i = 0; i < count && is_good; i++) {
        Expr *part = part_of(front, object, i);
        TemplateArgument item = {0};
        if (!part) continue;
        is_good = !expr_is_error(part) && describe_value(front, part, &item);
        argument_stack_push(front, item);
        if (is_good && !is_zero(&item)) significant = argument_stack_mark(front);
    }
    argument_stack_drop(front, significant);
    *argument = argument_of_pack(argument_stack_take(front, mark));
    argument->type = type->unqualified;
    return is_good;
}

static bool describe_value(Front *front, Expr *object, TemplateArgument *argument) {
    if (!type_is_scalar(object->type)) return describe_parts(front, object, argument);
    return value_of_argument(front, object, object->type->unqualified, argument);
}

static bool object_argument(Front *front, Expr *value, Type *type, TemplateArgument *argument) {
    Decl *object =
        constant_variable_new(front, value->location, 0, type_qualified(front, type, QUALIFIER_CONST), value);
    TemplateArgument tree;
    if (!constant_of_variable(front, object, "the template argument") ||
        !describe_value(front, node_variable(front, value->location, object), &tree))
        return false;
    object->arguments = arguments_intern(front, &tree, 1);
    Map *known = &expression_state(front)->parameter_objects;
    if (!map_get(known, object->arguments->id)) {
        object->name = name_from_string(front->context, mangle_parameter_object(front, object));
        map_put_pointer(&front->context->arena, known, object->arguments->id, object);
    }
    *argument = argument_of_address(type, map_get_pointer(known, object->arguments->id));
    return true;
}

bool value_of_argument(Front *front, Expr *expr, Type *type, TemplateArgument *argument) {
    static const char what[] = "the template argument";
    if (front->standard < 20 && (type_is_class(type) || type_is_floating(type))) {
        front_error(front, expr->location, "a template argument of type %T needs C++20", type);
        return false;
    }
    Expr *value = expr_to_constant(front, expr, type);
    if (!expr_is_error(value) && (type_is_class(type) ? object_argument(front, value, type, argument)
                                                      : constant_template_argument(front, value, type, what, argument)))
        return true;
    front_fail(front);
    return false;
}

static Expr *address_argument(Front *front, SourceLocation location, const TemplateArgument *argument) {
    Type *type = argument->type;
    Decl *decl = argument->decl;
    if (!decl) return node_new(front, EXPR_ZERO, location, type, VALUE_PRVALUE);
    if (type->kind == TYPE_MEMBER_POINTER) {
        Expr *pointer = node_new(front, EXPR_MEMBER_POINTER, location, type, VALUE_PRVALUE);
        pointer->decl = decl;
        return pointer;
    }
    Expr *object =
        decl->kind == DECL_FUNCTION ? node_function(front, location, decl) : node_variable(front, location, decl);
    if (type->kind != TYPE_POINTER) {
        if (type_is_reference(type) && object->type->unqualified != type->base->unqualified) // its first part
            object = node_dereference(front, node_cast(front, CAST_POINTER, type_pointer(front, type->base),
                                                       VALUE_PRVALUE, node_address(front, object)));
        Expr *named = node_cast(front, CAST_NO_OP, type_is_class(type) ? decl->type : type->base, VALUE_LVALUE, object);
        return node_with_declared_type(front, named, type);
    }
    bool decays = object->type->kind == TYPE_ARRAY && type->base->kind != TYPE_ARRAY;
    return convert_standard(front, decays ? object : node_address(front, object), type);
}

Expr *expr_of_argument(Front *front, SourceLocation location, const TemplateArgument *argument) {
    if (argument->kind == ARGUMENT_EXPRESSION) return argument->expr;
    if (argument->kind == ARGUMENT_ADDRESS) return address_argument(front, location, argument);
    if (type_is_floating(argument->type))
        return node_float(front, location, argument->type, bits_to_double((uint64_t)argument->integer));
    return node_wide_integer(front, location, argument->type, argument->integer);
}
