// Gathers the arguments from the environment, the command line and option files, applies them in order, and checks
// that they make sense together.
#include "driver/command.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPTION_FILE_DEPTH_LIMIT = 16 };

static void gather_text(Context *context, StringArray *gathered, const char *text, unsigned depth);

static void gather_file(Context *context, StringArray *gathered, const char *path, unsigned depth) {
    size_t length;
    if (depth == OPTION_FILE_DEPTH_LIMIT) diagnostic_fatal(context, 0, "option file '%s' includes itself", path);
    const char *text = source_read_file(context, path, &length);
    if (!text) diagnostic_fatal(context, 0, "cannot read option file '%s': %m", path);
    if (strlen(text) < length) diagnostic_fatal(context, 0, "option file '%s' has zero bytes; save it as UTF-8", path);
    gather_text(context, gathered, strncmp(text, "\xef\xbb\xbf", 3) != 0 ? text : text + 3, depth + 1);
}

// -O and --time need no value, so one that stands apart is theirs only if it cannot be an input.
static bool is_separate_value(const char *option, const char *word) {
    const char *extension = strrchr(word, '.');
    if (!strcmp(option, "-O")) return isdigit((unsigned char)word[0]) && !word[1];
    return !strcmp(option, "--time") && (!strcmp(word, "-") || (extension && !strcmp(extension, ".csv")));
}

// A comma parts two files unless the whole names one.
static void gather_files(Context *context, StringArray *gathered, const char *list, unsigned depth) {
    StringArray paths = access(list, F_OK) ? option_split(&context->arena, list) : (StringArray){&list, 1};
    array_for_each (path, &paths) gather_file(context, gathered, *path, depth);
}

static void gather(Context *context, StringArray *gathered, StringArray arguments, unsigned depth) {
    Arena *arena = &context->arena;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i], *next = i + 1 < arguments.count ? arguments.items[i + 1] : NULL;
        const char *equals = strchrnul(argument, '='),
                   *name = arena_string(arena, argument, (size_t)(equals - argument));
        bool names_files = !strcmp(name, "--options-file") || !strcmp(name, "-optf");
        if (argument[0] == '@' && argument[1]) {
            gather_files(context, gathered, argument + 1, depth);
        } else if (names_files && (*equals || next)) {
            gather_files(context, gathered, *equals ? equals + 1 : arguments.items[++i], depth);
        } else if (next && is_separate_value(argument, next)) {
            array_push(arena, gathered, arena_format(arena, "%s=%s", argument, arguments.items[++i]));
        } else {
            array_push(arena, gathered, argument);
            if (next && option_awaits_value(command_tables, argument))
                array_push(arena, gathered, arguments.items[++i]);
        }
    }
}

static void gather_text(Context *context, StringArray *gathered, const char *text, unsigned depth) {
    if (text) gather(context, gathered, option_split_words(&context->arena, text), depth);
}

static void apply_unknown(Context *context, Command *command, const char *argument) {
    if (argument[0] != '-' || !argument[1])
        array_push(&context->arena, &command->inputs, (Input){argument});
    else if (command->forwards_to_compiler)
        array_push(&context->arena, &command->host_options, argument);
    else if (command->forwards_to_linker)
        array_push(&context->arena, &command->linker_options, argument);
    else
        diagnostic_error(context, 0, "unknown option '%s'; -Xcompiler passes one to the host compiler", argument);
}

static void apply_arguments(Context *context, Command *command, StringArray arguments) {
    // These hold wherever they stand.
    array_for_each (argument, &arguments) {
        if (strstr(*argument, "-forward-unknown-")) option_apply(context, command_tables, command, argument, 1);
    }
    for (uint32_t i = 0; i < arguments.count;) {
        const char **argument = arguments.items + i;
        size_t taken = option_apply(context, command_tables, command, argument, arguments.count - i);
        if (!taken) apply_unknown(context, command, *argument);
        taken = MAX(taken, 1);
        if (!command_is_own_option(*argument)) array_append(&context->arena, &command->nvcc_arguments, argument, taken);
        i += taken;
    }
}

