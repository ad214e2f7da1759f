// Names and types, by section 5.1 of the Itanium C++ ABI. Types are interned, so a substitution is found by address.
// A class stands in the table by its declaration, whether it is met as a type or as a prefix.
#include "front/abi/mangler.h"
#include "front/build.h"
#include "front/trait.h"

static void add(Mangler *mangler, const char *text) { text_add(&mangler->text, text); }

static bool is_named(const Mangler *mangler, const Decl *decl, const char *name) {
    return !strcmp(name_text(mangler->front->context, decl->name), name);
}

static void add_counted(Mangler *mangler, const char *text) {
    text_add_unsigned(&mangler->text, strlen(text));
    add(mangler, text);
}

void mangler_add_source_name(Mangler *mangler, Name name) {
    add_counted(mangler, name_text(mangler->front->context, name));
}

void mangler_add_number(Mangler *mangler, WideInteger value, bool is_signed) {
    unsigned __int128 magnitude = (unsigned __int128)value;
    if (is_signed && value < 0) {
        add(mangler, "n");
        magnitude = -magnitude;
    }
    if (magnitude >= 10) mangler_add_number(mangler, (WideInteger)(magnitude / 10), false);
    text_add_char(&mangler->text, (char)('0' + magnitude % 10));
}

void mangler_add_index(Mangler *mangler, uint32_t index) {
    if (index) text_add_unsigned(&mangler->text, index - 1);
    add(mangler, "_");
}

// ---- Substitutions.

static void add_base36(Mangler *mangler, uint64_t value) {
    if (value >= 36) add_base36(mangler, value / 36);
    text_add_char(&mangler->text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % 36]);
}

static bool substitute(Mangler *mangler, const void *key) {
    uint64_t number = map_get(&mangler->substitutions, (uintptr_t)key);
    if (!number) return false;
    add(mangler, "S");
    if (number > 1) add_base36(mangler, number - 2);
    add(mangler, "_");
    return true;
}

static void remember(Mangler *mangler, const void *key) {
    map_put(mangler->text.arena, &mangler->substitutions, (uintptr_t)key, ++mangler->substitution_count);
}

static bool substitute_type(Mangler *mangler, Type *type) {
    if (substitute(mangler, type)) return true;
    if (!type_is_dependent(type)) return false;
    array_for_each (known, &mangler->dependent_types)
        if (type_equivalent(mangler->front, *known, type)) return substitute(mangler, *known);
    return false;
}

static void remember_type(Mangler *mangler, Type *type) {
    remember(mangler, type);
    if (type_is_dependent(type)) array_push(mangler->text.arena, &mangler->dependent_types, type);
}

static bool is_std(const Decl *decl, const Front *front) {
    return decl->kind == DECL_NAMESPACE && decl->name == front->names.std && decl->parent == front->global;
}

// Whether it is the class std::name<char, ...>.
static bool is_of_char(const Mangler *mangler, const Decl *decl, const char *name) {
    return decl->kind == DECL_CLASS && decl->arguments && decl->arguments->count &&
           is_std(decl->parent, mangler->front) && decl->arguments->items[0].type == mangler->front->types[TYPE_CHAR] &&
           is_named(mangler, decl, name);
}

static bool has_class_argument(const Mangler *mangler, const Decl *decl, uint32_t index, const char *name) {
    const Type *type = index < decl->arguments->count ? decl->arguments->items[index].type : NULL;
    return type && type->kind == TYPE_CLASS && is_of_char(mangler, type->decl, name);
}

