// Runs the front end alone, and prints the mangled name of each kernel and device variable.
//
//     brisk-front [--hosted] [--strict] [--all-bodies] [--name=EXPRESSION] [--symbol=DEMANGLED] [OPTION] FILE
//
// It compiles as NVRTC does unless --hosted is given. --strict reports the errors of system headers too, and
// --all-bodies parses every function's body where it stands, with no limit on errors.
#include "api/settings.h"
#include "api/toolkit.h"
#include "builtin/builtin.h"
#include "front/front.h"
#include "front/state.h"

#include <stdio.h>

typedef struct {
    Settings settings;
    const char *const *arguments;
    size_t count;
} Job;

static const char *after(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

static bool has_switch(const Job *job, const char *name) {
    for (size_t i = 0; i < job->count; i++)
        if (!strcmp(job->arguments[i], name)) return true;
    return false;
}

static void print_roots(Front *front, const char *kind, DeclList (*roots)(Front *front)) {
    for (uint32_t i = 0; i < roots(front).count; i++) {
        Decl *decl = roots(front).items[i];
        if (decl->kind == DECL_FUNCTION)
            function_require_body(front, decl, decl->location);
        else
            variable_initializer(front, decl, decl->location);
        if (!front->context->diagnostics.error_count)
            printf("%s %s %s\n", kind, front_mangled_name(front, decl), front_display_name(front, decl));
    }
}

static void lift_error_limit(void *state) {
    Diagnostics *diagnostics = state;
    diagnostics->error_count = MIN(diagnostics->error_count, 1);
}

static void run(Context *context, void *argument) {
    static const OptionTable *const tables[] = {&settings_library_options, &settings_options, NULL};
    Job *job = argument;
    const char *path = "";
    for (size_t i = 0; i < job->count;) {
        size_t taken = option_apply(context, tables, &job->settings, job->arguments + i, job->count - i);
        const char *system = after(job->arguments[i], "-isystem=");
        if (system) array_push(&context->arena, &job->settings.options.system_include_paths, system);
        if (!taken && job->arguments[i][0] != '-') path = job->arguments[i];
        i += MAX(taken, 1);
    }
    settings_finish(&job->settings);
    Toolkit toolkit = toolkit_find(context, NULL);
    toolkit_configure(&toolkit, &job->settings.options);
    const char *prelude = builtin_prelude(!context->options->runtime_compilation);
    Preprocessor *pp = pp_create(context, front_has_feature);
    pp_add_prelude(pp, "<built-in>", prelude, strlen(prelude));
    pp_open(pp, path, NULL, 0);
    Front *front = front_create(context, pp);
    front->is_strict = has_switch(job, "--strict");
    front->checks_all_bodies = has_switch(job, "--all-bodies");
    if (front->checks_all_bodies) {
        context->diagnostics.add_notes = lift_error_limit;
        context->diagnostics.add_notes_state = &context->diagnostics;
    }
    front_parse(front);
    for (size_t i = 0; i < job->count; i++) {
        const char *name = after(job->arguments[i], "--name="), *symbol = after(job->arguments[i], "--symbol=");
        if (name) front_resolve_name(front, name);
        if (symbol) front_resolve_symbol(front, "", symbol);
    }
    print_roots(front, "kernel", front_kernels);
    print_roots(front, "variable", front_device_variables);
}

int main(int count, char **arguments) {
    Job job = {settings_default(), (const char *const *)arguments + 1, (size_t)count - 1};
    job.settings.options.runtime_compilation = !has_switch(&job, "--hosted");
    job.settings.options.host_version = (Version){__GNUC__, __GNUC_MINOR__, 0};
    Context *context = context_create(&job.settings.options);
    if (!context) return 2;
    ContextStatus status = context_run(context, run, &job);
    fputs(context_log(context), stderr);
    context_destroy(context);
    return status != CONTEXT_OK;
}
