// Parses the directives of a PTX module, its functions and their bodies. Nested blocks take no recursion.
#include "ptx/parse/parser.h"

#include <stdlib.h>

static void start_parser(PtxParser *parser, Context *context, const char *text, size_t length, PtxError *error) {
    *error = (PtxError){0};
    *parser =
        (PtxParser){.context = context, .arena = &context->arena, .cursor = text, .end = text + length, .error = error};
    array_extend(parser->arena, &parser->bindings, 1);
    array_extend(parser->arena, &parser->scopes, 1);
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) parser->cursor += 3;
    ptx_advance(parser);
}

static void parse_pragma(PtxParser *parser) {
    do {
        if (ptx_text_is(parser->token.text, "\"nounroll\"")) parser->no_unroll = true;
        if (!ptx_accept(parser, PTX_TOKEN_STRING)) ptx_fail_expecting(parser, "a string");
    } while (ptx_accept(parser, ','));
    ptx_expect(parser, ';');
}

// .loc file line column [, function_name label [+ offset], inlined_at file line column]
static void parse_location(PtxParser *parser) {
    parser->source_file = (uint32_t)ptx_expect_integer(parser);
    parser->source_line = (uint32_t)ptx_expect_integer(parser);
    parser->source_column = (uint32_t)ptx_expect_integer(parser);
    while (ptx_accept(parser, ',')) {
        if (ptx_accept_word(parser, "function_name")) {
            ptx_advance(parser);
            ptx_parse_offset(parser);
        } else {
            ptx_expect_word(parser);
            for (int i = 0; i < 3; i++) ptx_expect_integer(parser);
        }
    }
}

static void parse_file(PtxParser *parser) {
    uint32_t number = (uint32_t)ptx_expect_integer(parser);
    PtxText path = parser->token.text;
    if (ptx_accept(parser, PTX_TOKEN_STRING))
        array_push(parser->arena, &parser->module->files, (PtxFile){number, {path.start + 1, path.length - 2}});
    else
        ptx_fail_expecting(parser, "a string");
    while (ptx_accept(parser, ',')) ptx_expect_integer(parser); // time stamp and size
}

static void parse_parameters(PtxParser *parser, bool are_results) {
    if (!ptx_accept(parser, '(') || ptx_accept(parser, ')')) return;
    PtxFunction *function = parser->function;
    do {
        if (are_results)
            array_push(parser->arena, &function->results, ptx_parse_parameter(parser));
        else
            array_push(parser->arena, &function->parameters, ptx_parse_parameter(parser));
    } while (ptx_accept(parser, ','));
    ptx_expect(parser, ')');
}

static void parse_dimensions(PtxParser *parser, uint32_t dimensions[3]) {
    for (int i = 0; i < 3; i++)
        dimensions[i] = !i || ptx_accept(parser, ',') ? (uint32_t)ptx_expect_integer(parser) : 1;
}

static void parse_function_directives(PtxParser *parser, PtxFunction *function) {
    for (;;) {
        if (ptx_accept_word(parser, ".maxntid"))
            parse_dimensions(parser, function->max_threads);
        else if (ptx_accept_word(parser, ".reqntid"))
            parse_dimensions(parser, function->required_threads);
        else if (ptx_accept_word(parser, ".reqnctapercluster"))
            parse_dimensions(parser, function->cluster_size);
        else if (ptx_accept_word(parser, ".minnctapersm") || ptx_accept_word(parser, ".maxnctapersm")) // its old name
            function->min_blocks = (uint32_t)ptx_expect_integer(parser);
        else if (ptx_accept_word(parser, ".maxnreg"))
            function->max_registers = (uint32_t)ptx_expect_integer(parser);
        else if (ptx_accept_word(parser, ".maxclusterrank"))
            function->max_cluster_rank = (uint32_t)ptx_expect_integer(parser);
        else if (ptx_accept_word(parser, ".noreturn"))
            function->is_noreturn = true;
        else if (ptx_accept_word(parser, ".pragma"))
            parse_pragma(parser);
        else if (!ptx_accept_word(parser, ".explicitcluster"))
            return;
    }
}

// Opens the function's scope, which the caller closes.
static void parse_signature(PtxParser *parser, PtxFunction *function) {
    parser->function = function;
    ptx_open_scope(parser);
    parse_parameters(parser, true);
    function->name = ptx_expect_word(parser);
    parse_parameters(parser, false);
    parse_function_directives(parser, function);
}

