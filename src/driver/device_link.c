// Separate compilation, through NVIDIA's device linker. It links the relocatable code of the objects for each chip and
// lists their tags. The toolkit's link.stub, compiled with that list, registers the result as the program starts.
#include "api/fatbin.h"
#include "driver/host/registration.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool has_relocatable_code(const char *path) {
    static const char section[] = "__nv_relfatbin";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) return false;
    bool found = memmem(bytes, size, section, sizeof section);
    munmap(bytes, size);
    return found;
}

static bool is_shared_library(const char *path) { return strstr(basename(path), ".so"); }

bool device_link_is_needed(Context *context, const Command *command, StringArray objects) {
    if (command->settings.options.relocatable) return true;
    array_for_each (object, &objects)
        if (!is_shared_library(*object) && has_relocatable_code(*object)) return true;
    array_for_each (name, &command->libraries) {
        array_for_each (folder, &command->library_paths) {
            if (strcmp(*name, "cudadevrt") != 0 &&
                has_relocatable_code(arena_format(&context->arena, "%s/lib%s.a", *folder, *name)))
                return true;
        }
    }
    return false;
}

static Bytes link_for_chip(const Build *build, Context *context, StringArray objects, Architecture chip,
                           const char *list) {
    Arena *arena = &context->arena;
    const Command *command = build->command;
    const char *cubin = workspace_path(build->workspace, context, "linked.cubin");
    Process process = {0};
    process_add(arena, &process, build_tool(context, command, "nvlink"), "-arch", architecture_name(arena, chip));
    process_add(arena, &process, "--register-link-binaries", list, "-o", cubin);
    if (command->settings.resource_usage) process_add(arena, &process, "--verbose");
    process_add_all(arena, &process, command->device_linker_options);
    array_for_each (object, &objects)
        if (!is_shared_library(*object)) process_add(arena, &process, *object);
    array_for_each (folder, &command->library_paths) process_add(arena, &process, "-L", *folder);
    process_add_all(arena, &process, link_toolkit_folders(arena, command));
    array_for_each (name, &command->libraries) process_add(arena, &process, "-l", *name);
    if (!command->no_device_runtime) process_add(arena, &process, "-lcudadevrt");
    workspace_run(build->workspace, context, &process);
    return workspace_read(build->workspace, context, cubin);
}

// With no chip named, the driver links the PTX as the program starts, and only the list is of use.
static Bytes link_images(const Build *build, Context *context, StringArray objects, const char *list) {
    FatbinImages images = {0};
    array_for_each (target, &build->command->targets) {
        array_for_each (chip, &target->reals) {
            FatbinImage image = {*chip, link_for_chip(build, context, objects, *chip, list)};
            array_push(&context->arena, &images, image);
        }
    }
    if (!images.count) {
        Architecture chip = array_last(&build->command->targets).virtual;
        link_for_chip(build, context, objects, (Architecture){MAX(chip.number, 75), chip.suffix, true}, list);
    }
    return fatbin_write(&context->arena, images, false);
}

Bytes device_link_code(const Build *build, Context *context, StringArray objects) {
    const char *list = workspace_path(build->workspace, context, "linked.h");
    if (build->command->linked_form == MODE_FATBIN) return link_images(build, context, objects, list);
    return link_for_chip(build, context, objects, build->command->targets.items->reals.items[0], list);
}

const char *device_link(const Build *build, Context *context, StringArray objects) {
    static const char source[] = "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
                                 "#define __NV_EXTRA_INITIALIZATION\n"
                                 "#define __NV_EXTRA_FINALIZATION\n"
                                 "#define REGISTERLINKBINARYFILE <%s>\n"
                                 "#define FATBINFILE <%s>\n"
                                 "#include <crt/link.stub>\n";
    static const char wrapper[] =
        "extern \"C\" const unsigned long long __brisk_fatbin[] __attribute__((visibility(\"hidden\")));\n"
        "static const __fatBinC_Wrapper_t __fatDeviceText __attribute__((aligned(8), section(\".nvFatBinSegment\"))) "
        "=\n"
        "    {0x466243b1, 2, __brisk_fatbin, __cudaPrelinkedFatbins};\n";
    Arena *arena = &context->arena;
    const Command *command = build->command;
    const char *list = workspace_path(build->workspace, context, "linked.h");
    const char *wrapper_path =
        workspace_write_temporary(build->workspace, context, "wrapper.h", (Bytes){wrapper, strlen(wrapper)});
    Bytes fatbin = link_images(build, context, objects, list);

    Process process = host_compiler_start(context, command, LANGUAGE_CXX);
    process.input.data = arena_format(arena, source, basename(list), basename(wrapper_path));
    process.input.size = strlen(process.input.data);
    process.captures_output = true;
    process_add(arena, &process, "-I", command->toolkit.include, "-I",
                arena_format(arena, "%s/bin", command->toolkit.root));
    process_add(arena, &process, "-I", arena_string(arena, list, (size_t)(basename(list) - list)));
    process_add(arena, &process, "-w", "-g0", "-fPIC", "-fno-lto", "-S", "-x", "c++", "-", "-o", "-");
    workspace_run(build->workspace, context, &process);

    Text assembly = {.arena = arena};
    text_add(&assembly, process.output.data);
    registration_add_bytes(&assembly, ".nv_fatbin", "__brisk_fatbin", fatbin);
    return host_compiler_assemble(build, context, "device_link", bytes_of(&assembly));
}
