// Enumerations. Until the closing brace, an enumerator of one with no fixed type has the type of its value.
#include "front/meaning/declare.h"

void enum_set_underlying(Front *front, Decl *enumeration, Type *underlying) {
    EnumDecl *self = &enumeration->enumeration;
    self->is_fixed = underlying || self->is_scoped;
    self->underlying = front->types[TYPE_INT];
    if (!underlying || type_is_error(underlying)) return;
    if (type_is_integer(underlying) || type_is_dependent(underlying))
        self->underlying = underlying->unqualified;
    else
        front_error(front, enumeration->location, "the underlying type of an enumeration cannot be %T", underlying);
}

Decl *enum_new(Front *front, Name name, SourceLocation location, bool is_scoped, Type *underlying) {
    Decl *decl = decl_new(front, DECL_ENUM, name, location);
    decl->type = type_for_decl(front, TYPE_ENUM, decl);
    note_local_type(front, decl);
    decl->enumeration.is_scoped = is_scoped;
    decl->enumeration.scope = scope_new(front, SCOPE_ENUM, front->scope, decl);
    enum_set_underlying(front, decl, underlying);
    if (!name || decl->parent->kind == DECL_FUNCTION)
        decl->enumeration.number = next_local_number(front, decl->parent, name);
    return decl;
}

static Type *first_type_that_fits(Front *front, const TypeKind *kinds, WideInteger least, WideInteger most) {
    while (*kinds != TYPE_INT128 &&
           !(value_fits(least, front->types[*kinds]) && value_fits(most, front->types[*kinds])))
        kinds++;
    return front->types[*kinds];
}

static void set_value(Front *front, Decl *enumeration, Decl *enumerator, Expr *value) {
    static const TypeKind wider[] = {TYPE_INT, TYPE_UNSIGNED_INT, TYPE_LONG, TYPE_UNSIGNED_LONG, TYPE_INT128};
    const EnumDecl *self = &enumeration->enumeration;
    WideInteger *result = &enumerator->enumerator.value;
    Type *fixed = self->is_fixed ? self->underlying : NULL, *type = fixed ? fixed : front->types[TYPE_INT];
    if (value) {
        Type *own = value_of_integer(front, value, fixed, "the enumerator's value", result);
        if (own)
            type = own;
        else
            decl_invalidate(front, enumerator);
    } else if (self->enumerators.count) {
        Decl *previous = self->enumerators.items[self->enumerators.count - 1];
        *result = previous->enumerator.value + 1;
        type = previous->type;
        if (fixed && !value_fits(*result, fixed))
            front_error(front, enumerator->location, "the value of %N does not fit in %T", enumerator->name, fixed);
        else if (!value_fits(*result, type))
            type = first_type_that_fits(front, wider, *result, *result);
    }
    enumerator->type = type;
}

Decl *enum_add(Front *front, Decl *enumeration, Name name, SourceLocation location, Expr *value) {
    Decl *enumerator = decl_new(front, DECL_ENUMERATOR, name, location);
    enumerator->parent = enumeration;
    enumerator->access = enumeration->access;
    enumerator->is_templated = enumeration->is_templated;
    enumerator->member_index = enumeration->enumeration.enumerators.count;
    if (enumeration->is_templated) {
        enumerator->type = enumeration->type;
        enumerator->enumerator.expr = value;
    } else {
        set_value(front, enumeration, enumerator, value);
    }
    decl_list_add(front, &enumeration->enumeration.enumerators, enumerator);
    scope_add(front, enumeration->enumeration.scope, enumerator);
    return enumerator;
}

void enum_finish(Front *front, Decl *enumeration) {
    static const TypeKind candidates[] = {TYPE_UNSIGNED_CHAR, TYPE_SIGNED_CHAR,  TYPE_UNSIGNED_SHORT,
                                          TYPE_SHORT,         TYPE_UNSIGNED_INT, TYPE_INT,
                                          TYPE_UNSIGNED_LONG, TYPE_LONG,         TYPE_INT128};
    enum { FIRST_UNPACKED = 4 };
    EnumDecl *self = &enumeration->enumeration;
    WideInteger least = 0, most = 0;
    for (uint32_t i = 0; i < self->enumerators.count; i++) {
        Decl *enumerator = self->enumerators.items[i];
        enumerator->type = enumeration->type;
        least = MIN(least, enumerator->enumerator.value);
        most = MAX(most, enumerator->enumerator.value);
    }
    if (!self->is_fixed)
        self->underlying =
            first_type_that_fits(front, candidates + (enumeration->is_packed ? 0 : FIRST_UNPACKED), least, most);
    enumeration->state = STATE_DEFINED;
}
