// The tables of briskcc's own options. With those of api/settings.c they hold every option of nvcc.
#include "driver/command.h"
#include <ctype.h>
#include <unistd.h>

#define FIELD(member) offsetof(Command, member)
#define OPTION(member) offsetof(Command, settings.options.member)

// The actions below that take no field keep a constant in the row's offset.
static Command *command_of(const OptionUse *use) { return use->target; }
static void set_query(const OptionUse *use) { command_of(use)->query = use->spec->offset; }

static void set_mode(const OptionUse *use) {
    Command *command = command_of(use);
    command->mode = MAX(command->mode, (Mode)use->spec->offset);
}

static void compile_relocatable(const OptionUse *use) {
    set_mode(use);
    command_of(use)->settings.options.relocatable = true;
}

static void link_device_code(const OptionUse *use) {
    compile_relocatable(use);
    command_of(use)->linked_form = MODE_DEVICE_LINK;
}

static void want_dependencies(const OptionUse *use) {
    set_mode(use);
    command_of(use)->dependencies.wanted = true;
    command_of(use)->dependencies.skips_system_headers = strstr(use->name, "MM") || strstr(use->name, "nonsystem");
}

static void set_language(const OptionUse *use) {
    static const Language choices[] = {LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA};
    *(Language *)use->field = choices[option_choice(use)];
}

static void set_runtime(const OptionUse *use) { *(Runtime *)use->field = option_choice(use); }

static void append_list(const OptionUse *use) {
    StringArray words = option_split(&use->context->arena, use->value);
    array_append(&use->context->arena, (StringArray *)use->field, words.items, words.count);
}

// A comma parts two paths unless the whole names something. Spaces and backslashes are the path's own.
static StringArray split_paths(const OptionUse *use) {
    Arena *arena = &use->context->arena;
    StringArray paths = {0};
    if (!access(use->value, F_OK)) array_push(arena, &paths, use->value);
    for (const char *at = paths.count ? "" : use->value; *(at += strspn(at, ",")); at += strcspn(at, ",")) {
        size_t length = strcspn(at, ","), quoted = length > 1 && at[0] == '"' && at[length - 1] == '"';
        array_push(arena, &paths, arena_string(arena, at + quoted, length - 2 * quoted));
    }
    return paths;
}

static void append_paths(const OptionUse *use) {
    StringArray paths = split_paths(use);
    array_append(&use->context->arena, (StringArray *)use->field, paths.items, paths.count);
}

static const char *short_name(const OptionUse *use) { return strrchr(use->spec->names, ' ') + 1; }

static void add_for_preprocessor(const OptionUse *use, const char *value) {
    array_push(&use->context->arena, &command_of(use)->preprocessor_options, short_name(use));
    array_push(&use->context->arena, &command_of(use)->preprocessor_options, value);
}

static void add_preprocessor_paths(const OptionUse *use) {
    StringArray paths = split_paths(use);
    array_for_each (path, &paths) add_for_preprocessor(use, *path);
}

// A comma starts another macro only before a name, outside brackets and quotes, and with no backslash.
static void add_macros(const OptionUse *use) {
    for (const char *at = use->value; *at; at += *at == ',') {
        Text macro = {.arena = &use->context->arena};
        bool quoted = false;
        for (int depth = 0;
             *at && (*at != ',' || depth > 0 || quoted || !(isalpha((unsigned char)at[1]) || at[1] == '_')); at++) {
            at += at[0] == '\\' && at[1] == ',';
            quoted ^= *at == '"';
            depth += !!strchr("(<{[", *at) - !!strchr(")>}]", *at);
            text_add_char(&macro, *at);
        }
        if (macro.length) add_for_preprocessor(use, text_string(&macro));
    }
}

static void pass_to_host(const OptionUse *use) {
    const char *option = use->spec->help ? short_name(use) : use->name;
    array_push(&use->context->arena, &command_of(use)->host_options, option);
}