static const char *abbreviation(const Mangler *mangler, const Decl *decl) {
    if (is_std(decl, mangler->front)) return "St";
    if (!is_std(decl->parent, mangler->front)) return NULL;
    if (decl->kind == DECL_TEMPLATE)
        return is_named(mangler, decl, "allocator") ? "Sa" : is_named(mangler, decl, "basic_string") ? "Sb" : NULL;
    if (!decl->arguments || !has_class_argument(mangler, decl, 1, "char_traits")) return NULL;
    if (is_of_char(mangler, decl, "basic_string"))
        return has_class_argument(mangler, decl, 2, "allocator") ? "Ss" : NULL;
    if (is_of_char(mangler, decl, "basic_istream")) return "Si";
    if (is_of_char(mangler, decl, "basic_ostream")) return "So";
    return is_of_char(mangler, decl, "basic_iostream") ? "Sd" : NULL;
}

static bool substitute_decl(Mangler *mangler, const Decl *decl) {
    const char *code = abbreviation(mangler, decl);
    if (code) add(mangler, code);
    return code || substitute(mangler, decl);
}

// ---- Names.

static void add_encoding(Mangler *mangler, Decl *decl, MangleVariant variant);
static void add_prefix(Mangler *mangler, Decl *decl);

static void add_parameters(Mangler *mangler, const Type *function) {
    bool was_in_parameters = mangler->is_in_parameters;
    mangler->is_in_parameters = true;
    for (uint32_t i = 0; i < function->parameter_count; i++) mangler_add_type(mangler, function->parameters[i]);
    mangler->is_in_parameters = was_in_parameters;
    if (function->function.is_variadic || !function->parameter_count)
        add(mangler, function->function.is_variadic ? "z" : "v");
}

static void add_qualifiers(Mangler *mangler, unsigned qualifiers) {
    if (qualifiers & QUALIFIER_RESTRICT) add(mangler, "r");
    if (qualifiers & QUALIFIER_VOLATILE) add(mangler, "V");
    if (qualifiers & QUALIFIER_CONST) add(mangler, "K");
}

static void add_ref_qualifier(Mangler *mangler, const Type *function) {
    if (function->function.ref_qualifier)
        add(mangler, function->function.ref_qualifier == REF_QUALIFIER_LVALUE ? "R" : "O");
}

void mangler_add_argument_list(Mangler *mangler, const TemplateArguments *arguments) {
    add(mangler, "I");
    mangler_add_arguments(mangler, arguments);
    add(mangler, "E");
}

static bool is_specialization(const Decl *decl) { return decl->primary && decl->arguments; }

// A specialization's signature is mangled as its template declares it.
static Decl *declared_form(Decl *decl) { return is_specialization(decl) ? decl->primary->generic.entity : decl; }

static Type *declared_result(const Decl *function) {
    return function->function.declared_result ? function->function.declared_result : function->type->base;
}

void mangler_add_identifier(Mangler *mangler, Name name, bool is_unary) {
    static const char word[] = "operator";
    const char *text = name_text(mangler->front->context, name);
    const char *rest = strncmp(text, word, sizeof word - 1) ? "" : text + sizeof word - 1;
    const char *code = mangler_operator_code(rest, is_unary), *quote = strrchr(rest, '"');
    if (code) {
        add(mangler, code);
    } else if (quote) {
        add(mangler, "li");
        add_counted(mangler, quote + 1 + (quote[1] == ' '));
    } else {
        add_counted(mangler, text);
    }
}

static void add_function_name(Mangler *mangler, Decl *function, MangleVariant variant) {
    const char *digit = variant == MANGLE_COMPLETE ? "1" : variant == MANGLE_BASE ? "2" : "0";
    switch (function->function.kind) {
    case FUNCTION_CONSTRUCTOR:
        add(mangler, function->function.inherited ? "CI" : "C");
        add(mangler, digit);
        if (function->function.inherited) mangler_add_type(mangler, function->function.inherited->parent->type);
        break;
    case FUNCTION_DESTRUCTOR:
        add(mangler, "D");
        add(mangler, digit);
        break;
    case FUNCTION_CONVERSION:
        add(mangler, "cv");
        mangler_add_type(mangler, declared_result(function));
        break;
    default:
        mangler_add_identifier(mangler, function->name,
                               function->type->parameter_count + function_has_this(function) == 1);
    }
}

