// GNU's complex numbers. `_Complex T` is an instance of a built-in class template, which has the operators.
#include "front/meaning/analysis.h"

static const char template_name[] = "__gnu_complex";

Type *type_complex(Front *front, SourceLocation location, Type *element) {
    if (type_is_class(element) || !(type_is_arithmetic(element) || element->holds & (HOLDS_DEPENDENT | HOLDS_ERROR))) {
        front_error(front, location, "'_Complex' needs an arithmetic type, not %T", element);
        return front->types[TYPE_ERROR];
    }
    Name name = name_from_string(front->context, template_name);
    DeclList found = lookup_in_namespace(front, front->global, name, LOOKUP_ORDINARY).found;
    TemplateArgument argument = argument_of_type(element);
    Type *type = template_apply_found(front, found.count ? found.items[0] : NULL, &argument, 1, location);
    if (type) return type;
    front_error(front, location, "'_Complex' needs the reserved name %N, which the program has taken", name);
    return front->types[TYPE_ERROR];
}

Type *type_complex_element(Front *front, const Type *type) {
    bool is_complex = type_is_class(type) && type->decl->arguments &&
                      !strcmp(name_text(front->context, type->decl->name), template_name);
    return is_complex ? type->decl->arguments->items[0].type : NULL;
}

Expr *expr_complex_part(Front *front, SourceLocation location, bool is_imaginary, Expr *operand) {
    if (type_is_arithmetic(operand->type) && !expr_is_dependent(operand))
        return is_imaginary ? initialize_by_value(front, location, operand->type, 0) : operand;
    Name part = name_from_string(front->context, is_imaginary ? "__imaginary_part" : "__real_part");
    return access_by_name(front, location, operand, part, NULL);
}