static void pass_no_exceptions(const OptionUse *use) {
    array_push(&use->context->arena, &command_of(use)->host_options, "-fno-exceptions");
}

// Builds made for nvcc say -O2 for the host, and expect all that the device compiler can do.
static void set_level(const OptionUse *use) {
    const char *level = use->value ? use->value : "";
    Command *command = command_of(use);
    array_push(&use->context->arena, &command->host_options, arena_format(&use->context->arena, "-O%s", level));
    command->settings.options.optimization_level = !strcmp(level, "0") ? 0 : !strcmp(level, "1") ? 1 : 3;
}

static void set_standard(const OptionUse *use) {
    static const OptionTable *const shared[] = {&settings_options, NULL};
    const char *dialect = strstr(use->value, "++");
    const char *arguments[] = {"-std", dialect ? arena_format(&use->context->arena, "c%s", dialect) : use->value};
    option_apply(use->context, shared, use->target, arguments, COUNT_OF(arguments));
    command_of(use)->host_standard = use->value;
}

static void set_default_stream(const OptionUse *use) { *(bool *)use->field = option_choice(use) == 2; }

static void set_warnings_are_errors(const OptionUse *use) {
    Command *command = command_of(use);
    StringArray kinds = option_split(&use->context->arena, use->value);
    if (use->value[0] == '-') option_reject(use, "kinds of warning, such as all-warnings");
    array_for_each (kind, &kinds) {
        bool is_all = !strcmp(*kind, "all-warnings");
        command->settings.options.warnings_are_errors |= is_all;
        if (is_all || !strcmp(*kind, "reorder") || !strcmp(*kind, "deprecated-declarations"))
            array_push(&use->context->arena, &command->host_options,
                       is_all ? "-Werror" : arena_format(&use->context->arena, "-Werror=%s", *kind));
    }
}

static void check_machine(const OptionUse *use) {
    if (strcmp(use->value, "64") != 0) option_reject(use, "64, since Brisk makes 64-bit code only");
}

static void forward_everywhere(const OptionUse *use) {
    command_of(use)->forwards_to_compiler = command_of(use)->forwards_to_linker = true;
}

// arch=compute_80,code=[sm_80,sm_86], in either order.
static void generate_code(const OptionUse *use) {
    static const char separators[] = ",=[]\"\\ ";
    Architecture virtual = {0};
    Array(Architecture) codes = {0};
    bool reads_codes = false;
    for (const char *at = use->value; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        const char *word = arena_string(&use->context->arena, at, strcspn(at, separators));
        if (!strcmp(word, "arch") || !strcmp(word, "code")) {
            reads_codes = word[0] == 'c';
            continue;
        }
        Architecture architecture = command_parse_architecture(use, word);
        if (!architecture.number) return;
        if (reads_codes)
            array_push(&use->context->arena, &codes, architecture);
        else
            virtual = architecture;
    }
    if (!codes.count || !virtual.number || virtual.is_real) {
        option_reject(use, "arch=compute_N,code=sm_N");
        return;
    }
    array_for_each (code, &codes) command_add_target(use->context, use->target, virtual, *code);
}