static PtxOperand parse_prototype(PtxParser *parser) {
    PtxFunction *caller = parser->function, *prototype = arena_new(parser->arena, PtxFunction);
    parse_signature(parser, prototype);
    prototype->name = (PtxText){"_", 1};
    ptx_close_scope(parser);
    parser->function = caller;
    return (PtxOperand){.kind = PTX_OPERAND_FUNCTION, .function = prototype};
}

// The functions of a list share one signature, so the first serves as the prototype.
static PtxOperand parse_call_targets(PtxParser *parser) {
    PtxOperand first = ptx_parse_name(parser);
    while (ptx_accept(parser, ',')) ptx_parse_name(parser);
    return first;
}

static PtxOperand parse_branch_targets(PtxParser *parser) {
    Array(PtxText) names = {0};
    do array_push(parser->arena, &names, ptx_expect_word(parser));
    while (ptx_accept(parser, ','));
    PtxOperand list = {.kind = PTX_OPERAND_LIST, .count = names.count};
    list.elements = arena_new_array(parser->arena, PtxOperand, list.count);
    for (uint32_t i = 0; i < list.count; i++) ptx_use_label(parser, &list.elements[i], names.items[i]);
    return list;
}

static void parse_label(PtxParser *parser) {
    PtxText name = ptx_expect_word(parser);
    ptx_expect(parser, ':');
    if (ptx_accept_word(parser, ".callprototype")) {
        ptx_bind(parser, name, parse_prototype(parser));
    } else if (ptx_accept_word(parser, ".branchtargets")) {
        ptx_bind(parser, name, parse_branch_targets(parser));
    } else if (ptx_accept_word(parser, ".calltargets")) {
        ptx_bind(parser, name, parse_call_targets(parser));
    } else {
        ptx_define_label(parser, name);
        return;
    }
    ptx_expect(parser, ';');
}

static bool at_label(const PtxParser *parser) {
    const char *after = parser->cursor;
    while (*after == ' ' || *after == '\t') after++;
    return parser->token.kind == PTX_TOKEN_WORD && *after == ':';
}

static void parse_statement(PtxParser *parser) {
    if (parser->token.kind != PTX_TOKEN_DIRECTIVE) {
        if (at_label(parser))
            parse_label(parser);
        else if (!ptx_accept(parser, ';'))
            ptx_parse_instruction(parser);
    } else if (ptx_accept_word(parser, ".loc")) {
        parse_location(parser);
    } else if (ptx_accept_word(parser, ".reg")) {
        ptx_parse_registers(parser);
    } else if (ptx_accept_word(parser, ".pragma")) {
        parse_pragma(parser);
    } else {
        ptx_parse_variables(parser, ptx_accept_word(parser, ".extern") ? PTX_LINK_EXTERN : PTX_LINK_INTERNAL);
    }
}

// Stops at the brace that closes the body. Inline assembly may close a block that an earlier statement opened.
static void parse_statements(PtxParser *parser) {
    uint32_t outermost = parser->scope;
    while (parser->token.kind != PTX_TOKEN_END) {
        if (ptx_accept(parser, '{')) {
            ptx_open_scope(parser);
        } else if (parser->token.kind != '}') {
            parse_statement(parser);
        } else if (parser->scope != outermost || parser->is_statement) {
            if (parser->scope != outermost) ptx_close_scope(parser);
            ptx_advance(parser);
        } else {
            break;
        }
    }
    ptx_resolve_labels(parser);
}

// The module's one entry for the function, which a definition takes over from a declaration.
static PtxFunction *declare_function(PtxParser *parser, PtxFunction *declared) {
    uint32_t scope = parser->scope;
    PtxOperand earlier;
    parser->scope = 0;
    PtxFunction *function = declared;
    if (!ptx_look_up(parser, declared->name, &earlier) || earlier.kind != PTX_OPERAND_FUNCTION) {
        function->index = parser->module->functions.count;
        array_push(parser->arena, &parser->module->functions, function);
        ptx_bind(parser, function->name, (PtxOperand){.kind = PTX_OPERAND_FUNCTION, .function = function});
    } else if (declared->has_body) {
        function = earlier.function;
        if (function->has_body)
            ptx_fail_at(parser, declared->name.start, "'%.*s' is defined twice", (int)declared->name.length,
                        declared->name.start);
        declared->index = function->index;
        *function = *declared;
        array_for_each (parameter, &function->parameters) (*parameter)->function = function;
        array_for_each (result, &function->results) (*result)->function = function;
    }
    parser->scope = scope;
    return function;
}

