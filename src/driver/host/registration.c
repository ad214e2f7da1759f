// Which stubs exist is known only after the host compiler has run, so the table that pairs host and device symbols is
// added to its assembly output, as data alone. Symbols pair by name, or by demangled name where linkage makes the two
// sides mangle differently.
#include "driver/host/registration.h"
#include "driver/host/demangle.h"

// The names avoid the toolkit's own declarations.
static const char runtime[] =
    "\n# 1 \"<briskcc>\" 3\n"
    "struct __brisk_entry { long kind; char *host; const char *name; unsigned long size; const void **marker; };\n"
    "extern \"C\" {\n"
    "extern __brisk_entry __brisk_entries[] __attribute__((visibility(\"hidden\")));\n"
    "extern char __brisk_wrapper[] __attribute__((visibility(\"hidden\")));\n"
    "void __brisk_add_function(void **, char *, const char *, const char *, int, void *, void *, void *, void *,"
    " void *) __asm__(\"__cudaRegisterFunction\");\n"
    "void __brisk_add_variable(void **, char *, const char *, const char *, int, unsigned long, int, int)"
    " __asm__(\"__cudaRegisterVar\");\n"
    "void __brisk_add_managed(void **, char *, const char *, const char *, int, unsigned long, int, int)"
    " __asm__(\"__cudaRegisterManagedVar\");\n"
    "char __brisk_load(void **) __asm__(\"__cudaInitModule\");\n"
    "int __brisk_pop(dim3 *, dim3 *, unsigned long *, cudaStream_t *) __asm__(\"__cudaPopCallConfiguration\");\n"
    "}\n"
    "static inline void __brisk_launch(const void *marker, void **arguments) {\n"
    "    dim3 grid, block; unsigned long shared; cudaStream_t stream;\n"
    "    if (__brisk_pop(&grid, &block, &shared, &stream)) return;\n"
    "    (void)::cudaLaunchKernel%s(*(const void *const volatile *)marker, grid, block, arguments, shared, stream);\n"
    "}\n"
    "static inline void __brisk_device_only() {\n"
    "    __builtin_printf(\"error: host code called a __device__ function\\n\");\n"
    "    ::exit(1);\n"
    "}\n"
    "static void **__brisk_module;\n"
    "static bool __brisk_has_managed;\n"
    "static void __brisk_add_entries(void **module) {\n"
    "    __brisk_module = module;\n"
    "    for (__brisk_entry *e = __brisk_entries; e->host; e++) {\n"
    "        if (e->kind == %d) {\n"
    "            *e->marker = e->host;\n"
    "            __brisk_add_function(module, e->host, e->name, e->name, -1, 0, 0, 0, 0, 0);\n"
    "        } else if (e->kind == %d) {\n"
    "            __brisk_has_managed = true;\n"
    "            __brisk_add_managed(module, e->host, e->name, e->name, 0, e->size, 0, 0);\n"
    "        } else {\n"
    "            __brisk_add_variable(module, e->host, e->name, e->name, 0, e->size, e->kind == %d, 0);\n"
    "        }\n"
    "    }\n"
    "}\n";

static const char whole_program_start[] =
    "extern \"C\" void **__brisk_begin(void *) __asm__(\"__cudaRegisterFatBinary\");\n"
    "extern \"C\" void __brisk_end(void **) __asm__(\"__cudaRegisterFatBinaryEnd\");\n"
    "extern \"C\" void __brisk_remove(void **) __asm__(\"__cudaUnregisterFatBinary\");\n"
    "static void __brisk_stop() { __brisk_remove(__brisk_module); }\n"
    "static __attribute__((constructor)) void __brisk_start() {\n"
    "    __brisk_add_entries(__brisk_begin(__brisk_wrapper));\n"
    "    __brisk_end(__brisk_module);\n"
    "    ::atexit(__brisk_stop);\n"
    "    if (__brisk_has_managed) __brisk_load(__brisk_module);\n"
    "}\n";

// The device linker's object registers the linked code once every file has called in, and then calls each back. Each
// file tries to load its managed variables after that, and again when the last one has called in.
static const char relocatable_start[] =
    "extern \"C\" void __brisk_linked(void (*)(void **), void *, void *, void (*)(void *));\n"
    "static void __brisk_ignore(void *) {}\n"
    "static __attribute__((constructor(30000))) void __brisk_start() {\n"
    "    __brisk_linked(__brisk_add_entries, __brisk_wrapper, 0, __brisk_ignore);\n"
    "}\n"
    "static __attribute__((constructor)) void __brisk_start_managed() {\n"
    "    if (__brisk_has_managed) __brisk_load(__brisk_module);\n"
    "}\n";

