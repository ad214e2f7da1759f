// Splits preprocessed C++ into tokens in one pass, pairing brackets on a stack. An attribute shrinks to one token when
// its last bracket closes. Nothing here is an error: the host compiler judges the text afterwards.
#include "driver/host/scan.h"
#include <stdlib.h>

typedef struct {
    const char *words;
    uint8_t value;
} WordClass;

static const WordClass keywords[] = {
    {"__attribute__ __attribute alignas", HOST_ATTRIBUTE},
    {"public protected private", HOST_ACCESS},
    {"asm __asm __asm__", HOST_ASM},
    {"auto", HOST_AUTO},
    {"if while for switch", HOST_CONDITION},
    {"constexpr consteval", HOST_CONSTEXPR},
    {"decltype __decltype typeof __typeof __typeof__", HOST_DECLTYPE},
    {"catch", HOST_CATCH},
    {"struct class union", HOST_CLASS},
    {"enum", HOST_ENUM},
    {"friend", HOST_FRIEND},
    {"namespace", HOST_NAMESPACE},
    {"typedef", HOST_TYPEDEF},
    {"using", HOST_USING},
    {"virtual", HOST_VIRTUAL},
    {"typename explicit __extension__ static_assert __underlying_type", HOST_OTHER_KEYWORD},
    {"noexcept throw", HOST_EXCEPTIONS},
    {"extern", HOST_EXTERN},
    {"void bool char short int long signed unsigned float double wchar_t char8_t char16_t char32_t __int128",
     HOST_FUNDAMENTAL},
    {"inline __inline __inline__", HOST_INLINE},
    {"__noinline__", HOST_NOINLINE},
    {"operator", HOST_OPERATOR},
    {"const volatile register __const __volatile __volatile__ __restrict __restrict__", HOST_QUALIFIER},
    {"requires", HOST_REQUIRES},
    {"return else do co_return", HOST_STATEMENT},
    {"static", HOST_STATIC},
    {"template", HOST_TEMPLATE},
};

static const WordClass cuda_attributes[] = {
    {"host", CUDA_HOST},
    {"device", CUDA_DEVICE},
    {"global", CUDA_GLOBAL},
    {"shared", CUDA_SHARED},
    {"constant", CUDA_CONSTANT},
    {"managed", CUDA_MANAGED},
    {"cudart_builtin", CUDA_RUNTIME_BUILTIN},
    {"device_builtin device_builtin_texture_type device_builtin_surface_type launch_bounds grid_constant maxnreg "
     "local_maxnreg cluster_dims block_size nv_pure nv_inline_hint",
     CUDA_OTHER},
};

typedef struct {
    HostSource source;
    Map keywords, cuda_attributes; // by name
    IndexArray open_brackets;
} Scanner;

static Map index_words(Context *context, const WordClass *classes, size_t count) {
    Map map = {0};
    for (size_t i = 0; i < count; i++) {
        for (const char *word = classes[i].words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            map_put(&context->arena, &map, name_intern(context, word, length), classes[i].value);
            word += length;
        }
    }
    return map;
}

static uint8_t classify(const HostSource *source, const Map *classes, uint32_t start, uint32_t end) {
    Name name = name_find(source->context, source->text + start, end - start);
    return name ? (uint8_t)map_get(classes, name) : 0;
}

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *skip_raw_string(const char *at, const char *end) {
    const char *delimiter = at + 1;
    size_t length = strcspn(delimiter, "(");
    for (at = delimiter + length; (at = memchr(at, ')', (size_t)(end - at))); at++)
        if (!strncmp(at + 1, delimiter, length) && at[length + 1] == '"') return at + length + 2;
    return end;
}

static const char *skip_number(const char *at) {
    while (host_is_word_byte(*at) || *at == '.' || (*at == '\'' && host_is_word_byte(at[1]))) at++;
    return at;
}

static const char *scan_directive(HostSource *source, const char *at) {
    const char *text = source->text, *end = strchrnul(at, '\n');
    HostDirective directive = {.start = (uint32_t)(at - text), .end = (uint32_t)(end - text)};
    if (at[1] == ' ' && isdigit((unsigned char)at[2])) {
        char *path;
        directive.line = (uint32_t)strtoul(at + 2, &path, 10);
        if (path[0] == ' ' && path[1] == '"') {
            const char *flags = skip_quoted(++path);
            directive.path_start = (uint32_t)(path - text);
            directive.path_end = (uint32_t)(flags - text);
            directive.is_system = memchr(flags, '3', (size_t)(end - flags));
        }
    }
    array_push(&source->context->arena, &source->directives, directive);
    return end;
}

