// Divides plain C++ into parts: the declarations of system headers that do nothing unless some name is used.
#pragma once
#include "driver/host/scan.h"

// What a part needs in order to matter.
typedef struct {
    uint32_t part;
    Name name;
    bool only_if_class; // it needs an object of this type; if the name may be an alias, that says nothing
} HostNeed;

// Part 0 is the whole source. A class's members follow it.
typedef struct {
    uint32_t first, last; // tokens
    uint32_t end;         // the first part that is not inside this one
    Name overload;        // of a function template that puts this name in its scope, where lookup must still find it
} HostPart;

enum { NAMES_CLASS = 1, NAMES_OTHER = 2 };

typedef struct {
    Array(HostPart) parts;
    Array(HostNeed) needs;
    Map meanings;            // by name: NAMES_ bits, for what parts declare
    IndexArray instantiated; // the names of the classes that are instantiated explicitly, with all their members
} HostParts;

// `toolkit_folders` are the spellings that line markers may have for the toolkit's folder of headers.
HostParts host_find_parts(const HostSource *source, StringArray toolkit_folders);
// The key under which the operator for a literal's suffix is needed.
Name host_suffix_name(Context *context, const char *suffix, size_t length);
