// Finds the instances of kernel and variable templates that host code uses, for compiles that make no object file and
// so have no other reason to run the host compiler. Starting from the user's own host functions and variables, it
// analyses each definition that they use in turn. The standard library is entered only with a type from outside it,
// since nothing else can lead back to a launch. Host code may be any C++, so an error here only means "cannot tell".
#include "front/front.h"
#include "front/meaning/analysis.h"
#include "front/meaning/declare.h"

typedef struct {
    Front *front;
    Map seen;    // functions and variables, by id
    Map foreign; // by the id of template arguments: 1 plus whether they hold a type from outside the library
} HostReader;

static bool is_foreign(HostReader *reader, const Decl *decl);

static bool is_foreign_type(HostReader *reader, const Type *type) {
    while (type->base && type->kind != TYPE_CLASS) type = type->base;
    return type->kind == TYPE_CLASS && is_foreign(reader, type->decl);
}

static bool has_foreign_argument(HostReader *reader, const TemplateArguments *arguments) {
    Front *front = reader->front;
    uint64_t known = map_get(&reader->foreign, arguments->id);
    if (known) return known - 1;
    context_check_stack(front->context, 0);
    bool found = false;
    for (const TemplateArgument *item = arguments->items; item < arguments->items + arguments->count && !found; item++)
        found = item->kind == ARGUMENT_PACK   ? has_foreign_argument(reader, item->pack)
                : item->kind == ARGUMENT_TYPE ? is_foreign_type(reader, item->type)
                                              : item->kind == ARGUMENT_TEMPLATE;
    map_put(&front->context->arena, &reader->foreign, arguments->id, 1 + found);
    return found;
}

// Whether it lies outside the standard library, or has a template argument that does.
static bool is_foreign(HostReader *reader, const Decl *decl) {
    Front *front = reader->front;
    if (!decl->is_in_system_header) return true;
    for (; decl->parent->parent; decl = decl->parent)
        if (decl->arguments && has_foreign_argument(reader, decl->arguments)) return true;
    if (decl->kind != DECL_NAMESPACE) return decl->arguments; // C's types and functions
    return decl != front->tables->std && strncmp(name_text(front->context, decl->name), "__gnu", 5) != 0;
}

static bool read_function(Front *front, Decl *function) {
    if (!(function->function.space & SPACE_HOST) || !function_has_definition(front, function)) return true;
    if (function->function.kind == FUNCTION_CONSTRUCTOR) {
        DeclList virtuals = function->parent->record.virtuals;
        for (uint32_t i = 0; i < virtuals.count; i++) note_use(front, virtuals.items[i]);
    }
    return function->function.is_trivial || function_is_deleted(front, function) ||
           function_require_body(front, function, function->location);
}

static bool read_variable(Front *front, Decl *variable) {
    if (variable->variable.memory || !variable_has_definition(front, variable)) return true;
    bool is_initialized = variable_initializer(front, variable, variable->location);
    if (variable->state == STATE_FAILED) return false;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_PARSE, variable, variable->location);
    if (!is_initialized) variable_initialize(front, variable, NULL, false);
    find_destructor(front, variable->location, variable->type, &(Decl *){NULL});
    return activity_end(front, &activity);
}

static bool is_device_instance(Front *front, Decl *decl) {
    if (!decl->pattern) return false;
    if (decl->kind == DECL_FUNCTION)
        return decl->function.space == SPACE_GLOBAL && function_has_definition(front, decl);
    return decl->kind == DECL_VARIABLE && decl->variable.memory && decl->variable.memory != MEMORY_SHARED &&
           !decl->is_constexpr && !decl->is_in_system_header && variable_has_definition(front, decl);
}

void front_watch_host_code(Front *front) { front->watches_host_code = true; }

const char *front_read_host_code(Front *front) {
    HostReader reader = {front};
    DeclList instances = {0};
    Keeper keeper;
    Decl *failed = NULL;
    keep_begin(front, &keeper, true);
    for (uint32_t i = 0; i < front->watched.count && !failed; i++) {
        Decl *decl = front->watched.items[i];
        if (decl->is_templated || decl->is_builtin || (*map_slot(&front->context->arena, &reader.seen, decl->id))++ ||
            !is_foreign(&reader, decl))
            continue;
        if (is_device_instance(front, decl)) decl_list_add(front, &instances, decl);
        bool is_read = decl->kind == DECL_FUNCTION ? read_function(front, decl) : read_variable(front, decl);
        if (!is_read || keeper.error.text) failed = decl;
    }
    keep_end(front, &keeper);
    front->watches_host_code = false;
    if (failed)
        return arena_format(&front->context->arena, "%s: %s", front_display_name(front, failed),
                            keeper.error.text ? keeper.error.text : "it has an error");
    for (uint32_t i = 0; i < instances.count; i++) front_add_root(front, instances.items[i]);
    return NULL;
}