void registration_add_runtime(Text *source, const Options *options) {
    text_format(source, runtime, options->per_thread_stream ? "_ptsz" : "", SYMBOL_KERNEL, SYMBOL_MANAGED,
                SYMBOL_CONSTANT);
    text_add(source, options->relocatable ? relocatable_start : whole_program_start);
}

typedef struct {
    const DeviceSymbol *device;
    const HostSymbol *host;
} Pair;

typedef Array(Pair) Pairs;

static Map index_host_symbols(Context *context, const HostAssembly *assembly, bool by_demangled_name) {
    Map index = {0};
    array_for_each (symbol, &assembly->symbols) {
        Name name = name_from_string(context, by_demangled_name ? symbol->demangled : symbol->name);
        map_put_pointer(&context->arena, &index, name, symbol);
    }
    return index;
}

static const HostSymbol *find_host_symbol(Context *context, const Map *index, const char *name,
                                          const DeviceSymbol *device) {
    const HostSymbol *host = map_get_pointer(index, name_from_string(context, name));
    return host && !host->marker == (device->kind != SYMBOL_KERNEL) ? host : NULL;
}

static void pair_by_demangled_name(const Build *build, Context *context, HostAssembly *assembly, Pairs pairs) {
    StringArray names = {0};
    array_for_each (pair, &pairs)
        if (!pair->host) array_push(&context->arena, &names, pair->device->host_name);
    if (!names.count || !assembly->symbols.count) return;
    if (!assembly->symbols.items[0].demangled) host_find_instances(build, context, assembly);
    Map index = index_host_symbols(context, assembly, true);
    const char **name = host_demangle(build, context, names).items;
    array_for_each (pair, &pairs)
        if (!pair->host) pair->host = find_host_symbol(context, &index, *name++, pair->device);
}

static void check_parameters(const Build *build, Context *context, const Pair *pair) {
    if (pair->host->parameter_bytes == pair->device->size) return;
    const char *name = pair->host->name;
    diagnostic_fatal(context, 0,
                     "the parameters of '%s' take %llu bytes on the host and %llu on the device; a type or a lambda's "
                     "captures must not depend on __CUDA_ARCH__",
                     host_demangle(build, context, (StringArray){&name, 1}).items[0],
                     (unsigned long long)pair->host->parameter_bytes, (unsigned long long)pair->device->size);
}

static Pairs pair_symbols(const Build *build, Context *context, const Registration *registration) {
    Map index = index_host_symbols(context, registration->assembly, false);
    Pairs pairs = {0};
    array_for_each (device, &registration->device->symbols) {
        array_push(&context->arena, &pairs,
                   (Pair){device, find_host_symbol(context, &index, device->host_name, device)});
    }
    pair_by_demangled_name(build, context, registration->assembly, pairs);
    array_for_each (pair, &pairs) {
        if (pair->host && pair->host->marker) check_parameters(build, context, pair);
        if (pair->host || pair->device->kind != SYMBOL_MANAGED) continue;
        HostSymbol *unreferenced = arena_new(&context->arena, HostSymbol);
        unreferenced->name = pair->device->host_name;
        pair->host = unreferenced;
    }
    return pairs;
}

// Each file has its own device code, so its stubs and shadows must not merge with those of other files. A weak symbol
// gets the file's tag after its name, and any other variable is made local.
typedef enum { SYMBOL_STAYS, SYMBOL_IS_TAGGED, SYMBOL_IS_LOCAL } Treatment;

static Map choose_treatments(Context *context, Pairs pairs) {
    Map treatments = {0};
    array_for_each (pair, &pairs) {
        const HostSymbol *host = pair->host;
        if (!host || context->options->relocatable || (host->marker && !host->is_weak)) continue;
        Treatment treatment = host->is_weak ? SYMBOL_IS_TAGGED : SYMBOL_IS_LOCAL;
        map_put(&context->arena, &treatments, name_from_string(context, host->name), treatment);
        if (host->marker) map_put(&context->arena, &treatments, name_from_string(context, host->marker), treatment);
    }
    return treatments;
}

