// Errors and activities. An error goes to the first of these that is there: a trap, which only notes the failure; a
// keeper, which holds the text for later; the context's log, with a note for each instantiation in progress.
#include "front/print.h"
#include "front/tables.h"

// In the depth of templates, a substitution counts as a part of an instantiation.
enum { DEFAULT_TEMPLATE_DEPTH = 2048, SUBSTITUTIONS_IN_A_LEVEL = 4, ACTIVITY_NOTES_AT_EACH_END = 5 };

static void add_quoted(Front *front, Text *text, char directive, va_list *arguments) {
    text_add_char(text, '\'');
    switch (directive) {
    case 'N': text_add_name(text, va_arg(*arguments, Name)); break;
    case 'T': type_print(front, text, va_arg(*arguments, Type *)); break;
    case 'D': decl_print(front, text, va_arg(*arguments, Decl *)); break;
    case 'F': function_print(front, text, va_arg(*arguments, Decl *)); break;
    default: argument_print(front, text, va_arg(*arguments, const TemplateArgument *)); break;
    }
    text_add_char(text, '\'');
}

static const char *format_message(Front *front, const char *format, va_list *arguments) {
    Text text = {.arena = &front->context->arena};
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%')
            text_add_char(&text, *at);
        else if (*at == 's')
            text_add(&text, va_arg(*arguments, const char *));
        else if (*at == 'd')
            text_add_signed(&text, va_arg(*arguments, int));
        else if (*at == 'u')
            text_add_unsigned(&text, va_arg(*arguments, unsigned));
        else if (*at != 'l')
            add_quoted(front, &text, *at, arguments);
        else if (*(at += 2) == 'u')
            text_add_unsigned(&text, va_arg(*arguments, uint64_t));
        else
            text_add_signed(&text, va_arg(*arguments, int64_t));
    }
    return text_string(&text);
}

// One line of the way to an error. Past the outermost activity, the way goes on through the requests.
typedef struct {
    const Activity *activity;
    ActivityKind kind;
    Decl *decl;
    SourceLocation location;
} Step;

static bool is_made_on_request(const Decl *decl) {
    return decl && decl->kind == DECL_FUNCTION && decl->function.request.location;
}

static ActivityKind making_of(const Decl *function) {
    return function->function.is_defaulted ? ACTIVITY_DEFINE : ACTIVITY_INSTANTIATE;
}

static bool step_outwards(Step *step) {
    while (step->activity) {
        const Activity *activity = step->activity;
        if (activity->kind == ACTIVITY_PARSE || !activity->decl) {
            *step = (Step){activity->outer};
            continue;
        }
        *step = (Step){activity->outer, activity->kind, activity->decl, activity->location};
        return true;
    }
    Decl *user = is_made_on_request(step->decl) ? step->decl->function.request.user : NULL;
    if (!is_made_on_request(user)) return false;
    *step = (Step){NULL, making_of(user), user, user->function.request.location};
    return true;
}

static void add_activity_notes(Front *front) {
    static const char *const phrases[] = {[ACTIVITY_INSTANTIATE] = "in instantiation of",
                                          [ACTIVITY_DEFINE] = "in the implicit definition of",
                                          [ACTIVITY_SUBSTITUTE] = "while substituting arguments into"};
    uint32_t count = 0, index = 0;
    for (Step step = {front->activity}; step_outwards(&step);) count++;
    for (Step step = {front->activity}; step_outwards(&step); index++) {
        if (index < ACTIVITY_NOTES_AT_EACH_END || index + ACTIVITY_NOTES_AT_EACH_END >= count) {
            diagnostic_note(front->context, step.location, "%s '%s', requested here", phrases[step.kind],
                            decl_name_text(front, step.decl));
        } else if (index == ACTIVITY_NOTES_AT_EACH_END) {
            diagnostic_note(front->context, step.location, "(skipping %u more instantiations)",
                            count - 2 * ACTIVITY_NOTES_AT_EACH_END);
        }
    }
}

static void report_text(Front *front, SourceLocation location, const char *text) {
    if (front->keeper) {
        if (!front->keeper->text) *front->keeper = (KeptError){location, text};
        return;
    }
    front->tables->drops_notes = false;
    diagnostic_error(front->context, location, "%s", text);
    add_activity_notes(front);
}

void front_fail(Front *front) {
    front->tables->drops_notes = true;
    if (front->trap)
        front->trap->failed = true;
    else
        front->error_count++;
}

void front_error(Front *front, SourceLocation location, const char *format, ...) {
    front_fail(front);
    if (front->trap || front->is_recovering || (front->keeper && front->keeper->text)) return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_message(front, format, &arguments);
    va_end(arguments);
    report_text(front, location, text);
}

