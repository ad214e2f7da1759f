// Fuzzes the preprocessor, its printer, and the readers of literals.
#include "fuzz.h"
#include "pp/literal.h"
#include "pp/resume.h"

static long knows_all(Context *context, PpQuery query, Name scope, Name name) {
    (void)context, (void)query, (void)scope, (void)name;
    return 1;
}

static void fuzz_stage(Context *context, FuzzInput input) {
    if (fuzz_names_a_path(input)) return;
    ENSURE(context, pp_measure_includes(context, input.text, input.length).all <= input.length);
    array_push(&context->arena, &input.settings->options.headers, (MemoryHeader){"self.h", input.text, input.length});
    Preprocessor *pp = pp_create(context, knows_all);
    pp_open(pp, "input.cu", input.text, input.length);
    if (input.length % 3 == 0) {
        pp_print(pp, &(Text){.arena = &context->arena}, true);
        return;
    }
    for (const Token *token = pp_run(pp).tokens; token->kind != TOKEN_END; token++) {
        ENSURE(context, token->kind < TOKEN_KIND_COUNT && token->kind != TOKEN_STRAY);
        if (token->kind == TOKEN_NUMBER) literal_read_number(context, token, &(NumberLiteral){0});
        if (token->kind == TOKEN_CHARACTER) literal_read_character(context, token, &(CharacterLiteral){0});
        if (token->kind == TOKEN_STRING)
            literal_read_string(context, token, token[1].kind == TOKEN_STRING ? 2 : 1, &(StringLiteral){0});
    }
}