static void parse_function(PtxParser *parser, PtxLinkage linkage, bool is_kernel) {
    PtxFunction *declared = arena_new(parser->arena, PtxFunction);
    *declared = (PtxFunction){.linkage = linkage, .is_kernel = is_kernel};
    parse_signature(parser, declared);
    declared->has_body = ptx_accept(parser, '{');
    parser->function = declare_function(parser, declared);
    parser->source_file = parser->source_line = parser->source_column = 0;
    parser->no_unroll = false;
    if (declared->has_body) {
        ptx_open_scope(parser);
        parse_statements(parser);
        ptx_close_scope(parser);
    }
    ptx_expect(parser, declared->has_body ? '}' : ';');
    ptx_close_scope(parser);
    parser->function = NULL;
}

static void parse_header(PtxParser *parser) {
    if (!ptx_accept_word(parser, ".version")) ptx_fail_expecting(parser, "'.version'");
    double version = bits_to_double(parser->token.bits);
    if (ptx_accept(parser, PTX_TOKEN_DOUBLE) && version < 100)
        parser->module->version = (uint32_t)(version * 10 + 0.5);
    else
        ptx_fail_expecting(parser, "a version number");

    if (!ptx_accept_word(parser, ".target")) ptx_fail_expecting(parser, "'.target'");
    do {
        PtxText word = ptx_expect_word(parser);
        if (word.length < 4 || memcmp(word.start, "sm_", 3) != 0) continue; // debug, map_f64_to_f32, ...
        char *after;
        parser->module->architecture = (uint32_t)strtoul(word.start + 3, &after, 10);
        if (after < word.start + word.length) parser->module->variant = *after;
    } while (ptx_accept(parser, ','));
    if (!parser->module->architecture) ptx_fail_expecting(parser, "a target such as sm_90");
}

// Debug information, which Brisk does not carry over.
static void skip_section(PtxParser *parser) {
    while (parser->token.kind != PTX_TOKEN_END && parser->token.kind != '}') ptx_advance(parser);
    ptx_expect(parser, '}');
}

static PtxLinkage parse_linkage(PtxParser *parser) {
    if (ptx_accept_word(parser, ".visible")) return PTX_LINK_VISIBLE;
    if (ptx_accept_word(parser, ".extern")) return PTX_LINK_EXTERN;
    if (ptx_accept_word(parser, ".weak")) return PTX_LINK_WEAK;
    return ptx_accept_word(parser, ".common") ? PTX_LINK_COMMON : PTX_LINK_INTERNAL;
}

static void parse_module_directive(PtxParser *parser) {
    const char *where = parser->token.text.start;
    if (ptx_accept_word(parser, ".address_size")) {
        if (ptx_expect_integer(parser) != 64) ptx_fail_at(parser, where, "only 64-bit addresses are supported");
    } else if (ptx_accept_word(parser, ".file")) {
        parse_file(parser);
    } else if (ptx_accept_word(parser, ".section")) {
        skip_section(parser);
    } else if (ptx_accept_word(parser, ".pragma")) {
        parse_pragma(parser);
    } else if (ptx_accept_word(parser, ".alias")) {
        ptx_fail_at(parser, where, "'.alias' is not supported");
    } else if (!ptx_accept(parser, ';')) {
        PtxLinkage linkage = parse_linkage(parser);
        if (ptx_accept_word(parser, ".entry"))
            parse_function(parser, linkage, true);
        else if (ptx_accept_word(parser, ".func"))
            parse_function(parser, linkage, false);
        else
            ptx_parse_variables(parser, linkage);
    }
}

PtxModule *ptx_parse_module(Context *context, const char *text, size_t length, PtxError *error) {
    PtxParser parser;
    start_parser(&parser, context, text, length, error);
    parser.module = arena_new(parser.arena, PtxModule);
    parse_header(&parser);
    while (parser.token.kind != PTX_TOKEN_END) parse_module_directive(&parser);
    return error->message ? NULL : parser.module;
}

PtxFunction *ptx_parse_statement(Context *context, const char *text, size_t length, uint32_t operand_count,
                                 PtxError *error) {
    PtxParser parser;
    start_parser(&parser, context, text, length, error);
    parser.module = &(PtxModule){0};
    parser.function = arena_new(parser.arena, PtxFunction);
    parser.function->has_body = parser.is_statement = true;
    parser.operand_count = operand_count;
    array_extend(parser.arena, &parser.function->registers, operand_count);
    ptx_open_scope(&parser);
    parse_statements(&parser);
    ptx_export_registers(&parser);
    return error->message ? NULL : parser.function;
}
