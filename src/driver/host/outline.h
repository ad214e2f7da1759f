// The outline of a declaration, found from brackets and a few keywords without knowing what any name means.
#pragma once
#include "driver/host/scan.h"

// Places are token numbers, and 0 where the declaration has no such part.
typedef struct {
    uint32_t first, last;      // `last` is the `;`, or the end of the body
    uint32_t parameters, body; // the opening brackets
    uint32_t extern_keyword, static_keyword;
    unsigned cuda;               // all of its CUDA attributes
    bool is_template, is_inline; // `is_inline` also for constexpr
    bool body_has_meaning;       // it is constexpr, or it gives the return type
    bool has_member_initializers;
} HostOutline;

// Outlines the declaration that holds the attribute `token`.
HostOutline host_outline(const HostSource *source, uint32_t token);

// The token after the `>` that closes `open`, or 0 if there is none before `end`.
uint32_t host_skip_angles(const HostSource *source, uint32_t open, uint32_t end);
// Whether the brace can open the body of a function or a class.
bool host_is_body(const HostSource *source, uint32_t brace);
// Whether the parenthesis is that of `(*name)` or `(Class::*name)`.
bool host_opens_declarator(const HostSource *source, uint32_t parenthesis);
// The parameters of `operator()`, `operator<` or `operator int`.
uint32_t host_operator_parameters(const HostSource *source, uint32_t keyword);

// One of a list of parameters or variables.
typedef struct {
    uint32_t name;        // 0 if it has none
    uint32_t name_place;  // the token before which a name would go
    uint32_t initializer; // its `=`, `{` or `(`
    uint32_t end;         // the `,` after it, or the end of the list
    bool is_pack, is_reference;
} HostDeclarator;

// Reads from `first` to a comma or `end`. `type_seen` says that the type was given before, as in `int a, b`.
HostDeclarator host_declarator(const HostSource *source, uint32_t first, uint32_t end, bool type_seen);
