// A test kernel states its expectations with EXPECT, and ends with FINISH, which prints how many did not hold.
#pragma once

__device__ int failures;
__device__ inline void expect(bool holds, int line) {
    if (!holds) printf("line %d does not hold\n", line), failures++;
}
#define EXPECT(...) expect((__VA_ARGS__), __LINE__)
#define FINISH() printf("%d failures\n", failures)

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
#define HAS_TYPE(expression, ...) static_assert(same<decltype(expression), __VA_ARGS__>, #expression)

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <class...> using void_t = void;
template <class T> __device__ T &&declval();
template <class T> __device__ constexpr T &&moved(T &value) { return static_cast<T &&>(value); }

// Records constructions, copies, moves and destructions in order, a letter each.
__device__ char events[64];
__device__ int event_count;
__device__ inline void event(char letter) { events[event_count++] = letter; }
__device__ inline bool happened(const char *wanted) {
    events[event_count] = 0;
    event_count = 0;
    int i = 0;
    while (wanted[i] && wanted[i] == events[i]) i++;
    if (wanted[i] != events[i]) printf("events: %s\n", events);
    return wanted[i] == events[i];
}
struct Traced {
    char name;
    __device__ Traced(char name = 'z') : name(name) { event(name); }
    __device__ Traced(const Traced &other) : name(other.name) { event('+'); }
    __device__ Traced(Traced &&other) : name(other.name) { event('>'); }
    __device__ Traced &operator=(const Traced &other) { return name = other.name, event('='), *this; }
    __device__ Traced &operator=(Traced &&other) { return name = other.name, event('<'), *this; }
    __device__ ~Traced() { event(name - 'a' + 'A'); }
};