static const OptionTable output_options = {
    "What to make",
    (const OptionSpec[]){
        {"--link -link", NULL, set_mode, MODE_LINK, "A program (the default)."},
        {"--run -run", NULL, option_set, FIELD(run), "A program, and run it."},
        {"--run-args -run-args", "ARGUMENTS", append_list, FIELD(run_arguments), "Arguments for -run."},
        {"--shared -shared", NULL, pass_to_host, 0, "A shared library."},
        {"--lib -lib", NULL, set_mode, MODE_LIBRARY, "A static library."},
        {"--compile -c --device-w -dw", NULL, set_mode, MODE_OBJECT, "An object file for each input."},
        {"--device-c -dc", NULL, compile_relocatable, MODE_OBJECT, "The same as -c -rdc=true."},
        {"--device-link -dlink", NULL, link_device_code, MODE_DEVICE_LINK,
         "An object file that holds the linked device code of the inputs; with -cubin or -fatbin, that code alone."},
        {"--dlink-time-opt -dlto", NULL, command_use_lto, 0,
         "The same as -rdc=true: nothing is optimized across files. The target lto_N is taken as sm_N."},
        {"--cuda -cuda", NULL, set_mode, MODE_HOST_SOURCE, "The host side, as the C++ that the host compiler gets."},
        {"--fatbin -fatbin", NULL, set_mode, MODE_FATBIN, "The device code for all targets."},
        {"--cubin -cubin", NULL, set_mode, MODE_CUBIN, "Machine code for one GPU."},
        {"--ptx -ptx", NULL, set_mode, MODE_PTX, "PTX."},
        {"--preprocess -E", NULL, set_mode, MODE_PREPROCESS, "The source as the device compiler sees it."},
        {"--generate-dependencies -M --generate-nonsystem-dependencies -MM", NULL, want_dependencies, MODE_DEPENDENCIES,
         "A rule for make. -MM leaves out system headers."},
        {"--generate-dependencies-with-compile -MD --generate-nonsystem-dependencies-with-compile -MMD", NULL,
         want_dependencies, MODE_LINK, "The same, beside the compile."},
        {"--dependency-output -MF", "FILE", option_set_string, FIELD(dependencies.path), "Where the rule goes."},
        {"--dependency-target-name -MT", "TARGET", option_set_string, FIELD(dependencies.target), "The rule's target."},
        {"--generate-dependency-targets -MP", NULL, option_set, FIELD(dependencies.adds_phony_targets),
         "Add an empty rule for each header."},
        {"--output-file -o", "FILE", option_set_string, FIELD(output), "Where the output goes; - is standard output."},
        {"--output-directory -odir", "DIR", option_set_string, FIELD(output_folder), "The folder for outputs."},
        {"--deviceemu -deviceemu", NULL, option_set, FIELD(emulate),
         "Run kernels on the CPU: their PTX, or with --backend=native their machine code."},
        {0},
    },
};

static const OptionTable input_options = {
    "Sources and targets",
    (const OptionSpec[]){
        {"--x -x", "c|c++|cu", set_language, FIELD(language), "The language of the sources, whatever their names."},
        {"--std -std", "DIALECT", set_standard, 0, "The dialect of both host and device code."},
        {"--define-macro -D", "NAME[=VALUE],...", add_macros, 0, "Define macros."},
        {"--undefine-macro -U", "NAME,...", add_macros, 0, "Undefine macros."},
        {"--include-path -I", "DIR,...", add_preprocessor_paths, 0, "Search folders for headers."},
        {"--system-include -isystem", "DIR,...", add_preprocessor_paths, 0, "Search folders for system headers."},
        {"--pre-include -include", "FILE,...", add_preprocessor_paths, 0, "Include headers first."},
        {"--gpu-architecture -arch", "ARCH", option_set_string, FIELD(architecture),
         "sm_N (machine code and PTX), compute_N (PTX), native, all or all-major. The default is sm_75."},
        {"--gpu-code -code", "ARCH,...", append_list, FIELD(codes), "The images to make from -arch=compute_N."},
        {"--generate-code -gencode", "arch=ARCH,code=ARCH", generate_code, 0, "Add a target."},
        {"--default-stream -default-stream", "legacy|null|per-thread", set_default_stream, OPTION(per_thread_stream),
         "The stream of calls that name none."},
        {"--optimize", "LEVEL", set_level, 0, "The same as -O."},
        {"-O", "[=LEVEL]", set_level, 0,
         "-O0 to -O3, for host and device code. Device code gets -O3 unless this is -O0 or -O1."},
        {"--Werror -Werror", "KIND,...", set_warnings_are_errors, 0,
         "all-warnings makes warnings errors; reorder and deprecated-declarations do so in host code. Others have no "
         "effect."},
        {"--machine -m", "64", check_machine, 0, "The size of pointers."},
        {0},
    },
};

