// Structured bindings ([dcl.struct.bind]). Each name stands for an expression: an element, a field, or a hidden
// reference to what `get` returned.
#include "front/constant/constant.h"
#include "front/meaning/overload.h"

static bool check_count(Front *front, const Decl *variable, Type *type, uint64_t parts) {
    if (parts == variable->variable.bindings.count) return true;
    front_error(front, variable->location, "%T has %llu parts, but %u names are bound to it", type, parts,
                variable->variable.bindings.count);
    return false;
}

// std::tuple_size<type>::value, or null.
static Expr *tuple_size(Front *front, SourceLocation location, Type *type) {
    TemplateArgument argument = argument_of_type(type);
    Type *trait = template_apply_found(front, lookup_in_std(front, "tuple_size"), &argument, 1, location);
    if (!trait || !type_is_class(trait) || !type_is_complete(front, trait, location)) return NULL;
    NameReference name = {.name = front->names.value, .location = location, .qualifier = trait};
    name.lookup = lookup_in_class(front, trait->decl, name.name, LOOKUP_ORDINARY);
    return name.lookup.found.count ? expr_name(front, &name) : NULL;
}

static bool has_member_get(Front *front, Decl *record) {
    DeclList found = lookup_in_class(front, record, front->names.get, LOOKUP_ORDINARY).found;
    for (uint32_t i = 0; i < found.count; i++)
        if (found.items[i]->kind == DECL_TEMPLATE &&
            found.items[i]->generic.parameters->list.items[0]->parameter.kind == PARAMETER_VALUE)
            return true;
    return false;
}

static Expr *bind_tuple_element(Front *front, Decl *variable, Decl *binding, uint32_t index) {
    SourceLocation location = binding->location;
    Expr *object = node_variable(front, location, variable);
    TemplateArgument arguments[] = {argument_of_integer(front->types[TYPE_UNSIGNED_LONG], index),
                                    argument_of_type(object->type)};
    Type *trait = template_apply_found(front, lookup_in_std(front, "tuple_element"), arguments, 2, location);
    DeclList found = trait && type_is_class(trait)
                         ? lookup_in_type(front, trait, front->names.type, LOOKUP_ORDINARY, location).found
                         : (DeclList){0};
    if (!found.count || !decl_as_type(found.items[0]))
        return expr_fail(front, location, "std::tuple_element gives no type for part %u of %T", index, object->type);
    binding->type = decl_as_type(found.items[0]);

    if (variable->type->kind != TYPE_LVALUE_REFERENCE) object = node_as_xvalue(front, object);
    TemplateArguments *written = arguments_intern(front, arguments, 1);
    Expr *value = has_member_get(front, object->type->decl)
                      ? expr_call(front, location, access_by_name(front, location, object, front->names.get, written),
                                  (ExprList){0})
                      : call_by_arguments(front, location, front->names.get, written, object);
    if (expr_is_error(value)) return value;
    if (!variable->variable.is_local) return expr_fail(front, location, "a tuple can be bound only to local names");
    Decl *reference = hidden_variable_new(
        front, location,
        (value->category == VALUE_LVALUE ? type_lvalue_reference : type_rvalue_reference)(front, binding->type));
    variable_initialize(front, reference, value, true);
    stmt_declaration(front, reference);
    return node_variable(front, location, reference);
}

// The one class, among this and its bases, that has fields.
static Decl *class_with_fields(Decl *record) {
    for (uint32_t i = 0; !record->record.fields.count && i < record->record.base_count; i++) {
        Decl *base = class_with_fields(record->record.bases[i].type->decl);
        if (base->record.fields.count) return base;
    }
    return record;
}

static bool bind_fields(Front *front, Decl *variable, Expr *object) {
    DeclList fields = class_with_fields(object->type->decl)->record.fields, bindings = variable->variable.bindings,
             named = {0};
    for (uint32_t i = 0; i < fields.count; i++)
        if (!field_is_padding(fields.items[i])) decl_list_add(front, &named, fields.items[i]);
    if (!check_count(front, variable, object->type, named.count)) return false;
    for (uint32_t i = 0; i < named.count; i++) {
        Decl *binding = bindings.items[i], *field = named.items[i];
        if (!check_member_access(front, field, object->type->decl, binding->location)) return false;
        binding->binding.expr = access_field(front, binding->location, object, field);
        binding->type = type_is_reference(field->type) ? field->type : binding->binding.expr->type;
    }
    return true;
}

static bool bind_parts(Front *front, Decl *variable) {
    DeclList bindings = variable->variable.bindings;
    Expr *object = node_variable(front, variable->location, variable);
    Type *type = object->type;
    if (type_is_error(type) || !type_require_complete(front, type, variable->location, "the bound object"))
        return false;
    if (type->kind == TYPE_ARRAY) {
        if (!check_count(front, variable, type, type->length)) return false;
        for (uint32_t i = 0; i < bindings.count; i++) {
            bindings.items[i]->binding.expr = node_element(front, object, i);
            bindings.items[i]->type = type->base;
        }
        return true;
    }
    if (!type_is_class(type) || type->decl->record.is_union) {
        front_error(front, variable->location, "names cannot be bound to the parts of %T", type);
        return false;
    }
    Expr *size = tuple_size(front, variable->location, type);
    if (!size) return bind_fields(front, variable, object);
    WideInteger count;
    if (!constant_integer(front, expr_to_constant(front, size, NULL), "std::tuple_size", &count) ||
        !check_count(front, variable, type, (uint64_t)count))
        return false;
    for (uint32_t i = 0; i < bindings.count; i++)
        if (expr_is_error(bindings.items[i]->binding.expr = bind_tuple_element(front, variable, bindings.items[i], i)))
            return false;
    return true;
}

void variable_decompose(Front *front, Decl *variable) {
    if (bind_parts(front, variable)) return;
    DeclList bindings = variable->variable.bindings;
    for (uint32_t i = 0; i < bindings.count; i++) bindings.items[i]->binding.expr = expr_error(front);
}