static void add_unnamed_type(Mangler *mangler, Decl *decl) {
    bool is_class = decl->kind == DECL_CLASS;
    Name linkage_name = is_class ? decl->record.linkage_name : decl->enumeration.linkage_name;
    if (linkage_name) {
        mangler_add_source_name(mangler, linkage_name);
        return;
    }
    DeclList calls = {0};
    if (is_class && decl->record.lambda)
        calls = lookup_in_class(mangler->front, decl, mangler->front->names.call, LOOKUP_ORDINARY).found;
    add(mangler, calls.count ? "Ul" : "Ut");
    if (calls.count) {
        add_parameters(mangler, decl_entity(calls.items[0])->type);
        add(mangler, "E");
    }
    mangler_add_index(mangler, is_class ? decl->record.number : decl->enumeration.number);
}

static void add_unqualified_name(Mangler *mangler, Decl *decl, MangleVariant variant) {
    Decl *entity = decl_entity(decl);
    if (entity->kind == DECL_FUNCTION)
        add_function_name(mangler, entity, variant);
    else if (decl->name)
        mangler_add_source_name(mangler, decl->name);
    else if (decl->kind == DECL_NAMESPACE)
        add_counted(mangler, "_GLOBAL__N_1");
    else if (decl->kind == DECL_CLASS || decl->kind == DECL_ENUM)
        add_unnamed_type(mangler, decl);
    else // the object of an anonymous union or of a structured binding
        add_counted(mangler, arena_format(mangler->text.arena, "__unnamed_%u", decl->id));
    if (entity->kind != DECL_NAMESPACE && entity->attributes && entity->attributes->abi_tag) {
        add(mangler, "B");
        mangler_add_source_name(mangler, entity->attributes->abi_tag);
    }
}

// The prefix and the name, then the template arguments if there are any.
static void add_components(Mangler *mangler, Decl *decl, MangleVariant variant) {
    bool has_arguments = is_specialization(decl);
    if (!has_arguments || !substitute_decl(mangler, decl->primary)) {
        add_prefix(mangler, decl->parent);
        add_unqualified_name(mangler, has_arguments ? decl->primary : decl, variant);
        if (has_arguments) remember(mangler, decl->primary);
    }
    if (has_arguments) mangler_add_argument_list(mangler, decl->arguments);
}

static bool is_outermost(const Decl *parent) { return !parent->parent || parent->kind == DECL_FUNCTION; }

static void add_prefix(Mangler *mangler, Decl *decl) {
    context_check_stack(mangler->front->context, decl->location);
    if (is_outermost(decl) || substitute_decl(mangler, decl)) return;
    add_components(mangler, decl, MANGLE_COMPLETE);
    remember(mangler, decl);
}

// Tells apart the local entities of one name in one function.
static void add_discriminator(Mangler *mangler, const Decl *local) {
    uint32_t number = local->kind == DECL_CLASS      ? local->record.number
                      : local->kind == DECL_ENUM     ? local->enumeration.number
                      : local->kind == DECL_VARIABLE ? local->variable.index
                                                     : 0;
    if (local->name && number) text_format(&mangler->text, number > 10 ? "__%u_" : "_%u", number - 1);
}

static void add_name(Mangler *mangler, Decl *decl, MangleVariant variant) {
    Decl *outermost = decl;
    while (!is_outermost(outermost->parent)) outermost = outermost->parent;
    bool is_local = outermost->parent->kind == DECL_FUNCTION;
    if (is_local) {
        add(mangler, "Z");
        add_encoding(mangler, outermost->parent, MANGLE_COMPLETE);
        add(mangler, "E");
    }
    bool is_nested = decl != outermost && !is_std(decl->parent, mangler->front);
    if (is_nested) add(mangler, "N");
    if (is_nested && decl->kind == DECL_FUNCTION) {
        add_qualifiers(mangler, decl->type->function.qualifiers & QUALIFIER_CV);
        add_ref_qualifier(mangler, decl->type);
    }
    add_components(mangler, decl, variant);
    if (is_nested) add(mangler, "E");
    if (is_local) add_discriminator(mangler, outermost);
}