// The device compiler sees the macros and folders that the host's preprocessor does, also those behind -Xcompiler.
static void apply_preprocessor_options(Arena *arena, Settings *settings, StringArray words) {
    Options *options = &settings->options;
    const struct {
        const char *name;
        StringArray *list;
    } kinds[] = {{"-D"},
                 {"-U"},
                 {"-I", &options->include_paths},
                 {"-iquote", &options->quote_paths},
                 {"-isystem", &options->system_include_paths},
                 {"-include", &options->pre_includes}};
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!strcmp(word, "-fopenmp")) settings_add_macro(arena, settings, "_OPENMP=201511", false);
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            size_t length = strlen(kinds[k].name);
            if (strncmp(word, kinds[k].name, length) != 0 || (!word[length] && i + 1 == words.count)) continue;
            const char *value = word[length] ? word + length : words.items[++i];
            if (kinds[k].list)
                array_push(arena, kinds[k].list, value);
            else
                settings_add_macro(arena, settings, value, word[1] == 'U');
        }
    }
}

static Language language_of(Arena *arena, const Command *command, const char *path) {
    static const char *const extensions[LANGUAGE_BY_NAME] = {
        [LANGUAGE_C] = ".c .i ",
        [LANGUAGE_CXX] = ".cpp .cc .cxx .C .ii ",
        [LANGUAGE_ASSEMBLY] = ".s .S ",
        [LANGUAGE_CUDA] = ".cu ",
        [LANGUAGE_PTX] = ".ptx ",
        [LANGUAGE_LINKER] = ".o .a .so .obj .lib ",
        [LANGUAGE_DEVICE_LINKER] = ".cubin .fatbin ",
    };
    const char *extension = strstr(basename(path), ".so.") ? ".so" : strrchr(basename(path), '.');
    Language language = extension ? LANGUAGE_C : LANGUAGE_BY_NAME;
    while (language < LANGUAGE_BY_NAME && !strstr(extensions[language], arena_format(arena, "%s ", extension)))
        language++;
    return language == LANGUAGE_LINKER || command->language == LANGUAGE_BY_NAME ? language : command->language;
}

