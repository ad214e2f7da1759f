// BRISK_DUMP: each request gets a folder named by its hash, with source.cu, options.txt, names.txt, and headers.txt,
// whose line N names the file header-N.h. No name from the request becomes a path.
#include "base/bits.h"
#include "nvrtc/program.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t hash_strings(uint64_t hash, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++) hash = hash_combine(hash, hash_bytes(strings[i], strlen(strings[i])));
    return hash;
}

static uint64_t hash_request(const BriskRequest *request) {
    uint64_t hash = hash_strings(0, &request->source.text, 1);
    for (size_t i = 0; i < request->header_count; i++) hash = hash_strings(hash, &request->headers[i].text, 1);
    hash = hash_strings(hash, request->options, request->option_count);
    return hash_strings(hash, request->name_expressions, request->name_expression_count);
}

// The strings lie `stride` bytes apart.
static bool save(int folder, const char *name, const char *const *strings, size_t count, size_t stride,
                 const char *end) {
    int file = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) return false;
    bool written = true;
    for (size_t i = 0; i < count && written; i++)
        written = dprintf(file, "%s%s", *(const char *const *)((const char *)strings + i * stride), end) >= 0;
    return !close(file) && written;
}

static bool save_request(int folder, const BriskRequest *request) {
    bool saved =
        save(folder, "source.cu", &request->source.text, 1, 0, "") &&
        save(folder, "options.txt", request->options, request->option_count, sizeof(char *), "\n") &&
        save(folder, "names.txt", request->name_expressions, request->name_expression_count, sizeof(char *), "\n") &&
        save(folder, "headers.txt", &request->headers->name, request->header_count, sizeof(BriskFile), "\n");
    for (size_t i = 0; i < request->header_count && saved; i++) {
        char name[40];
        snprintf(name, sizeof name, "header-%zu.h", i + 1);
        saved = save(folder, name, &request->headers[i].text, 1, 0, "");
    }
    return saved;
}

static int open_folder(int parent, const char *name) {
    if (mkdirat(parent, name, 0777) && errno != EEXIST) return -1;
    return openat(parent, name, O_DIRECTORY | O_CLOEXEC);
}

int program_dump(const BriskRequest *request, const char *parent) {
    char name[20];
    snprintf(name, sizeof name, "%016llx", (unsigned long long)hash_request(request));
    int outer = open_folder(AT_FDCWD, parent), folder = outer < 0 ? -1 : open_folder(outer, name);
    int error = folder >= 0 && save_request(folder, request) ? 0 : errno;
    if (folder >= 0) close(folder);
    if (outer >= 0) close(outer);
    return error;
}