static bool has_plain_name(const Front *front, const Decl *decl) {
    if (!decl->name || is_specialization(decl) || decl_is_member(decl)) return false;
    if (decl->kind == DECL_FUNCTION)
        return decl->is_extern_c || (decl->parent == front->global && decl->name == front->names.main);
    return decl->parent == front->global ||
           (decl->is_extern_c && (decl->parent->kind == DECL_NAMESPACE || decl->is_extern));
}

static void add_encoding(Mangler *mangler, Decl *decl, MangleVariant variant) {
    if (has_plain_name(mangler->front, decl)) {
        mangler_add_source_name(mangler, decl->name);
        return;
    }
    add_name(mangler, decl, variant);
    if (decl->kind != DECL_FUNCTION) return;
    Decl *declared = declared_form(decl);
    if (declared != decl && decl->function.kind == FUNCTION_ORDINARY)
        mangler_add_type(mangler, declared_result(declared));
    add_parameters(mangler, declared->type);
}

void mangler_add_entity(Mangler *mangler, Decl *decl) {
    add(mangler, "L_Z");
    add_encoding(mangler, decl, MANGLE_COMPLETE);
    add(mangler, "E");
}

// ---- Template arguments.

// As an expression. A pack here is the value of a class or an array.
static void add_value(Mangler *mangler, const TemplateArgument *value) {
    if (value->kind == ARGUMENT_PACK) {
        add(mangler, "tl");
        mangler_add_type(mangler, value->type);
        for (uint32_t i = 0; i < value->pack->count; i++) add_value(mangler, &value->pack->items[i]);
        add(mangler, "E");
    } else if (value->kind == ARGUMENT_INTEGER || !value->decl) {
        mangler_add_integer(mangler, value->type, value->kind == ARGUMENT_INTEGER ? value->integer : 0);
    } else if (value->type->kind == TYPE_CLASS) {
        add_value(mangler, value->decl->arguments->items);
    } else {
        if (!type_is_reference(value->type)) add(mangler, "ad");
        mangler_add_entity(mangler, value->decl);
    }
}

static void add_value_argument(Mangler *mangler, const TemplateArgument *argument) {
    bool is_literal = argument->kind == ARGUMENT_INTEGER || !argument->decl || type_is_reference(argument->type);
    if (!is_literal) add(mangler, "X");
    add_value(mangler, argument);
    if (!is_literal) add(mangler, "E");
}

void mangler_add_arguments(Mangler *mangler, const TemplateArguments *arguments) {
    for (const TemplateArgument *argument = arguments->items; argument < arguments->items + arguments->count;
         argument++) {
        switch (argument->kind) {
        case ARGUMENT_TYPE:
        case ARGUMENT_TEMPLATE:
            mangler_add_type(mangler,
                             argument->is_expansion ? type_expansion(mangler->front, argument->type) : argument->type);
            break;
        case ARGUMENT_INTEGER:
        case ARGUMENT_ADDRESS: add_value_argument(mangler, argument); break;
        case ARGUMENT_EXPRESSION: {
            bool is_literal = argument->expr->kind == EXPR_INTEGER;
            if (!is_literal) add(mangler, argument->is_expansion ? "Xsp" : "X");
            mangler_add_expression(mangler, argument->expr);
            if (!is_literal) add(mangler, "E");
            break;
        }
        case ARGUMENT_PACK:
            add(mangler, "J");
            mangler_add_arguments(mangler, argument->pack);
            add(mangler, "E");
            break;
        default: break;
        }
    }
}

// ---- Types.