static void add_treated(Context *context, Text *output, Bytes assembly, const Map *treatments, const char *tag) {
    for (const char *line = assembly.data, *end; *line; line = end + (*end != 0)) {
        end = strchrnul(line, '\n');
        const char *copied = line, *directive = line + strspn(line, " \t");
        bool is_text = !strncmp(directive, ".string", 7) || !strncmp(directive, ".asci", 5);
        for (const char *at = line; at < end && treatments->count && !is_text;) {
            size_t length = host_symbol_length(at);
            Name name = length ? name_find(context, at, length) : 0;
            Treatment treatment = name ? map_get(treatments, name) : SYMBOL_STAYS;
            at += MAX(length, 1);
            if (treatment == SYMBOL_IS_LOCAL && !strncmp(directive, ".globl", 6) && at > directive + 6) copied = end;
            if (treatment != SYMBOL_IS_TAGGED) continue;
            text_format(output, "%.*s%s", (int)(at - copied), copied, tag);
            copied = at;
        }
        text_add_bytes(output, copied, (size_t)(end - copied));
        text_add_char(output, '\n');
    }
}

void registration_add_bytes(Text *assembly, const char *section, const char *label, Bytes bytes) {
    enum { WORDS_IN_A_LINE = 16 };
    text_format(assembly, ".section %s,\"a\"\n.balign 8\n%s:", section, label);
    for (size_t i = 0; i * 8 < bytes.size; i++) {
        uint64_t word = 0;
        memcpy(&word, bytes.data + i * 8, MIN(8, bytes.size - i * 8));
        text_add(assembly, i % WORDS_IN_A_LINE ? ",0x" : "\n.quad 0x");
        text_add_hex(assembly, word, 16);
    }
    text_add_char(assembly, '\n');
}

static void add_entry(Text *output, const Pair *pair, const char *tag, bool relocatable) {
    const HostSymbol *host = pair->host;
    const char *own_tag = host->is_weak && !relocatable ? tag : "";
    text_format(output, ".section .rodata\n1: .string \"%s\"\n", pair->device->name);
    text_format(output, ".data\n.quad %d, %s%s, 1b, %llu, %s%s\n", pair->device->kind, host->name, own_tag,
                (unsigned long long)pair->device->size, host->marker ? host->marker : "0", host->marker ? own_tag : "");
    // Another file may use an explicit instantiation through its declaration.
    if (*own_tag) text_format(output, ".weak %1$s\n.set %1$s, %1$s%2$s\n", host->name, tag);
    if (pair->device->kind != SYMBOL_MANAGED) return;
    text_format(output, ".bss\n.balign 8\n%s: .zero 8\n", host->name);
    if (relocatable && !strstr(host->name, "_GLOBAL__N")) text_format(output, ".weak %s\n", host->name);
}

// The device linker finds a file's code and its tag in these sections, and defines the function that the tag names.
static void add_link_names(Text *output, const char *tag) {
    text_format(output, ".globl __fatbinwrap%1$s\n.set __fatbinwrap%1$s, __brisk_wrapper\n", tag);
    text_format(output, ".section __nv_module_id,\"a\"\n.string \"%s\"\n", tag);
}

Bytes registration_finish_assembly(const Build *build, Context *context, const Registration *registration) {
    bool relocatable = context->options->relocatable;
    Bytes assembly = registration->assembly->text, fatbin = registration->fatbin;
    uint64_t hash = hash_combine(hash_bytes(assembly.data, assembly.size), hash_bytes(fatbin.data, fatbin.size));
    const char *tag = arena_format(&context->arena, "_brisk_%016llx", (unsigned long long)hash);
    Pairs pairs = pair_symbols(build, context, registration);
    Map treatments = choose_treatments(context, pairs);

    Text output = {.arena = &context->arena};
    if (relocatable) text_format(&output, ".set __brisk_linked, __cudaRegisterLinkedBinary%s\n", tag);
    add_treated(context, &output, assembly, &treatments, tag);
    registration_add_bytes(&output, relocatable ? "__nv_relfatbin" : ".nv_fatbin", "__brisk_fatbin", fatbin);
    text_add(&output, ".section .nvFatBinSegment,\"aw\"\n.balign 8\n"
                      "__brisk_wrapper: .long 0x466243b1, 1\n.quad __brisk_fatbin, 0\n");
    if (relocatable) add_link_names(&output, tag);
    text_add(&output, ".data\n.balign 8\n__brisk_entries:\n");
    array_for_each (pair, &pairs)
        if (pair->host) add_entry(&output, pair, tag, relocatable);
    text_add(&output, ".data\n.quad 0, 0\n");
    return bytes_of(&output);
}
