// Gives literals their types, and turns user-defined ones into calls.
#include "pp/literal.h"
#include "front/meaning/analysis.h"

#include <strings.h>

static TypeKind character_kind(Front *front, LiteralEncoding encoding) {
    switch (encoding) {
    case ENCODING_UTF8: return front->standard >= 20 ? TYPE_CHAR8 : TYPE_CHAR;
    case ENCODING_UTF16: return TYPE_CHAR16;
    case ENCODING_UTF32: return TYPE_CHAR32;
    case ENCODING_WIDE: return TYPE_WCHAR;
    default: return TYPE_CHAR;
    }
}

static NameReference literal_operator(Front *front, SourceLocation location, Name suffix) {
    Context *context = front->context;
    Name name = name_from_string(context, arena_format(&context->arena, "operator\"\"%s", name_text(context, suffix)));
    return (NameReference){
        .name = name, .location = location, .lookup = lookup_unqualified(front, name, LOOKUP_ORDINARY)};
}

static Expr *call_literal_operator(Front *front, const NameReference *name, ExprList arguments) {
    if (!name->lookup.found.count)
        return expr_fail(front, name->location, "invalid suffix on a literal: no %N is declared", name->name);
    return expr_call(front, name->location, expr_name(front, name), arguments);
}

static bool has_literal_operator_for(const NameReference *name, TypeKind parameter) {
    for (uint32_t i = 0; i < name->lookup.found.count; i++) {
        const Decl *function = name->lookup.found.items[i];
        if (function->kind == DECL_FUNCTION && function->type->parameter_count == 1 &&
            function->type->parameters[0]->kind == parameter)
            return true;
    }
    return false;
}

// The operator takes the value, or else the spelling as a string, or else its characters as template arguments.
static Expr *user_defined_number(Front *front, const Token *token, const NumberLiteral *number) {
    SourceLocation location = token->location;
    NameReference name = literal_operator(front, location, number->user_suffix);
    bool lacks_point = !number->is_floating && !strcasecmp(name_text(front->context, number->user_suffix), "f");
    if (lacks_point && !name.lookup.found.count)
        return expr_fail(front, location, "the suffix 'f' needs a decimal point: write %llu.0f", number->integer);
    TypeKind cooked = number->is_floating ? TYPE_LONG_DOUBLE : TYPE_UNSIGNED_LONG_LONG;
    const char *digits =
        arena_string(&front->context->arena, name_text(front->context, token->spelling), number->digit_count);
    Expr *argument = NULL;
    if (has_literal_operator_for(&name, cooked)) {
        argument = number->is_floating ? node_float(front, location, front->types[cooked], number->floating)
                                       : expr_integer(front, location, front->types[cooked], number->integer);
    } else if (has_literal_operator_for(&name, TYPE_POINTER)) {
        argument = node_string(front, location, digits);
    } else {
        TemplateArgument *characters = front_new_array(front, TemplateArgument, number->digit_count);
        for (uint32_t i = 0; i < number->digit_count; i++)
            characters[i] = argument_of_expression(expr_integer(front, location, front->types[TYPE_CHAR], digits[i]));
        name.arguments = arguments_intern(front, characters, number->digit_count);
    }
    return call_literal_operator(front, &name, (ExprList){&argument, argument != NULL});
}

static TypeKind floating_kind(NumberSuffix suffix) {
    switch (suffix) {
    case NUMBER_SUFFIX_FLOAT: return TYPE_FLOAT;
    case NUMBER_SUFFIX_LONG: return TYPE_LONG_DOUBLE;
    case NUMBER_SUFFIX_FLOAT16: return TYPE_FLOAT16;
    case NUMBER_SUFFIX_BFLOAT16: return TYPE_BFLOAT16;
    case NUMBER_SUFFIX_FLOAT128: return TYPE_FLOAT128;
    default: return TYPE_DOUBLE;
    }
}

// The first type that holds the value. Each signed kind is followed by its unsigned twin.
static TypeKind integer_kind(const NumberLiteral *number) {
    TypeKind kind = number->suffix == NUMBER_SUFFIX_NONE        ? TYPE_INT
                    : number->suffix == NUMBER_SUFFIX_LONG_LONG ? TYPE_LONG_LONG
                                                                : TYPE_LONG;
    if (kind == TYPE_INT) {
        if (!number->is_unsigned && number->integer <= INT32_MAX) return TYPE_INT;
        if ((number->is_unsigned || !number->is_decimal) && number->integer <= UINT32_MAX) return TYPE_UNSIGNED_INT;
        kind = TYPE_LONG;
    }
    return kind + (number->is_unsigned || number->integer > INT64_MAX);
}

