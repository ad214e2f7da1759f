// Kernel launches. One in device code asks the device runtime for a parameter buffer, fills it and hands it back. One
// in host code is the host compiler's business.
#include "front/abi/layout.h"
#include "front/front.h"
#include "front/meaning/analysis.h"

static Expr *call_runtime(Front *front, SourceLocation location, const char *function, ExprList arguments) {
    NameReference name = {name_from_string(front->context, function), location, .qualifier_namespace = front->global};
    name.lookup = lookup_in_namespace(front, front->global, name.name, LOOKUP_ORDINARY);
    if (!name.lookup.found.count)
        return expr_fail(front, location, "a launch from device code needs <cuda_device_runtime_api.h>");
    return expr_call(front, location, expr_name(front, &name), arguments);
}

static void fill_parameters(Front *front, Expr *buffer, ExprList values) {
    SourceLocation location = buffer->location;
    Expr *bytes = expr_cast(front, location, STYLE_STATIC, type_pointer(front, front->types[TYPE_CHAR]), buffer);
    uint64_t offset = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        Expr *value = values.items[i]->kind == EXPR_TEMPORARY ? values.items[i]->operand : values.items[i];
        offset = bits_align_up(offset, layout_alignment(front, value->type));
        Expr *place = builtin_binary(front, location, OPERATOR_ADD, bytes,
                                     expr_integer(front, location, front->types[TYPE_LONG], offset));
        place = expr_cast(front, location, STYLE_REINTERPRET, type_pointer(front, value->type), place);
        append_initialization(front, node_dereference(front, place), value, 0);
        offset += layout_size(front, value->type);
    }
}

// Appends the statements to the open block. Returns null, or an error.
static Expr *launch_from_device(Front *front, SourceLocation location, const Expr *call, ExprList configuration) {
    Expr *zero = node_literal(front, location, TYPE_INT, 0);
    Expr *request[] = {
        expr_cast(front, location, STYLE_C, type_pointer(front, front->types[TYPE_VOID]), call->call.callee),
        configuration.items[0], configuration.items[1], configuration.count > 2 ? configuration.items[2] : zero};
    Expr *buffer =
        call_runtime(front, location, "__cudaCDP2GetParameterBufferV2", (ExprList){request, COUNT_OF(request)});
    if (expr_is_error(buffer)) return buffer;
    buffer = hold_value(front, buffer);
    stmt_begin_block(front, location);
    fill_parameters(front, buffer, call->call.arguments);
    Expr *handover[] = {buffer, configuration.count > 3 ? configuration.items[3] : zero};
    Expr *launch = call_runtime(front, location, "__cudaCDP2LaunchDeviceV2", (ExprList){handover, COUNT_OF(handover)});
    append_evaluation(front, launch);
    append_unless_null(front, buffer);
    return expr_is_error(launch) ? launch : NULL;
}

Expr *expr_launch(Front *front, SourceLocation location, Expr *callee, ExprList configuration, ExprList arguments) {
    Expr *settings = expr_parentheses(front, location, configuration);
    if (expr_is_error(callee) || expr_is_error(settings) || list_has_error(arguments)) return expr_error(front);
    const Decl *caller = current_function(front);
    unsigned flags = expr_flags(callee) | expr_flags(settings) | list_flags(arguments);
    if (flags) {
        Expr *launch = node_written(front, EXPR_WRITTEN_CALL, location, flags);
        launch->call.callee = callee;
        launch->call.object = settings;
        launch->call.arguments = list_copy(front, arguments);
        return launch;
    }
    if (!caller || caller->function.space == SPACE_HOST) {
        expression_state(front)->launch_location = callee->location;
        if (front->watches_host_code) return expr_call(front, location, callee, arguments);
        return node_new(front, EXPR_ZERO, location, front->types[TYPE_VOID], VALUE_PRVALUE);
    }
    if (!front->context->options->relocatable)
        return expr_fail(front, location, "a launch from device code needs separate compilation (-rdc=true)");
    if (configuration.count < 2 || configuration.count > 4)
        return expr_fail(front, location, "a launch takes a grid and a block, then maybe shared memory and a stream");
    expression_state(front)->launch_location = callee->location;
    Expr *call = expr_call(front, location, callee, arguments);
    if (expr_is_error(call)) return call;
    Decl *kernel = call->kind == EXPR_CALL && call->call.callee->kind == EXPR_FUNCTION ? call->call.callee->decl : NULL;
    if (call->kind != EXPR_CALL || (kernel && !(kernel->function.space & SPACE_GLOBAL)))
        return expr_fail(front, location, "only a __global__ function can be launched");
    if (kernel && function_has_definition(front, kernel)) front_add_root(front, kernel);
    stmt_begin_block(front, location);
    return block_close_with_result(front, launch_from_device(front, location, call, configuration));
}
