// What pooling's variants share: the result of WIDTH windows that have the same taps in src.
// geometry.py gives MODE and packs the structs.

#define MAX 1
#define AVERAGE 2
#define POSITIONS 3

#define OPERANDS 4
#include "strided.cl"
#include "math.cl"

enum { DST, SRC, WHERE, NUMBER };  // WHERE is in the positions, and NUMBER is a position
INLINE bool reads(int operand) { return operand == SRC || operand == NUMBER; }

// A spatial axis. An average counts the taps from `-counted_before` to `size + counted_after`.
typedef struct {
    Divisor places, dilation;
    idx step[OPERANDS], size, window, stride, before, counted_before, counted_after;
} Side;

typedef struct {
    idx start[OPERANDS], batch_step[OPERANDS], channels, channel_step[OPERANDS];
    Side side[3];
} PooledPlanes;

// Without positions, that argument is dst again, and is not used.
#define POOLING global bits *restrict dst, global const bits *restrict src, \
    global long *positions, PooledPlanes planes

// Offsets into src are those of the first tap outside the padding, and `taps` counts only such.
typedef struct { Offsets at; uint taps[3], count; } Place;

INLINE Place plane_at(const PooledPlanes *planes, idx n, idx c)
{
    Place place;
    UNROLL for (int o = 0; o < OPERANDS; o++)
        place.at.of[o] = planes->start[o] + n * planes->batch_step[o] + c * planes->channel_step[o];
    place.count = 1;
    return place;
}

// How many taps lie less than `distance` from the window's start.
INLINE uint taps_within(const Side *side, int distance)
{
    if (distance <= 0) return 0;
    const uint taps =
        side->dilation.value == 1 ? distance : divide(distance - 1, &side->dilation) + 1;
    return taps < side->window ? taps : side->window;
}

// To place `p` of an axis. Once for each axis.
INLINE void move(Place *place, const PooledPlanes *planes, int axis, idx p)
{
    const Side *side = &planes->side[axis];
    const int start = p * side->stride - side->before, left = side->size - start;
    const uint first = taps_within(side, -start);
    const idx along = start + first * side->dilation.value;
    UNROLL for (int o = 0; o < OPERANDS; o++)
        place->at.of[o] += (reads(o) ? along : p) * side->step[o];
    place->taps[axis] = taps_within(side, left) - first;
    const uint uncounted = side->counted_before ? 0 : first;
    place->count *= taps_within(side, left + side->counted_after) - uncounted;
}

#if KIND == FLOAT
// `ordered`, turned so that -inf is 0 and NaNs of both signs are above +inf.
#define TURN ((bits)~(SIGN_BIT | INFINITY_BITS))
#define NAN_KEY ((bits)((SIGN_BIT | INFINITY_BITS) - TURN + 1))
INLINE bits key_of(bits x) { return ordered(x) - TURN; }
INLINE bits value_of(bits key)
{
    const bits x = key + TURN;
    return key >= NAN_KEY ? QUIET_NAN : x ^ (x & SIGN_BIT ? SIGN_BIT : ALL_BITS);
}
#else
#define NAN_KEY ALL_BITS
#define key_of ordered
#define value_of ordered
#endif

// Where `maximum` is one instruction, no keys are needed.
#define HAS_MAXIMUM (MODE == MAX && KIND == FLOAT && SIZE == 4 && PTX >= 80)

#define EACH_TAP(axis, from, to) \
    IN_ORDER _Pragma("unroll 1") for (idx k##axis = 0, to = from; k##axis < place->taps[axis]; \
         k##axis++, to += planes->side[axis].dilation.value * planes->side[axis].step[SRC])

// The windows' offsets differ by `apart`.
INLINE void pool(global bits *restrict dst, global const bits *restrict src, global long *positions,
                 const PooledPlanes *planes, const Place *place, Offsets apart, idx skip,
                 bool loads_packed, bool stores_packed)
{
    Lanes result;
#if MODE == AVERAGE
    number sum[WIDTH];
    EACH_LANE sum[l] = 0;
#elif HAS_MAXIMUM
    EACH_LANE result.lane[l] = SIGN_BIT | INFINITY_BITS;
#else
    idx winner[WIDTH];
    EACH_LANE result.lane[l] = winner[l] = 0;
#endif
    EACH_TAP(0, place->at.of[SRC], slice) EACH_TAP(1, slice, row) EACH_TAP(2, row, tap) {
        const Lanes x = load_lanes(src, tap, apart.of[SRC], loads_packed);
#if MODE == AVERAGE
        EACH_LANE sum[l] += to_number(x.lane[l]);
#elif HAS_MAXIMUM
        EACH_LANE result.lane[l] = to_bits(maximum(to_number(result.lane[l]), to_number(x.lane[l])));
#else
#define MOVED(axis) k##axis * planes->side[axis].dilation.value * planes->side[axis].step[NUMBER]
        const idx here = MOVED(0) + MOVED(1) + MOVED(2);
        EACH_LANE {
            bits key = key_of(x.lane[l]);
            if (MODE == POSITIONS) {
                key = key < NAN_KEY ? key : NAN_KEY;
                winner[l] = key > result.lane[l] ? here : winner[l];
            }
            result.lane[l] = key > result.lane[l] ? key : result.lane[l];
        }
#endif
    }
#if MODE == AVERAGE
    const number count = place->count ? place->count : 1;
    EACH_LANE result.lane[l] = one_nan(to_bits(exact_divide(sum[l], count)));
#else
    EACH_LANE result.lane[l] = HAS_MAXIMUM ? one_nan(result.lane[l]) : value_of(result.lane[l]);
#endif
    store_lanes(dst, place->at.of[DST], apart.of[DST], stores_packed, skip, result);
#if MODE == POSITIONS
    const bool is_empty = !place->taps[0] || !place->taps[1] || !place->taps[2];
    EACH_LANE if (l >= skip) {
        const idx number = place->at.of[NUMBER] + l * apart.of[NUMBER] + winner[l];
        positions[place->at.of[WHERE] + l * apart.of[WHERE]] = is_empty ? -1 : (long)number;
    }
#endif
}

// `count` runs of channels. Either `inner` or `outer` is the number at one place and the other is
// 1, so that they are visited as they lie in memory.
typedef struct { idx count; Divisor inner, outer; } Runs;

INLINE void pool_channels(global bits *restrict dst, global const bits *restrict src,
                          global long *positions, const PooledPlanes *planes, const Runs *runs,
                          bool packed)
{
    Offsets apart;
    UNROLL for (int o = 0; o < OPERANDS; o++) apart.of[o] = planes->channel_step[o];
    FOR_MINE(i, runs->count) {
        idx rest = i, p[3];
        const idx inner = split(&rest, &runs->inner);
        UNROLL for (int axis = 2; axis >= 0; axis--)
            p[axis] = split(&rest, &planes->side[axis].places);
        const idx2 run = run_of(inner + split(&rest, &runs->outer), planes->channels);
        Place place = plane_at(planes, rest, run.x);
        UNROLL for (int axis = 0; axis < 3; axis++) move(&place, planes, axis, p[axis]);
        pool(dst, src, positions, planes, &place, apart, run.y, packed, packed);
    }
}
