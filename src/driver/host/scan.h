// The tokens of the host compiler's preprocessed output, known just well enough to find CUDA's extensions in them.
#pragma once
#include "base/context.h"
#include <ctype.h>

// Single punctuation characters are their own kinds. `<` and `>` never join their like, so `<<<` is three tokens.
typedef enum {
    HOST_END = 0,
    HOST_LITERAL = 128,
    HOST_SCOPE,
    HOST_ARROW,
    HOST_ELLIPSIS,
    HOST_COMPARISON, // ==, !=, <= and >=
    HOST_ATTRIBUTE,  // a whole __attribute__((...)), alignas(...) or [[...]]
    HOST_IDENTIFIER, // keywords follow
    HOST_ACCESS,
    HOST_ASM,
    HOST_AUTO,
    HOST_CATCH,
    HOST_CLASS,     // also struct and union
    HOST_CONDITION, // if, while, ...: a parenthesis follows that is no expression's operand
    HOST_CONSTEXPR,
    HOST_DECLTYPE,
    HOST_ENUM,
    HOST_EXCEPTIONS,
    HOST_EXTERN,
    HOST_FRIEND,
    HOST_FUNDAMENTAL,
    HOST_INLINE,
    HOST_NAMESPACE,
    HOST_NOINLINE, // CUDA's keyword __noinline__
    HOST_OPERATOR,
    HOST_OTHER_KEYWORD,
    HOST_QUALIFIER,
    HOST_REQUIRES,
    HOST_STATEMENT, // return, else, ...: an expression may start next
    HOST_STATIC,
    HOST_TEMPLATE,
    HOST_TYPEDEF,
    HOST_USING,
    HOST_VIRTUAL,
} HostKind;

// What an attribute means to CUDA. An attribute with none of these is the host compiler's.
enum {
    CUDA_HOST = 1 << 0,
    CUDA_DEVICE = 1 << 1,
    CUDA_GLOBAL = 1 << 2,
    CUDA_SHARED = 1 << 3,
    CUDA_CONSTANT = 1 << 4,
    CUDA_MANAGED = 1 << 5,
    CUDA_RUNTIME_BUILTIN = 1 << 6,
    CUDA_OTHER = 1 << 7,
    CUDA_SPACES = CUDA_RUNTIME_BUILTIN - 1,
};

typedef struct {
    uint32_t start, end; // offsets in the text
    uint32_t partner;    // of a bracket: the matching one, or itself if there is none
    uint8_t kind, cuda;
} HostToken;

// A line that starts with #: a line marker or a pragma.
typedef struct {
    uint32_t start, end;                 // without the newline
    uint32_t line, path_start, path_end; // of a marker; the path has its quotes. A pragma's path is empty.
    bool is_system;
} HostDirective;

// Token 0 and the last token are HOST_END.
typedef struct {
    Context *context;
    const char *text;
    uint32_t length;
    Array(HostToken) tokens;
    Array(HostDirective) directives;
} HostSource;

// The text is followed by SOURCE_PADDING zero bytes.
HostSource host_scan(Context *context, const char *text, size_t length);

static inline int host_kind(const HostSource *source, uint32_t token) {
    return token < source->tokens.count ? source->tokens.items[token].kind : HOST_END;
}

static inline uint32_t host_partner(const HostSource *source, uint32_t token) {
    return source->tokens.items[token].partner;
}

static inline bool host_opens(int kind) { return kind == '(' || kind == '[' || kind == '{'; }
static inline bool host_closes(int kind) { return kind == ')' || kind == ']' || kind == '}'; }

// The token after `token`, or after its partner if it opens a bracket.
static inline uint32_t host_skip(const HostSource *source, uint32_t token) {
    return MAX(token, host_partner(source, token)) + 1;
}

static inline bool host_is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

Name host_name(const HostSource *source, uint32_t token);
bool host_same_spelling(const HostSource *source, uint32_t left, uint32_t right);
// The tokens from `first` up to `end` on one line, less CUDA's attributes.
const char *host_spelling(const HostSource *source, uint32_t first, uint32_t end);
