// The alignment of a typedef. Types have no sugar, so it goes to what is declared with the typedef's name, as an
// attribute that stands for its type's own alignment. A pointer to such a type forgets it.
#include "front/abi/layout.h"
#include "front/meaning/declare.h"

AttributeValue typedef_alignment(const Decl *decl) {
    if (!decl || decl->kind != DECL_TYPEDEF || !decl->attributes) return (AttributeValue){0};
    AttributeValue own = decl->attributes->values[ATTRIBUTE_ALIGNMENT];
    return own.value || own.expr ? own : decl->attributes->values[ATTRIBUTE_TYPE_ALIGNMENT];
}

// An unnamed class that only this typedef names can take its alignment, which then holds through pointers too; but the
// typedef does not change the class's size.
static bool passes_alignment_on(Front *front, const Decl *alias, Decl *tag, uint32_t alignment) {
    if (!tag || tag->kind != DECL_CLASS || tag->name || tag->is_templated || tag->type != alias->type ||
        tag->record.layout)
        return false;
    bool keeps_size = layout_size(front, tag->type) % alignment == 0;
    tag->record.layout = NULL;
    return keeps_size;
}

void typedef_set_attributes(Front *front, Decl *alias, Attributes *attributes, Decl *tag) {
    alias->attributes = attributes;
    front->tables->has_aligned_member_types |= decl_is_member(alias);
    uint32_t alignment = decl_attribute(alias, ATTRIBUTE_ALIGNMENT);
    if (!alignment || type_is_dependent(alias->type) || !type_is_complete(front, alias->type, alias->location)) return;
    if (passes_alignment_on(front, alias, tag, alignment) && alignment > decl_attribute(tag, ATTRIBUTE_ALIGNMENT))
        merge_attributes(front, tag, attributes);
    else if (alignment < layout_alignment(front, alias->type))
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
