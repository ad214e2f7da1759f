// Prints types as declarators: what stands before the declared name, then what stands after it.
#include "front/print.h"

#include "front/meaning/declare.h"
#include "front/trait.h"

enum { PRINTED_LENGTH_LIMIT = 2000 }; // a type's text can be exponentially longer than the type

static void add_qualifiers(Text *text, unsigned qualifiers, const char *before, const char *after) {
    static const char *const words[] = {"const", "volatile", "__restrict__"};
    for (unsigned bit = 0; bit < COUNT_OF(words); bit++)
        if (qualifiers >> bit & 1) text_format(text, "%s%s%s", before, words[bit], after);
}

static void add_space_after_word(Text *text) {
    if (text->length && !strchr("*&( ", text->bytes[text->length - 1])) text_add_char(text, ' ');
}

static Name parameter_name_in(const TemplateParameters *parameters, ParameterPosition position) {
    bool is_there = parameters->depth == position.depth && position.index < parameters->list.count;
    return is_there ? parameters->list.items[position.index]->name : 0;
}

static void print_parameter(Front *front, Text *text, ParameterPosition position) {
    Decl *inside = front->tables->printed_inside ? front->tables->printed_inside : front->context_decl;
    Name name = 0;
    for (Decl *decl = inside; decl && !name; decl = decl->parent)
        if (decl->primary) name = parameter_name_in(decl->primary->generic.parameters, position);
    if (name)
        text_add_name(text, name);
    else
        text_format(text, "T%u_%u", position.depth, position.index);
}

static void print_named_type(Front *front, Text *text, Type *type) {
    switch (type->kind) {
    case TYPE_CLASS:
    case TYPE_ENUM:
    case TYPE_TEMPLATE: decl_print(front, text, type->decl); break;
    case TYPE_VECTOR:
        text_add(text, "vector of ");
        type_print(front, text, type->base);
        break;
    case TYPE_AUTO: text_add(text, type->is_decltype_auto ? "decltype(auto)" : "auto"); break;
    case TYPE_PARAMETER: print_parameter(front, text, type->parameter); break;
    case TYPE_SPECIALIZATION:
        type_print(front, text, type->base);
        arguments_print(front, text, type->arguments);
        break;
    case TYPE_MEMBER:
        type_print(front, text, type->owner);
        text_add(text, "::");
        text_add_name(text, type->name);
        break;
    case TYPE_DECLTYPE:
        text_add(text, "decltype(");
        expr_print(front, text, type->expr);
        text_add_char(text, ')');
        break;
    case TYPE_TRANSFORM:
        text_add(text, trait_spelling(type->transform));
        arguments_print(front, text, type->arguments);
        break;
    case TYPE_EXPANSION:
        type_print(front, text, type->base);
        text_add(text, "...");
        break;
    default: text_add(text, fundamental_types[type->kind].spelling); break;
    }
}

static bool points_to_something(const Type *type) {
    return type->kind >= TYPE_POINTER && type->kind <= TYPE_MEMBER_POINTER;
}
static bool has_suffix(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION; }

static void print_prefix(Front *front, Text *text, Type *type) {
    context_check_stack(front->context, 0);
    if (has_suffix(type)) {
        print_prefix(front, text, type->base);
    } else if (points_to_something(type)) {
        print_prefix(front, text, type->base);
        add_space_after_word(text);
        if (has_suffix(type->base)) text_add_char(text, '(');
        if (type->kind == TYPE_MEMBER_POINTER) {
            type_print(front, text, type->owner);
            text_add(text, "::");
        }
        text_add(text, type->kind == TYPE_LVALUE_REFERENCE ? "&" : type->kind == TYPE_RVALUE_REFERENCE ? "&&" : "*");
        add_qualifiers(text, type->qualifiers, "", " ");
        if (type->qualifiers) text->length--;
    } else {
        add_qualifiers(text, type->qualifiers, "", " ");
        print_named_type(front, text, type);
    }
}

static void print_parameters(Front *front, Text *text, Type *function) {
    text_add_char(text, '(');
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (i) text_add(text, ", ");
        type_print(front, text, function->parameters[i]);
    }
    if (function->function.is_variadic) text_add(text, function->parameter_count ? ", ..." : "...");
    text_add_char(text, ')');
    add_qualifiers(text, function->function.qualifiers, " ", "");
    if (function->function.ref_qualifier)
        text_add(text, function->function.ref_qualifier == REF_QUALIFIER_LVALUE ? " &" : " &&");
}

static void print_suffix(Front *front, Text *text, Type *type) {
    for (; has_suffix(type) || points_to_something(type); type = type->base) {
        if (type->kind == TYPE_FUNCTION) {
            print_parameters(front, text, type);
            if (type->function.is_noexcept) text_add(text, " noexcept");
        } else if (type->kind == TYPE_ARRAY) {
            text_add_char(text, '[');
            if (type->expr)
                expr_print(front, text, type->expr);
            else if (type->length != UNKNOWN_LENGTH)
                text_add_unsigned(text, type->length);
            text_add_char(text, ']');
        } else if (has_suffix(type->base)) {
            text_add_char(text, ')');
        }
    }
}

void type_print(Front *front, Text *text, Type *type) {
    if (!type) type = front->types[TYPE_DEPENDENT];
    if (text->length > PRINTED_LENGTH_LIMIT) {
        text_add(text, "...");
        return;
    }
    print_prefix(front, text, type);
    if (type->kind == TYPE_FUNCTION) add_space_after_word(text);
    print_suffix(front, text, type);
}

