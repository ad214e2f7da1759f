// Changes to preprocessed text that leave every other token on its line.
#pragma once
#include "driver/host/scan.h"

typedef struct {
    uint32_t start, end, order;
    int quiet; // 1 where warnings are turned off, -1 where they come back
    const char *text;
} HostEdit;

typedef struct {
    HostSource source;
    Array(HostEdit) edits;
} HostEditor;

// All take token numbers, and `last` is included. Texts have no newline. An edit inside a replaced range is dropped.
void host_replace(HostEditor *editor, uint32_t first, uint32_t last, const char *text);
void host_insert_before(HostEditor *editor, uint32_t token, const char *text);
void host_insert_after(HostEditor *editor, uint32_t token, const char *text);
// Makes the host compiler take the range for a system header, so that it does not warn of what the edits left unused.
void host_quiet(HostEditor *editor, uint32_t first, uint32_t last);

// Writes the edited text, less the pragmas that are for the device compiler.
void host_apply_edits(HostEditor *editor, Text *output);
