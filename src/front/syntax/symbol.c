// Finds the kernel or variable that a text names: a name expression of NVRTC's, or a host symbol as a demangler prints
// it.
#include "front/front.h"
#include "front/syntax/parser.h"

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

static Decl *specialize(Front *front, Decl *decl, const NameReference *name, Type *signature) {
    if (decl->kind != DECL_TEMPLATE)
        return name->arguments || (signature && !type_same_signature(front, decl->type, signature)) ? NULL : decl;
    if (!name->arguments) return NULL;
    if (signature) return deduce_from_function_type(front, decl, name->arguments, signature);
    TemplateArguments *arguments = convert_template_arguments(front, decl, name->arguments, name->location);
    if (!arguments) return NULL;
    return (decl_is_function(decl) ? function_specialization : variable_specialization)(front, decl, arguments,
                                                                                        name->location);
}

// The parameters are read only if the name is overloaded.
static Decl *parse_demangled(Parser *parser, const char *mangled) {
    Front *front = parser->front;
    ParsedName name;
    parse_name(parser, NAME_ORDINARY, &name);
    DeclList found = name.reference.lookup.found;
    Type *signature = NULL;
    if (found.count > 1 && parser->kind == TOKEN_LEFT_PAREN) {
        Declarator declarator = {0};
        parse_parameters(parser, &declarator, &(FunctionTraits){0});
        signature =
            make_function_type(parser, front->types[TYPE_VOID], declarator.function.parameters, (FunctionTraits){0});
    }
    Decl *best = NULL;
    uint32_t errors = front->error_count;
    for (uint32_t i = 0; i < found.count && !name.type; i++) {
        Decl *match = specialize(front, found.items[i], &name.reference, signature);
        if (match && found.count > 1 && !strcmp(front_mangled_name(front, match), mangled)) return match;
        if (match && (!best || (best->primary && compare_function_templates(front, match->primary, best->primary) > 0)))
            best = match;
    }
    if (!found.count)
        lookup_report_failure(front, &name.reference);
    else if (!best && errors == front->error_count)
        front_error(front, name.reference.location, "no kernel or variable matches this symbol");
    return best;
}

static Decl *resolve(Front *front, const char *text, const char *mangled, const Token *tokens) {
    Activity activity;
    Parser parser;
    activity_begin(front, &activity, ACTIVITY_PARSE, NULL, 0);
    front->scope = front->global->members;
    front->skips_access = true;
    parser_start(&parser, front, tokens);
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
