// The parser: recursive descent over an array of tokens, calling the constructors of trees as it goes. Each run of
// deferred tokens gets a Parser of its own.
//
// After a syntax error the current token reads as TOKEN_END, so every loop ends and every construct is closed in the
// ordinary way, with further errors muted, until the enclosing statement or declaration resumes after the error.
#pragma once

#include "front/meaning/declare.h"
#include "front/trait.h"

typedef struct {
    const Token *at;
    TokenKind kind; // that of `at`, or of what is left of it after a `>` was split off
} Cursor;

typedef struct {
    NameReference reference;
    Type *type;             // what it names, if that is a type or a template of types
    bool is_template_name;  // it is the latter
    bool is_member_pointer; // a declarator's name that ends in `::` before a `*`
    uint8_t trait;          // a TypeTrait, whose operands come next
    uint16_t operator_token;
} ParsedName;

// The template parameter lists before a declaration, the last one first.
typedef struct TemplateHeader {
    TemplateParameters *parameters; // NULL for an explicit instantiation
    const struct TemplateHeader *outer;
} TemplateHeader;

enum { PEEKED_NAME_COUNT = 4 };

typedef struct {
    Front *front;
    union {
        Cursor cursor;
        struct {
            const Token *at;
            TokenKind kind;
        };
    };
    bool greater_closes; // `>` ends a template argument list here, and is no operator
    bool is_extern_c, is_direct_linkage;
    bool reads_symbol; // the tokens are a demangler's
    Access access;
    const TemplateHeader *header;
    const Token *failed_at;
    DeclList locals; // the variables of the user's function that is being parsed

    uint32_t class_depth;
    uint32_t after_class; // the attribute flags after a class's `}` that belong to what is declared with it
    DeclList pending;     // bodies and initializers to be parsed when the outermost class is complete

    const Token *last_pragma;
    const Token *unroll, *unroll_target; // the latest unroll pragma, and the token after it
    bool skips_space_check;
    uint8_t pack;
    Array(uint8_t) pack_stack;

    // Names that were parsed to decide what they begin, so that none is parsed twice.
    const Token *peeked_at[PEEKED_NAME_COUNT];
    uint32_t next_peeked;
    struct {
        ParsedName name;
        Cursor end;
    } peeked[PEEKED_NAME_COUNT];
} Parser;

// ---- Tokens (parser.c).

void parser_start(Parser *parser, Front *front, const Token *tokens);
void parser_start_deferred(Parser *parser, Front *front, const Deferred *deferred);
Deferred *parser_defer(Parser *parser, Scope *scope); // from the current token
void parser_read_pragmas(Parser *parser);
void parser_seek(Parser *parser, const Token *token);
void parser_restore(Parser *parser, Cursor cursor);

static inline SourceLocation parser_location(const Parser *parser) { return parser->at->location; }

static inline void parser_advance(Parser *parser) {
    if (UNLIKELY(parser->kind == TOKEN_END)) return;
    parser->kind = (++parser->at)->kind;
    if (UNLIKELY(parser->kind == TOKEN_PRAGMA)) parser_read_pragmas(parser);
}

static inline TokenKind parser_next_kind(const Parser *parser) {
    return parser->kind == TOKEN_END ? TOKEN_END : parser->at[1].kind;
}

static inline bool parser_accept(Parser *parser, TokenKind kind) {
    if (parser->kind != kind) return false;
    parser_advance(parser);
    return true;
}

static inline bool parser_at_word(const Parser *parser, Name word) {
    return parser->kind == TOKEN_IDENTIFIER && parser->at->spelling == word;
}

void parser_expected(Parser *parser, const char *what); // reports "expected <what>", and gives up
void parser_fail(Parser *parser, SourceLocation location, const char *message); // the same with any message
void parser_give_up(Parser *parser);                                            // after an error that was reported
void parser_expected_token(Parser *parser, TokenKind kind);

static inline void parser_expect(Parser *parser, TokenKind kind) {
    if (!parser_accept(parser, kind)) parser_expected_token(parser, kind);
}