// Pairs the closing bracket that was just added, and folds it with what it closes if that is an attribute.
static void close_bracket(Scanner *scanner) {
    HostSource *source = &scanner->source;
    HostToken *tokens = source->tokens.items;
    uint32_t open = array_pop(&scanner->open_brackets), close = source->tokens.count - 1;
    tokens[open].partner = close;
    tokens[close].partner = open;

    // A keyword that awaits its parentheses is its own partner; a finished attribute has none.
    bool is_gnu = tokens[open - 1].kind == HOST_ATTRIBUTE && tokens[open - 1].partner && tokens[open].kind == '(';
    bool is_standard =
        tokens[open].kind == '[' && tokens[open + 1].kind == '[' && tokens[open + 1].partner == close - 1;
    if (!is_gnu && !is_standard) return;
    uint32_t first = open - is_gnu;
    uint8_t cuda = 0;
    if (is_gnu && tokens[open + 1].kind == '(' && open + 2 < close)
        cuda = classify(source, &scanner->cuda_attributes, tokens[open + 2].start, tokens[open + 2].end);
    tokens[first] = (HostToken){tokens[first].start, tokens[close].end, 0, HOST_ATTRIBUTE, cuda};
    source->tokens.count = first + 1;
}

// Gives the end of the token at `at`, and its kind.
static const char *scan_token(Scanner *scanner, const char *at, uint8_t *kind) {
    const HostSource *source = &scanner->source;
    *kind = HOST_LITERAL;
    if (isdigit((unsigned char)*at)) return skip_number(at);
    if (*at == '"' || *at == '\'') return skip_quoted(at);
    if (host_is_word_byte(*at)) {
        const char *end = at;
        while (host_is_word_byte(*end)) end++;
        if (*end == '"' && end[-1] == 'R' && strspn(at, "uUL8") + 1 == (size_t)(end - at))
            return skip_raw_string(end, source->text + source->length);
        uint8_t keyword = classify(source, &scanner->keywords, at - source->text, end - source->text);
        *kind = keyword ? keyword : HOST_IDENTIFIER;
        return end;
    }
    if (at[0] == ':' && at[1] == ':')
        *kind = HOST_SCOPE;
    else if (at[0] == '-' && at[1] == '>')
        *kind = HOST_ARROW;
    else if (at[0] == '.' && at[1] == '.' && at[2] == '.')
        *kind = HOST_ELLIPSIS;
    else if (at[1] == '=' && strchr("=!<>", at[0]))
        *kind = HOST_COMPARISON;
    else
        *kind = (uint8_t)*at;
    return at + (*kind == HOST_ELLIPSIS ? 3 : *kind > HOST_LITERAL ? 2 : 1);
}

HostSource host_scan(Context *context, const char *text, size_t length) {
    if (length > INT32_MAX) diagnostic_fatal(context, 0, "the preprocessed host code is larger than 2 GB");
    Arena *arena = &context->arena;
    Scanner scanner = {{context, text, (uint32_t)length},
                       index_words(context, keywords, COUNT_OF(keywords)),
                       index_words(context, cuda_attributes, COUNT_OF(cuda_attributes))};
    HostSource *source = &scanner.source;
    array_push(arena, &source->tokens, (HostToken){0});
    for (const char *at = text; at < text + length;) {
        if ((unsigned char)*at <= ' ') {
            at++;
        } else if (*at == '#' && (at == text || at[-1] == '\n')) {
            at = scan_directive(source, at);
        } else {
            HostToken token = {.start = (uint32_t)(at - text), .partner = source->tokens.count};
            at = scan_token(&scanner, at, &token.kind);
            token.end = (uint32_t)(at - text);
            array_push(arena, &source->tokens, token);
            if (host_opens(token.kind)) array_push(arena, &scanner.open_brackets, token.partner);
            if (host_closes(token.kind) && scanner.open_brackets.count) close_bracket(&scanner);
        }
    }
    array_push(arena, &source->tokens, (HostToken){source->length, source->length, source->tokens.count});
    return *source;
}

Name host_name(const HostSource *source, uint32_t token) {
    const HostToken *word = &source->tokens.items[token];
    return name_intern(source->context, source->text + word->start, word->end - word->start);
}

bool host_same_spelling(const HostSource *source, uint32_t left, uint32_t right) {
    const HostToken *a = &source->tokens.items[left], *b = &source->tokens.items[right];
    return a->end - a->start == b->end - b->start &&
           !memcmp(source->text + a->start, source->text + b->start, a->end - a->start);
}

const char *host_spelling(const HostSource *source, uint32_t first, uint32_t end) {
    Text text = {.arena = &source->context->arena};
    for (const HostToken *token = source->tokens.items + first; token < source->tokens.items + end; token++) {
        if (token->cuda) continue;
        if (text.length && token->start != token[-1].end) text_add_char(&text, ' ');
        text_add_bytes(&text, source->text + token->start, token->end - token->start);
    }
    return text_string(&text);
}
