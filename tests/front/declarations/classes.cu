// RUN: brisk-front %s
#include "../Inputs/same.h"

struct Plain { int a; char b; };
struct Empty {};
struct Constructed { __device__ Constructed(int); };
struct Copied { __device__ Copied(const Copied &); };
struct MoveOnly { MoveOnly(MoveOnly &&) = default; };
struct Destroyed { __device__ ~Destroyed(); };
struct Initialized { int a = 1; };
struct Referring { int &r; };
struct Abstract { __device__ virtual int f() = 0; };
struct Concrete final : Abstract { __device__ int f() override; };
struct Throwing { __device__ Throwing() noexcept(false); };
struct Holder { Throwing t; MoveOnly *p; };
union Variant { int i; Copied c; };
class Closed { __device__ Closed(); friend struct Key; };

static_assert(__is_trivial(Plain) && __is_standard_layout(Plain) && __is_aggregate(Plain) && __is_empty(Empty));
static_assert(!__is_aggregate(Constructed) && !__is_constructible(Constructed) && __is_constructible(Constructed, char));
static_assert(__is_trivially_copyable(Constructed) && !__is_trivially_copyable(Copied) && !__is_trivially_copyable(Destroyed));
static_assert(__is_trivially_constructible(MoveOnly, MoveOnly) && !__is_constructible(MoveOnly, MoveOnly &));
static_assert(!__is_assignable(MoveOnly &, MoveOnly) && !__is_assignable(Referring &, Referring));
static_assert(!__is_trivial(Initialized) && __is_trivially_copyable(Initialized) && !__is_constructible(Referring));
static_assert(__is_abstract(Abstract) && !__is_abstract(Concrete) && __is_polymorphic(Concrete) && __is_final(Concrete));
static_assert(__is_base_of(Abstract, Concrete) && !__is_base_of(Concrete, Abstract));
static_assert(__is_constructible(Holder) && !__is_nothrow_constructible(Holder) && __is_nothrow_constructible(Holder, Holder &));
static_assert(!__is_constructible(Variant, Variant &) && !__is_constructible(Closed));
static_assert(!__has_unique_object_representations(Plain) && __has_unique_object_representations(Initialized));

struct Base {
    int value;
    __device__ constexpr Base(int a, int b = 10) : value(a + b) {}
    template <class T> __device__ constexpr Base(T *) : value(sizeof(T)) {}
    __device__ constexpr operator int() const { return value; }
};
struct Heir : Base { using Base::Base; int own = 5; };
static_assert(Heir(1) == 11 && Heir(1, 2).own == 5 && Heir((double *)nullptr) == 8);

struct Anonymous {
    char tag;
    union {
        struct { short low, high; };
        int whole;
    };
    unsigned bits : 3, : 0, more : 2;
};
static_assert(sizeof(Anonymous) == 16 && same<decltype(Anonymous::high), short>);

#pragma pack(push, 2)
struct Packed { char c; int i; };
#pragma pack(pop)
struct __align__(16) Aligned { char c; };
typedef struct { char c; } __align__(8) Trailing;
struct Member { char c; alignas(double) char d; };
static_assert(sizeof(Packed) == 6 && alignof(Aligned) == 16 && alignof(Trailing) == 8 && sizeof(Member) == 16);

struct Outer {
    struct Inner;
    using Number = long;
    static const int size = 3;
    static __device__ constexpr Number twice(Number);
};
struct Outer::Inner { Number values[size]; };
__device__ constexpr Outer::Number Outer::twice(Number n) { return n * 2 + size; }
static_assert(sizeof(Outer::Inner) == 24 && Outer::twice(2) == 7);

// An implicit copy takes a reference that is not const if a part's copy does.
struct Stealing {
    Stealing() = default;
    __device__ Stealing(Stealing &);
    __device__ Stealing &operator=(Stealing &);
};
struct Thief { Stealing part; };
static_assert(__is_constructible(Thief, Thief &) && !__is_constructible(Thief, const Thief &));
static_assert(__is_assignable(Thief &, Thief &) && !__is_assignable(Thief &, const Thief &));

class Secretive {
    typedef int Number;
    friend __device__ Number reveal();

  public:
    static const int base = 4;
    enum Late : int;
};
__device__ Secretive::Number reveal() { return 1; }
enum Secretive::Late : int { late = base + 1 };
struct Reopened : private Secretive { Secretive::base; };
static_assert(Secretive::late == 5 && Reopened::base == 4);

// Each copy of a repeated base needs its own overrider; a shared one needs only one.
namespace repeated {
struct Pure { virtual void f() = 0; virtual ~Pure() = 0; };
struct Done : Pure { void f() override; };
struct Open : Pure {};
struct First : Done, Open {};
struct Last : Open, Done {};
struct Both : Done, Open { void f() override; };
struct SharedDone : virtual Pure { void f() override; };
struct SharedOpen : virtual Pure {};
struct Shared : SharedOpen, SharedDone {};
struct Again : Done { void f() override = 0; };
static_assert(__is_abstract(First) && __is_abstract(Last) && __is_abstract(SharedOpen) && __is_abstract(Again));
static_assert(!__is_abstract(Done) && !__is_abstract(Both) && !__is_abstract(Shared));
}