void parser_close(Parser *parser, const Token *open); // expects the bracket that matches `open`
Name parser_expect_identifier(Parser *parser);
// Reads a `...` after a type, which may be NULL. Reports one that has nothing to expand, and then returns false.
bool parser_accept_expansion(Parser *parser, const Type *pattern);
bool parser_at_closing_angle(const Parser *parser);
void parser_close_angle(Parser *parser);
// Goes on after the statement or declaration that began at `start`, if it had a syntax error.
void parser_recover(Parser *parser, const Token *start);

// Each returns the token after what it passes over; at the end of the input, the TOKEN_END.
const Token *skip_brackets(const Token *open);
const Token *skip_angles(const Token *open); // by the tokens alone; NULL if they do not look like an argument list
const Token *skip_attributes(const Token *token);
const Token *skip_member_initializers(const Token *colon); // up to the body
void parser_skip_brackets(Parser *parser);
void parser_skip_initializer(Parser *parser); // up to the `,`, `)` or `;` that ends it
void parser_skip_statement(Parser *parser);   // past the next `;` outside brackets

// ---- Declarations that wait until their name is looked up (outline.c, dormant.c).

typedef struct {
    Name name; // 0 if the tokens do not tell
    const Token *end;
    bool needs_earlier; // it does not introduce the name
} Outline;

Outline outline_declaration(Front *front, const Token *start);
bool parser_leave_dormant(Parser *parser); // returns whether it passed over the declaration
// Woken declarations after `position` wait until the result is passed to dormant_release.
uint32_t dormant_hold_later(Front *front, uint32_t position);
void dormant_release(Front *front, uint32_t limit);

// ---- Names (name.c).

typedef enum {
    NAME_ORDINARY,
    NAME_TYPE,       // a dependent name is taken to be a type
    NAME_DECLARATOR, // the last part is not looked up
    NAME_USING,
} NameMode;

static inline bool token_starts_name(TokenKind kind) {
    return kind == TOKEN_IDENTIFIER || kind == TOKEN_COLON_COLON || kind == TOKEN_TYPENAME || kind == TOKEN_DECLTYPE ||
           kind == TOKEN_TYPEOF;
}

void parse_name(Parser *parser, NameMode mode, ParsedName *name);
void parse_member_name(Parser *parser, Expr *object, bool is_arrow, ParsedName *name);
// The ordinary name at the cursor, and where it ends. The result lasts until another name is parsed.
const ParsedName *peek_name(Parser *parser, Cursor *end);
Decl *name_as_concept(const ParsedName *name);
Decl *name_owner(Parser *parser, const NameReference *name); // what a declarator's qualifier names, or NULL
Type *parse_type_name(Parser *parser);                       // reports anything else
TemplateArguments *parse_template_arguments(Parser *parser); // at `<`; or at `(`, for a trait

// ---- What only a demangler writes (symbol.c).

bool at_local_type(const Parser *parser, const NameReference *function); // after the name of a function
Type *parse_local_type(Parser *parser, const NameReference *function_name);
TemplateArgument parse_symbol_address(Parser *parser);

// ---- What a run of tokens is (ambiguity.c).

typedef enum { TYPE_IN_CAST, TYPE_IN_PARENTHESES, TYPE_IN_ARGUMENTS } TypeContext;

bool token_is_simple_type(TokenKind kind);
bool starts_type_id(Parser *parser, TypeContext context);
bool starts_declaration(Parser *parser);
bool starts_parameters(Parser *parser);                  // at `(`, where an initializer could stand too
bool starts_nested_declarator(Parser *parser);           // at `(`, where parameters could stand too
bool name_is_followed_by_parameters(const Token *token); // so it is a constructor's, say, and no type
const Token *skip_pointer_operator(const Token *token);  // NULL if there is none

// ---- Attributes (attribute.c).

typedef struct {
    Attributes *values;
    uint32_t flags; // ATTRIBUTE_IS_ bits
    uint32_t vector_size;
    uint32_t integer_size; // from mode(...)
} ParsedAttributes;

