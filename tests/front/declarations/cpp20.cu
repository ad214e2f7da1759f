// RUN: brisk-front -std=c++20 %s
#include "../Inputs/same.h"

template <class T> concept Small = sizeof(T) <= 2;
template <class T, class U> concept Same = same<T, U>;
template <class T> concept Addable = requires(T a) {
    typename list<T>;
    { a + a } noexcept -> Same<int>;
    requires Small<T>;
};
static_assert(Addable<char> && !Addable<int> && !Addable<void *>);

template <class T> struct Size { static constexpr int value = 0; };
template <Small T> struct Size<T> { static constexpr int value = 1; };
static_assert(Size<char>::value == 1 && Size<int>::value == 0);

__device__ constexpr int abbreviated(Small auto, auto... rest) { return sizeof...(rest); }
__device__ constexpr int abbreviated(auto, auto...) { return -1; }
static_assert(abbreviated('a', 1, 2) == 2 && abbreviated(1) == -1);

template <class T> struct Optional {
    __device__ explicit(!Small<T>) Optional(T);
    __device__ constexpr int get() const requires Small<T> { return 1; }
    __device__ constexpr int get() const { return 2; }
    using Type = T::type;
};
struct Tiny { using type = int; };
static_assert(__is_convertible_to(Tiny, Optional<Tiny>));

enum class Color { red, green };
namespace colors { using enum Color; }
static_assert(colors::green == Color::green);
namespace a::inline b { constexpr int c = 1; }
static_assert(a::c == 1);

struct Empty {};
struct Compact { [[no_unique_address]] Empty e; int i; };
static_assert(sizeof(Compact) == 4);

__device__ constexpr int generic() { return []<class T>(T, auto) { return int(sizeof(T)); }(1.0, 0); }
static_assert(generic() == 8);

template <class T> concept Wide = sizeof(T) > 1;
template <Wide auto Value> struct WideValue {};
template <auto Value> concept Fits = requires { typename WideValue<Value>; };
static_assert(Fits<1> && !Fits<'a'>);

template <class T> struct Conditional {
    ~Conditional() requires(!Wide<T>) = default;
    __device__ ~Conditional() {}
};
static_assert(__has_trivial_destructor(Conditional<char>) && !__has_trivial_destructor(Conditional<int>));
static_assert(!__is_literal_type(Conditional<int>));

constexpr auto with_default = []<class T, class U = long>(T) { return sizeof(U); };
static_assert(with_default(1) == 8);

template <class... T> constexpr auto sizes_in_clauses = ([](auto) requires(sizeof(T) > 0) { return 1; }(0) + ...);
static_assert(sizes_in_clauses<char, int> == 2);