static const OptionTable host_options = {
    "The host compiler and the linker",
    (const OptionSpec[]){
        {"--compiler-bindir -ccbin", "PATH", option_set_string, FIELD(host_compiler),
         "gcc or clang of any version, or its folder. The default is NVCC_CCBIN, or else g++."},
        {"--compiler-options -Xcompiler", "OPTIONS", append_list, FIELD(host_options),
         "Options for the host compiler."},
        {"--debug -g", NULL, pass_to_host, 0, "Debug information for host code."},
        {"--profile -pg", NULL, pass_to_host, 0, "Profile host code with gprof."},
        {"--no-exceptions -noeh", NULL, pass_no_exceptions, 0, "No exceptions in host code."},
        {"--Wreorder -Wreorder", NULL, pass_to_host, 0, "Warn of reordered member initializers in host code."},
        {"--Wno-deprecated-declarations -Wno-deprecated-declarations", NULL, pass_to_host, 0,
         "No warnings of deprecated names in host code."},
        {"--relocatable-link --host-relocatable-link -r", NULL, pass_to_host, 0, "Link into one object file."},
        {"--library -l", "NAME,...", append_paths, FIELD(libraries), "Link libraries."},
        {"--library-path -L", "DIR,...", append_paths, FIELD(library_paths), "Search folders for libraries."},
        {"--linker-options -Xlinker", "OPTIONS", append_list, FIELD(linker_options), "Options for the host linker."},
        {"--cudart -cudart", "static|shared|none", set_runtime, FIELD(runtime), "The CUDA runtime to link."},
        {"--cudadevrt -cudadevrt", "static|none", option_clear_boolean, FIELD(no_device_runtime),
         "The device runtime to link."},
        {"--no-device-link -nodlink", NULL, option_set, FIELD(no_device_link), "Do not link device code."},
        {"--nvlink-options -Xnvlink", "OPTIONS", append_list, FIELD(device_linker_options),
         "Options for NVIDIA's device linker."},
        {"--archiver-binary -arbin", "PATH", option_set_string, FIELD(archiver), "The archiver for -lib."},
        {"--archive-options -Xarchive", "OPTIONS", append_list, FIELD(archiver_options), "Options for the archiver."},
        {"--forward-unknown-to-host-compiler -forward-unknown-to-host-compiler", NULL, option_set,
         FIELD(forwards_to_compiler), "Give unknown options to the host compiler."},
        {"--forward-unknown-to-host-linker -forward-unknown-to-host-linker", NULL, option_set,
         FIELD(forwards_to_linker), "Give unknown options to the host linker."},
        {"--forward-unknown-opts -forward-unknown-opts", NULL, forward_everywhere, 0, "Both."},
        {0},
    },
};

static const OptionTable driver_options = {
    "The driver",
    (const OptionSpec[]){
        {"--help -h", NULL, set_query, QUERY_HELP, "Show the options."},
        {"--version -V", NULL, set_query, QUERY_VERSION, "Show the versions of Brisk and of the toolkit."},
        {"--list-gpu-code -code-ls", NULL, set_query, QUERY_REAL, "List the targets for machine code."},
        {"--list-gpu-arch -arch-ls", NULL, set_query, QUERY_VIRTUAL, "List the targets for PTX."},
        {"--print-cuda-path", NULL, set_query, QUERY_TOOLKIT, "Show the toolkit's folder."},
        {"--options-file -optf", "FILE,...", option_ignore, 0, "Read more arguments from files, as @FILE does."},
        {"--threads -t", "N", option_set_number, FIELD(threads),
         "Compiles at once. The default, 0, is one for each CPU."},
        {"--dryrun -dryrun", NULL, option_set, FIELD(dry_run), "Show the commands, and run none."},
        {"--keep -keep --save-temps -save-temps", NULL, option_set, FIELD(keep),
         "Save the PTX, cubins, and host source and assembly."},
        {"--keep-dir -keep-dir", "DIR", option_set_string, FIELD(keep_folder), "Where they are saved."},
        {"--open64 -open64", NULL, option_ignore, 0, "Compile with Brisk (the default)."},
        {"--nvvm -nvvm", NULL, option_set, FIELD(use_nvcc), "Hand the whole command to the toolkit's nvcc."},
        {0},
    },
};

