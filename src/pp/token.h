// Tokens, as the preprocessor hands them to the parser. Every token has an interned spelling, so
// that equal spellings compare as equal integers. Keywords and punctuators stand once, in the
// tables below; an alternative spelling (`and`, `<:`, `__restrict__`) has the kind of the usual
// one and keeps its own spelling.
#pragma once

#include "base/name.h"
#include "base/source.h"

#include <stdbool.h>
#include <stdint.h>

// `>>` and `>>=` are single tokens, which the parser splits when it closes a template argument list.
// A launch's `<<<` arrives as `<<` `<`, and its `>>>` as `>>` `>`.
// clang-format off
#define TOKEN_PUNCTUATORS(X) \
    X(LEFT_PAREN, "(") X(RIGHT_PAREN, ")") X(LEFT_BRACKET, "[") X(RIGHT_BRACKET, "]") \
    X(LEFT_BRACE, "{") X(RIGHT_BRACE, "}") X(SEMICOLON, ";") X(COMMA, ",") X(COLON, ":") \
    X(COLON_COLON, "::") X(QUESTION, "?") X(DOT, ".") X(DOT_STAR, ".*") X(ELLIPSIS, "...") \
    X(ARROW, "->") X(ARROW_STAR, "->*") X(PLUS_PLUS, "++") X(MINUS_MINUS, "--") X(TILDE, "~") X(BANG, "!") \
    X(PLUS, "+") X(MINUS, "-") X(STAR, "*") X(SLASH, "/") X(PERCENT, "%") X(AMP, "&") X(PIPE, "|") \
    X(CARET, "^") X(LESS_LESS, "<<") X(GREATER_GREATER, ">>") X(AMP_AMP, "&&") X(PIPE_PIPE, "||") \
    X(LESS, "<") X(GREATER, ">") X(LESS_EQUAL, "<=") X(GREATER_EQUAL, ">=") X(EQUAL_EQUAL, "==") \
    X(BANG_EQUAL, "!=") X(SPACESHIP, "<=>") X(EQUAL, "=") X(PLUS_EQUAL, "+=") X(MINUS_EQUAL, "-=") \
    X(STAR_EQUAL, "*=") X(SLASH_EQUAL, "/=") X(PERCENT_EQUAL, "%=") X(AMP_EQUAL, "&=") X(PIPE_EQUAL, "|=") \
    X(CARET_EQUAL, "^=") X(LESS_LESS_EQUAL, "<<=") X(GREATER_GREATER_EQUAL, ">>=") \
    X(HASH, "#") X(HASH_HASH, "##")

// X(kind, spelling, first standard in which it is a keyword). `final`, `override`, the type traits
// and the __builtin functions are identifiers.
#define TOKEN_KEYWORDS(X) \
    X(ALIGNAS, "alignas", 11) X(ALIGNOF, "alignof", 11) X(ASM, "asm", 0) X(AUTO, "auto", 0) X(BOOL, "bool", 0) \
    X(BREAK, "break", 0) X(CASE, "case", 0) X(CATCH, "catch", 0) X(CHAR, "char", 0) X(CHAR8_T, "char8_t", 20) \
    X(CHAR16_T, "char16_t", 11) X(CHAR32_T, "char32_t", 11) X(CLASS, "class", 0) X(CONCEPT, "concept", 20) \
    X(CONST, "const", 0) X(CONSTEVAL, "consteval", 20) X(CONSTEXPR, "constexpr", 11) \
    X(CONSTINIT, "constinit", 20) X(CONST_CAST, "const_cast", 0) X(CONTINUE, "continue", 0) \
    X(CO_AWAIT, "co_await", 20) X(CO_RETURN, "co_return", 20) X(CO_YIELD, "co_yield", 20) \
    X(DECLTYPE, "decltype", 11) X(DEFAULT, "default", 0) X(DELETE, "delete", 0) X(DO, "do", 0) \
    X(DOUBLE, "double", 0) X(DYNAMIC_CAST, "dynamic_cast", 0) X(ELSE, "else", 0) X(ENUM, "enum", 0) \
    X(EXPLICIT, "explicit", 0) X(EXPORT, "export", 0) X(EXTERN, "extern", 0) X(FALSE, "false", 0) \
    X(FLOAT, "float", 0) X(FOR, "for", 0) X(FRIEND, "friend", 0) X(GOTO, "goto", 0) X(IF, "if", 0) \
    X(INLINE, "inline", 0) X(INT, "int", 0) X(LONG, "long", 0) X(MUTABLE, "mutable", 0) \
    X(NAMESPACE, "namespace", 0) X(NEW, "new", 0) X(NOEXCEPT, "noexcept", 11) X(NULLPTR, "nullptr", 11) \
    X(OPERATOR, "operator", 0) X(PRIVATE, "private", 0) X(PROTECTED, "protected", 0) X(PUBLIC, "public", 0) \
    X(REGISTER, "register", 0) X(REINTERPRET_CAST, "reinterpret_cast", 0) X(REQUIRES, "requires", 20) \
    X(RETURN, "return", 0) X(SHORT, "short", 0) X(SIGNED, "signed", 0) X(SIZEOF, "sizeof", 0) \
    X(STATIC, "static", 0) X(STATIC_ASSERT, "static_assert", 11) X(STATIC_CAST, "static_cast", 0) \
    X(STRUCT, "struct", 0) X(SWITCH, "switch", 0) X(TEMPLATE, "template", 0) X(THIS, "this", 0) \
    X(THREAD_LOCAL, "thread_local", 11) X(THROW, "throw", 0) X(TRUE, "true", 0) X(TRY, "try", 0) \
    X(TYPEDEF, "typedef", 0) X(TYPEID, "typeid", 0) X(TYPENAME, "typename", 0) X(UNION, "union", 0) \
    X(UNSIGNED, "unsigned", 0) X(USING, "using", 0) X(VIRTUAL, "virtual", 0) X(VOID, "void", 0) \
    X(VOLATILE, "volatile", 0) X(WCHAR_T, "wchar_t", 0) X(WHILE, "while", 0) \
    X(ATTRIBUTE, "__attribute__", 0) X(COMPLEX, "_Complex", 0) X(DECLSPEC, "__declspec", 0) \
    X(EXTENSION, "__extension__", 0) X(IMAG, "__imag__", 0) X(INT128, "__int128", 0) X(NULL, "__null", 0) \
    X(REAL, "__real__", 0) X(RESTRICT, "__restrict__", 0) X(TYPEOF, "__typeof__", 0)

