// The spellings of keywords and punctuators, and the array that says what each name means.
#include "pp/state.h"

typedef struct {
    char text[17];
    uint8_t length, kind, standard;
} Spelling;

#define PUNCTUATOR(kind, text) {text, sizeof(text) - 1, TOKEN_##kind, 0},
#define KEYWORD(kind, text, standard) {text, sizeof(text) - 1, TOKEN_##kind, standard},
// In the order of the kinds, with the aliases last.
static const Spelling spellings[] = {TOKEN_PUNCTUATORS(PUNCTUATOR) TOKEN_KEYWORDS(KEYWORD) TOKEN_ALIASES(PUNCTUATOR)};

const char *token_kind_text(TokenKind kind) {
    static const char *const descriptions[TOKEN_FIRST_PUNCTUATOR] = {
        "end of file",    "identifier", "number",         "character literal",
        "string literal", "#pragma",    "end of #pragma", "stray character",
    };
    return kind < TOKEN_FIRST_PUNCTUATOR ? descriptions[kind] : spellings[kind - TOKEN_FIRST_PUNCTUATOR].text;
}

NameMeaning *pp_meaning(Preprocessor *pp, Name name) {
    enum { GROWTH = 256 };
    if (name >= pp->meanings.count) array_extend(pp->arena, &pp->meanings, name - pp->meanings.count + GROWTH);
    return &pp->meanings.items[name];
}

void pp_enter_keywords(Preprocessor *pp) {
    array_reserve(pp->arena, &pp->meanings, 1024);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const Spelling *spelling = &spellings[i];
        if (spelling->standard > pp->standard) continue;
        Name name = name_intern(pp->context, spelling->text, spelling->length);
        if (i < TOKEN_FIRST_KEYWORD - TOKEN_FIRST_PUNCTUATOR)
            pp->punctuators[spelling->kind] = name;
        else
            pp_meaning(pp, name)->kind = spelling->kind;
    }
}
