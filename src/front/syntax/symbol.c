// Finds the kernel or variable that a text names: a name expression of NVRTC's, or a host symbol as a demangler prints
// it. The latter is C++ but for two things: addresses, and what is local to a function, such as `f(int)::{lambda()#2}`.
// That is the only reason to parse a host function, and its errors count only in the parts that the device needs.
#include "front/front.h"
#include "front/syntax/parser.h"

#include <stdlib.h>

static Decl *parse_name_expression(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    Expr *expr = parse_constant_expression(parser);
    if (parser->at->kind != TOKEN_END) parser_expected(parser, "the end of the name");
    if (!expr_is_error(expr) && (expr_is_glvalue(expr) || expr->kind == EXPR_NAME))
        expr = expr_unary(front, location, OPERATOR_ADDRESS, expr);
    if (expr_is_error(expr)) return NULL;
    Type *type = deduce_auto(front, type_auto(front, false), expr);
    TemplateArgument address;
    if (type_is_error(type) || !value_of_argument(front, expr, type, &address)) return NULL;
    if (address.kind == ARGUMENT_ADDRESS && address.decl) return address.decl;
    front_error(front, location, "this does not name a kernel or a variable");
    return NULL;
}

// ---- Functions and variables.

static Decl *specialize(Front *front, Decl *decl, const NameReference *name) {
    if (decl->kind != DECL_TEMPLATE) return name->arguments ? NULL : decl;
    if (!name->arguments) return NULL;
    TemplateArguments *arguments = convert_template_arguments(front, decl, name->arguments, name->location);
    if (!arguments) return NULL;
    if (!decl_is_function(decl)) return variable_specialization(front, decl, arguments, name->location);
    return function_specialization(front, decl, arguments, name->location);
}

static DeclList find_matches(Front *front, const NameReference *name) {
    DeclList found = name->lookup.found, matches = {0};
    for (uint32_t i = 0; i < found.count; i++) {
        if (decl_as_type(found.items[i])) continue;
        Trap trap;
        if (found.count > 1) trap_begin(front, &trap);
        Decl *match = specialize(front, found.items[i], name);
        if (found.count > 1) trap_end(front, &trap);
        if (match) decl_list_add(front, &matches, match);
    }
    return matches;
}

static Type *parse_signature(Parser *parser) {
    Front *front = parser->front;
    Declarator declarator = {0};
    FunctionTraits traits = {0};
    parse_parameters(parser, &declarator, &traits);
    scope_pop(front);
    traits.qualifiers = (uint8_t)parse_qualifiers(parser);
    if (parser_accept(parser, TOKEN_AMP)) traits.ref_qualifier = REF_QUALIFIER_LVALUE;
    if (parser_accept(parser, TOKEN_AMP_AMP)) traits.ref_qualifier = REF_QUALIFIER_RVALUE;
    return make_function_type(parser, type_auto(front, false), declarator.function.parameters, traits);
}

static const Token *skip_signature(const Token *token) {
    if (token->kind != TOKEN_LEFT_PAREN) return token;
    token = skip_brackets(token);
    while (token->kind == TOKEN_CONST || token->kind == TOKEN_VOLATILE) token++;
    return token + (token->kind == TOKEN_AMP || token->kind == TOKEN_AMP_AMP);
}

// The parameters after the name are read only if nothing else decides: a demangler prints their expressions loosely.
static Decl *parse_entity(Parser *parser, const NameReference *name, const char *mangled) {
    Front *front = parser->front;
    uint32_t errors = front->error_count;
    DeclList matches = find_matches(front, name);
    for (uint32_t i = 0; mangled && matches.count > 1 && i < matches.count; i++)
        if (!strcmp(front_mangled_name(front, matches.items[i]), mangled)) matches = (DeclList){&matches.items[i], 1};
    if (matches.count > 1 && parser->kind == TOKEN_LEFT_PAREN) {
        Type *signature = parse_signature(parser);
        uint32_t kept = 0;
        for (uint32_t i = 0; i < matches.count; i++)
            if (type_same_signature(front, matches.items[i]->type, signature)) matches.items[kept++] = matches.items[i];
        matches.count = kept;
    } else {
        parser_seek(parser, skip_signature(parser->at));
    }
    Decl *best = NULL;
    for (uint32_t i = 0; i < matches.count; i++)
        if (!best || (best->primary && compare_function_templates(front, matches.items[i]->primary, best->primary) > 0))
            best = matches.items[i];
    if (!name->lookup.found.count)
        lookup_report_failure(front, name);
    else if (!best && errors == front->error_count)
        front_error(front, name->location, "no declaration of %N matches this symbol", name->name);
    return best;
}

