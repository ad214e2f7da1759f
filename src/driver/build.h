// One run of briskcc: what all of its parts share.
#pragma once
#include "driver/command.h"
#include "driver/host/scan.h"
#include "driver/workspace.h"

typedef struct {
    const Command *command;
    Workspace *workspace;
} Build;

// Runs `task` for each index below `count`, on as many threads as the command allows.
void build_in_parallel(const Build *build, uint32_t count, void (*task)(void *argument, uint32_t index),
                       void *argument);
// A context for one thread. Ends the driver if there is no memory for it.
Context *build_new_context(const Options *options);
// A program in the toolkit's bin folder.
const char *build_tool(Context *context, const Command *command, const char *name);
// Saves an intermediate file, if the command says to keep them.
void build_keep(const Build *build, Context *context, const char *input, const char *suffix, Bytes bytes);

// The host compiler (host_compiler.c), with the options for all its runs.
Process host_compiler_start(Context *context, const Command *command, Language language);
// Adds the options with which it preprocesses that language.
void host_compiler_add_preprocessing(Context *context, const Command *command, Language language, Process *process);
// Has the files that it writes beside an object go beside that of `input`.
void host_compiler_name_side_files(Context *context, const Command *command, const char *input, Process *process);
const char *host_compiler_program(Arena *arena, const Command *command);
// Asks for its version and its folders of headers, which device code uses too (host_headers.c).
void host_compiler_probe(const Build *build, Context *context, Options *options);
// Gives device code the macros that the host compiler's options define (host_macros.c).
void host_compiler_share_macros(const Build *build, Context *context, Settings *settings);
// Assembles text into a temporary object file.
const char *host_compiler_assemble(const Build *build, Context *context, const char *input, Bytes assembly);

// Has ptxas make a cubin (assembler.c).
Bytes assembler_run(const Build *build, Context *context, const CompileRequest *request, Bytes ptx);

// Makes what the mode asks for one input (unit.c). Gives the object file if it is to be linked.
const char *unit_compile(const Build *build, Context *context, const Input *input);

// Links, archives or device-links the objects, as the mode says (link.c).
void link_objects(const Build *build, Context *context, StringArray objects);
StringArray link_toolkit_folders(Arena *arena, const Command *command);
// The linker's arguments for the emulator, which stands in for the runtime.
StringArray link_emulator_arguments(Context *context);
// Whether any of these files, or of the static libraries that the command names, has relocatable device code.
bool device_link_is_needed(Context *context, const Command *command, StringArray objects);
// Links that code into an object file that registers it (device_link.c).
const char *device_link(const Build *build, Context *context, StringArray objects);
// The linked code alone, as the cubin or the fatbin that the command asks for.
Bytes device_link_code(const Build *build, Context *context, StringArray objects);

// The files that a source reads, and the rule for make that lists them (dependencies.c).
typedef struct {
    const char *path;
    bool is_system;
} Dependency;

typedef Array(Dependency) Dependencies;

Dependencies dependencies_from_markers(const HostSource *source);
void dependencies_write(const Build *build, Context *context, const Input *input, Dependencies dependencies);