// The first three are the SPACE_ bits.
enum {
    ATTRIBUTE_IS_HOST = SPACE_HOST,
    ATTRIBUTE_IS_DEVICE = SPACE_DEVICE,
    ATTRIBUTE_IS_GLOBAL = SPACE_GLOBAL,
    ATTRIBUTE_IS_SHARED = 1 << 3,
    ATTRIBUTE_IS_CONSTANT = 1 << 4,
    ATTRIBUTE_IS_MANAGED = 1 << 5,
    ATTRIBUTE_IS_GRID_CONSTANT = 1 << 6,
    ATTRIBUTE_IS_FORCEINLINE = 1 << 7,
    ATTRIBUTE_IS_NOINLINE = 1 << 8,
    ATTRIBUTE_IS_NORETURN = 1 << 9,
    ATTRIBUTE_IS_PACKED = 1 << 10,
    ATTRIBUTE_IS_WEAK = 1 << 11,
    ATTRIBUTE_IS_USED = 1 << 12,
    ATTRIBUTE_IS_OVERLAPPING = 1 << 13,
    ATTRIBUTE_IS_DEPRECATED = 1 << 14,
    ATTRIBUTE_IS_CLEANED_UP = 1 << 15,
    ATTRIBUTE_IS_UNUSED = 1 << 16,
};

static inline bool parser_at_attribute(const Parser *parser) {
    return parser->kind == TOKEN_ATTRIBUTE || parser->kind == TOKEN_ALIGNAS || parser->kind == TOKEN_DECLSPEC ||
           (parser->kind == TOKEN_LEFT_BRACKET && parser->at[1].kind == TOKEN_LEFT_BRACKET);
}

void parse_attributes(Parser *parser, ParsedAttributes *attributes);
void parse_ignored_attributes(Parser *parser);
void parse_asm_label(Parser *parser, ParsedAttributes *attributes);
void apply_attributes(Parser *parser, Decl *decl, const ParsedAttributes *attributes);
Name parse_string(Parser *parser); // adjacent string literals, as their bytes

// ---- Specifiers and declarators (specifier.c, declarator.c).

typedef enum {
    PLACE_NAMESPACE,
    PLACE_CLASS,
    PLACE_BLOCK,
    PLACE_PARAMETER,
    PLACE_ALIAS, // the type-id after `using name =`
    PLACE_TYPE_ID,
    PLACE_RESULT, // a type-id that cannot define a class: after `->`, `new` or `operator`
} Place;

typedef struct {
    Place place;
    SourceLocation location;
    Type *type; // NULL if none was written
    Decl *tag;  // the class or enumeration that they declare or define
    Expr *explicit_condition;
    const NameReference *constraint; // the concept before `auto`
    Decl *named, *naming_class; // the typedef, class or enumeration that names the type, and where it was looked up
    ParsedAttributes attributes;
    bool is_typedef, is_static, is_extern, is_inline, is_constexpr, is_consteval, is_virtual, is_explicit;
    bool is_friend, is_mutable, is_thread_local;
    bool is_complete; // they were a whole declaration of a class or enumeration
} Specifiers;

typedef struct {
    DeclList parameters;
    Scope *scope;
    Deferred *noexcept_tokens;
    bool has_noexcept, has_trailing_result;
} FunctionSuffix;

typedef struct {
    const Specifiers *specifiers;
    Type *type;
    NameReference name;
    DeclarationForm form;
    Scope *scope; // in which what follows its name is looked up
    ParsedAttributes attributes;
    FunctionSuffix function;
    bool is_function;    // `function` belongs to the name
    bool may_be_generic; // an `auto` among the parameters being read makes it a template
    bool is_pack;
    uint16_t operator_token;
    DeclList bindings;
} Declarator;