static Decl *parse_demangled(Parser *parser, const char *mangled) {
    ParsedName name;
    parse_name(parser, NAME_ORDINARY, &name);
    return parse_entity(parser, &name.reference, mangled);
}

TemplateArgument parse_symbol_address(Parser *parser) {
    Front *front = parser->front;
    parser_advance(parser);
    bool is_enclosed = parser_accept(parser, TOKEN_LEFT_PAREN);
    if (is_enclosed && starts_declaration(parser)) { // a template's result type
        Specifiers specifiers;
        parse_specifiers(parser, PLACE_RESULT, &specifiers);
        parse_pointer_operators(parser, specifiers.type);
    }
    Decl *decl = parse_demangled(parser, NULL);
    if (is_enclosed) parser_expect(parser, TOKEN_RIGHT_PAREN);
    if (!decl) return argument_of_type(front->types[TYPE_ERROR]);
    bool is_member = decl_is_member(decl) && !decl->is_static;
    return argument_of_address(
        is_member ? type_member_pointer(front, decl->type, decl->parent->type) : type_pointer(front, decl->type), decl);
}

// ---- Local types.

bool at_local_type(const Parser *parser, const NameReference *name) {
    return name->lookup.found.count && decl_is_function(name->lookup.found.items[0]) &&
           skip_signature(parser->at)->kind == TOKEN_COLON_COLON;
}

static DeclList local_types_of(Front *front, Decl *function) {
    Keeper keeper;
    keep_begin(front, &keeper, true);
    front->tables->reads_host_body = true;
    function_require_body(front, function, function->location);
    front->tables->reads_host_body = false;
    keep_end(front, &keeper);
    const DeclList *types = map_get_pointer(&front->tables->local_types, function->id);
    return types ? *types : (DeclList){0};
}

static bool is_closure(const Decl *decl) { return decl->kind == DECL_CLASS && decl->record.lambda; }

// With no signature, any generic lambda.
static bool has_signature(Front *front, Decl *closure, Type *signature) {
    DeclList found = lookup_own_members(front, closure, front->names.call, LOOKUP_ORDINARY);
    if (!found.count || found.items[0]->kind == DECL_TEMPLATE) return found.count && !signature;
    Type *own = found.items[0]->type;
    return signature &&
           type_same_signature(front, type_function_with(front, own, own->base, signature->function), signature);
}

static uint64_t parse_ordinal(Parser *parser) {
    parser_expect(parser, TOKEN_HASH);
    uint64_t ordinal = strtoull(name_text(parser->front->context, parser->at->spelling), NULL, 10);
    parser_expect(parser, TOKEN_NUMBER);
    parser_expect(parser, TOKEN_RIGHT_BRACE);
    return ordinal;
}

// `lambda(parameters)#N}`. Before version 13, gcc counts all the lambdas of a function, and not those of one signature.
static Decl *parse_closure(Parser *parser, DeclList types) {
    Front *front = parser->front;
    const Options *options = front->context->options;
    parser_advance(parser);
    bool is_generic = false, counts_all = !options->host_is_clang && options->host_version.major < 13;
    for (const Token *token = parser->at, *end = skip_brackets(token); token < end; token++)
        is_generic |= token->kind == TOKEN_AUTO;
    if (is_generic) parser_skip_brackets(parser);
    Type *signature = is_generic ? NULL : parse_signature(parser);
    uint64_t ordinal = parse_ordinal(parser);
    for (uint32_t i = 0; i < types.count; i++) {
        if (!is_closure(types.items[i])) continue;
        bool is_match = has_signature(front, types.items[i], signature);
        if ((is_match || counts_all) && !--ordinal) return is_match ? types.items[i] : NULL;
    }
    return NULL;
}