static bool is_same_file(const char *left, const char *right) {
    struct stat a, b;
    return !stat(left, &a) && !stat(right, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void check_input(Context *context, const Command *command, const Input *input) {
    bool is_device_mode = command->mode > MODE_OBJECT && command->mode < MODE_PREPROCESS;
    bool is_linked_later = command->mode <= MODE_OBJECT && command->settings.options.relocatable;
    bool fits_ptx = command->mode == MODE_CUBIN || command->mode == MODE_FATBIN || is_linked_later;
    const char *output = command_output_path(&context->arena, command, input->path);
    if (input->language == LANGUAGE_BY_NAME)
        diagnostic_error(context, 0, "cannot tell the language of '%s'; name it with -x", input->path);
    else if (!command->dry_run && !command_is_standard_input(input) && access(input->path, R_OK))
        diagnostic_error(context, 0, "cannot read '%s': %m", input->path);
    else if (input->language == LANGUAGE_PTX && !fits_ptx)
        diagnostic_error(context, 0, "'%s' is PTX, which needs -cubin, -fatbin, -dc or -dlink", input->path);
    else if (input->language == LANGUAGE_DEVICE_LINKER && command->mode != MODE_DEVICE_LINK)
        diagnostic_error(context, 0, "'%s' is compiled device code, which needs -dlink", input->path);
    else if (input->language < LANGUAGE_CUDA && is_device_mode)
        diagnostic_error(context, 0, "'%s' has no device code; -x cu compiles it as CUDA", input->path);
    else if (input->language == LANGUAGE_LINKER && command->mode >= MODE_OBJECT)
        diagnostic_warning(context, 0, "'%s' is not used, since nothing is linked", input->path);
    else if (output && is_same_file(input->path, output))
        diagnostic_error(context, 0, "the output would overwrite the input '%s'", input->path);
}

static void check_inputs(Context *context, Command *command) {
    uint32_t sources = 0;
    array_for_each (input, &command->inputs) {
        input->language = language_of(&context->arena, command, input->path);
        sources += input->language < LANGUAGE_LINKER;
        check_input(context, command, input);
    }
    bool links_libraries = command->mode < MODE_OBJECT && command->libraries.count;
    if (!command->inputs.count && !links_libraries) diagnostic_error(context, 0, "no input files; try --help");
    if (sources > 1 && command->output && command->mode >= MODE_OBJECT)
        diagnostic_error(context, 0, "-o names one file, but there are %u sources and nothing is linked", sources);
    // What goes to standard output comes in the order of the sources.
    if (sources > 1 && (command->mode >= MODE_PREPROCESS || command->settings.options.explain)) command->threads = 1;
}

void command_parse(Context *context, Command *command, StringArray arguments) {
    StringArray gathered = {0};
    gather_text(context, &gathered, getenv("NVCC_PREPEND_FLAGS"), 0);
    gather(context, &gathered, arguments, 0);
    gather_text(context, &gathered, getenv("NVCC_APPEND_FLAGS"), 0);
    command->language = LANGUAGE_BY_NAME;
    apply_arguments(context, command, gathered);
    if (context->diagnostics.error_count) context_abandon(context);

    if (command->linked_form && (command->mode == MODE_CUBIN || command->mode == MODE_FATBIN)) {
        command->linked_form = command->mode;
        command->mode = MODE_DEVICE_LINK;
    }
    Settings *settings = &command->settings;
    settings_finish(settings);
    settings->verbose |= command->dry_run;
    if (command->emulate) settings->options.relocatable = false; // the emulator has no device linker
    if (command->mode >= MODE_PREPROCESS) settings->goal = GOAL_PREPROCESS;
    if (!command->host_standard || !strncmp(command->host_standard, "gnu", 3)) { // as the host compiler does
        settings_add_macro(&context->arena, settings, "linux", false);
        settings_add_macro(&context->arena, settings, "unix", false);
    }
    apply_preprocessor_options(&context->arena, settings, command->preprocessor_options);
    apply_preprocessor_options(&context->arena, settings, command->host_options);
    command->toolkit = toolkit_find(context, settings->options.toolkit_path);
    toolkit_configure(&command->toolkit, &settings->options);
    if (command->query) return;
    command_finish_targets(context, command);
    check_inputs(context, command);
}

void command_add_help(Text *text) {
    text_add(text, "usage: briskcc [options] files...\n\n"
                   "Compiles CUDA C++ programs, with nvcc's options. A value follows its option after a space or =.\n");
    for (const OptionTable *const *table = command_tables; *table; table++) option_add_help(*table, text);
    option_add_help(&settings_library_options, text);
}

const char *command_stem(Arena *arena, const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot > name ? arena_string(arena, name, (size_t)(dot - name)) : name;
}

const char *command_output_path(Arena *arena, const Command *command, const char *input) {
    static const char *const defaults[] = {[MODE_LINK] = "a.out",
                                           [MODE_LIBRARY] = "a.a",
                                           [MODE_DEVICE_LINK] = "a_dlink.o",
                                           [MODE_OBJECT] = ".o",
                                           [MODE_HOST_SOURCE] = ".cu.cpp.ii",
                                           [MODE_FATBIN] = ".fatbin",
                                           [MODE_CUBIN] = ".cubin",
                                           [MODE_PTX] = ".ptx",
                                           [MODE_DEPENDENCIES] = NULL};
    const char *name = command->output ? command->output : defaults[command->mode];
    if (!name || !strcmp(name, "-")) return NULL;
    if (!command->output && command->linked_form > MODE_DEVICE_LINK)
        name = arena_format(arena, "a_dlink%s", defaults[command->linked_form]);
    else if (!command->output && command->mode >= MODE_OBJECT)
        name = arena_format(arena, "%s%s", command_stem(arena, input), name);
    return command->output_folder && name[0] != '/' ? arena_format(arena, "%s/%s", command->output_folder, name) : name;
}