void parse_specifiers(Parser *parser, Place place, Specifiers *specifiers);
void parse_declarator(Parser *parser, const Specifiers *specifiers, Declarator *declarator);
Type *parse_type_id(Parser *parser, Place place); // only at PLACE_RESULT may it have a placeholder
// If the specifiers name an aligned typedef, and `declared` is that type or an array of it.
void inherit_alignment(Front *front, ParsedAttributes *attributes, const Specifiers *specifiers, Type *declared);
Type *parse_simple_type(Parser *parser); // one keyword
Type *parse_pointer_operators(Parser *parser, Type *type);
Type *parse_array_suffixes(Parser *parser, Type *element);
unsigned parse_qualifiers(Parser *parser);
void enter_owner(Front *front, Decl *owner); // for a declaration with a qualified name; the caller restores the scope
// At `(`. Opens the parameters' scope, which the caller closes.
void parse_parameters(Parser *parser, Declarator *declarator, FunctionTraits *traits);
void parse_noexcept(Parser *parser, FunctionSuffix *function, FunctionTraits *traits);
Type *make_function_type(Parser *parser, Type *result, DeclList parameters, FunctionTraits traits);

// ---- Declarations (declaration.c, variable.c, function.c, class.c, template.c).

void parse_declaration(Parser *parser, Place place);
// Parses one, keeps its errors if it is a system header's, and resumes after a syntax error.
void parse_guarded_declaration(Parser *parser, Place place);
void parse_static_variable(Parser *parser, Declarator *declarator); // of a namespace or a class
// `deduced` is what `auto` stood for in the declaration's earlier variables, or NULL.
void parse_local_variable(Parser *parser, Declarator *declarator, Type **deduced);
Decl *declare_local_variable(Parser *parser, Declarator *declarator);
void parse_local_initializer(Parser *parser, Decl *variable);

Expr *parse_initializer(Parser *parser, bool *is_copy); // NULL if there is none
Decl *make_function(Parser *parser, const Declarator *declarator, Decl *parent);
bool parse_function(Parser *parser, Declarator *declarator);     // returns whether a body ended the declaration
void parse_local_defaults(Parser *parser, const Decl *function); // if it is declared inside another
void parse_function_block(Parser *parser, Decl *function);
Type *parse_class_specifier(Parser *parser, Specifiers *specifiers);
Type *parse_enum_specifier(Parser *parser, Specifiers *specifiers);
// Parses a body, a field's initializer or a default argument now, or else at the end of the class being read. Inside a
// function none may wait longer, since it would see the names that its blocks declare after it.
void parse_when_complete(Parser *parser, Decl *decl);
void parse_field(Parser *parser, Declarator *declarator);
void declare_anonymous_object(Parser *parser, const Specifiers *specifiers);
void parse_template_declaration(Parser *parser, Place place);
TemplateParameters *parse_template_parameters(Parser *parser); // at `<`; opens their scope and counts their depth
// Makes the type parameter that an `auto` in a parameter's type stands for.
Type *invent_template_parameter(Parser *parser, TemplateParameters **parameters, const NameReference *constraint,
                                bool is_pack);
void settle_template_headers(Parser *parser, DeclarationForm *form);

// ---- The rules for the user's declarations (check.c).

void check_function(Parser *parser, const Declarator *declarator, Decl *function);
void check_default_arguments(Front *front, const Decl *function);
void check_variable(Parser *parser, const Declarator *declarator, Decl *variable);
void check_field(Parser *parser, const Declarator *declarator, Decl *field);
void check_class(Front *front, Decl *record);
void check_class_parameters(Front *front, const TemplateParameters *parameters);

// ---- Expressions and statements (expression.c, primary.c, statement.c).

Expr *parse_expression(Parser *parser);
Expr *parse_assignment(Parser *parser);
Expr *parse_constant_expression(Parser *parser);
Expr *parse_enclosed_expression(Parser *parser, Expr *(*parse)(Parser *parser)); // where `>` is an operator again
Expr *parse_whole_constant(Parser *parser); // an enclosed constant expression that is no part of an expansion
Expr *parse_initializer_clause(Parser *parser);
Expr *parse_braces(Parser *parser);
Expr *parse_parentheses(Parser *parser);
Expr *parse_primary(Parser *parser);
Expr *parse_requires_clause(Parser *parser); // NULL if there is none
Operator binary_operator(TokenKind kind);
void parse_statements(Parser *parser); // `{ ... }` into the open block, in a scope of its own
