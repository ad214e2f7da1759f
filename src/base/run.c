// Runs a compile apart from its caller's circumstances. The library lives on other people's threads, whose stacks may
// be tiny, while templates need deep recursion; so a task gets a large mapping for a stack, of which only the touched
// pages cost anything. The floating-point environment and the locale are set aside for as long.
#include "base/context.h"
#include "base/shelf.h"
#include <fenv.h>
#include <locale.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    STACK_SIZE = 128 << 20,
    STACK_MARGIN = 1 << 20, // for what runs between two checks of the depth
    STACK_GUARD = 64 << 10,
    STACK_KEPT = 256 << 10, // of an idle stack's pages
};

static Shelf idle_stacks;

struct ContextRun {
    Context *context;
    void (*task)(Context *context, void *argument);
    void *argument;
    jmp_buf exit;
};

_Noreturn void context_abandon(Context *context) {
    if (context->failure == CONTEXT_OK) context->failure = CONTEXT_ERROR;
    _longjmp(context->run->exit, 1);
}

void context_stack_overflow(Context *context, SourceLocation location) {
    context->stack_limit -= STACK_MARGIN / 2; // the notes may recurse too
    diagnostic_fatal(context, location, "the program is nested too deeply");
}

static void run_task(ContextRun *run) {
    Context *context = run->context;
    ContextRun *outer = context->run;
    context->run = run;
    if (!_setjmp(run->exit)) {
        if (!context->names.buckets) name_table_start(context);
        run->task(context, run->argument);
    }
    context->run = outer;
}

// makecontext passes only ints.
static void enter_stack(unsigned high, unsigned low) {
    const void *caller_bottom = NULL;
    size_t caller_size = 0;
    SANITIZER_AFTER_SWITCH(NULL, &caller_bottom, &caller_size);
    run_task((ContextRun *)(uintptr_t)((uint64_t)high << 32 | low));
    SANITIZER_BEFORE_SWITCH(NULL, caller_bottom, caller_size);
}

static void run_on_stack(ContextRun *run, char *stack) {
    ucontext_t caller, callee;
    void *sanitizer_state = NULL;
    uint64_t address = (uintptr_t)run;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, (void (*)(void))enter_stack, 2, (unsigned)(address >> 32), (unsigned)address);
    run->context->stack_limit = stack + STACK_MARGIN;
    SANITIZER_BEFORE_SWITCH(&sanitizer_state, stack, STACK_SIZE);
    swapcontext(&caller, &callee);
    SANITIZER_AFTER_SWITCH(sanitizer_state, NULL, NULL);
}

static char *stack_take(void) {
    char *stack = shelf_take(&idle_stacks);
    if (stack) return stack;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (stack == MAP_FAILED) return NULL;
    mprotect(stack, STACK_GUARD, PROT_NONE);
    return stack;
}

static void stack_give_back(char *stack) {
    madvise(stack, STACK_SIZE - STACK_KEPT, MADV_DONTNEED);
    if (!shelf_put(&idle_stacks, stack)) munmap(stack, STACK_SIZE);
}

static void run_isolated(ContextRun *run) {
    char *stack = stack_take();
    if (!stack) {
        run->context->failure = CONTEXT_OUT_OF_MEMORY;
        return;
    }
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), callers = uselocale(plain);
    run_on_stack(run, stack);
    uselocale(callers);
    if (plain) freelocale(plain);
    fesetenv(&environment);
    stack_give_back(stack);
}

static void describe_memory_failure(Context *context) {
    char subject[300] = "the program";
    if (context->activity) snprintf(subject, sizeof subject, "'%.256s'", name_text(context, context->activity));
    char *words = context->last_words;
    size_t room = sizeof context->last_words, length;
    if (context->failure == CONTEXT_OUT_OF_MEMORY)
        length = (size_t)snprintf(words, room, "fatal error: out of memory while compiling %s\n", subject);
    else
        length = (size_t)snprintf(
            words, room,
            "fatal error: compiling %s needs more than the memory limit of %zu MB; --max-memory raises it\n", subject,
            context->memory_limit >> 20);
    if (context->phase) snprintf(words + length, room - length, "note: in the phase '%.32s'\n", context->phase);
}

ContextStatus context_run(Context *context, void (*task)(Context *context, void *argument), void *argument) {
    ContextRun run = {context, task, argument};
    context->failure = CONTEXT_OK;
    if (context->run)
        run_task(&run);
    else
        run_isolated(&run);
    if (context->open_descriptor >= 0) close(context->open_descriptor);
    context->open_descriptor = -1;
    ContextStatus status = context->failure;
    if (status == CONTEXT_OUT_OF_MEMORY || status == CONTEXT_OVER_MEMORY_LIMIT) describe_memory_failure(context);
    context->failure = CONTEXT_OK;
    return status == CONTEXT_OK && context->diagnostics.error_count ? CONTEXT_ERROR : status;
}
