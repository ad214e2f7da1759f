// The functions that the driver gives to device code: printf, assert, malloc and free.
#include "emu/machine.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    EmuWarp *warp;
    uint32_t lane;
    uint64_t next; // the generic address of the arguments not yet read
    int count;
} Arguments;

// Checks a string byte by byte. It cannot straddle two regions, so the host's copy is contiguous.
static const char *string_at(EmuWarp *warp, uint32_t lane, uint64_t address) {
    for (uint64_t at = address; *emu_locate_one(warp, lane, EMU_GENERIC, EMU_READ, 1, at);) at++;
    return (const char *)emu_locate_one(warp, lane, EMU_GENERIC, EMU_READ, 1, address);
}

static uint64_t next_argument(Arguments *arguments, uint32_t size) {
    uint64_t address = (arguments->next + size - 1) & -(uint64_t)size, value = 0;
    memcpy(&value, emu_locate_one(arguments->warp, arguments->lane, EMU_GENERIC, EMU_READ, size, address), size);
    arguments->next = address + size;
    arguments->count++;
    return value;
}

// Reads a width or a precision.
static int read_amount(const char **format, Arguments *arguments) {
    if (**format != '*') return strchr("0123456789", **format) ? (int)strtol(*format, (char **)format, 10) : 0;
    ++*format;
    return (int)next_argument(arguments, 4);
}

// Prints the conversion that starts at the percent sign, and returns what follows it.
static const char *print_conversion(FILE *stream, const char *start, Arguments *arguments) {
    const char *at = start + 1;
    char flags[8], *flag = flags, host_format[24];
    for (; *at && strchr("-+ #0", *at); at++)
        if (!memchr(flags, *at, flag - flags)) *flag++ = *at;
    *flag = 0;
    int width = read_amount(&at, arguments), precision = -1;
    if (*at == '.') at++, precision = read_amount(&at, arguments);
    size_t longs = strspn(at, "lzjtL"), shorts = longs ? 0 : strspn(at, "h");
    at += longs + shorts;
    bool integer = *at && strchr("diouxX", *at);
    const char *length = !integer ? "" : longs ? "ll" : shorts > 1 ? "hh" : shorts ? "h" : "";
    snprintf(host_format, sizeof host_format, "%%%s*.*%s%c", flags, length, *at);
    if (integer && longs) {
        fprintf(stream, host_format, width, precision, (long long)next_argument(arguments, 8));
    } else if (integer || *at == 'c') {
        fprintf(stream, host_format, width, precision, (int)next_argument(arguments, 4));
    } else if (*at && strchr("aAeEfFgG", *at)) {
        uint64_t bits = next_argument(arguments, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        fprintf(stream, host_format, width, precision, value);
    } else if (*at == 's') {
        uint64_t address = next_argument(arguments, 8);
        fprintf(stream, host_format, width, precision,
                address ? string_at(arguments->warp, arguments->lane, address) : "(null)");
    } else if (*at == 'p') {
        fprintf(stream, host_format, width, precision, (void *)(uintptr_t)next_argument(arguments, 8));
    } else {
        fprintf(stream, "%.*s", *at == '%' ? 1 : (int)(at - start) + (*at != 0), start);
    }
    return *at ? at + 1 : at;
}

// Returns the number of arguments read, as the device's printf does.
static uint64_t call_printf(EmuWarp *warp, uint32_t lane, const uint64_t *values) {
    if (!values[0]) return (uint64_t)-1;
    FILE *stream = warp->grid->launch->output;
    Arguments arguments = {warp, lane, values[1], 0};
    for (const char *at = string_at(warp, lane, values[0]); *at;) {
        size_t plain = strcspn(at, "%");
        fwrite(at, 1, plain, stream);
        at = at[plain] ? print_conversion(stream, at + plain, &arguments) : at + plain;
    }
    return arguments.count;
}

static uint64_t call_assert_fail(EmuWarp *warp, uint32_t lane, const uint64_t *values) {
    const uint32_t *block = warp->block->index;
    fflush(warp->grid->launch->output);
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            string_at(warp, lane, values[1]), (unsigned)values[2], string_at(warp, lane, values[3]), block[0], block[1],
            block[2], emu_thread_index(warp, lane, 0), emu_thread_index(warp, lane, 1), emu_thread_index(warp, lane, 2),
            string_at(warp, lane, values[0]));
    emu_stop(warp->grid, EMU_ASSERTION);
}

static uint64_t call_malloc(EmuWarp *warp, uint32_t lane, const uint64_t *values) {
    (void)lane;
    size_t limit = warp->grid->launch->heap_limit ? warp->grid->launch->heap_limit : EMU_DEFAULT_HEAP;
    bool fits = values[0] <= limit && emu_bytes_in_use(EMU_MEMORY_HEAP) <= limit - values[0];
    return fits ? (uintptr_t)emu_allocate(values[0], EMU_MEMORY_HEAP) : 0;
}

// Every allocation is aligned well enough for any type.
static uint64_t call_aligned_malloc(EmuWarp *warp, uint32_t lane, const uint64_t *values) {
    return values[1] <= EMU_ALIGNMENT ? call_malloc(warp, lane, values) : 0;
}

static uint64_t call_free(EmuWarp *warp, uint32_t lane, const uint64_t *values) {
    if (values[0] && !emu_free((void *)(uintptr_t)values[0], EMU_MEMORY_HEAP))
        emu_fault(warp, lane, EMU_BAD_ADDRESS, "free of 0x%" PRIx64 ", which malloc did not return", values[0]);
    return 0;
}

const EmuService *emu_find_service(const char *name) {
    static const EmuService services[] = {
        {"vprintf", "88", call_printf}, {"__assertfail", "88488", call_assert_fail},
        {"malloc", "8", call_malloc},   {"__cuda_syscall_aligned_malloc", "88", call_aligned_malloc},
        {"free", "8", call_free},
    };
    for (size_t i = 0; i < sizeof services / sizeof *services; i++)
        if (!strcmp(services[i].name, name)) return &services[i];
    return NULL;
}