// clang-format off
static const char fundamental_codes[TYPE_FUNDAMENTAL_COUNT][7] = {
    [TYPE_VOID] = "v", [TYPE_BOOL] = "b", [TYPE_CHAR] = "c", [TYPE_SIGNED_CHAR] = "a", [TYPE_UNSIGNED_CHAR] = "h",
    [TYPE_CHAR8] = "Du", [TYPE_CHAR16] = "Ds", [TYPE_CHAR32] = "Di", [TYPE_WCHAR] = "w", [TYPE_SHORT] = "s",
    [TYPE_UNSIGNED_SHORT] = "t", [TYPE_INT] = "i", [TYPE_UNSIGNED_INT] = "j", [TYPE_LONG] = "l",
    [TYPE_UNSIGNED_LONG] = "m", [TYPE_LONG_LONG] = "x", [TYPE_UNSIGNED_LONG_LONG] = "y", [TYPE_INT128] = "n",
    [TYPE_UNSIGNED_INT128] = "o", [TYPE_FLOAT16] = "DF16_", [TYPE_BFLOAT16] = "DF16b", [TYPE_FLOAT] = "f",
    [TYPE_DOUBLE] = "d", [TYPE_LONG_DOUBLE] = "e", [TYPE_FLOAT128] = "g", [TYPE_NULLPTR] = "Dn",
};
// clang-format on

static bool names_decl(const Type *type) {
    return type->kind == TYPE_CLASS || type->kind == TYPE_ENUM || type->kind == TYPE_TEMPLATE;
}

static void add_dependent_components(Mangler *mangler, Type *type);

// What stands before `::` or `<` in a dependent name.
static void add_type_prefix(Mangler *mangler, Type *type) {
    type = type_expand_alias(mangler->front, type)->unqualified;
    if (names_decl(type)) {
        add_prefix(mangler, type->decl);
    } else if (type->kind != TYPE_MEMBER && type->kind != TYPE_SPECIALIZATION) {
        mangler_add_type(mangler, type);
    } else if (!substitute_type(mangler, type)) {
        add_dependent_components(mangler, type);
        remember_type(mangler, type);
    }
}

static void add_dependent_components(Mangler *mangler, Type *type) {
    add_type_prefix(mangler, type->kind == TYPE_MEMBER ? type->owner : type->base);
    if (type->kind == TYPE_MEMBER)
        mangler_add_source_name(mangler, type->name);
    else
        mangler_add_argument_list(mangler, type->arguments);
}

static void add_dependent_name(Mangler *mangler, Type *type) {
    Type *name = type->kind == TYPE_SPECIALIZATION ? type->base : type;
    bool is_nested = name->kind == TYPE_MEMBER || (name->kind == TYPE_TEMPLATE && !is_outermost(name->decl->parent) &&
                                                   !is_std(name->decl->parent, mangler->front));
    if (is_nested) add(mangler, "N");
    add_dependent_components(mangler, type);
    if (is_nested) add(mangler, "E");
}

static void add_function_type(Mangler *mangler, Type *type) {
    add_qualifiers(mangler, type->function.qualifiers & QUALIFIER_CV);
    if (type->expr) {
        add(mangler, "DO");
        mangler_add_expression(mangler, type->expr);
        add(mangler, "E");
    } else if (type->function.is_noexcept && mangler->front->standard >= 17) {
        add(mangler, "Do");
    }
    add(mangler, "F");
    mangler_add_type(mangler, type->base);
    add_parameters(mangler, type);
    add_ref_qualifier(mangler, type);
    add(mangler, "E");
}

static void add_decltype(Mangler *mangler, Expr *expr) {
    bool is_name = expr->kind == EXPR_NAME || expr->kind == EXPR_ACCESS || expr->kind == EXPR_VARIABLE ||
                   expr->kind == EXPR_PARAMETER;
    add(mangler, is_name && !(expr->flags & EXPR_IS_PARENTHESIZED) ? "Dt" : "DT");
    mangler_add_expression(mangler, expr);
    add(mangler, "E");
}

