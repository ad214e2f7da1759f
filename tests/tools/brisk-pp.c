// Runs the preprocessor alone.
//
//     brisk-pp [-rtc] [-std=N] [-arch=N] [-P] [-tokens | -values | -count] [-DNAME] [-UNAME] [-IDIR] [-isystem DIR]
//              [-include FILE] [-header NAME TEXT] FILE
//
// It prints text as -E does, or with -tokens one token on each line as the parser gets them, with -values the value of
// each literal, or with -count just the number of tokens. Every built-in and attribute is said to exist if its name
// has the word "known".
#include "pp/literal.h"
#include "pp/pp.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Options options;
    char **arguments;
    const char *path, *mode;
} Job;

static long test_feature(Context *context, PpQuery query, Name scope, Name name) {
    (void)query, (void)scope;
    return strstr(name_text(context, name), "known") != NULL;
}

static void read_arguments(Arena *arena, Job *job) {
    Options *options = &job->options;
    for (char **at = job->arguments; *at; at++) {
        const char *word = *at;
        if (!strcmp(word, "-rtc")) {
            options->runtime_compilation = true;
        } else if (!strncmp(word, "-std=", 5)) {
            options->standard = (uint32_t)strtoul(word + 5, NULL, 10);
        } else if (!strncmp(word, "-arch=", 6)) {
            char *suffix;
            options->architecture = (uint32_t)strtoul(word + 6, &suffix, 10);
            options->architecture_suffix = *suffix;
        } else if (!strncmp(word, "-D", 2) || !strncmp(word, "-U", 2)) {
            array_push(arena, &options->macros, (MacroOption){word + 2, word[1] == 'U'});
        } else if (!strncmp(word, "-I", 2)) {
            array_push(arena, &options->include_paths, word + 2);
        } else if (!strcmp(word, "-isystem") && at[1]) {
            array_push(arena, &options->system_include_paths, *++at);
        } else if (!strcmp(word, "-include") && at[1]) {
            array_push(arena, &options->pre_includes, *++at);
        } else if (!strcmp(word, "-header") && at[1] && at[2]) {
            array_push(arena, &options->headers, (MemoryHeader){at[1], at[2], strlen(at[2])});
            at += 2;
        } else {
            *(*word == '-' ? &job->mode : &job->path) = word;
        }
    }
}

static void print_value(Context *context, const Token *token) {
    NumberLiteral number;
    CharacterLiteral character;
    StringLiteral string;
    if (token->kind == TOKEN_NUMBER && literal_read_number(context, token, &number)) {
        if (number.is_floating)
            printf("%a", number.floating);
        else
            printf("%lu%s", number.integer, number.is_unsigned ? " unsigned" : "");
        printf(" suffix %d %s\n", number.suffix, name_text(context, number.user_suffix));
    } else if (token->kind == TOKEN_CHARACTER && literal_read_character(context, token, &character)) {
        printf("character %ld\n", character.value);
    } else if (token->kind == TOKEN_STRING && literal_read_string(context, token, 1, &string)) {
        printf("string");
        for (uint32_t i = 0; i < string.length * string.unit_size; i++) printf(" %02x", (uint8_t)string.bytes[i]);
        printf(" end\n");
    }
}

static void run(Context *context, void *argument) {
    Job *job = argument;
    read_arguments(&context->arena, job);
    Preprocessor *pp = pp_create(context, test_feature);
    pp_open(pp, job->path, NULL, 0);
    if (!*job->mode || !strcmp(job->mode, "-P")) {
        Text text = {.arena = &context->arena};
        pp_print(pp, &text, !*job->mode);
        fwrite(text_string(&text), 1, text.length, stdout);
        return;
    }
    TokenList list = pp_run(pp);
    if (!strcmp(job->mode, "-count")) {
        printf("%u tokens, %u files\n", list.count - 1, context->sources.files.count);
        return;
    }
    for (const Token *token = list.tokens; token->kind != TOKEN_END; token++) {
        if (!strcmp(job->mode, "-values"))
            print_value(context, token);
        else
            printf("%s: %s\n", token_kind_text(token->kind), name_text(context, token->spelling));
    }
}

int main(int count, char **arguments) {
    Job job = {options_default(), arguments + (count > 0), "", ""};
    job.options.host_version = (Version){12, 2, 0};
    Context *context = context_create(&job.options);
    if (!context) return 2;
    ContextStatus status = context_run(context, run, &job);
    fputs(context_log(context), stderr);
    context_destroy(context);
    return status != CONTEXT_OK;
}