// `device lambda#N}` is the driver's own spelling. It counts only extended lambdas, which both sides see alike.
static Decl *parse_extended_closure(Parser *parser, DeclList types) {
    parser_advance(parser);
    parser_advance(parser);
    uint64_t ordinal = parse_ordinal(parser);
    for (uint32_t i = 0; i < types.count; i++)
        if (is_closure(types.items[i]) && types.items[i]->record.extended_lambda_space & SPACE_DEVICE && !--ordinal)
            return types.items[i];
    return NULL;
}

// `unnamed type#N}`
static Decl *parse_unnamed_type(Parser *parser, DeclList types) {
    parser_advance(parser);
    parser_advance(parser);
    uint64_t ordinal = parse_ordinal(parser);
    for (uint32_t i = 0; i < types.count; i++)
        if (!types.items[i]->name && !is_closure(types.items[i]) && !--ordinal) return types.items[i];
    return NULL;
}

// A name that several local types have is not enough, and nor is clang's `$_N`, unless there is one extended lambda.
static Decl *parse_named_type(Parser *parser, DeclList types) {
    Name name = parser_expect_identifier(parser);
    bool wants_lambda = name_text(parser->front->context, name)[0] == '$';
    Decl *found = NULL;
    for (uint32_t i = 0; i < types.count; i++) {
        Decl *type = types.items[i];
        if (wants_lambda ? !is_closure(type) || !type->record.extended_lambda_space : type->name != name) continue;
        if (found) return NULL;
        found = type;
    }
    return found;
}

Type *parse_local_type(Parser *parser, const NameReference *function_name) {
    Front *front = parser->front;
    Decl *function = parse_entity(parser, function_name, NULL), *type;
    DeclList types = function ? local_types_of(front, function) : (DeclList){0};
    parser_expect(parser, TOKEN_COLON_COLON);
    SourceLocation location = parser_location(parser);
    if (!parser_accept(parser, TOKEN_LEFT_BRACE))
        type = parse_named_type(parser, types);
    else if (parser->at->spelling == name_from_string(front->context, "device"))
        type = parse_extended_closure(parser, types);
    else
        type = parser_next_kind(parser) == TOKEN_LEFT_PAREN ? parse_closure(parser, types)
                                                            : parse_unnamed_type(parser, types);
    if (type) return type->type;
    if (function && function->error)
        report_kept_error(front, function, location);
    else if (function)
        front_error(front, location, "cannot tell which lambda or local type of %D this is", function);
    return front->types[TYPE_ERROR];
}

// ---- Entry points.

static Decl *resolve(Front *front, const char *text, const char *mangled, const Token *tokens) {
    Activity activity;
    Parser parser;
    activity_begin(front, &activity, ACTIVITY_PARSE, NULL, 0);
    front->scope = front->global->members;
    front->skips_access = true;
    parser_start(&parser, front, tokens);
    parser.reads_symbol = mangled;
    Decl *decl = mangled ? parse_demangled(&parser, mangled) : parse_name_expression(&parser);
    if (decl && !(decl->kind == DECL_FUNCTION ? decl->function.space == SPACE_GLOBAL
                                              : decl->kind == DECL_VARIABLE && decl->variable.memory))
        front_error(front, tokens->location, "'%s' is not a __global__ function or a device variable", text);
    if (!activity_end(front, &activity) || !decl) return NULL;
    if (decl->kind == DECL_FUNCTION ? function_has_definition(front, decl) : variable_has_definition(front, decl))
        front_add_root(front, decl);
    return decl;
}

Decl *front_resolve_name(Front *front, const char *expression) {
    return resolve(front, expression, NULL,
                   pp_run_text(front->pp, "<name expression>", expression, strlen(expression)).tokens);
}

Decl *front_resolve_symbol(Front *front, const char *mangled, const char *demangled) {
    static const char unnamed[] = "(anonymous namespace)::", tag[] = "[abi:";
    Text text = {.arena = &front->context->arena};
    for (const char *at = demangled; *at;) {
        if (!strncmp(at, unnamed, strlen(unnamed)))
            at += strlen(unnamed);
        else if (!strncmp(at, tag, strlen(tag)) && strchr(at, ']'))
            at = strchr(at, ']') + 1;
        else
            text_add_char(&text, *at++);
    }
    return resolve(front, demangled, mangled,
                   pp_lex_text(front->pp, "<symbol>", text_string(&text), text.length).tokens);
}