static const OptionTable ignored_options = {
    "Accepted, with no effect",
    (const OptionSpec[]){
        {"--m64 -m64", NULL, option_ignore},
        {"--allow-unsupported-compiler -allow-unsupported-compiler", NULL, option_ignore},
        {"--objdir-as-tempdir -objtemp", NULL, option_ignore},
        {"--dont-use-profile -noprof", NULL, option_ignore},
        {"--libdevice-directory -ldir --target-directory -target-dir", "DIR", option_ignore},
        {"--use-local-env -use-local-env --force-cl-env-setup -force-cl-env-setup", NULL, option_ignore},
        {"--input-drive-prefix -idp --dependency-drive-prefix -ddp --drive-prefix -dp", "PREFIX", option_ignore},
        {"--no-host-device-initializer-list -nohdinitlist", NULL, option_ignore},
        {"--no-host-device-move-forward -nohdmoveforward", NULL, option_ignore},
        {"--static-global-template-stub -static-global-template-stub", "true|false", option_ignore},
        {"--device-entity-has-hidden-visibility -device-entity-has-hidden-visibility", "true|false", option_ignore},
        {"--entries -e", "KERNEL,...", option_ignore},
        {"--keep-device-functions -keep-device-functions", NULL, option_ignore},
        {"--source-in-ptx -src-in-ptx", NULL, option_ignore},
        {"--Wdefault-stream-launch -Wdefault-stream-launch", NULL, option_ignore},
        {"--Wmissing-launch-bounds -Wmissing-launch-bounds", NULL, option_ignore},
        {"--Wext-lambda-captures-this -Wext-lambda-captures-this", NULL, option_ignore},
        {"--no-compress -no-compress", NULL, option_ignore},
        {"--compress-mode -compress-mode", "MODE", option_ignore},
        {"--fatbin-options -Xfatbin -Xcicc", "OPTIONS", option_ignore},
        {"--jobserver -jobserver", NULL, option_ignore},
        {0},
    },
};

static const OptionTable refused_options = {
    "Refused by briskcc",
    (const OptionSpec[]){
        {"--clean-targets -clean", NULL, option_refuse, 0, "Brisk deletes no files of yours"},
        {"--no-align-double", NULL, option_refuse, 0, "it is for 32-bit hosts"},
        {"--qpp-config -qpp-config", "CONFIG", option_refuse, 0, "it is for QNX"},
        {"--compile-as-tools-patch -astoolspatch --sanitize -sanitize --relocatable-ptx -reloc-ptx", "[=VALUE]",
         option_refuse, 0, "it needs NVIDIA's compiler; add -nvvm"},
        {"--host-linker-script -hls --augment-host-linker-script -aug-hls", "[=VALUE]", option_refuse, 0,
         "Brisk writes no linker scripts; add -nvvm"},
        {0},
    },
};

const OptionTable *const command_tables[] = {&output_options,           &input_options,
                                             &settings_options,         &host_options,
                                             &driver_options,           &ignored_options,
                                             &settings_ignored_options, &refused_options,
                                             &settings_refused_options, NULL};

bool command_is_own_option(const char *argument) {
    static const char *const own[] = {"nvvm",      "open64",    "deviceemu", "backend", "explain",       "max-memory",
                                      "cuda-path", "verify-ir", "print-ir",  "Xopencc", "opencc-options"};
    const char *name = argument + strspn(argument, "-");
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < COUNT_OF(own) && name > argument; i++)
        if (strlen(own[i]) == length && !memcmp(name, own[i], length)) return true;
    return !strcmp(argument, "--time");
}
