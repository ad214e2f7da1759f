// The parts of the C and C++ libraries that device code has, and GNU's built-in functions.

#for P in ; __builtin_
int $Pprintf(const char *, ...) asm("@printf");
void *$Pmalloc(unsigned long) asm("malloc");
void $Pfree(void *) asm("free");
void *$Pmemcpy(void *, const void *, unsigned long) asm("@memcpy");
void *$Pmemset(void *, int, unsigned long) asm("@memset");
void *$Palloca(unsigned long) asm("@alloca");
#end
int vprintf(const char *, char *) asm("vprintf");

__attribute__((noreturn)) void __assertfail(const char *, const char *, unsigned, const char *, unsigned long)
    asm("__assertfail");
__attribute__((noreturn)) void __assert_fail(const char *test, const char *file, unsigned line, const char *function) {
    __assertfail(test, file, line, function, 1);
}

#for A in ; []
void *operator new$A(unsigned long) asm("malloc");
void *operator new$A(unsigned long, void *place) noexcept { return place; }
void operator delete$A(void *) noexcept asm("free");
void operator delete$A(void *block, unsigned long) noexcept { free(block); }
void operator delete$A(void *, void *) noexcept {}
// The word before an aligned object leads to the block that holds it.
void *operator new$A(unsigned long size, std::align_val_t alignment) {
    unsigned long room = max((unsigned long)alignment, 16ul);
    char *block = (char *)malloc(size + room);
    if (!block) return block;
    char **object = (char **)(block + room - ((unsigned long)block & (room - 1)));
    object[-1] = block;
    return object;
}
#for S in ; unsigned long,
void operator delete$A(void *object, $S std::align_val_t) noexcept { if (object) free(((void **)object)[-1]); }
#end
#end
void *__nv_aligned_device_malloc(unsigned long, unsigned long) asm("__cuda_syscall_aligned_malloc");
void *__builtin_operator_new(unsigned long) asm("malloc");
void __builtin_operator_delete(void *) asm("free");

void *__builtin_memmove(void *to, const void *from, unsigned long size) {
    char *target = (char *)to;
    const char *source = (const char *)from;
    if (target < source)
        for (unsigned long i = 0; i < size; i++) target[i] = source[i];
    else
        while (size--) target[size] = source[size];
    return to;
}
constexpr int __builtin_memcmp(const void *left, const void *right, unsigned long size) {
    const unsigned char *a = (const unsigned char *)left, *b = (const unsigned char *)right;
    for (unsigned long i = 0; i < size; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}
constexpr unsigned long __builtin_strlen(const char *text) {
    unsigned long length = 0;
    while (text[length]) length++;
    return length;
}
constexpr int __builtin_strcmp(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return (unsigned char)*a - (unsigned char)*b;
}
constexpr int __builtin_strncmp(const char *a, const char *b, unsigned long size) {
    while (size && *a && *a == *b) a++, b++, size--;
    return size ? (unsigned char)*a - (unsigned char)*b : 0;
}
constexpr void *__builtin_memchr(const void *block, int wanted, unsigned long size) {
    for (unsigned char *byte = (unsigned char *)block; size--; byte++)
        if (*byte == (unsigned char)wanted) return byte;
    return nullptr;
}
constexpr char *__builtin_strchr(const char *text, int wanted) {
    return (char *)__builtin_memchr(text, wanted, __builtin_strlen(text) + 1);
}

long __builtin_expect(long, long) asm("@first");
long __builtin_expect_with_probability(long, long, double) asm("@first");
void *__builtin_assume_aligned(const void *, unsigned long, ...) asm("@first");
void __builtin_assume(bool) asm("@nothing");
void __assume(bool) asm("@nothing");
void __builtin_prefetch(const void *, ...) asm("@effects");
__attribute__((noreturn)) void __builtin_unreachable() asm("@unreachable");
#for F in __trap; __builtin_trap; __builtin_abort
__attribute__((noreturn)) void $F() asm("!trap;");
#end
void __brkpt() asm("!brkpt;");

void __builtin_va_start(char *&, ...) asm("@va_start");
template <class T> T __next_argument(char *&list) {
    T *argument = (T *)(list + (-(unsigned long)list & (alignof(T) - 1)));
    list = (char *)(argument + 1);
    return *argument;
}
void __builtin_va_copy(char *&to, char *from) { to = from; }
void __builtin_va_end(char *&) asm("@nothing");

// The result is computed exactly in a wider type, and has overflowed if it does not survive being stored.
#for N, O in add, +; sub, -; mul, *
template <class A, class B, class R> constexpr bool __builtin_$N_overflow(A a, B b, R *result) {
    static_assert(sizeof(A) <= 8 && sizeof(B) <= 8 && sizeof(R) <= 8, "overflow checks take at most 64-bit operands");
    __int128 exact = (__int128)((unsigned __int128)(__int128)a $O (unsigned __int128)(__int128)b);
    *result = (R)exact;
    return *result != exact;
}
#for U, T in s, int; u, unsigned
#for L, W in , ; l, long; ll, long long
constexpr bool __builtin_$U$N$L_overflow($W $T a, $W $T b, $W $T *result) { return __builtin_$N_overflow(a, b, result); }
#end
#end
#end

template <class T> struct __without_reference { typedef T type; };
template <class T> struct __without_reference<T &> { typedef T type; };
template <class T> struct __without_reference<T &&> { typedef T type; };
template <bool, class T> struct __type_if {};
template <class T> struct __type_if<true, T> { typedef T type; };

#in std
enum class align_val_t : unsigned long;

#in std hosted
#for F in printf; malloc; free; memcpy; memset; clock
using ::$F;
#end
