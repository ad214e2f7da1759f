// The pipeline, from source text to PTX and machine code.
#include "api/compile.h"
#include "api/phase.h"
#include "api/resources.h"
#include "api/symbols.h"
#include "bitcode/bitcode.h"
#include "builtin/builtin.h"
#include "lower/lower.h"
#include "opt/opt.h"
#include "ptx/ptx.h"

typedef struct {
    Context *context;
    const CompileRequest *request;
    const Settings *settings;
    CompileOutput *output;
    SymbolNames names;
    IrModule *ptx_module;
    ExplainInput report;
    PhaseClock clock;
} Compile;

Preprocessor *compile_open_source(Context *context, const char *path, Bytes text) {
    const char *prelude = builtin_prelude(!context->options->runtime_compilation);
    Preprocessor *pp = pp_create(context, front_has_feature);
    pp_add_prelude(pp, "<built-in>", prelude, strlen(prelude));
    pp_open(pp, path, text.data, text.size);
    return pp;
}

static void preprocess(Compile *compile) {
    Text text = {.arena = &compile->context->arena};
    phase_enter(&compile->clock, "preprocess");
    pp_print(compile_open_source(compile->context, compile->request->path, compile->request->text), &text, true);
    compile->output->preprocessed = bytes_of(&text);
}

static void resolve_name_expressions(Compile *compile, Front *front) {
    array_for_each (expression, &compile->request->name_expressions) {
        Decl *decl = front_resolve_name(front, *expression);
        if (decl)
            array_push(&compile->context->arena, &compile->output->lowered_names, front_mangled_name(front, decl));
    }
}

static bool read_host_code(Compile *compile, Front *front) {
    if (!compile->request->reads_host_code) return false;
    phase_enter(&compile->clock, "read host code");
    const char *obstacle = front_read_host_code(front);
    if (obstacle && compile->settings->verbose)
        diagnostic_remark(compile->context, 0, "asking the host compiler which kernels are launched, because of %s",
                          obstacle);
    return !obstacle;
}

static IrModule *read_cuda(Compile *compile) {
    Context *context = compile->context;
    const CompileRequest *request = compile->request;
    phase_enter(&compile->clock, "preprocess");
    Preprocessor *pp = request->pp ? request->pp : compile_open_source(context, request->path, request->text);
    Front *front = request->front ? request->front : front_create(context, pp);
    if (request->reads_host_code) front_watch_host_code(front);
    front_begin_last_part(front);
    pp_read_ahead(pp);
    phase_change(&compile->clock, "parse");
    front_parse(front);

    HostInstances instances = {0};
    if (request->find_instances && front_has_host_templates(front) && !read_host_code(compile, front)) {
        phase_enter(&compile->clock, "wait for host");
        instances = request->find_instances(context, request);
    }
    phase_enter(&compile->clock, "instantiate");
    symbols_resolve_instances(&compile->names, context, front, instances);
    resolve_name_expressions(compile, front);

    phase_enter(&compile->clock, "lower");
    IrModule *module = lower_module(front);
    if (context->options->relocatable && !context->options->runtime_compilation && !context->diagnostics.error_count)
        symbols_make_unique(&compile->names, front, module, request->path);
    front_destroy(front);
    phase_enter(&compile->clock, "link libdevice");
    bitcode_link(module);
    return module;
}

static Bytes load_ptx(Compile *compile) {
    Bytes text = compile->request->text;
    const char *path = compile->request->path;
    if (text.data) return (Bytes){source_pad(compile->context, text.data, text.size), text.size};
    text.data = source_read_file(compile->context, path, &text.size);
    if (!text.data) diagnostic_fatal(compile->context, 0, "cannot read '%s': %m", path);
    return text;
}

static void read_ptx(Context *context, void *argument) {
    Compile *compile = argument;
    Bytes ptx = compile->output->ptx;
    phase_enter(&compile->clock, "read PTX");
    compile->ptx_module =
        ptx_read_module(context, name_from_string(context, compile->request->path), ptx.data, ptx.size);
}

// Where NVIDIA's assembler may take over, it is also the judge of text that Brisk cannot read.
static bool try_to_read_ptx(Compile *compile) {
    Context *context = compile->context;
    Diagnostics *diagnostics = &context->diagnostics;
    size_t logged = diagnostics->log.length;
    context->failure = context_run(context, read_ptx, compile);
    if (context->failure == CONTEXT_OK) return true;
    if (context->failure != CONTEXT_ERROR) context_abandon(context);
    context->failure = CONTEXT_OK;
    diagnostics->error_count = 0;
    if (!compile->settings->verbose) diagnostics->log.length = logged;
    return false;
}