static void print_integer(Front *front, Text *text, Type *type, WideInteger value) {
    if (type->kind == TYPE_BOOL) {
        text_add(text, value ? "true" : "false");
        return;
    }
    if (type->kind == TYPE_ENUM) {
        DeclList enumerators = type->decl->enumeration.enumerators;
        for (uint32_t i = 0; i < enumerators.count; i++) {
            if (enumerators.items[i]->enumerator.value != value) continue;
            decl_print(front, text, enumerators.items[i]);
            return;
        }
        text_format(text, "(%s)", decl_name_text(front, type->decl));
    }
    if (value < 0)
        text_add_signed(text, (int64_t)value);
    else
        text_add_unsigned(text, (uint64_t)value);
}

static void print_argument_list(Front *front, Text *text, const TemplateArguments *arguments, bool *is_first) {
    for (uint32_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].kind == ARGUMENT_PACK) {
            print_argument_list(front, text, arguments->items[i].pack, is_first);
            continue;
        }
        if (!*is_first) text_add(text, ", ");
        *is_first = false;
        argument_print(front, text, &arguments->items[i]);
    }
}

void argument_print(Front *front, Text *text, const TemplateArgument *argument) {
    switch (argument->kind) {
    case ARGUMENT_TYPE:
    case ARGUMENT_TEMPLATE: type_print(front, text, argument->type); break;
    case ARGUMENT_INTEGER:
        if (type_is_floating(argument->type))
            text_format(text, "%.17g", bits_to_double((uint64_t)argument->integer));
        else
            print_integer(front, text, argument->type, argument->integer);
        break;
    case ARGUMENT_ADDRESS:
        if (!argument->decl)
            text_add(text, "nullptr");
        else
            text_format(text, "%s%s", type_is_reference(argument->type) ? "" : "&",
                        decl_name_text(front, argument->decl));
        break;
    case ARGUMENT_EXPRESSION: expr_print(front, text, argument->expr); break;
    case ARGUMENT_PACK: arguments_print(front, text, argument->pack); break;
    default: text_add_char(text, '?'); break;
    }
    if (argument->is_expansion) text_add(text, "...");
}

void arguments_print(Front *front, Text *text, const TemplateArguments *arguments) {
    bool is_first = true;
    text_add_char(text, '<');
    print_argument_list(front, text, arguments, &is_first);
    text_add_char(text, '>');
}

static void print_own_name(Front *front, Text *text, Decl *decl) {
    Decl *entity = decl_entity(decl);
    FunctionKind kind = entity->kind == DECL_FUNCTION ? entity->function.kind : FUNCTION_ORDINARY;
    if (kind == FUNCTION_CONSTRUCTOR || kind == FUNCTION_DESTRUCTOR) {
        if (kind == FUNCTION_DESTRUCTOR) text_add_char(text, '~');
        print_own_name(front, text, decl->parent);
    } else if (kind == FUNCTION_CONVERSION) {
        text_add(text, "operator ");
        type_print(front, text, entity->type->base);
    } else if (decl->name) {
        text_add_name(text, decl->name);
    } else if (decl->kind == DECL_CLASS) {
        if (decl->record.linkage_name)
            text_add_name(text, decl->record.linkage_name);
        else
            text_add(text, decl->record.lambda     ? "(lambda)"
                           : decl->record.is_union ? "(unnamed union)"
                                                   : "(unnamed struct)");
    } else {
        text_add(text, decl->kind == DECL_NAMESPACE ? "(anonymous namespace)" : "(unnamed)");
    }
}

static bool is_shown_as_qualifier(const Decl *decl) {
    if (decl->kind == DECL_NAMESPACE) return decl->parent && !decl->is_inline;
    return decl->kind == DECL_CLASS || (decl->kind == DECL_ENUM && decl->enumeration.is_scoped);
}

void decl_print(Front *front, Text *text, Decl *decl) {
    context_check_stack(front->context, decl->location);
    bool is_local = decl->kind == DECL_PARAMETER || decl->kind == DECL_TEMPLATE_PARAMETER;
    Decl *parent = is_local ? NULL : decl->parent;
    while (parent && parent->kind != DECL_FUNCTION && !is_shown_as_qualifier(parent)) parent = parent->parent;
    if (parent && parent->kind != DECL_FUNCTION) {
        decl_print(front, text, parent);
        text_add(text, "::");
    }
    if (decl == front->global)
        text_add(text, "the global namespace");
    else
        print_own_name(front, text, decl);
    if (decl->arguments) arguments_print(front, text, decl->arguments);
}

void function_print(Front *front, Text *text, Decl *function) {
    Decl *entity = decl_entity(function);
    if (entity->kind != DECL_FUNCTION || !entity->type || entity->type->kind != TYPE_FUNCTION) {
        decl_print(front, text, function);
        return;
    }
    front->tables->printed_inside = entity;
    bool has_result = entity->function.kind == FUNCTION_ORDINARY;
    if (has_result) {
        print_prefix(front, text, entity->type->base);
        add_space_after_word(text);
    }
    decl_print(front, text, function);
    print_parameters(front, text, entity->type);
    if (has_result) print_suffix(front, text, entity->type->base);
    front->tables->printed_inside = NULL;
}

const char *decl_name_text(Front *front, Decl *decl) {
    Text text = {.arena = &front->context->arena};
    decl_print(front, &text, decl);
    return text_string(&text);
}
