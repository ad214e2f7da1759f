// Lookup in blocks that are nested deeply enough to have an index.
// RUN: brisk-front %s

namespace far { constexpr int nominated = 1; }
constexpr int a = 0, b = 0, c = 0;

template <int N> __device__ void deep() {
    constexpr int shallow = N;
    {{{{{{{{{{
        constexpr int a = 1, b = 1;
        struct Tag { enum { value = 2 }; };
        {{
            constexpr int a = 2, c = 2, Tag = 3;
            {{ static_assert(a == 2 && b == 1 && c == 2 && shallow == N); }}
            {{ static_assert(Tag == 3 && Tag::value == 2 && sizeof(struct Tag) == 1); }}
        }}
        {{ static_assert(a == 1 && c == 0); }}
        constexpr int c = 3;
        {
            using namespace far;
            constexpr int b = 4;
            {{{ static_assert(nominated == 1 && a == 1 && b == 4 && c == 3); }}}
        }
        {{
            struct Local { static __device__ constexpr int get() { return a + c; } };
            static_assert(Local::get() == 4 && [] { return b; }() == 1);
        }}
    }}}}}}}}}}
    static_assert(a == 0 && b == 0);
}
template __device__ void deep<5>();
__global__ void kernel() { deep<6>(); }
