// The host's files are read off the line markers of its preprocessed text. The rule lists each file once, the source
// first.
#include "driver/build.h"
#include "driver/host/rewrite.h"
#include <unistd.h>

// A marker's path is a C string, in which clang writes bytes outside ASCII in octal.
static const char *unquote(Arena *arena, const char *start, const char *end) {
    Text path = {.arena = arena};
    for (const char *at = start + 1; at < end - 1; at++) {
        char byte = *at == '\\' ? *++at : *at;
        if (at[-1] == '\\' && strspn(at, "01234567") >= 3) {
            byte = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        }
        text_add_char(&path, byte);
    }
    return text_string(&path);
}

Dependencies dependencies_from_markers(const HostSource *source) {
    Arena *arena = &source->context->arena;
    Dependencies files = {0};
    array_for_each (marker, &source->directives) {
        bool enters_file = marker->path_end && !strncmp(source->text + marker->path_end, " 1", 2);
        if (!enters_file) continue;
        const char *path = unquote(arena, source->text + marker->path_start, source->text + marker->path_end);
        if (!strstr(path, HOST_PRELUDE_NAME)) array_push(arena, &files, (Dependency){path, marker->is_system});
    }
    return files;
}

static void add_path(Text *rule, const char *path) {
    for (; *path; path++) {
        if (strchr(" \t#", *path)) text_add_char(rule, '\\');
        text_add_repeated(rule, *path, *path == '$' ? 2 : 1);
    }
}

static const char *find_target(Arena *arena, const Command *command, const Input *input) {
    const char *output = command_output_path(arena, command, input->path);
    if (output && command->mode != MODE_DEPENDENCIES && (command->output || command->mode >= MODE_OBJECT))
        return output;
    const char *folder = command->output_folder;
    return arena_format(arena, "%s%s%s.o", folder ? folder : "", folder ? "/" : "", command_stem(arena, input->path));
}

static const char *find_path(Arena *arena, const Command *command, const char *target) {
    if (command->dependencies.path)
        return strcmp(command->dependencies.path, "-") != 0 ? command->dependencies.path : NULL;
    if (command->mode == MODE_DEPENDENCIES)
        return command->output && strcmp(command->output, "-") != 0 ? command->output : NULL;
    return arena_format(arena, "%.*s%s.d", (int)(basename(target) - target), target, command_stem(arena, target));
}

void dependencies_write(const Build *build, Context *context, const Input *input, Dependencies dependencies) {
    Arena *arena = &context->arena;
    const DependencyOptions *options = &build->command->dependencies;
    const char *target = find_target(arena, build->command, input);
    Text rule = {.arena = arena}, phony = {.arena = arena};
    if (options->target)
        text_add(&rule, options->target);
    else
        add_path(&rule, target);
    text_add(&rule, " : ");
    add_path(&rule, input->path);

    Map seen = {0};
    map_put(arena, &seen, name_from_string(context, input->path), 1);
    array_for_each (file, &dependencies) {
        if ((*map_slot(arena, &seen, name_from_string(context, file->path)))++) continue;
        if ((file->is_system && options->skips_system_headers) || access(file->path, F_OK)) continue;
        text_add(&rule, " \\\n    ");
        add_path(&rule, file->path);
        text_add_char(&phony, '\n');
        add_path(&phony, file->path);
        text_add(&phony, ":\n");
    }
    text_format(&rule, "\n%s", options->adds_phony_targets ? text_string(&phony) : "");
    workspace_write(build->workspace, context, find_path(arena, build->command, target), bytes_of(&rule));
}