// X(kind, another spelling of it)
#define TOKEN_ALIASES(X) \
    X(AMP_AMP, "and") X(AMP_EQUAL, "and_eq") X(AMP, "bitand") X(PIPE, "bitor") X(TILDE, "compl") X(BANG, "not") \
    X(BANG_EQUAL, "not_eq") X(PIPE_PIPE, "or") X(PIPE_EQUAL, "or_eq") X(CARET, "xor") X(CARET_EQUAL, "xor_eq") \
    X(ALIGNOF, "__alignof") X(ALIGNOF, "__alignof__") X(ASM, "__asm") X(ASM, "__asm__") \
    X(ATTRIBUTE, "__attribute") X(COMPLEX, "__complex__") X(CONST, "__const") X(CONST, "__const__") \
    X(DECLTYPE, "__decltype") X(IMAG, "__imag") X(INLINE, "__inline") X(INLINE, "__inline__") X(REAL, "__real") \
    X(RESTRICT, "__restrict") X(SIGNED, "__signed") X(SIGNED, "__signed__") X(STATIC_ASSERT, "_Static_assert") \
    X(THREAD_LOCAL, "__thread") X(TYPEOF, "__typeof") X(TYPEOF, "typeof") X(VOLATILE, "__volatile") \
    X(VOLATILE, "__volatile__")
// clang-format on

typedef enum {
    TOKEN_END, // the end of the input
    TOKEN_IDENTIFIER,
    TOKEN_NUMBER,    // a preprocessing number, with its suffix
    TOKEN_CHARACTER, // spelled with its prefix, quotes and suffix
    TOKEN_STRING,    // the same; adjacent strings are not joined
    TOKEN_PRAGMA,    // from #pragma or _Pragma; the pragma's own tokens follow, then TOKEN_PRAGMA_END
    TOKEN_PRAGMA_END,
    TOKEN_STRAY, // a byte that starts no token, or a quote that is not closed
#define X(kind, ...) TOKEN_##kind,
    TOKEN_PUNCTUATORS(X) TOKEN_KEYWORDS(X)
#undef X
        TOKEN_KIND_COUNT,
    TOKEN_FIRST_PUNCTUATOR = TOKEN_LEFT_PAREN,
    TOKEN_FIRST_KEYWORD = TOKEN_ALIGNAS,
} TokenKind;

enum {
    TOKEN_AFTER_SPACE = 1 << 0,
    TOKEN_STARTS_LINE = 1 << 1,
    TOKEN_IN_SYSTEM_HEADER = 1 << 2,   // written in a system header, or expanded from a macro used in one
    TOKEN_FIRST_PRIVATE_FLAG = 1 << 3, // this bit and those above it are the preprocessor's
};

typedef struct {
    uint16_t kind; // TokenKind
    uint16_t flags;
    SourceLocation location;
    Name spelling;
} Token;

static inline bool token_is_keyword(TokenKind kind) { return kind >= TOKEN_FIRST_KEYWORD; }

// For messages: "(", "while", "identifier", "end of file".
const char *token_kind_text(TokenKind kind);
