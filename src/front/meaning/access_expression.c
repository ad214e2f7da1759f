// Member access: `object.name` and `pointer->name`.
#include "front/meaning/overload.h"

Expr *access_field(Front *front, SourceLocation location, Expr *object, Decl *field) {
    if (UNLIKELY(field->is_invalid) && !decl_check_usable(front, field, location)) return expr_error(front);
    for (; field->kind == DECL_INDIRECT_FIELD && !expr_is_error(object); field = field->indirect.member)
        object = access_field(front, location, object, field->indirect.object);
    // The member's own access has been checked, and a using-declaration may reach into a private base.
    bool skipped = front->skips_access;
    front->skips_access = true;
    object = convert_to_base(front, convert_to_glvalue(front, object), field->parent);
    front->skips_access = skipped;
    if (expr_is_error(object)) return object;
    if (!type_is_error(field->type)) return node_member(front, location, object, field);
    front_fail(front);
    return expr_error(front);
}

static Expr *bound_function(Front *front, Expr *object, const NameReference *name) {
    Expr *expr = node_new(front, EXPR_ACCESS, name->location, front->types[TYPE_OVERLOAD], VALUE_PRVALUE);
    expr->access.object = object;
    expr->access.name = name_keep(front, name);
    return expr;
}

Expr *evaluate_object_first(Front *front, Expr *object, Expr *member) {
    if (expr_is_error(member) || front->unevaluated || !expr_has_effect(front, object)) return member;
    Expr *both = node_binary(front, EXPR_COMMA, member->location, OPERATOR_COMMA, member->type,
                             convert_to_void(front, object), member);
    both->category = member->category;
    return both;
}

Expr *access_member(Front *front, Expr *object, const NameReference *name) {
    Decl *member = name->lookup.found.items[0], *naming_class = name->lookup.naming_class;
    if (name->qualifier && naming_class && naming_class != object->type->decl) {
        object = convert_to_base(front, convert_to_glvalue(front, object), naming_class);
        if (expr_is_error(object)) return object;
    }
    if (decl_is_function(member)) return bound_function(front, object, name);
    if (member->kind != DECL_FIELD && member->kind != DECL_INDIRECT_FIELD)
        return evaluate_object_first(front, object, expr_name(front, name));
    if (!check_member_access(front, member, naming_class, name->location)) return expr_error(front);
    if (name->arguments) return expr_fail(front, name->location, "%D is not a template", member);
    return access_field(front, name->location, object, member);
}

static DeclList conversions_to(Front *front, Decl *record, const NameReference *name) {
    DeclList all = class_conversions(front, record), found = {0}, deduced = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        Decl *function = all.items[i];
        if (function->kind == DECL_TEMPLATE)
            function = deduce_conversion(front, name->location, function, name->named_type);
        if (function && function->type->base == name->named_type)
            decl_list_add(front, function == all.items[i] ? &found : &deduced, function);
    }
    return found.count ? found : deduced;
}

static Expr *access_destructor(Front *front, Expr *object, const NameReference *name) {
    Type *named = name->named_type ? name->named_type : object->type;
    if (named->unqualified != object->type->unqualified) {
        if (!type_is_derived_from(front, object->type, named))
            return expr_fail(front, name->location, "the destructor of %T is named for an object of type %T", named,
                             object->type);
        object = convert_to_base(front, convert_to_glvalue(front, object), named->decl);
        if (expr_is_error(object)) return object;
    }
    if (!type_is_class(named) && !type_is_scalar(named))
        return expr_fail(front, name->location, "%T has no destructor", named);
    NameReference reference = *name;
    reference.named_type = named;
    reference.lookup = (Lookup){0};
    return bound_function(front, object, &reference);
}

static Expr *resolve_access(Front *front, Expr *object, const NameReference *name) {
    Type *type = object->type;
    if (name->name == front->names.destructor) return access_destructor(front, object, name);
    if (object->kind == EXPR_FUNCTION) {
        front_error(front, name->location, "%D is a function, and has no member %N", object->decl, name->name);
        front_note(front, object->decl->location, "to declare an object, leave the parentheses out or use braces");
        return expr_error(front);
    }
    if (!type_is_class(type))
        return expr_fail(front, name->location,
                         type->kind == TYPE_POINTER ? "%T is a pointer: use '->' to reach %N"
                                                    : "%T is not a class, and has no member %N",
                         type, name->name);
    // A member's trailing return type sees the members before it.
    bool is_being_defined = front->unevaluated && type->decl->state == STATE_IN_PROGRESS && front->this_type &&
                            front->this_type->decl == type->decl;
    if (!is_being_defined && !type_require_complete(front, type, name->location, "the object"))
        return expr_error(front);
    NameReference reference = *name;
    if (name->name == front->names.conversion) {
        Decl *record = name->qualifier && type_is_class(name->qualifier) ? name->qualifier->decl : type->decl;
        reference.lookup = (Lookup){conversions_to(front, record, name), record};
    } else if (!name->qualifier) {
        reference.lookup = lookup_in_class(front, type->decl, name->name, LOOKUP_ORDINARY);
    }
    if (reference.lookup.found.count && !reference.lookup.is_ambiguous) return access_member(front, object, &reference);
    if (!reference.qualifier) reference.qualifier = type->unqualified;
    lookup_report_failure(front, &reference);
    return expr_error(front);
}

Expr *expr_access(Front *front, Expr *object, bool arrow, const NameReference *name) {
    if (expr_is_error(object)) return object;
    unsigned holds = name_holds(name), flags = expr_flags(object) | flags_of_holds(holds);
    if (holds & HOLDS_ERROR) return expr_error(front);
    if (flags) {
        Expr *expr = node_written(front, EXPR_ACCESS, name->location, flags);
        expr->op = arrow ? OPERATOR_ARROW : OPERATOR_NONE;
        expr->access.object = object;
        expr->access.name = name_keep(front, name);
        return expr;
    }
    object = arrow ? node_dereference(front, object) : expr_settle(front, object);
    return expr_is_error(object) ? object : resolve_access(front, object, name);
}

Expr *access_by_name(Front *front, SourceLocation location, Expr *object, Name name, TemplateArguments *arguments) {
    return expr_access(front, object, false,
                       &(NameReference){.name = name, .location = location, .arguments = arguments});
}

Expr *expr_follow_arrow(Front *front, SourceLocation location, Expr *object) {
    enum { ARROW_LIMIT = 256 };
    if (expr_is_dependent(object)) return object;
    Name name = operator_function_name(front, OPERATOR_ARROW);
    for (unsigned count = 0; type_is_class(object->type); count++) {
        if (!type_require_complete(front, object->type, location, "the object")) return expr_error(front);
        if (!lookup_in_class(front, object->type->decl, name, LOOKUP_ORDINARY).found.count)
            return expr_fail(front, location, "%T is not a pointer: use '.' to reach its members", object->type);
        if (count == ARROW_LIMIT) return expr_fail(front, location, "the chain of 'operator->' calls does not end");
        object = expr_call(front, location, access_by_name(front, location, object, name, NULL), (ExprList){0});
    }
    object = convert_to_prvalue(front, object);
    if (expr_is_error(object) || object->type->kind == TYPE_POINTER) return object;
    return expr_fail(front, location, "'->' needs a pointer, not a value of type %T", object->type);
}