// Whether Brisk's own back end makes the cubin.
static bool choose_native(Compile *compile, const IrModule *module) {
    Context *context = compile->context;
    const Settings *settings = compile->settings;
    if (!settings->wants_cubin || settings->options.backend == BACKEND_PTXAS) return false;
    SassRefusal refusal = sass_find_refusal(module);
    if (!refusal.what && settings->needs_assembler)
        refusal.what = arena_format(&context->arena, "the assembler option '%s'", settings->needs_assembler);
    if (!refusal.what) return true;
    if (settings->options.backend == BACKEND_NATIVE)
        diagnostic_fatal(context, refusal.location, "the native back end does not cover %s; use --backend=auto",
                         refusal.what);
    if (settings->verbose)
        diagnostic_remark(context, 0, "%s goes to NVIDIA's assembler: the native back end does not cover %s",
                          compile->request->path, refusal.what);
    return false;
}

static void write_ptx(Compile *compile, IrModule *module) {
    Text text = {.arena = &compile->context->arena};
    phase_enter(&compile->clock, "write PTX");
    ptx_write_module(module, &text);
    compile->output->ptx = bytes_of(&text);
}

static void generate_natively(Compile *compile, IrModule *module) {
    phase_enter(&compile->clock, "machine code");
    SassOutput machine = sass_compile_module(module, NULL);
    compile->output->cubin = bytes_of(&machine.cubin);
    resources_explain(module, &machine, &compile->report);
    if (compile->settings->resource_usage) resources_describe(module, &machine, &compile->context->diagnostics.log);
}

static void assemble(Compile *compile) {
    phase_enter(&compile->clock, "NVIDIA's assembler");
    compile->output->cubin = compile->request->assemble(compile->context, compile->request, compile->output->ptx);
}

static void explain(Compile *compile) {
    Text text = {.arena = &compile->context->arena};
    phase_enter(&compile->clock, NULL);
    compile->report.cubin = compile->output->cubin.data;
    explain_write(&compile->report, compile->context->options->explain, &text);
    compile->output->explanation = bytes_of(&text);
}

static void generate(Compile *compile, IrModule *module) {
    const Settings *settings = compile->settings;
    compile->report.module = module;
    phase_enter(&compile->clock, "optimize");
    ptx_prepare_target(module);
    compile->report.remarks = opt_module(module);
    ptx_check_target(module);
    if (settings->wants_cubin) ptx_check_references(module);
    phase_enter(&compile->clock, NULL);
    if (!settings->options.runtime_compilation) symbols_list(&compile->names, module, compile->output);

    bool is_native = choose_native(compile, module);
    if (!compile->request->is_ptx && !(is_native && settings->no_ptx)) write_ptx(compile, module);
    if (is_native)
        generate_natively(compile, module);
    else if (settings->wants_cubin)
        assemble(compile);
    if (settings->options.explain) explain(compile);
}

// PTX for another chip goes to the assembler as it stands.
static void compile_ptx(Compile *compile) {
    const Options *options = compile->context->options;
    compile->output->ptx = load_ptx(compile);
    if (options->backend == BACKEND_NATIVE) {
        read_ptx(compile->context, compile);
        generate(compile, compile->ptx_module);
    } else if (options->backend == BACKEND_AUTO && options->architecture == 90 && try_to_read_ptx(compile)) {
        generate(compile, compile->ptx_module);
    } else if (compile->settings->wants_cubin) {
        assemble(compile);
    }
}

void compile_run(Context *context, const CompileRequest *request, CompileOutput *output) {
    Compile compile = {context, request, request->settings, output};
    context->memory_limit = request->settings->memory_limit;
    compile.clock = (PhaseClock){context, request, &compile.report, request->front_started};
    context->phase = request->front ? "first #includes" : NULL;
    if (request->is_ptx)
        compile_ptx(&compile);
    else if (request->settings->goal == GOAL_PREPROCESS)
        preprocess(&compile);
    else if (request->settings->goal == GOAL_CHECK)
        read_cuda(&compile);
    else
        generate(&compile, read_cuda(&compile));
    phase_enter(&compile.clock, NULL);
    output->is_complete = true;
    if (request->settings->time) phase_report(&compile.clock);
    if (request->settings->trace_path) phase_write_trace(&compile.clock);
}
