// The alignment of a typedef. Types have no sugar, so it goes to what is declared with the typedef's name, as an
// attribute that stands for its type's own alignment. A pointer to such a type forgets it.
#include "front/abi/layout.h"
#include "front/meaning/declare.h"

AttributeValue typedef_alignment(const Decl *decl) {
    if (!decl || decl->kind != DECL_TYPEDEF || !decl->attributes) return (AttributeValue){0};
    AttributeValue own = decl->attributes->values[ATTRIBUTE_ALIGNMENT];
    return own.value || own.expr ? own : decl->attributes->values[ATTRIBUTE_TYPE_ALIGNMENT];
}

void typedef_set_attributes(Front *front, Decl *alias, Attributes *attributes, Decl *tag) {
    alias->attributes = attributes;
    front->tables->has_aligned_member_types |= decl_is_member(alias);
    uint32_t alignment = decl_attribute(alias, ATTRIBUTE_ALIGNMENT);
    if (tag && tag->kind == DECL_CLASS && tag->type == alias->type && !tag->record.layout)
        merge_attributes(front, tag, attributes);
    else if (alignment && !type_is_dependent(alias->type) && type_is_complete(front, alias->type, alias->location) &&
             alignment < layout_alignment(front, alias->type))
        front_warning(front, alias->location,
                      "an access through a pointer to %N assumes the alignment of %T; use a packed class", alias->name,
                      alias->type);
}

void instantiate_type_alignment(Front *front, Substitution *substitution, Decl *instance) {
    Type *written = type_innermost_element(instance->pattern->type);
    if (written->kind != TYPE_MEMBER || !front->tables->has_aligned_member_types || type_is_error(instance->type))
        return;
    Type *owner = substitute_type(front, substitution, written->owner);
    if (owner->kind != TYPE_CLASS || type_is_dependent(owner)) return;
    DeclList found = lookup_in_class(front, owner->decl, written->name, LOOKUP_ORDINARY).found;
    Attributes inherited = {.values[ATTRIBUTE_TYPE_ALIGNMENT] = typedef_alignment(found.count ? found.items[0] : NULL)};
    if (inherited.values[ATTRIBUTE_TYPE_ALIGNMENT].value) merge_attributes(front, instance, &inherited);
}