static void add_compound_type(Mangler *mangler, Type *type) {
    static const char wrappers[][3] = {
        [TYPE_POINTER] = "P", [TYPE_LVALUE_REFERENCE] = "R", [TYPE_RVALUE_REFERENCE] = "O", [TYPE_EXPANSION] = "Dp"};
    switch (type->kind) {
    case TYPE_CLASS:
        add(mangler, "C");
        mangler_add_type(mangler, type_complex_element(mangler->front, type));
        break;
    case TYPE_FUNCTION: add_function_type(mangler, type); break;
    case TYPE_MEMBER:
    case TYPE_SPECIALIZATION: add_dependent_name(mangler, type); break;
    case TYPE_DECLTYPE: add_decltype(mangler, type->expr); break;
    case TYPE_PARAMETER:
        add(mangler, "T");
        mangler_add_index(mangler, type->parameter.index);
        break;
    case TYPE_MEMBER_POINTER:
        add(mangler, "M");
        mangler_add_type(mangler, type->owner);
        if (type->base->kind == TYPE_FUNCTION) { // a member's type is equal to no other
            add_function_type(mangler, type->base);
            mangler->substitution_count++;
        } else {
            mangler_add_type(mangler, type->base);
        }
        break;
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        add(mangler, type->kind == TYPE_ARRAY ? "A" : "Dv");
        if (type->expr)
            mangler_add_expression(mangler, type->expr);
        else if (type->length != UNKNOWN_LENGTH)
            text_add_unsigned(&mangler->text, type->length);
        add(mangler, "_");
        mangler_add_type(mangler, type_qualified(mangler->front, type->base, type->qualifiers));
        break;
    case TYPE_TRANSFORM:
        add(mangler, "u");
        add_counted(mangler, trait_spelling(type->transform));
        mangler_add_argument_list(mangler, type->arguments);
        break;
    default: add(mangler, wrappers[type->kind]); mangler_add_type(mangler, type->base);
    }
}

void mangler_add_type(Mangler *mangler, Type *type) {
    context_check_stack(mangler->front->context, 0);
    if (type_is_dependent(type)) type = type_expand_alias(mangler->front, type);
    if (type->qualifiers && type->kind != TYPE_ARRAY) {
        if (substitute_type(mangler, type)) return;
        add_qualifiers(mangler, type->qualifiers);
        mangler_add_type(mangler, type->unqualified);
        remember_type(mangler, type);
    } else if (type->kind < TYPE_FUNDAMENTAL_COUNT) {
        add(mangler, fundamental_codes[type->kind]);
    } else if (type->kind == TYPE_AUTO) {
        add(mangler, type->is_decltype_auto ? "Dc" : "Da");
    } else if (names_decl(type) && !type_complex_element(mangler->front, type)) {
        if (substitute_decl(mangler, type->decl)) return;
        add_name(mangler, type->decl, MANGLE_COMPLETE);
        remember(mangler, type->decl);
    } else if (!substitute_type(mangler, type)) {
        add_compound_type(mangler, type);
        remember_type(mangler, type);
    }
}

const char *mangle_decl(Front *front, Decl *decl, MangleVariant variant) {
    if (has_plain_name(front, decl)) return name_text(front->context, decl->name);
    Mangler mangler = {front, {.arena = &front->context->arena}};
    add(&mangler, "_Z");
    add_encoding(&mangler, decl, variant);
    return text_string(&mangler.text);
}

const char *mangle_parameter_object(Front *front, Decl *object) {
    Mangler mangler = {front, {.arena = &front->context->arena}};
    TemplateArgument argument = argument_of_address(object->type, object);
    add(&mangler, "_ZTA");
    add_value_argument(&mangler, &argument);
    return text_string(&mangler.text);
}

const char *mangle_type(Front *front, Type *type) {
    Mangler mangler = {front, {.arena = &front->context->arena}};
    mangler_add_type(&mangler, type);
    return text_string(&mangler.text);
}