void front_warning(Front *front, SourceLocation location, const char *format, ...) {
    front->tables->drops_notes =
        front->trap || front->is_recovering || front->keeper || source_is_system(front->context, location);
    if (front->tables->drops_notes) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_warning(front->context, location, "%s", format_message(front, format, &arguments));
    va_end(arguments);
    add_activity_notes(front);
}

void front_note(Front *front, SourceLocation location, const char *format, ...) {
    if (front->tables->drops_notes) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_note(front->context, location, "%s", format_message(front, format, &arguments));
    va_end(arguments);
}

void keep_begin(Front *front, Keeper *keeper, bool is_system) {
    *keeper = (Keeper){
        .outer = front->keeper, .error_count = front->error_count, .was_in_system_header = front->in_system_header};
    front->in_system_header = is_system;
    front->keeper = is_system && !front->is_strict ? &keeper->error : NULL;
}

void keep_end(Front *front, Keeper *keeper) {
    if (front->keeper == &keeper->error) front->error_count = keeper->error_count;
    front->keeper = keeper->outer;
    front->in_system_header = keeper->was_in_system_header;
}

void decl_invalidate(Front *front, Decl *decl) {
    decl->is_invalid = true;
    if (front->keeper && front->keeper->text && !decl->error)
        decl->error = arena_copy(&front->context->arena, front->keeper, sizeof(KeptError));
}

void report_kept_error(Front *front, Decl *decl, SourceLocation use) {
    front_fail(front);
    if (!decl->error) return;
    front->error_count++;
    report_text(front, decl->error->location, decl->error->text);
    if (front->keeper) return;
    decl->error = NULL;
    front_note(front, use, "in the declaration of %D, which is needed here", decl);
}

static bool holds_declarations(const Decl *decl) {
    return decl->kind == DECL_NAMESPACE || decl->kind == DECL_CLASS || decl->kind == DECL_ENUM ||
           decl->kind == DECL_FUNCTION;
}

static uint32_t template_depth_limit(const Front *front) {
    uint32_t asked = front->context->options->template_depth;
    return asked ? asked : DEFAULT_TEMPLATE_DEPTH;
}

_Noreturn static void report_depth(Front *front, SourceLocation location) {
    front->keeper = NULL;
    report_text(front, location,
                arena_format(&front->context->arena,
                             "templates are instantiated more than %u levels deep; --ftemplate-depth raises the limit",
                             template_depth_limit(front)));
    context_abandon(front->context);
}

void activity_begin(Front *front, Activity *activity, ActivityKind kind, Decl *decl, SourceLocation location) {
    uint32_t depth = front->activity ? front->activity->depth : 0;
    if (!front->activity && is_made_on_request(decl)) {
        depth = decl->function.request.depth;
        location = decl->function.request.location;
    }
    depth += kind == ACTIVITY_INSTANTIATE ? SUBSTITUTIONS_IN_A_LEVEL : kind == ACTIVITY_SUBSTITUTE;
    if (UNLIKELY(depth / SUBSTITUTIONS_IN_A_LEVEL > template_depth_limit(front))) report_depth(front, location);
    context_check_stack(front->context, location);
    front->context->work++;
    *activity = (Activity){front->activity, kind, decl, location, depth, front->error_count, front->surroundings};
    front->activity = activity;
    Decl *context = decl ? decl : front->global;
    if (context->kind == DECL_TEMPLATE && context->generic.entity->kind == DECL_FUNCTION &&
        context->generic.entity->function.friend_of)
        context = context->generic.entity->function.friend_of;
    while (!holds_declarations(context)) context = context->parent;
    front->surroundings = (Surroundings){.context_decl = context, .horizon = UINT32_MAX};
    if (kind == ACTIVITY_SUBSTITUTE) front->trap = activity->saved.trap;
    if (context->kind == DECL_FUNCTION && function_has_this(context) && context->type)
        front->this_type = type_qualified(front, context->parent->type, context->type->function.qualifiers);
}

bool activity_end(Front *front, Activity *activity) {
    bool is_clean = front->error_count == activity->errors && !(front->trap && front->trap->failed);
    front->surroundings = activity->saved;
    front->activity = activity->outer;
    return is_clean;
}

// A user was begun before the function that it asks for, so the requests form no cycle.
void activity_note_request(Front *front, Decl *function, SourceLocation location) {
    if (function->state != STATE_DECLARED || function->is_templated ||
        !(function->pattern || function->function.is_defaulted))
        return;
    Decl *user = NULL;
    for (const Activity *activity = front->activity; activity && !user; activity = activity->outer)
        if (is_made_on_request(activity->decl) && activity->decl->state == STATE_IN_PROGRESS) user = activity->decl;
    function->function.request = (BodyRequest){user, location, front->activity ? front->activity->depth : 0};
}
