// PACK neighbouring elements in a work-item's registers, moved with the widest accesses that
// their stride and address allow.

// Words, and not a union, which compilers take apart into single bytes.
#define WORDS 8
typedef struct { uint word[WORDS]; } Lanes;

// Runs a statement for each `i` below `count`, at most 16. NVIDIA's compiler leaves some loops of
// that length rolled, even with UNROLL, and then keeps the arrays that they index in memory.
#if GPU
#define ONE(n, count, statement) if (n < (count)) { const int i = n; statement; }
#define FOUR(i, n, s) ONE(i, n, s) ONE(i + 1, n, s) ONE(i + 2, n, s) ONE(i + 3, n, s)
#define EACH(n, s) { FOUR(0, n, s) FOUR(4, n, s) FOUR(8, n, s) FOUR(12, n, s) }
#else
#define EACH(count, statement) for (int i = 0; i < (count); i++) { statement; }
#endif
#define EACH_LANE(statement) EACH(PACK, statement)

INLINE ulong lane(const Lanes *x, int i, int size)
{
    if (size == 8) return upsample(x->word[2 * i + 1], x->word[2 * i]);
    return x->word[i * size / 4] >> 8 * (i * size % 4) & ~0u >> (32 - 8 * size);
}

// The lane must still be zero.
INLINE void set_lane(Lanes *x, int i, int size, ulong value)
{
    if (size == 8) x->word[2 * i] = value, x->word[2 * i + 1] = value >> 32;
    else x->word[i * size / 4] |= ((uint)value & ~0u >> (32 - 8 * size)) << 8 * (i * size % 4);
}

INLINE void load_words(uint *word, Source from, int nbytes)
{
    if (nbytes < 8) word[0] = load(from, 0, nbytes);
    if (nbytes == 8) {
        const uint2 pair = *(global const uint2 *)from;
        word[0] = pair.x, word[1] = pair.y;
    }
    UNROLL for (int q = 0; q < nbytes / 16; q++) {
        const uint4 four = ((global const uint4 *)from)[q];
        word[4 * q] = four.x, word[4 * q + 1] = four.y;
        word[4 * q + 2] = four.z, word[4 * q + 3] = four.w;
    }
}

INLINE void store_words(global uchar *to, const uint *w, int nbytes)
{
    if (nbytes < 8) store(to, 0, nbytes, w[0]);
    if (nbytes == 8) *(global uint2 *)to = (uint2)(w[0], w[1]);
    UNROLL for (int q = 0; q < nbytes / 16; q++)
        ((global uint4 *)to)[q] = (uint4)(w[4 * q], w[4 * q + 1], w[4 * q + 2], w[4 * q + 3]);
}

// Loads the aligned vectors that cover a misaligned run, and shifts the run into place.
INLINE void load_shifted(Lanes *x, Source from, int size)
{
    const int words = PACK * size / 4;
    const uint skew = (size_t)from % 16;
    uint w[WORDS + 4];
    load_words(w, from - skew, PACK * size + 16);
    // With ?: the compiler would choose between addresses, which puts `w` in memory.
    EACH(words + 2, w[i] = select(w[i], w[i + 2], skew & 8))
    if (size < 8) EACH(words + 1, w[i] = select(w[i], w[i + 1], skew & 4))
    EACH(words, x->word[i] = size < 4 ? upsample(w[i + 1], w[i]) >> 8 * (skew & 3) : w[i])
}

// Lanes from `low` up to `high` exist. With `margins`, so do 16 bytes on either side of them.
INLINE Lanes load_lanes(Source base, idx at, idx step, int size, int low, int high, bool margins)
{
    Lanes x = {{0}};
    const int nbytes = PACK * size;
    const Source from = base + (size_t)at * size;
    if (step == 0) {
        const ulong value = load(base, at, size);
        EACH_LANE(set_lane(&x, i, size, value))
    } else if (step == 1 && high - low == PACK && (size_t)from % (nbytes < 16 ? nbytes : 16) == 0) {
        load_words(x.word, from, nbytes);
    } else if (step == 1 && margins && nbytes >= 16) {
        load_shifted(&x, from, size);
    } else {
        EACH_LANE(set_lane(&x, i, size, low <= i && i < high ? load(base, at + i * step, size) : 0))
    }
    return x;
}

INLINE void store_lanes(global uchar *base, idx at, idx step, int low, int high, const Lanes *x)
{
    const int nbytes = PACK * SIZE_0;
    global uchar *to = base + (size_t)at * SIZE_0;
    if (step == 1 && high - low == PACK && (size_t)to % (nbytes < 16 ? nbytes : 16) == 0) {
        store_words(to, x->word, nbytes);
    } else {
        EACH_LANE(if (low <= i && i < high) store(base, at + i * step, SIZE_0, lane(x, i, SIZE_0)))
    }
}

// An operator that can do better than a lane at a time defines APPLY_WORD(x, w), word w of dst.
INLINE Lanes apply_lanes(const Lanes x[4] AND_PARAMETERS)
{
    Lanes result = {{0}};
#ifdef APPLY_WORD
    EACH(PACK * SIZE_0 / 4, result.word[i] = APPLY_WORD(x, i))
#else
#define INPUT(o) (o < OPERANDS ? lane(&x[o], i, SIZE_OF(o)) : 0)
    EACH_LANE(set_lane(&result, i, SIZE_0, apply(INPUT(1), INPUT(2), INPUT(3) AND_ARGUMENTS)))
#endif
    return result;
}
