// A system header, whose classes, bodies and initializers the front end keeps as tokens.
namespace late {
template <class T> class PairBase {
    template <class U> friend struct Pair;
    ~PairBase() = default;
};
template <class T> struct Pair : PairBase<T> {};

template <class Detail, class T> struct Ask : Detail {};
template <class T> constexpr bool has_detail = Ask<struct Detail, T>::value;
struct Detail {
    static constexpr bool value = true;
};

template <class T> constexpr int pick(T) { return 1; }
template <class T> using Picked = char[pick(T{})];
struct Tag {};
constexpr int pick(Tag) { return 2; }
template <class T> constexpr int call_first(T) { return sizeof(Picked<T>); }

template <class T> struct Table { static constexpr int size = pick(T{}) + 2; };
constexpr int pick(int) { return 5; }

template <class A, class B> constexpr int is_plus = 0;
template <class A> constexpr int is_plus<A, void> = 1;
template <class B> constexpr int is_plus<void, B> = 2;
template <> constexpr int is_plus<void, void> = 3;

constexpr int weigh(int) { return 1; }
struct Scale {
    char early[weigh(0)];
    using Unit = long;
};
constexpr int weigh(Scale::Unit) { return 2; }

using Order = enum Order { relaxed, strict };
using Handle = struct Opaque { int bits; };
} // namespace late
