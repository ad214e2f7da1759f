// Works out from -arch, -code and -gencode which passes the device compiler makes, and the images of each.
#include "driver/command.h"
#include <dlfcn.h>

static int order(Architecture architecture) { return (int)architecture.number * 256 + architecture.suffix; }

Architecture command_parse_architecture(const OptionUse *use, const char *name) {
    bool is_lto = !strncmp(name, "lto_", 4);
    if (is_lto) command_use_lto(use);
    return settings_parse_architecture(use, is_lto ? arena_format(&use->context->arena, "sm%s", name + 3) : name);
}

void command_use_lto(const OptionUse *use) {
    Command *command = use->target;
    command->names_lto = command->settings.options.relocatable = true;
}

void command_add_target(Context *context, Command *command, Architecture virtual, Architecture code) {
    Arena *arena = &context->arena;
    virtual.is_real = false;
    if (code.number < virtual.number || (!code.is_real && order(code) != order(virtual))) {
        diagnostic_error(context, 0, "%s cannot be made from %s", architecture_name(arena, code),
                         architecture_name(arena, virtual));
        return;
    }
    uint32_t place = 0;
    while (place < command->targets.count && order(command->targets.items[place].virtual) < order(virtual)) place++;
    if (place == command->targets.count || order(command->targets.items[place].virtual) != order(virtual)) {
        array_extend(arena, &command->targets, 1);
        Target *inserted = command->targets.items + place;
        memmove(inserted + 1, inserted, (command->targets.count - 1 - place) * sizeof(Target));
        *inserted = (Target){virtual};
    }
    Target *target = command->targets.items + place;
    target->keeps_ptx |= !code.is_real;
    array_for_each (real, &target->reals)
        if (order(*real) == order(code)) return;
    if (code.is_real) array_push(arena, &target->reals, code);
}

static void add_with_ptx(Context *context, Command *command, Architecture architecture) {
    command_add_target(context, command, architecture, architecture);
    architecture.is_real = false;
    command_add_target(context, command, architecture, architecture);
}

// Machine code for each architecture, or each major one, and PTX for the last major one.
static void add_all(Context *context, Command *command, bool only_major) {
    Architecture last_major = {0};
    for (const uint32_t *number = architecture_numbers; *number; number++) {
        if (!architecture_is_current(*number, command->toolkit.version)) continue;
        Architecture real = {*number, 0, true};
        bool is_major = *number % 10 == 0 || !last_major.number;
        if (is_major) last_major = real;
        if (is_major || !only_major) command_add_target(context, command, real, real);
    }
    add_with_ptx(context, command, last_major);
}

static void add_native(Context *context, Command *command) {
    enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*start)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    int (*get_attribute)(int *, int, int) = driver ? dlsym(driver, "cuDeviceGetAttribute") : NULL;
    int device = 0, major, minor;
    for (bool started = start && get_attribute && !start(0);
         started && !get_attribute(&major, CAPABILITY_MAJOR, device) &&
         !get_attribute(&minor, CAPABILITY_MINOR, device);
         device++) {
        Architecture real = {(uint32_t)(major * 10 + minor), 0, true};
        command_add_target(context, command, real, real);
    }
    if (!device && !command->emulate) diagnostic_warning(context, 0, "-arch=native found no GPU; using the default");
}

static Architecture parse(Context *context, Command *command, const char *name, const char *option) {
    Architecture architecture =
        command_parse_architecture(&(OptionUse){context, .target = command, .name = option}, name);
    if (!architecture.number) context_abandon(context);
    return architecture;
}

static void add_named(Context *context, Command *command) {
    const char *name = command->architecture;
    if (!strcmp(name, "native")) {
        add_native(context, command);
    } else if (!strcmp(name, "all") || !strcmp(name, "all-major")) {
        add_all(context, command, name[3]);
    } else {
        Architecture architecture = parse(context, command, name, "-arch");
        if (!command->codes.count) add_with_ptx(context, command, architecture);
        array_for_each (code, &command->codes)
            command_add_target(context, command, architecture, parse(context, command, *code, "-code"));
    }
}

// The emulator runs one image: the last PTX, or machine code if that was asked for by name.
static void keep_emulated_target(Context *context, Command *command) {
    Architecture architecture = array_last(&command->targets).virtual;
    architecture.is_real = command->settings.options.backend == BACKEND_NATIVE;
    command->targets.count = 0;
    add_with_ptx(context, command, architecture);
}

// The driver assembles PTX for the chips that the toolkit's assembler has dropped.
static void replace_dropped_chips(const Command *command, Target *target) {
    uint32_t kept = 0;
    array_for_each (real, &target->reals) {
        if (architecture_is_current(real->number, command->toolkit.version))
            target->reals.items[kept++] = *real;
        else
            target->keeps_ptx = true;
    }
    target->reals.count = kept;
}

static void fit_to_mode(Context *context, Command *command) {
    Target *last = &array_last(&command->targets);
    bool is_cubin = command->mode == MODE_CUBIN || command->linked_form == MODE_CUBIN;
    if (command->names_lto && command->mode >= MODE_FATBIN && command->mode <= MODE_PTX)
        diagnostic_error(context, 0, "only NVIDIA's compiler makes LTO IR; add -nvvm");
    if ((is_cubin || command->mode == MODE_PTX) && (command->targets.count > 1 || (is_cubin && last->reals.count > 1)))
        diagnostic_error(context, 0, "-ptx and -cubin make code for one target, but several are named");
    if (is_cubin) {
        last->keeps_ptx = false;
        if (!last->reals.count)
            diagnostic_error(context, 0, "-cubin needs a GPU that this toolkit supports, such as -arch=sm_90");
    } else if (command->mode >= MODE_PTX) {
        last->keeps_ptx = true;
        last->reals.count = 0;
        command->targets.items = last;
        command->targets.count = 1;
    }
}

void command_finish_targets(Context *context, Command *command) {
    Options *options = &command->settings.options;
    if (command->architecture)
        add_named(context, command);
    else
        array_for_each (code, &command->codes) add_with_ptx(context, command, parse(context, command, *code, "-code"));
    if (!command->targets.count) {
        bool is_hopper = command->emulate || options->backend == BACKEND_NATIVE;
        add_with_ptx(context, command, (Architecture){is_hopper ? 90 : options->architecture, 0, true});
    }
    if (command->emulate && command->mode <= MODE_OBJECT) keep_emulated_target(context, command);

    Text list = {.arena = &context->arena};
    array_for_each (target, &command->targets) {
        replace_dropped_chips(command, target);
        if (target == command->targets.items || target[-1].virtual.number != target->virtual.number)
            text_format(&list, "%s%u0", list.length ? "," : "", target->virtual.number);
    }
    options->architecture_list = text_string(&list);
    fit_to_mode(context, command);
}