static Expr *unreadable_literal(Front *front) {
    front_fail(front);
    return expr_error(front);
}

static Expr *number_literal(Front *front, const Token *token) {
    NumberLiteral number;
    if (!literal_read_number(front->context, token, &number)) return unreadable_literal(front);
    if (number.user_suffix) return user_defined_number(front, token, &number);
    if (!number.is_floating) return node_literal(front, token->location, integer_kind(&number), number.integer);
    TypeKind kind = floating_kind(number.suffix);
    if (kind >= TYPE_FLOAT) return node_float(front, token->location, front->types[kind], number.floating);
    Expr *exact = node_float(front, token->location, front->types[TYPE_DOUBLE], number.floating);
    return convert_arithmetic(front, exact, front->types[kind]);
}

static Expr *character_literal(Front *front, const Token *token) {
    CharacterLiteral character;
    if (!literal_read_character(front->context, token, &character)) return unreadable_literal(front);
    TypeKind kind = character.is_multiple ? TYPE_INT : character_kind(front, character.encoding);
    Expr *expr = expr_integer(front, token->location, front->types[kind], (uint64_t)character.value);
    if (!character.user_suffix) return expr;
    NameReference name = literal_operator(front, token->location, character.user_suffix);
    return call_literal_operator(front, &name, (ExprList){&expr, 1});
}

static bool takes_only_template_arguments(const NameReference *name) {
    for (uint32_t i = 0; i < name->lookup.found.count; i++)
        if (name->lookup.found.items[i]->kind != DECL_TEMPLATE) return false;
    return name->lookup.found.count;
}

// In C++20 the string is the one argument. In GNU's form its type of character is, and then each character.
static Expr *call_string_template(Front *front, NameReference *name, Expr *string) {
    bool is_spelled_out = name->lookup.found.items[0]->generic.parameters->list.count > 1;
    uint32_t count = is_spelled_out ? (uint32_t)string->type->length : 1;
    TemplateArgument *arguments = front_new_array(front, TemplateArgument, count);
    arguments[0] = is_spelled_out ? argument_of_type(string->type->base->unqualified) : argument_of_expression(string);
    for (uint32_t i = 1; i < count; i++) arguments[i] = argument_of_expression(node_element(front, string, i - 1));
    name->arguments = arguments_intern(front, arguments, count);
    return call_literal_operator(front, name, (ExprList){0});
}

static Expr *string_literal(Front *front, const Token *tokens, uint32_t count) {
    StringLiteral string;
    if (!literal_read_string(front->context, tokens, count, &string)) return unreadable_literal(front);
    Type *unit = type_qualified(front, front->types[character_kind(front, string.encoding)], QUALIFIER_CONST);
    Expr *expr =
        node_new(front, EXPR_STRING, tokens->location, type_array(front, unit, string.length + 1), VALUE_LVALUE);
    expr->string.bytes = string.bytes;
    expr->string.size = (string.length + 1) * string.unit_size;
    if (!string.user_suffix) return expr;
    NameReference name = literal_operator(front, tokens->location, string.user_suffix);
    if (takes_only_template_arguments(&name)) return call_string_template(front, &name, expr);
    Expr *arguments[] = {expr, expr_integer(front, tokens->location, front->types[TYPE_UNSIGNED_LONG], string.length)};
    return call_literal_operator(front, &name, (ExprList){arguments, 2});
}

Expr *expr_literal(Front *front, const Token *tokens, uint32_t count) {
    switch (tokens->kind) {
    case TOKEN_NUMBER: return number_literal(front, tokens);
    case TOKEN_CHARACTER: return character_literal(front, tokens);
    case TOKEN_STRING: return string_literal(front, tokens, count);
    case TOKEN_NULLPTR: return node_new(front, EXPR_ZERO, tokens->location, front->types[TYPE_NULLPTR], VALUE_PRVALUE);
    case TOKEN_NULL: return node_literal(front, tokens->location, TYPE_LONG, 0);
    default: return node_bool(front, tokens->location, tokens->kind == TOKEN_TRUE);
    }
}
